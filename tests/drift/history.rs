//! How drift reads git history, and what it reports when the history is incomplete.

use super::*;

#[test]
fn drift_follows_edits_and_renames() {
    let tree = create_drifted_project(false);
    tree.run_git(&["mv", "skills/heavy-jobs", "skills/big-jobs"]);
    tree.replace_text("skills/big-jobs/SKILL.md", "3000", "3500");
    assert_eq!(list_copy_paths(&tree.run_json(&["drift"], 0), "stale"), [ARTICLE, DIGEST]);
    tree.commit_all("Rename");
    tree.replace_text("skills/big-jobs/SKILL.md", "3500", "4000");
    let reply = tree.run_json(&["drift"], 0);
    assert_eq!(list_copy_paths(&reply, "stale"), [ARTICLE, DIGEST]);
    assert_eq!(get_findings(&reply)[0]["source"]["path"], "skills/big-jobs/SKILL.md");
    assert_eq!(get_findings(&reply)[0]["commit"]["subject"], "Queue heavy jobs");
}

#[test]
fn drift_counts_edit_before_file_split_once() {
    let edited = OLD.replace("8 GB", "16 GB");
    let get_reason = |tree: &TestProject| tree.run_json(&["drift"], 0)["findings"][0]["reason"].to_string();
    let halves = ["stripe-refunds", "stripe-payouts"];
    let split = TestProject::with_skills(&[("stripe", OLD), ("paddle", OLD)]);
    split.commit_all("Add skills");
    split.write_skill("stripe", &edited);
    split.commit_all("Edit");
    split.remove_path("skills/stripe");
    halves.iter().for_each(|half| split.write_skill(half, &edited));
    split.commit_all("Split");
    assert!(get_reason(&split).contains("the source had before the change"));

    // Made in each of two skills, the same edit was meant for all.
    let apart = TestProject::with_skills(&[(halves[0], OLD), (halves[1], OLD), ("paddle", OLD)]);
    apart.commit_all("Add skills");
    halves.iter().for_each(|half| apart.write_skill(half, &edited));
    apart.commit_all("Edit");
    assert!(get_reason(&apart).contains("changed in 2 skills"));
}

#[test]
fn drift_reports_branch_commit_instead_of_merge() {
    let tree = create_committed_project(true);
    tree.run_git(&["checkout", "-qb", "side"]);
    tree.replace_text(SOURCE, OLD, NEW);
    tree.commit_all("Queue heavy jobs");
    tree.run_git(&["checkout", "-q", "main"]);
    assert!(get_findings(&tree.run_json(&["drift"], 0)).is_empty());
    tree.replace_text(SOURCE, "a week", "a month");
    tree.commit_all("Keep logs longer");
    tree.run_git(&["merge", "-q", "--no-edit", "side"]);
    assert_eq!(get_findings(&tree.run_json(&["drift"], 1))[0]["commit"]["subject"], "Queue heavy jobs");
}

#[test]
fn cache_preserves_results() {
    let (tree, mut random) = (create_committed_project(false), fastrand::Rng::with_seed(7));
    for step in 0..12 {
        let name = ["heavy-jobs", "digest", "article"][random.usize(..3)];
        match random.u8(..6) {
            0 if step > 4 => drop(tree.run_git(&["commit", "-q", "--amend", "--allow-empty", "-am", "Amend"])),
            1 => tree.write_file(".sklink/history", "damaged"),
            _ => tree.write_skill(name, &OLD.replace('8', &random.u8(7..10).to_string())),
        }
        if random.bool() {
            tree.write_file(".sklink/.gitignore", "*\n");
            tree.commit_all("Change");
        }
        let cached = tree.run_json(&["drift"], 0);
        tree.remove_path(".sklink");
        assert_eq!(cached, tree.run_json(&["drift"], 0), "step {step}");
        assert_eq!(cached, tree.run_json(&["drift"], 0), "step {step}, recalled");
    }
}

