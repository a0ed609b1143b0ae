//! Unresolved merge conflicts.

use std::ops::Range;

use sklink_syntax::find_code_blocks;

use super::context::Lint;
use crate::parse::get_content;
use crate::{Code, File};

/// A file that contains one of these may show conflict markers as an example, or search for them.
const MERGE_TERMS: [&str; 3] = ["conflict", "git merge", "git rebase"];

impl Lint<'_> {
    /// Reports the first marker of each conflict in `file`.
    pub(super) fn check_conflict_markers(&mut self, file: File, is_markdown: bool) {
        let text = get_content(self.db, file);
        let mut markers: Vec<_> = ["<<<<<<< ", ">>>>>>> "].iter().flat_map(|it| find_marker_lines(text, it)).collect();
        if markers.is_empty() {
            return;
        }
        markers.sort_by_key(|marker| marker.start);
        let other_lines = text.lines().filter(|line| !line.starts_with(['<', '>']));
        if other_lines.map(str::to_lowercase).any(|line| MERGE_TERMS.iter().any(|term| line.contains(term))) {
            if !is_markdown {
                return;
            }
            let blocks = find_code_blocks(text);
            markers.retain(|marker| {
                let next = blocks.partition_point(|block| block.end <= marker.start);
                blocks.get(next).is_none_or(|block| marker.start < block.start)
            });
        }
        let mut is_in_conflict = false;
        for marker in markers {
            let is_opening = text[marker.clone()].starts_with('<');
            if !std::mem::replace(&mut is_in_conflict, is_opening) || is_opening {
                let diagnostic = self
                    .create_diagnostic(Code::ConflictMarker, file, marker, "unresolved merge conflict")
                    .with_hint("keep one version, and delete the `<<<<<<<`, `=======` and `>>>>>>>` lines");
                self.report_diagnostic(diagnostic);
            }
        }
    }
}

/// The lines that start with `marker`, except those of the search-and-replace format that agents use for edits.
fn find_marker_lines<'a>(text: &'a str, marker: &'a str) -> impl Iterator<Item = Range<usize>> {
    let starts = memchr::memmem::find_iter(text.as_bytes(), marker.as_bytes());
    starts.filter(|&start| start == 0 || text[..start].ends_with('\n')).filter_map(move |start| {
        let line = text[start..].lines().next()?;
        let label = line[marker.len()..].trim();
        (!matches!(label, "" | "SEARCH" | "REPLACE" | "ORIGINAL" | "UPDATED")).then_some(start..start + line.len())
    })
}
