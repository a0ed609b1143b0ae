//! Decides which directories and entries a scan includes.

use camino::Utf8Path;
use sklink_compiler::{find_host_directory, paths};

use super::names::{ENVIRONMENT_MARKERS, is_excluded_name, is_package_directory, is_private_name};
use super::result::Scan;
use super::scanner::{Directory, Scanner};
use crate::config::Config;
use crate::file_system::{DirectoryEntry, FileKind};
use crate::manifest::Manifest;
use crate::real_path;
use crate::shared_lock::LOCK_FILE;

/// How many levels below an ignored directory are searched to count its skills.
const MAX_IGNORED_DEPTH: usize = 3;

pub(super) type Entries = Vec<(String, DirectoryEntry)>;

impl Scanner<'_> {
    /// Whether `directory` is a cache, a virtual environment or a nested worktree, judging by its `entries`.
    pub(super) fn is_foreign_directory(&self, directory: &Directory, entries: &Entries) -> bool {
        let is_marker = |(name, entry): &(String, DirectoryEntry)| match name.as_str() {
            ".git" => entry.kind == FileKind::File && self.is_nested_worktree(directory),
            name => ENVIRONMENT_MARKERS.contains(&name) && !self.is_document_root(directory, entries),
        };
        !directory.is_scan_root && entries.iter().any(is_marker) && !self.is_root_ancestor(&directory.path)
    }

    /// A worktree of another repository that is placed or linked among the skills is a source, like a clone.
    fn is_nested_worktree(&self, directory: &Directory) -> bool {
        let bytes = self.file_system.read_file(&directory.real.join(".git")).unwrap_or_default();
        let text = String::from_utf8_lossy_owned(bytes);
        let Some(git_directory) = text.strip_prefix("gitdir:").map(str::trim) else { return false };
        let git_directory = real_path::to_absolute_path(&directory.real, git_directory);
        let Some(worktrees) = git_directory.parent().filter(|parent| parent.ends_with("worktrees")) else {
            return false;
        };
        let is_own_repository = directory.rules.repository.as_ref().is_some_and(|repository| {
            let common_directory =
                real_path::to_absolute_path(self.root, repository.worktree.common_directory.as_str());
            worktrees.parent() == Some(&common_directory)
        });
        let is_among_skills =
            self.roots.is_in_dedicated_root(&directory.path) || find_host_directory(&directory.path).is_some();
        directory.link_parents.is_empty() && (is_own_repository || !is_among_skills)
    }

    pub(super) fn is_document_root(&self, directory: &Directory, entries: &Entries) -> bool {
        let is_entry_file = |(name, entry): &(String, DirectoryEntry)| {
            entry.kind != FileKind::Directory && self.roots.get_entry_kind(&directory.path, name).is_some()
        };
        // Outside the sources, `commands/skill.md` is a command.
        let is_conventional = |name: &str| name == "SKILL.md" || directory.path.split('/').any(|part| part == "skills");
        let is_accepted = |entry: &&(String, DirectoryEntry)| self.skipped_roots.is_none() || is_conventional(&entry.0);
        directory.document.is_none() && entries.iter().filter(is_accepted).any(is_entry_file)
    }

    /// Whether `path` is a configured root or an ancestor of one.
    fn is_root_ancestor(&self, path: &str) -> bool {
        self.roots.iter_roots().any(|root| paths::strip_directory(path, root).is_some())
    }

    /// Whether the configuration, a manifest or the name itself excludes the entry `name` of `directory`.
    pub(super) fn is_excluded_entry(&self, directory: &Directory, name: &str, is_directory: bool) -> bool {
        let (path, real) = (|| paths::join_path(&directory.path, name), || directory.real.join(name));
        let in_document = directory.document.is_some();
        let is_generated_skill = || is_directory && !in_document && !self.collects_all_files;
        is_excluded_name(name)
            || directory.path.is_empty() && (name == Config::FILE || name == LOCK_FILE)
            || self.default_output.ends_with(name) && path() == self.default_output
            || self.roots.libraries.iter().any(|library| library.ends_with(name) && *library == path())
            || !self.excluded.is_empty() && self.excluded.matched(path(), is_directory).is_ignore()
            || directory.generated.as_ref().is_some_and(|generated| {
                generated.contains(&real()) || is_generated_skill() && generated.contains(&real().join("SKILL.md"))
            })
            || self
                .skipped_roots
                .is_some_and(|roots| roots.iter_roots().any(|root| root.ends_with(name) && root == path()))
    }

    /// Whether git ignores the entry `name` of `directory`.
    pub(super) fn is_ignored_entry(&self, directory: &Directory, name: &str, is_directory: bool) -> bool {
        if !directory.is_ignored && !directory.rules.has_patterns() {
            return false;
        }
        let real = directory.real.join(name);
        if !directory.is_ignored && !directory.rules.ignores_path(&real, is_directory) {
            return false;
        }
        let path = paths::join_path(&directory.path, name);
        // Listing the skills that a build leaves out is not worth reading the index for every `target` or `dist`.
        let skips_index = self.is_listing_omitted_skills() && !self.may_contain_host_skills(&path);
        !self.is_root_ancestor(&path) && (skips_index || !self.git.is_tracked(&directory.rules, &real))
    }

    fn may_contain_host_skills(&self, path: &str) -> bool {
        let skills_path = paths::join_path(path, "skills");
        find_host_directory(path).is_some()
            || find_host_directory(&skills_path).is_some()
                && self.file_system.is_directory(&self.root.join(skills_path))
    }

    pub(super) fn is_listing_omitted_skills(&self) -> bool {
        self.skipped_roots.is_some() && self.skips_documents
    }

    /// Records an entry that git ignores: by path inside a document, and outside by the number of its skills.
    pub(super) fn record_ignored_entry(&self, directory: &Directory, name: &str, kind: FileKind, scan: &mut Scan) {
        let (path, real) = (paths::join_path(&directory.path, name), directory.real.join(name));
        if directory.document.is_some() {
            let has_marker = |marker: &&str| self.file_system.has_path(&real.join(marker));
            let is_environment = kind == FileKind::Directory
                && (is_package_directory(name) || ENVIRONMENT_MARKERS.iter().any(has_marker));
            scan.ignored_paths.extend((!is_environment && !is_private_name(name)).then_some(path));
            return;
        }
        // Outside the sources, only the skills of host directories are counted.
        if self.skips_documents || self.skipped_roots.is_some() && !self.may_contain_host_skills(&path) {
            return;
        }
        if self.roots.get_entry_kind(&directory.path, name).is_some() {
            scan.ignored_skill_count += 1;
        } else if kind != FileKind::File && self.roots.get_entry_kind(&path, "SKILL.md").is_some() {
            scan.ignored_skill_count += self.count_skills(&real, MAX_IGNORED_DEPTH);
        }
    }

    fn count_skills(&self, directory: &Utf8Path, depth: usize) -> usize {
        if directory.file_name().is_some_and(is_package_directory) {
            return 0;
        }
        let entries = self.file_system.read_directory(directory).unwrap_or_default();
        let has_entry = |name: &str| entries.iter().any(|entry| entry.name.eq_ignore_ascii_case(name));
        if has_entry("SKILL.md") {
            return 1;
        }
        if depth == 0 || ENVIRONMENT_MARKERS.into_iter().chain([Manifest::FILE, ".git"]).any(has_entry) {
            return 0;
        }
        let names =
            entries.iter().filter(|entry| entry.kind == FileKind::Directory).filter_map(|entry| entry.name.to_str());
        names.map(|name| self.count_skills(&directory.join(name), depth - 1)).sum()
    }

    pub(super) fn collects_file(&self, directory: &Directory, name: &str) -> bool {
        directory.document.is_some()
            || self.collects_all_files
            || self.roots.get_file_catalog_name(&directory.path, name).is_some()
    }

    pub(crate) fn is_ignored_and_untracked(&self, path: &str) -> bool {
        self.git.is_ignored_and_untracked(&real_path::to_absolute_path(self.root, path))
    }

    /// Whether a git ignore pattern matches `path`, which need not exist, or one of its ancestors.
    pub(crate) fn is_ignored(&self, path: &str) -> bool {
        self.git.load_rules_at(&real_path::to_absolute_path(self.root, path)).1
    }
}
