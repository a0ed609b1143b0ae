//! Headings: their titles, and edits that change their level.

use std::collections::HashSet;
use std::ops::Range;

use pulldown_cmark::Event;

use crate::Edit;
use crate::tag::{TagKind, parse_tag};
use crate::text::{get_line_range, trim_range};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Heading {
    pub level: usize,
    /// The heading's text without markup. A placeholder such as `<tag>` is text.
    pub title: String,
    pub range: Range<usize>,
    /// It is in a list or a quote, or indented under a tag, and so opens no section.
    pub nested: bool,
    /// `title` without its placeholders, if it has any.
    pub(crate) rendered_title: Option<Box<str>>,
    /// The index of the heading whose section contains this heading's section.
    pub(crate) parent: Option<usize>,
    pub(crate) section_end: usize,
}

/// Builds a title from the inline events of a heading.
#[derive(Default)]
pub(crate) struct TitleBuilder {
    text: String,
    /// Each inline tag, with its offset in `text`.
    tags: Vec<(usize, String)>,
}

impl TitleBuilder {
    pub(crate) fn push_event(&mut self, event: &Event) {
        match event {
            Event::Text(text) | Event::Code(text) => self.text.push_str(text),
            Event::SoftBreak | Event::HardBreak => self.text.push(' '),
            Event::InlineHtml(html) => self.tags.push((self.text.len(), html.to_string())),
            _ => {}
        }
    }

    /// A heading that has only its title set.
    pub(crate) fn into_heading(self) -> Heading {
        let tags = || self.tags.iter().filter_map(|(offset, html)| Some((*offset, parse_tag(html)?)));
        let closed: HashSet<_> =
            tags().filter(|(_, tag)| tag.kind == TagKind::Closing).map(|(_, tag)| tag.name).collect();
        let placeholders: Vec<_> = tags()
            .filter(|(_, tag)| tag.kind == TagKind::Opening && !tag.source.contains('='))
            .filter(|(_, tag)| tag.name != "br" && !closed.contains(tag.name))
            .collect();
        if placeholders.is_empty() {
            return Heading { title: self.text, ..Heading::default() };
        }
        let (mut title, mut cursor) = (String::new(), 0);
        for (offset, tag) in placeholders {
            title.extend([&self.text[cursor..offset], tag.source]);
            cursor = offset;
        }
        title.push_str(&self.text[cursor..]);
        Heading { title, rendered_title: Some(self.text.into()), ..Heading::default() }
    }
}

impl Heading {
    /// The title as a browser displays it: a placeholder is an unknown element there.
    pub fn get_rendered_title(&self) -> &str {
        self.rendered_title.as_deref().unwrap_or(&self.title)
    }

    /// The range of the heading's content, with inline markup but without the hashes or the underline.
    pub fn get_content_range(&self, text: &str) -> Range<usize> {
        let (start, last_line) = (self.range.start, get_line_range(text, self.range.end).start);
        if last_line > start {
            return trim_range(text, start..last_line);
        }
        let words = &text[start + self.level..self.range.end];
        let open = Some(words.trim_end_matches('#')).filter(|open| open.ends_with([' ', '\t'])).unwrap_or(words);
        trim_range(text, start + self.level..start + self.level + open.len())
    }

    /// The edits that set this heading's level to `level`, clamped to 1..=6.
    pub fn build_level_edits(&self, text: &str, level: usize) -> Vec<Edit> {
        let (start, hashes) = (self.range.start, "#".repeat(level.clamp(1, 6)));
        let last_line = get_line_range(text, self.range.end).start;
        if level == self.level {
            Vec::new()
        } else if last_line <= start {
            vec![Edit::new(start..start + self.level, hashes)]
        } else {
            // An underlined heading has two levels only, and may run over several lines.
            let words = text[start..last_line].trim_ascii_end();
            let joins = words.match_indices(['\r', '\n']).map(|(at, _)| {
                let next_line = words[at..].trim_start_matches(['\r', '\n', ' ', '\t', '>']);
                Edit::new(start + at..start + words.len() - next_line.len(), " ")
            });
            // Hashes at the end of the line are dropped, so the title's own need some after them.
            let closing = if words.ends_with('#') { " #" } else { "" };
            let ends = [Edit::new(start..start, hashes + " "), Edit::new(start + words.len()..self.range.end, closing)];
            joins.chain(ends).collect()
        }
    }
}
