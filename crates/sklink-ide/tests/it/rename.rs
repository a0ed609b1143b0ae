use sklink_ide::find_rename_target;
use sklink_project::Project;
use sklink_refactor::{Rename, RenameError, plan_rename};

use crate::support::{HOST, JOBS, LINKED_SKILLS, find_position, open_project};

fn rename_at(project: &Project, marked: &str, new_name: &str) -> Result<Rename, RenameError> {
    let target = find_rename_target(project.db(), find_position(project, JOBS, marked)).unwrap();
    plan_rename(project, &target.into_request(new_name))
}

#[test]
fn skill_rename_moves_the_directory_and_edits_each_mention_once() {
    let (directory, project) = open_project(LINKED_SKILLS);
    let expected = directory.read_file(HOST).replace("jobs", "batch");
    rename_at(&project, "name: |jobs", "batch").unwrap().change.write(&project).unwrap();
    assert_eq!(directory.read_file(HOST), expected);
    assert!(
        directory.read_file("skills/batch/SKILL.md").contains("name: batch\n") && !directory.has_path("skills/jobs")
    );
}

#[test]
fn rename_that_adds_a_diagnostic_fails_verification() {
    let (_directory, project) = open_project(LINKED_SKILLS);
    let error = rename_at(&project, "## D|isk", "[Disk](references/missing.md)").unwrap_err();
    assert!(error.to_string().contains("W104"));
}

#[test]
fn rename_rejects_a_multiline_value() {
    let (_directory, project) = open_project(&LINKED_SKILLS.replace("section: Memory", "section: >-\n  Memory"));
    assert_eq!(
        rename_at(&project, "## Mem|ory", "RAM").err(),
        Some(RenameError::MultilineValue { path: HOST.to_owned() })
    );
}
