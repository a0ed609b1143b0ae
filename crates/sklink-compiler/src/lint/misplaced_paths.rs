//! Relative paths that name the right skill and file, but start in the wrong directory.

use super::context::Lint;
use super::path_use::{PathUse, is_common_name};
use crate::{Layout, Library, get_name, paths};

impl Lint<'_> {
    /// Returns the path that `path_use` means, if its end identifies one file of this or another skill.
    pub(super) fn correct_misplaced_path(&self, path_use: PathUse) -> Option<String> {
        let (db, skill, written) = (self.db, self.document, paths::resolve_path("", path_use.path));
        let tail = written.trim_start_matches("../");
        let base = paths::resolve_path(skill.get_directory(db), path_use.get_base_directory());
        let format_path = |directory: &str, path: &str| {
            let slash = if path_use.path.ends_with('/') { "/" } else { "" };
            paths::make_relative(&base, &paths::resolve_path(directory, path)) + slash
        };
        let mut own_paths = vec![paths::resolve_path(path_use.get_base_directory(), tail), tail.to_owned()];
        own_paths.dedup();
        own_paths.retain(|path| self.tracker.find_target(skill, "", path).is_some());
        if let [path] = &own_paths[..]
            && tail != written
            && (tail.contains('/') || tail.contains('.') && !is_common_name(tail) || written == "../SKILL.md")
        {
            return Some(format_path(skill.get_directory(db), path));
        }
        let starts = std::iter::once(0).chain(tail.match_indices('/').map(|(offset, _)| offset + 1));
        let mut matches = starts.filter_map(|start| {
            let (name, path) = tail[start..].split_once('/').unwrap_or((&tail[start..], ""));
            // Below a directory that is not the project's, a generic name may be that of another skill or of no skill.
            let is_specific = matches!(&tail[..start], "" | "skills/") && (tail != written || name.contains('-'))
                || name.contains('-') && !path.is_empty() && path != "README.md";
            let owner = is_specific.then(|| self.tracker.resolve_document(name, Some(skill)))??;
            (!owner.is_single_file(db) && (path.is_empty() || self.tracker.find_target(owner, "", path).is_some()))
                .then_some((owner, path))
        });
        let (owner, path) = matches.next().filter(|_| matches.next().is_none())?;
        let directory = owner.get_directory(db);
        let is_sibling = directory == paths::join_path(paths::get_parent(skill.get_directory(db)), get_name(db, owner));
        (is_sibling || owner == skill || Library::get(db).layout(db) == Layout::Mirror)
            .then(|| format_path(directory, path))
    }
}
