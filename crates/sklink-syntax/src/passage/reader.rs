//! Turns the Markdown parser's events into passages and their normalised text.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Tag, TagEnd};
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Passage, PassageKind, Passages, is_unspaced_script};
use crate::FrontMatter;
use crate::events::visit_events;

/// Lists nested deeper than this count as words of the item around them, which keeps hashing linear.
const MAX_DEPTH: usize = 24;

impl Passages {
    /// Parses a whole file. Front matter, link blocks and tracked-copy markers are not passages.
    pub fn parse_file(text: &str) -> Self {
        let start = FrontMatter::find_body_start(text);
        let mut reader = Reader { text, words: String::with_capacity(text.len() - start), ..Reader::default() };
        visit_events(text, start, &mut |event, span| reader.handle_event(event, span));
        reader.into_passages()
    }
}

#[derive(Default)]
struct Reader<'a> {
    text: &'a str,
    words: String,
    all: Vec<Passage>,
    open: Vec<usize>,
    /// Blocks that were opened past `MAX_DEPTH` and have no passage.
    overflow_depth: usize,
    /// The items of a tight list contain text with no paragraph around it.
    in_bare_text: bool,
    in_leaf: bool,
    in_link_block: bool,
    /// The accumulated text of the open code block, which the parser emits in several events.
    code: Option<String>,
    has_links: bool,
    destinations: Vec<Option<String>>,
}

