//! A command that rewrites sources produces a correct project, or refuses and changes nothing.

mod extract;
#[cfg(feature = "lsp")]
mod properties;
mod rename;
mod rename_paths;
mod rename_settings;
mod source_change;
mod split;
mod sync;
mod writing;

use std::collections::BTreeMap;

use serde_json::Value;

use crate::support::TestProject;

const RULE: &str = "Before a heavy job starts, check that the machine has 8 GB of free memory and wait for the lock \
                    before you start the browser tests.";

fn format_empty_copy(fields: &str) -> String {
    format!("<!-- sklink:copy {{{fields}}} -->\n<!-- /sklink:copy -->")
}

/// Reads every file except git's data, the cache and the output.
fn read_sources(project: &TestProject) -> BTreeMap<String, Vec<u8>> {
    let mut files = project.read_files("");
    files.retain(|path, _| ![".git/", ".sklink/", "dist/"].iter().any(|prefix| path.starts_with(prefix)));
    files
}

/// Runs a command, asserts that it exits with `code` and changes no source, and returns its JSON output.
#[track_caller]
fn run_without_change(project: &TestProject, args: &[&str], code: i32) -> Value {
    let before = read_sources(project);
    let reply = project.run_json(args, code);
    assert_eq!(read_sources(project), before, "{reply}");
    reply
}

#[track_caller]
fn assert_refused(reply: &Value, reason: &str) {
    assert!(reply["refused"].to_string().contains(reason), "{reply}");
}
