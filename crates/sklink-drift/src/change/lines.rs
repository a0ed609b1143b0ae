//! Pairs each changed line of a file's old version with the line that it became.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::text::diff::count_common_ends;
use crate::text::tokens::strip_line_marker;
use crate::text::words::{WordSet, list_similar_pairs};

const MIN_LINE_SIMILARITY: f32 = 0.5;
/// A longer line is data or minified code.
pub(crate) const MAX_LINE_BYTES: usize = 4000;

/// The byte ranges of one line before and after a change, without indentation and list marker.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct LineEdit {
    pub(crate) old: Range<usize>,
    pub(crate) new: Range<usize>,
}

/// Returns the edited lines in the order of `new_text`. A moved line is no edit.
pub(crate) fn align_lines(old_text: &str, new_text: &str) -> Vec<LineEdit> {
    let (old, new): (Vec<_>, Vec<_>) = (old_text.lines().collect(), new_text.lines().collect());
    let (prefix, suffix) = count_common_ends(&old, &new);
    let [old, new] = [&old[prefix..old.len() - suffix], &new[prefix..new.len() - suffix]].map(|lines| {
        let lines = lines.iter().map(|line| strip_line_marker(line.trim()));
        lines.filter(|line| (1..=MAX_LINE_BYTES).contains(&line.len())).collect::<Vec<_>>()
    });
    let (removed, added) = (subtract_lines(&old, &new), subtract_lines(&new, &old));
    if removed.is_empty() || added.is_empty() {
        return Vec::new();
    }
    let [old_words, new_words] =
        [&removed, &added].map(|lines| lines.iter().map(|line| WordSet::from_words(line)).collect::<Vec<_>>());
    let [old_sets, new_sets] = [&old_words, &new_words].map(|sets| sets.iter().enumerate().collect::<Vec<_>>());
    let (mut is_old_paired, mut is_new_paired) = (vec![false; removed.len()], vec![false; added.len()]);
    let mut edits = Vec::new();
    for (old, new) in list_similar_pairs(&old_sets, &new_sets, MIN_LINE_SIMILARITY) {
        if !is_old_paired[old] && !is_new_paired[new] {
            (is_old_paired[old], is_new_paired[new]) = (true, true);
            let spans = old_text.substr_range(removed[old]).zip(new_text.substr_range(added[new]));
            edits.extend(spans.map(|(old, new)| LineEdit { old: old.into(), new: new.into() }));
        }
    }
    edits.sort_unstable_by_key(|edit| edit.new.start);
    edits
}

/// Returns the multiset difference `lines - other`.
fn subtract_lines<'a>(lines: &[&'a str], other: &[&str]) -> Vec<&'a str> {
    let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
    other.iter().for_each(|line| *counts.entry(line).or_default() += 1);
    let mut is_unmatched =
        |line: &str| counts.get_mut(line).filter(|count| **count > 0).map(|count| *count -= 1).is_none();
    lines.iter().copied().filter(|line| is_unmatched(line)).collect()
}
