//! The salsa inputs, and the database interface of the queries.

use serde::{Deserialize, Serialize};

use crate::{Diagnostic, DocumentMetadata, SharedFile, Source};

#[salsa::db]
pub trait Db: salsa::Database {
    fn source(&self) -> &dyn Source;

    /// Returns the interned handle of `path`.
    fn intern_file(&self, path: &str) -> File;

    /// Returns the interned view of `source` in which exactly the sorted `names` match in conditions.
    fn intern_view(&self, source: File, names: Vec<String>) -> File;

    /// Returns the document whose entry is `path`, even if it has been removed from the library.
    fn find_document(&self, path: &str) -> Option<Document>;

    /// Records that the link query was executed for `document` rather than served from its memo.
    fn mark_linked(&self, document: Document);

    /// Records that reading `path` failed, so that `Database::invalidate_failed_reads` retries it.
    fn mark_read_failed(&self, path: &str);

    fn has_read_failed(&self, path: &str) -> bool;
}

/// An interned path. The handle is stable, whether or not the file exists.
#[salsa::input(debug)]
#[derive(PartialOrd, Ord)]
pub struct File {
    #[returns(deref)]
    pub path: String,
    /// Incremented whenever the file may have changed. The file is read lazily.
    #[returns(copy)]
    pub revision: u64,
    /// For a view, the file whose conditions it resolves, and the names that match.
    #[returns(as_deref)]
    pub(crate) view: Option<Box<(File, Vec<String>)>>,
}

impl File {
    /// The file as it is stored: itself, unless it is a view.
    pub fn get_source(self, db: &dyn Db) -> Self {
        self.view(db).map_or(self, |(source, _)| *source)
    }
}

/// A skill or a catalog. The fields are those of [`DocumentSpec`], and its name.
#[salsa::input(debug)]
#[derive(PartialOrd, Ord)]
pub struct Document {
    #[returns(copy)]
    pub kind: Kind,
    #[returns(copy)]
    pub entry: File,
    #[returns(deref)]
    pub default_name: String,
    #[returns(as_ref)]
    pub plugin: Option<Plugin>,
    #[returns(deref)]
    pub own_resources: Vec<Resource>,
    /// The copies that `[[shared]]` entries put into it, in the order of their names.
    #[returns(deref)]
    #[default]
    pub shared_files: Vec<SharedFile>,
    #[returns(deref)]
    pub problems: Vec<Diagnostic>,
    #[returns(deref)]
    pub ignored_paths: Vec<String>,
    #[returns(copy)]
    pub is_host_only: bool,
    #[returns(copy)]
    pub is_library: bool,
    #[returns(as_ref)]
    pub cached_metadata: Option<DocumentMetadata>,
    /// The name in its metadata, maintained by the database. Every lookup depends on every name, so as a query it would
    /// make salsa verify each document's front matter after any edit.
    #[returns(deref)]
    pub(crate) indexed_name: String,
}

impl Document {
    /// The path of its `SKILL.md` or catalog file.
    pub fn get_path(self, db: &dyn Db) -> &str {
        self.entry(db).path(db)
    }

    pub fn get_directory(self, db: &dyn Db) -> &str {
        crate::paths::get_parent(self.get_path(db))
    }

    /// Whether it is a catalog of one file, which has no directory of its own.
    pub fn is_single_file(self, db: &dyn Db) -> bool {
        self.kind(db) == Kind::Catalog
            && !crate::paths::get_file_name(self.get_path(db)).eq_ignore_ascii_case("CATALOG.md")
    }
}

/// Every document of the project.
#[salsa::input(singleton, debug)]
pub struct Library {
    /// In the order of their paths.
    #[returns(deref)]
    pub documents: Vec<Document>,
    /// The documents of the `libraries` setting, which are link targets only.
    #[returns(deref)]
    pub library_documents: Vec<Document>,
    #[returns(copy)]
    pub layout: Layout,
    /// Incremented whenever a path outside the documents may have been created or deleted.
    #[returns(copy)]
    pub path_revision: u64,
}

/// A document as discovery finds it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DocumentSpec {
    pub kind: Kind,
    /// Its `SKILL.md`, or a catalog's file.
    pub entry: String,
    /// The name to use if the front matter has no valid one: the directory name or the file stem.
    pub default_name: String,
    pub plugin: Option<Plugin>,
    /// Its other files, in the order of their names.
    pub resources: Vec<Resource>,
    /// Diagnostics from discovery, such as an excluded file.
    pub problems: Vec<Diagnostic>,
    /// The files and directories in its directory that git ignores: relative to it, in NFC, and sorted.
    pub ignored_paths: Vec<String>,
    /// A host loads it from its own directory or from a plugin, but it is not a source of the build.
    pub is_host_only: bool,
    /// It belongs to one of the project's `libraries`: a link may name it, and nothing else reads it.
    pub is_library: bool,
    /// Cached metadata of an unchanged entry, which avoids reading the file.
    pub cached_metadata: Option<DocumentMetadata>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Kind {
    #[default]
    Skill,
    Catalog,
}

impl Kind {
    pub fn as_noun(self) -> &'static str {
        match self {
            Self::Skill => "skill",
            Self::Catalog => "catalog",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Resource {
    /// Its path in the document's directory, composed (NFC).
    pub name: String,
    /// Its path in the project, as stored by the file system.
    pub path: String,
    pub executable: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Plugin {
    pub name: String,
    pub directory: String,
    /// Its manifest is a `plugin.json` with the schema of Agent Plugins.
    pub is_agent_plugin: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Layout {
    /// One directory for each name.
    #[default]
    Flat,
    /// Preserves source paths and plugin files. Names are scoped per plugin.
    Mirror,
    /// One plugin, with each name in `skills/`.
    Plugin,
}
