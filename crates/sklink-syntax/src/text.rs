//! Text decoding, and conversion of byte offsets to line numbers.

use std::borrow::Cow;
use std::ops::Range;

/// The text of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decoded {
    pub text: String,
    /// The text is not the file's bytes: they had a byte order mark, were UTF-16 or were not valid.
    pub transcoded: bool,
    /// The offset of the first replacement character for invalid bytes.
    pub invalid_at: Option<usize>,
}

/// Decodes `bytes` as UTF-8, or in the encoding that a byte order mark specifies.
pub fn decode_text(bytes: &[u8]) -> Decoded {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    Decoded {
        transcoded: matches!(text, Cow::Owned(_)) || text.len() != bytes.len(),
        invalid_at: if malformed { text.find('\u{fffd}') } else { None },
        text: text.into_owned(),
    }
}

/// The line ending of the first line of `text`.
pub fn detect_line_ending(text: &str) -> &'static str {
    match text.find('\n') {
        Some(end) if text[..end].ends_with('\r') => "\r\n",
        _ => "\n",
    }
}

/// Each line with its offset, line end included.
pub(crate) fn iter_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n').scan(0, |next, line| Some((std::mem::replace(next, *next + line.len()), line)))
}

/// The line that contains `offset`, without its line ending. In Markdown and YAML, a lone carriage return ends a line
/// too.
pub(crate) fn get_line_range(text: &str, offset: usize) -> Range<usize> {
    let mut offset = text.floor_char_boundary(offset);
    if text[offset..].starts_with('\n') && text[..offset].ends_with('\r') {
        offset -= 1;
    }
    let (before, after) = text.as_bytes().split_at(offset);
    let start = memchr::memrchr2(b'\n', b'\r', before).map_or(0, |at| at + 1);
    start..offset + memchr::memchr2(b'\n', b'\r', after).unwrap_or(after.len())
}

/// `range` without the spaces, tabs and line ends at its edges. Other white space is text to Markdown and YAML.
pub(crate) fn trim_range(text: &str, range: Range<usize>) -> Range<usize> {
    let slice = text[range.clone()].trim_ascii_start();
    let start = range.end - slice.len();
    start..start + slice.trim_ascii_end().len()
}

/// Turns byte offsets into line numbers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LineIndex {
    starts: Vec<usize>,
}

impl LineIndex {
    pub fn new(text: &str) -> Self {
        let later = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
        Self { starts: std::iter::once(0).chain(later).collect() }
    }

    /// The line of `offset`, counting from 1.
    pub fn get_line_number(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset)
    }

    /// The first and last line that `range` touches.
    pub fn get_line_numbers(&self, range: &Range<usize>) -> (usize, usize) {
        (self.get_line_number(range.start), self.get_line_number(range.end.saturating_sub(1).max(range.start)))
    }

    /// Where a line, counting from 1, starts.
    pub fn get_line_start(&self, line: usize) -> Option<usize> {
        self.starts.get(line.checked_sub(1)?).copied()
    }
}

/// A hint that names the first invisible, control or non-ASCII whitespace character in `text`.
pub fn describe_invisible_character(text: &str) -> Option<String> {
    text.chars().find_map(|c| {
        let description = match c {
            ' ' | '\t' | '\r' | '\n' => return None,
            '\u{200b}' | '\u{2060}' | '\u{feff}' => "an invisible character",
            _ if c.is_control() => "a control character",
            _ if c.is_whitespace() => "a no-break or wide space",
            _ => return None,
        };
        Some(format!(
            "it contains {description} (U+{:04X}), which is common in pasted text; retype that part",
            u32::from(c)
        ))
    })
}
