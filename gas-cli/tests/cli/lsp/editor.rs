//! A small client. A place is given by the text around it, with `^` for the cursor.

use std::collections::BTreeMap;
use std::fs;
use std::io::BufReader;
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::thread;
use std::time::Duration;

use lsp_server::{Message, Notification, Request};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};

use crate::folder::Folder;

/// Only so that a server that hangs fails its test.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Editor {
    pub folder: Folder,
    server: Child,
    messages: Receiver<Message>,
    buffers: BTreeMap<String, String>,
    diagnostics: BTreeMap<String, Vec<Value>>,
    /// The method and parameters of all else that the server has said unasked.
    pub heard: Vec<(String, Value)>,
    requests: i32,
}

impl Editor {
    pub fn new(folder: Folder) -> Self {
        Self::with(folder, &[], json!({}))
    }

    /// `settings` replace parameters of `initialize`.
    pub fn with(folder: Folder, arguments: &[&str], settings: Value) -> Self {
        let mut command = folder.command(&[&["lsp", "--stdio"], arguments].concat());
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut output, (sender, messages)) = (BufReader::new(server.stdout.take().unwrap()), channel());
        thread::spawn(
            move || while Message::read(&mut output).ok().flatten().is_some_and(|it| sender.send(it).is_ok()) {},
        );
        let (buffers, diagnostics, heard) = Default::default();
        let mut editor = Self { folder, server, messages, buffers, diagnostics, heard, requests: 0 };
        let mut parameters = json!({"rootUri": editor.uri(""), "capabilities": {}});
        parameters.as_object_mut().unwrap().extend(settings.as_object().unwrap().clone());
        editor.request("initialize", parameters).unwrap();
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn uri(&self, name: &str) -> String {
        const ESCAPED: &AsciiSet = &CONTROLS.add(b' ');
        let path = self.folder.path(name).display().to_string().replace('\\', "/");
        format!("file:///{}", utf8_percent_encode(path.trim_start_matches('/'), ESCAPED))
    }

    pub fn name(&self, uri: &str) -> String {
        percent_decode_str(uri.strip_prefix(&self.uri("")).unwrap()).decode_utf8().unwrap().into()
    }

