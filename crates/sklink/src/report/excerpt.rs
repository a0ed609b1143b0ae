//! The lines of a finding as they are written, with its changed words marked.
//!
//! Drift compares words without line breaks and markup, so its diff is aligned with the file's text again.

use std::ops::Range;

use serde::Serialize;
use similar::{Algorithm, DiffTag, capture_diff_slices};
use sklink_drift::DiffSegment;
use sklink_syntax::is_unspaced_script;

/// The number of lines that are shown before and after a change.
const CONTEXT_LINE_COUNT: usize = 2;
/// Up to this many lines, a passage is shown whole.
const MAX_WHOLE_LINE_COUNT: usize = 12;
/// The share of a diff's tokens that a text must contain to be shown as that side of the diff.
const MIN_ALIGNED_PERCENT: usize = 90;

/// One side of a word diff: its tokens, and whether each one changed.
pub(super) struct DiffSide<'a> {
    tokens: Vec<&'a str>,
    is_changed: Vec<bool>,
    segments: Vec<Segment<'a>>,
}

#[derive(Clone, Serialize)]
struct Segment<'a> {
    text: &'a str,
    changed: bool,
}

#[derive(Serialize)]
pub(super) struct Line<'a> {
    /// `None` for a text that is in no file.
    number: Option<usize>,
    /// Whether the line is outside the finding.
    context: bool,
    segments: Vec<Segment<'a>>,
}

/// A range of a file, and the number of its first line.
pub(super) struct Passage<'a> {
    pub(super) text: &'a str,
    pub(super) span: Range<usize>,
    pub(super) start_line: usize,
}

impl<'a> DiffSide<'a> {
    pub(super) fn new(diff: &'a [DiffSegment], is_new_side: bool) -> Self {
        let segments = diff.iter().filter_map(|segment| match segment {
            DiffSegment::Same(text) => Some(Segment { text, changed: false }),
            DiffSegment::Removed(text) => (!is_new_side).then_some(Segment { text, changed: true }),
            DiffSegment::Added(text) => is_new_side.then_some(Segment { text, changed: true }),
        });
        let segments: Vec<_> = segments.collect();
        let split_segment =
            |&Segment { text, changed }: &Segment<'a>| iter_tokens(text).map(move |it| (&text[it], changed));
        let (tokens, is_changed) = segments.iter().flat_map(split_segment).unzip();
        Self { tokens, is_changed, segments }
    }

    /// Returns the side's own words, without line breaks.
    pub(super) fn into_lines(self) -> Vec<Line<'a>> {
        Vec::from_iter((!self.tokens.is_empty()).then_some(Line {
            number: None,
            context: false,
            segments: self.segments,
        }))
    }

    /// Returns the ranges of the changed words in `passage`, or `None` if its lines do not have this side's words.
    pub(super) fn find_changed_ranges(&self, passage: &Passage) -> Option<Vec<Range<usize>>> {
        let (text, lines) = (passage.text, passage.get_line_range()?);
        let shift = |range: Range<usize>| range.start + lines.start..range.end + lines.start;
        // The bound keeps the comparison with an unrelated text from taking quadratic time.
        let max_count = 3 * self.tokens.len() + 500;
        let ranges: Vec<_> = iter_tokens(&text[lines.clone()]).map(shift).take(max_count).collect();
        let tokens: Vec<_> = ranges.iter().map(|range| &text[range.clone()]).collect();
        let operations = capture_diff_slices(Algorithm::Myers, &self.tokens, &tokens);
        let equal = operations.iter().filter(|operation| operation.tag() == DiffTag::Equal);
        let pairs: Vec<_> = equal.flat_map(|operation| operation.old_range().zip(operation.new_range())).collect();

        let (mut changed, mut changed_count) = (Vec::<Range<usize>>::new(), 0);
        for range in pairs.iter().filter(|(own, _)| self.is_changed[*own]).map(|(_, index)| &ranges[*index]) {
            changed_count += 1;
            match changed.last_mut().filter(|last| text[last.end..range.start].chars().all(|c| c == ' ')) {
                Some(last) => last.end = range.end,
                None => changed.push(range.clone()),
            }
        }
        let is_aligned = |count: usize, total: usize| count * 100 >= total * MIN_ALIGNED_PERCENT;
        let changed_total = self.is_changed.iter().filter(|is_changed| **is_changed).count();
        (!pairs.is_empty() && is_aligned(pairs.len(), self.tokens.len()) && is_aligned(changed_count, changed_total))
            .then_some(changed)
    }
}

