//! Recognizes a name that is used as a name, as opposed to an ordinary word.

use std::ops::Range;

use super::token::{find_line_span, is_identifier_char};

/// The syntax that marks a word as the name of a skill, a command or an agent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MentionForm {
    /// `plugin:name`, with the byte range of the plugin's name.
    Qualified(Range<usize>),
    /// `/name` or `$name`.
    Invocation,
    /// `skills/name` or `name/SKILL.md`.
    Path,
    /// Next to the word "skill".
    SkillWord,
    CodeSpan,
    Bold,
}

/// Returns how the name at `span` is used, or None for an ordinary word or a part of an unrelated path.
pub fn classify_mention(text: &str, span: Range<usize>) -> Option<MentionForm> {
    let (before, after) = (&text[..span.start], &text[span.end..]);
    let has_extension = after.strip_prefix('.').is_some_and(|rest| rest.starts_with(|c: char| c.is_alphanumeric()));
    if has_extension {
        return None;
    } else if before.ends_with("skills/") || after.starts_with("/SKILL.md") {
        return Some(MentionForm::Path);
    } else if after.starts_with('/') {
        return None;
    }
    if let Some(rest) = before.strip_suffix(':') {
        let start = rest.trim_end_matches(|c| is_identifier_char(c) || c == '.').len();
        return (start < rest.len()).then_some(MentionForm::Qualified(start..rest.len()));
    }
    if let Some(rest) = before.strip_suffix(['/', '$']) {
        let is_path = rest.ends_with(|c| is_identifier_char(c) || matches!(c, '.' | '/' | '~' | '>' | '}' | '<' | ')'));
        return (!is_path).then_some(MentionForm::Invocation);
    }
    const QUOTES: [char; 4] = ['`', '*', '"', '\''];
    let is_enclosed = |marker| before.ends_with(marker) && after.starts_with(marker);
    let next_word = after.trim_start_matches(QUOTES).strip_prefix(" skill");
    if next_word.is_some_and(|rest| !rest.starts_with(is_identifier_char))
        || before.trim_end_matches(QUOTES).ends_with(" skill ") && before.ends_with(QUOTES)
    {
        Some(MentionForm::SkillWord)
    } else if is_enclosed("`") {
        Some(MentionForm::CodeSpan)
    } else {
        is_enclosed("**").then_some(MentionForm::Bold)
    }
}

/// Whether `offset` is inside a code span of its line.
pub fn is_in_code_span(text: &str, offset: usize) -> bool {
    text[..offset].bytes().rev().take_while(|&byte| byte != b'\n').filter(|&byte| byte == b'`').count() % 2 == 1
}

/// Whether the name at `span` is installed or imported there. A skill is often named after the package that it covers,
/// and the package keeps its name when the skill is renamed.
pub fn is_package_name(text: &str, span: Range<usize>) -> bool {
    let before = &text[find_line_span(text, span.start).start..span.start];
    let is_quoted = before.ends_with(['"', '\'']);
    let mut words =
        before.trim_end_matches(['"', '\'', '(']).split_whitespace().rev().filter(|word| !word.starts_with('-'));
    match words.next() {
        Some("from" | "import" | "require") => is_quoted,
        Some("install") => words.next().is_some_and(|tool| !tool.contains("plugin") && !tool.contains("skill")),
        _ => false,
    }
}
