//! What is sent to the editor.

use crossbeam_channel::Sender;
use lsp_server::{ErrorCode, Message, Notification, RequestId, Response};
use lsp_types::notification as notified;
use lsp_types::{MessageType, PublishDiagnosticsParams, ShowMessageParams};
use serde_json::Value;

pub struct Client {
    pub sender: Sender<Message>,
    pub has_snippets: bool,
    pub shows_documents: bool,
}

impl Client {
    /// If the editor has gone, the loop is about to find that out.
    pub fn send(&self, message: impl Into<Message>) {
        let _ = self.sender.send(message.into());
    }

    pub fn notify<N: notified::Notification>(&self, parameters: N::Params) {
        self.send(Notification::new(N::METHOD.into(), parameters));
    }

    pub fn warn(&self, message: String) {
        self.notify::<notified::ShowMessage>(ShowMessageParams { typ: MessageType::WARNING, message });
    }

    pub fn publish(&self, news: Vec<PublishDiagnosticsParams>) {
        news.into_iter().for_each(|file| self.notify::<notified::PublishDiagnostics>(file));
    }

    pub fn answer(&self, id: RequestId, answer: Result<Value, Refusal>) {
        self.send(match answer {
            Ok(result) => Response::new_ok(id, result),
            Err(Refusal(code, message)) => Response::new_err(id, code as i32, message),
        });
    }
}

pub struct Refusal(pub ErrorCode, pub String);

impl From<String> for Refusal {
    fn from(message: String) -> Self {
        Self(ErrorCode::RequestFailed, message)
    }
}
