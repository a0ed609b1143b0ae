//! A single pass over a Markdown text that collects what linking needs.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Tag, TagEnd};

use crate::events::visit_events;
use crate::heading::TitleBuilder;
use crate::reference::{find_attribute_values, find_target_range};
use crate::section::Elements;
use crate::tag::parse_tag_name;
use crate::text::{get_line_range, trim_range};
use crate::tracked_copy::{self, Marker, TrackedCopy};
use crate::{
    Code, Directive, Edit, Footnote, FrontMatter, Heading, Link, Markdown, Reference, SyntaxError, get_line_prefix,
};

const SHELLS: [&str; 14] =
    ["", "!", "sh", "bash", "zsh", "fish", "shell", "console", "terminal", "powershell", "pwsh", "ps1", "bat", "cmd"];

impl Markdown {
    /// Parses a file, skipping its front matter.
    pub fn parse_file(text: &str) -> Self {
        Self::parse_body(text, FrontMatter::find_body_start(text))
    }

    /// Parses `text` from the offset `start`.
    pub fn parse_body(text: &str, start: usize) -> Self {
        let mut reader =
            Reader { text, outline: Self { body: start..text.len(), ..Self::default() }, ..Reader::default() };
        for definition in visit_events(text, start, &mut |event, range| reader.handle_event(event, range)) {
            reader.handle_link_definition(definition.range, &definition.target);
        }
        reader.into_outline()
    }
}

#[derive(Default)]
struct Reader<'a> {
    text: &'a str,
    outline: Markdown,
    /// How many lists, quotes and footnotes are open.
    depth: usize,
    /// Where the last inline event ended, which is where the text of a link ends.
    inline_end: usize,
    links: Vec<(LinkType, String, String)>,
    /// The title of the open heading.
    title: Option<TitleBuilder>,
    elements: Elements<'a>,
    fence: Fence,
    /// The opening marker of the tracked copy being read, and its depth.
    copy: Option<(Range<usize>, usize, tracked_copy::Fields)>,
}

#[derive(Default)]
enum Fence {
    #[default]
    Outside,
    Link(String),
    Shell,
    Other,
}

