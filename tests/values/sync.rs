//! `sync` replaces stale restatements.

use super::{PYTHON, SETUP, create_project};
use crate::support::{TestProject, format_document, get_strings};

fn run_sync(project: &TestProject) -> Vec<String> {
    project.run_json(&["sync", "--check"], 1);
    let reply = project.run_json(&["sync"], 0);
    project.run_json(&["sync", "--check"], 0);
    get_strings(&reply["written"]).into_iter().map(str::to_owned).collect()
}

#[test]
fn every_other_byte_is_kept_in_each_encoding() {
    let encode_files = |version: &str| {
        let text = format!("é Python {version}\r\nlast Python {version}");
        let latin1 = text.chars().map(|c| c as u8).collect();
        let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        [("bom.txt", format!("\u{feff}{text}").into_bytes()), ("latin1.sh", latin1), ("utf16.ps1", utf16)]
    };
    let project = create_project(PYTHON, "Body.");
    for (name, bytes) in encode_files("3.9") {
        project.write_file(&format!("skills/setup/{name}"), bytes);
    }
    project.write_file("skills/setup/binary.dat", b"\0Python 3.9");
    project.write_file("skills/setup/form.pdf", "%PDF-1.4\n(Python 3.9) Tj\n");
    project.write_file("README.md", "Python 3.9\0\n");
    assert_eq!(run_sync(&project).len(), 4);
    for (name, expected) in encode_files("3.14") {
        assert_eq!(std::fs::read(project.resolve_path(&format!("skills/setup/{name}"))).unwrap(), expected, "{name}");
    }
}

