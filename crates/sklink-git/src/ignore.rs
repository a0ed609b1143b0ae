//! The patterns of one ignore file, matched as git matches them.

use gix::glob::pattern::Case;
use gix::glob::{Pattern, wildmatch};

#[derive(Debug)]
pub struct IgnorePatterns {
    patterns: Vec<Pattern>,
    case: Case,
}

impl IgnorePatterns {
    pub fn from_text(text: &str, ignores_case: bool) -> Self {
        let patterns = gix::ignore::parse(text.as_bytes(), false).map(|(pattern, ..)| pattern).collect();
        Self { patterns, case: if ignores_case { Case::Fold } else { Case::Sensitive } }
    }

    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    /// Returns whether the last pattern that matches `path` ignores it, or `None` if no pattern matches. `path` is
    /// relative to the directory that the file applies to, with `/` separators.
    pub fn match_path(&self, path: &str, is_directory: bool) -> Option<bool> {
        let (name_start, mode) = (path.rfind('/').map(|index| index + 1), wildmatch::Mode::NO_MATCH_SLASH_LITERAL);
        let is_match = |pattern: &&Pattern| {
            pattern.matches_repo_relative_path(path.into(), name_start, Some(is_directory), self.case, mode)
        };
        self.patterns.iter().rev().find(is_match).map(|pattern| !pattern.is_negative())
    }
}
