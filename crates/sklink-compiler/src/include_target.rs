//! Resolution of an include to the file and the range that it names.

use std::ops::Range;

use sklink_syntax::Include;

use crate::parse::get_content;
use crate::resources::{get_entry_page, get_markdown_page};
use crate::{Db, Document, File, Page, find_target, parse_outline};

/// A byte range in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileRange {
    pub file: File,
    pub range: Range<usize>,
}

/// An include and the Markdown file that it takes its text from.
#[derive(Clone, Copy)]
pub struct ResolvedInclude<'db, 'include> {
    pub page: Page<'db>,
    include: &'include Include,
}

/// Resolves `include` in `target`, the document that it names. Returns `None` if `target` has no such Markdown file.
///
/// Only the resources of `target` are searched, so no path resolves outside it.
pub fn resolve_include<'db, 'include>(
    db: &'db dyn Db,
    target: Document,
    include: &'include Include,
) -> Option<ResolvedInclude<'db, 'include>> {
    let page = match &include.file {
        Some(file) => get_markdown_page(db, target, find_target(db, target, "", &file.replace('\\', "/"))?)?,
        None => get_entry_page(db, target),
    };
    Some(ResolvedInclude { page, include })
}

impl ResolvedInclude<'_, '_> {
    /// Returns the range of the included text, or `None` if its section is missing or ambiguous.
    pub fn find_range(self, db: &dyn Db) -> Option<FileRange> {
        self.find_section_range(db, self.include.heading)
    }

    /// Like [`ResolvedInclude::find_range`], but always contains the heading.
    pub fn find_range_with_heading(self, db: &dyn Db) -> Option<FileRange> {
        self.find_section_range(db, true)
    }

    fn find_section_range(self, db: &dyn Db, has_heading: bool) -> Option<FileRange> {
        let (file, section) = (self.page.file, self.include.section.as_deref());
        let range = parse_outline(db, file).get_included_range(get_content(db, file), section, has_heading).ok()?;
        Some(FileRange { file, range })
    }
}
