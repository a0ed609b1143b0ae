//! Drift finds the stale copies in every repository layout, or reports that it could not read the history.

use super::*;
use crate::support::format_document;

fn commit_drift(project: &TestProject) {
    project.commit_all("Add skills");
    project.replace_text(SOURCE, "8 GB", "16 GB");
    project.commit_all("Upgrade the server");
}

fn run_drift_in(project: &TestProject, directory: &str) -> Value {
    let mut command = project.create_isolated_command(env!("CARGO_BIN_EXE_sklink"));
    command.current_dir(project.resolve_path(directory)).args(["drift", "--format", "json"]);
    serde_json::from_slice(&command.output().unwrap().stdout).unwrap()
}

#[test]
fn drift_reads_sha256_and_reftable_repositories() {
    for format in ["--object-format=sha256", "--ref-format=reftable"] {
        let project = create_uncommitted_project(true);
        project.run_git(&["init", "-q", "-b", "main", format]);
        commit_drift(&project);
        for args in [&["drift"][..], &["drift", "--since", "main~"]] {
            assert_eq!(list_copy_paths(&project.run_json(args, 1), "stale"), [ARTICLE, DIGEST], "{format}");
        }
        project.run_json(&["drift", "--since", "HEAD"], 0);
    }
}

#[test]
fn since_head_passes_before_first_commit() {
    let project = create_uncommitted_project(true);
    project.run_git(&["init", "-q"]);
    project.run_git(&["add", "."]);
    assert!(get_findings(&project.run_json(&["drift", "--since", "HEAD"], 0)).is_empty());
}

#[test]
fn since_head_ignores_drift_that_a_merge_parent_has() {
    let project = create_committed_project(true);
    project.run_git(&["checkout", "-qb", "side"]);
    project.replace_text(SOURCE, "8 GB", "16 GB");
    project.commit_all("Upgrade the server");
    project.run_git(&["checkout", "-q", "main"]);
    project.write_skill("other", "Something else.");
    project.commit_all("Add another skill");
    project.run_git(&["merge", "-q", "--no-commit", "side"]);
    assert!(get_findings(&project.run_json(&["drift", "--since", "HEAD"], 0)).is_empty());

    project.replace_text(SOURCE, "16 GB", "32 GB");
    assert_eq!(list_copy_paths(&project.run_json(&["drift", "--since", "HEAD"], 1), "stale"), [ARTICLE, DIGEST]);
}

#[test]
fn drift_follows_project_moved_into_subdirectory() {
    let project = create_uncommitted_project(true);
    commit_drift(&project);
    project.write_file("kit/sklink.toml", "");
    project.run_git(&["mv", "skills", "kit/skills"]);
    project.commit_all("Move the skills");
    assert_eq!(list_copy_paths(&run_drift_in(&project, "kit"), "stale"), [ARTICLE, DIGEST]);
}

#[test]
fn drift_reads_history_of_sources_outside_project() {
    let project = create_uncommitted_project(true);
    project.write_file("app/sklink.toml", "sources = [\"../skills\"]\n");
    commit_drift(&project);
    let reply = run_drift_in(&project, "app");
    assert_eq!(list_copy_paths(&reply, "stale"), [ARTICLE, DIGEST].map(|path| format!("../{path}")));
}

#[test]
fn drift_reports_nested_clone() {
    let project = create_committed_project(false);
    project.write_file("skills/vendor/remote/SKILL.md", format_document("remote", "Do it."));
    project.run_git(&["init", "-q", "skills/vendor"]);
    assert_eq!(list_skipped_checks(&project.run_json(&["drift"], 0)), ["submodule"]);
}

#[test]
fn drift_fails_for_filtered_files_until_they_are_excluded() {
    let project = create_uncommitted_project(false);
    project.write_file(".gitattributes", "skills/digest/*.md filter=upper\n");
    project.run_git(&["init", "-q"]);
    project.run_git(&["config", "filter.upper.clean", "tr a-z A-Z"]);
    project.commit_all("Add skills");
    assert_eq!(list_skipped_checks(&project.run_json(&["drift"], 1)), ["filtered-file"]);
    project.write_file("sklink.toml", "[drift]\nexclude = [\"skills/digest\"]\n");
    assert_eq!(list_skipped_checks(&project.run_json(&["drift"], 0)), [""; 0]);
}

#[test]
fn drift_fails_for_unreadable_object_and_recovers_when_it_is_restored() {
    for (revision, is_corrupt) in
        [(format!("HEAD~:{SOURCE}"), false), (format!("HEAD~:{SOURCE}"), true), ("HEAD~".to_owned(), true)]
    {
        let project = create_uncommitted_project(true);
        commit_drift(&project);
        let id = project.run_git(&["rev-parse", &revision]);
        let path = format!(".git/objects/{}/{}", &id[..2], id[2..].trim());
        let bytes = std::fs::read(project.resolve_path(&path)).unwrap();
        project.remove_path(&path);
        if is_corrupt {
            project.write_file(&path, "corrupt");
        }
        let expected = if is_corrupt { "unreadable-history" } else { "partial-clone" };
        assert_eq!(list_skipped_checks(&project.run_json(&["drift"], 1)), [expected], "{revision}");
        project.run_json(&["drift", "--fix"], 1);
        project.run_json(&["drift", "--no-history"], 0);

        project.write_file(&path, bytes);
        let reply = project.run_json(&["drift"], 1);
        assert_eq!((list_copy_paths(&reply, "stale"), list_skipped_checks(&reply)), (vec![ARTICLE, DIGEST], vec![]));
    }
}

#[test]
fn drift_rebuilds_truncated_caches() {
    let project = create_drifted_project(true);
    let expected = project.run_json(&["drift"], 1);
    for (name, bytes) in project.read_files(".sklink") {
        project.write_file(&format!(".sklink/{name}"), &bytes[..bytes.len() / 2]);
    }
    assert_eq!(project.run_json(&["drift"], 1), expected);
}
