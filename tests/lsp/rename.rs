use serde_json::json;

use super::client::Client;
use super::{HOST, JOBS, create_linked_tree};
use crate::support::{TestProject, format_document, format_link, get_codes};

fn apply_rename(tree: &TestProject, path: &str, cursor: &str, name: &str) -> Result<(), String> {
    let mut client = Client::start_server(tree);
    let edit = client.request_at_cursor("rename", path, cursor, json!({ "newName": name }))?;
    client.apply_workspace_edit(&edit);
    assert_eq!(get_codes(&tree.run_json(&["check"], 0)), [""; 0]);
    Ok(())
}

#[test]
fn skill_rename_updates_directory_and_links() {
    let tree = create_linked_tree();
    tree.write_file("README.md", "[jobs](skills/jobs) and [other jobs](docs/jobs/x.md)\n");
    tree.write_file(
        ".claude-plugin/marketplace.json",
        r#"{"name": "jobs", "plugins": [{"skills": ["./skills/jobs"]}]}"#,
    );
    tree.write_file(HOST, tree.read_file(HOST).replace('\n', "\r\n"));
    let before = tree.read_file(HOST);
    let mut client = Client::start_server(&tree);
    let edit = client.request_at_cursor("rename", HOST, "call: jo|bs", json!({ "newName": "batch" })).unwrap();
    client.apply_workspace_edit(&edit);

    assert_eq!(tree.read_file(HOST), before.replace("\"jobs\"", "batch").replace("jobs", "batch"));
    assert!(tree.read_file("skills/batch/SKILL.md").starts_with("---\nname: batch\n") && !tree.has_path("skills/jobs"));
    assert_eq!(tree.read_file("README.md"), "[batch](skills/batch) and [other jobs](docs/jobs/x.md)\n");
    assert_eq!(
        tree.read_file(".claude-plugin/marketplace.json"),
        r#"{"name": "jobs", "plugins": [{"skills": ["./skills/batch"]}]}"#
    );
    tree.run_json(&["check"], 0);
}

#[test]
fn catalog_rename_updates_file_and_bindings() {
    let tree = create_linked_tree();
    let binding = "\naxis: [light]\nbindings:\n  - target_catalog: neon\n    sheet_template: s.png\n---\n\n";
    tree.write_file("catalogs/cast/CATALOG.md", format_document("cast", "Mina.").replace("\n---\n\n", binding));
    tree.write_file("catalogs/cast/s.png", "");
    apply_rename(&tree, "catalogs/neon.md", "name: ne|on", "no").unwrap();
    assert!(
        tree.read_file("catalogs/cast/CATALOG.md").contains("target_catalog: \"no\"\n")
            && tree.has_path("catalogs/no.md")
    );
}

#[test]
fn rename_preserves_plugin_qualifier() {
    let tree = TestProject::new();
    tree.write_file("ops/skills/jobs/SKILL.md", format_document("jobs", "Text."));
    tree.write_file(
        "web/skills/host/SKILL.md",
        format_document("host", &format!("Use `ops:jobs`.\n\n{}", format_link("call: ops:jobs"))),
    );
    apply_rename(&tree, "ops/skills/jobs/SKILL.md", "name: |jobs", "batch").unwrap();
    assert!(tree.read_file("web/skills/host/SKILL.md").contains("Use `ops:batch`.\n\n```link\ncall: \"ops:batch\"\n"));
}

#[test]
fn heading_rename_updates_sections_anchors_and_section_paths() {
    let tree = create_linked_tree();
    apply_rename(&tree, HOST, "section: Mem|ory", "RAM: how much, #1").unwrap();
    assert!(
        tree.read_file(HOST).contains("section: \"RAM: how much, #1\"\n")
            && tree.read_file(HOST).contains("#ram-how-much-1)")
    );
    apply_rename(&tree, JOBS, "## Lin|ux", "Debian").unwrap();
    assert!(tree.read_file(HOST).contains("{include: jobs, section: \"Debian > Setup\"}"));
}

#[test]
fn heading_rename_disambiguates_links_to_duplicate_title() {
    let tree = TestProject::with_skills(&[
        ("host", &format!("[b](../jobs/SKILL.md#run)\n\n{}", format_link("include: jobs\nsection: Run"))),
        ("jobs", "## A\n\n### Start\n\nFirst.\n\n## B\n\n### Run\n\nSecond."),
    ]);
    apply_rename(&tree, JOBS, "St|art", "Run").unwrap();
    assert!(tree.read_file(HOST).contains("#run-1)\n\n```link\ninclude: jobs\nsection: \"B > Run\"\n"));
}

#[test]
fn invalid_rename_is_rejected_with_reason() {
    let tree = create_linked_tree();
    tree.write_file("skills/taken/notes.txt", "");
    for (cursor, name, cause) in [
        ("name: |jobs", "Big Jobs", "such as `big-jobs`"),
        ("name: |jobs", "neon", "already the name of catalogs/neon.md"),
        ("name: |jobs", "taken", "skills/taken already exists"),
        ("## M|ac", "Linux", "could not distinguish"),
        ("## M|ac", "", "one line of text"),
        ("Use a|pt", "x", "only a skill"),
    ] {
        let error = apply_rename(&tree, JOBS, cursor, name).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
    let plain = Client::with_capabilities(&tree, json!({})).request_at_cursor(
        "rename",
        JOBS,
        "name: |jobs",
        json!({ "newName": "batch" }),
    );
    assert!(plain.unwrap_err().contains("cannot rename skills/jobs"));
    for value in [">-\n  Memory check", "Memory\n  check", "\n  Memory check"] {
        tree.write_skill("host", &format_link(&format!("include: jobs\nsection: {value}")));
        assert!(apply_rename(&tree, JOBS, "## Mem|ory", "RAM").unwrap_err().contains("over several lines"), "{value}");
    }
}

#[test]
fn rename_updates_the_markers_of_tracked_copies() {
    let copy = "<!-- sklink:copy {include: jobs, section: Memory} -->\n<!-- /sklink:copy -->";
    let tree =
        TestProject::with_skills(&[("host", copy), ("jobs", "## Memory\n\nKeep 2 GB free.\n\n### Swap\n\nAvoid it.")]);
    tree.run_json(&["sync"], 0);
    apply_rename(&tree, JOBS, "## Mem|ory", "RAM").unwrap();
    // This makes the copy stale, which `sync` resolves.
    let mut client = Client::start_server(&tree);
    let edit = client.request_at_cursor("rename", JOBS, "### Sw|ap", json!({ "newName": "Paging" })).unwrap();
    client.apply_workspace_edit(&edit);
    tree.run_json(&["sync"], 0);
    apply_rename(&tree, JOBS, "name: |jobs", "batch").unwrap();
    let text = tree.read_file(HOST);
    assert!(text.contains("{include: batch, section: RAM") && text.contains("# Paging"), "{text}");
}
