//! The default output is never where a host would load it as more skills.

use super::list_files;
use crate::support::{TestProject, format_document, get_codes};

fn run_build(project: &TestProject, directory: &str, options: &[&str], code: i32) -> serde_json::Value {
    let directory = project.resolve_path(directory);
    project.run_json(&[&["build", "-C", directory.to_str().unwrap()], options].concat(), code)
}

#[test]
fn default_output_is_beside_the_directory_that_a_host_loads() {
    for (skills_directory, project_directory) in [
        (".claude/skills", ".claude/skills"),
        (".agents/skills", ".agents/skills/tea"),
        (".config/opencode/skills", ".config/opencode/skills"),
        ("kit/skills", "kit/skills"),
    ] {
        let project = TestProject::from_fixture("//- kit/.codex-plugin/plugin.json\n{\"name\": \"kit\"}");
        project.write_file(&format!("{skills_directory}/tea/SKILL.md"), format_document("tea", "Brew."));
        run_build(&project, project_directory, &[], 0);
        assert!(
            project.has_path(&skills_directory.replace("skills", "dist/skills/tea/SKILL.md")),
            "{skills_directory}"
        );
        assert!(!project.has_path(&format!("{project_directory}/dist")));
        run_build(&project, project_directory, &["--check"], 0);
    }
}

#[test]
fn output_at_the_former_default_is_pruned_unless_it_was_edited() {
    let project = TestProject::new();
    for name in ["tea", "juice"] {
        project.write_file(&format!(".claude/skills/{name}/SKILL.md"), format_document(name, "Pour."));
    }
    run_build(&project, ".claude/skills", &["--out", "dist/skills"], 0);
    project.replace_text(".claude/skills/dist/skills/juice/SKILL.md", "Pour.", "Edited.");
    assert_eq!(get_codes(&run_build(&project, ".claude/skills", &[], 1)), ["E015"]);
    assert_eq!(list_files(&project, ".claude/skills/dist/skills"), ["juice/SKILL.md"]);
    assert_eq!(list_files(&project, ".claude/dist/skills"), ["juice/SKILL.md", "tea/SKILL.md"]);
    run_build(&project, ".claude/skills", &["--force"], 0);
    assert!(!project.has_path(".claude/skills/dist"));
}
