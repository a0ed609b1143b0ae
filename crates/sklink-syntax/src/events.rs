//! The Markdown parser, adapted so that text inside HTML and XML-style tags is Markdown like any other text.
//!
//! CommonMark treats everything from a tag to the next blank line as raw HTML, but an agent reads that text. The parser
//! therefore gets a copy of the same length in which those tags are masked, and its events get the original text back.
//! A line that contains only tags is an HTML block of its own. Comments and `<pre>` elements stay raw.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::tag::{parse_tag_line, parse_tag_name};

/// The dialect: CommonMark, with GitHub's tables and footnotes.
pub(crate) const OPTIONS: Options = Options::ENABLE_TABLES.union(Options::ENABLE_FOOTNOTES);

/// Text that is indented under more levels of tags is an indented code block. Each level is parsed once more.
const MAX_INDENTATION_DEPTH: usize = 32;

type Visitor<'a> = dyn FnMut(Event, Range<usize>) + 'a;

/// A link reference definition, for which the parser emits no event.
pub(crate) struct LinkDefinition {
    pub(crate) range: Range<usize>,
    pub(crate) target: String,
}

/// Calls `visit` with each event of `text[start..]` and its range in `text`. Indented text after a line of tags is
/// reported as a block quote: a container whose lines have a prefix.
pub(crate) fn visit_events(text: &str, start: usize, visit: &mut Visitor) -> Vec<LinkDefinition> {
    let add_start = |range: Range<usize>| start + range.start..start + range.end;
    let mut definitions = visit_at_depth(&text[start..], 0, &mut |event, range| visit(event, add_start(range)));
    definitions.iter_mut().for_each(|definition| definition.range = add_start(definition.range.clone()));
    definitions
}

fn visit_at_depth(text: &str, depth: usize, visit: &mut Visitor) -> Vec<LinkDefinition> {
    let masked = mask_tags(text);
    let mut events = Parser::new_ext(&masked, OPTIONS).into_offset_iter();
    let definitions = events.reference_definitions().iter();
    let mut definitions: Vec<_> =
        definitions.map(|(_, it)| LinkDefinition { range: it.span.clone(), target: it.dest.to_string() }).collect();
    let is_masked =
        |range: &Range<usize>| matches!(masked, Cow::Owned(_)) && masked[range.clone()] != text[range.clone()];

    let mut follows_tag = depth > 0;
    let mut is_in_code_block = false;
    while let Some((event, range)) = events.next() {
        let is_tag_content = std::mem::take(&mut follows_tag);
        let source = || &text[range.clone()];
        let event = match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Indented))
                if is_tag_content && depth < MAX_INDENTATION_DEPTH =>
            {
                let mut block = DedentedBlock::default();
                while let Some((Event::Text(line), range)) = events.next() {
                    block.push_segment(if is_masked(&range) { &text[range.clone()] } else { &line }, range);
                }
                visit(Event::Start(Tag::BlockQuote(None)), range.clone());
                let nested =
                    visit_at_depth(&block.text, depth + 1, &mut |event, range| visit(event, block.map_range(range)));
                definitions
                    .extend(nested.into_iter().map(|it| LinkDefinition { range: block.map_range(it.range), ..it }));
                Event::End(TagEnd::BlockQuote(None))
            }
            Event::Rule if is_masked(&range) => {
                follows_tag = true;
                visit(Event::Start(Tag::HtmlBlock), range.clone());
                visit(Event::Html(source().into()), range.clone());
                Event::End(TagEnd::HtmlBlock)
            }
            Event::Start(Tag::CodeBlock(_)) | Event::End(TagEnd::CodeBlock) => {
                is_in_code_block = matches!(event, Event::Start(_));
                event
            }
            // An indented line of tags continues a paragraph.
            Event::Text(_) if is_masked(&range) && !is_in_code_block && parse_tag_line(source()).is_some() => {
                Event::InlineHtml(source().into())
            }
            Event::Text(_) if is_masked(&range) => Event::Text(source().into()),
            Event::Html(_) if is_masked(&range) => Event::Html(source().into()),
            Event::InlineHtml(_) if is_masked(&range) => Event::InlineHtml(source().into()),
            Event::Code(_) if is_masked(&range) => Event::Code(source().trim_matches('`').into()),
            _ => event,
        };
        visit(event, range);
    }
    definitions
}

/// Replaces each tag that would start an HTML block, and keeps every offset.
fn mask_tags(text: &str) -> Cow<'_, str> {
    let mut masked = Cow::Borrowed(text);
    for start in memchr::memchr_iter(b'<', text.as_bytes()).filter(|&start| is_first_on_line(text, start)) {
        let length = memchr::memchr2(b'\n', b'\r', &text.as_bytes()[start..]).unwrap_or(text.len() - start);
        if let Some(mask) = create_mask(text[start..start + length].trim_ascii_end()) {
            masked.to_mut().replace_range(start..start + mask.len(), &mask);
        }
    }
    masked
}

/// Whether only indentation, quote markers and list markers precede `offset` on its line.
fn is_first_on_line(text: &str, offset: usize) -> bool {
    let above = text[..offset].trim_end_matches(|c: char| c.is_ascii_digit() || " \t>-+*.)".contains(c));
    let prefix = &text[above.len()..offset];
    let is_marker = |word: &str| {
        let number = word.strip_suffix(['.', ')']).unwrap_or_default();
        matches!(word, "" | "-" | "+" | "*") || !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit())
    };
    (above.is_empty() || above.ends_with(['\n', '\r']))
        && (prefix.is_empty() || prefix.ends_with([' ', '\t', '>']))
        && prefix.split([' ', '\t', '>']).all(is_marker)
}

/// The replacement for a prefix of `line`, which starts with `<`.
fn create_mask(line: &str) -> Option<String> {
    if line.starts_with("<!--") {
        // An inline tag in place of the comment makes the rest of the line a paragraph. It still ends an open comment.
        let length = line.find("-->")? + "-->".len();
        return (length < line.len()).then(|| format!("<{}-->", "x".repeat(length - "<-->".len())));
    }
    let is_raw = |name: &str| name.eq_ignore_ascii_case("pre");
    let name = parse_tag_name(line).filter(|name| !is_raw(name))?;
    if !line.contains("-->") && parse_tag_line(line).is_some_and(|tags| !tags.iter().any(|tag| is_raw(tag.name))) {
        // A thematic break: a block of one line that interrupts a paragraph and underlines no heading.
        return Some("_".repeat(line.len()));
    }
    // No block-level element's name starts with `x`.
    name.is_ascii().then(|| if line.starts_with("</") { "</x" } else { "<x" }.to_owned())
}

/// The lines of an indented block without their indentation.
#[derive(Default)]
struct DedentedBlock {
    text: String,
    /// The offset of each piece in `text`, and its range in the source.
    pieces: Vec<(usize, Range<usize>)>,
}

impl DedentedBlock {
    fn push_segment(&mut self, piece: &str, source_range: Range<usize>) {
        self.pieces.push((self.text.len(), source_range));
        self.text.push_str(piece);
    }

    /// The source range of `range`, a range of `text`.
    fn map_range(&self, range: Range<usize>) -> Range<usize> {
        // `offset` is mapped through the piece that contains the byte at `byte_offset`.
        let map_offset = |offset: usize, byte_offset: usize| {
            let (start, source) = &self.pieces[self.pieces.partition_point(|(start, _)| *start <= byte_offset) - 1];
            (source.start + offset - start).min(source.end)
        };
        map_offset(range.start, range.start)..map_offset(range.end, range.end.saturating_sub(1).max(range.start))
    }
}
