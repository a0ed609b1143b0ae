//! Updates an exact copy of an earlier text of a source, in the copy's own formatting.

use std::ops::Range;

use sklink_syntax::{Passage, PassageKind, Passages};

use super::merge::update_words;
use crate::indent::{dedent_text, indent_text};

/// A range of a Markdown file that starts and ends with a passage.
pub(super) struct PassageRange<'a> {
    pub(super) text: &'a str,
    pub(super) passages: &'a Passages,
    pub(super) span: Range<usize>,
}

/// The replacement for `copy` that parses to the passages of `source`, if there is one.
pub(super) fn create_updated_text(copy: &PassageRange, source: &PassageRange) -> Option<String> {
    let (old, new) = (dedent_text(copy.text, copy.span.clone()), dedent_text(source.text, source.span.clone()));
    let new_content = if source.is_code_block() { split_fences(&new).1 } else { &new };
    let candidates = if copy.is_code_block() {
        let (opener, _, closer) = split_fences(&old);
        [Some([opener, new_content, closer].concat()), source.is_code_block().then(|| new.clone())]
    } else {
        [update_words(&old, new_content), Some(new_content.to_owned())]
    };
    let mut replacements = candidates.into_iter().flatten().map(|text| indent_text(copy.text, copy.span.start, &text));
    replacements.find(|replacement| {
        let text = [&copy.text[..copy.span.start], replacement, &copy.text[copy.span.end..]].concat();
        let span = copy.span.start..copy.span.start + replacement.len();
        let updated = PassageRange { text: &text, passages: &Passages::parse_file(&text), span };
        updated.list_hashes() == source.list_hashes() && updated.iter_outer_hashes().eq(copy.iter_outer_hashes())
    })
}

/// The opening fence, the content and the closing fence of a code block. An indented block has empty fences.
fn split_fences(block: &str) -> (&str, &str, &str) {
    let is_fence = |line: &str| ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence));
    let start = block.find('\n').filter(|_| is_fence(block)).map_or(0, |newline| newline + 1);
    let end = block.rfind('\n').filter(|&newline| 0 < start && start <= newline && is_fence(&block[newline..]));
    let end = end.unwrap_or(block.len());
    (&block[..start], &block[start..end], &block[end..])
}

impl PassageRange<'_> {
    /// Whether the range is all of the text between two headings, or the start or end of the file.
    pub(super) fn is_whole_section(&self) -> bool {
        let passages = self.passages.as_slice();
        let previous = passages.iter().rfind(|passage| passage.span().start < self.span.start);
        let next = passages.iter().find(|passage| passage.span().start >= self.span.end);
        previous.into_iter().chain(next).all(|passage| passage.kind == PassageKind::Heading)
    }

    fn iter_passages(&self) -> impl Iterator<Item = &Passage> {
        let is_inside =
            |passage: &&Passage| self.span.start <= passage.span().start && passage.span().end <= self.span.end;
        self.passages.as_slice().iter().filter(is_inside)
    }

    fn is_code_block(&self) -> bool {
        self.iter_passages().map(|passage| passage.kind).eq([PassageKind::Code])
    }

    /// A container's hash covers its descendants, so the list identifies the nesting too.
    fn list_hashes(&self) -> Vec<u64> {
        let mut hashes: Vec<_> = self.iter_passages().map(|passage| passage.hash).collect();
        hashes.dedup();
        hashes
    }

    fn iter_outer_hashes(&self) -> impl Iterator<Item = u64> {
        let is_outside =
            |passage: &&Passage| passage.span().end <= self.span.start || self.span.end <= passage.span().start;
        self.passages.as_slice().iter().filter(is_outside).map(|passage| passage.hash)
    }
}
