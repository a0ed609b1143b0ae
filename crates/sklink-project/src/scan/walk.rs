//! The traversal. It is breadth-first, so the stack does not grow with the depth of a tree.

use std::io;

use camino::Utf8PathBuf;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use sklink_compiler::paths;

use super::checkout::report_symlink_placeholder;
use super::filter::Entries;
use super::names::is_package_directory;
use super::result::Scan;
use super::scanner::{Directory, Scanner};
use crate::file_system::{DirectoryEntry, FileKind};
use crate::plugin_manifests;

/// The results of one level of the traversal.
#[derive(Default)]
struct Level {
    scan: Scan,
    subdirectories: Vec<Directory>,
    /// Symlinks to directories and directories of outputs, by path. They count only if they lead to a file.
    links: Vec<(String, Utf8PathBuf)>,
    output_directories: Vec<(String, Utf8PathBuf)>,
}

impl Level {
    fn append_level(&mut self, mut other: Self) {
        self.scan.append_scan(other.scan);
        self.subdirectories.append(&mut other.subdirectories);
        self.links.append(&mut other.links);
        self.output_directories.append(&mut other.output_directories);
    }

    fn into_scan(self) -> Scan {
        let Self { mut scan, links, output_directories, .. } = self;
        if links.is_empty() && output_directories.is_empty() {
            return scan;
        }
        let mut ancestors = FxHashSet::default();
        for file in &scan.files {
            let _ = paths::iter_ancestors(paths::get_parent(&file.path)).all(|ancestor| ancestors.insert(ancestor));
        }
        let has_files = |(path, _): &(String, Utf8PathBuf)| ancestors.contains(path.as_str());
        let (links, empty_links): (Vec<_>, Vec<_>) = links.into_iter().partition(has_files);
        scan.links.extend(links);
        scan.empty_link_targets.extend(empty_links.into_iter().map(|(_, real)| real));
        scan.directories.extend(output_directories.into_iter().filter(has_files).map(|(_, real)| real.into_string()));
        scan
    }
}

