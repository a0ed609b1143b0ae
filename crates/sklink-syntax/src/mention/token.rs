//! The boundaries of identifiers, paths and lines in a text.

use std::ops::Range;

pub fn is_identifier_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-')
}

/// Whether `c` can be part of a path, a qualified name or a flag.
pub fn is_term_char(c: char) -> bool {
    is_identifier_char(c) || matches!(c, '.' | '/' | ':' | '@' | '~')
}

/// Returns the occurrences of `token` that are not part of a longer identifier.
pub fn find_occurrences<'a>(text: &'a str, token: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    let starts = memchr::memmem::find_iter(text.as_bytes(), token.as_bytes()).filter(|_| !token.is_empty());
    starts.map(|start| start..start + token.len()).filter(move |span| is_whole_token(text, span.clone()))
}

/// Whether `span` is not a part of a longer identifier.
pub fn is_whole_token(text: &str, span: Range<usize>) -> bool {
    let continues_word = |c: char| is_identifier_char(c) || c.is_alphabetic() && c < '\u{0E00}';
    let token = &text[span.clone()];
    !(token.starts_with(continues_word) && text[..span.start].ends_with(continues_word)
        || token.ends_with(continues_word) && text[span.end..].starts_with(continues_word))
}

/// Returns the line that contains `offset`, without surrounding whitespace.
pub fn find_line_span(text: &str, offset: usize) -> Range<usize> {
    let start = memchr::memrchr(b'\n', &text.as_bytes()[..offset]).map_or(0, |newline| newline + 1);
    let end = memchr::memchr(b'\n', &text.as_bytes()[offset..]).map_or(text.len(), |length| offset + length);
    let start = end - text[start..end].trim_start().len();
    start..start + text[start..end].trim_end().len()
}

/// Extends `span` to the whole path or qualified name that contains it, without trailing punctuation.
pub fn expand_to_term(text: &str, span: Range<usize>) -> Range<usize> {
    let start = text[..span.start].trim_end_matches(is_term_char).len();
    let end = text.len() - text[span.end..].trim_start_matches(is_term_char).len();
    start..span.end + text[span.end..end].trim_end_matches(['.', ':']).len()
}