#[test]
fn cached_run_reads_only_new_commits() {
    let tree = create_drifted_project(true);
    tree.run_json(&["drift"], 1);
    let first_version = tree.run_git(&["rev-parse", &format!("HEAD~:{SOURCE}")]);
    tree.remove_path(&format!(".git/objects/{}/{}", &first_version[..2], first_version[2..].trim()));
    tree.write_skill("other", "Something else.");
    tree.commit_all("Add another");
    assert_eq!(list_copy_paths(&tree.run_json(&["drift"], 1), "stale"), [ARTICLE, DIGEST]);
    tree.remove_path(".sklink");
    assert_eq!(list_skipped_checks(&tree.run_json(&["drift"], 1)), ["partial-clone"]);
}

#[test]
fn drift_reports_missing_history() {
    let tree = create_uncommitted_project(true);
    let output = tree.run_command(&["drift"]);
    assert!(output.stdout.contains("no git history") && output.stdout.contains("Incomplete"), "{}", output.stdout);
    assert_eq!(list_skipped_checks(&tree.run_json(&["drift", "--deny", "warnings"], 1)), ["no-repository"]);
    assert_eq!(
        list_skipped_checks(&tree.run_json(&["drift", "--deny", "warnings", "--no-history"], 0)),
        ["history-off"]
    );
    tree.run_git(&["init", "-q"]);
    assert_eq!(list_skipped_checks(&tree.run_json(&["drift"], 0)), ["nothing-committed"]);
}

#[test]
fn drift_reports_empty_project() {
    let tree = TestProject::new();
    tree.commit_all("Start");
    assert_eq!(list_skipped_checks(&tree.run_json(&["drift"], 0)), ["no-files"]);
}

#[test]
fn drift_reports_shallow_clone_with_hint() {
    let (origin, tree) = (create_drifted_project(true), TestProject::new());
    tree.run_git(&["clone", "-q", "--no-local", "--depth=1", origin.get_root().to_str().unwrap(), "."]);
    assert_eq!(list_skipped_checks(&tree.run_json(&["drift"], 1)), ["shallow-clone"]);
    tree.run_json(&["drift", "--no-history"], 0);
    for format in ["human", "github", "sarif", "markdown"] {
        assert!(tree.run_command(&["drift", "--format", format]).stdout.contains("git fetch --unshallow"), "{format}");
    }
    tree.run_git(&["fetch", "-q", "--unshallow"]);
    assert_eq!(list_copy_paths(&tree.run_json(&["drift"], 1), "stale"), [ARTICLE, DIGEST]);
}

#[test]
fn since_keeps_only_findings_caused_by_branch() {
    let tree = create_drifted_project(true);
    assert_eq!(list_copy_paths(&tree.run_json(&["drift", "--since", "HEAD~"], 1), "stale"), [ARTICLE, DIGEST]);
    tree.run_git(&["checkout", "-qb", "side"]);
    tree.run_git(&["mv", "skills/digest", "skills/weekly"]);
    tree.replace_text(SOURCE, "a week", "a month");
    tree.commit_all("Rename");
    assert_eq!(tree.run_json(&["drift", "--since", "main"], 0)["counts"]["older"], 2);
    tree.write_skill("pasted", OLD);
    assert_eq!(list_copy_paths(&tree.run_json(&["drift", "--since", "main"], 1), "stale"), ["skills/pasted/SKILL.md"]);
    assert!(tree.run_command(&["drift", "--since", "nowhere"]).stderr.contains("cannot compare with `nowhere`"));
}

#[test]
fn drift_supports_project_in_subdirectory() {
    let tree = create_uncommitted_project(true);
    let commit = |message| {
        [&["-C", "..", "init", "-q"][..], &["add", "."], &["commit", "-qm", message]].map(|step| tree.run_git(step))
    };
    commit("Add skills");
    tree.replace_text(SOURCE, OLD, NEW);
    commit("Queue heavy jobs");
    assert_eq!(list_copy_paths(&tree.run_json(&["drift"], 1), "stale"), [ARTICLE, DIGEST]);
    assert!(tree.run_command(&["drift", "--format", "github"]).stdout.contains("file=project/skills/digest/SKILL.md,"));
}
