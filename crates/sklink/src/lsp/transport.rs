//! The framing of JSON-RPC messages on a byte stream.
//!
//! The reader of `lsp_server` ends the session at the first malformed message. This one returns an error response for
//! it and continues with the next.

use std::borrow::Cow;
use std::io::{self, BufRead, Read, Write};

use lsp_server::{ErrorCode, Notification, Request};
use lsp_types::{LogMessageParams, LspNotificationMethod, MessageType, ShowMessageParams};
use serde_json::{Value, json};

/// The maximum length of a message body.
const MAX_BODY_BYTES: u64 = 64 << 20;
const LENGTH_HEADER: &str = "content-length:";

pub(super) enum Incoming {
    Request(Request),
    Notification(Notification),
    /// The server sends no requests, so the content of a response is irrelevant.
    Response,
    Invalid(InvalidMessage),
}

/// A message that cannot be decoded, and the error that answers it.
pub(super) struct InvalidMessage {
    /// Null if the message has no readable id.
    id: Value,
    code: ErrorCode,
    reason: String,
}

impl Incoming {
    fn from_error(id: Value, code: ErrorCode, reason: impl Into<String>) -> Self {
        Self::Invalid(InvalidMessage { id, code, reason: reason.into() })
    }
}

impl InvalidMessage {
    /// `lsp_server::Response` cannot hold a null id.
    pub(super) fn send_response(&self) {
        let error = json!({ "code": self.code as i32, "message": self.reason });
        let body = json!({ "jsonrpc": "2.0", "id": self.id, "error": error }).to_string();
        let mut output = io::stdout().lock();
        let _ = write!(output, "Content-Length: {}\r\n\r\n{body}", body.len()).and_then(|()| output.flush());
    }
}

/// Reads the next message. Returns `None` at the end of `input`.
pub(super) fn read_message(input: &mut impl BufRead) -> Option<Incoming> {
    let Some(length) = read_content_length(input)? else {
        return Some(Incoming::from_error(
            Value::Null,
            ErrorCode::ParseError,
            "the header has no valid Content-Length",
        ));
    };
    let mut body = input.take(length);
    if length > MAX_BODY_BYTES {
        io::copy(&mut body, &mut io::sink()).ok()?;
        let reason = format!("the message has {length} bytes; the limit is {MAX_BODY_BYTES}");
        return Some(Incoming::from_error(Value::Null, ErrorCode::InvalidRequest, reason));
    }
    let mut bytes = Vec::new();
    body.read_to_end(&mut bytes).ok()?;
    Some(decode_message(&String::from_utf8_lossy_owned(bytes)))
}

/// Reads one header. The outer `None` is the end of `input`; the inner one is a header without a valid length.
fn read_content_length(input: &mut impl BufRead) -> Option<Option<u64>> {
    let (mut length, mut has_fields) = (None, false);
    loop {
        let mut line = Vec::new();
        input.take(MAX_BODY_BYTES).read_until(b'\n', &mut line).ok().filter(|&count| count > 0)?;
        let line = String::from_utf8_lossy_owned(line).to_ascii_lowercase();
        // After a wrong length, the rest of the previous body precedes the field name.
        if let Some((_, value)) = line.rsplit_once(LENGTH_HEADER) {
            length = value.trim().parse().ok();
        }
        match line.trim().is_empty() {
            true if has_fields => return Some(length),
            is_blank => has_fields |= !is_blank,
        }
    }
}

fn decode_message(body: &str) -> Incoming {
    let value: Value = match serde_json::from_str(&replace_lone_surrogates(body)) {
        Ok(value) => value,
        Err(error) => {
            return Incoming::from_error(Value::Null, ErrorCode::ParseError, format!("invalid JSON: {error}"));
        }
    };
    let id = value.get("id").filter(|id| id.is_number() || id.is_string()).cloned().unwrap_or_default();
    let message = match value.as_object() {
        None => Err(serde::de::Error::custom("expected an object")),
        Some(fields) if fields.contains_key("result") || fields.contains_key("error") => Ok(Incoming::Response),
        Some(fields) if fields.contains_key("id") => serde_json::from_value(value).map(Incoming::Request),
        Some(_) => serde_json::from_value(value).map(Incoming::Notification),
    };
    message.unwrap_or_else(|error| {
        Incoming::from_error(id, ErrorCode::InvalidRequest, format!("invalid JSON-RPC message: {error}"))
    })
}

/// Replaces each `\uXXXX` escape of an unpaired surrogate with that of U+FFFD.
///
/// JavaScript emits one for half an emoji. Both are one UTF-16 unit long, so the client's positions stay valid.
fn replace_lone_surrogates(json: &str) -> Cow<'_, str> {
    const ESCAPE_LENGTH: usize = r"\uXXXX".len();
    let parse_escape = |start: usize| {
        let digits = json.get(start..start + ESCAPE_LENGTH)?.strip_prefix(r"\u")?;
        u16::from_str_radix(digits, 16).ok()
    };
    let (mut result, mut offset) = (Cow::Borrowed(json), 0);
    while let Some(distance) = json.as_bytes().get(offset..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        let start = offset + distance;
        offset = match (parse_escape(start), parse_escape(start + ESCAPE_LENGTH)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => start + 2 * ESCAPE_LENGTH,
            (Some(0xd800..0xe000), _) => {
                result.to_mut().replace_range(start..start + ESCAPE_LENGTH, r"\ufffd");
                start + ESCAPE_LENGTH
            }
            _ => start + 2,
        };
    }
    result
}

/// Writes a message to standard output. If that fails the client has exited, so the input ends too.
pub(super) fn send_message(message: impl Into<lsp_server::Message>) {
    let _ = message.into().write(&mut io::stdout().lock());
}

pub(super) fn send_notification(method: LspNotificationMethod, params: impl serde::Serialize) {
    send_message(Notification::new(method.to_string(), params));
}

pub(super) fn show_message(kind: MessageType, message: String) {
    send_notification(LspNotificationMethod::WindowShowMessage, ShowMessageParams { kind, message });
}

pub(super) fn log_warning(message: String) {
    send_notification(
        LspNotificationMethod::WindowLogMessage,
        LogMessageParams { kind: MessageType::Warning, message },
    );
}
