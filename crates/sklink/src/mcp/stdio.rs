//! The stdio transport: one client, until it closes the input.
//!
//! rmcp's own reader drops a line that is not valid JSON, and omits the id from its other errors, so the client would
//! wait for a response forever.

use std::io;
use std::sync::Arc;

use rmcp::model::{ClientJsonRpcMessage, RequestId, ServerJsonRpcMessage};
use rmcp::service::ServerInitializeError;
use rmcp::transport::Transport;
use rmcp::transport::async_rw::{AsyncRwTransport, DEFAULT_MAX_LINE_LENGTH};
use rmcp::transport::io::{StdioReader, StdioWriter, stdio_pipes};
use rmcp::{ErrorData, RoleServer, ServiceExt};
use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader, Empty};
use tokio::task::JoinHandle;

use super::handler::Handler;
use super::server::Server;

pub(super) async fn serve_stdio(server: &Arc<Server>) -> anyhow::Result<()> {
    let (input, output) = stdio_pipes();
    let transport = StdioTransport {
        server: server.clone(),
        input: BufReader::new(input),
        output: AsyncRwTransport::new(tokio::io::empty(), output),
        line: Vec::new(),
        is_skipping_line: false,
        pending_error: None,
    };
    match Handler::with_session(server.clone()).serve(transport).await {
        Ok(running) => Ok(running.waiting().await.map(drop)?),
        // A client may disconnect after `server/discover`, or before any request.
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(error.into()),
    }
}

/// rmcp may cancel `receive` at any await, so its progress is kept in these fields.
struct StdioTransport {
    server: Arc<Server>,
    input: BufReader<StdioReader>,
    output: AsyncRwTransport<RoleServer, Empty, StdioWriter>,
    line: Vec<u8>,
    /// The start of the current line exceeded the limit.
    is_skipping_line: bool,
    pending_error: Option<JoinHandle<io::Result<()>>>,
}

impl StdioTransport {
    /// The next line, truncated to one byte over the limit. `None` at the end of the input.
    async fn read_line(&mut self) -> Option<Vec<u8>> {
        loop {
            let remaining_bytes = DEFAULT_MAX_LINE_LENGTH + 1 - self.line.len();
            (&mut self.input).take(remaining_bytes as u64).read_until(b'\n', &mut self.line).await.ok()?;
            let line = std::mem::take(&mut self.line);
            let is_incomplete = *line.last()? != b'\n';
            if !std::mem::replace(&mut self.is_skipping_line, is_incomplete) {
                return Some(line);
            }
        }
    }
}

impl Transport<RoleServer> for StdioTransport {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.output.send(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            if let Some(sending) = &mut self.pending_error {
                let _ = sending.await;
                self.pending_error = None;
            }
            let Some(line) = self.read_line().await else {
                // rmcp would wait for the subscriptions like any in-flight request.
                self.server.begin_shutdown();
                return None;
            };
            match parse_message(&line) {
                Ok(Some(message)) => return Some(message),
                Ok(None) => {}
                Err((error, id)) => {
                    self.pending_error = Some(tokio::spawn(self.output.send(ServerJsonRpcMessage::error(error, id))));
                }
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.output.close().await
    }
}

/// `None` for a line that needs neither handling nor a response.
fn parse_message(line: &[u8]) -> Result<Option<ClientJsonRpcMessage>, (ErrorData, Option<RequestId>)> {
    let json = line.trim_prefix("\u{feff}".as_bytes()).trim_ascii();
    let error = match serde_json::from_slice(json) {
        _ if line.len() > DEFAULT_MAX_LINE_LENGTH => {
            ErrorData::invalid_request(format!("the message exceeds {DEFAULT_MAX_LINE_LENGTH} bytes"), None)
        }
        Ok(message @ (ClientJsonRpcMessage::Request(_) | ClientJsonRpcMessage::Notification(_))) => {
            return Ok(Some(message));
        }
        // This server sends no requests, and rmcp would exit on a response before `initialize`.
        Ok(_) => return Ok(None),
        Err(_) if json.is_empty() => return Ok(None),
        Err(error) if error.is_data() => ErrorData::invalid_request(format!("Invalid request: {error}"), None),
        Err(error) => ErrorData::parse_error(format!("Parse error: {error}"), None),
    };
    let mut envelope = Envelope::default();
    let is_object =
        serde_json::Deserializer::from_str(&String::from_utf8_lossy(json)).deserialize_map(&mut envelope).is_ok();
    // JSON-RPC forbids a response to a notification.
    if is_object && envelope.has_method && !envelope.has_id { Ok(None) } else { Err((error, envelope.id)) }
}

/// The fields that precede the first syntax error of a message. Skipped strings may contain lone surrogates.
#[derive(Default)]
struct Envelope {
    has_method: bool,
    has_id: bool,
    id: Option<RequestId>,
}

impl<'de> Visitor<'de> for &mut Envelope {
    type Value = ();

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("a JSON-RPC message")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            match key.as_str() {
                "id" => (self.has_id, self.id) = (true, map.next_value()?),
                "method" => self.has_method = map.next_value::<serde_json::Value>()?.is_string(),
                _ => _ = map.next_value::<IgnoredAny>()?,
            }
        }
        Ok(())
    }
}
