//! The salsa inputs of drift, and the queries over one file.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use sklink_compiler::{Db, File, SharedFile, paths, read_text};
use sklink_git::ObjectId;
use sklink_syntax::Passages;

use crate::generated::{GeneratedFileMatcher, has_generated_notice};
use crate::history::store::HistoryStore;
use crate::text::tokens::TokenIndex;

/// How much a search reports.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Scope {
    /// What history shows.
    History,
    /// That, and passages that differ from a declared source.
    #[default]
    Usual,
    /// That, and duplicates, differences with no known source, and copies with weak evidence.
    All,
}

#[salsa::input]
pub(crate) struct Inputs {
    pub(crate) files: FileList,
    #[returns(copy)]
    pub(crate) scope: Scope,
    /// None if no history is read.
    #[returns(as_ref)]
    pub(crate) git: Option<GitState>,
}

/// Identifies a history. Commits are immutable, so queries read them on demand.
#[derive(Clone)]
pub(crate) struct GitState {
    pub(crate) store: Arc<HistoryStore>,
    pub(crate) head: ObjectId,
    pub(crate) shallow_commits: Vec<ObjectId>,
    /// The pending change is what none of these commits has. There are several during a merge.
    pub(crate) bases: Vec<ObjectId>,
    /// Whether to report what the commits before `bases` left behind, too.
    pub(crate) is_audit: bool,
}

impl PartialEq for GitState {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.store, &other.store)
            && (self.head, &self.shallow_commits, &self.bases, self.is_audit)
                == (other.head, &other.shallow_commits, &other.bases, other.is_audit)
    }
}

/// The files that drift reads. Elsewhere, a `usize` named `file` is an index into `entries`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct FileList {
    /// Sorted by path.
    pub(crate) entries: Vec<FileEntry>,
    /// Symlink aliases of one file map to the same index.
    pub(crate) indexes: FxHashMap<File, usize>,
    /// Every file of the project, whether or not drift reads it.
    pub(crate) all_paths: FxHashSet<String>,
    /// The directory of each plugin, by name.
    pub(crate) plugins: BTreeMap<String, String>,
    /// The copies of `[[shared]]` entries, sorted by path. `entries` has their sources instead.
    pub(crate) shared_files: Vec<SharedFile>,
    /// The `canonical` setting.
    pub(crate) canonical: Vec<String>,
    /// The `exclude` setting.
    pub(crate) exclude: Vec<String>,
    /// The paths at which discovery followed a symlink.
    pub(crate) symlinks: FxHashSet<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct FileEntry {
    pub(crate) file: File,
    /// The path with symlinks resolved, unless the target is outside the project.
    pub(crate) path: String,
    /// The directory of the skill or catalog that contains the file, or else `path`.
    pub(crate) owner: String,
    pub(crate) is_script: bool,
    pub(crate) role: FileRole,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum FileRole {
    /// It can be a stale copy, or the source of one.
    Compared,
    /// A record of the past, test data, or a part of an installed skill.
    Frozen,
    /// Markdown that is no prompt and no README. Only its tracked copies and its headings matter.
    Unrelated,
}

impl FileList {
    /// Returns the name of the innermost plugin that contains `path`.
    pub(crate) fn find_plugin(&self, path: &str) -> Option<&str> {
        let plugins = self.plugins.iter().filter(|(_, directory)| paths::strip_directory(directory, path).is_some());
        plugins.max_by_key(|(_, directory)| directory.len()).map(|(name, _)| name.as_str())
    }

    pub(crate) fn find_index(&self, path: &str) -> Option<usize> {
        self.entries.binary_search_by(|entry| entry.path.as_str().cmp(path)).ok()
    }
}

/// Returns the text of `file`, which is empty if it cannot be read.
pub(crate) fn get_text(db: &dyn Db, file: File) -> &str {
    read_text(db, file).map_or("", |decoded| &decoded.text)
}

/// Shared, so that the passage index can own it.
#[salsa::tracked]
pub(crate) fn parse_passages(db: &dyn Db, file: File) -> Arc<Passages> {
    Arc::new(Passages::parse_file(get_text(db, file)))
}

#[salsa::tracked]
pub(crate) fn index_tokens(db: &dyn Db, file: File) -> TokenIndex {
    TokenIndex::new(get_text(db, file))
}

#[salsa::tracked(no_eq)]
fn parse_git_attributes(db: &dyn Db, file: File) -> GeneratedFileMatcher {
    GeneratedFileMatcher::new(get_text(db, file))
}

/// Whether `.gitattributes` marks `path` as generated.
pub(crate) fn is_marked_generated(db: &dyn Db, path: &str) -> bool {
    parse_git_attributes(db, db.intern_file(".gitattributes")).matches_path(path)
}

#[salsa::tracked(returns(copy))]
pub(crate) fn is_generated(db: &dyn Db, file: File) -> bool {
    is_marked_generated(db, file.path(db)) || has_generated_notice(get_text(db, file))
}

/// Returns the files that can be a stale copy or the source of one: those that are neither frozen nor generated.
#[salsa::tracked(returns(deref))]
pub(crate) fn list_active_files(db: &dyn Db, inputs: Inputs) -> Vec<usize> {
    let entries = inputs.files(db).entries.iter().enumerate();
    entries.filter(|(_, entry)| entry.is_active(db)).map(|(file, _)| file).collect()
}

impl FileEntry {
    pub(crate) fn is_compared(&self) -> bool {
        self.role == FileRole::Compared
    }

    pub(crate) fn is_active(&self, db: &dyn Db) -> bool {
        self.is_compared() && !is_generated(db, self.file)
    }
}
