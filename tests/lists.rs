//! The `list` link kind.

use crate::support::{TestProject, format_link, get_codes, get_strings};
use crate::watch::{WatchProcess, file_contains};

const BUILT_ROUTER: &str = "dist/skills/router/SKILL.md";
const CODE: &str = "skills/review-code/SKILL.md";

fn write_listed_skill(project: &TestProject, name: &str, front_matter: &str) {
    project.write_file(&format!("skills/{name}/SKILL.md"), format!("---\nname: {name}\n{front_matter}\n---\nBody.\n"));
}

fn create_project(list_fields: &str) -> TestProject {
    let project = TestProject::with_skills(&[("router", &format_link(list_fields))]);
    write_listed_skill(
        &project,
        "review-code",
        "description: Reads code. Then more.\nlicense: MIT\nmetadata: {tags: [a, b]}",
    );
    write_listed_skill(&project, "review-docs", "description: Reads docs.");
    write_listed_skill(&project, "review-manual", "description: By hand.\ndisable-model-invocation: true");
    write_listed_skill(&project, "review-internal", "description: Hidden.\nmetadata: {internal: true}");
    write_listed_skill(&project, "review-policy", "description: By policy.");
    project.write_file("skills/review-policy/agents/openai.yaml", "policy:\n  allow_implicit_invocation: false\n");
    project
}

fn format_tracked_list(fields: &str) -> String {
    format!("<!-- sklink:copy {{{fields}}} -->\n<!-- /sklink:copy -->\n")
}

#[test]
fn fields_select_and_format_the_rows() {
    for (fields, expected) in [
        (
            "list: *",
            "| Skill | Description |\n| --- | --- |\n| `review-code` | Reads code. Then more. |\n| `review-docs` | Reads docs. |",
        ),
        (
            "list: review-*\ncolumns: [metadata.tags]",
            "| Skill | Tags |\n| --- | --- |\n| `review-code` | a, b |\n| `review-docs` |  |",
        ),
        (
            "list: review-*\nwhere: {metadata: {tags: b}}\ncolumns: {Run: \"/{name}\", Terms: license}",
            "| Run | Terms |\n| --- | --- |\n| /review-code | MIT |",
        ),
        (
            "list: [review-*]\nexclude: \"*-docs\"\nrow: \"- {name}: {description}\"\ntruncate: sentence",
            "- review-code: Reads code.",
        ),
        ("list: review-*\nwhere: {license: [MIT, ISC]}\nrow: \"{description}\"\ntruncate: 18", "Reads code. Then..."),
        ("list: review-*\ndirectory: ../review-docs\nrow: \"{name}\"", "review-docs"),
        ("list: none-*\noptional: true", ""),
    ] {
        let project = create_project(fields);
        project.run_json(&["build"], 0);
        assert_eq!(project.read_file(BUILT_ROUTER).split_once("\n---\n").unwrap().1.trim(), expected, "{fields}");
    }
}

#[test]
fn invalid_list_is_an_error() {
    for (fields, code) in [
        ("list: none-*", "E008"),
        ("list: review-manual", "E008"),
        ("list: review-*\nwhere: {license: GPL}", "E008"),
        ("list: \"review-[\"", "E006"),
        ("list: review-*\ncolumns: []", "E006"),
        ("list: review-*\ncolumns: [name]\nrow: \"{name}\"", "E006"),
        ("list: review-*\nwhere: MIT", "E006"),
    ] {
        assert_eq!(get_codes(&create_project(fields).run_json(&["build"], 1)), [code], "{fields}");
    }
}

