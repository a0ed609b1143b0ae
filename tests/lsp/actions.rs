//! Code actions are verified before the client gets their edits.

use serde_json::{Value, json};

use super::client::Client;
use super::{HOST, JOBS, create_linked_tree};
use crate::support::{TestProject, format_link};

fn start_client(project: &TestProject, code_action: Value) -> Client<'_> {
    let workspace = json!({ "workspaceEdit": { "documentChanges": true } });
    Client::with_capabilities(project, json!({ "workspace": workspace, "textDocument": { "codeAction": code_action } }))
}

fn start_resolving_client(project: &TestProject) -> Client<'_> {
    start_client(project, json!({ "dataSupport": true, "resolveSupport": { "properties": ["edit"] } }))
}

fn request_actions(client: &mut Client) -> Value {
    client.request_at_cursor("codeAction", HOST, "jb|os", json!({ "context": { "diagnostics": [] } })).unwrap()
}

#[test]
fn resolve_returns_the_edit_unless_the_text_has_changed() {
    let project = create_linked_tree();
    let (mut client, expected) = (start_resolving_client(&project), project.read_file(HOST));
    client.replace_text(HOST, "call: jobs", "call: jbos");
    let action = request_actions(&mut client)[0].clone();
    assert_eq!(action["edit"], Value::Null);
    let resolved = client.send_request("codeAction/resolve", action.clone()).unwrap();
    client.apply_workspace_edit(&resolved["edit"]);
    assert_eq!(project.read_file(HOST), expected);
    assert!(client.send_request("codeAction/resolve", action).unwrap_err().contains("has changed"));
}

#[test]
fn fix_that_adds_a_diagnostic_is_rejected_with_the_reason() {
    // With the name corrected, the two skills include each other.
    let project =
        TestProject::with_skills(&[("host", &format_link("include: jbos")), ("jobs", &format_link("include: host"))]);

    let mut client = start_resolving_client(&project);
    let action = request_actions(&mut client)[0].clone();
    assert!(client.send_request("codeAction/resolve", action).unwrap_err().contains("E007"));

    let action = request_actions(&mut start_client(&project, json!({ "disabledSupport": true })))[0].clone();
    assert!(action["edit"].is_null() && action["disabled"]["reason"].as_str().unwrap().contains("E007"), "{action}");

    assert_eq!(request_actions(&mut start_client(&project, json!({}))), json!([]));
}

#[test]
fn unsaved_token_change_is_reported_at_change_time_with_a_quick_fix() {
    let project = TestProject::with_skills(&[
        ("jobs", "Start every long job with `run.sh --max-memory`, so that it cannot exhaust the machine."),
        ("host", "If the import is killed, raise `--max-memory` and try again."),
    ]);
    project.commit_all("Add the skills");
    let (mut client, expected) =
        (start_resolving_client(&project), project.read_file(HOST).replace("max-memory", "memory-limit"));
    client.replace_text(JOBS, "--max-memory", "--memory-limit");
    client.wait_for_codes(HOST, &["stale"]);
    let finding = client.get_diagnostics(HOST).remove(0);
    assert_eq!(
        (client.slice_text(HOST, &finding["range"]), &finding["severity"]),
        ("--max-memory".to_owned(), &json!(3))
    );

    let actions =
        client.request_at_cursor("codeAction", HOST, "max|-", json!({ "context": { "diagnostics": [] } })).unwrap();
    assert_eq!(actions[0]["title"], "Change to `--memory-limit`");
    let resolved = client.send_request("codeAction/resolve", actions[0].clone()).unwrap();
    client.apply_workspace_edit(&resolved["edit"]);
    assert_eq!(project.read_file(HOST), expected);
    client.wait_for_codes(HOST, &[]);
}

#[test]
fn quick_fix_refreshes_a_stale_tracked_copy() {
    let project = TestProject::with_skills(&[("jobs", "## Memory\n\nKeep 2 GB free.")]);
    project.write_file("AGENTS.md", "<!-- sklink:copy {include: jobs, section: Memory} -->\n<!-- /sklink:copy -->\n");
    project.run_json(&["sync"], 0);
    let mut client = Client::start_server(&project);
    project.replace_text(JOBS, "2 GB", "4 GB");
    client.wait_for_codes("AGENTS.md", &["stale"]);
    let actions = client
        .request_at_cursor("codeAction", "AGENTS.md", "2 |GB", json!({ "context": { "diagnostics": [] } }))
        .unwrap();
    client.apply_workspace_edit(&actions[0]["edit"]);
    assert!(project.read_file("AGENTS.md").contains("Keep 4 GB free."));
    client.wait_for_codes("AGENTS.md", &[]);
}

#[test]
fn split_action_on_a_heading_makes_the_same_change_as_the_command() {
    let body = "## Themes\n\n### Ocean\n\nDeep blue and teal colours.\n\n### Desert\n\nWarm sand and ochre colours.";
    let [project, expected] = [(); 2].map(|()| TestProject::with_skills(&[("host", body)]));
    expected.run_json(&["split", "host#Themes"], 0);

    let edit_support = json!({ "workspaceEdit": { "documentChanges": true, "resourceOperations": ["create"] } });
    let action_support = json!({ "codeAction": { "dataSupport": true, "resolveSupport": { "properties": ["edit"] } } });
    let mut client =
        Client::with_capabilities(&project, json!({ "workspace": edit_support, "textDocument": action_support }));
    let mut request_at = |marked, only: Value| {
        let params = json!({ "context": { "diagnostics": [], "only": only } });
        client.request_at_cursor("codeAction", HOST, marked, params).unwrap()
    };
    assert_eq!(request_at("Oce|an", json!(["refactor"])), json!([]));
    assert_eq!(request_at("The|mes", json!(["quickfix"])), json!([]));
    let action = request_at("The|mes", json!(["refactor"]))[0].clone();
    let resolved = client.send_request("codeAction/resolve", action).unwrap();
    client.apply_workspace_edit(&resolved["edit"]);
    for directory in ["skills", "catalogs"] {
        assert_eq!(project.read_files(directory), expected.read_files(directory));
    }
}

#[test]
fn quick_fix_follows_a_move_in_git() {
    let project = TestProject::with_skills(&[("host", "See [the list](jbos.md).")]);
    project.write_file("skills/host/jbos.md", "Sweep the floor.\n");
    project.commit_all("Add");
    project.run_git(&["mv", "skills/host/jbos.md", "skills/host/tasks.md"]);
    project.commit_all("Rename");
    let mut client = start_client(&project, json!({}));
    let action = request_actions(&mut client)[0].clone();
    assert_eq!(action["isPreferred"], true);
    client.apply_workspace_edit(&action["edit"]);
    assert!(project.read_file(HOST).contains("(tasks.md)"));
}
