//! The content of each section of a file, as a range of passages.

use std::hash::Hasher;
use std::ops::Range;

use sklink_compiler::{Db, File, parse_outline};
use sklink_syntax::PassageKind;
use xxhash_rust::xxh3::Xxh3Default;

use crate::inputs::{get_text, parse_passages};

#[derive(Debug, PartialEq, Eq)]
pub(super) struct SectionContent {
    /// The indexes of its first and its last top-level passage.
    pub(super) passage_range: (u32, u32),
    /// The byte range below the heading, without surrounding whitespace.
    pub(super) span: Range<usize>,
    /// The hash of its passages and subheadings.
    pub(super) hash: u64,
}

/// Returns the sections that have text and no link block or tracked copy, sorted by `passage_range`. The body of a file
/// without a title counts as a section, since an include can name it, unless one section fills it.
#[salsa::tracked(returns(deref))]
pub(super) fn list_sections(db: &dyn Db, file: File) -> Vec<SectionContent> {
    let (text, outline, passages) = (get_text(db, file), parse_outline(db, file), parse_passages(db, file).as_slice());
    let ranges =
        outline.iter_sections().map(|(index, heading)| heading.range.end..outline.get_section_range(index).end);
    let is_one_section = outline.iter_sections().next().is_some_and(|(index, heading)| {
        text[outline.body.start..heading.range.start].trim().is_empty()
            && outline.get_section_range(index).end == outline.body.end
    });
    let body = (!is_one_section && outline.find_title(text).is_none()).then(|| outline.body.clone());
    let count_passages_before = |offset| passages.partition_point(|passage| passage.span().start < offset);
    let count_directives_before = |offset| outline.directives.partition_point(|it| it.range.start < offset);
    let create_section = |range: Range<usize>| {
        (count_directives_before(range.start) == count_directives_before(range.end)).then_some(())?;
        let indexes = count_passages_before(range.start)..count_passages_before(range.end);
        let mut top_level = indexes.filter(|&index| passages[index].parent().is_none());
        top_level.clone().find(|&index| passages[index].kind != PassageKind::Heading)?;
        let mut hasher = Xxh3Default::new();
        top_level.clone().for_each(|index| hasher.write_u64(passages[index].hash));
        Some(SectionContent {
            passage_range: (top_level.clone().next()? as u32, top_level.next_back()? as u32),
            span: text.substr_range(text[range].trim())?.into(),
            hash: hasher.digest(),
        })
    };
    let mut sections: Vec<_> = body.into_iter().chain(ranges).filter_map(create_section).collect();
    sections.sort_by_key(|section| section.passage_range);
    sections
}
