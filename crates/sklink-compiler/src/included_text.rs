//! The text that an include takes from a file. It contains no offsets, so an edit to another section leaves it
//! unchanged, which stops invalidation.

use std::collections::BTreeMap;
use std::ops::Range;

use sklink_syntax::{Excerpt, Markdown, Reference, SectionError};

use crate::parse::{get_content, is_valid_utf8};
use crate::{Db, File, index_anchors, parse_outline};

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct IncludedText {
    pub(crate) excerpt: Excerpt,
    /// The heading of the source file that each same-page link of `excerpt` refers to, keyed by fragment.
    pub(crate) fragments: BTreeMap<String, FragmentTarget>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct FragmentTarget {
    /// The heading's anchor in the source file.
    pub(crate) anchor: String,
    pub(crate) position: HeadingPosition,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) enum HeadingPosition {
    /// An index in the headings of the excerpt.
    Inside(usize),
    /// The heading of the included section, or the title of the included file.
    Omitted,
    Outside,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) enum IncludeError {
    Unreadable,
    Section(SectionError),
}

#[salsa::tracked(returns(as_ref))]
pub(crate) fn extract_included_text(
    db: &dyn Db,
    file: File,
    section: Option<String>,
    has_heading: bool,
) -> Result<IncludedText, IncludeError> {
    is_valid_utf8(db, file).ok_or(IncludeError::Unreadable)?;
    let (text, outline) = (get_content(db, file), parse_outline(db, file));
    let range = outline.get_included_range(text, section.as_deref(), has_heading).map_err(IncludeError::Section)?;
    let excerpt = outline.extract_excerpt(text, range.clone());
    let fragments = iter_fragment_links(&excerpt.outline).filter_map(|(_, fragment)| {
        let index = index_anchors(db, file).find_heading(&fragment)?;
        let anchor = list_heading_anchors(db, file)[index].clone();
        Some((fragment, FragmentTarget { anchor, position: locate_heading(outline, &range, index) }))
    });
    Ok(IncludedText { fragments: fragments.collect(), excerpt })
}

/// Returns the links of `outline` that consist of a fragment alone, each with its decoded fragment.
pub(crate) fn iter_fragment_links(outline: &Markdown) -> impl Iterator<Item = (&Reference, String)> {
    let links = outline.references.iter().filter(|link| link.target.starts_with('#'));
    let links = links.filter(|link| outline.find_directive_at(link.range.start).is_none());
    links.filter_map(|link| Some((link, link.decode_fragment()?.into_owned())))
}

#[salsa::tracked(returns(deref))]
pub(crate) fn list_heading_anchors(db: &dyn Db, file: File) -> Vec<String> {
    parse_outline(db, file).get_heading_anchors()
}

fn locate_heading(outline: &Markdown, range: &Range<usize>, index: usize) -> HeadingPosition {
    let heading = &outline.headings[index];
    if range.contains(&heading.range.start) {
        HeadingPosition::Inside(index - outline.headings.partition_point(|other| other.range.start < range.start))
    } else if heading.range.end == range.start {
        HeadingPosition::Omitted
    } else {
        HeadingPosition::Outside
    }
}