    fn send(&mut self, message: Message) {
        message.write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    pub fn notify(&mut self, method: &str, parameters: Value) {
        self.send(Notification::new(method.into(), parameters).into());
    }

    /// Takes one message, and returns it if it is an answer.
    fn listen(&mut self) -> Option<Result<Value, String>> {
        match self.messages.recv_timeout(PATIENCE).expect("the server has gone quiet") {
            Message::Response(response) => return Some(response.response_result.map_err(|error| error.message)),
            Message::Notification(it) if it.method == "textDocument/publishDiagnostics" => {
                let name = self.name(it.params["uri"].as_str().unwrap());
                self.diagnostics.insert(name, it.params["diagnostics"].as_array().unwrap().clone());
            }
            Message::Notification(Notification { method, params })
            | Message::Request(Request { method, params, .. }) => {
                self.heard.push((method, params));
            }
        }
        None
    }

    pub fn request(&mut self, method: &str, parameters: Value) -> Result<Value, String> {
        self.requests += 1;
        self.send(Request::new(self.requests.into(), method.into(), parameters).into());
        std::iter::repeat_with(|| self.listen()).flatten().next().unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        let bytes = || fs::read(self.folder.path(name)).unwrap();
        let on_disk = || String::from_utf8_lossy(&bytes()).replace('\u{feff}', "");
        self.buffers.get(name).cloned().unwrap_or_else(on_disk)
    }

    pub fn open(&mut self, name: &str) {
        self.write(name, &self.text(name));
    }

    /// In the editor only.
    pub fn write(&mut self, name: &str, text: &str) {
        let document = json!({"uri": self.uri(name), "version": self.requests, "languageId": "ron", "text": text});
        match self.buffers.insert(name.into(), text.into()) {
            None => self.notify("textDocument/didOpen", json!({"textDocument": document})),
            Some(_) => self.notify(
                "textDocument/didChange",
                json!({"textDocument": document, "contentChanges": [{"text": text}]}),
            ),
        }
    }

    pub fn replace(&mut self, name: &str, old: &str, new: &str) {
        let text = self.text(name);
        assert!(text.contains(old), "{name} lacks {old}");
        self.write(name, &text.replacen(old, new, 1));
    }

    pub fn close(&mut self, name: &str) {
        self.buffers.remove(name);
        self.notify("textDocument/didClose", json!({"textDocument": {"uri": self.uri(name)}}));
    }

    pub fn place(&self, name: &str, around: &str) -> Value {
        let start = self.text(name).find(&around.replace('^', "")).unwrap_or_else(|| panic!("{name} lacks {around}"));
        self.place_at(name, start + around.find('^').unwrap())
    }

    pub fn place_at(&self, name: &str, byte: usize) -> Value {
        let text = self.text(name);
        let (line, last) = text[..byte].split('\n').enumerate().last().unwrap();
        json!({"textDocument": {"uri": self.uri(name)}, "position": {"line": line, "character": last.encode_utf16().count()}})
    }

    pub fn ask(&mut self, what: &str, mut place: Value, more: Value) -> Result<Value, String> {
        place.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        self.request(&format!("textDocument/{what}"), place)
    }

    pub fn bytes(&self, name: &str, range: &Value) -> std::ops::Range<usize> {
        let text = self.text(name);
        let byte = |position: &Value| {
            let [line, column] = ["line", "character"].map(|part| position[part].as_u64().unwrap() as usize);
            let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
            start + String::from_utf16(&Vec::from_iter(text[start..].encode_utf16().take(column))).unwrap().len()
        };
        byte(&range["start"])..byte(&range["end"])
    }

    /// As `file:line what is written there`.
    fn told(&self, name: &str, range: &Value) -> String {
        format!("{name}:{} {}", range["start"]["line"].as_u64().unwrap() + 1, &self.text(name)[self.bytes(name, range)])
    }

    pub fn locations(&mut self, what: &str, name: &str, around: &str) -> Vec<String> {
        let found = self.ask(what, self.place(name, around), json!({"context": {"includeDeclaration": true}})).unwrap();
        let told = |it: &Value| self.told(&self.name(it["uri"].as_str().unwrap()), &it["range"]);
        found.as_array().into_iter().flatten().map(told).collect()
    }

    pub fn hover(&mut self, name: &str, around: &str) -> String {
        let hover = self.ask("hover", self.place(name, around), json!({})).unwrap();
        hover["contents"]["value"].as_str().unwrap_or_default().into()
    }

    /// A hover waits for its library to load, so the diagnostics come before its answer.
    pub fn settle(&mut self) {
        for name in Vec::from_iter(self.buffers.keys().cloned()) {
            self.ask("hover", self.place_at(&name, 0), json!({})).unwrap();
        }
    }

    /// With no prompting.
    pub fn wait_for_errors(&mut self, count: usize) {
        while self.diagnostics.values().flatten().filter(|it| it["severity"] == 1).count() != count {
            self.listen();
        }
    }

    /// Those heard so far.
    pub fn shown(&self, severity: u64) -> Vec<String> {
        let all = self.diagnostics.iter().flat_map(|(name, list)| list.iter().map(move |it| (name, it)));
        let told = |(name, it): (&String, &Value)| {
            format!("{}: {}", self.told(name, &it["range"]), it["message"].as_str().unwrap())
        };
        all.filter(|(_, it)| it["severity"] == severity).map(told).collect()
    }

    pub fn errors(&mut self) -> Vec<String> {
        self.settle();
        self.shown(1)
    }

    /// Applies the edits.
    pub fn rename(&mut self, place: Value, new: &str) -> Result<(), String> {
        let edit = self.ask("rename", place, json!({"newName": new}))?;
        for (uri, edits) in edit["changes"].as_object().unwrap() {
            let name = self.name(uri);
            let mut text = self.text(&name);
            for edit in edits.as_array().unwrap().iter().rev() {
                text.replace_range(self.bytes(&name, &edit["range"]), edit["newText"].as_str().unwrap());
            }
            self.write(&name, &text);
        }
        Ok(())
    }

    /// Returns the server's exit code.
    pub fn leave(mut self) -> Option<i32> {
        drop(self.server.stdin.take());
        while self.messages.recv_timeout(PATIENCE).is_ok() {}
        self.server.wait().unwrap().code()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = self.server.kill().and_then(|()| self.server.wait());
    }
}
