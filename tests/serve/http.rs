//! Access control and lifecycle of `serve --http`. Every server listens on loopback.

use std::io::{BufRead, BufReader};

use serde_json::json;

use super::client::{Client, HttpServer, create_initialize_params, parse_json_body};
use super::{TOKEN, create_project, create_serve_command, expect_startup_error, format_skill};

#[test]
fn server_rejects_unlisted_hosts_and_origins() {
    let tree = create_project();
    let flags = ["--allow-host", "skills.example", "--allow-origin", "https://app.example"];
    let (plain, with_allowlist) = (
        HttpServer::start_server(&mut create_serve_command(&tree, &[])),
        HttpServer::start_server(&mut create_serve_command(&tree, &flags)),
    );
    assert!(plain.origin.starts_with("http://127.0.0.1:"));
    assert_eq!(plain.create_client(&[("Origin", &plain.origin)]).get_tool_list_status(), 200);
    let cases = [
        (("Host", "localhost"), 200, 200),
        (("Host", "skills.example"), 403, 200),
        (("Host", "localhost.other.example"), 403, 403),
        (("Origin", "https://app.example"), 403, 200),
        (("Origin", "https://app.example:8443"), 403, 403),
        (("Origin", "http://localhost:1"), 403, 403),
        (("Origin", "null"), 403, 403),
    ];
    for (header, by_default, when_allowed) in cases {
        let statuses = [&plain, &with_allowlist].map(|server| server.create_client(&[header]).get_tool_list_status());
        assert_eq!(statuses, [by_default, when_allowed], "{header:?}");
    }
}

#[test]
fn token_is_required_except_for_health_check() {
    let tree = create_project();
    tree.write_file("token.txt", format!("\u{feff}{TOKEN}\r\n"));
    let from_file = HttpServer::start_server(&mut create_serve_command(
        &tree,
        &["--token-file", tree.resolve_path("token.txt").to_str().unwrap()],
    ));
    for server in [HttpServer::start_server(create_serve_command(&tree, &[]).env("SKLINK_TOKEN", TOKEN)), from_file] {
        let status = |value: &str| server.create_client(&[("Authorization", value)]).get_tool_list_status();
        assert_eq!([format!("Bearer {TOKEN}"), format!("bearer {TOKEN}")].map(|value| status(&value)), [200; 2]);
        let wrong = [format!("Bearer {TOKEN}x"), format!("Basic {TOKEN}"), TOKEN.into(), "Bearer ".into()];
        assert_eq!(wrong.map(|value| status(&value)), [401; 4]);
        assert_eq!(
            (server.create_client(&[]).get_tool_list_status(), server.create_client(&[]).get_status("/mcp")),
            (401, 401)
        );
        assert_eq!(server.create_client(&[("Host", "probe.example")]).get_status("/health"), 200);
    }
}

#[test]
fn server_rejects_unsafe_options() {
    let tree = create_project();
    tree.write_file("sklink.toml", "[tool_servers.any]\ncommand = 'none'\nskills = ['post']\n");
    let cases: [(&[&str], &str); 8] = [
        (&["--http", "0.0.0.0:0"], "SKLINK_TOKEN"),
        (&["--http", "[::]:0"], "SKLINK_TOKEN"),
        (&["--http", "0", "--tool-servers"], "SKLINK_TOKEN"),
        (&["--http", "0", "--shell"], "--shell"),
        (&["--http", "skills.example:80"], "IP address"),
        (&["--http", "0", "--allow-origin", "*"], "one origin"),
        (&["--http", "0", "--allow-host", "*"], "one name"),
        (&["--allow-host", "skills.example"], "--http"),
    ];
    for (flags, expected) in cases {
        let stderr = expect_startup_error(&mut create_serve_command(&tree, flags), 2);
        assert!(stderr.contains(expected), "{stderr}");
    }
    for weak in ["", "hunter2"] {
        let stderr = expect_startup_error(create_serve_command(&tree, &["--http", "0"]).env("SKLINK_TOKEN", weak), 2);
        assert!(stderr.contains("16 or more") && !stderr.contains("hunter2"), "{stderr}");
    }
}

#[test]
fn bind_error_reports_the_address() {
    let tree = create_project();
    let server = HttpServer::start_server(&mut create_serve_command(&tree, &[]));
    let address = server.origin.trim_prefix("http://");
    assert!(expect_startup_error(&mut create_serve_command(&tree, &["--http", address]), 1).contains(address));
}

#[test]
fn server_rejects_oversized_body() {
    let tree = create_project();
    let server = HttpServer::start_server(&mut create_serve_command(&tree, &[]));
    // One byte over the limit, so that the whole body is sent before the rejection.
    assert_eq!(server.create_client(&[]).post_json(&[], &json!("x".repeat((4 << 20) - 1))).status(), 413);
    assert_eq!(server.create_client(&[]).get_tool_list_status(), 200);
}

#[test]
fn legacy_client_can_switch_replicas() {
    let tree = create_project();
    let [one, other] = [(); 2].map(|()| HttpServer::start_server(&mut create_serve_command(&tree, &[])));
    let initialize_request =
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": create_initialize_params("2025-06-18")});
    let initialize_response = one.create_client(&[]).post_json(&[], &initialize_request);
    assert!(!initialize_response.headers().contains_key("mcp-session-id"));
    assert_eq!(
        parse_json_body(initialize_response)["result"]["capabilities"]["tools"],
        json!({}),
        "a stateless server cannot send notifications"
    );
    let params = json!({"name": "activate_skill", "arguments": {"skill_name": "post"}});
    let call = json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": params});
    let response =
        parse_json_body(other.create_client(&[]).post_json(&[("MCP-Protocol-Version", "2025-06-18")], &call));
    assert_eq!(response["result"]["content"][0]["text"], one.create_client(&[]).activate_skill("post"));
}

#[cfg(unix)]
#[test]
fn subscription_receives_edits_and_completes_on_shutdown() {
    let tree = create_project();
    let mut server = HttpServer::start_server(&mut create_serve_command(&tree, &[]));
    let stream = server
        .create_client(&[])
        .post_request("subscriptions/listen", json!({"notifications": {"toolsListChanged": true}}));
    let lines = BufReader::new(stream.into_body().into_reader()).lines().map(Result::unwrap);
    let mut events = lines.filter(|line| line.starts_with("data:"));
    assert!(events.next().unwrap().contains("acknowledged"));
    tree.write_atomically("skills/post/SKILL.md", format_skill("post", "Is described anew.", "Go."));
    assert!(events.next().unwrap().contains("tools/list_changed"));
    assert!(server.process.terminate_server().success());
    assert!(events.next().unwrap().contains("\"result\""));
    assert_eq!(events.next(), None);
}
