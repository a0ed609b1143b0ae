//! `drift`, `sync` and `extract`, on real git histories.

mod accept;
mod extract;
mod finding;
mod fix;
mod fix_evidence;
mod fix_formatting;
mod history;
mod reports;
mod repositories;
mod review;
mod sync;

use serde_json::Value;

use crate::support::{TestProject, format_link};

const OLD: &str = "The server has 8 GB of memory, so never run two heavy checks at once. Wrap every site build in \
                   `flock /run/lock/heavy.lock` and wait for the lock before you start the browser tests.";
const NEW: &str = "Before a heavy check, confirm that at least 3000 MiB of memory is available. Start it through \
                   `run-heavy`, which queues the job when memory is short.";
const SOURCE: &str = "skills/heavy-jobs/SKILL.md";
const ARTICLE: &str = "skills/article/SKILL.md";
const DIGEST: &str = "skills/digest/SKILL.md";

/// Three skills with one rule, not committed yet. With `declared`, a fourth includes it.
fn create_uncommitted_project(declared: bool) -> TestProject {
    let tree = TestProject::with_skills(&[
        ("heavy-jobs", &format!("# Heavy jobs\n\n## Memory\n\n{OLD}\n\n## Logs\n\nKeep them a week.")),
        ("digest", &format!("# Digest\n\nCollect the links.\n\n## Verify\n\n{OLD}\n\n## Publish\n\nOpen a request.")),
        (
            "article",
            &format!("# Article\n\n## Checks\n\n{}\n\n## Finish\n\nTell the editor.", OLD.replace(". ", ".\n")),
        ),
    ]);
    if declared {
        tree.write_skill("mockup", &format_link("include: heavy-jobs\nsection: Memory"));
    }
    tree
}

fn create_committed_project(declared: bool) -> TestProject {
    let tree = create_uncommitted_project(declared);
    tree.commit_all("Add skills");
    tree
}

/// A project in which only the source has the new rule.
fn create_drifted_project(declared: bool) -> TestProject {
    let tree = create_committed_project(declared);
    tree.replace_text(SOURCE, OLD, NEW);
    tree.commit_all("Queue heavy jobs");
    tree
}

fn get_findings(reply: &Value) -> &[Value] {
    reply["findings"].as_array().unwrap()
}

/// The files of the copies of one kind, sorted.
fn list_copy_paths<'a>(reply: &'a Value, kind: &str) -> Vec<&'a str> {
    let of_kind = get_findings(reply).iter().filter(|finding| finding["kind"] == kind);
    let mut paths: Vec<_> = of_kind.map(|finding| finding["copy"]["path"].as_str().unwrap()).collect();
    paths.sort_unstable();
    paths
}

fn get_first_id(reply: &Value) -> &str {
    get_findings(reply)[0]["id"].as_str().unwrap()
}

fn list_skipped_checks(reply: &Value) -> Vec<&str> {
    reply["unchecked"].as_array().unwrap().iter().map(|skipped_check| skipped_check["code"].as_str().unwrap()).collect()
}
