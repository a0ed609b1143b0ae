//! `libraries`: directories that are link targets only.

use serde_json::json;

use crate::support::{TestProject, format_document, format_link, get_codes, get_strings};
use crate::watch::{WatchProcess, file_contains};

const DEBUGGING: &str = "vendor/kit/skills/debugging/SKILL.md";
const BUILT_OWN: &str = "dist/skills/own/SKILL.md";

fn create_project(own_body: &str) -> TestProject {
    let project = TestProject::from_fixture(
        "
        //- sklink.toml
        libraries = [\"vendor/kit\"]
        //- vendor/kit/sklink.toml
        values.version.source = \"VERSION\"
        //- vendor/kit/VERSION
        7.0.0
        //- vendor/kit/skills/debugging/SKILL.md
        ---
        description: Finds causes.
        ---
        ## Evidence

        Run `scripts/trace.sh` of kit {{version}} with Python 3.9.

        ## Rules

        See [it](missing.md).

        ```link
        include: rules
        ```
        //- vendor/kit/skills/debugging/scripts/trace.sh
        true
        //- vendor/kit/catalogs/rules.md
        ---
        description: Rules.
        axis: [style]
        ---
        The kit's rules.
        ",
    );
    project.write_skill("own", own_body);
    project
}

#[test]
fn included_text_ships_with_its_files_and_its_own_values() {
    let project = create_project(&format_link("include: debugging\nsection: Evidence"));
    assert_eq!(get_strings(&project.run_json(&["build"], 0)["compiled"]), ["own"]);
    assert!(project.read_file(BUILT_OWN).contains("Run `linked/debugging/scripts/trace.sh` of kit 7.0.0"));
    assert!(project.has_path("dist/skills/own/linked/debugging/scripts/trace.sh"));
    project.replace_text(DEBUGGING, "See ", "Read ");
    assert_eq!(project.run_json(&["build"], 0)["compiled"], json!([]));
    project.replace_text("vendor/kit/skills/debugging/scripts/trace.sh", "true", "false");
    assert_eq!(get_strings(&project.run_json(&["build"], 0)["compiled"]), ["own"]);
    assert!(project.run_command(&["why", "debugging"]).stdout.contains("own"));
    assert_eq!(project.run_command(&["graph"]).code, 0);
}

#[test]
fn file_of_a_sibling_in_the_library_ships_and_any_other_is_reported() {
    let project = create_project(&format_link("include: tracing"));
    let body = "Run `../debugging/scripts/trace.sh`, see [it](../debugging/SKILL.md) and [more](../../VERSION).";
    project.write_file("vendor/kit/skills/tracing/SKILL.md", format_document("tracing", body));
    assert_eq!(get_codes(&project.run_json(&["build"], 0)), ["W107"]);
    assert!(
        project.read_file(BUILT_OWN).contains("`linked/debugging/scripts/trace.sh`, see [it](linked/debugging.md)")
    );
    assert!(project.has_path("dist/skills/own/linked/debugging/scripts/trace.sh"));
}

#[test]
fn library_is_not_linted_listed_counted_or_rewritten() {
    // Without `skills/`, the whole project is searched for sources.
    let project = create_project("Body.");
    project.remove_path("skills");
    project.write_file("own/SKILL.md", format_document("own", "All 5 skills need Python 3.9."));
    let values = "values.count = {count = 'skills', patterns = ['All {} skills']}\n\
                  values.python = {value = '3.14', patterns = ['Python {}'], files = ['**']}\n";
    project.write_file("sklink.toml", format!("libraries = ['./vendor/kit/']\n{values}"));
    project.write_file("README.md", "<!-- sklink:copy {list: \"*\"} -->\n<!-- /sklink:copy -->\n");
    project.commit_all("Add skills");
    assert_eq!(get_strings(&project.run_json(&["sync"], 0)["written"]), ["README.md", "own/SKILL.md"]);
    assert!(
        project.read_file("own/SKILL.md").contains("All 1 skills")
            && !project.read_file("README.md").contains("debugging")
    );
    assert_eq!(project.run_json(&["check"], 0)["diagnostics"], json!([]));
    assert!(!project.run_command(&["list"]).stdout.contains("debugging"));
    assert!(project.run_command(&["load", "debugging"]).stderr.contains("in a library"));
    assert_eq!(get_codes(&project.run_json(&["build", "--only", "debugging"], 1)), ["E008"]);
}

#[test]
fn committed_library_is_not_taken_for_deleted_files() {
    let project = create_project("Use the `debugging` skill, and `vendor/kit/skills/debugging/scripts/trace.sh`.");
    project.commit_all("Add skills");
    assert_eq!(project.run_json(&["drift", "--all"], 0)["findings"], json!([]));
}

#[test]
fn own_names_win_except_in_the_librarys_links() {
    let links = [format_link("include: rules"), format_link("include: kit:debugging\nsection: Rules")];
    let project = create_project(&links.join("\n"));
    project.write_file("catalogs/rules.md", format_document("rules", "Own rules."));
    project.write_skill("debugging", "Own debugging.");
    project.run_json(&["build"], 0);
    assert!(project.read_file(BUILT_OWN).contains("Own rules.\n\nSee [it](missing.md).\n\nThe kit's rules.\n"));
}

#[test]
fn called_skill_ships_as_a_reference_and_catalogs_can_be_picked() {
    let project =
        create_project(&[format_link("call: debugging"), format_link("pick: catalog\naxis: [style]")].join("\n"));
    project.run_json(&["build", "--only", "own"], 0);
    let instruction = "> Read [debugging](linked/debugging.md), and follow its instructions.";
    assert!(
        project.read_file(BUILT_OWN).contains(instruction) && project.read_file(BUILT_OWN).contains("The kit's rules.")
    );
    assert!(project.read_file("dist/skills/own/linked/debugging.md").contains("## Evidence"));
    assert!(!project.has_path("dist/skills/debugging"));
    assert!(project.run_json(&["load", "own"], 0).to_string().contains(instruction));
}

#[test]
fn watch_follows_edits_in_a_library_outside_the_project() {
    let project = create_project("Body.");
    project.write_file("app/sklink.toml", "libraries = \"../vendor/kit\"\n");
    project.write_file("app/skills/own/SKILL.md", format_document("own", &format_link("include: debugging")));
    let mut command = project.create_isolated_command(env!("CARGO_BIN_EXE_sklink"));
    command.arg("-C").arg(project.resolve_path("app")).args(["watch", "--format", "json"]);
    let (watcher, output_path) = (WatchProcess::spawn_command(command), format!("app/{BUILT_OWN}"));
    watcher.wait_until(|_| file_contains(&project, &output_path, "The kit's rules."));
    project.replace_text("vendor/kit/catalogs/rules.md", "The kit's", "Newer");
    watcher.wait_until(|_| file_contains(&project, &output_path, "Newer rules."));
    project.replace_text("vendor/kit/VERSION", "7.0.0", "8.0.0");
    watcher.wait_until(|_| file_contains(&project, &output_path, "kit 8.0.0"));
}

#[test]
fn unusable_library_is_reported_at_its_line() {
    let project = create_project("Body.");
    project.write_file("docs/notes.md", "Notes.\n");
    project.commit_all("Add skills");
    project.run_git(&["update-index", "--add", "--cacheinfo", &format!("160000,{},vendor/module", "1".repeat(40))]);
    std::fs::create_dir(project.resolve_path("vendor/module")).unwrap();
    for (directory, message) in [
        ("missing", "is not a directory"),
        ("docs", "contains no skill"),
        (".", "own sources"),
        ("vendor/module", "git submodule update --init vendor/module"),
        ("vendor/module/skills", "not checked out"),
    ] {
        project.write_file("sklink.toml", format!("libraries = [\n'vendor/kit',\n'{directory}',\n]\n"));
        let output = project.run_command(&["build"]);
        let text = format!("{}{}", output.stdout, output.stderr);
        assert!(output.code != 0 && text.contains(message) && text.contains("sklink.toml:3"), "{text}");
    }
}
