//! Malformed messages, the lifecycle and URIs, at the level of bytes.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use super::{HOST, create_linked_tree};
use crate::support::{TestProject, format_document, format_link};

const PARSE_ERROR: i64 = -32700;
const INVALID_REQUEST: i64 = -32600;

fn frame_message(body: impl AsRef<[u8]>) -> Vec<u8> {
    [format!("Content-Length: {}\r\n\r\n", body.as_ref().len()).as_bytes(), body.as_ref()].concat()
}

fn frame_request(id: &str, method: &str, params: Value) -> Vec<u8> {
    frame_message(json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }).to_string())
}

fn frame_notification(method: &str, params: Value) -> Vec<u8> {
    frame_message(json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string())
}

fn frame_initialize(root_uri: &str) -> Vec<u8> {
    frame_request("initialize", "initialize", json!({ "rootUri": root_uri, "capabilities": {} }))
}

fn frame_did_open(uri: &str, text: &str) -> Vec<u8> {
    let document = json!({ "uri": uri, "languageId": "markdown", "version": 1, "text": text });
    frame_notification("textDocument/didOpen", json!({ "textDocument": document }))
}

fn get_root_uri(project: &TestProject) -> String {
    lsp_types::Uri::from_file_path(project.get_root()).unwrap().into()
}

/// Sends `frames`, `shutdown` and `exit`. Asserts a clean exit, and returns the server's messages.
fn run_session(project: &TestProject, frames: &[Vec<u8>]) -> Vec<Value> {
    let mut server = project.create_command(&["lsp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let input =
        [frames.concat(), frame_request("shutdown", "shutdown", Value::Null), frame_notification("exit", Value::Null)];
    server.stdin.take().unwrap().write_all(&input.concat()).unwrap();
    let output = server.wait_with_output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{text}");
    let bodies = text.split("Content-Length: ").filter_map(|frame| Some(frame.split_once("\r\n\r\n")?.1));
    bodies.filter_map(|body| serde_json::from_str(body).ok()).collect()
}

/// Returns the id and the code of each error response.
fn list_errors(messages: &[Value]) -> Vec<(Value, i64)> {
    messages.iter().filter_map(|message| Some((message["id"].clone(), message["error"]["code"].as_i64()?))).collect()
}

#[test]
fn malformed_message_gets_one_error_and_the_next_request_succeeds() {
    let project = create_linked_tree();
    let root_uri = get_root_uri(&project);
    let hover =
        json!({ "textDocument": { "uri": format!("{root_uri}/{HOST}") }, "position": { "line": 7, "character": 20 } });
    for (frame, id, code) in [
        (frame_message("{\"id\": 1, "), Value::Null, PARSE_ERROR),
        (frame_message(""), Value::Null, PARSE_ERROR),
        (frame_message(b"\xff\xfe"), Value::Null, PARSE_ERROR),
        (frame_message("[".repeat(10_000)), Value::Null, PARSE_ERROR),
        (frame_message("[]"), Value::Null, INVALID_REQUEST),
        (frame_message("{}"), Value::Null, INVALID_REQUEST),
        (frame_message(r#"{"id": 7, "method": 3}"#), json!(7), INVALID_REQUEST),
        (frame_message(r#"{"id": 9000000000, "method": "shutdown"}"#), json!(9_000_000_000_u64), INVALID_REQUEST),
        (frame_message(r#"{"id": {}, "method": "shutdown"}"#), Value::Null, INVALID_REQUEST),
        (b"Content-Length: many\r\n\r\n{}".to_vec(), Value::Null, PARSE_ERROR),
        (b"Content-Type: text/plain\r\n\r\n{}".to_vec(), Value::Null, PARSE_ERROR),
        (b"Content-Length: 5\r\n\r\n{\"method\": \"exit\"}".to_vec(), Value::Null, PARSE_ERROR),
    ] {
        let frames =
            [frame_initialize(&root_uri), frame.clone(), frame_request("next", "textDocument/hover", hover.clone())];
        let messages = run_session(&project, &frames);
        assert_eq!(list_errors(&messages), [(id, code)], "{}", frame.escape_ascii());
        assert!(messages.iter().any(|it| it["id"] == "next" && it["result"].is_object()), "{messages:?}");
    }
}

#[test]
fn lone_surrogate_counts_as_one_utf16_unit() {
    let project = create_linked_tree();
    let root_uri = get_root_uri(&project);
    for (escaped, unit_count) in [(r"\ud83c", 1), (r"\udf75\ud83c", 2), (r"\ud83c\ud83c\udf75", 3), (r"\\ud83c", 6)] {
        let frame =
            frame_did_open(&format!("{root_uri}/{HOST}"), &format_document("host", "@ [x](references/gone.md)"));
        let body =
            String::from_utf8(frame).unwrap().split_once("\r\n\r\n").unwrap().1.replace("@ [", &format!("{escaped} ["));
        let frames =
            [frame_initialize(&root_uri), frame_message(body), frame_request("barrier", "barrier", Value::Null)];
        let messages = run_session(&project, &frames);
        let mut diagnostics = messages.iter().filter_map(|it| it["params"]["diagnostics"].as_array()).flatten();
        let dead_link = diagnostics.find(|diagnostic| diagnostic["code"] == "W104").unwrap();
        assert_eq!(dead_link["range"]["start"]["character"], unit_count + " [x](".len(), "{escaped}");
    }
}

#[test]
fn requests_outside_the_session_get_errors() {
    let project = create_linked_tree();
    let frames = [
        frame_request("early", "textDocument/hover", Value::Null),
        frame_request("invalid", "initialize", json!({ "capabilities": 3 })),
        frame_initialize(&get_root_uri(&project)),
        frame_request("first", "shutdown", Value::Null),
        frame_did_open("file:///late.md", "Text."),
    ];
    let expected = [(json!("early"), -32002), (json!("invalid"), -32602), (json!("shutdown"), INVALID_REQUEST)];
    assert_eq!(list_errors(&run_session(&project, &frames)), expected);
}

#[test]
fn diagnostics_are_cleared_under_the_uri_that_published_them() {
    let project = TestProject::new();
    project.write_file("a (b)/skills/x (y)/host/SKILL.md", format_document("host", &format_link("include: gone")));
    let base_uri = get_root_uri(&project);
    // VS Code encodes parentheses, and Neovim does not.
    for (root, file) in [("a%20%28b%29", "x%20%28y%29"), ("a%20(b)", "x%20(y)")] {
        let (root_uri, barrier) = (format!("{base_uri}/{root}"), frame_request("barrier", "barrier", Value::Null));
        let uri = format!("{root_uri}/skills/{file}/host/SKILL.md");
        let did_open = frame_did_open(&uri, &format_document("host", "Text."));
        let did_close = frame_notification("textDocument/didClose", json!({ "textDocument": { "uri": uri } }));
        let frames = [frame_initialize(&root_uri), barrier.clone(), did_open, barrier.clone(), did_close, barrier];
        let messages = run_session(&project, &frames);
        let published: Vec<_> = messages
            .iter()
            .filter_map(|it| Some((it["params"]["uri"].as_str()?, it["params"]["diagnostics"].as_array()?.len())))
            .collect();
        let derived_uri = format!("{root_uri}/skills/x%20%28y%29/host/SKILL.md");
        assert_eq!(published, [(&*derived_uri, 1), (&*derived_uri, 0), (&*uri, 1)]);
    }
}
