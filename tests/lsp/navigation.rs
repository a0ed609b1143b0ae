use serde_json::json;

use super::client::Client;
use super::{HOST, JOBS, create_linked_tree};

#[test]
fn definition_resolves_symbol_at_cursor() {
    let tree = create_linked_tree();
    let mut client = Client::start_server(&tree);
    for (cursor, expected) in [
        ("call: jo|bs", "skills/jobs/SKILL.md: name: jobs"),
        ("when: a j|ob", "skills/jobs/SKILL.md: name: jobs"),
        ("section: Mem|ory", "skills/jobs/SKILL.md: ## Memory check"),
        ("#memory|-check", "skills/jobs/SKILL.md: ## Memory check"),
        ("{inc|lude", "skills/jobs/SKILL.md: ### Setup"),
        ("- li|ght", "catalogs/neon.md: axis: [light]"),
    ] {
        let found = client.request_at_cursor("definition", HOST, cursor, json!({})).unwrap();
        assert_eq!(client.format_locations(&found), [expected], "{cursor}");
    }
    assert_eq!(client.request_at_cursor("definition", HOST, "S|ee", json!({})), Ok(json!(null)));
}

#[test]
fn references_are_found_in_skills_and_in_other_files() {
    let tree = create_linked_tree();
    tree.write_file(
        "AGENTS.md",
        "<!-- sklink:copy {include: jobs, section: Memory check} -->\n<!-- /sklink:copy -->\n",
    );
    let mut client = Client::start_server(&tree);
    let mut find = |path, cursor| {
        let found = client
            .request_at_cursor("references", path, cursor, json!({ "context": { "includeDeclaration": false } }))
            .unwrap();
        client.format_locations(&found)
    };
    assert_eq!(
        find(JOBS, "## Mem|ory"),
        ["skills/host/SKILL.md: Memory check", "skills/host/SKILL.md: memory-check", "AGENTS.md: Memory check"]
    );
    assert_eq!(find(JOBS, "name: j|obs").len(), 6);
    assert_eq!(find("catalogs/neon.md", "Mag|enta"), ["skills/host/SKILL.md: light"]);
}

#[test]
fn hover_shows_unsaved_linked_text() {
    let tree = create_linked_tree();
    let mut client = Client::start_server(&tree);
    client.replace_text(JOBS, "2 GB", "4 GB");
    let mut hover =
        |cursor| client.request_at_cursor("hover", HOST, cursor, json!({})).unwrap()["contents"]["value"].to_string();
    assert!(hover("include: \"jo|bs").ends_with("---\\n\\nKeep 4 GB free.\""));
    assert!(hover("Linux > Se|tup").ends_with("Use apt.\""));
    assert!(hover("call: jo|bs").contains("Does jobs."));
    assert!(hover("pi|ck").contains("`neon`: Does neon."));
}
