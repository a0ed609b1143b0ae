//! Which paths are inputs of a project: every path that its scan or its queries accessed, or failed to access.

use camino::{Utf8Path, Utf8PathBuf};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Project;
use crate::scan::is_excluded_name;
use crate::scan_inputs::Access;

/// Linux watches each directory separately, so ignored directories and outputs can be left out there.
pub(super) const IS_PER_DIRECTORY: bool = cfg!(target_os = "linux");

/// The most symlinks that one lookup follows on Linux.
const MAX_SYMLINK_HOPS: usize = 40;

/// All paths are real: only their last component may be a symlink.
#[derive(Default)]
pub(super) struct WatchSet {
    root: Utf8PathBuf,
    /// The directories in which every entry is an input.
    directories: FxHashSet<Utf8PathBuf>,
    /// The entries whose change requires a scan of the whole project.
    triggers: FxHashMap<Utf8PathBuf, Access>,
    /// The files and directories that the scan reached through symlinks.
    link_targets: FxHashSet<Utf8PathBuf>,
}

impl WatchSet {
    pub(super) fn from_project(project: &Project) -> Self {
        let (root, scan) = (project.root(), &project.last_scan);
        let mut set = Self {
            root: root.to_owned(),
            directories: scan.directories.iter().map(Utf8PathBuf::from).chain([root.to_owned()]).collect(),
            triggers: FxHashMap::from_iter([(root.to_owned(), Access::Found)]),
            link_targets: scan.links.iter().map(|(_, target)| target.clone()).collect(),
        };
        let requested_root = (project.requested_root().to_owned(), Access::Found);
        for (path, access) in project.scan_inputs().list_accesses().into_iter().chain([requested_root]) {
            let entry = set.add_lookup(&path);
            if access == Access::Entries && entry == path {
                set.directories.insert(entry.clone());
            }
            set.add_trigger(entry, access);
        }
        for path in project.disk.list_unscanned_paths() {
            let entry = set.add_lookup(&root.join(&path));
            set.directories.extend(entry.parent().map(Utf8Path::to_owned));
            // The events of a symlink's target do not name the path under which a query read it.
            if entry != crate::real_path::to_absolute_path(root, &path) {
                set.add_trigger(entry, Access::NotFound);
            }
        }
        set
    }

    /// Resolves `path` as the system does, and adds each directory and symlink on the way as a trigger.
    /// Returns the last entry: the target of `path`, or its first missing component.
    fn add_lookup(&mut self, path: &Utf8Path) -> Utf8PathBuf {
        let split_reversed = |path: &Utf8Path| path.iter().rev().map(str::to_owned).collect::<Vec<_>>();
        let (mut directory, mut remaining) = match path.strip_prefix(&self.root) {
            Ok(relative) => (self.root.clone(), split_reversed(relative)),
            Err(_) => (Utf8PathBuf::new(), split_reversed(path)),
        };
        let mut hop_count = 0;
        while let Some(name) = remaining.pop() {
            if name == ".." {
                directory.pop();
                continue;
            }
            let entry = directory.join(name);
            match entry.symlink_metadata() {
                Ok(metadata) if metadata.is_symlink() && hop_count < MAX_SYMLINK_HOPS => {
                    hop_count += 1;
                    remaining.extend(entry.read_link_utf8().iter().flat_map(|target| split_reversed(target)));
                }
                Ok(metadata) if metadata.is_dir() => directory.clone_from(&entry),
                _ => return entry,
            }
            self.add_trigger(entry, Access::Found);
        }
        directory
    }

    fn add_trigger(&mut self, entry: Utf8PathBuf, access: Access) {
        // If a directory above the root is replaced, so is the root.
        if !self.root.starts_with(&entry) {
            let known = self.triggers.entry(entry).or_insert(access);
            *known = access.max(*known);
        }
    }

    /// Lists the directories to register with the system, some more than once.
    pub(super) fn list_watched_directories(&self) -> impl Iterator<Item = &Utf8Path> {
        let parents = self.triggers.keys().filter_map(|entry| entry.parent());
        // Elsewhere the root's watch is recursive, and a watch above it would receive the events of a whole disk.
        let is_needed = |directory: &&Utf8Path| {
            IS_PER_DIRECTORY
                || *directory == self.root
                || !directory.starts_with(&self.root) && !self.root.starts_with(directory)
        };
        self.directories.iter().map(Utf8PathBuf::as_path).chain(parents).filter(is_needed)
    }

    pub(super) fn has_directory(&self, directory: &Utf8Path) -> bool {
        self.directories.contains(directory)
    }

    /// Lists the directories whose events `previous` did not accept.
    pub(super) fn list_new_directories(&self, previous: &Self) -> impl Iterator<Item = &Utf8Path> {
        self.directories.iter().map(Utf8PathBuf::as_path).filter(|directory| !previous.has_directory(directory))
    }

    /// Whether there is a trigger whose events `previous` did not accept.
    pub(super) fn has_new_triggers(&self, previous: &Self) -> bool {
        self.triggers.keys().any(|entry| !previous.is_input(entry))
    }

    pub(super) fn is_input(&self, path: &Utf8Path) -> bool {
        let relative = path.strip_prefix(&self.root);
        let is_listed = !IS_PER_DIRECTORY && relative.is_ok()
            || path.ancestors().take(2).any(|directory| self.has_directory(directory));
        self.triggers.contains_key(path) || is_listed && !relative.unwrap_or(path).iter().any(is_excluded_name)
    }

    /// Whether the scan reads the file at `path`, as it does the configuration and the ignore files.
    pub(super) fn is_configuration(&self, path: &Utf8Path) -> bool {
        self.triggers.get(path) == Some(&Access::Content)
    }

    /// Whether the project may have read the file at `path` under another path.
    pub(super) fn has_alias(&self, path: &Utf8Path) -> bool {
        self.triggers.contains_key(path) || path.ancestors().any(|ancestor| self.link_targets.contains(ancestor))
    }

    pub(super) fn requires_rescan(&self, path: &Utf8Path) -> bool {
        match self.triggers.get(path) {
            Some(Access::Found) => !path.symlink_metadata().is_ok_and(|metadata| metadata.is_file()),
            access => access.is_some(),
        }
    }
}
