//! Declared sources and tracked copies: the byte ranges of each file for which the project states its intent.

use std::ops::Range;

use rustc_hash::FxHashMap;
use sklink_compiler::{
    Db, File, Globs, Kind, Resolved, find_owner, iter_pages, lookup_document, lookup_name, parse_outline,
    resolve_include,
};
use sklink_syntax::{Include, Link};

use crate::inputs::{FileEntry, FileList, FileRole, Inputs, get_text, is_generated, parse_passages};

/// The declared ranges of each file that has any.
pub(crate) type DeclaredRanges = FxHashMap<usize, Vec<Range<usize>>>;

const WHOLE_FILE: Range<usize> = 0..usize::MAX;

/// Resolves `include`, which appears in `from`, to a file and a byte range.
pub(crate) fn resolve_included_range(db: &dyn Db, from: File, include: &Include) -> Option<(File, Range<usize>)> {
    let target = lookup_document(db, &include.target, find_owner(db, from.path(db)))?;
    let included = resolve_include(db, target, include)?.find_range(db)?;
    Some((included.file, included.range))
}

#[salsa::tracked(returns(copy))]
pub(crate) fn has_copy_marker(db: &dyn Db, file: File) -> bool {
    get_text(db, file).contains("sklink:copy")
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct FileLinks {
    /// What the file's link blocks and tracked copies include.
    included: Vec<(File, Range<usize>)>,
    /// The ranges of its tracked copies.
    pub(crate) tracked: Vec<Range<usize>>,
}

#[salsa::tracked]
pub(crate) fn list_file_links(db: &dyn Db, file: File) -> FileLinks {
    let mut links = FileLinks::default();
    if parse_passages(db, file).has_links() {
        for directive in &parse_outline(db, file).directives {
            links.tracked.extend(directive.copy.as_ref().map(|_| directive.range.clone()));
            if let Ok(Link::Include(include)) = &directive.link {
                links.included.extend(resolve_included_range(db, file, include));
            }
        }
    }
    links
}

impl FileEntry {
    /// Whether link blocks and tracked copies in it count.
    pub(crate) fn is_source(&self, db: &dyn Db) -> bool {
        !self.is_script
            && (self.role != FileRole::Unrelated && !is_generated(db, self.file) || has_copy_marker(db, self.file))
    }

    pub(crate) fn list_links<'db>(&self, db: &'db dyn Db) -> Option<&'db FileLinks> {
        self.is_source(db).then(|| list_file_links(db, self.file))
    }
}

/// Returns the pages of catalogs, all included text, and what `canonical` names. The error describes a bad setting.
pub(crate) fn collect_declared_ranges(db: &dyn Db, files: &FileList) -> Result<DeclaredRanges, String> {
    let documents = sklink_compiler::Library::get(db).documents(db);
    let catalogs = documents.iter().filter(|document| document.kind(db) == Kind::Catalog);
    let mut sources: Vec<_> =
        catalogs.flat_map(|&catalog| iter_pages(db, catalog)).map(|page| (page.file, WHOLE_FILE)).collect();
    for entry in &files.entries {
        sources.extend(entry.list_links(db).into_iter().flat_map(|links| links.included.iter().cloned()));
    }
    for setting in &files.canonical {
        sources.extend(resolve_canonical(db, files, setting)?);
    }
    let mut declared = DeclaredRanges::default();
    for (file, range) in sources {
        let ranges = files.indexes.get(&file).map(|&index| declared.entry(index).or_default());
        if let Some(ranges) = ranges.filter(|ranges| !ranges.contains(&range)) {
            ranges.push(range);
        }
    }
    Ok(declared)
}

fn resolve_canonical(db: &dyn Db, files: &FileList, setting: &str) -> Result<Vec<(File, Range<usize>)>, String> {
    let (name, section) = setting.split_once('#').map_or((setting, None), |(name, section)| (name, Some(section)));
    let named_files: Vec<File> = match lookup_name(db, name, None) {
        Resolved::One(document) => iter_pages(db, document).map(|page| page.file).collect(),
        _ => {
            let globs = Globs::compile([name]).map_err(|message| format!("[drift] in sklink.toml: {message}"))?;
            files.indexes.keys().copied().filter(|file| globs.covers_path(file.path(db))).collect()
        }
    };
    let find_range = |file| match section {
        Some(_) => parse_outline(db, file).get_included_range(get_text(db, file), section, true).ok(),
        None => Some(WHOLE_FILE),
    };
    let ranges: Vec<_> = named_files.into_iter().filter_map(|file| Some((file, find_range(file)?))).collect();
    if ranges.is_empty() {
        return Err(format!("`{setting}`, listed as canonical in sklink.toml, names no skill, file or single section"));
    }
    Ok(ranges)
}

#[salsa::tracked(returns(as_ref))]
pub(crate) fn find_declared_ranges(db: &dyn Db, inputs: Inputs) -> Result<DeclaredRanges, String> {
    collect_declared_ranges(db, inputs.files(db))
}

/// Unlike [`find_declared_ranges`], this does not change when an edit moves a section.
#[salsa::tracked(returns(copy))]
pub(crate) fn has_declared_sources(db: &dyn Db, inputs: Inputs) -> bool {
    find_declared_ranges(db, inputs).is_ok_and(|declared| !declared.is_empty())
}
