//! Sources that git's index lists and the worktree lacks or misrepresents.

use camino::{Utf8Path, Utf8PathBuf};
use sklink_compiler::{Code, paths};
use sklink_git::{EntryMode, IndexEntry};

use super::git::GitRules;
use super::result::Scan;
use super::scanner::{Directory, Scanner};
use crate::file_system::FileMetadata;
use crate::real_path;

impl Scanner<'_> {
    /// Reports the empty `directory` if it is a submodule.
    pub(super) fn check_submodule(&self, directory: &Directory, scan: &mut Scan) {
        if self.git.get_index_mode(&directory.rules, &directory.real) == Some(EntryMode::Submodule) {
            let path = &directory.path;
            let message = format!("`{path}` is a submodule that is not checked out");
            let hint = "run `git submodule update --init`, or list it under `exclude` in sklink.toml";
            scan.report_problem(self.get_unreadable_code(directory, path), path, message, hint);
        }
    }

    /// Returns the submodule that is not checked out and is `path` or contains it.
    pub(crate) fn find_empty_submodule<'p>(&self, path: &'p str) -> Option<&'p str> {
        paths::iter_ancestors(path).find(|ancestor| {
            let real = real_path::to_absolute_path(self.root, ancestor);
            self.file_system.read_directory(&real).unwrap_or_default().is_empty()
                && self.git.get_index_mode(&self.git.load_rules_at(&real).0, &real) == Some(EntryMode::Submodule)
        })
    }

    /// Whether the regular file `name` stands for a symlink, in a worktree with `core.symlinks=false`.
    pub(super) fn is_symlink_placeholder(&self, directory: &Directory, name: &str) -> bool {
        directory.rules.repository.as_ref().is_some_and(|repository| !repository.worktree.has_symlinks)
            && self.git.get_index_mode(&directory.rules, &directory.real.join(name)) == Some(EntryMode::Symlink)
    }

    /// Takes the executable bit of `real` from the index, in a worktree with `core.fileMode=false`.
    pub(super) fn apply_index_mode(
        &self,
        rules: &GitRules,
        real: impl FnOnce() -> Utf8PathBuf,
        metadata: &mut FileMetadata,
    ) {
        if rules.repository.as_ref().is_some_and(|repository| !repository.worktree.has_file_modes)
            && let Some(mode) = self.git.get_index_mode(rules, &real())
        {
            metadata.is_executable = mode == EntryMode::Executable;
        }
    }

    /// Whether git commits the executable bit that a file has on disk.
    pub(crate) fn has_file_modes(&self) -> bool {
        let (root_rules, _) = self.git.load_rules_at(&self.root.join(".gitignore"));
        cfg!(unix) && root_rules.repository.is_none_or(|repository| repository.worktree.has_file_modes)
    }

    /// Returns those of `paths` that git would commit without the executable bit, whatever their mode on disk.
    pub(crate) fn filter_non_executable(&self, mut paths: Vec<String>) -> Vec<String> {
        let (root_rules, _) = self.git.load_rules_at(&self.root.join(".gitignore"));
        if root_rules.repository.is_none_or(|repository| repository.worktree.has_file_modes) {
            return Vec::new();
        }
        paths.retain(|path| {
            let real = real_path::to_absolute_path(self.root, path);
            let (rules, is_ignored) = self.git.load_rules_at(&real);
            rules.repository.is_some()
                && self.git.get_index_mode(&rules, &real).map_or(!is_ignored, |mode| mode == EntryMode::File)
        });
        paths
    }

    /// Reports the sources that a sparse checkout omits, once for each topmost missing path.
    pub(super) fn check_sparse_checkout(&self, scan: &mut Scan, is_source: impl Fn(&IndexEntry, &str) -> bool) {
        let (rules, _) = self.git.load_rules_at(&self.root.join(".gitignore"));
        let Some(repository) = rules.repository.filter(|repository| repository.worktree.is_sparse) else { return };
        let top_directory = real_path::to_relative_path(&repository.top_directory, self.root);
        let mut reported: Option<String> = None;
        for entry in self.git.get_index(&repository).entries().iter().filter(|entry| entry.skips_worktree) {
            let path = paths::make_relative(&top_directory, entry.path.trim_suffix('/'));
            let is_reported = reported.as_ref().is_some_and(|other| paths::strip_directory(other, &path).is_some());
            if is_reported || !is_source(entry, &path) {
                continue;
            }
            let is_absent = |ancestor: &&str| !self.file_system.has_path(&self.root.join(ancestor));
            if let Some(missing) = paths::iter_ancestors(&path).take_while(is_absent).last() {
                let message = format!("`{missing}` is outside the sparse checkout");
                let hint = "add it with `git sparse-checkout add`, or list it under `exclude` in sklink.toml";
                scan.report_problem(Code::Unreadable, missing, message, hint);
                reported = Some(missing.to_owned());
            }
        }
    }

    pub(super) fn is_omitted_source(&self, entry: &IndexEntry, path: &str) -> bool {
        let (parent, name) = (paths::get_parent(path), paths::get_file_name(path));
        let is_directory = entry.mode == EntryMode::SparseDirectory;
        let is_source = self.roots.is_in_dedicated_root(path)
            || self.roots.get_entry_kind(parent, name).is_some()
            || is_directory && name == "skills" && self.roots.get_entry_kind(path, "SKILL.md").is_some();
        let is_skipped = self.skipped_roots.is_some_and(|roots| roots.is_in_dedicated_root(path));
        is_source
            && !is_skipped
            && !self.excluded.matched_path_or_any_parents(Utf8Path::new(path), is_directory).is_ignore()
    }
}

pub(super) fn report_symlink_placeholder(path: &str, scan: &mut Scan) {
    let message = format!("`{path}` is a symlink that git checked out as a text file (`core.symlinks` is false)");
    let hint = "run `git config core.symlinks true`, delete the file and restore it with `git checkout`; \
                on Windows this needs Developer Mode";
    scan.report_problem(Code::Unreadable, path, message, hint);
}