impl Reader<'_> {
    fn handle_event(&mut self, event: Event, range: Range<usize>) {
        let end = if matches!(event, Event::Start(_)) { range.start } else { range.end };
        if let Some(title) = &mut self.title {
            title.push_event(&event);
        }
        match event {
            Event::Text(words) => self.handle_text(&words, range),
            Event::Code(_) => {
                let ticks = self.text[range.clone()].bytes().take_while(|&byte| byte == b'`').count();
                let inside = trim_range(self.text, range.start + ticks..(range.end - ticks).max(range.start + ticks));
                self.outline.code.push(Code { range: inside, is_span: true });
            }
            Event::Start(Tag::Item | Tag::BlockQuote(_)) => self.depth += 1,
            Event::End(TagEnd::Item | TagEnd::BlockQuote(_) | TagEnd::FootnoteDefinition) => self.depth -= 1,
            Event::Start(Tag::FootnoteDefinition(label)) => {
                self.depth += 1;
                let range = trim_range(self.text, range);
                self.outline.footnote_definitions.push(Footnote { label: label.to_lowercase(), range });
            }
            Event::FootnoteReference(label) => {
                self.outline.footnote_uses.push(Footnote { label: label.to_lowercase(), range })
            }
            Event::Start(Tag::Heading { .. }) => self.title = Some(TitleBuilder::default()),
            Event::End(TagEnd::Heading(level)) => self.end_heading(level as usize, trim_range(self.text, range)),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                self.fence = match info.split_whitespace().next().unwrap_or_default() {
                    "link" if info.trim() == "link" => Fence::Link(String::new()),
                    language if SHELLS.iter().any(|shell| language.eq_ignore_ascii_case(shell)) => Fence::Shell,
                    _ => Fence::Other,
                };
                self.outline.shell_blocks.extend(matches!(self.fence, Fence::Shell).then_some(range));
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) => self.outline.shell_blocks.push(range),
            Event::End(TagEnd::CodeBlock) => self.end_fence(trim_range(self.text, range)),
            Event::Start(
                Tag::Link { link_type, dest_url, title, .. } | Tag::Image { link_type, dest_url, title, .. },
            ) => {
                self.links.push((link_type, dest_url.into_string(), title.into_string()));
            }
            Event::End(TagEnd::Link | TagEnd::Image) => self.end_link(range),
            Event::Start(Tag::HtmlBlock) => self.handle_html_block(trim_range(self.text, range)),
            Event::End(TagEnd::TableRow) => self.handle_surplus_cells(range.end),
            Event::InlineHtml(_) => self.handle_inline_html(range),
            _ => {}
        }
        self.inline_end = end;
    }

    fn handle_text(&mut self, words: &str, range: Range<usize>) {
        match &mut self.fence {
            Fence::Link(yaml) => yaml.push_str(words),
            Fence::Shell => self.outline.code.push(Code { range, is_span: false }),
            Fence::Outside | Fence::Other => {}
        }
    }

    fn end_heading(&mut self, level: usize, range: Range<usize>) {
        let headings = if self.copy.is_some() { &mut self.outline.copied_headings } else { &mut self.outline.headings };
        headings.extend(self.title.take().map(|title| Heading {
            level,
            range,
            nested: self.depth > 0,
            ..title.into_heading()
        }));
    }

    fn end_fence(&mut self, range: Range<usize>) {
        let fence = std::mem::take(&mut self.fence);
        if matches!(fence, Fence::Outside) {
            return;
        }
        let block = &self.text[range.clone()];
        let mark = if block.starts_with('~') { '~' } else { '`' };
        let opener = &block[..block.len() - block.trim_start_matches(mark).len()];
        let last_line = block.rsplit_once('\n').map_or_default(|(_, line)| line.trim_start_matches([' ', '\t', '>']));
        let is_closed = last_line.starts_with(opener) && last_line.trim_start_matches(mark).is_empty();
        if !is_closed && self.depth == 0 {
            self.outline.missing_closer = Some(opener.to_owned());
        }
        if let Fence::Link(yaml) = fence
            && self.copy.is_none()
        {
            let link = if is_closed {
                Link::parse_yaml(&yaml)
            } else {
                Err(SyntaxError::new(0..0, "the link block is never closed")
                    .with_hint(format!("end it with a {opener} line")))
            };
            self.push_directive(range, link, None);
        }
    }

    fn push_directive(&mut self, range: Range<usize>, link: Result<Link, SyntaxError>, copy: Option<TrackedCopy>) {
        let link = link.map_err(|error| SyntaxError { range: range.clone(), ..error });
        self.outline.directives.push(Directive { range, link, copy });
    }

    fn end_link(&mut self, range: Range<usize>) {
        let Some((kind, target, title)) = self.links.pop() else { return };
        let from = self.inline_end.clamp(range.start, range.end);
        let Some(bracket) = self.text[from..range.end].find(']').map(|at| from + at) else { return };
        match kind {
            LinkType::Inline if self.text[bracket..].starts_with("](") => {
                self.outline
                    .references
                    .extend(Reference::from_local_target(find_target_range(self.text, bracket + 2), &target));
            }
            LinkType::Reference | LinkType::Collapsed | LinkType::Shortcut => {
                let suffix =
                    if kind == LinkType::Collapsed && self.text[range.end..].starts_with("[]") { 2 } else { 0 };
                let target = if target.contains([' ', '(', ')']) { format!("<{target}>") } else { target };
                let title = match title.replace('\\', "\\\\").replace('"', "\\\"").replace('|', "\\|") {
                    title if title.is_empty() => title,
                    title => format!(" \"{title}\""),
                };
                self.outline.inlining.push(Edit::new(bracket + 1..range.end + suffix, format!("({target}{title})")));
            }
            _ => {}
        }
    }

    fn handle_link_definition(&mut self, range: Range<usize>, target: &str) {
        if let Some(colon) = self.text[range.clone()].find("]:") {
            self.outline
                .references
                .extend(Reference::from_local_target(find_target_range(self.text, range.start + colon + 2), target));
        }
        self.outline.inlining.push(Edit::new(trim_range(self.text, range), ""));
    }

    fn handle_inline_html(&mut self, range: Range<usize>) {
        if self.copy.is_none() && tracked_copy::parse_marker(&self.text[range.clone()]).is_some() {
            let error = SyntaxError::new(0..0, "this marker of a tracked copy is inside a line or a paragraph");
            return self.push_directive(
                range,
                Err(error.with_hint("put it on a line of its own, after a blank line")),
                None,
            );
        }
        self.handle_html(range);
    }

    /// The parser drops the text after the last column of a table row, which may be the marker of a condition.
    fn handle_surplus_cells(&mut self, row_end: usize) {
        let start = self.inline_end.min(row_end);
        for offset in memchr::memmem::find_iter(&self.text.as_bytes()[start..row_end], b"<!--") {
            self.handle_html(start + offset..row_end);
        }
    }

    fn handle_html(&mut self, range: Range<usize>) {
        let text = self.text;
        if let Some(comment) = text[range.clone()].strip_prefix("<!--") {
            if self.copy.is_none() {
                self.outline.conditions.add_comment(text, range.clone());
            }
            if comment.trim_start().starts_with("sklink:") {
                self.outline
                    .pragmas
                    .push(range.start..range.end - comment.split_once("-->").map_or(0, |(_, after)| after.len()));
            }
            return;
        }
        for value in ["src", "href"].into_iter().flat_map(|name| find_attribute_values(text, range.clone(), name)) {
            self.outline.references.extend(Reference::from_local_target(value.clone(), &text[value]));
        }
        let ids = ["id", "name"].into_iter().flat_map(|name| find_attribute_values(text, range.clone(), name));
        self.outline.html_ids.extend(ids.map(|value| text[value].to_lowercase()));
    }

    fn handle_html_block(&mut self, range: Range<usize>) {
        match tracked_copy::parse_marker(&self.text[range.clone()]) {
            None => {
                if self.depth == 0 {
                    self.outline.missing_closer =
                        find_missing_html_closer(&self.text[range.clone()]).map(str::to_owned);
                }
                if self.copy.is_none() {
                    self.elements.add_line(&self.text[range.clone()], get_line_range(self.text, range.start).start);
                }
                self.handle_html(range);
            }
            Some(Marker::Open(fields)) => {
                self.report_unclosed_copy();
                self.copy = Some((range, self.depth, fields));
            }
            Some(Marker::Close) => match self.copy.take() {
                Some((opener, depth, Ok((link, synced_hash)))) if depth == self.depth => {
                    let prefix = get_line_prefix(self.text, opener.start);
                    let inside = &self.text[opener.end..get_line_range(self.text, range.start).start.max(opener.end)];
                    let bare = |line| {
                        str::strip_prefix(line, &prefix).or(str::strip_prefix(line, prefix.trim_end())).unwrap_or(line)
                    };
                    let text = inside.lines().map(bare).collect::<Vec<_>>().join("\n");
                    let copy = TrackedCopy::new(opener.clone(), range.start, synced_hash, &text);
                    self.push_directive(opener.start..range.end, Ok(link), Some(copy));
                }
                Some((opener, _, fields)) => {
                    let mismatch = SyntaxError::new(
                        0..0,
                        "the two markers of this tracked copy are not in the same list or quote",
                    );
                    self.push_directive(
                        opener,
                        fields.and(Err(mismatch.with_hint("give both the same indentation"))),
                        None,
                    );
                }
                None => {
                    let error = SyntaxError::new(0..0, "this marker closes no tracked copy");
                    self.push_directive(
                        range,
                        Err(error.with_hint("restore the opening marker, or remove this one")),
                        None,
                    );
                }
            },
        }
    }

    fn report_unclosed_copy(&mut self) {
        if let Some((opener, ..)) = self.copy.take() {
            let error = SyntaxError::new(0..0, "the tracked copy is never closed");
            self.push_directive(opener, Err(error.with_hint(format!("end it with `{}`", tracked_copy::CLOSE))), None);
        }
    }

    fn into_outline(mut self) -> Markdown {
        self.report_unclosed_copy();
        self.outline.conditions.check_nesting();
        self.outline.index_sections(self.elements);
        for heading in &mut self.outline.headings {
            let section = heading.range.start..heading.section_end;
            heading.section_end = self.outline.conditions.exclude_unmatched_markers(self.text, section);
        }
        self.outline.references.sort_by_key(|reference| reference.range.start);
        self.outline.inlining.sort_by_key(|edit| edit.range.start);
        // Every file's outline stays in memory.
        self.outline.headings.shrink_to_fit();
        self.outline.references.shrink_to_fit();
        self.outline.code.shrink_to_fit();
        self.outline
    }
}

/// The terminator that `block` lacks, if it is of a kind that only its terminator ends.
fn find_missing_html_closer(block: &str) -> Option<&'static str> {
    let is_preformatted = parse_tag_name(block).is_some_and(|name| name.eq_ignore_ascii_case("pre"));
    let others = [("<!--", "-->"), ("<?", "?>"), ("<![CDATA[", "]]>"), ("<!", ">")];
    let other = others.into_iter().find(|(opener, _)| block.starts_with(opener)).map(|(_, closer)| closer);
    is_preformatted.then_some("</pre>").or(other).filter(|closer| !block.contains(closer))
}
