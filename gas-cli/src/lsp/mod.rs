//! `gas lsp`.
//!
//! Two things read a file. The loader, in the background, finds its mistakes and what its names stand for. The
//! forgiving parser in `syntax` says with `schema` what belongs at the cursor, and mends the file for the loader.

mod analysis;
mod built_ins;
mod completion;
mod cursor;
mod diagnostics;
mod disk;
mod formula;
mod grouping;
mod hover;
mod loads;
mod navigation;
mod outline;
mod reference;
mod rename;
mod requests;
mod scenarios;
mod schema;
mod server;
mod syntax;
mod text;
mod uri;
mod variables;
mod workspace;

use std::path::{self, PathBuf};

use clap::Args;
use lsp_server::{Connection, ErrorCode, Response};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::Error;
use server::{Client, Server};
use workspace::Workspace;

#[derive(Args)]
pub struct Lsp {
    /// Asset files and folders that form one library. Without any, the libraries are worked out from the folders
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Some editors pass this
    #[arg(long, hide = true)]
    stdio: bool,
}

#[derive(Default, Deserialize)]
struct Options {
    /// The paths of each, from the first workspace folder.
    #[serde(default)]
    libraries: Vec<Vec<PathBuf>>,
}

fn failed(error: impl std::fmt::Display) -> Error {
    Error::Usage(format!("cannot talk to the editor: {error}"))
}

impl Lsp {
    /// Returns whether the editor asked it to shut down before it left.
    pub fn serve(&self) -> Result<bool, Error> {
        let (connection, threads) = Connection::stdio();
        let (id, parameters) = connection.initialize_start().map_err(failed)?;
        let (workspace, missing) = match self.workspace(&parameters) {
            Ok(found) => found,
            Err(message) => {
                let refusal = Response::new_err(id, ErrorCode::InvalidParams as i32, message.clone());
                connection.sender.send(refusal.into()).map_err(failed)?;
                // Leaving now could cut the answer off.
                connection.receiver.iter().for_each(drop);
                return Err(Error::Usage(message));
            }
        };
        let about = json!({"name": "gas", "version": env!("CARGO_PKG_VERSION")});
        let result = json!({"capabilities": requests::capabilities(), "serverInfo": about});
        connection.sender.send(Response::new_ok(id, result).into()).map_err(failed)?;
        let can = |what| parameters.pointer(what) == Some(&Value::Bool(true));
        let client = Client {
            has_snippets: can("/capabilities/textDocument/completion/completionItem/snippetSupport"),
            shows_documents: can("/capabilities/window/showDocument/support"),
            sender: connection.sender,
        };
        missing.iter().for_each(|path| client.warn(format!("`{}` does not exist", path.display())));
        let was_shut_down = Server::new(client, workspace).run(connection.receiver);
        threads.join().map_err(failed)?;
        Ok(was_shut_down)
    }

    /// Also returns the stated paths that lead nowhere.
    fn workspace(&self, parameters: &Value) -> Result<(Workspace, Vec<PathBuf>), String> {
        let folders = parameters["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
        let uris = folders.chain([&parameters["rootUri"]]).filter_map(|uri| uri.as_str()?.parse().ok());
        let mut roots: Vec<PathBuf> = uris.filter_map(|uri| uri::to_path(&uri)).collect();
        roots.dedup();
        let options = match &parameters["initializationOptions"] {
            Value::Null => Options::default(),
            given => Options::deserialize(given)
                .map_err(|error| format!("`libraries` is a list of lists of paths: {error}"))?,
        };
        let base = roots.first().cloned().unwrap_or_default();
        let given = options.libraries.iter().map(|paths| paths.iter().map(|path| base.join(path)).collect());
        let absolute = |paths: Vec<PathBuf>| {
            paths.iter().filter_map(|path| path::absolute(path).ok()).map(disk::without_dots).collect()
        };
        let stated: Vec<Vec<PathBuf>> = [self.paths.clone()].into_iter().chain(given).map(absolute).collect();
        let missing = stated.iter().flatten().filter(|path| !path.exists()).cloned().collect();
        Ok((Workspace::new(roots, stated), missing))
    }
}