#[test]
fn list_depends_only_on_the_fields_that_it_shows() {
    let project = create_project("list: review-*\ncolumns: [license]");
    let assert_compiled =
        |expected: &[&str]| assert_eq!(get_strings(&project.run_json(&["build"], 0)["compiled"]), expected);
    project.run_json(&["build"], 0);
    project.replace_text(CODE, "Body.", "Longer body.");
    assert_compiled(&["review-code"]);
    project.replace_text(CODE, "Reads code.", "Reads it.");
    assert_compiled(&["review-code"]);
    project.write_skill("unrelated", "Body.");
    assert_compiled(&["unrelated"]);
    project.replace_text(CODE, "MIT", "ISC");
    assert_compiled(&["review-code", "router"]);

    let watcher = WatchProcess::spawn_process(&project, &[]);
    watcher.read_reply();
    project.write_atomically(CODE, project.read_file(CODE).replace("Longer", "Other"));
    let reply = watcher.wait_until(|reply| reply["compiled"].as_array().is_some_and(|names| !names.is_empty()));
    assert_eq!(get_strings(&reply["compiled"]), ["review-code"]);
    project.remove_path("skills/review-docs");
    watcher.wait_until(|_| !file_contains(&project, BUILT_ROUTER, "review-docs"));
}

#[test]
fn cells_stay_text() {
    let project = create_project("list: review-docs");
    let description = "a | b\\n\\n<b>c</b> <!-- /sklink:copy --> [d](e.md) *f* `g|<h>` !`date` $1";
    write_listed_skill(&project, "review-docs", &format!("description: \"{description}\""));
    project.write_file("README.md", format_tracked_list("list: review-docs"));
    project.run_json(&["sync"], 0);
    project.run_json(&["sync", "--check"], 0);
    let expected = r"| a \| b &lt;b>c&lt;/b> &lt;!-- /sklink:copy --> \[d\](e.md) \*f\* `g\|<h>` \!`date` ";
    assert!(project.read_file("README.md").contains(&format!("{expected}$1 |")), "{}", project.read_file("README.md"));
    project.run_json(&["build"], 0);
    assert!(project.read_file(BUILT_ROUTER).contains(&format!("{expected}\\$1 |")));
}

#[test]
fn tracked_list_links_to_skills_and_tolerates_padding() {
    let project = create_project("list: review-*");
    for path in ["docs/index.md", "AGENTS.md", "skills/review-docs/references/all.md"] {
        project.write_file(path, format_tracked_list("list: \"review-*\"").replace('\n', "\r\n"));
    }
    project.run_json(&["sync"], 0);
    let index = project.read_file("docs/index.md");
    assert!(index.contains("| [review-manual](../skills/review-manual/SKILL.md) | By hand. |\r\n"), "{index}");
    assert!(!index.contains("review-internal") && !project.read_file("AGENTS.md").contains("By "));
    assert_eq!(project.run_json(&["check"], 0)["diagnostics"], serde_json::json!([]));

    project.write_file("docs/index.md", index.replace(" |", "    |").replace("| ---", "| -------"));
    project.run_json(&["sync", "--check"], 0);
    project.replace_text("skills/review-manual/SKILL.md", "By hand.", "Manually.");
    let findings = project.run_json(&["drift"], 1)["findings"].clone();
    assert_eq!([&findings[0]["kind"], &findings[0]["copy"]["path"]], ["stale", "docs/index.md"]);
    assert!(project.run_command(&["drift"]).stdout.contains("1 list of skills is out of date"));
    assert_eq!(get_strings(&project.run_json(&["sync"], 0)["written"]), ["docs/index.md"]);
    assert!(project.read_file("docs/index.md").contains("| -------    | -------    |\r\n| [review-code]"));
    assert!(project.run_command(&["why", "review-manual"]).stdout.contains("docs/index.md"));

    project.replace_text("docs/index.md", "Manually.", "Edited.");
    project.run_json(&["sync"], 1);
    assert!(project.read_file("docs/index.md").contains("Edited."));
}

#[test]
fn list_that_went_stale_since_the_base_is_reported() {
    let project = create_project("list: review-*");
    project.write_file("README.md", format_tracked_list("list: \"review-*\""));
    project.run_json(&["sync"], 0);
    project.commit_all("Add an index");
    project.write_skill("review-new", "Body.");
    let findings = project.run_json(&["drift", "--since", "HEAD"], 1)["findings"].clone();
    assert_eq!(findings.as_array().unwrap().len(), 1, "{findings}");
}
