//! An LSP client for the tests: it runs the real server, keeps buffers, and applies workspace edits.

use std::collections::BTreeMap;
use std::io::BufReader;
use std::process::{Child, ChildStdin, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use lsp_server::{Message, Notification, Request};
use lsp_types::Uri;
use serde_json::{Value, json};

use crate::support::TestProject;

const TIMEOUT: Duration = Duration::from_secs(60);

pub(super) struct Client<'a> {
    tree: &'a TestProject,
    server: Child,
    input: ChildStdin,
    receiver: Receiver<Message>,
    sequence_number: i32,
    buffers: BTreeMap<String, String>,
    diagnostics_by_path: BTreeMap<String, Vec<Value>>,
    /// The path of every `publishDiagnostics` so far.
    pub(super) published_paths: Vec<String>,
}

impl<'a> Client<'a> {
    pub(super) fn start_server(tree: &'a TestProject) -> Self {
        Self::with_capabilities(
            tree,
            json!({ "workspace": { "workspaceEdit": { "documentChanges": true, "resourceOperations": ["rename"] } } }),
        )
    }

    pub(super) fn with_capabilities(tree: &'a TestProject, capabilities: Value) -> Self {
        let mut server = tree.create_command(&["lsp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (input, mut output) = (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| Message::read(&mut output).unwrap()).all(|it| sender.send(it).is_ok())
        });
        let (buffers, diagnostics_by_path, published_paths) = Default::default();
        let mut client =
            Self { tree, server, input, receiver, sequence_number: 0, buffers, diagnostics_by_path, published_paths };
        client
            .send_request("initialize", json!({ "rootUri": client.to_uri(""), "capabilities": capabilities }))
            .unwrap();
        client.send_notification("initialized", json!({}));
        client
    }

    pub(super) fn to_uri(&self, path: &str) -> String {
        Uri::from_file_path(self.tree.resolve_path(path)).unwrap().into()
    }

    pub(super) fn to_path(&self, uri: &Value) -> String {
        let file = Uri::parse(uri.as_str().unwrap()).unwrap().to_file_path().unwrap();
        file.strip_prefix(self.tree.get_root()).unwrap().to_str().unwrap().replace('\\', "/")
    }

    pub(super) fn read_text(&self, path: &str) -> String {
        self.buffers
            .get(path)
            .cloned()
            .unwrap_or_else(|| self.tree.read_file(path).trim_start_matches('\u{feff}').to_owned())
    }

