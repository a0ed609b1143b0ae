use serde_json::{Value, json};

use super::client::Client;
use super::{HOST, JOBS, create_linked_tree};
use crate::support::{TestProject, format_document, format_link};

const NONE: [&str; 0] = [];

#[test]
fn unsaved_edit_affects_dependents_until_buffer_closes() {
    let tree = create_linked_tree();
    let mut client = Client::start_server(&tree);
    assert_eq!(client.get_codes(HOST), NONE);
    client.replace_text(JOBS, "## Memory check", "## RAM");
    assert_eq!(client.get_codes(HOST), ["W105", "E008"]);
    client.close_buffer(JOBS);
    assert_eq!(client.get_codes(HOST), NONE);
}

#[test]
fn columns_count_utf16_units_with_crlf_and_bom() {
    let text = format_document("host", "😀 한글 [x](references/gone.md)");
    for saved in [text.clone(), text.replace('\n', "\r\n"), format!("\u{feff}{text}")] {
        let tree = TestProject::new();
        tree.write_file("skills/한 글#/host/SKILL.md", saved);
        let mut client = Client::start_server(&tree);
        let found = client.get_diagnostics("skills/한 글#/host/SKILL.md");
        let dead_link = found.iter().find(|it| it["code"] == "W104").unwrap();
        assert_eq!(
            dead_link["range"],
            json!({ "start": { "line": 5, "character": 10 }, "end": { "line": 5, "character": 28 } })
        );
    }
}

#[test]
fn only_files_whose_diagnostics_changed_are_published() {
    let tree = TestProject::with_skills(&[
        ("host", &format_link("include: gone")),
        ("jobs", "Run [it](references/gone.md).\n\nEnd."),
    ]);
    let mut client = Client::start_server(&tree);
    client.get_codes(HOST);
    assert_eq!(std::mem::take(&mut client.published_paths), [HOST, JOBS]);
    client.replace_text(JOBS, "End.", "The end.");
    client.get_codes(HOST);
    assert_eq!(client.published_paths, NONE);
    // The same byte length, but different UTF-16 columns.
    client.replace_text(JOBS, "Run", "한");
    client.get_codes(HOST);
    assert_eq!(client.published_paths, [JOBS]);
}

#[test]
fn created_and_deleted_files_update_diagnostics() {
    let tree = TestProject::with_skills(&[("host", &format_link("include: jobs"))]);
    let mut client = Client::start_server(&tree);
    client.wait_for_codes(HOST, &["E008"]);
    tree.write_skill("jobs", "Text.");
    client.wait_for_codes(HOST, &[]);
    tree.remove_path("skills/jobs");
    client.wait_for_codes(HOST, &["E008"]);
    tree.remove_path("skills/host");
    client.wait_for_codes(HOST, &[]);
}

#[test]
fn invalid_configuration_is_reported_until_fixed() {
    let tree = TestProject::with_skills(&[("host", "Text.")]);
    tree.write_file("sklink.toml", "\nsauces = []\n");
    let mut client = Client::start_server(&tree);
    client.replace_text(HOST, "Text.", &format_link("include: gone"));
    assert_eq!(client.get_diagnostics("sklink.toml")[0]["range"]["start"]["line"], 1);
    tree.write_file("sklink.toml", "");
    client.wait_for_codes("sklink.toml", &[]);
    assert_eq!(client.get_codes(HOST), ["E008"]);
    tree.write_file("sklink.toml", "layout = 3\n");
    client.wait_for_codes("sklink.toml", &["E018"]);
}

#[test]
fn a_directory_without_skills_has_no_diagnostics() {
    let tree = TestProject::new();
    let mut client = Client::start_server(&tree);
    client.open_buffer("README.md", "[x](gone.md)");
    client.get_codes("README.md");
    assert_eq!(client.published_paths, NONE);
}

#[test]
fn quick_fix_corrects_misspelled_name() {
    let tree = create_linked_tree();
    let (mut client, before) = (Client::start_server(&tree), tree.read_file(HOST));
    client.replace_text(HOST, "call: jobs", "call: jbos");
    let actions =
        client.request_at_cursor("codeAction", HOST, "jb|os", json!({ "context": { "diagnostics": [] } })).unwrap();
    assert_eq!(actions[0]["title"], "Change to `jobs`");
    client.apply_workspace_edit(&actions[0]["edit"]);
    assert_eq!(tree.read_file(HOST), before);
    assert_eq!(
        client.request_at_cursor("codeAction", HOST, "# Ho|st", json!({ "context": { "diagnostics": [] } })),
        Ok(json!([]))
    );
}

#[test]
fn unsaved_edit_reports_stale_copy_and_quick_fix_updates_it() {
    let rule = "Before any heavy job starts, check that at least 2 GB of memory is free, and wait until it is.";
    let tree = TestProject::with_skills(&[("host", &format!("First.\n\n{rule}\n\nLast."))]);
    tree.write_file("catalogs/rules.md", format_document("rules", rule));
    tree.commit_all("Add the rule");
    let mut client = Client::start_server(&tree);
    client.replace_text("catalogs/rules.md", "2 GB", "4 GB");
    client.wait_for_codes(HOST, &["stale"]);
    let stale = client.get_diagnostics(HOST).remove(0);
    assert_eq!(client.slice_text(HOST, &stale["range"]), rule);
    assert_eq!(client.to_path(&stale["relatedInformation"][0]["location"]["uri"]), "catalogs/rules.md");

    let actions =
        client.request_at_cursor("codeAction", HOST, "2 |GB", json!({ "context": { "diagnostics": [] } })).unwrap();
    client.apply_workspace_edit(&actions[0]["edit"]);
    assert_eq!(
        tree.read_file(HOST),
        format_document("host", &format!("First.\n\n{}\n\nLast.", rule.replace("2 GB", "4 GB")))
    );
    client.wait_for_codes(HOST, &[]);
}

