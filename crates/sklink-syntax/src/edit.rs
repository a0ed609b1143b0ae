//! Byte-range edits to a text.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::Parser;

use crate::events::OPTIONS;
use crate::text::{detect_line_ending, get_line_range};

/// Replaces a byte range.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edit {
    pub range: Range<usize>,
    pub text: String,
}

impl Edit {
    pub fn new(range: Range<usize>, text: impl Into<String>) -> Self {
        Self { range, text: text.into() }
    }
}

/// An edit that overlaps an earlier one, or whose range is not a valid range of the text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EditError {
    /// The line on which the edit starts, counted from 1.
    pub line: usize,
}

impl std::fmt::Display for EditError {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "the edit at line {} overlaps another edit or lies outside the text", self.line)
    }
}

impl std::error::Error for EditError {}

/// Returns the part `within` of `text`, edited. Insertions at one offset keep their order.
pub fn apply_edits(text: &str, within: Range<usize>, mut edits: Vec<Edit>) -> Result<String, EditError> {
    match remove_nested_edits(text, &within, &mut edits) {
        Some(offset) => Err(EditError { line: text[..text.floor_char_boundary(offset)].matches('\n').count() + 1 }),
        None => Ok(concatenate_edits(text, within, &edits)),
    }
}

/// Like [`apply_edits`], for edits that nest by design, such as a link inside a replaced block: an edit has no effect if
/// it starts inside an earlier one, or lies outside `within`.
pub fn apply_outermost_edits(text: &str, within: Range<usize>, mut edits: Vec<Edit>) -> String {
    remove_nested_edits(text, &within, &mut edits);
    concatenate_edits(text, within, &edits)
}

/// Sorts `edits`, keeps those that are disjoint and valid, and returns the offset of the first other one.
fn remove_nested_edits(text: &str, within: &Range<usize>, edits: &mut Vec<Edit>) -> Option<usize> {
    edits.sort_by_key(|edit| (edit.range.start, !edit.range.is_empty(), std::cmp::Reverse(edit.range.end)));
    let (mut cursor, mut removed_offset) = (within.start, None);
    edits.retain(|Edit { range, .. }| {
        let is_kept = range.start >= cursor && range.end <= within.end && text.get(range.clone()).is_some();
        if is_kept {
            cursor = range.end;
        } else {
            removed_offset.get_or_insert(range.start);
        }
        is_kept
    });
    removed_offset
}

fn concatenate_edits(text: &str, within: Range<usize>, edits: &[Edit]) -> String {
    let mut result = String::with_capacity(within.len() + edits.iter().map(|edit| edit.text.len()).sum::<usize>());
    let mut cursor = within.start;
    for edit in edits {
        result.extend([&text[cursor..edit.range.start], &edit.text]);
        cursor = edit.range.end;
    }
    result + &text[cursor..within.end]
}

/// The prefix that continuation lines need to stay in the lists and quotes that contain the block at `offset`.
pub fn get_line_prefix(text: &str, offset: usize) -> String {
    let lead = &text[get_line_range(text, offset).start..offset];
    lead.chars().map(|c| if matches!(c, '>' | '\t') { c } else { ' ' }).collect()
}

/// Replaces the block at `range` with `blocks`, which has LF line endings. The result stays in the same lists and
/// quotes, uses the line endings of `host`, and is separated from adjacent blocks by blank lines.
pub fn splice_blocks(host: &str, range: Range<usize>, blocks: &str) -> Edit {
    let is_blank = |line: Range<usize>| host[line].trim_matches([' ', '\t', '>']).is_empty();
    let start = get_line_range(host, range.start).start;
    let lead = &*normalize_indentation(host, start..range.start, blocks);
    let (prefix, newline) = (get_line_prefix(lead, lead.len()), detect_line_ending(host));
    let blank = prefix.trim_end();

    let mut text = String::with_capacity(blocks.len());
    // A blank line would end a list item that has only its marker so far.
    let opens_item = |line: Range<usize>| {
        let marker = host[line].trim_ascii_end();
        let is_marker = |c: char| c.is_ascii_digit() || " \t>-+*.)".contains(c);
        marker.chars().all(is_marker) && (marker.len() < lead.len() || lead.contains('\t'))
    };
    let above = start.checked_sub(1).map(|end| get_line_range(host, end));
    if lead == prefix && above.is_some_and(|line| !is_blank(line.clone()) && !opens_item(line)) {
        text.extend([blank, newline]);
    }
    text.push_str(lead);
    for (index, line) in blocks.lines().enumerate() {
        if index > 0 {
            text.extend([newline, if line.is_empty() { blank } else { &prefix }]);
        }
        text.push_str(line);
    }
    if host[range.end..].find('\n').is_some_and(|at| !is_blank(get_line_range(host, range.end + at + 1))) {
        text.extend([newline, blank]);
    }
    Edit::new(start..range.end, text)
}

/// The text before a block on its line, changed only if it would change how `blocks` parses: a fence may have up to
/// three extra spaces of indentation, and those add to the indentation of its replacement.
fn normalize_indentation<'a>(host: &'a str, lead: Range<usize>, blocks: &str) -> Cow<'a, str> {
    let written = &host[lead.clone()];
    if written.is_empty() || !blocks.lines().any(|line| line.starts_with(' ')) {
        return written.into();
    } else if written.ends_with('>') {
        // A block quote marker consumes one space.
        return format!("{written} ").into();
    }
    let shifted: String = blocks.split_inclusive('\n').flat_map(|line| ["   ", line]).collect();
    if !written.ends_with(' ') || written != get_line_prefix(host, lead.end) || has_equal_events(&shifted, blocks) {
        return written.into();
    }
    let is_unindented = |at: &usize| !host[at + 1..].starts_with([' ', '\t', '>', '\r', '\n']);
    let top = host[..lead.start].rmatch_indices("\n\n").map(|(at, _)| at + 1).find(is_unindented).unwrap_or(0);
    let with_fence = |before: &str| format!("{}{before}```", &host[top..lead.start]);
    let has_same_container = |shorter: &&str| has_equal_events(&with_fence(shorter), &with_fence(written));
    let shorter = ["   ", "  ", " "].into_iter().filter_map(|spaces| written.strip_suffix(spaces));
    shorter.filter(|shorter| !shorter.ends_with('>')).find(has_same_container).unwrap_or(written).into()
}

fn has_equal_events(one: &str, other: &str) -> bool {
    Parser::new_ext(one, OPTIONS).eq(Parser::new_ext(other, OPTIONS))
}
