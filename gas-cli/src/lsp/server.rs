//! The loop that takes the editor's messages, and keeps its diagnostics up to date.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Weak};

use crossbeam_channel::{Receiver, Sender, select_biased, unbounded};
use lsp_server::{ErrorCode, Message, Notification, Request, RequestId};
use lsp_types::notification::{self as notified, Notification as _};
use lsp_types::request::{Request as _, ShowDocument, Shutdown};
use lsp_types::{LogMessageParams, MessageType, ShowMessageParams};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::analysis::Analysis;
use super::client::{Client, Refusal};
use super::diagnostics::Shown;
use super::loads::{self, Loads};
use super::scenarios::{self, Played};
use super::uri;
use super::workspace::{Source, Workspace};

type Run = (RequestId, Arc<Analysis>, Result<Played, String>);

pub struct Server {
    pub client: Client,
    pub workspace: Workspace,
    loads: Loads,
    shown: Shown,
    /// The loads that `shown` has heard of.
    published: Vec<Weak<Analysis>>,
    runs: (Sender<Run>, Receiver<Run>),
    /// Holds the timelines that the editor is asked to show.
    reports: Option<TempDir>,
    is_shut_down: bool,
}

impl Server {
    pub fn new(client: Client, workspace: Workspace) -> Self {
        let (loads, shown, published) = Default::default();
        Self { client, workspace, loads, shown, published, runs: unbounded(), reports: None, is_shut_down: false }
    }

    /// Returns whether it was shut down first.
    pub fn run(mut self, messages: Receiver<Message>) -> bool {
        loop {
            let (loaded, played, changed) =
                (self.loads.outcome(), self.runs.1.clone(), self.workspace.disk.changes.clone());
            select_biased! {
                recv(loaded) -> analysis => self.loads.finish(analysis.ok()),
                recv(played) -> run => run.into_iter().for_each(|run| self.report(run)),
                recv(changed) -> _ => self.workspace.read_disk(),
                recv(messages) -> message => match message {
                    Ok(Message::Request(request)) => self.request(request),
                    Ok(Message::Notification(it)) if it.method != notified::Exit::METHOD => _ = self.notification(it),
                    Ok(Message::Response(_)) => {}
                    _ => return self.is_shut_down,
                },
            }
            self.publish();
            self.workspace.in_use().into_iter().for_each(|library| self.loads.start(self.workspace.sources(library)));
        }
    }

    fn request(&mut self, mut request: Request) {
        uri::mend_all(&mut request.params);
        let id = request.id.clone();
        let answer = if self.is_shut_down {
            Err(Refusal(ErrorCode::InvalidRequest, "the server has been shut down".into()))
        } else if request.method == Shutdown::METHOD {
            // An editor may kill the server as soon as it has the answer.
            (self.is_shut_down, self.reports) = (true, None);
            Ok(Some(Value::Null))
        } else {
            let bug = |_| Err(Refusal(ErrorCode::InternalError, "this is a bug in gas; its log says more".into()));
            catch_unwind(AssertUnwindSafe(|| self.answer(request))).unwrap_or_else(bug)
        };
        answer.transpose().into_iter().for_each(|answer| self.client.answer(id.clone(), answer));
    }

    /// One that is malformed is passed over, as there is nobody to tell.
    fn notification(&mut self, Notification { method, mut params }: Notification) -> Option<()> {
        uri::mend_all(&mut params);
        let uri_of = |thing: &Value| thing["uri"].as_str()?.parse().ok();
        let document = &params["textDocument"];
        match &*method {
            notified::DidOpenTextDocument::METHOD => self.workspace.open(uri_of(document)?, document["text"].as_str()?),
            notified::DidChangeTextDocument::METHOD => {
                self.workspace
                    .change(&uri_of(document)?, params["contentChanges"].as_array()?.last()?["text"].as_str()?);
            }
            notified::DidCloseTextDocument::METHOD => self.workspace.close(&uri_of(document)?),
            notified::DidSaveTextDocument::METHOD | notified::DidChangeWatchedFiles::METHOD => {
                self.workspace.read_disk()
            }
            notified::DidChangeWorkspaceFolders::METHOD => {
                let [added, removed] = ["added", "removed"].map(|change| {
                    let folders = params["event"][change].as_array().into_iter().flatten();
                    folders.filter_map(|folder| uri::to_path(&uri_of(folder)?)).collect::<Vec<_>>()
                });
                self.workspace.disk.edit_roots(|roots| {
                    roots.retain(|root| !removed.contains(root));
                    roots.extend(added);
                });
                self.workspace.read_disk();
            }
            _ => {}
        }
        Some(())
    }