#[test]
fn invalid_requests_return_errors_and_exit_code_reflects_shutdown() {
    let tree = create_linked_tree();
    let mut client = Client::start_server(&tree);
    assert!(client.send_request("textDocument/hover", json!({ "position": 3 })).is_err());
    client.send_notification("textDocument/didChange", json!({}));
    for uri in ["untitled:Untitled-1".to_owned(), client.to_uri("gone.md"), client.to_uri(HOST)] {
        let far = json!({ "textDocument": { "uri": uri }, "position": { "line": 999, "character": 999 } });
        assert_eq!(client.send_request("textDocument/hover", far), Ok(Value::Null));
    }
    client.send_request("shutdown", Value::Null).unwrap();
    assert_eq!(client.send_exit(), Some(0));
    assert_eq!(Client::start_server(&tree).send_exit(), Some(1));
}

/// After random edits, no request fails, and the diagnostics equal those of `check` on the same text.
#[test]
fn diagnostics_equal_fresh_check_after_random_edits() {
    let (tree, mut random) = (create_linked_tree(), fastrand::Rng::with_seed(6));
    let mut client = Client::start_server(&tree);
    let fragments =
        ["", "\n", "```", ": ", "\"", "{", "😀", "jobs", "# ", "> ", "\r\n", "<!-- sklink:copy {", "---", "[", "../"];
    for _ in 0..150 {
        let path = [HOST, JOBS][random.usize(..2)];
        let text = client.read_text(path);
        let start = text.floor_char_boundary(random.usize(text.len() / 5..text.len()));
        let (before, after) = (&text[..start], &text[text.ceil_char_boundary(start + random.usize(..3))..]);
        let typed = format!("{before}{}", random.choice(fragments).unwrap());
        client.replace_text(path, &text, &format!("{typed}{after}"));
        for method in ["completion", "hover", "definition", "prepareRename", "references"] {
            client
                .request_at_cursor(
                    method,
                    path,
                    &format!("{typed}|"),
                    json!({ "context": { "triggerKind": 1, "includeDeclaration": true } }),
                )
                .unwrap();
        }
    }
    let mut published_codes: Vec<_> = [HOST, JOBS].into_iter().flat_map(|path| client.get_codes(path)).collect();
    published_codes.retain(|code| code.starts_with(['E', 'W']));
    [HOST, JOBS].into_iter().for_each(|path| tree.write_file(path, client.read_text(path)));
    let fresh = tree.run_json(&["check"], 1);
    let in_skills =
        fresh["diagnostics"].as_array().unwrap().iter().filter(|it| it["path"] == HOST || it["path"] == JOBS);
    assert_eq!(published_codes, in_skills.map(|it| it["code"].as_str().unwrap()).collect::<Vec<_>>());
}

#[test]
fn stale_copy_in_instruction_file_tracks_disk_changes() {
    let rule = "Before any heavy job starts, check that at least 2 GB of memory is free, and wait until it is.";
    let tree = TestProject::with_skills(&[("jobs", rule)]);
    tree.write_file("services/api/AGENTS.md", rule);
    tree.commit_all("Add the rule");
    let mut client = Client::start_server(&tree);
    tree.replace_text(JOBS, "2 GB", "4 GB");
    client.wait_for_codes("services/api/AGENTS.md", &["stale"]);
    client.get_codes(JOBS);
    tree.replace_text("services/api/AGENTS.md", "2 GB", "4 GB");
    client.wait_for_codes("services/api/AGENTS.md", &[]);
}

#[test]
fn project_lints_read_unsaved_buffers() {
    let tree = create_linked_tree();
    let mut client = Client::start_server(&tree);
    client.replace_text(HOST, "pick: catalog\naxis:\n  - light", "call: jobs");
    client.wait_for_codes("catalogs/neon.md", &[sklink_compiler::Code::UnusedCatalog.get_id()]);
    client.close_buffer(HOST);
    client.wait_for_codes("catalogs/neon.md", &[]);
}

#[test]
fn external_link_diagnostic_tracks_target_existence() {
    let tree = TestProject::with_skills(&[("host", "[Notes](../../notes/deep/a.md)")]);
    let mut client = Client::start_server(&tree);
    client.wait_for_codes(HOST, &["W104"]);
    for _ in 0..2 {
        tree.write_file("notes/deep/a.md", "Text.");
        client.wait_for_codes(HOST, &["W107"]);
        tree.remove_path("notes/deep/a.md");
        client.wait_for_codes(HOST, &["W104"]);
    }
}

#[test]
fn edit_updates_all_dependents_in_large_project() {
    let tree = create_linked_tree();
    let dependents: Vec<_> = (0..600).map(|number| format!("user-{number}")).collect();
    dependents.iter().for_each(|name| tree.write_skill(name, &format_link("include: jobs\nsection: Memory check")));
    let sampled_paths = ["skills/user-0/SKILL.md", "skills/user-99/SKILL.md"];
    let mut client = Client::start_server(&tree);
    assert_eq!(client.get_codes(HOST), NONE);
    client.replace_text(JOBS, "## Memory check", "[Gone](references/gone.md)\n\n## RAM");
    assert_eq!(client.get_codes(JOBS), ["W104"]);
    sampled_paths.iter().for_each(|user| client.wait_for_codes(user, &["E008"]));
    client.close_buffer(JOBS);
    sampled_paths.iter().chain([&JOBS, &HOST]).for_each(|path| client.wait_for_codes(path, &[]));
}