impl Scanner<'_> {
    pub(crate) fn scan_project(&self) -> Scan {
        let mut starts: Vec<_> = self.roots.iter_roots().chain(self.collects_all_files.then_some("")).collect();
        starts.sort_unstable();
        starts.dedup();
        let is_covered =
            |start: &str| starts.iter().any(|other| *other != start && paths::strip_directory(other, start).is_some());
        let mut scan = self.walk_directories(starts.iter().copied().filter(|start| !is_covered(start)));
        if !self.skips_documents {
            self.check_sparse_checkout(&mut scan, |entry, path| self.is_omitted_source(entry, path));
        }
        scan.append_scan(self.git.take_errors());
        scan
    }

    /// Scans the directory at `path` with the same rules as a full scan.
    pub(crate) fn scan_directory(&self, path: &str) -> Scan {
        let mut scan = self.walk_directories([path]);
        scan.append_scan(self.git.take_errors());
        scan
    }

    /// Rescans the file at `path`. Returns `None` unless it is still a regular file.
    pub(crate) fn scan_file(&self, path: &str) -> Option<Scan> {
        let metadata = self.file_system.read_symlink_metadata(&self.root.join(path)).ok()?;
        let mut scan = Scan::default();
        self.add_file(path.to_owned(), &metadata, &mut scan);
        (metadata.kind == FileKind::File).then_some(scan)
    }

    /// Scans the file or directory at the real `path` with the rules that apply inside a skill.
    pub(crate) fn scan_shared_source(&self, path: &str) -> Scan {
        let (mut level, real) = (Level::default(), self.root.join(path));
        let mut scan = match self.file_system.read_symlink_metadata(&real) {
            Ok(mut metadata) if metadata.kind != FileKind::Directory => {
                self.apply_index_mode(&self.git.load_rules_at(&real).0, || real.clone(), &mut metadata);
                self.add_file(path.to_owned(), &metadata, &mut level.scan);
                level.scan.directories.extend(real.parent().map(ToString::to_string));
                level.scan
            }
            _ => {
                let start = self.open_scan_root(path, &mut level.scan);
                level.subdirectories.extend(start.map(|start| Directory { document: Some(real.into()), ..start }));
                let mut scan = self.walk_levels(level);
                self.check_sparse_checkout(&mut scan, |_, omitted| paths::strip_directory(path, omitted).is_some());
                scan
            }
        };
        scan.append_scan(self.git.take_errors());
        scan
    }

    fn walk_directories<'p>(&self, start_paths: impl IntoIterator<Item = &'p str>) -> Scan {
        let mut total = Level::default();
        for path in start_paths {
            let start = self.open_scan_root(path, &mut total.scan);
            total.subdirectories.extend(start);
        }
        self.walk_levels(total)
    }

    fn walk_levels(&self, mut total: Level) -> Scan {
        while !total.subdirectories.is_empty() {
            let directories = std::mem::take(&mut total.subdirectories).into_par_iter();
            let levels = directories.fold(Level::default, |mut level, directory| {
                self.visit_directory(directory, &mut level);
                level
            });
            levels.collect::<Vec<_>>().into_iter().for_each(|level| total.append_level(level));
        }
        total.into_scan()
    }

    fn open_scan_root(&self, path: &str, scan: &mut Scan) -> Option<Directory> {
        let unresolved = self.root.join(path);
        let mut directory = Directory { path: path.to_owned(), is_scan_root: true, ..Directory::default() };
        let real = self.file_system.canonicalize_path(&unresolved);
        let real = real.inspect_err(|error| self.report_read_error(&directory, path, error, scan)).ok()?;
        let (rules, is_ignored) = self.git.load_rules_at(&real);
        directory.is_ignored =
            is_ignored && !self.roots.iter_roots().any(|root| root == path) && self.git.is_tracked(&rules, &real);
        scan.links.extend((real != unresolved).then(|| (path.to_owned(), real.clone())));
        Some(Directory { real, rules, ..directory })
    }

    fn visit_directory(&self, mut directory: Directory, level: &mut Level) {
        let mut entries = match self.list_entries(&directory, &mut level.scan) {
            Ok(entries) => entries,
            Err(error) => return self.report_read_error(&directory, &directory.path, &error, &mut level.scan),
        };
        if entries.is_empty() && !self.skips_documents {
            self.check_submodule(&directory, &mut level.scan);
        }
        let has_entry = |is_match: fn(&str) -> bool| entries.iter().any(|(name, _)| is_match(name));
        let is_output = has_entry(|name| name.starts_with(".sklink-"));
        if self.is_foreign_directory(&directory, &entries)
            || is_output && !directory.is_scan_root && self.is_listing_omitted_skills()
        {
            return level.scan.directories.push(directory.real.into_string());
        }
        if has_entry(|name| name == ".git") && self.git.enter_worktree(&mut directory.rules, &directory.real) {
            directory.is_ignored = false;
        }
        if has_entry(|name| name == ".gitignore") {
            self.git.add_gitignore(&mut directory.rules, &directory.real);
        }
        if is_output {
            directory.generated =
                self.generated.get_generated_paths(self.file_system, &directory.real).or(directory.generated);
        }

        entries.retain(|(name, entry)| !self.is_excluded_entry(&directory, name, entry.kind == FileKind::Directory));
        let is_ignored = |(name, entry): &mut (String, DirectoryEntry)| {
            self.is_ignored_entry(&directory, name, entry.kind == FileKind::Directory)
        };
        let ignored_entries: Vec<_> = entries.extract_if(.., is_ignored).collect();
        if self.is_document_root(&directory, &entries) {
            // A skill cannot contain the sources that another scan covers.
            let contains_root = |root| paths::strip_directory(&directory.path, root).is_some();
            let contains_sources =
                self.skipped_roots.is_some_and(|roots| roots.skills.iter().any(|root| contains_root(root)));
            if contains_sources || self.skips_documents {
                level.scan.skipped_documents.push(directory.path.clone());
            } else {
                directory.document = Some(directory.real.as_path().into());
            }
            if self.skips_documents && !contains_sources {
                return;
            }
        }
        for (name, entry) in ignored_entries {
            self.record_ignored_entry(&directory, &name, entry.kind, &mut level.scan);
        }
        for (name, entry) in entries {
            self.visit_entry(&directory, &name, &entry, level);
        }
        match directory.generated {
            Some(_) => level.output_directories.push((directory.path, directory.real)),
            None => level.scan.directories.push(directory.real.into_string()),
        }
    }

    fn visit_entry(&self, directory: &Directory, name: &str, entry: &DirectoryEntry, level: &mut Level) {
        let (get_path, scan) = (|| paths::join_path(&directory.path, name), &mut level.scan);
        if directory.document.is_none() {
            if is_package_directory(name) {
                return;
            }
            scan.manifest_paths.extend(plugin_manifests::is_manifest_name(name).then(get_path));
        }
        match entry.kind {
            FileKind::Directory
                if name == "node_modules" && !self.git.is_tracked(&directory.rules, &directory.real.join(name)) =>
            {
                let hint = "add it to .gitignore; to ship it with the skill, track it with `git add`";
                scan.report_withheld_file(&get_path(), "it contains installed packages that git does not track", hint);
            }
            FileKind::Directory => {
                let real = directory.real.join(name);
                let is_ignored = directory.is_ignored || directory.rules.ignores_path(&real, true);
                level.subdirectories.push(directory.create_child(get_path(), real, is_ignored));
            }
            FileKind::Symlink => {
                scan.symlinks.push(get_path());
                if let Some(target) = self.follow_symlink(directory, get_path(), scan) {
                    level.links.push((target.path.clone(), target.real.clone()));
                    level.subdirectories.push(target);
                }
            }
            _ if self.is_symlink_placeholder(directory, name) => {
                let path = get_path();
                if self.collects_file(directory, name) || self.roots.is_in_dedicated_root(&path) {
                    report_symlink_placeholder(&path, scan);
                }
            }
            _ if self.collects_file(directory, name) => match entry.read_metadata() {
                Ok(mut metadata) => {
                    self.apply_index_mode(&directory.rules, || directory.real.join(name), &mut metadata);
                    self.add_file(get_path(), &metadata, scan);
                }
                Err(error) => self.report_read_error(directory, &get_path(), &error, scan),
            },
            _ => {}
        }
    }

    fn list_entries(&self, directory: &Directory, scan: &mut Scan) -> io::Result<Entries> {
        let decode_name = |mut entry: DirectoryEntry| match std::mem::take(&mut entry.name).into_string() {
            Ok(name) => Some((name, entry)),
            Err(name) => {
                let path = paths::join_path(&directory.path, &name.to_string_lossy());
                let message = format!("cannot read `{path}`: its name is not UTF-8");
                let hint = "rename it";
                scan.report_problem(self.get_unreadable_code(directory, &path), &path, message, hint);
                None
            }
        };
        Ok(self.file_system.read_directory(&directory.real)?.into_iter().filter_map(decode_name).collect())
    }
}
