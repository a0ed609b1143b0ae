//! Lenient YAML parsing: quotes values that are clearly strings but are invalid as plain scalars.

use std::ops::Range;

use crate::text::{get_line_range, iter_lines, trim_range};
use crate::yaml::{self, Value};
use crate::{Edit, SyntaxError, apply_outermost_edits};

/// A `key: value` line, with the lines that continue the value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Entry {
    pub(crate) top_level: bool,
    pub(crate) key: Range<usize>,
    pub(crate) value: Range<usize>,
}

pub(crate) struct Repaired {
    pub(crate) value: Value,
    pub(crate) entries: Vec<Entry>,
    /// The entries that needed quotes, and the edits that add them.
    pub(crate) quoted: Vec<(Entry, Edit)>,
}

/// Parses `source`, quoting invalid scalars. `prose_keys` are the top-level keys whose values a `#` must not truncate.
pub(crate) fn parse_with_repairs(source: &str, prose_keys: &[&str]) -> Result<Repaired, SyntaxError> {
    if let Some(space) =
        iter_lines(source).find_map(|(start, line)| find_non_ascii_space_after_key(line).map(|at| start + at))
    {
        return Err(SyntaxError::new(
            get_line_range(source, space),
            "the space after this colon is not an ASCII space",
        )
        .with_hint("YAML does not treat a no-break or wide space as a separator; replace it with U+0020"));
    }
    let is_non_ascii_space = |c: char| c.is_whitespace() && !c.is_ascii();
    if let Some((start, _)) =
        iter_lines(source).find(|(_, line)| line.starts_with(is_non_ascii_space) && line.contains(':'))
    {
        return Err(SyntaxError::new(get_line_range(source, start), "this line is indented with a non-ASCII space")
            .with_hint("YAML treats a no-break or wide space as part of the key; indent with U+0020"));
    }
    let parsed = yaml::parse_document(source);
    let entries = if source.len() > yaml::MAX_BYTES { Vec::new() } else { parse_entries(source, prose_keys) };
    let mut quoted = Vec::new();
    for entry in &entries {
        let (key, source_value) = (&source[entry.key.clone()], &source[entry.value.clone()]);
        let is_prose = entry.top_level && prose_keys.contains(&key);
        if is_prose && is_truncated_by_comment(source_value) {
            return Err(SyntaxError::new(
                entry.value.clone(),
                format!("`#` starts a comment, which truncates `{key}`"),
            )
            .with_hint("put the value in double quotes, or move the comment to a line of its own"));
        }
        let parses_as_map = is_prose && source_value.split_once(": ").is_some_and(|(words, _)| words.contains(' '));
        if (parses_as_map || parsed.is_err())
            && let Some(text) = infer_string_value(source_value, parses_as_map)
        {
            quoted.push((entry.clone(), Edit::new(entry.value.clone(), yaml::quote_string(&text))));
        }
    }
    if quoted.is_empty() {
        return Ok(Repaired { value: parsed?, entries, quoted });
    }
    let repaired =
        apply_outermost_edits(source, 0..source.len(), quoted.iter().map(|(_, edit)| edit.clone()).collect());
    let value = yaml::parse_document(&repaired).map_err(|mut error| {
        for (_, edit) in &quoted {
            if error.range.start > edit.range.start {
                error.range.start = (error.range.start + edit.range.len()).saturating_sub(edit.text.len());
            }
        }
        SyntaxError { range: get_line_range(source, error.range.start), ..error }
    })?;
    Ok(Repaired { value, entries, quoted })
}

fn find_non_ascii_space_after_key(line: &str) -> Option<usize> {
    let (key, rest) = line.split_once(':')?;
    let is_key = !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c));
    (is_key && rest.starts_with(['\u{a0}', '\u{202f}', '\u{3000}'])).then_some(key.len())
}

fn is_truncated_by_comment(source_value: &str) -> bool {
    !source_value.starts_with(['"', '\'', '|', '>'])
        && source_value.split_whitespace().any(|word| word.starts_with('#'))
}

/// The string that an invalid value represents, if it is unambiguous.
fn infer_string_value(source_value: &str, must_be_text: bool) -> Option<String> {
    let is_glob = source_value == "*" || source_value.starts_with("*-");
    let is_alias = !is_glob
        && source_value.starts_with(['*', '&'])
        && !source_value.trim_start_matches(['*', '&']).contains([' ', '*', '.']);
    let is_block =
        source_value.starts_with(['|', '>']) && source_value.lines().next().is_some_and(|line| line.trim().len() <= 3);
    if source_value.is_empty() || is_alias || is_block || source_value.starts_with("- ") {
        return None;
    }
    match yaml::parse_document(&format!("k: {source_value}")) {
        Ok(value) if !must_be_text || value.get_field("k").is_some_and(|value| value.as_text().is_some()) => {
            return None;
        }
        Err(error)
            if error.message.contains(yaml::DUPLICATE_KEY)
                || error.message.contains("anchor") && source_value.contains('[') =>
        {
            return None;
        }
        _ => {}
    }
    let may_be_misindented = source_value.lines().skip(1).any(|line| {
        get_key_length(line.trim_start())
            .is_some_and(|_| line.trim_start().starts_with(|c: char| c.is_ascii_lowercase()))
    });
    let is_unclosed = |open, close| source_value.starts_with(open) && !source_value[1..].contains(close);
    if may_be_misindented || [('[', ']'), ('{', '}'), ('"', '"'), ('\'', '\'')].iter().any(|&(a, b)| is_unclosed(a, b))
    {
        return None;
    }
    let folded = source_value.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ");
    let inside = |quote| folded.strip_circumfix(quote, quote);
    Some(inside('"').or(inside('\'')).unwrap_or(&folded).to_owned())
}

/// The length of the key that `line` starts with.
pub(crate) fn get_key_length(line: &str) -> Option<usize> {
    let length = line.find(|c: char| !(c.is_alphanumeric() || "_-.".contains(c)))?;
    let rest = line[length..].strip_prefix(':')?;
    (length > 0 && rest.chars().next().is_none_or(|c| c.is_ascii_whitespace())).then_some(length)
}

fn parse_entries(source: &str, prose_keys: &[&str]) -> Vec<Entry> {
    let mut entries = Vec::new();
    let mut lines = iter_lines(source).peekable();
    while let Some((start, line)) = lines.next() {
        let content = line.trim_start_matches([' ', '-']);
        let indent = line.len() - content.len();
        let Some(length) = get_key_length(content) else { continue };
        let key = start + indent..start + indent + length;
        let mut value = key.end + 1..start + line.len();
        let opens_block =
            source[value.clone()].trim().is_empty() && !(indent == 0 && prose_keys.contains(&&content[..length]));
        let continues = |line: &str| line.trim().is_empty() || line.len() - line.trim_start_matches(' ').len() > indent;
        while let Some((start, line)) = lines.next_if(|(_, line)| !opens_block && continues(line)) {
            value.end = start + line.len();
        }
        let value =
            if source[value.clone()].trim().is_empty() { value.start..value.start } else { trim_range(source, value) };
        entries.push(Entry { top_level: indent == 0, key, value });
    }
    entries
}
