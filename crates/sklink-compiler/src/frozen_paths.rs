//! Recognizes the files that need not state the present: records of the past, and test data.

use crate::paths;

const HISTORY_DIRECTORIES: [&str; 8] =
    ["archive", "archived", "archives", "baselines", "plans", "runs", "snapshot", "snapshots"];
const OTHER_FROZEN_DIRECTORIES: [&str; 12] = [
    "__snapshots__",
    "__tests__",
    "benchmarks",
    "deprecated",
    "eval",
    "evals",
    "evaluations",
    "fixtures",
    "node_modules",
    "test",
    "testdata",
    "tests",
];
const HISTORY_FILE_PREFIXES: [&str; 5] = ["changelog.", "changelog_", "changes.", "release-notes.", "release_notes."];

/// Whether `path` is a changelog, a plan, test data or a snapshot.
pub fn is_frozen_path(path: &str, skill_directory: &str) -> bool {
    let name = paths::get_file_name(path).to_ascii_lowercase();
    let is_test_script = !name.ends_with(".md") && (name.starts_with("test_") || name.contains(".test."));
    is_test_script
        || is_history_path(path, skill_directory)
        || is_in_directory(path, skill_directory, &OTHER_FROZEN_DIRECTORIES)
}

/// Whether `path` is a changelog, a plan, an archived or dated file, or the output of a past run.
pub fn is_history_path(path: &str, skill_directory: &str) -> bool {
    let name = paths::get_file_name(path).to_ascii_lowercase();
    let is_numbered_run = |name: &str| {
        let mut suffixes = ["run-", "run_", "iteration-"].into_iter().filter_map(|prefix| name.strip_prefix(prefix));
        suffixes.any(|suffix| suffix.starts_with(|c: char| c.is_ascii_digit()))
    };
    HISTORY_FILE_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        || contains_date(path)
        || paths::get_parent(path).split('/').any(is_numbered_run)
        || is_in_directory(path, skill_directory, &HISTORY_DIRECTORIES)
}

/// Whether a directory above `path` has one of `names`. The name of a skill, a plugin or a category does not count.
fn is_in_directory(path: &str, skill_directory: &str, names: &[&str]) -> bool {
    paths::iter_ancestors(paths::get_parent(path)).any(|directory| {
        let name = paths::get_file_name(directory);
        let is_category = matches!(paths::get_file_name(paths::get_parent(directory)), "skills" | "plugins")
            && !name.starts_with("archive")
            && name != "deprecated";
        directory != skill_directory && !is_category && names.contains(&name)
    })
}

/// Whether `text` contains a date of the form 20YY-MM-DD.
pub fn contains_date(text: &str) -> bool {
    let is_date = |window: &[u8; 10]| {
        window.starts_with(b"20")
            && window
                .iter()
                .enumerate()
                .all(|(index, byte)| if matches!(index, 4 | 7) { *byte == b'-' } else { byte.is_ascii_digit() })
    };
    text.as_bytes().array_windows().any(is_date)
}