impl Reader<'_> {
    fn handle_event(&mut self, event: Event, span: Range<usize>) {
        if self.in_link_block {
            self.in_link_block = !matches!(event, Event::End(TagEnd::CodeBlock));
            return;
        }
        match event {
            Event::Start(tag) => self.handle_start_tag(tag, span),
            Event::End(tag) => self.handle_end_tag(tag, span),
            Event::Text(text) if let Some(code) = &mut self.code => code.push_str(&text),
            Event::Rule => self.end_bare_text(),
            Event::Html(line) if is_copy_marker(&line) => self.skip_marker_line(span.end),
            inline => {
                self.extend_inline_span(span);
                match inline {
                    Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => self.push_text(&text),
                    Event::Code(code) => self.push_parts(["`", &code, "`"]),
                    Event::FootnoteReference(label) => self.push_parts(["[^", &label, "]"]),
                    _ => self.push_word_separator(),
                }
            }
        }
    }

    fn handle_start_tag(&mut self, tag: Tag, span: Range<usize>) {
        match tag {
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) if info.trim() == "link" => {
                self.end_bare_text();
                (self.in_link_block, self.has_links) = (true, true);
            }
            Tag::Paragraph | Tag::HtmlBlock => self.open_leaf(PassageKind::Prose, span),
            Tag::Heading { .. } => self.open_leaf(PassageKind::Heading, span),
            Tag::CodeBlock(_) => {
                self.open_leaf(PassageKind::Code, span);
                self.code = Some(String::new());
            }
            Tag::TableHead | Tag::TableRow => self.open_leaf(PassageKind::Row, span),
            Tag::List(_) => self.open_passage(PassageKind::List, span),
            Tag::Table(_) => self.open_passage(PassageKind::Table, span),
            Tag::Item => self.open_passage(PassageKind::Prose, self.skip_list_marker(span)),
            Tag::TableCell => self.push_text("| "),
            Tag::BlockQuote(_) | Tag::FootnoteDefinition(_) => self.end_bare_text(),
            Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. } => {
                self.extend_inline_span(span);
                let labelled = !matches!(link_type, LinkType::Autolink | LinkType::Email);
                if labelled {
                    self.push_text("[");
                }
                self.destinations.push(labelled.then(|| dest_url.into_string()));
            }
            _ => self.extend_inline_span(span),
        }
    }

    fn handle_end_tag(&mut self, tag: TagEnd, span: Range<usize>) {
        match tag {
            TagEnd::TableHead | TagEnd::TableRow => {
                self.push_text("|");
                self.close_passage();
            }
            TagEnd::Paragraph | TagEnd::HtmlBlock | TagEnd::Heading(_) => self.close_passage(),
            TagEnd::CodeBlock => {
                let code = self.code.take().unwrap_or_default();
                self.push_code(&code);
                self.close_passage();
            }
            TagEnd::List(_) | TagEnd::Table | TagEnd::Item => {
                self.end_bare_text();
                self.close_passage();
            }
            TagEnd::TableCell => self.push_word_separator(),
            TagEnd::BlockQuote(_) | TagEnd::FootnoteDefinition => self.end_bare_text(),
            TagEnd::Link | TagEnd::Image => {
                if let Some(Some(destination)) = self.destinations.pop() {
                    self.push_parts(["](", &destination, ")"]);
                }
            }
            _ => self.extend_inline_span(span),
        }
    }

    /// An item's span without its bullet or number.
    fn skip_list_marker(&self, span: Range<usize>) -> Range<usize> {
        let item = self.text[span.clone()].trim_start_matches([' ', '\t', '>', '\r', '\n']);
        let item = item.trim_start_matches(|c: char| c.is_ascii_digit());
        let item = item.strip_prefix(['-', '*', '+', '.', ')']).unwrap_or(item);
        span.end - item.trim_start().len()..span.end
    }

    fn extend_inline_span(&mut self, span: Range<usize>) {
        if !self.in_leaf {
            // An escaped character's span leaves out its backslash.
            let start = span.start - usize::from(self.text[..span.start].ends_with('\\'));
            self.open_leaf(PassageKind::Prose, start..span.end);
            self.in_bare_text = true;
        } else if let (true, 0, Some(&index)) = (self.in_bare_text, self.overflow_depth, self.open.last()) {
            let end = &mut self.all[index].span.end;
            *end = (*end).max(span.end as u32);
        }
    }

    fn end_bare_text(&mut self) {
        if std::mem::take(&mut self.in_bare_text) {
            self.close_passage();
        }
    }

    fn open_leaf(&mut self, kind: PassageKind, span: Range<usize>) {
        self.open_passage(kind, span);
        self.in_leaf = true;
    }

    fn open_passage(&mut self, kind: PassageKind, span: Range<usize>) {
        self.end_bare_text();
        if !self.words.is_empty() && !self.words.ends_with(' ') {
            self.words.push(' ');
        }
        if self.open.len() == MAX_DEPTH {
            self.overflow_depth += 1;
            return;
        }
        let (at, parent) = (self.words.len() as u32, self.open.last().map(|&index| index as u32));
        self.open.push(self.all.len());
        let span = span.start as u32..span.end as u32;
        self.all.push(Passage { kind, hash: 0, start_line: 0, end_line: 0, span, words: at..at, parent, after: 0 });
    }

    fn close_passage(&mut self) {
        self.in_leaf = false;
        if self.overflow_depth > 0 {
            self.overflow_depth -= 1;
            return;
        }
        let Some(index) = self.open.pop() else { return };
        let start = self.all[index].words.start as usize;
        let words = self.words[start..].trim_end_matches(' ');
        if words.is_empty() {
            return self.all.truncate(index);
        }
        // A container's own span runs on over blank lines and quote marks; its last block ends where its text does.
        let inner_end = self.all[index + 1..].iter().map(|inner| inner.span.end).max();
        if self.all.len() == index + 2 && self.all[index].kind == PassageKind::Prose {
            // An item that is one block is that block.
            self.all[index].kind = self.all[index + 1].kind;
            self.all.pop();
        }
        let after = self.all.len() as u32;
        let passage = &mut self.all[index];
        // A list of one item must not equal the item: adding a step changes only the list.
        let seed = u64::from(matches!(passage.kind, PassageKind::List | PassageKind::Table));
        passage.hash = xxh3_64_with_seed(words.as_bytes(), seed);
        passage.words.end = (start + words.len()) as u32;
        passage.after = after;
        let end = inner_end.filter(|_| passage.kind != PassageKind::Table || after as usize > index + 2);
        let written = &self.text[passage.span.start as usize..end.unwrap_or(passage.span.end) as usize];
        passage.span.start += (written.len() - written.trim_start().len()) as u32;
        passage.span.end = passage.span.start + written.trim().len() as u32;
    }

    /// Excludes a marker line from the HTML block that contains it.
    fn skip_marker_line(&mut self, line_end: usize) {
        self.has_links = true;
        let Some(&index) = self.open.last().filter(|_| self.overflow_depth == 0) else { return };
        let block_end = self.all[index].span.end as usize;
        let line_start = self.text[..line_end].trim_end().rfind('\n').unwrap_or(0);
        self.all[index].span.end = self.all[index].span.start.max(line_start as u32);
        self.close_passage();
        self.open_leaf(PassageKind::Prose, line_end.min(block_end)..block_end);
    }

    /// Indentation is significant in YAML and Python. An arrow encodes each indent or dedent, regardless of its width.
    fn push_code(&mut self, code: &str) {
        let (mut levels, mut brackets, mut is_wrapped) = (Vec::new(), 0usize, false);
        for line in code.lines().filter(|line| !line.trim().is_empty()) {
            if !is_wrapped {
                self.push_indent_change(line.chars().take_while(|c| c.is_whitespace()).count(), &mut levels);
            }
            self.push_text(line);
            self.push_word_separator();
            let count = |kinds: &[u8]| line.bytes().filter(|byte| kinds.contains(byte)).count();
            brackets = (brackets + count(b"([{")).saturating_sub(count(b")]}"));
            is_wrapped = brackets > 0 || line.ends_with('\\');
        }
    }

    fn push_indent_change(&mut self, indent: usize, levels: &mut Vec<usize>) {
        while levels.pop_if(|level| *level > indent).is_some() {
            self.push_text(" ← ");
        }
        if levels.last().is_some_and(|&level| level < indent) {
            self.push_text(" → ");
        }
        levels.extend((levels.last() != Some(&indent)).then_some(indent));
    }

    fn push_parts(&mut self, parts: [&str; 3]) {
        parts.into_iter().for_each(|part| self.push_text(part));
    }

    fn push_text(&mut self, text: &str) {
        // Pasted text often contains no-break spaces.
        if text.is_ascii() || !text.contains('\u{a0}') && is_nfc_quick(text.chars()) == IsNormalized::Yes {
            self.push_nfc_text(text);
        } else {
            self.push_nfc_text(&text.nfc().map(|c| if c == '\u{a0}' { ' ' } else { c }).collect::<String>());
        }
    }

    fn push_nfc_text(&mut self, mut text: &str) {
        while !text.is_empty() {
            let (plain, rest) = text.split_at(get_normalized_prefix_length(text.as_bytes()));
            if plain.starts_with(is_unspaced_script) && self.words.ends_with(' ') && self.is_inside_block() {
                self.words.pop();
            }
            self.words.push_str(plain);
            if !rest.is_empty() {
                self.push_word_separator();
            }
            text = rest.trim_ascii_start();
        }
    }

    fn is_inside_block(&self) -> bool {
        self.open.last().is_some_and(|&index| (self.all[index].words.start as usize) < self.words.len())
    }

    /// Ends a word. Wrapping may break a line after a hyphen, or anywhere in a script without spaces.
    fn push_word_separator(&mut self) {
        let joined = match self.words.as_bytes() {
            [] | [.., b' '] => true,
            [.., letter, b'-'] => letter.is_ascii_alphabetic(),
            _ => self.words.ends_with(is_unspaced_script),
        };
        if !joined {
            self.words.push(' ');
        }
    }

    fn into_passages(mut self) -> Passages {
        let bytes = self.text.as_bytes();
        let breaks = |range: Range<usize>| memchr::memchr_iter(b'\n', &bytes[range]).count() as u32;
        let (mut at, mut line) = (0, 1);
        for passage in &mut self.all {
            let span = passage.span();
            line = if span.start < at { line - breaks(span.start..at) } else { line + breaks(at..span.start) };
            at = span.start;
            (passage.start_line, passage.end_line) = (line, line + breaks(span));
        }
        self.all.shrink_to_fit();
        Passages { words: self.words, all: self.all, has_links: self.has_links }
    }
}

