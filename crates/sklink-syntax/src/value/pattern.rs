//! A pattern such as `Python {}`, and the tokens that it matches in a text.

use std::ops::Range;

use super::shape::{TokenContext, ValueShape, strip_version_prefix};
use crate::SyntaxError;
use crate::text::get_line_range;

/// Emphasis, a code span or quotes may enclose a token where the pattern has a space.
const DECORATIONS: [char; 4] = ['*', '`', '"', '\''];
/// How far a token may start before the text that follows it, in a pattern that starts with `{}`.
const MAX_LEADING_TOKEN_BYTES: usize = 128;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ValuePattern {
    before: String,
    after: String,
}

impl ValuePattern {
    pub fn parse(pattern: &str) -> Result<Self, SyntaxError> {
        let create_error = |problem: &str, hint: &str| {
            Err(SyntaxError::new(0..pattern.len(), format!("the pattern `{pattern}` {problem}")).with_hint(hint))
        };
        match pattern.trim().split("{}").collect::<Vec<_>>()[..] {
            ["", ""] => create_error("would match every token", "add the text around the value, as in `Python {}`"),
            [before, after] => Ok(Self { before: before.to_owned(), after: after.to_owned() }),
            [_] => create_error("has no `{}`", "write `{}` where the value stands, as in `Python {}`"),
            _ => create_error("has more than one `{}`", "write one pattern for each occurrence of the value"),
        }
    }

    /// Whether the text around `{}` contains `word`.
    pub(super) fn contains_word(&self, word: &str) -> bool {
        self.before.contains(word) || self.after.contains(word)
    }

    /// Returns the range of each token of `shape` that the pattern matches in `text`, in order.
    pub fn find_tokens(&self, text: &str, shape: &ValueShape, is_markdown: bool) -> Vec<Range<usize>> {
        let matcher = Matcher { pattern: self, text, shape, is_markdown, context: self.get_token_context() };
        let mut tokens: Vec<Range<usize>> = Vec::new();
        let Some(first_word) = self.before.split_whitespace().next() else {
            let first_word = self.after.split_whitespace().next().unwrap_or_default();
            let mut next_start = 0;
            for end in memchr::memmem::find_iter(text.as_bytes(), first_word) {
                for start in next_start.max(end.saturating_sub(MAX_LEADING_TOKEN_BYTES))..end {
                    let is_free = text.is_char_boundary(start) && tokens.last().is_none_or(|last| last.end <= start);
                    tokens.extend(is_free.then(|| matcher.match_token(start)).flatten());
                }
                next_start = end;
            }
            return tokens;
        };
        let starts = memchr::memmem::find_iter(text.as_bytes(), first_word);
        tokens.extend(starts.filter_map(|start| matcher.match_token(start)));
        tokens
    }

    /// Whether `text` has the pattern with `{{name}}` in place of the token.
    pub(super) fn matches_placeholder(&self, text: &str, name: &str) -> bool {
        text.contains(&format!("{}{{{{{name}}}}}{}", self.before, self.after))
    }

    fn get_token_context(&self) -> TokenContext<'_> {
        let quotes = ['"', '\'', '`'];
        let last_word = self.before.split_whitespace().next_back().unwrap_or_default();
        TokenContext {
            is_quoted: self.before.ends_with(quotes) && self.after.starts_with(quotes),
            is_assigned: last_word.ends_with([':', '=']) || last_word.starts_with("--"),
            delimiter: self.after.split_whitespace().next().filter(|_| !self.before.is_empty()),
        }
    }
}

struct Matcher<'a> {
    pattern: &'a ValuePattern,
    text: &'a str,
    shape: &'a ValueShape,
    is_markdown: bool,
    context: TokenContext<'a>,
}

