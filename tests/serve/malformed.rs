//! A malformed message gets an error response, and the server continues.

use serde_json::{Value, json};

use super::client::{Client, HttpServer, parse_json_body};
use super::{create_project, create_serve_command, start_stdio_server};

/// Each message, and the id that a response on stdio must have.
const MESSAGES: [(&[u8], Option<u64>); 9] = [
    (b"not JSON", None),
    (b"[]", None),
    (br#"{"jsonrpc":"2.0","id":true,"method":"ping"}"#, None),
    (br#"{"jsonrpc":"2.0","id":71,"method":"tools/list""#, Some(71)),
    (b"{\"jsonrpc\":\"2.0\",\"method\":\"ping\",\"params\":{\"a\":\"\xff\"},\"id\":72}", Some(72)),
    (br#"{"jsonrpc":"2.0","method":"tools/call","params":{"name":"\ud83c"},"id":73}"#, Some(73)),
    (br#"{"jsonrpc":"2.0","id":74,"method":5}"#, Some(74)),
    (br#"{"jsonrpc":"2.0","id":75,"method":"tools/call","params":{"name":[]}}"#, Some(75)),
    (br#"{"jsonrpc":"2.0","id":76,"method":"initialize","params":7}"#, Some(76)),
];

#[test]
fn stdio_server_responds_to_malformed_messages_before_and_after_initialization() {
    let tree = create_project();
    let mut client = start_stdio_server(&tree, &[]);
    for is_initialized in [false, true] {
        // None of these gets a response: an empty line, a stray response and a malformed notification.
        client.write_bytes(b"\r\n{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{}}\n");
        client.write_bytes(
            b"{\"jsonrpc\":\"2.0\",\"method\":\"notifications/progress\",\"params\":{\"a\":\"\\ud83c\"}}\n",
        );
        for (message, id) in MESSAGES {
            client.write_bytes(&[message, b"\n"].concat());
            let response = client.read_message();
            assert_eq!((response["error"].is_object(), response["id"].as_u64()), (true, id), "{response}");
        }
        if !is_initialized {
            client.initialize_session("2025-11-25");
        }
        assert_eq!(client.activate_skill("post"), "Upload it.");
    }
}

#[test]
fn stdio_server_skips_an_oversized_line_and_reads_an_unterminated_one() {
    let tree = create_project();
    let mut client = start_stdio_server(&tree, &[]);
    client
        .write_bytes(format!("{{\"id\":7,\"method\":\"ping\",\"params\":\"{}\"}}\n", "x".repeat(17 << 20)).as_bytes());
    let response = client.read_message();
    assert_eq!((&response["id"], &response["error"]["code"]), (&json!(7), &json!(-32600)));
    client.write_bytes(br#"{"jsonrpc":"2.0","id":8,"method":"ping"}"#);
    assert_eq!(client.read_final_message()["id"], 8);
}

#[test]
fn http_server_responds_to_malformed_messages() {
    let tree = create_project();
    let server = HttpServer::start_server(&mut create_serve_command(&tree, &[]));
    let mut client = server.create_client(&[]);
    for (message, _) in MESSAGES {
        let response: Value = parse_json_body(client.post_bytes(&[("MCP-Protocol-Version", "2025-11-25")], message));
        assert!(response["error"].is_object(), "{response}");
    }
    assert_eq!(client.activate_skill("post"), "Upload it.");
}
