//! The removal of markers and inactive branches, which keeps lists, tables and paragraphs intact.

use std::ops::Range;

use crate::Conditions;
use crate::text::get_line_range;

impl Conditions {
    /// Returns the sorted, disjoint ranges to remove from `text`, given the names for which `is_match` is true.
    pub fn list_removed_ranges(&self, text: &str, is_match: &dyn Fn(&str) -> bool) -> Vec<Range<usize>> {
        if !self.errors.is_empty() {
            return Vec::new();
        }
        let inactive_branches = self.evaluate_branches(is_match).into_iter().filter(|branch| !branch.is_active);
        let markers = self.markers.iter().map(|marker| marker.range.clone());
        let mut ranges: Vec<_> = inactive_branches.map(|branch| branch.content).chain(markers).collect();
        ranges.sort_by_key(|range| range.start);
        let mut removals = Vec::new();
        for range in merge_ranges(ranges) {
            let extended = extend_to_whitespace(text, range);
            push_merged(&mut removals, extended);
        }
        for index in 0..removals.len() {
            let next_start = removals.get(index + 1).map_or(text.len(), |next| next.start);
            remove_surplus_blank_line(text, &mut removals[index], next_start);
        }
        let mut removals = merge_ranges(removals);
        // A text does not end with the blank line that preceded its last marker.
        if let Some(last) = removals.pop_if(|last| last.end == text.len()) {
            let start = find_blank_line_before(text, last.start).unwrap_or(last.start);
            push_merged(&mut removals, start..last.end);
        }
        removals
    }
}

fn merge_ranges(ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    let mut merged = Vec::new();
    ranges.into_iter().for_each(|range| push_merged(&mut merged, range));
    merged
}

fn push_merged(ranges: &mut Vec<Range<usize>>, range: Range<usize>) {
    match ranges.last_mut().filter(|last| range.start <= last.end) {
        Some(last) => *last = last.start.min(range.start)..last.end.max(range.end),
        None => ranges.push(range),
    }
}

fn is_blank(line: &str) -> bool {
    line.chars().all(|c| matches!(c, ' ' | '\t' | '>' | '\r' | '\n'))
}

/// Extends `range` over the line or the space that its removal would leave empty.
fn extend_to_whitespace(text: &str, range: Range<usize>) -> Range<usize> {
    let rest = &text[range.end..];
    let after = rest.trim_start_matches([' ', '\t']);
    let is_line_end = after.is_empty() || after.starts_with(['\r', '\n']);
    if !is_line_end {
        let has_space_before = text[..range.start].ends_with([' ', '\n']);
        return range.start..range.end + usize::from(has_space_before && rest.starts_with(' '));
    }
    let line_start = get_line_range(text, range.start).start;
    let lead = &text[line_start..range.start];
    let next_line = after.trim_prefix('\r').trim_prefix('\n');
    let next_start = text.len() - next_line.len();
    if is_blank(lead) {
        return line_start..next_start;
    }
    let list_marker = lead.trim_start_matches([' ', '\t', '>']);
    let symbol = list_marker.trim_end().trim_start_matches(|c: char| c.is_ascii_digit());
    if !matches!(symbol, "-" | "+" | "*" | "." | ")") || !lead.ends_with([' ', '\t']) {
        return line_start + lead.trim_end_matches(' ').len()..range.end;
    }
    // The item continues on its next line with text, or else it is empty.
    let mut offset = next_start;
    for line in next_line.split_inclusive('\n') {
        if !is_blank(line) {
            let indentation = line.len() - line.trim_start_matches([' ', '\t', '>']).len();
            if indentation > lead.len() - list_marker.len() && !line[indentation..].starts_with("<!--") {
                return range.start..offset + indentation.min(lead.len());
            } else if indentation > lead.len() - list_marker.len() {
                return range;
            }
            break;
        }
        offset += line.len();
    }
    line_start..next_start
}

/// Returns the start of the line that ends at `offset`, if it is blank.
fn find_blank_line_before(text: &str, offset: usize) -> Option<usize> {
    let start = text[..offset].strip_suffix('\n')?.rfind('\n').map_or(0, |index| index + 1);
    is_blank(&text[start..offset]).then_some(start)
}

/// Extends `removal` over the next line if blank lines surround it. It ends before `limit`.
fn remove_surplus_blank_line(text: &str, removal: &mut Range<usize>, limit: usize) {
    let follows_blank_line = removal.start == 0 || find_blank_line_before(text, removal.start).is_some();
    let next_line = text[removal.end..limit].split_inclusive('\n').next().unwrap_or_default();
    if follows_blank_line && text[..removal.end].ends_with('\n') && next_line.ends_with('\n') && is_blank(next_line) {
        removal.end += next_line.len();
    }
}
