//! Values and libraries in the editor.

use serde_json::json;

use super::HOST;
use super::client::Client;
use crate::support::{TestProject, format_document, format_link};

#[test]
fn stale_restatement_has_a_quick_fix() {
    let project = TestProject::with_skills(&[("host", "Use Python 3.14.")]);
    project.write_file("sklink.toml", "[values.python]\nvalue = \"3.14\"\npatterns = [\"Python {}\"]\n");
    let mut client = Client::start_server(&project);
    client.replace_text(HOST, "3.14", "3.9");
    client.wait_for_message(HOST, "The value `python` is `3.14`.");
    let actions =
        client.request_at_cursor("codeAction", HOST, "3.|9", json!({ "context": { "diagnostics": [] } })).unwrap();
    assert_eq!(actions[0]["title"], "Change to `3.14`");
    client.apply_workspace_edit(&actions[0]["edit"]);
    assert!(project.read_file(HOST).contains("Use Python 3.14."));
}

#[test]
fn edit_to_a_library_is_checked_in_its_dependents() {
    let path = "vendor/kit/skills/debugging/SKILL.md";
    let project = TestProject::with_skills(&[("host", &format_link("include: debugging\nsection: Evidence"))]);
    project.write_file("sklink.toml", "libraries = [\"vendor/kit\"]\n");
    project.write_file(path, format_document("debugging", "## Evidence\n\nReproduce it."));
    let mut client = Client::start_server(&project);
    client.replace_text(path, "## Evidence", "## Proof");
    client.wait_for_codes(HOST, &["E008"]);
}