/// The length of the prefix that needs no change: words with single spaces between plain ASCII characters.
fn get_normalized_prefix_length(bytes: &[u8]) -> usize {
    const BLOCK: usize = 16;
    // Written without branches, so that a block takes a few vector instructions.
    let needs_change = |before: u8, byte: u8, after: u8| {
        let between_words =
            (byte == b' ') & (before > b' ') & (before < 0x80) & (before != b'-') & (after > b' ') & (after < 0x7f);
        ((byte == b' ') | (byte == b'\n') | (byte == b'\t') | (byte == b'\r') | (byte == 0x0c)) & !between_words
    };
    let at_byte = |at: usize| {
        let before = at.checked_sub(1).map_or(0, |before| bytes[before]);
        needs_change(before, bytes[at], bytes.get(at + 1).copied().unwrap_or(0))
    };
    if bytes.is_empty() || at_byte(0) {
        return 0;
    }
    let mut at = 1;
    while let Some(block) = bytes[at - 1..].first_chunk::<{ BLOCK + 2 }>() {
        if (0..BLOCK).fold(false, |found, i| found | needs_change(block[i], block[i + 1], block[i + 2])) {
            break;
        }
        at += BLOCK;
    }
    (at..bytes.len()).find(|&at| at_byte(at)).unwrap_or(bytes.len())
}

fn is_copy_marker(line: &str) -> bool {
    let comment = line.trim_start().strip_prefix("<!--").unwrap_or_default();
    comment.trim_start().trim_start_matches('/').starts_with("sklink:copy")
}
