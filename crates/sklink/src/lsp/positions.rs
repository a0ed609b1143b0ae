//! Converts between byte offsets and the protocol's positions, which count UTF-16 units.

use std::ops::Range;

use lsp_types::{Position, TextEdit};
use sklink_syntax::Edit;

pub(super) struct LineIndex<'a> {
    text: &'a str,
    line_starts: Vec<usize>,
}

impl<'a> LineIndex<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        // To an editor, a lone carriage return ends a line too.
        let bytes = text.as_bytes();
        let ends = memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
        Self { text, line_starts: std::iter::once(0).chain(ends.map(|at| at + 1)).collect() }
    }

    /// A position past the end of its line means the end of that line.
    pub(super) fn to_offset(&self, position: Position) -> usize {
        let Some(&start) = self.line_starts.get(position.line as usize) else { return self.text.len() };
        let mut units = 0;
        let is_target = |c: char| {
            units += c.len_utf16();
            matches!(c, '\r' | '\n') || units > position.character as usize
        };
        self.text[start..].find(is_target).map_or(self.text.len(), |at| start + at)
    }

    pub(super) fn to_span(&self, range: lsp_types::Range) -> Range<usize> {
        let start = self.to_offset(range.start);
        start..self.to_offset(range.end).max(start)
    }

    pub(super) fn to_lsp_range(&self, span: &Range<usize>) -> lsp_types::Range {
        lsp_types::Range::new(self.to_position(span.start), self.to_position(span.end))
    }

    pub(super) fn to_text_edit(&self, edit: Edit) -> TextEdit {
        TextEdit::new(self.to_lsp_range(&edit.range), edit.text)
    }

    fn to_position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
        Position::new(line as u32, self.text[self.line_starts[line]..offset].encode_utf16().count() as u32)
    }
}
