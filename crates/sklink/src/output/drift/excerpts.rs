//! Selects the parts of a report that a reader sees: the first rules, locations and changed words.

use std::collections::HashMap;

use sklink_drift::{DiffSegment, Finding, Level, Rule};

use crate::ci::truncate_text;

/// The number of notes that are shown by default.
pub(crate) const DEFAULT_NOTE_COUNT: usize = 10;
/// The limits on distinct texts in a rule, and on locations for one text.
const MAX_TEXTS: usize = 5;
const MAX_LOCATIONS: usize = 8;
/// The number of unchanged bytes shown on each side of a change.
const CONTEXT_BYTES: usize = 60;
/// The limits on the characters of one change, and on the segments of one diff.
const MAX_CHANGE_CHARS: usize = 400;
const MAX_SEGMENTS: usize = 25;

/// The findings with the same source location, commit and reason.
pub(crate) struct ChangeGroup<'a> {
    pub(crate) first: &'a Finding,
    /// The findings, grouped by their diff.
    pub(crate) texts: Vec<Vec<&'a Finding>>,
}

/// Every error and warning, the first `max_notes` notes (all if it is 0), and the number of other notes.
pub(super) fn select_rules(rules: &[Rule], max_notes: usize) -> (Vec<&Rule>, usize) {
    let max_notes = if max_notes == 0 { usize::MAX } else { max_notes };
    let (notes, mut rules): (Vec<_>, Vec<_>) = rules.iter().partition(|rule| rule.get_highest_level() == Level::Note);
    rules.extend(notes.iter().take(max_notes));
    (rules, notes.len().saturating_sub(max_notes))
}

/// Groups the findings of `rule`. Also returns the number that the limits omit, which is 0 if `is_untruncated`.
pub(crate) fn group_findings(rule: &Rule, is_untruncated: bool) -> (Vec<ChangeGroup<'_>>, usize) {
    let mut groups: Vec<ChangeGroup> = Vec::new();
    let (mut group_indexes, mut text_indexes, mut omitted_count) = (HashMap::new(), HashMap::new(), 0);
    for finding in &rule.findings {
        let change_key = (&finding.source.path, finding.source.start_line, &finding.commit, &finding.reason);
        let text_key = (change_key, &finding.diff);
        if !is_untruncated && text_indexes.len() == MAX_TEXTS && !text_indexes.contains_key(&text_key) {
            omitted_count += 1;
            continue;
        }
        let group_index = *group_indexes.entry(change_key).or_insert_with(|| {
            groups.push(ChangeGroup { first: finding, texts: Vec::new() });
            groups.len() - 1
        });
        let texts = &mut groups[group_index].texts;
        let text_index = *text_indexes.entry(text_key).or_insert_with(|| {
            texts.push(Vec::new());
            texts.len() - 1
        });
        if is_untruncated || texts[text_index].len() < MAX_LOCATIONS {
            texts[text_index].push(finding);
        } else {
            omitted_count += 1;
        }
    }
    (groups, omitted_count)
}

/// Reduces `diff` to one line, without the unchanged words that are far from a change. Every cut has an ellipsis.
pub(super) fn truncate_diff(diff: &[DiffSegment], is_untruncated: bool) -> Vec<DiffSegment> {
    let (max_chars, max_segments) =
        if is_untruncated { (usize::MAX, usize::MAX) } else { (MAX_CHANGE_CHARS, MAX_SEGMENTS) };
    let truncate_line = |text: &str| truncate_text(&text.replace('\n', " "), max_chars);
    let truncate_segment = |(index, segment): (usize, &DiffSegment)| match segment {
        DiffSegment::Removed(text) => DiffSegment::Removed(truncate_line(text)),
        DiffSegment::Added(text) => DiffSegment::Added(truncate_line(text)),
        DiffSegment::Same(text) if diff.len() == 1 => DiffSegment::Same(truncate_line(text)),
        DiffSegment::Same(text) => {
            let head_end = if index == 0 { 0 } else { find_word_boundary(text, CONTEXT_BYTES) };
            let tail_start = if index + 1 == diff.len() {
                text.len()
            } else {
                find_word_boundary(text, text.len().saturating_sub(CONTEXT_BYTES + 8))
            };
            DiffSegment::Same(if head_end + 12 < tail_start {
                truncate_line(&format!("{}… {}", &text[..head_end], &text[tail_start..]))
            } else {
                truncate_line(text)
            })
        }
    };
    let ellipsis = (diff.len() > max_segments).then(|| DiffSegment::Same("… (more changes follow)".to_owned()));
    diff.iter().enumerate().take(max_segments).map(truncate_segment).chain(ellipsis).collect()
}

/// Returns the start of the next word if it is near `offset`, and otherwise `offset`.
fn find_word_boundary(text: &str, offset: usize) -> usize {
    let offset = text.floor_char_boundary(offset);
    text[offset..].find(' ').filter(|&space| space < CONTEXT_BYTES / 3).map_or(offset, |space| offset + space + 1)
}

/// Returns the current text of a location, and the expected text if `diff` has one that differs.
pub(super) fn split_diff(diff: &[DiffSegment]) -> (String, Option<String>) {
    let (mut old, mut new) = (String::new(), String::new());
    for segment in truncate_diff(diff, false) {
        match &segment {
            DiffSegment::Same(text) => [&mut old, &mut new].into_iter().for_each(|side| side.push_str(text)),
            DiffSegment::Removed(text) => old.push_str(text),
            DiffSegment::Added(text) => new.push_str(text),
        }
    }
    (old.trim_end().to_owned(), (old != new).then(|| new.trim_end().to_owned()))
}
