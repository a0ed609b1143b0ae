//! The name, the description and the text of the catalog that a subsection becomes.

use std::ops::Range;

use rustc_hash::FxHashMap;
use sklink_syntax::name::{MAX_LENGTH, to_slug};
use sklink_syntax::{Edit, Excerpt, Passage, PassageKind, apply_outermost_edits, find_first_paragraph, yaml};

use crate::error::Error;
use crate::extract::CatalogFactory;
use crate::section::Section;

const MAX_TITLE_WORDS: usize = 5;
/// A shorter opening, such as "Example:", does not tell the subsections apart.
const MIN_SENTENCE_CHARS: usize = 20;
/// Each description is a line of the menu.
const MAX_DESCRIPTION_CHARS: usize = 240;

pub(super) struct Catalog<'a> {
    pub(super) section: &'a Section<'a>,
    pub(super) name: String,
    pub(super) path: String,
    pub(super) description: String,
}

/// Names each of `sections` `AXIS-TITLE`, with a number if that name is in use.
pub(super) fn create_catalogs<'a>(
    mut factory: CatalogFactory,
    sections: &[&'a Section<'a>],
    axis: &str,
) -> Result<Vec<Catalog<'a>>, Error> {
    let sentences: Vec<_> = sections.iter().map(|section| find_first_sentence(section)).collect();
    let mut sentence_counts = FxHashMap::<_, usize>::default();
    sentences.iter().for_each(|sentence| *sentence_counts.entry(sentence).or_default() += 1);

    let create_catalog = |(&section, sentence): (&&'a Section<'a>, &Option<String>)| {
        let (name, path) = factory.reserve_name(create_name_stem(axis, section.title))?;
        let description = match sentence {
            Some(text) if sentence_counts[&sentence] == 1 => text.clone(),
            Some(text) => format!("{}: {text}", section.title),
            None => describe_by_content(section),
        };
        Ok(Catalog { section, name, path, description: truncate_description(description) })
    };
    sections.iter().zip(&sentences).map(create_catalog).collect()
}

fn create_name_stem(axis: &str, title: &str) -> String {
    // The number of `3. Ocean` is its position, which a catalog does not have.
    let is_ordinal = |word: &str| word.ends_with(['.', ')', ':']) && !word.contains(char::is_alphabetic);
    let title = title.split_once(' ').filter(|(first, _)| is_ordinal(first)).map_or(title, |(_, rest)| rest);
    let (prefix, slug) = (to_slug(axis.rsplit('.').next().unwrap_or(axis)), to_slug(title));
    let slug = slug.trim_prefix(&format!("{prefix}-")).trim_suffix(&format!("-{prefix}"));
    let words = slug.split('-').take(MAX_TITLE_WORDS);
    let name = std::iter::once(prefix.as_str()).chain(words).collect::<Vec<_>>().join("-");
    // Leaves room for a number.
    to_slug(&name.chars().take(MAX_LENGTH - 8).collect::<String>())
}

fn find_first_sentence(section: &Section) -> Option<String> {
    let own_end = section.list_subsections().first().map_or(section.body.end, |first| first.start);
    let paragraph = read_first_paragraph(section, section.body.start..own_end)?;
    let is_sentence_end = |&(offset, c): &(usize, char)| {
        let (before, after) = (&paragraph[..offset], &paragraph[offset + c.len_utf8()..]);
        let is_abbreviation = ["e.g", "i.e", "vs", "etc"].iter().any(|word| before.ends_with(word));
        let starts_sentence = after.strip_prefix(' ').is_some_and(|next| !next.starts_with(char::is_lowercase));
        before.chars().nth(MIN_SENTENCE_CHARS).is_some()
            && ("。！？".contains(c) || ".!?".contains(c) && starts_sentence && !is_abbreviation)
    };
    let end = paragraph.char_indices().find(is_sentence_end).map_or(paragraph.len(), |(at, c)| at + c.len_utf8());
    let sentence = paragraph[..end].trim_end_matches(':');
    let has_enough_text = sentence.chars().nth(MIN_SENTENCE_CHARS).is_some() || sentence.ends_with(['.', '。']);
    has_enough_text.then(|| sentence.to_owned())
}

/// An excerpt has the link definitions that the range uses.
fn read_first_paragraph(section: &Section, range: Range<usize>) -> Option<String> {
    find_first_paragraph(&section.outline.extract_excerpt(section.source_file.text, range).text)
}

/// For a subsection without a first sentence: its headings, a later paragraph, or the comments in its code.
fn describe_by_content(section: &Section) -> String {
    let titles: Vec<_> = section.list_subsections().iter().map(|child| child.title).collect();
    let (text, passages) = (section.source_file.text, section.source_file.passages.as_slice());
    let iter_spans = |kind| {
        let rest = &passages[passages.partition_point(|passage| passage.span().start < section.body.start)..];
        let inside = rest.iter().take_while(|passage| passage.span().start < section.body.end);
        inside.filter(move |passage| passage.kind == kind).map(Passage::span)
    };
    let find_paragraph = || {
        let mut paragraphs = iter_spans(PassageKind::Prose).filter_map(|span| read_first_paragraph(section, span));
        paragraphs.find(|paragraph| paragraph.len() > MIN_SENTENCE_CHARS)
    };
    let list_comments = || {
        let lines = iter_spans(PassageKind::Code).flat_map(|span| text[span].lines());
        lines.filter_map(|line| line.strip_prefix("# ").or(line.strip_prefix("// "))).map(str::trim).collect()
    };
    let join_items = |items: Vec<&str>| (!items.is_empty()).then(|| items.join(", "));
    let details = join_items(titles).or_else(find_paragraph).or_else(|| join_items(list_comments()));
    details.map_or_else(|| section.title.to_owned(), |details| format!("{}: {details}", section.title))
}

fn truncate_description(description: String) -> String {
    match description.char_indices().nth(MAX_DESCRIPTION_CHARS) {
        Some((end, _)) => {
            format!("{}…", description[..description[..end].rfind(' ').unwrap_or(end)].trim_end_matches(','))
        }
        None => description,
    }
}

impl Catalog<'_> {
    /// Returns the file's text, with LF line endings. `edits` apply to `excerpt`, whose first heading becomes the title.
    pub(super) fn format_file(&self, axis: &str, excerpt: &Excerpt, mut edits: Vec<Edit>) -> String {
        let Excerpt { text, outline } = excerpt;
        let shift = outline.headings.first().map_or(0, |title| title.level - 1);
        for heading in &outline.headings {
            edits.extend(heading.build_level_edits(text, heading.level.saturating_sub(shift)));
        }
        let body = apply_outermost_edits(text, 0..text.len(), edits);
        // A rule at the end only separated the subsection from the next one.
        let body = body.strip_suffix("\n\n---").unwrap_or(&body).trim_end();
        let [name, axis] = [&self.name, axis].map(yaml::format_scalar);
        format!(
            "---\nname: {name}\ndescription: {}\naxis: [{axis}]\n---\n\n{body}\n",
            yaml::quote_string(&self.description)
        )
    }
}
