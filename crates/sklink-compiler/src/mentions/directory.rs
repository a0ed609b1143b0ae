//! Decides whether a component of a path is a document's directory.

use std::ops::Range;

use sklink_syntax::mention::expand_to_term;

use super::index::{find_unique_maximum, has_distinctive_name, resolve_name_in_file};
use crate::parse::check_path_exists;
use crate::{Db, Document, File, find_host_directory, find_owner, find_target, paths};

/// A path, split after the component that is a name.
pub(super) struct SplitPath<'a> {
    /// Ends with the name.
    pub(super) directory: &'a str,
    /// The rest of the path, without slashes at its ends.
    pub(super) inner_path: &'a str,
    pub(super) is_url: bool,
}

impl<'a> SplitPath<'a> {
    /// Returns `None` unless the name at `span` is a whole component of a path.
    pub(super) fn from_name(text: &'a str, span: Range<usize>) -> Option<Self> {
        let (before, after) = (&text[..span.start], &text[span.end..]);
        let is_destination = before.ends_with("](") && after.starts_with([')', '#']);
        if !(before.ends_with('/') || after.starts_with('/') || is_destination) {
            return None;
        }
        let term = expand_to_term(text, span.clone());
        let (directory, rest) = (&text[term.start..span.end], &text[span.end..term.end]);
        let (is_url, prefix) = (directory.contains("://"), &text[term.start..span.start]);
        // What precedes a colon is a key or a revision, and what follows one is a line number.
        let start = if is_url { 0 } else { prefix.rfind([':', '@']).map_or(0, |index| index + 1) };
        let inner_path = rest.split(':').next().unwrap_or(rest);
        let is_component = (inner_path.is_empty() || inner_path.starts_with('/')) && !prefix.ends_with(['.', ':']);
        let is_scoped_package = prefix.starts_with('@') && prefix.matches('/').count() == 1 && prefix != "@skills/";
        (is_component && !is_scoped_package).then(|| Self {
            directory: &directory[start..],
            inner_path: inner_path.trim_matches('/'),
            is_url,
        })
    }

    /// Returns the document whose directory this is. `candidates` have the name, or a directory of that name.
    pub(super) fn resolve_directory(&self, db: &dyn Db, file: File, candidates: &[Document]) -> Option<Document> {
        let is_relative = !self.is_url && !self.directory.starts_with(['/', '~']);
        let bases = paths::iter_ancestors(paths::get_parent(file.path(db))).filter(|_| is_relative);
        for path in bases.map(|base| paths::resolve_path(base, self.directory)) {
            match find_owner(db, &path).filter(|it| it.get_directory(db) == path && !it.is_single_file(db)) {
                Some(document) if self.directory.contains('/') || self.is_confirmed(db, document) => {
                    return Some(document);
                }
                Some(_) => return None,
                // A nearer directory of that name hides the document's, unless it is an installed or a built copy.
                None if !is_deployment_path(&path) && !paths::escapes_base(&path) && check_path_exists(db, &path) => {
                    return None;
                }
                None => {}
            }
        }
        // The path starts with a variable, or in the directory to which the skills are installed.
        let count_equal_components = |document: Document| {
            let pairs = document.get_directory(db).rsplit('/').zip(self.directory.rsplit('/'));
            pairs.take_while(|(actual, written)| actual == written).count()
        };
        let (parent, name) = (paths::get_parent(self.directory), paths::get_file_name(self.directory));
        let document = find_unique_maximum(candidates, count_equal_components)
            .filter(|&document| candidates.len() == 1 || count_equal_components(document) > 2)
            .or_else(|| resolve_name_in_file(db, name, file))?;
        let is_among_skills = paths::get_file_name(parent) == "skills" || count_equal_components(document) > 1;
        (is_among_skills || self.is_url || self.is_confirmed(db, document)).then_some(document)
    }

    /// Whether the rest of the path confirms that its directory is that of `document`.
    fn is_confirmed(&self, db: &dyn Db, document: Document) -> bool {
        let is_sibling = matches!(paths::get_file_name(paths::get_parent(self.directory)), ".." | "");
        match self.inner_path {
            "SKILL.md" | "CATALOG.md" => true,
            "" => is_sibling && !self.directory.starts_with('/') && has_distinctive_name(db, document),
            inner_path => {
                (is_sibling || has_distinctive_name(db, document))
                    && find_target(db, document, "", inner_path).is_some()
            }
        }
    }
}

fn is_deployment_path(path: &str) -> bool {
    find_host_directory(path) == Some(paths::get_parent(path))
        || path.split('/').any(|part| matches!(part, "dist" | "build"))
}
