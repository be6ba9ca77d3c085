//! The requests that are answered, and what each needs.

use std::sync::Arc;

use lsp_server::{ErrorCode, Request};
use lsp_types::request::{self as asked, Request as _};
use lsp_types::{
    CodeActionParams, CodeLensParams, ExecuteCommandParams, Position, ReferenceParams, RenameParams,
    TextDocumentPositionParams, Uri,
};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::analysis::Analysis;
use super::client::Refusal;
use super::server::Server;
use super::{completion, hover, navigation, rename, scenarios};

pub fn capabilities() -> Value {
    json!({
        "textDocumentSync": {"openClose": true, "change": lsp_types::TextDocumentSyncKind::FULL, "save": true},
        "completionProvider": {"triggerCharacters": ["\"", ".", "("]},
        "hoverProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "renameProvider": {"prepareProvider": true},
        "codeLensProvider": {"resolveProvider": false},
        "codeActionProvider": true,
        "executeCommandProvider": {"commands": [scenarios::RUN]},
        "workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}},
    })
}

fn read<T: DeserializeOwned>(parameters: Value) -> Result<T, Refusal> {
    serde_json::from_value(parameters).map_err(|error| Refusal(ErrorCode::InvalidParams, error.to_string()))
}

impl Server {
    /// `None` if the answer will come later.
    pub fn answer(&mut self, Request { id, method, params }: Request) -> Result<Option<Value>, Refusal> {
        Ok(Some(match &*method {
            asked::Completion::METHOD => {
                let TextDocumentPositionParams { text_document, position } = read(params)?;
                let Some((source, library)) = self.workspace.find(&text_document.uri) else {
                    return Ok(Some(Value::Null));
                };
                let (text, analysis) = (&source.text, self.latest(library)?);
                json!(completion::complete(text, text.offset(position), &analysis, self.client.has_snippets))
            }
            asked::HoverRequest::METHOD => {
                json!(self.locate(read(params)?)?.and_then(|(analysis, file, at)| hover::hover(&analysis, file, at)))
            }
            asked::GotoDefinition::METHOD => {
                json!(self.locate(read(params)?)?.and_then(|(it, file, at)| navigation::definition(&it, file, at)))
            }
            asked::References::METHOD => {
                let ReferenceParams { text_document_position, context, .. } = read(params)?;
                let place = self.locate(text_document_position)?;
                json!(place.and_then(|(it, file, at)| navigation::references(
                    &it,
                    file,
                    at,
                    context.include_declaration
                )))
            }
            asked::PrepareRenameRequest::METHOD => {
                json!(self.locate(read(params)?)?.map(|(it, file, at)| rename::prepare(&it, file, at)).transpose()?)
            }
            asked::Rename::METHOD => {
                let RenameParams { text_document_position, new_name, .. } = read(params)?;
                // Edits to a file that has just changed would land in the wrong places.
                self.workspace.read_disk();
                let place = self.locate(text_document_position)?;
                json!(place.map(|(it, file, at)| rename::rename(&it, file, at, &new_name)).transpose()?)
            }
            asked::CodeLensRequest::METHOD => {
                let CodeLensParams { text_document, .. } = read(params)?;
                json!(self.workspace.find(&text_document.uri).map(|(source, _)| scenarios::lenses(&source)))
            }
            asked::CodeActionRequest::METHOD => {
                let CodeActionParams { text_document, range, context, .. } = read(params)?;
                // An editor that asks for one kind, as it does on saving, may take what it gets without asking.
                let found = self.workspace.find(&text_document.uri).filter(|_| context.only.is_none());
                json!(Vec::from_iter(found.and_then(|(source, _)| scenarios::action(&source, range.start))))
            }
            asked::ExecuteCommand::METHOD => {
                let (library, name) = self.scenario(read(params)?)?;
                self.play(id, library, name)?;
                return Ok(None);
            }
            _ => return Err(Refusal(ErrorCode::MethodNotFound, format!("gas does not answer `{method}`"))),
        }))
    }

    /// The library as it stands, the file in it and the byte in that. `None` outside any library.
    fn locate(&mut self, place: TextDocumentPositionParams) -> Result<Option<(Arc<Analysis>, usize, usize)>, Refusal> {
        let Some((source, library)) = self.workspace.find(&place.text_document.uri) else { return Ok(None) };
        let analysis = self.current(library)?;
        let file = analysis.files.iter().position(|file| file.source.id == source.id);
        Ok(file.map(|file| (analysis, file, source.text.offset(place.position))))
    }

    /// Its library and its name.
    fn scenario(&mut self, command: ExecuteCommandParams) -> Result<(usize, String), Refusal> {
        if command.command != scenarios::RUN {
            return Err(Refusal(ErrorCode::InvalidParams, format!("gas has no command `{}`", command.command)));
        }
        let (uri, which): (Uri, Value) = read(command.arguments.into())?;
        self.workspace.read_disk();
        let (source, library) = self.workspace.find(&uri).ok_or("this file is in no library".to_owned())?;
        let name = match which {
            Value::String(name) => name,
            position => {
                let scenario = scenarios::at(&source, read::<Position>(position)?);
                scenario.ok_or("the cursor is not in a scenario".to_owned())?.name.to_owned()
            }
        };
        Ok((library, name))
    }
}
