//! `drift --fix` replays a change in the copy's own formatting, or refuses.

use super::*;
use crate::support::format_document;

const COMMAND: &str = "rsync --archive --delete ./build/*_out/ deploy@host:/srv/site/ --timeout 30 --retries 5";

/// Replaces `old` with `new` in a catalog with the body `source`, and returns the body of `copy` after `--fix`.
#[track_caller]
fn fix_copy(source: &str, (old, new): (&str, &str), copy: &str, exit_code: i32) -> String {
    let project = TestProject::with_skills(&[("digest", copy)]);
    project.write_file("catalogs/rules.md", format_document("rules", source));
    project.commit_all("Add skills");
    project.replace_text("catalogs/rules.md", old, new);
    project.commit_all("Change the rule");
    project.run_json(&["drift", "--fix"], exit_code);
    project.read_file(DIGEST).split_once("---\n\n").unwrap().1.trim_end().to_owned()
}

#[test]
fn fix_keeps_wrapping_and_emphasis_of_copy() {
    let copy = OLD.replace("8 GB", "**8 GB**").replace("never", "_never_").replace(" at once", "\nat once");
    for (old, new) in [("8 GB", "3000 MiB"), ("The server", "Today the server"), (" browser tests", " tests too")] {
        assert_eq!(fix_copy(OLD, (old, new), &copy, 0), copy.replace(old, new));
    }
}

#[test]
fn fix_keeps_code_block_style_of_copy() {
    let blocks =
        [format!("Run:\n\n    {COMMAND}"), format!("```sh\n{COMMAND}\n```"), format!("> ~~~~\n> {COMMAND}\n> ~~~~")];
    for (source, copy) in [(0, 1), (1, 0), (1, 2)].map(|(source, copy)| (&blocks[source], &blocks[copy])) {
        assert_eq!(fix_copy(source, ("30", "60"), copy, 0), copy.replace("30", "60"));
    }
}

#[test]
fn fix_inserts_and_renumbers_list_items() {
    let list = format!("1. {OLD}\n2. Tell the person who asked for the job that it has finished.");
    let (old, new) = ("\n2. Tell", "\n2. Wait for the result:\n   - Read the log.\n3. Tell");
    assert_eq!(fix_copy(&list, (old, new), &list, 0), list.replace(old, new));
}

#[test]
fn fix_rejects_row_that_does_not_fit_table_of_copy() {
    let row = "| Before a heavy job starts, check the free memory of the machine | 8 GB |";
    let (source, copy) =
        (format!("| rule | limit |\n|---|---|\n{row}"), format!("| a | b |\n|---|---|\n{row}\n| own | row |"));
    let change = ("limit |\n|---|---|\n| Before", "limit | x |\n|---|---|---|\n| New | Before");
    assert_eq!(fix_copy(&source, change, &copy, 1), copy);
}

#[test]
fn fix_rejects_pipe_that_would_split_table_cell() {
    let rule = "Before a heavy job starts, check that the machine has 8 GB of free memory and wait for the lock.";
    let project = TestProject::with_skills(&[("source", rule), ("digest", &format!("| rule |\n|---|\n| {rule} |"))]);
    project.commit_all("Add skills");
    project.replace_text("skills/source/SKILL.md", "8 GB", "8 | 9 GB");
    let (reply, expected) = (project.run_json(&["drift"], 0), project.read_file(DIGEST));
    let output = project.run_command(&["drift", "--fix", reply["findings"][0]["id"].as_str().unwrap()]);
    assert!([output.stdout, output.stderr].concat().contains("would split a table cell"));
    assert_eq!(project.read_file(DIGEST), expected);
}

#[test]
fn fix_rejects_parameter_or_link_that_only_source_resolves() {
    for new in ["{{ floor }}", "[the limit](README.md)"] {
        let project = create_uncommitted_project(true);
        project.replace_text(SOURCE, "name: heavy-jobs\n", "name: heavy-jobs\nparams: {floor: 3 GB}\n");
        ["README.md", "skills/heavy-jobs/README.md"].iter().for_each(|path| project.write_file(path, "Details.\n"));
        project.commit_all("Add skills");
        project.replace_text(SOURCE, "8 GB", new);
        let before = project.read_files("skills");
        assert_eq!(project.run_json(&["drift", "--fix"], 1)["refused"].as_array().unwrap().len(), 2, "{new}");
        assert_eq!(project.read_files("skills"), before);
    }
}
