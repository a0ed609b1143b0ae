//! Escapes plain text for use inside a line of Markdown.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// Returns Markdown that renders as `text`, which is one line. Code spans are kept. Text without markup is unchanged.
pub fn escape_inline_text(text: &str) -> String {
    let (mut code_spans, mut has_markup) = (Vec::new(), text.contains("[^"));
    for (event, range) in Parser::new_ext(text, Options::ENABLE_STRIKETHROUGH).into_offset_iter() {
        match event {
            Event::Code(_) => code_spans.push(range),
            // A backslash escape is a gap between two texts.
            Event::Text(_) => has_markup |= text[..range.start].ends_with('\\'),
            Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph) => {}
            _ => has_markup = true,
        }
    }
    let marker_offset = text.len() - text.trim_start_matches(|c: char| c.is_ascii_digit()).len();
    let (mut escaped, mut code_spans) = (String::new(), code_spans.into_iter().peekable());
    for (offset, character) in text.char_indices() {
        code_spans.next_if(|span| span.end <= offset);
        let is_code = code_spans.peek().is_some_and(|span| span.start <= offset);
        let is_block_marker = offset == marker_offset && matches!(character, '#' | '>' | '-' | '+' | '.' | ')');
        match character {
            _ if is_code => escaped.push(character),
            // An unclosed tag or comment could be closed by the next cell.
            '<' if text[offset + 1..].starts_with(|c: char| c.is_ascii_alphabetic() || "/!?".contains(c)) => {
                escaped.push_str("&lt;");
            }
            // Claude Code runs !`command` when it loads a skill.
            '!' if text[offset + 1..].starts_with('`') => escaped.push_str("\\!"),
            '\\' | '*' | '_' | '~' | '[' | ']' | '`' if has_markup => escaped.extend(['\\', character]),
            _ if has_markup && is_block_marker => escaped.extend(['\\', character]),
            _ => escaped.push(character),
        }
    }
    escaped
}