    /// A load that edits have overtaken is not shown, since its places are wrong.
    fn publish(&mut self) {
        let in_use = self.workspace.in_use();
        let libraries: Vec<_> = in_use.iter().map(|&library| self.workspace.sources(library)).collect();
        self.loads.keep_only(&libraries);
        self.published.retain(|analysis| analysis.strong_count() > 0);
        let latest: Vec<_> = libraries.iter().filter_map(|sources| self.loads.latest(sources)).collect();
        let spreadsheets = latest.iter().flat_map(|analysis| analysis.spreadsheets());
        let files = libraries.iter().flat_map(|sources| &sources.files).chain(spreadsheets);
        self.client.publish(self.shown.keep_only(&files.map(|file| file.uri.as_str().to_owned()).collect()));
        for (library, sources) in in_use.into_iter().zip(&libraries) {
            let is_news = |it: &Arc<Analysis>| self.published.iter().all(|known| known.as_ptr() != Arc::as_ptr(it));
            if let Some(analysis) = self.loads.current(sources).filter(is_news) {
                // A file that libraries share shows the mistakes that the first one finds.
                let is_its_own = |file: &Source| self.workspace.home(&file.id).is_none_or(|home| home == library);
                self.client.publish(self.shown.load(&analysis, is_its_own));
                analysis.spreadsheets().for_each(|sheet| self.workspace.watch_spreadsheet(&sheet.path));
                self.published.push(Arc::downgrade(&analysis));
            }
        }
    }

    /// Waits for a load of the library as it stands.
    pub fn current(&mut self, library: usize) -> Result<Arc<Analysis>, String> {
        let sources = self.workspace.sources(library);
        loop {
            if let Some(analysis) = self.loads.current(&sources) {
                self.publish();
                return Ok(analysis);
            }
            self.loads.start(sources.clone());
            if !self.loads.is_busy() {
                return Err("loading these files met a bug in gas; its log says more".into());
            }
            self.loads.finish(self.loads.outcome().recv().ok());
        }
    }

    /// Waits only if it has never been loaded.
    pub fn latest(&mut self, library: usize) -> Result<Arc<Analysis>, String> {
        self.loads.latest(&self.workspace.sources(library)).map_or_else(|| self.current(library), Ok)
    }

    /// The request is answered when the scenario is over.
    pub fn play(&mut self, id: RequestId, library: usize, name: String) -> Result<(), String> {
        let (analysis, sender) = (self.current(library)?, self.runs.0.clone());
        loads::in_background(move || {
            let library =
                analysis.library.as_ref().ok_or_else(|| format!("mend this first: {}", analysis.first_error()));
            let played = library.and_then(|library| scenarios::play(library, &name));
            let _ = sender.send((id, analysis, played));
        });
        Ok(())
    }

    fn report(&mut self, (id, analysis, played): Run) {
        let answer = played.map_err(Refusal::from).map(|played| {
            self.client.publish(self.shown.play(&analysis, &played.failures));
            if !self.client.shows_documents || self.show_report(&played).is_none() {
                let log = LogMessageParams { typ: MessageType::INFO, message: played.report.clone() };
                self.client.notify::<notified::LogMessage>(log);
            }
            let typ = if played.passed { MessageType::INFO } else { MessageType::WARNING };
            self.client.notify::<notified::ShowMessage>(ShowMessageParams { typ, message: played.verdict() });
            json!({"passed": played.passed, "timeline": played.report})
        });
        self.client.answer(id, answer);
    }

    fn show_report(&mut self, played: &Played) -> Option<()> {
        if self.reports.is_none() {
            self.reports = TempDir::with_prefix("gas-").ok();
        }
        let uri = uri::from_path(&played.write_report(self.reports.as_ref()?.path()).ok()?);
        let id = uri.as_str().to_owned().into();
        self.client.send(Request::new(id, ShowDocument::METHOD.into(), json!({"uri": uri, "takeFocus": true})));
        Some(())
    }
}