impl<'a> Passage<'a> {
    /// Returns the range of the whole lines that the span touches, or `None` if the span is not in the text.
    fn get_line_range(&self) -> Option<Range<usize>> {
        let Range { start, end } = self.span;
        let last = start + self.text.get(start..end)?.trim_end_matches(['\r', '\n']).len();
        let line_start = self.text[..start].rfind('\n').map_or(0, |offset| offset + 1);
        Some(line_start..self.text[last..].find('\n').map_or(self.text.len(), |offset| last + offset))
    }

    /// Returns the lines of the passage and around it. Of a long passage, returns only those near `changed`, which is
    /// sorted and has no range that crosses a line.
    pub(super) fn list_lines(&self, changed: &[Range<usize>]) -> Vec<Line<'a>> {
        let (text, Some(own)) = (self.text, self.get_line_range()) else { return Vec::new() };
        let before = text[..own.start].split_inclusive('\n').rev().take(CONTEXT_LINE_COUNT);
        let (before_count, mut offset) =
            before.fold((0, own.start), |(count, start), line| (count + 1, start - line.len()));
        let (mut changed, mut lines, mut after_count) = (changed.iter().peekable(), Vec::new(), 0);
        for (number, line) in (self.start_line.saturating_sub(before_count)..).zip(text[offset..].split_inclusive('\n'))
        {
            after_count += usize::from(offset > own.end);
            if after_count > CONTEXT_LINE_COUNT {
                break;
            }
            let (mut cursor, end, mut segments) =
                (offset, offset + line.trim_end_matches(['\r', '\n']).len(), Vec::new());
            while let Some(range) = changed.next_if(|range| range.end <= end) {
                segments.push(Segment { text: &text[cursor..range.start], changed: false });
                segments.push(Segment { text: &text[range.clone()], changed: true });
                cursor = range.end;
            }
            segments.push(Segment { text: &text[cursor..end], changed: false });
            lines.push(Line { number: Some(number), context: offset < own.start || offset > own.end, segments });
            offset += line.len();
        }
        remove_distant_lines(lines)
    }
}

fn remove_distant_lines(lines: Vec<Line>) -> Vec<Line> {
    if lines.len() <= MAX_WHOLE_LINE_COUNT + 2 * CONTEXT_LINE_COUNT {
        return lines;
    }
    let mut has_change: Vec<_> = lines.iter().map(|line| line.segments.len() > 1).collect();
    // The side that lacks the changed words shows where the passage starts and ends.
    if !has_change.contains(&true) {
        for index in [CONTEXT_LINE_COUNT, lines.len() - 1 - CONTEXT_LINE_COUNT] {
            has_change[index] = true;
        }
    }
    let is_near_change = |index: usize| {
        has_change[index.saturating_sub(CONTEXT_LINE_COUNT)..].iter().take(2 * CONTEXT_LINE_COUNT + 1).any(|it| *it)
    };
    lines.into_iter().enumerate().filter(|(index, _)| is_near_change(*index)).map(|(_, line)| line).collect()
}

/// Returns the range of each word, and of each other character that is not whitespace.
fn iter_tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_word_char = |c: char| c.is_alphanumeric() && !is_unspaced_script(c);
    let mut chars = text.char_indices().peekable();
    std::iter::from_fn(move || {
        let (start, first) = chars.find(|(_, c)| !c.is_whitespace())?;
        while is_word_char(first) && chars.next_if(|&(_, c)| is_word_char(c)).is_some() {}
        Some(start..chars.peek().map_or(text.len(), |&(offset, _)| offset))
    })
}
