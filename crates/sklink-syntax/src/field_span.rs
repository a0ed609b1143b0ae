//! The ranges of keys and values in YAML, which the YAML parser does not report. Incomplete input is accepted.

use std::ops::Range;

use crate::text::{get_line_range, trim_range};
use crate::yaml_repair::get_key_length;

/// A `key: value` of a link block, a tracked copy's marker or front matter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldSpan {
    pub key: Range<usize>,
    /// Includes quotes or brackets, and ends with the key's line. Empty for a mapping.
    pub value: Range<usize>,
    /// It belongs to the value of another key.
    pub nested: bool,
}

/// The fields in a part of `text`, in block or flow style, behind any list and quote prefixes.
pub fn find_field_spans(text: &str, within: Range<usize>) -> Vec<FieldSpan> {
    let (text, mut at) = (&text[..within.end], within.start);
    let (mut fields, mut depth, mut top) = (Vec::new(), 0_usize, None);
    let mut line = get_line_range(text, at);
    while let Some(first) = text[at..].chars().next() {
        if at > line.end {
            line = get_line_range(text, at);
        }
        let rest = &text[at..];
        if let Some((key, colon)) = parse_key(rest) {
            let after = at + colon + 1;
            let start = line.end.max(after) - text[after..line.end.max(after)].trim_ascii_start().len();
            let value = trim_range(text, start..start + get_value_length(&text[start..line.end.max(start)], depth > 0));
            let level = (depth, if depth == 0 { at - line.start } else { 0 });
            let nested = level > *top.get_or_insert(level);
            fields.push(FieldSpan { key: at + key.start..at + key.end, value: value.clone(), nested });
            at = value.end;
            continue;
        }
        at = match first {
            '{' | '}' => {
                depth = if first == '{' { depth + 1 } else { depth.saturating_sub(1) };
                at + 1
            }
            ' ' | '\t' | '\r' | '\n' | '>' | '-' | ',' | '[' | ']' => at + 1,
            '<' if rest.starts_with("<!--") => rest.find('{').map_or(text.len(), |brace| at + brace),
            _ => line.end.max(at + first.len_utf8()),
        };
    }
    fields
}

/// The key that `text` starts with, without quotes, and where its colon is.
fn parse_key(text: &str) -> Option<(Range<usize>, usize)> {
    let Some(inside) = text.strip_prefix(['"', '\'']) else {
        return get_key_length(text).map(|length| (0..length, length));
    };
    let length = inside.find(|c: char| !c.is_alphanumeric() && c != '_')?;
    inside[length..].strip_prefix(&text[..1])?.starts_with(':').then_some((1..1 + length, length + 2))
}

fn get_value_length(line: &str, in_flow: bool) -> usize {
    let mut escaped = false;
    let closed = match line.chars().next() {
        Some('{' | '#') => return 0,
        Some('[') => line.find(']'),
        Some('"') => line[1..].find(|c| !std::mem::replace(&mut escaped, c == '\\') && c == '"').map(|at| at + 1),
        // Two consecutive quotes are an escaped quote.
        Some('\'') => line[1..].replace("''", "__").find('\'').map(|at| at + 1),
        _ => None,
    };
    let comment = || line.find(" #").unwrap_or(line.len());
    let plain = || line[..comment()].find(|c| in_flow && matches!(c, ',' | '}')).unwrap_or_else(comment);
    closed.map_or_else(plain, |at| at + 1)
}
