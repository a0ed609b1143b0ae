//! An LSP client with one file open in `sklink lsp`.

use std::io::BufReader;
use std::path::Path;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};
use url::Url;
use wait4::Wait4;

const TIMEOUT: Duration = Duration::from_secs(300);

pub(crate) struct LspClient {
    server: Child,
    input: ChildStdin,
    receiver: Receiver<Message>,
    uri: Url,
    sequence_number: i32,
    /// The latest published diagnostics of the file.
    pub(crate) diagnostics: Vec<Value>,
}

impl LspClient {
    pub(crate) fn start_server(binary: &Path, root: &Path, file: &Path) -> Result<Self> {
        let uri = |path: &Path| Url::from_file_path(path).map_err(|()| anyhow!("{} is not absolute", path.display()));
        let mut server = Command::new(binary).arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (input, output) = server.stdin.take().zip(server.stdout.take()).context("no pipes to the server")?;
        let (mut output, (sender, receiver)) = (BufReader::new(output), mpsc::channel());
        std::thread::spawn(move || {
            std::iter::from_fn(|| Message::read(&mut output).ok()?).try_for_each(|it| sender.send(it))
        });

        let mut client = Self { server, input, receiver, uri: uri(file)?, sequence_number: 0, diagnostics: Vec::new() };
        client.send_request("initialize", json!({ "rootUri": uri(root)?.as_str(), "capabilities": {} }))?;
        client.send_notification("initialized", json!({}))?;
        let text = std::fs::read_to_string(file)?;
        let document = json!({ "uri": client.uri.as_str(), "languageId": "markdown", "version": 0, "text": text });
        client.send_notification("textDocument/didOpen", json!({ "textDocument": document }))?;
        Ok(client)
    }

    /// Replaces the buffer with `text`, without saving, and waits for a diagnostic whose message contains `expected`.
    pub(crate) fn edit_and_wait(&mut self, text: &str, expected: &str) -> Result<()> {
        self.sequence_number += 1;
        let document = json!({ "uri": self.uri.as_str(), "version": self.sequence_number });
        self.send_notification(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": [{ "text": text }] }),
        )?;
        while !self.diagnostics.iter().any(|it| has_message(it, expected)) {
            self.receive_message().with_context(|| format!("no diagnostic contains `{expected}`"))?;
        }
        Ok(())
    }

    /// Waits until the server publishes, for any file, a diagnostic whose message contains `expected`.
    pub(crate) fn wait_for_publication(&mut self, expected: &str) -> Result<()> {
        loop {
            let message = self.receive_message().with_context(|| format!("no diagnostic contains `{expected}`"))?;
            if let Message::Notification(Notification { params, .. }) = message
                && params["diagnostics"].as_array().into_iter().flatten().any(|it| has_message(it, expected))
            {
                return Ok(());
            }
        }
    }

    /// Sends the request `feature`, such as `hover`, for a position in the file.
    pub(crate) fn request_at_position(&mut self, feature: &str, line: usize, character: usize) -> Result<Value> {
        let params = json!({
            "textDocument": { "uri": self.uri.as_str() },
            "position": { "line": line, "character": character },
            "context": { "triggerKind": 1, "includeDeclaration": true },
        });
        self.send_request(&format!("textDocument/{feature}"), params)
    }

    pub(crate) fn get_server_pid(&self) -> u32 {
        self.server.id()
    }

    fn send_notification(&mut self, method: &str, params: Value) -> Result<()> {
        Ok(Message::from(Notification::new(method.to_owned(), params)).write(&mut self.input)?)
    }

    fn send_request(&mut self, method: &str, params: Value) -> Result<Value> {
        self.sequence_number += 1;
        Message::from(Request::new(self.sequence_number.into(), method.to_owned(), params)).write(&mut self.input)?;
        loop {
            if let Message::Response(response) = self.receive_message()? {
                return response.response_result.map_err(|error| anyhow!("{method}: {}", error.message));
            }
        }
    }

    fn receive_message(&mut self) -> Result<Message> {
        let message = self.receiver.recv_timeout(TIMEOUT)?;
        if let Message::Notification(Notification { params, .. }) = &message
            && params["uri"] == self.uri.as_str()
        {
            self.diagnostics = params["diagnostics"].as_array().cloned().unwrap_or_default();
        }
        Ok(message)
    }

    /// Kills the server and returns its peak memory in bytes. Dropping the client instead closes the server's input.
    pub(crate) fn stop_server(mut self) -> Result<u64> {
        self.server.kill()?;
        Ok(self.server.wait4()?.rusage.maxrss)
    }
}

fn has_message(diagnostic: &Value, expected: &str) -> bool {
    diagnostic["message"].as_str().is_some_and(|message| message.contains(expected))
}
