//! Lists the files of a commit, with their modes.

use gix::bstr::ByteSlice;
use gix::objs::FindExt;
use gix::objs::tree::EntryKind;

use crate::error::Result;
use crate::index::EntryMode;
use crate::object_id::ObjectId;
use crate::repository::Repository;

#[derive(Debug)]
pub struct TreeEntry {
    /// Relative to the top of the work tree.
    pub path: String,
    pub mode: EntryMode,
    pub id: ObjectId,
}

impl Repository {
    /// Lists every file, symlink and submodule of `commit` whose path is UTF-8, sorted by the bytes of their paths.
    pub fn list_tree_entries(&self, commit: ObjectId) -> Result<Vec<TreeEntry>> {
        let (repository, mut buffer, mut entries) = (self.inner.to_thread_local(), Vec::new(), Vec::new());
        let mut directories = vec![(String::new(), self.create_reader().read_header(commit)?.tree)];
        while let Some((directory, tree)) = directories.pop() {
            for entry in repository.objects.find_tree(&tree.to_gix(), &mut buffer)?.entries {
                let Ok(name) = entry.filename.to_str() else { continue };
                let (path, id) = (format!("{directory}{name}"), ObjectId::from_gix(entry.oid));
                let mode = match entry.mode.kind() {
                    EntryKind::Tree => {
                        directories.push((path + "/", id));
                        continue;
                    }
                    EntryKind::Blob => EntryMode::File,
                    EntryKind::BlobExecutable => EntryMode::Executable,
                    EntryKind::Link => EntryMode::Symlink,
                    EntryKind::Commit => EntryMode::Submodule,
                };
                entries.push(TreeEntry { path, mode, id });
            }
        }
        entries.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        Ok(entries)
    }
}
