//! The parsed Markdown files of a project, as the commands that rewrite them need them.

use std::ops::{Deref, Range};

use rustc_hash::{FxHashMap, FxHashSet};
use sklink_compiler::{Database, Document, File, NameStatus, find_owner, get_name_status, read_text};
use sklink_project::Project;
use sklink_syntax::{Include, Passages};

use crate::declared::{DeclaredRanges, collect_declared_ranges, has_copy_marker, resolve_included_range};
use crate::error::Error;
use crate::files::{list_files, list_scan_failures};
use crate::inputs::{FileEntry, FileList, FileRole, parse_passages};
use crate::skipped_check::SkippedCheck;

/// [`SourceFiles`], with the project that they belong to.
pub(crate) struct SourceIndex<'a> {
    pub(crate) project: &'a Project,
    pub(crate) skipped_checks: Vec<SkippedCheck>,
    sources: SourceFiles<'a>,
}

/// The files that drift compares or that are frozen, and every other file with a tracked copy.
pub(crate) struct SourceFiles<'a> {
    pub(crate) db: &'a Database,
    /// Sorted by path.
    pub(crate) files: Vec<SourceFile<'a>>,
    /// Symlink aliases of one file map to the same index.
    by_file: FxHashMap<File, usize>,
}

pub(crate) struct SourceFile<'a> {
    pub(crate) file: File,
    /// The path with symlinks resolved, unless the target is outside the project.
    pub(crate) path: String,
    pub(crate) owner: Option<Document>,
    pub(crate) text: &'a str,
    pub(crate) passages: &'a Passages,
    pub(crate) declared: Vec<Range<usize>>,
}

impl<'a> SourceIndex<'a> {
    pub(crate) fn from_project(project: &'a Project) -> Result<Self, Error> {
        let (db, files) = (project.db(), list_files(project)?);
        db.map_parallel(&files.entries, |db, entry| entry.list_links(db).is_some());
        let declared = collect_declared_ranges(db, &files).map_err(Error::Settings)?;
        let skipped_checks = list_unreadable_files(db, &files).chain(list_scan_failures(project)).collect();
        Ok(Self { project, skipped_checks, sources: SourceFiles::new(db, &files, &declared) })
    }

    /// Has only the files with a tracked copy, and so parses no other file. It has no declared ranges.
    pub(crate) fn from_tracked_copies(project: &'a Project) -> Result<Self, Error> {
        let (db, mut files) = (project.db(), list_files(project)?);
        let has_copies = db.map_parallel(&files.entries, |db, entry| {
            has_copy_marker(db, entry.file) && entry.list_links(db).is_some()
        });
        let skipped_checks = list_unreadable_files(db, &files).chain(list_scan_failures(project)).collect();
        files.entries = files
            .entries
            .into_iter()
            .zip(has_copies)
            .filter_map(|(entry, has_copy)| has_copy.then_some(entry))
            .collect();
        files.indexes = files.entries.iter().enumerate().map(|(index, entry)| (entry.file, index)).collect();
        Ok(Self { project, skipped_checks, sources: SourceFiles::new(db, &files, &DeclaredRanges::default()) })
    }
}

impl<'a> Deref for SourceIndex<'a> {
    type Target = SourceFiles<'a>;

    fn deref(&self) -> &Self::Target {
        &self.sources
    }
}

/// Returns the documents that an identical one shares its name with. Editing one of them would cause a name conflict.
pub(crate) fn collect_duplicate_documents(db: &Database) -> FxHashSet<Document> {
    let pair = |&document: &Document| match get_name_status(db, document) {
        NameStatus::DuplicateOf(first) => Some([document, *first]),
        _ => None,
    };
    db.documents().iter().filter_map(pair).flatten().collect()
}

pub(crate) fn list_unreadable_files(db: &Database, files: &FileList) -> impl Iterator<Item = SkippedCheck> {
    files.entries.iter().filter(|entry| entry.role != FileRole::Unrelated).filter_map(|entry| {
        let reason = read_text(db, entry.file).err()?.to_diagnostic(&entry.path).message;
        Some(SkippedCheck::File { path: entry.path.clone(), reason })
    })
}

impl<'a> SourceFiles<'a> {
    pub(crate) fn new(db: &'a Database, list: &FileList, declared: &DeclaredRanges) -> Self {
        let (mut files, mut indexes) = (Vec::new(), FxHashMap::default());
        for (index, entry @ &FileEntry { file, .. }) in list.entries.iter().enumerate() {
            if let Some(decoded) = entry.is_source(db).then(|| read_text(db, file).ok()).flatten() {
                indexes.insert(index, files.len());
                files.push(SourceFile {
                    file,
                    path: entry.path.clone(),
                    owner: find_owner(db, file.path(db)),
                    text: &decoded.text,
                    passages: parse_passages(db, file),
                    declared: declared.get(&index).cloned().unwrap_or_default(),
                });
            }
        }
        let by_file = list.indexes.iter().filter_map(|(&file, index)| Some((file, *indexes.get(index)?))).collect();
        Self { db, files, by_file }
    }

    pub(crate) fn find_file(&self, path: &str) -> Option<&SourceFile<'a>> {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok().map(|index| &self.files[index])
    }

    pub(crate) fn find_file_index(&self, file: File) -> Option<usize> {
        self.by_file.get(&file).copied()
    }

    /// Returns the files that contain a link block or a tracked copy.
    pub(crate) fn list_files_with_links(&self) -> Vec<&SourceFile<'a>> {
        self.files.iter().filter(|file| file.passages.has_links()).collect()
    }

    /// Resolves `include`, which appears in `from`, to a file and a byte range.
    pub(crate) fn resolve_include(&self, from: &SourceFile, include: &Include) -> Option<(File, Range<usize>)> {
        resolve_included_range(self.db, from.file, include)
    }
}