#[test]
fn records_and_installed_skills_are_not_rewritten() {
    let project = create_project(PYTHON, "Python 3.9");
    for path in ["README.md", "CHANGELOG.md", "uv.lock", "docs/plans/next.md", "tools/run.sh"] {
        project.write_file(path, "Python 3.9\n");
    }
    project.write_file("skills-lock.json", r#"{"skills": {"installed": {}}}"#);
    project.write_file(".agents/skills/installed/SKILL.md", format_document("installed", "Python 3.9"));
    assert_eq!(run_sync(&project), ["README.md", SETUP]);
    project.write_file("sklink.toml", format!("{PYTHON}files = [\"**\"]\n"));
    assert_eq!(run_sync(&project), ["tools/run.sh"]);
    project
        .write_file("sklink.toml", format!("{PYTHON}files = [\"**/*.lock\", \"docs/plans\"]\nexclude = [\"uv.*\"]\n"));
    assert_eq!(run_sync(&project), ["docs/plans/next.md"]);
}

#[test]
fn keys_and_counts_are_synced() {
    let project = TestProject::from_fixture(
        r#"
        //- sklink.toml
        [values.version]
        source = "package.json#version"
        keys = ["marketplace.json#plugins.kit.version", "skills/*/SKILL.md#metadata.version"]
        [values.reviews]
        count = "skills:review-*"
        patterns = ["{} review skills"]
        [values.agents]
        count = "agents/*"
        patterns = ["{} agents"]
        //- package.json
        {"version": "2.0.0"}
        //- marketplace.json
        {"plugins": [{"name": "other", "version": "1.0.0"}, {"name": "kit", "version": "1.0.0"}]}
        //- skills/review-code/SKILL.md
        ---
        description: Reviews code.
        metadata: {version: 1.0.0}
        ---
        Body.
        //- skill other
        Body.
        //- agents/first.md
        First.
        //- agents/.gitkeep
        //- README.md
        It has 5 review skills and 5 agents.
        "#,
    );
    assert_eq!(run_sync(&project), ["README.md", "marketplace.json", "skills/review-code/SKILL.md"]);
    assert!(project.read_file("marketplace.json").contains(r#""1.0.0"}, {"name": "kit", "version": "2.0.0""#));
    assert!(project.read_file("skills/review-code/SKILL.md").contains("{version: 2.0.0}"));
    assert_eq!(project.read_file("README.md"), "It has 1 review skills and 1 agents.\n");
}

#[test]
fn one_run_updates_a_source_and_its_tracked_copies() {
    let project = create_project(PYTHON, "Body.");
    project.write_file(SETUP, "---\ndescription: Installs Python 3.14.\n---\nUse Python 3.14, that is {{python}}.\n");
    let markers =
        ["{include: setup}", "{list: setup}"].map(|it| format!("<!-- sklink:copy {it} -->\n<!-- /sklink:copy -->\n"));
    project.write_file("AGENTS.md", markers.join("\nFor Python 3.14:\n\n"));
    run_sync(&project);
    project.replace_text("sklink.toml", "3.14", "3.15");
    assert_eq!(run_sync(&project), ["AGENTS.md", SETUP]);
    assert_eq!(project.read_file("AGENTS.md").matches("3.15").count(), 4);
}

#[test]
fn value_in_a_shared_file_is_changed_at_its_source() {
    let shared = "[[shared]]\nsource = \"common\"\ndestination = \"scripts\"\nskills = [\"setup\"]\n";
    let project = create_project(&format!("{PYTHON}{shared}"), "Body.");
    project.write_file("common/run.sh", "# Python 3.14\n");
    run_sync(&project);
    project.replace_text("sklink.toml", "3.14", "3.15");
    let findings = project.run_json(&["drift"], 1)["findings"].clone();
    assert!(findings.as_array().unwrap().len() == 1 && findings[0]["copy"]["path"] == "common/run.sh", "{findings}");
    run_sync(&project);
    assert_eq!(project.read_file("skills/setup/scripts/run.sh"), "# Python 3.15\n");
}

#[test]
fn replacement_that_would_break_a_file_is_refused() {
    let project = create_project(
        "[values.python]\nvalue = \"3.14.1\"\npatterns = ['\"python\": {}']\nfiles = [\"*.json\"]\n",
        "Body.",
    );
    project.write_file("number.json", "{\"python\": 3.9}\n");
    assert!(project.run_json(&["sync"], 1)["refused"].to_string().contains("break the syntax"));
    project.run_json(&["drift", "--fix"], 1);
    assert_eq!(project.read_file("number.json"), "{\"python\": 3.9}\n");
}

#[cfg(unix)]
#[test]
fn symlinked_file_is_reported_and_written_once() {
    let project = create_project(PYTHON, "Body.");
    project.write_file("AGENTS.md", "Python 3.9\n");
    project.create_symlink("CLAUDE.md", "AGENTS.md");
    assert_eq!(project.run_json(&["drift"], 1)["findings"].as_array().unwrap().len(), 1);
    assert_eq!(run_sync(&project), ["AGENTS.md"]);
}

#[test]
fn installed_skills_stay_protected_while_their_lock_file_has_a_conflict() {
    let project = create_project(PYTHON, "Python 3.9");
    project
        .write_file("skills-lock.json", "{\"skills\": {\n<<<<<<< HEAD\n\"installed\": {}\n=======\n>>>>>>> other\n}}");
    project.write_file(".agents/skills/installed/SKILL.md", format_document("installed", "Python 3.9"));
    assert_eq!(run_sync(&project), [SETUP]);
}

#[test]
fn remote_plugin_of_a_marketplace_keeps_its_version() {
    let format_marketplace = |version: &str| {
        let remote = r#"{"name": "other", "source": {"source": "github", "repo": "a/b"}, "version": "7.0.0"}"#;
        format!(r#"{{"name": "m", "plugins": [{{"name": "kit", "source": "./", "version": "{version}"}}, {remote}]}}"#)
    };
    let project = create_project("[values.version]\nvalue = \"2.0.0\"\npatterns = ['\"version\": \"{}\"']\n", "Body.");
    project.write_file(".claude-plugin/marketplace.json", format_marketplace("1.0.0"));
    run_sync(&project);
    assert_eq!(project.read_file(".claude-plugin/marketplace.json"), format_marketplace("2.0.0"));
}

#[test]
fn check_reports_a_pattern_that_matches_nothing() {
    let reply = create_project(PYTHON, "No version here.").run_json(&["check"], 1);
    assert!(reply["diagnostics"].to_string().contains("matches nothing"), "{reply}");
}
