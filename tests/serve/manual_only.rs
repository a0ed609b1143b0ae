//! A skill that only a user may invoke reaches no model.

use serde_json::json;

use super::client::Client;
use super::{create_project, format_skill, start_stdio_server};

#[test]
fn server_neither_lists_nor_serves_manual_skills() {
    let tree = create_project();
    tree.write_file("sklink.toml", "[tool_servers.any]\ncommand = 'none'\nskills = ['wipe', 'post']\n");
    tree.write_file("skills/wipe/SKILL.md", format_skill("wipe", "Wipes.\ndisable-model-invocation: true", "Go."));
    let mut client = start_stdio_server(&tree, &["--tool-servers"]);
    assert!(client.request_result("tools/list", json!({})).to_string().contains("Publishes"));
    tree.write_file("skills/post/agents/openai.yaml", "policy:\n  allow_implicit_invocation: false\n");

    let mut listings = ["tools/list", "resources/list", "skills/list"]
        .map(|method| client.request_result(method, json!({})).to_string())
        .to_vec();
    listings.extend(
        ["*", "wipes, publishes or draws"]
            .map(|query| client.expect_tool_text("search_skills", json!({"query": query}))),
    );
    listings.extend(["human", "xml", "json"].map(|format| tree.run_command(&["list", "--format", format]).stdout));
    for listing in listings {
        assert!(listing.contains("draw") && !listing.contains("wipe") && !listing.contains("post"), "{listing}");
    }
    for skill in ["wipe", "post"] {
        let calls = [
            ("activate_skill", json!({"skill_name": skill})),
            ("read_skill_resource", json!({"skill_name": skill, "relative_path": "SKILL.md", "pins": ["-"]})),
            ("call_skill_tool", json!({"skill_name": skill, "tool": "any"})),
        ];
        for (tool, arguments) in calls {
            assert!(client.expect_tool_error(tool, arguments).contains("only the user"), "{tool}");
        }
        for (method, path) in
            [("resources/read", "SKILL.md"), ("skills/get", "SKILL.md"), ("resources/directory/read", "")]
        {
            let response = client.send_request(method, json!({"uri": format!("skill://{skill}/{path}")}));
            assert!(response["error"].to_string().contains("only the user"), "{response}");
        }
    }
}

#[test]
fn user_can_list_and_load_a_manual_skill() {
    let tree = create_project();
    tree.write_file("skills/wipe/SKILL.md", format_skill("wipe", "Wipes.\ndisable-model-invocation: true", "Go."));
    assert!(tree.run_command(&["list"]).stderr.contains("sklink list --manual"));
    assert_eq!(tree.run_command(&["list", "--manual"]).stdout, "wipe: Wipes.\n");
    assert!(tree.run_command(&["load", "wipe"]).stdout.ends_with("Go.\n"));
}
