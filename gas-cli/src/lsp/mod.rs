//! `gas lsp`.
//!
//! Two things read a file. The loader, in the background, finds its mistakes and what its names stand for. The
//! forgiving parser in `syntax` says with `schema` what belongs at the cursor, and mends the file for the loader.

mod analysis;
mod built_ins;
mod client;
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

use std::path::{self, Path, PathBuf};

use clap::Args;
use lsp_server::{Connection, Response};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::error::Error;
use client::Client;
use server::Server;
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
#[serde(default, rename_all = "camelCase")]
struct Options {
    /// The paths of each, from the first workspace folder.
    libraries: Vec<Vec<PathBuf>>,
    /// In place of the client's capability.
    show_document: Option<bool>,
}

fn failed(error: impl std::fmt::Display) -> Error {
    Error::Usage(format!("cannot talk to the editor: {error}"))
}

impl Lsp {
    /// Returns whether the editor asked it to shut down before it left.
    pub fn run(&self) -> Result<bool, Error> {
        let (connection, threads) = Connection::stdio();
        let (id, mut parameters) = connection.initialize_start().map_err(failed)?;
        uri::mend_all(&mut parameters);
        let options = Option::<Options>::deserialize(&parameters["initializationOptions"]);
        let mut complaints =
            Vec::from_iter(options.as_ref().err().map(|why| format!("gas cannot read its options: {why}")));
        let (options, roots) = (options.ok().flatten().unwrap_or_default(), roots(&parameters));
        let stated = self.stated_libraries(&options, roots.first().map_or(Path::new(""), PathBuf::as_path));
        let missing = stated.iter().flatten().filter(|path| !path.exists());
        complaints.extend(missing.map(|path| format!("`{}` does not exist", path.display())));
        let about = json!({"name": "gas", "version": env!("CARGO_PKG_VERSION")});
        let result = json!({"capabilities": requests::capabilities(), "serverInfo": about});
        connection.sender.send(Response::new_ok(id, result).into()).map_err(failed)?;
        let can = |what| parameters.pointer(what) == Some(&Value::Bool(true));
        let client = Client {
            has_snippets: can("/capabilities/textDocument/completion/completionItem/snippetSupport"),
            shows_documents: options.show_document.unwrap_or(can("/capabilities/window/showDocument/support")),
            sender: connection.sender,
        };
        complaints.into_iter().for_each(|complaint| client.warn(complaint));
        let was_shut_down = Server::new(client, Workspace::new(roots, stated)).run(connection.receiver);
        threads.join().map_err(failed)?;
        Ok(was_shut_down)
    }

    fn stated_libraries(&self, options: &Options, base: &Path) -> Vec<Vec<PathBuf>> {
        let given = options.libraries.iter().map(|paths| paths.iter().map(|path| base.join(path)).collect());
        let absolute = |paths: Vec<PathBuf>| paths.iter().flat_map(path::absolute).map(disk::without_dots).collect();
        [self.paths.clone()].into_iter().chain(given).map(absolute).collect()
    }
}

fn roots(parameters: &Value) -> Vec<PathBuf> {
    let folders = parameters["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
    let mut uris: Vec<&Value> = folders.collect();
    if uris.is_empty() {
        uris.push(&parameters["rootUri"]);
    }
    uris.into_iter().filter_map(|uri| uri::to_path(&uri.as_str()?.parse().ok()?)).collect()
}
