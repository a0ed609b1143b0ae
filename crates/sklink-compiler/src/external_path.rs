//! Relative paths that resolve outside their document's directory.

use crate::tracker::DependencyTracker;
use crate::{Db, Document, Kind, Layout, Library, Page, paths};

pub(crate) struct ExternalPath {
    /// Relative to the document's directory, so it starts with `..`.
    pub(crate) relative_path: String,
    /// Relative to the project root.
    pub(crate) project_path: String,
}

impl ExternalPath {
    pub(crate) fn new(db: &dyn Db, document: Document, page: Page, written: &str) -> Option<Self> {
        let relative_path =
            written.contains("..").then(|| paths::resolve_path(paths::get_parent(page.name), written))?;
        paths::escapes_base(&relative_path).then(|| Self {
            project_path: paths::resolve_path(document.get_directory(db), &relative_path),
            relative_path,
        })
    }

    /// Splits the path into the sibling directory and the remainder.
    pub(crate) fn split_sibling_directory(&self) -> (&str, &str) {
        self.relative_path.get(3..).map_or(("", ""), |rest| rest.split_once('/').unwrap_or((rest, "")))
    }

    /// If `document` is a catalog and the path is the source path of a file in a skill, returns that skill and the path
    /// within it. The linker relocates such a link.
    pub(crate) fn resolve_from_catalog(
        &self,
        tracker: &DependencyTracker,
        document: Document,
    ) -> Option<(Document, String)> {
        let db = tracker.db;
        let owner = (document.kind(db) == Kind::Catalog).then(|| tracker.find_owner(&self.project_path))??;
        (owner.kind(db) == Kind::Skill)
            .then(|| (owner, paths::make_relative(owner.get_directory(db), &self.project_path)))
    }

    /// Returns the target document and the path within it. In the flat layout, skills are siblings by name, regardless
    /// of their source directories.
    pub(crate) fn resolve_sibling(&self, tracker: &DependencyTracker) -> Option<(Document, String)> {
        let db = tracker.db;
        let (first, rest) = self.split_sibling_directory();
        match tracker.find_owner(&self.project_path) {
            Some(owner) => Some((owner, paths::make_relative(owner.get_directory(db), &self.project_path))),
            None if Library::get(db).layout(db) != Layout::Mirror => {
                Some((tracker.resolve_document(first, None)?, rest.to_owned()))
            }
            None => None,
        }
    }
}