impl Matcher<'_> {
    /// Matches the whole pattern at `start`, and returns the range of its token.
    fn match_token(&self, start: usize) -> Option<Range<usize>> {
        let (text, ValuePattern { before, after }) = (self.text, self.pattern);
        self.is_left_boundary(start).then_some(())?;
        let before_end = self.match_literal(start, before)?;
        let mut rest = &text[before_end..];
        if before.ends_with(char::is_whitespace) {
            rest = rest.trim_start_matches(DECORATIONS);
        }
        if matches!(self.shape, ValueShape::Version { .. }) {
            rest = strip_version_prefix(rest);
        }
        let token_start = text.len() - rest.len();
        let mut token = token_start..token_start + self.shape.measure_token(rest, self.context)?;
        if *self.shape == ValueShape::Integer
            && let Some(comma) = text[token.clone()].find(',')
            && !text[token.end..].strip_prefix(' ').is_some_and(|next| next.starts_with(char::is_alphabetic))
        {
            // The comma of `retry(5,100)` separates arguments. Elsewhere in code, it may as well separate digits.
            if text[..token.start].ends_with(['(', '[', ',']) {
                token.end = token.start + comma;
            } else if !self.is_markdown {
                return None;
            }
        }

        let mut rest = &text[token.end..];
        // The token is a part of a longer number, or the start of a range.
        let continues_number = starts_with_separated_digit(rest.chars(), &['.', '-', '–']);
        let is_list_marker = *self.shape == ValueShape::Integer
            && text[start..token.start].contains('\n')
            && token.len() <= 2
            && (rest.starts_with(". ") || rest.starts_with(") "));
        (!(self.shape.is_numeric() && continues_number || is_list_marker)).then_some(())?;
        if after.starts_with(char::is_whitespace) {
            rest = rest.trim_start_matches(DECORATIONS);
        }
        let end = self.match_literal(text.len() - rest.len(), after)?;
        let joiners: &[char] = if after.is_empty() { &['_'] } else { &['_', '-'] };
        let is_cut = text[..end].ends_with(is_word_character) && continues_word(text[end..].chars(), joiners);
        (!is_cut).then_some(token)
    }

    fn is_left_boundary(&self, start: usize) -> bool {
        let (preceding, rest) = self.text.split_at(start);
        let is_token_start = self.pattern.before.is_empty();
        // `\nPython` in a string literal.
        if preceding.ends_with("\\n") || preceding.ends_with("\\t") {
            true
        } else if rest.starts_with('-') {
            !preceding.ends_with(|c| c == '-' || is_word_character(c))
        } else if is_token_start && self.shape.is_numeric() {
            !continues_word(preceding.chars().rev(), &[])
                && !starts_with_separated_digit(preceding.chars().rev(), &['.', ',', '-', '–'])
        } else {
            !rest.starts_with(is_word_character) || !continues_word(preceding.chars().rev(), &['_', '-'])
        }
    }

    /// Matches `literal` at `offset`, and returns its end. A space matches any spaces and one line break, and is optional
    /// beside `:` and `=`.
    fn match_literal(&self, mut offset: usize, literal: &str) -> Option<usize> {
        let mut rest = literal;
        while !rest.is_empty() {
            let (word, spaces) = rest.split_at(rest.find(char::is_whitespace).unwrap_or(rest.len()));
            self.text[offset..].starts_with(word).then_some(())?;
            offset += word.len();
            rest = spaces.trim_start();
            if !spaces.is_empty() {
                let end = self.skip_spaces(offset);
                (end > offset || word.ends_with([':', '=']) || rest.starts_with([':', '='])).then_some(())?;
                offset = end;
            }
        }
        Some(offset)
    }

    fn skip_spaces(&self, offset: usize) -> usize {
        let is_space = |c: char| c.is_whitespace() && !matches!(c, '\r' | '\n');
        let on_line = self.text[offset..].trim_start_matches(is_space);
        let Some(next_line) = on_line.trim_prefix('\\').trim_prefix('\r').strip_prefix('\n') else {
            return self.text.len() - on_line.len();
        };
        // A quote and a comment repeat their marker on each line.
        let markers: &[char] = if self.is_markdown { &['>'] } else { &['#', '/', '*'] };
        let line = self.text[get_line_range(self.text, offset)].trim_start();
        let is_prefix = |c: char| is_space(c) || markers.contains(&c) && line.starts_with(c);
        self.text.len() - next_line.trim_start_matches(is_prefix).len()
    }
}

/// Chinese, Japanese and Korean words adjoin a Latin word or a number without a space.
fn is_word_character(c: char) -> bool {
    c.is_alphanumeric() && c < '\u{2e80}'
}

/// Whether `characters` start with a word character, directly or after one of `joiners`.
fn continues_word(mut characters: impl Iterator<Item = char>, joiners: &[char]) -> bool {
    match characters.next() {
        Some(first) if joiners.contains(&first) => characters.next().is_some_and(is_word_character),
        first => first.is_some_and(is_word_character),
    }
}

fn starts_with_separated_digit(mut characters: impl Iterator<Item = char>, separators: &[char]) -> bool {
    characters.next().is_some_and(|c| separators.contains(&c)) && characters.next().is_some_and(|c| c.is_ascii_digit())
}
