//! The edits that a command requests, before verification.

use std::collections::BTreeMap;
use std::sync::Arc;

use sklink_syntax::Edit;

use super::file_change::FileChange;
use super::operation::{CopiedFiles, Operation, resolve_file};
use super::permission::{check_owned, resolve_real_path};
use super::rejection::Rejection;
use super::symlinks::SymlinkChange;
use crate::project::Project;

/// Paths are relative to the project, and name files as they are before the moves.
#[derive(Clone, Debug, Default)]
pub struct SourceChange {
    operations: Vec<(String, Operation)>,
    pub(super) moves: Vec<(String, String)>,
    pub(super) symlinks: Vec<SymlinkChange>,
}

impl SourceChange {
    /// The ranges of `edits` are bytes of the decoded text.
    pub fn edit_file(&mut self, path: &str, edits: impl IntoIterator<Item = Edit>) {
        self.operations.push((path.to_owned(), Operation::Edit(edits.into_iter().collect())));
    }

    /// Verification fails if `path` exists with a different text.
    pub fn create_file(&mut self, path: &str, text: impl Into<String>) {
        self.operations.push((path.to_owned(), Operation::Create(text.into())));
    }

    /// Creates `path`, or replaces its whole text.
    pub fn replace_file(&mut self, path: &str, text: impl Into<String>) {
        self.operations.push((path.to_owned(), Operation::Replace(text.into())));
    }

    /// Saves `path` as UTF-8 without a byte order mark. By default a file keeps its encoding.
    pub fn convert_to_utf8(&mut self, path: &str) {
        self.operations.push((path.to_owned(), Operation::ConvertToUtf8));
    }

    /// Creates `path`, or replaces its bytes. The file need not be text.
    pub fn write_bytes(&mut self, path: &str, bytes: impl Into<Arc<[u8]>>) {
        self.operations.push((path.to_owned(), Operation::WriteBytes(bytes.into())));
    }

    /// Creates or replaces `to` with the bytes and the executable bit that `from` has before the change.
    pub fn copy_file(&mut self, from: &str, to: &str) {
        self.operations.push((to.to_owned(), Operation::Copy(from.to_owned())));
    }

    /// Deletes the file at `path`, and the directories that this empties.
    pub fn delete_file(&mut self, path: &str) {
        self.operations.push((path.to_owned(), Operation::Delete));
    }

    pub fn set_executable(&mut self, path: &str, is_executable: bool) {
        self.operations.push((path.to_owned(), Operation::SetExecutable(is_executable)));
    }

    /// Renames a file or a directory after the edits, and creates the parents of `to`. Moves must not overlap.
    pub fn move_path(&mut self, from: &str, to: &str) {
        self.moves.push((from.to_owned(), to.to_owned()));
    }

    /// Renames a symlink or changes its target, after the edits and before the moves.
    pub fn replace_symlink(&mut self, symlink: SymlinkChange) {
        self.symlinks.push(symlink);
    }

    pub fn merge(&mut self, other: Self) {
        self.operations.extend(other.operations);
        self.moves.extend(other.moves);
        self.symlinks.extend(other.symlinks);
    }

    pub(super) fn iter_paths(&self) -> impl Iterator<Item = &str> {
        self.operations.iter().map(|(path, _)| path.as_str()).chain(self.moves.iter().map(|(from, _)| from.as_str()))
    }

    /// Returns the first path that must not be changed, with the reason.
    pub(super) fn find_forbidden_path(&self, project: &Project) -> Option<(&str, String)> {
        let operations =
            self.operations.iter().map(|(path, operation)| (path, operation.check_permission(project, path)));
        let moves = self.moves.iter().map(|(from, _)| (from, check_owned(project, from)));
        operations.chain(moves).find_map(|(path, result)| Some((path.as_str(), result.err()?)))
    }

    /// Computes the new content of each file that changes. The result is in the order of writing.
    pub(super) fn resolve_files(&self, project: &Project) -> Result<Vec<FileChange>, Rejection> {
        // Symlinks can reach one file by several paths.
        let mut by_real_path = BTreeMap::<_, (&str, Vec<&Operation>)>::new();
        for (path, operation) in &self.operations {
            by_real_path.entry(resolve_real_path(project, path)).or_insert((path, Vec::new())).1.push(operation);
        }
        let (mut files, mut rejections, copied_files) = (Vec::new(), Vec::new(), CopiedFiles::default());
        for (real_path, (path, operations)) in by_real_path {
            match resolve_file(project, path, real_path, &operations, &copied_files) {
                Ok(file) => files.extend(file),
                Err(reason) => rejections.push(Rejection::new(path, reason)),
            }
        }
        Rejection::require_none(rejections)?;
        files.sort_by(|a, b| a.get_sort_key().cmp(&b.get_sort_key()));
        Ok(files)
    }
}
