//! Tracked copies.

use super::*;
use crate::support::get_codes;

const EMPTY_COPY: &str = "<!-- sklink:copy {include: heavy-jobs, section: Memory} -->\n<!-- /sklink:copy -->";

fn create_synced_project() -> TestProject {
    let tree = TestProject::with_skills(&[("heavy-jobs", &format!("## Memory\n\n{OLD}")), ("digest", EMPTY_COPY)]);
    tree.write_file("AGENTS.md", format!("1. Check:\r\n\r\n   {}\r\n2. Go.\r\n", EMPTY_COPY.replace('\n', "\r\n   ")));
    tree.run_json(&["sync", "--check"], 1);
    tree.run_json(&["sync"], 0);
    tree
}

#[test]
fn sync_updates_copy_without_git() {
    let tree = create_synced_project();
    assert!(
        tree.read_file("AGENTS.md")
            .ends_with(&format!("\"}} -->\r\n   {OLD}\r\n   <!-- /sklink:copy -->\r\n2. Go.\r\n"))
    );
    tree.run_json(&["sync", "--check"], 0);
    tree.replace_text(SOURCE, OLD, NEW);
    assert_eq!(list_copy_paths(&tree.run_json(&["drift"], 1), "stale"), ["AGENTS.md", DIGEST]);
    tree.run_json(&["sync", "--check"], 1);
    tree.run_json(&["sync", "--dry-run"], 0);
    assert!(tree.read_file(DIGEST).contains(OLD));
    tree.run_json(&["drift", "--fix"], 0);
    assert!(tree.read_file(DIGEST).contains(NEW) && !tree.read_file(DIGEST).contains(OLD));
    assert_eq!(tree.run_json(&["sync"], 0)["copies"], 0);
}

#[test]
fn sync_preserves_edited_copy() {
    let tree = create_synced_project();
    tree.replace_text(DIGEST, "8 GB", "4 GB");
    tree.replace_text(SOURCE, OLD, NEW);
    let edited = tree.read_file(DIGEST);
    assert_eq!(list_copy_paths(&tree.run_json(&["drift"], 1), "edited"), [DIGEST]);
    assert_eq!(tree.run_json(&["sync"], 1)["written"], Value::from(["AGENTS.md"]));
    tree.run_json(&["drift", "--fix", get_first_id(&tree.run_json(&["drift"], 1))], 1);
    assert_eq!(tree.read_file(DIGEST), edited);
}

#[test]
fn sync_accepts_rewrapping_and_edit_mirrored_in_source() {
    let tree = create_synced_project();
    tree.replace_text(DIGEST, "once. ", "once.\n");
    tree.run_json(&["sync", "--check"], 0);
    tree.replace_text(DIGEST, "8 GB", "4 GB");
    tree.replace_text(SOURCE, "8 GB", "4 GB");
    tree.run_json(&["sync"], 0);
    assert!(tree.read_file(DIGEST).contains("once.\nWrap"));
    tree.replace_text(SOURCE, "4 GB", "2 GB");
    tree.run_json(&["sync"], 0);
    assert!(tree.read_file(DIGEST).contains("2 GB"));
}

#[test]
fn sync_is_idempotent_for_every_block_kind() {
    let blocks = [
        "| a | b |\n|---|---|\n| 1 | 2 |",
        "<details>\nMore\n</details>",
        "```sh\nmake\n\n  test\n```",
        "- a\n  - b",
        "> Note",
        "### Deeper\n\nText.",
    ];
    let tree = create_synced_project();
    tree.write_skill("quoted", &format!("> {}", EMPTY_COPY.replace('\n', "\n> ")));
    for block in blocks {
        tree.write_skill("heavy-jobs", &format!("## Memory\n\n{block}"));
        tree.run_json(&["sync"], 0);
        assert_eq!(
            tree.run_command(&["sync", "--check"]).code,
            0,
            "{block}: {}",
            tree.read_file("skills/quoted/SKILL.md")
        );
        tree.run_json(&["check"], 0);
    }
}

#[test]
fn sync_rejects_reference_to_file_of_another_skill() {
    let tree = create_synced_project();
    tree.write_file("skills/heavy-jobs/scripts/run.sh", "true\n");
    tree.replace_text(SOURCE, OLD, "Start it with `scripts/run.sh`.");
    assert_eq!(tree.run_json(&["sync"], 1)["refused"].as_array().unwrap().len(), 2);
    assert!(tree.read_file(DIGEST).contains(OLD));
}

#[test]
fn sync_reports_invalid_marker_or_source() {
    let tree = create_synced_project();
    tree.replace_text(SOURCE, "Memory", "Space");
    tree.replace_text("AGENTS.md", "<!-- /sklink:copy -->", "");
    let before = tree.read_file("AGENTS.md");
    assert_eq!(get_codes(&tree.run_json(&["sync"], 1)), ["E006", "E008"]);
    assert_eq!(get_codes(&tree.run_json(&["drift"], 1)), ["E006", "E008"]);
    assert_eq!(tree.read_file("AGENTS.md"), before);
}

#[test]
fn since_filters_tracked_copies() {
    let tree = create_synced_project();
    tree.commit_all("Add skills");
    tree.replace_text(SOURCE, OLD, &format!("{OLD}\n\nThen wait."));
    tree.commit_all("Add a step");
    assert_eq!(get_findings(&tree.run_json(&["drift", "--since", "HEAD~"], 1)).len(), 2);
    tree.run_json(&["drift", "--since", "HEAD"], 0);
}

#[test]
fn sync_accepts_backslashes_in_source_path() {
    let copy = "<!-- sklink:copy {include: heavy-jobs, file: references\\memory.md} -->\n<!-- /sklink:copy -->";
    let tree = TestProject::with_skills(&[("heavy-jobs", "See the references."), ("digest", copy)]);
    tree.write_file("skills/heavy-jobs/references/memory.md", OLD);
    tree.run_json(&["sync"], 0);
    tree.write_file("skills/heavy-jobs/references/memory.md", NEW);
    assert_eq!(list_copy_paths(&tree.run_json(&["drift"], 1), "stale"), [DIGEST]);
}
