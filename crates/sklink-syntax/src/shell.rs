//! Splits shell code into simple commands. Documentation is rarely valid shell, so nothing here is an error.

use std::borrow::Cow;
use std::ops::Range;

/// The longest `<placeholder>` that is read as part of a word, and not as two redirections.
const MAX_PLACEHOLDER_BYTES: usize = 60;

pub(crate) enum Statement {
    /// The ranges of a simple command's words, without its redirections.
    Command(Vec<Range<usize>>),
    SubshellStart,
    SubshellEnd,
}

/// Splits `text[code]`, a code span or a code block with its fences. If a line has a `$` prompt, those without are output.
pub(crate) fn split_statements(text: &str, code: Range<usize>) -> Vec<Statement> {
    let text = &text[..code.end];
    let has_prompts = text[code.start..].lines().any(|line| strip_line_prefix(line).starts_with("$ "));
    let mut lexer = Lexer { text, offset: code.start, ..Lexer::default() };
    while lexer.offset < text.len() {
        let line = strip_line_prefix(&text[lexer.offset..]);
        let command = if has_prompts { line.strip_prefix("$ ") } else { Some(line) };
        match command.filter(|command| !command.starts_with("```") && !command.starts_with("~~~")) {
            Some(command) => {
                lexer.offset = text.len() - command.len();
                lexer.read_logical_line();
            }
            None => _ = lexer.take_line(),
        }
    }
    lexer.statements
}

pub(crate) fn remove_quotes(word: &str) -> Cow<'_, str> {
    if word.contains(['"', '\'']) { word.replace(['"', '\''], "").into() } else { word.into() }
}

/// Removes indentation and the markers of block quotes.
fn strip_line_prefix(line: &str) -> &str {
    line.trim_start_matches([' ', '\t', '>'])
}

#[derive(Default)]
struct Lexer<'a> {
    text: &'a str,
    offset: usize,
    words: Vec<Range<usize>>,
    statements: Vec<Statement>,
}

impl<'a> Lexer<'a> {
    fn take_line(&mut self) -> &'a str {
        let line = self.text[self.offset..].split_inclusive('\n').next().unwrap_or_default();
        self.offset += line.len();
        line
    }

    fn end_command(&mut self) {
        if !self.words.is_empty() {
            self.statements.push(Statement::Command(std::mem::take(&mut self.words)));
        }
    }

    /// Reads a line with its continuation lines, and skips the body of its here-document.
    fn read_logical_line(&mut self) {
        let (text, mut delimiter) = (self.text, None);
        while let Some(&byte) = text.as_bytes().get(self.offset) {
            let rest = &text[self.offset..];
            match byte {
                b'\n' | b'#' => {
                    self.take_line();
                    break;
                }
                _ if is_continuation(rest) => {
                    self.take_line();
                    self.offset = text.len() - strip_line_prefix(&text[self.offset..]).len();
                }
                b' ' | b'\t' | b'\r' => self.offset += 1,
                b';' | b'&' | b'|' | b'`' | b'(' | b')' => {
                    self.end_command();
                    self.statements.extend((byte == b'(').then_some(Statement::SubshellStart));
                    self.statements.extend((byte == b')').then_some(Statement::SubshellEnd));
                    self.offset += 1;
                }
                b'<' | b'>' if measure_placeholder(rest).is_none() => {
                    let operand = rest.trim_start_matches(['<', '>', '&', '-']).trim_start_matches(' ');
                    self.offset = text.len() - operand.len();
                    let operand = self.read_word();
                    if rest.starts_with("<<") && !rest.starts_with("<<<") {
                        delimiter = Some(remove_quotes(&text[operand]));
                    }
                }
                _ => {
                    let word = self.read_word();
                    self.words.push(word);
                }
            }
        }
        self.end_command();
        if let Some(delimiter) = delimiter {
            while self.offset < text.len() && strip_line_prefix(self.take_line()).trim_end() != delimiter {}
        }
    }

    fn read_word(&mut self) -> Range<usize> {
        let (bytes, start) = (self.text.as_bytes(), self.offset);
        while let Some(&byte) = bytes.get(self.offset) {
            let rest = || &self.text[self.offset..];
            self.offset += match byte {
                b' ' | b'\t' | b'\r' | b'\n' | b';' | b'&' | b'|' | b'`' | b'(' | b')' | b'>' => break,
                b'\\' if is_continuation(rest()) => break,
                b'\\' if matches!(bytes.get(self.offset + 1), Some(b'"' | b'\'')) => 2,
                b'<' => match measure_placeholder(rest()) {
                    Some(length) => length,
                    None => break,
                },
                // An apostrophe in a word of prose opens no string.
                b'\'' if self.offset > start && bytes[self.offset - 1].is_ascii_alphanumeric() => 1,
                b'"' | b'\'' => {
                    let is_closer =
                        |&index: &usize| bytes[index] == byte && (byte == b'\'' || bytes[index - 1] != b'\\');
                    (self.offset + 1..bytes.len()).find(is_closer).map_or(1, |index| index + 1 - self.offset)
                }
                _ => 1,
            };
        }
        start..self.offset
    }
}

/// Whether `rest` is the continuation character of a shell, PowerShell or cmd, and then the end of the line.
fn is_continuation(rest: &str) -> bool {
    rest.strip_prefix(['\\', '`', '^']).is_some_and(|rest| rest.trim_start_matches([' ', '\t', '\r']).starts_with('\n'))
}

/// Returns the length of the `<placeholder>` at the start of `rest`.
fn measure_placeholder(rest: &str) -> Option<usize> {
    let inside = rest.strip_prefix('<').filter(|inside| !inside.starts_with(['<', ' ', '(']))?;
    let end = inside.bytes().take(MAX_PLACEHOLDER_BYTES).position(|byte| matches!(byte, b'>' | b'\n'))?;
    inside[end..].starts_with('>').then_some(end + 2)
}
