//! Scans that separate prose from code. They parse the text again, so they are not part of the outline.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Tag, TagEnd};

use crate::PathWord;
use crate::events::visit_events;

/// The words that contain `/`, outside fenced blocks, code spans and links, in the range `body` of `text`.
pub fn find_paths_in_prose(text: &str, body: Range<usize>) -> Vec<PathWord> {
    let (mut runs, mut markup_depth) = (Vec::<Range<usize>>::new(), 0_usize);
    visit_events(&text[..body.end], body.start, &mut |event, range| {
        match event {
            Event::Start(Tag::Link { .. } | Tag::Image { .. } | Tag::CodeBlock(CodeBlockKind::Fenced(_))) => {
                markup_depth += 1
            }
            Event::End(TagEnd::Link | TagEnd::Image | TagEnd::CodeBlock) => {
                markup_depth = markup_depth.saturating_sub(1)
            }
            // The parser splits text at every character that could start markup.
            Event::Text(_) if markup_depth == 0 => match runs.last_mut().filter(|run| run.end == range.start) {
                Some(run) => run.end = range.end,
                None => runs.push(range),
            },
            _ => {}
        }
    });
    let words =
        runs.into_iter().flat_map(|run| text[run].split(|c: char| c.is_whitespace() || "\"'()“”‘’".contains(c)));
    let paths = words.map(|word| word.trim_end_matches(['.', ',', ':', ';', '!', '?']));
    paths
        .filter(|path| path.trim_start_matches("./").contains('/'))
        .filter_map(|path| PathWord::from_word(text, path))
        .collect()
}

/// The ranges of the code blocks of `text`, in order.
pub fn find_code_blocks(text: &str) -> Vec<Range<usize>> {
    let mut blocks = Vec::new();
    visit_events(text, 0, &mut |event, range| {
        blocks.extend(matches!(event, Event::Start(Tag::CodeBlock(_))).then_some(range))
    });
    blocks
}

/// The text of the paragraph with which `text` starts, on one line and without markup other than code spans.
pub fn find_first_paragraph(text: &str) -> Option<String> {
    let (mut words, mut is_complete) = (String::new(), false);
    visit_events(text, 0, &mut |event, range| match event {
        _ if is_complete => {}
        Event::Text(text) => words.push_str(&text),
        Event::Code(_) => words.push_str(&text[range]),
        Event::SoftBreak | Event::HardBreak => words.push(' '),
        Event::End(TagEnd::Paragraph) => is_complete = !words.is_empty(),
        Event::Start(Tag::CodeBlock(_) | Tag::List(_) | Tag::Table(_) | Tag::Heading { .. }) => is_complete = true,
        _ => {}
    });
    (!words.is_empty()).then(|| words.split_whitespace().collect::<Vec<_>>().join(" "))
}

/// The ranges of the `markdown` code blocks of `text` as their author meant them. CommonMark ends such a block at the
/// closing fence of a block nested in it, and reads the rest of the sample as ordinary text.
pub fn find_markdown_samples(text: &str) -> Vec<Range<usize>> {
    let (mut samples, mut start, mut depth, mut offset) = (Vec::new(), 0, 0, 0);
    for line in text.split_inclusive('\n') {
        match line.trim().strip_prefix("```").filter(|info| !info.contains('`')).map(str::trim) {
            Some("markdown" | "md") if depth == 0 => (start, depth) = (offset, 1),
            Some("") if depth > 0 => {
                depth -= 1;
                samples.extend((depth == 0).then_some(start..offset));
            }
            Some(_) if depth > 0 => depth += 1,
            _ => {}
        }
        offset += line.len();
    }
    samples
}
