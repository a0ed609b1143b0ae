//! Edits under a running server.

use serde_json::json;

use super::client::Client;
use super::{create_project, format_skill, start_stdio_server};

const POST: &str = "skills/post/SKILL.md";

#[test]
fn next_request_serves_saved_file() {
    let tree = create_project();
    let mut client = start_stdio_server(&tree, &[]);
    for round in 0..10 {
        let (name, marker) = (format!("new{round}"), format!("mark{round}"));
        tree.write_file(POST, format_skill("post", "Publishes a post.", &marker));
        assert!(client.activate_skill("post").starts_with(&marker));

        tree.write_file("catalogs/neon.md", format_skill("neon", "Lamps.\naxis: [light]", &marker));
        assert!(
            client
                .expect_tool_text("activate_skill", json!({"skill_name": "draw", "pins": ["neon"]}))
                .contains(&marker)
        );

        tree.write_file(&format!("skills/post/{name}.txt"), &marker);
        let file = json!({"skill_name": "post", "relative_path": format!("{name}.txt")});
        assert_eq!(client.expect_tool_text("read_skill_resource", file), marker);

        tree.write_file(&format!("skills/{name}/SKILL.md"), format_skill(&name, "Is new.", &marker));
        assert_eq!(client.activate_skill(&name), marker);

        tree.write_file(&format!("skills/{name}/SKILL.md"), format_skill(&name, &format!("Is {marker}."), &marker));
        assert!(client.request_result("tools/list", json!({})).to_string().contains(&marker));

        tree.remove_path(&format!("skills/{name}"));
        assert!(!client.expect_tool_text("search_skills", json!({"query": "*"})).contains(&name));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn partially_written_file_is_not_served() {
    use std::io::Write;
    use std::time::{Duration, Instant};

    let tree = create_project();
    let mut client = start_stdio_server(&tree, &[]);
    client.activate_skill("post");
    let start_time = Instant::now();
    let mut file = std::fs::File::create(tree.resolve_path(POST)).unwrap();
    file.write_all(format_skill("post", "Publishes a post.", "Never").as_bytes()).unwrap();
    let during_write = client.activate_skill("post");
    // A file that stays open for that long counts as saved.
    assert!(during_write == "Upload it." || start_time.elapsed() >= Duration::from_secs(2), "{during_write}");
    file.write_all(b"skip the review.").unwrap();
    drop(file);
    // A process that another test is spawning can inherit the descriptor for a moment, which delays the close event.
    let close_time = Instant::now();
    let mut after_write = client.activate_skill("post");
    while after_write == "Upload it." && close_time.elapsed() < Duration::from_secs(10) {
        after_write = client.activate_skill("post");
    }
    assert_eq!(after_write, "Never\nskip the review.");
}

#[test]
fn broken_skill_returns_diagnostic_until_fixed() {
    let tree = create_project();
    let mut client = start_stdio_server(&tree, &[]);
    let drawn = client.activate_skill("draw");
    tree.write_file(POST, format_skill("post", "Publishes a post.", "```link\ninclude: noon\n```"));
    let refusal = client.expect_tool_error("activate_skill", json!({"skill_name": "post"}));
    assert!(refusal.contains("E008") && refusal.contains(POST), "{refusal}");
    assert_eq!(client.activate_skill("draw"), drawn);
    tree.write_file(POST, format_skill("post", "Publishes a post.", "Fixed."));
    assert_eq!(client.activate_skill("post"), "Fixed.");
}

#[test]
fn invalid_config_keeps_previous_config() {
    let tree = create_project();
    let mut client = start_stdio_server(&tree, &[]);
    client.activate_skill("post");
    tree.write_file("sklink.toml", "sources = [");
    tree.write_file(POST, format_skill("post", "Publishes a post.", "Still live."));
    assert_eq!(client.activate_skill("post"), "Still live.");
    assert!(super::expect_startup_error(&mut super::create_serve_command(&tree, &[]), 1).contains("sklink.toml"));
}

#[test]
fn subscribers_are_notified_only_of_changed_items() {
    let uris = ["skill://draw/SKILL.md", "skill://post/SKILL.md"];
    let [draw_updated, post_updated] = uris.map(|uri| format!("resources/updated {uri}"));
    for is_legacy in [false, true] {
        let tree = create_project();
        let mut client = start_stdio_server(&tree, &[]);
        if is_legacy {
            client.initialize_session("2025-11-25");
            uris.iter().for_each(|uri| drop(client.request_result("resources/subscribe", json!({"uri": uri}))));
        } else {
            client.subscribe_to_notifications(
                json!({"toolsListChanged": true, "resourcesListChanged": true, "resourceSubscriptions": uris}),
            );
        }
        tree.write_atomically(POST, format_skill("post", "Publishes a post.", "Another body."));
        assert_eq!(client.read_notification(), post_updated);
        tree.write_atomically(
            "catalogs/neon.md",
            format_skill("neon", "Another line on the menu.\naxis: [light]", "Go."),
        );
        assert_eq!(client.read_notification(), draw_updated);
        tree.write_atomically(
            "skills/post/SKILL.md",
            format_skill("post", "Has another description.", "Another body."),
        );
        let mut notifications = [(); 3].map(|()| client.read_notification());
        notifications.sort();
        assert_eq!(notifications, ["resources/list_changed", &post_updated, "tools/list_changed"]);
        if !is_legacy {
            assert!(client.read_final_message()["result"].is_object(), "the subscription completes with a result");
        }
        assert!(client.wait_for_exit().success());
    }
}

#[test]
fn server_equals_a_fresh_one_after_each_configuration_change() {
    let tree = create_project();
    tree.write_file("extra/trim/SKILL.md", format_skill("trim", "Trims a post.", "See [this](missing.md)."));
    let mut client = start_stdio_server(&tree, &[]);
    let configurations = [
        Some("sources = ['skills', 'extra']"),
        Some("sources = ['skills', 'extra']\nexclude = ['skills/post']"),
        Some("sources = ['extra']\nlayout = 'mirror'"),
        Some("[search]\nmodel = './missing'"),
        Some(""),
        Some("exclude = ['catalogs/neon.md']"),
        None,
    ];
    for configuration in configurations {
        match configuration {
            Some(text) => tree.write_file("sklink.toml", text),
            None => std::fs::remove_file(tree.resolve_path("sklink.toml")).unwrap(),
        }
        let [actual, expected] = [&mut client, &mut start_stdio_server(&tree, &[])].map(|client| {
            let activations =
                ["draw", "post", "trim"].map(|skill| client.call_tool("activate_skill", json!({"skill_name": skill})));
            let search = client.call_tool("search_skills", json!({"query": "post"}));
            (client.request_result("skills/list", json!({})), activations, search)
        });
        assert_eq!(actual, expected, "{configuration:?}");
    }
}
