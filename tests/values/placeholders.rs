//! `{{name}}` in builds and requests.

use super::{PYTHON, SETUP, create_project};
use crate::support::{format_link, get_codes, get_strings};
use crate::watch::{WatchProcess, file_contains};

const BUILT_SETUP: &str = "dist/skills/setup/SKILL.md";

#[test]
fn declared_names_are_filled_in_markdown_only() {
    let project = create_project(PYTHON, "Use {{python}}, {{unknown}}, ${{python}} and {{ python }}.");
    project.write_file("skills/setup/references/notes.md", "Notes on {{python}}.\r\n");
    project.write_file("skills/setup/scripts/run.py", "print('{{python}}')\n");
    project.run_json(&["build"], 0);
    let expected = "Use 3.14, {{unknown}}, ${{python}} and {{ python }}.";
    assert!(project.read_file(BUILT_SETUP).contains(expected));
    assert!(project.run_command(&["load", "setup"]).stdout.contains(expected));
    assert_eq!(project.read_file("dist/skills/setup/references/notes.md"), "Notes on 3.14.\r\n");
    assert_eq!(project.read_file("dist/skills/setup/scripts/run.py"), "print('{{python}}')\n");
}

#[test]
fn front_matter_is_filled_and_stays_valid_yaml() {
    let project = create_project("[values]\nmotto.value = 'say: \"hi\" #1'\nlevel.value = 3\n", "Body.");
    project.write_file(SETUP, "---\nname: setup\ndescription: Does {{motto}}.\n---\nBody.\n");
    project.write_file("skills/plain/SKILL.md", "---\nname: plain # own\ndescription: Level {{level}}.\n---\nBody.\n");
    project.write_skill("caller", &format_link("call: setup"));
    project.run_json(&["build"], 0);
    assert!(project.read_file(BUILT_SETUP).contains(r#"description: "Does say: \"hi\" #1.""#));
    assert!(project.read_file("dist/skills/plain/SKILL.md").contains("name: plain # own\ndescription: Level 3.\n"));
    assert!(project.read_file("dist/skills/caller/SKILL.md").contains("About it: Does say: \"hi\" #1."));
    assert!(project.run_command(&["list"]).stdout.contains("Level 3."));
}

#[test]
fn placeholder_that_ships_uncompiled_is_reported() {
    let project = create_project("[values.python]\nvalue = \"3.14\"\n", "Use {{python}} and {{unknown}}.");
    assert!(get_codes(&project.run_json(&["check"], 0)).is_empty());
    project.write_file(".claude-plugin/plugin.json", r#"{"name": "kit"}"#);
    assert_eq!(get_codes(&project.run_json(&["check"], 0)), ["W114"]);
}

#[test]
fn parameter_shadows_a_value_and_may_refer_to_one() {
    let project = create_project(PYTHON, &format_link("include: rules\nwith: {minimum: \"{{python}}\"}"));
    let front_matter = "---\ndescription: Rules.\nparams: {python: old, minimum: none}\n---\n";
    project.write_file("catalogs/rules.md", format!("{front_matter}From {{{{python}}}} to {{{{minimum}}}}.\n"));
    project.run_json(&["build"], 0);
    assert!(project.read_file(BUILT_SETUP).contains("From old to 3.14."));
}

#[test]
fn only_the_users_of_a_value_are_recompiled() {
    let project =
        create_project(&format!("{PYTHON}[values.version]\nsource = \"package.json#version\"\n"), "{{python}}");
    project.write_file("package.json", r#"{"version": "1.0.0"}"#);
    project.write_skill("release", "Release {{version}}.");
    project.write_skill("later", "Use {{node}}.");
    let assert_compiled =
        |expected: &[&str]| assert_eq!(get_strings(&project.run_json(&["build"], 0)["compiled"]), expected);
    project.run_json(&["build"], 0);
    project.replace_text("sklink.toml", "3.14", "3.15");
    assert_compiled(&["setup"]);
    project.replace_text("package.json", "{", "{\"name\": \"kit\", ");
    assert_compiled(&[]);
    project.replace_text("package.json", "1.0.0", "1.1.0");
    assert_compiled(&["release"]);
    project.replace_text("sklink.toml", "[values.version]", "[values.node]\nvalue = 26\n[values.version]");
    assert_compiled(&["later"]);

    project.remove_path("package.json");
    assert_eq!(get_codes(&project.run_json(&["build"], 1)), ["E012"]);
    assert!(get_codes(&project.run_json(&["check"], 1)).contains(&"E018"));
}

#[test]
fn watch_follows_a_source_and_a_count_of_paths() {
    let config = "[values]\nversion.source = \"VERSION\"\nagents.count = \"agents/*.md\"\n";
    let project = create_project(config, "Version {{version}} has {{agents}} agents.");
    project.write_file("VERSION", "1.0.0\n");
    project.write_file("agents/first.md", "First.\n");
    let watcher = WatchProcess::spawn_process(&project, &[]);
    watcher.wait_until(|_| file_contains(&project, BUILT_SETUP, "Version 1.0.0 has 1 agents."));
    project.write_file("VERSION", "1.1.0\n");
    watcher.wait_until(|_| file_contains(&project, BUILT_SETUP, "Version 1.1.0 has 1 agents."));
    project.write_file("agents/second.md", "Second.\n");
    watcher.wait_until(|_| file_contains(&project, BUILT_SETUP, "Version 1.1.0 has 2 agents."));
}

#[test]
fn why_follows_placeholders_restatements_and_sources() {
    let project =
        create_project("[values.python]\nsource = \".python-version\"\npatterns = [\"Python {}\"]\n", "{{python}}");
    project.write_file(".python-version", "3.14\n");
    project.write_file("README.md", "Needs Python 3.14.\n");
    for subject in ["python", ".python-version"] {
        let output = project.run_command(&["why", subject]).stdout;
        assert!(output.contains("setup") && output.contains("README.md") && !output.contains("other"), "{output}");
    }
}
