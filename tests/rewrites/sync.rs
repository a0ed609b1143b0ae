use super::{RULE, assert_refused, format_empty_copy, run_without_change};
use crate::support::TestProject;

const SOURCE: &str = "skills/rules/SKILL.md";
const COPY: &str = "skills/user/SKILL.md";
const STEPS: &str = "- If the tests fail:\n  - roll back\n  - deploy again";

fn create_synced_project(text: &str) -> TestProject {
    let project = TestProject::with_skills(&[("rules", text), ("user", &format_empty_copy("include: rules"))]);
    project.run_json(&["sync"], 0);
    project
}

/// The marker is as version 1 of the hash wrote it.
fn create_released_project() -> TestProject {
    let copy = format!("<!-- sklink:copy {{include: rules, hash: \"7f3e512c\"}} -->\n{STEPS}\n<!-- /sklink:copy -->");
    TestProject::with_skills(&[("rules", STEPS), ("user", &copy)])
}

#[test]
fn nesting_change_in_the_source_makes_the_copy_stale() {
    let project = create_synced_project(STEPS);
    project.replace_text(SOURCE, "  - deploy", "- deploy");
    run_without_change(&project, &["sync", "--check"], 1);
    project.run_json(&["sync"], 0);
    assert!(project.read_file(COPY).contains("\n- deploy again"));
}

#[test]
fn nesting_edit_in_the_copy_is_kept() {
    let project = create_synced_project(STEPS);
    project.replace_text(COPY, "  - deploy", "- deploy");
    project.replace_text(SOURCE, "roll back", "roll back first");
    assert_refused(&run_without_change(&project, &["sync"], 1), "edited in place");
}

#[test]
fn table_padding_is_no_edit() {
    let project = create_synced_project("| tea | heat |\n|:--|--:|\n| green | 80 |");
    project.replace_text(COPY, "| tea | heat |\n|:--|--:|", "| tea   | heat |\n| :---- | ---: |");
    run_without_change(&project, &["sync"], 0);
    project.replace_text(SOURCE, "80", "70");
    project.run_json(&["sync"], 0);
    assert!(project.read_file(COPY).contains("| green | 70 |"));
}

#[test]
fn version_1_marker_is_kept_until_its_source_changes() {
    let project = create_released_project();
    run_without_change(&project, &["sync"], 0);
    project.replace_text(SOURCE, "roll back", "roll back first");
    project.run_json(&["sync"], 0);
    assert!(project.read_file(COPY).contains("hash: \"2:") && project.read_file(COPY).contains("roll back first"));
}

#[test]
fn version_1_marker_protects_a_nesting_edit() {
    let project = create_released_project();
    project.replace_text(COPY, "  - deploy", "- deploy");
    assert_refused(&run_without_change(&project, &["sync"], 1), "edited in place");
}

#[test]
fn sync_stores_one_hash_in_every_form_of_marker() {
    for marker in [
        "{include: rules, section: 'hash: x', hash: }",
        "{hash: \"\", include: rules, section: 'hash: x'}",
        "{include: rules, \"hash\": null, section: 'hash: x',}",
        "{include: rules, section: 'hash: x'}",
        "include: rules",
        "\ninclude: rules\nsection: 'hash: x'\n",
    ] {
        let copy = format!("<!-- sklink:copy {marker} -->\n<!-- /sklink:copy -->");
        let project = TestProject::with_skills(&[("rules", &format!("## hash: x\n\n{RULE}")), ("user", &copy)]);
        project.run_json(&["sync"], 0);
        let text = project.read_file(COPY);
        assert!(text.contains(RULE) && text.matches("\"2:").count() == 1, "{text}");
        run_without_change(&project, &["sync", "--check"], 0);
    }
}

#[test]
fn sync_fills_markers_in_every_markdown_file() {
    let project = TestProject::with_skills(&[("rules", "## Generated files\n\nNever commit dist.")]);
    let copy = format_empty_copy("include: rules, section: Generated files");
    project.write_skill("user", &copy);
    project.write_file("docs/guide.md", &copy);
    project.write_file(".cursorrules", &copy);
    project.write_file("AGENTS.md", format!("<!-- @generated -->\n\n{copy}"));
    project.write_file(".cursor/rules/build.mdc", format!("---\nglobs: *.ts\n---\n\n{copy}"));
    assert_eq!(project.run_json(&["sync"], 0)["copies"], 5);
}

#[test]
fn sync_updates_other_copies_if_one_is_rejected() {
    let project = TestProject::with_skills(&[("rules", RULE), ("user", &format_empty_copy("include: rules"))]);
    let installed = crate::support::format_document("installed", &format_empty_copy("include: rules"));
    project.write_file(
        "skills/invalid/SKILL.md",
        [installed.replace("installed", "invalid").as_bytes(), b"\n\xff\n"].concat(),
    );
    let reply = project.run_json(&["sync"], 1);
    assert_refused(&reply, "not valid UTF-8");
    assert_eq!(reply["written"], serde_json::json!([COPY]));
}