    pub(super) fn send_notification(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.to_owned(), params)).write(&mut self.input).unwrap();
    }

    pub(super) fn send_request(&mut self, method: &str, params: Value) -> Result<Value, String> {
        self.sequence_number += 1;
        Message::from(Request::new(self.sequence_number.into(), method.to_owned(), params))
            .write(&mut self.input)
            .unwrap();
        std::iter::repeat_with(|| self.receive_message()).flatten().next().unwrap()
    }

    /// Receives one message. Returns its result if it is a response.
    fn receive_message(&mut self) -> Option<Result<Value, String>> {
        match self
            .receiver
            .recv_timeout(TIMEOUT)
            .unwrap_or_else(|error| panic!("{error}, with {:#?}", self.diagnostics_by_path))
        {
            Message::Response(response) => return Some(response.response_result.map_err(|error| error.message)),
            Message::Notification(Notification { method, params }) if method == "textDocument/publishDiagnostics" => {
                self.published_paths.push(self.to_path(&params["uri"]));
                self.diagnostics_by_path
                    .insert(self.to_path(&params["uri"]), params["diagnostics"].as_array().unwrap().clone());
            }
            _ => {}
        }
        None
    }

    /// Opens a buffer with `text`, which is not saved.
    pub(super) fn open_buffer(&mut self, path: &str, text: &str) {
        self.buffers.insert(path.to_owned(), text.to_owned());
        let document = json!({ "uri": self.to_uri(path), "languageId": "markdown", "version": 0, "text": text });
        self.send_notification("textDocument/didOpen", json!({ "textDocument": document }));
    }

    pub(super) fn close_buffer(&mut self, path: &str) {
        self.buffers.remove(path);
        self.send_notification("textDocument/didClose", json!({ "textDocument": { "uri": self.to_uri(path) } }));
    }

    /// Replaces the first `old` with `new` in the buffer of `path`, without saving.
    pub(super) fn replace_text(&mut self, path: &str, old: &str, new: &str) {
        let text = self.read_text(path);
        if !self.buffers.contains_key(path) {
            self.open_buffer(path, &text);
        }
        let start = text.find(old).unwrap();
        let change = json!({ "range": { "start": to_position(&text, start), "end": to_position(&text, start + old.len()) }, "text": new });
        self.buffers.insert(path.to_owned(), text.replacen(old, new, 1));
        self.sequence_number += 1;
        let document = json!({ "uri": self.to_uri(path), "version": self.sequence_number });
        self.send_notification(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": [change] }),
        );
    }

    /// Sends a request for the position in `path` that the `|` in `marked` indicates.
    pub(super) fn request_at_cursor(
        &mut self,
        method: &str,
        path: &str,
        marked: &str,
        mut params: Value,
    ) -> Result<Value, String> {
        let text = self.read_text(path);
        let at = to_position(&text, text.find(&marked.replace('|', "")).unwrap() + marked.find('|').unwrap());
        params["textDocument"] = json!({ "uri": self.to_uri(path) });
        params["range"] = json!({ "start": at, "end": at });
        params["position"] = at;
        self.send_request(&format!("textDocument/{method}"), params)
    }

    /// Returns the diagnostics of `path` after the server has processed all earlier messages.
    pub(super) fn get_diagnostics(&mut self, path: &str) -> Vec<Value> {
        let _ = self.send_request("sklink/nothing", Value::Null);
        self.diagnostics_by_path.get(path).cloned().unwrap_or_default()
    }

    pub(super) fn get_codes(&mut self, path: &str) -> Vec<String> {
        self.get_diagnostics(path).iter().map(|it| it["code"].as_str().unwrap().to_owned()).collect()
    }

    /// Waits until the message of a diagnostic of `path` contains `text`.
    pub(super) fn wait_for_message(&mut self, path: &str, text: &str) {
        let has_text = |diagnostic: &Value| diagnostic["message"].as_str().unwrap().contains(text);
        while !self.diagnostics_by_path.get(path).into_iter().flatten().any(has_text) {
            self.receive_message();
        }
    }

    /// Waits until the diagnostics of `path` have exactly `codes`. Use it for asynchronous results: disk changes and
    /// drift.
    pub(super) fn wait_for_codes(&mut self, path: &str, codes: &[&str]) {
        let code = |diagnostic: &Value| diagnostic["code"].as_str().unwrap().to_owned();
        while self.diagnostics_by_path.get(path).into_iter().flatten().map(code).collect::<Vec<_>>() != codes {
            self.receive_message();
        }
    }

    pub(super) fn slice_text(&self, path: &str, range: &Value) -> String {
        let text = self.read_text(path);
        text[to_offset(&text, &range["start"])..to_offset(&text, &range["end"])].to_owned()
    }

    /// Formats each location as `path: text`.
    pub(super) fn format_locations(&self, locations: &Value) -> Vec<String> {
        let format_location = |it: &Value| {
            format!("{}: {}", self.to_path(&it["uri"]), self.slice_text(&self.to_path(&it["uri"]), &it["range"]))
        };
        locations.as_array().unwrap().iter().map(format_location).collect()
    }

    /// Applies a workspace edit, then saves and closes each edited file.
    pub(super) fn apply_workspace_edit(&mut self, edit: &Value) {
        for change in edit["documentChanges"].as_array().unwrap() {
            if change["kind"] == "rename" {
                let [from, to] = ["oldUri", "newUri"].map(|key| self.tree.resolve_path(&self.to_path(&change[key])));
                std::fs::rename(from, to).unwrap();
            } else if change["kind"] == "create" {
                self.tree.write_file(&self.to_path(&change["uri"]), "");
            } else {
                let path = self.to_path(&change["textDocument"]["uri"]);
                self.tree
                    .write_file(&path, apply_text_edits(&self.read_text(&path), change["edits"].as_array().unwrap()));
                self.close_buffer(&path);
            }
        }
    }

    pub(super) fn send_exit(mut self) -> Option<i32> {
        self.send_notification("exit", Value::Null);
        self.server.wait().unwrap().code()
    }
}

impl Drop for Client<'_> {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

pub(super) fn apply_text_edits(text: &str, edits: &[Value]) -> String {
    edits.iter().rev().fold(text.to_owned(), |mut result, edit| {
        let range = to_offset(text, &edit["range"]["start"])..to_offset(text, &edit["range"]["end"]);
        result.replace_range(range, edit["newText"].as_str().unwrap());
        result
    })
}

fn to_position(text: &str, offset: usize) -> Value {
    let lines: Vec<_> = text[..offset].split('\n').collect();
    json!({ "line": lines.len() - 1, "character": lines[lines.len() - 1].encode_utf16().count() })
}

fn to_offset(text: &str, expected: &Value) -> usize {
    (0..=text.len()).find(|&at| text.is_char_boundary(at) && to_position(text, at) == *expected).unwrap()
}
