//! Positions in the Markdown files of a project.

use std::ops::Range;

use sklink_compiler::{Database, File, paths};

/// A byte offset in the decoded text of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FilePosition {
    pub file: File,
    pub offset: usize,
}

/// A byte range in the decoded text of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileSpan {
    pub file: File,
    pub range: Range<usize>,
}

/// Returns the decoded text of `file`, or an empty string if it cannot be read.
pub fn get_file_text(db: &Database, file: File) -> &str {
    sklink_compiler::read_text(db, file).map_or_default(|decoded| decoded.text.as_str())
}

/// Whether the editor features apply to the file at `path`.
pub fn is_page(path: &str) -> bool {
    sklink_compiler::is_markdown(path) || paths::get_file_name(path).eq_ignore_ascii_case("SKILL.md")
}
