//! Paths that are one path on a case-insensitive file system.

use rustc_hash::{FxHashMap, FxHashSet};
use sklink_syntax::name::to_nfc;

use super::context::Lint;
use crate::{Code, Db, Diagnostic, Document, Location, paths};

impl Lint<'_> {
    pub(super) fn check_case_collisions(&mut self) {
        let (db, resources) = (self.db, self.document.resources(self.db));
        if resources.is_empty() {
            return;
        }
        let files = std::iter::once(self.document.get_path(db)).chain(resources.iter().map(|it| it.path.as_str()));
        find_collisions(files).into_iter().for_each(|diagnostic| self.report_diagnostic(diagnostic));
    }
}

/// Collisions between the directories or files of different documents.
pub(super) fn check_document_paths(db: &dyn Db, documents: &[Document]) -> Vec<Diagnostic> {
    find_collisions(documents.iter().map(|document| document.get_path(db)))
}

/// One warning for each outermost file or directory that collides with an earlier one.
fn find_collisions<'a>(files: impl Iterator<Item = &'a str>) -> Vec<Diagnostic> {
    let (mut visited, mut spellings, mut diagnostics) = (FxHashSet::default(), FxHashMap::default(), Vec::new());
    for file in files {
        for path in paths::iter_ancestors(file).take_while(|path| visited.insert(*path)) {
            let key = (paths::get_parent(path), to_nfc(paths::get_file_name(path)).to_lowercase());
            let (other_path, other_file) = *spellings.entry(key).or_insert((path, file));
            let (name, other_name) = (paths::get_file_name(path), paths::get_file_name(other_path));
            // The scan reports names that differ only in Unicode normalization.
            if to_nfc(name) == to_nfc(other_name) {
                continue;
            }
            let message =
                format!("`{name}` and `{other_name}` differ only in letter case, so they collide on macOS and Windows");
            diagnostics.push(
                Diagnostic::new(Code::CaseCollision, Location::from_path(file), message)
                    .with_related(Location::from_path(other_file), "the other path")
                    .with_hint("rename or delete one of them"),
            );
        }
    }
    diagnostics
}
