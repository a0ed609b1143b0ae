//! Iterates backward over the versions of one file, and parses only the sections in which two versions differ.

use std::ops::Range;

use sklink_syntax::{FrontMatter, PassageKind, Passages};

use crate::change::align::{PassageEdit, align_passages};

/// One version of a file.
pub struct FileVersion {
    text: String,
    /// The lines of its unindented `#` headings. The text above such a line does not affect how the rest parses.
    headings: Vec<Range<usize>>,
}

impl FileVersion {
    pub fn new(text: String) -> Self {
        Self { headings: iter_heading_lines(&text, &Passages::parse_file(&text), 0).collect(), text }
    }

    /// Parses nothing. [`Self::rewind_to`] then parses the whole file.
    pub(crate) fn without_headings(text: String) -> Self {
        Self { text, headings: Vec::new() }
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// Replaces the text with `old`, and returns the edits that lead from `old` to the replaced text.
    pub fn rewind_to(&mut self, old: String) -> Vec<PassageEdit> {
        let edits = self.align_changed_sections(&old).unwrap_or_else(|| {
            let old_passages = Passages::parse_file(&old);
            self.headings = iter_heading_lines(&old, &old_passages, 0).collect();
            align_passages(&old_passages, &Passages::parse_file(&self.text))
        });
        self.text = old;
        edits
    }

    /// Returns None if the difference may affect text beyond the surrounding headings.
    fn align_changed_sections(&mut self, old: &str) -> Option<Vec<PassageEdit>> {
        let new = self.text.as_str();
        if has_definitions(old) || has_definitions(new) {
            return None;
        }
        let (prefix_length, suffix_length) = count_common_blocks(old.as_bytes(), new.as_bytes());
        let first = self.headings.partition_point(|line| line.end < prefix_length).checked_sub(1);
        let last = self.headings.partition_point(|line| line.start <= new.len() - suffix_length);
        let start = first.map_or(0, |first| self.headings[first].start);
        let closing = self.headings.get(last).cloned();
        let to_old_offset = |offset: usize| old.len() - (new.len() - offset);
        let end = closing.as_ref().map_or(new.len(), |line| line.end);
        if FrontMatter::find_body_start(old) > first.map_or(to_old_offset(end), |_| start) {
            return None;
        }

        let old_sections = &old[start..to_old_offset(end)];
        let old_passages = Passages::parse_file(old_sections);
        let inside: Vec<_> = iter_heading_lines(old_sections, &old_passages, start).collect();
        // An unclosed fence would contain the closing heading.
        if closing.is_some_and(|line| inside.last().is_none_or(|last| last.start != to_old_offset(line.start))) {
            return None;
        }
        let below = self.headings.iter().skip(last + 1).map(|line| to_old_offset(line.start)..to_old_offset(line.end));
        let headings = self.headings[..first.unwrap_or(0)].iter().cloned().chain(inside).chain(below).collect();
        let edits = align_passages(&old_passages, &Passages::parse_file(&new[start..end]));
        self.headings = headings;
        Some(edits)
    }
}

/// `offset` is the position of `text` in its file.
fn iter_heading_lines(text: &str, passages: &Passages, offset: usize) -> impl Iterator<Item = Range<usize>> {
    let headings = passages.as_slice().iter().filter(|passage| passage.kind == PassageKind::Heading);
    let starts =
        headings.map(|heading| heading.span().start).filter(|&start| start == 0 || text[..start].ends_with('\n'));
    let lines = starts.map(|start| start..text[start..].find('\n').map_or(text.len(), |length| start + length));
    let is_atx_heading = |line: &Range<usize>| {
        let title = text[line.clone()].trim_start_matches('#');
        (1..=6).contains(&(line.len() - title.len())) && title.starts_with(' ')
    };
    lines.filter(is_atx_heading).map(move |line| offset + line.start..offset + line.end)
}

/// A link or footnote definition affects how the whole file parses.
fn has_definitions(text: &str) -> bool {
    memchr::memmem::find_iter(text.as_bytes(), b"]:").any(|end| {
        // A label has at most 999 characters, which also keeps this linear.
        let window = &text.as_bytes()[end.saturating_sub(1000)..end];
        let line = &window[memchr::memrchr(b'\n', window).map_or(0, |newline| newline + 1)..];
        line.iter().find(|&&byte| byte == b'[' || byte.is_ascii_alphabetic()) == Some(&b'[')
    })
}

/// Returns the byte lengths of the common prefix and suffix, rounded down to blocks, which compare faster than bytes.
fn count_common_blocks(a: &[u8], b: &[u8]) -> (usize, usize) {
    const BLOCK_SIZE: usize = 32;
    let starts = a.as_chunks::<BLOCK_SIZE>().0.iter().zip(b.as_chunks::<BLOCK_SIZE>().0);
    let prefix = BLOCK_SIZE * starts.take_while(|(a, b)| a == b).count();
    let ends = a[prefix..].rchunks_exact(BLOCK_SIZE).zip(b[prefix..].rchunks_exact(BLOCK_SIZE));
    (prefix, BLOCK_SIZE * ends.take_while(|(a, b)| a == b).count())
}
