//! The hashes that tracked-copy markers store. Their definitions must never change: a new one gets a new prefix.

use std::ops::Range;

use pulldown_cmark::{Alignment, Event, Options, Parser, Tag, TagEnd};
use xxhash_rust::xxh3::Xxh3;

use crate::name::to_nfc;

const VERSION_2_PREFIX: &str = "2:";

/// Hashes the words and the block structure of the Markdown `text`.
///
/// Line endings, wrapping, table padding and blank lines between blocks are not significant. Block boundaries, list and
/// quote nesting, and the line breaks and indentation of code are.
pub fn hash_text(text: &str) -> String {
    let text = to_nfc(text).replace("\r\n", "\n");
    let structure = Structure::parse(&text);
    let (mut hasher, mut cursor) = (Xxh3::new(), 0);
    for (offset, token) in &structure.tokens {
        let offset = cursor.max(*offset);
        hash_words(&mut hasher, &structure.words[cursor..offset]);
        hasher.update(format!("\0{token}\0").as_bytes());
        cursor = offset;
    }
    hash_words(&mut hasher, &structure.words[cursor..]);
    format!("{VERSION_2_PREFIX}{:010x}", hasher.digest() >> 24)
}

/// Whether `stored_hash`, of either version, is the hash of `text`.
pub(crate) fn matches_hash(text: &str, stored_hash: &str) -> bool {
    stored_hash == if stored_hash.starts_with(VERSION_2_PREFIX) { hash_text(text) } else { hash_text_version_1(text) }
}

fn hash_words(hasher: &mut Xxh3, text: &str) {
    for word in text.lines().flat_map(|line| line.trim_start_matches([' ', '\t', '>']).split_whitespace()) {
        hasher.update(word.as_bytes());
        hasher.update(b" ");
    }
}

struct Structure {
    /// The text, with the pipes and the delimiter row of each table replaced by spaces.
    words: String,
    /// A description of each leaf block, table cell and line of code, with its byte offset.
    tokens: Vec<(usize, String)>,
}

impl Structure {
    fn parse(text: &str) -> Self {
        let mut structure = Self { words: text.to_owned(), tokens: Vec::new() };
        let (mut containers, mut is_block_start, mut code) = (String::new(), true, None::<String>);
        let masked_text = mask_html(text);
        for (event, range) in Parser::new_ext(&masked_text, Options::ENABLE_TABLES).into_offset_iter() {
            match event {
                Event::Start(Tag::Item) => containers.push('-'),
                Event::Start(Tag::BlockQuote(_)) => containers.push('>'),
                Event::End(TagEnd::Item | TagEnd::BlockQuote(_)) => _ = containers.pop(),
                Event::Start(Tag::CodeBlock(_)) => code = Some(String::new()),
                Event::Text(_) if let Some(code) = &mut code => code.push_str(&text[range]),
                Event::End(TagEnd::CodeBlock) => {
                    let code = code.take().unwrap_or_default();
                    let lines: Vec<_> = code.lines().map(str::trim_end).collect();
                    structure.tokens.push((range.start, format!("{containers}code\n{}", lines.join("\n"))));
                }
                Event::Start(Tag::Table(alignments)) => {
                    let alignments = alignments.iter().map(|alignment| match alignment {
                        Alignment::None => '-',
                        Alignment::Left => '<',
                        Alignment::Center => '^',
                        Alignment::Right => '>',
                    });
                    structure.tokens.push((range.start, alignments.collect()));
                    structure.mask_table(range);
                }
                Event::Start(Tag::TableRow | Tag::TableHead) => structure.tokens.push((range.start, "row".into())),
                Event::Start(Tag::TableCell) => structure.tokens.push((range.start, "cell".into())),
                Event::Start(Tag::Paragraph | Tag::Heading { .. } | Tag::List(_))
                | Event::End(TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::List(_) | TagEnd::Table)
                | Event::End(TagEnd::TableRow | TagEnd::TableHead | TagEnd::TableCell) => {}
                _ => {
                    if std::mem::take(&mut is_block_start) {
                        structure.tokens.push((range.start, format!("{containers}text")));
                    }
                    // Wrapping never adds a tab or a second space to a code span.
                    if let Event::Code(code) = event
                        && (code.contains("  ") || code.contains('\t'))
                    {
                        structure.tokens.push((range.start, code.into_string()));
                    }
                    continue;
                }
            }
            is_block_start = true;
        }
        structure
    }

    fn mask_table(&mut self, table: Range<usize>) {
        let mask_row =
            |(index, row): (usize, &str)| row.replace(if index == 1 { &['|', '-', ':'][..] } else { &['|'] }, " ");
        let masked: String = self.words[table.clone()].split_inclusive('\n').enumerate().map(mask_row).collect();
        self.words.replace_range(table, &masked);
    }
}

/// Hides HTML from the parser, so that text between tags has structure too. Byte offsets are preserved.
fn mask_html(text: &str) -> String {
    let mask_line = |line: &str| {
        let content = line.trim_start_matches([' ', '\t', '>']).trim_end();
        let is_single_tag = content.strip_circumfix('<', '>').is_some_and(|name| !name.contains(['<', '>']));
        if is_single_tag { line.replacen(content, &" ".repeat(content.len()), 1) } else { line.replace('<', "(") }
    };
    text.split_inclusive('\n').map(mask_line).collect()
}

/// The hash of markers without a version prefix. It ignores nesting, and table padding is significant.
fn hash_text_version_1(text: &str) -> String {
    let mut hasher = Xxh3::new();
    let mut fence: Option<(&str, usize)> = None;
    for line in text.lines().map(str::trim_end) {
        let content = line.trim_start_matches([' ', '\t', '>']);
        let run = content.len() - content.trim_start_matches(['`', '~']).len();
        match fence {
            Some((opener, _)) if run == content.len() && content.starts_with(opener) => fence = None,
            Some((_, indent)) => {
                hasher.update(line.as_bytes().get(indent.min(line.len() - content.len())..).unwrap_or_default());
                hasher.update(b"\n");
                continue;
            }
            None if run >= 3 && !content[run..].contains('`') => {
                fence = Some((&content[..run], line.len() - content.len()))
            }
            None => {}
        }
        for word in content.split_whitespace() {
            hasher.update(to_nfc(word).as_bytes());
            hasher.update(b" ");
        }
    }
    format!("{:08x}", hasher.digest() >> 32)
}
