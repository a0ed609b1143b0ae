//! A directory of skills, as the compiler's inputs.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use camino::{Utf8Path, Utf8PathBuf};
use sklink_compiler::{Code, Database, Diagnostic, Host, Location, paths};
use sklink_git::MoveHistory;

use crate::config::Config;
use crate::disk::Disk;
use crate::file_system::{FileSystem, OsFileSystem};
use crate::installers::find_installer;
use crate::libraries::LibraryRoot;
use crate::plugin_manifests::HostManifest;
use crate::roots::Roots;
use crate::scan::{ScannedFile, Scanner};
use crate::scan_cache::ScanCache;
use crate::scan_inputs::ScanInputs;
use crate::shared_state::SharedState;
use crate::sources::Scope;
use crate::value_config::ValueRule;
use crate::{cache, real_path};

#[derive(Clone)]
pub struct OpenOptions {
    pub file_system: Arc<dyn FileSystem>,
    pub scope: Scope,
    /// Restore the digests of unchanged files from the last build.
    pub uses_cache: bool,
    /// Record each query execution, for `Database::take_executions`.
    pub logs_executions: bool,
}

impl Default for OpenOptions {
    fn default() -> Self {
        Self { file_system: Arc::new(OsFileSystem), scope: Scope::default(), uses_cache: false, logs_executions: false }
    }
}

/// A clone is a snapshot for another thread. A change to the original cancels its queries, and waits until it is dropped.
#[derive(Clone)]
pub struct Project {
    pub(crate) root: Utf8PathBuf,
    /// The absolute path under which the project was opened, with its symlinks unresolved.
    pub(crate) requested_root: Utf8PathBuf,
    pub(crate) config: Config,
    /// The hosts from the command line, which override the configuration.
    hosts: Vec<Host>,
    /// The targets from the command line. Empty selects all of them.
    pub(crate) selected_targets: Vec<String>,
    pub(crate) scope: Scope,
    /// Serves every read of the configuration and the scan. `disk` reads the files themselves.
    pub(crate) scan_file_system: Arc<ScanInputs>,
    pub(crate) config_digest: u64,
    pub(crate) roots: Roots,
    pub(crate) disk: Arc<Disk>,
    pub(crate) db: Database,
    pub(crate) last_scan: Arc<ScanResult>,
    pub(crate) shared: Arc<SharedState>,
    /// The number of digests that were restored from the scan cache.
    pub(crate) restored_digest_count: usize,
    /// Empty until a fix asks where a file was moved. It depends on immutable commits only.
    pub(crate) move_history: Arc<Mutex<MoveHistory>>,
}

/// The results of the last full scan, other than documents.
#[derive(Clone, Default)]
pub(crate) struct ScanResult {
    pub(crate) started_at: Option<SystemTime>,
    /// Incremented whenever `directories` may have changed.
    pub(crate) revision: u64,
    pub(crate) directories: BTreeSet<String>,
    pub(crate) links: Vec<(String, Utf8PathBuf)>,
    /// The real paths of the symlinked directories that lead to no file.
    pub(crate) empty_link_targets: Vec<Utf8PathBuf>,
    /// The files outside documents, sorted by path. Empty if every output is flat.
    pub(crate) unowned_files: Vec<ScannedFile>,
    /// The paths of those among them that are inside a plugin.
    pub(crate) plugin_paths: Vec<String>,
    pub(crate) problems: Vec<Diagnostic>,
    pub(crate) manifests: Arc<[HostManifest]>,
    pub(crate) ignored_skill_count: usize,
    pub(crate) omitted_skills: Vec<String>,
    pub(crate) failed_paths: Vec<String>,
    pub(crate) libraries: Vec<LibraryRoot>,
    pub(crate) value_rules: Vec<ValueRule>,
}

impl Project {
    pub fn open(root: &Utf8Path) -> Result<Self, Diagnostic> {
        Self::open_with(root, OpenOptions::default())
    }

    /// Like [`Project::open`], but restores the digests of unchanged files from the last build.
    pub fn open_with_cache(root: &Utf8Path) -> Result<Self, Diagnostic> {
        Self::open_with(root, OpenOptions { uses_cache: true, ..OpenOptions::default() })
    }

    pub fn open_with(root: &Utf8Path, options: OpenOptions) -> Result<Self, Diagnostic> {
        let _span = tracing::debug_span!("open_project").entered();
        let real_root = resolve_root_directory(&*options.file_system, root)?;
        let mut project = Self::create_empty(real_root, options.file_system, options.scope);
        project.requested_root = camino::absolute_utf8(root).unwrap_or(project.requested_root);
        if options.logs_executions {
            project.db = Database::with_execution_log(project.disk.clone());
        }
        project.reload_project(options.uses_cache)?;
        Ok(project)
    }

    /// Opens the same directory on `file_system`, with the same scope, hosts and editor buffers.
    pub fn reopen_on(&self, file_system: Arc<dyn FileSystem>) -> Result<Self, Diagnostic> {
        let mut project = self.create_unscanned_copy(self.root.clone(), file_system);
        project.reload_project(false)?;
        Ok(project)
    }

    #[cfg(feature = "watch")]
    pub(crate) fn requested_root(&self) -> &Utf8Path {
        &self.requested_root
    }

    /// Returns a project at `root` with the same settings and editor buffers, and a new database.
    pub(crate) fn create_unscanned_copy(&self, root: Utf8PathBuf, file_system: Arc<dyn FileSystem>) -> Self {
        let project = Self {
            requested_root: self.requested_root.clone(),
            config: self.config.clone(),
            hosts: self.hosts.clone(),
            selected_targets: self.selected_targets.clone(),
            ..Self::create_empty(root, file_system, self.scope)
        };
        self.disk.list_buffers().into_iter().for_each(|(path, text)| project.disk.set_buffer(&path, Some(text)));
        project
    }

    fn create_empty(root: Utf8PathBuf, file_system: Arc<dyn FileSystem>, scope: Scope) -> Self {
        let disk = Arc::new(Disk::new(file_system.clone(), &root));
        let (config, hosts, config_digest, roots, last_scan, restored_digest_count) = Default::default();
        let (db, scan_file_system) = (Database::new(disk.clone()), Arc::new(ScanInputs::new(file_system)));
        Self {
            requested_root: root.clone(),
            root,
            config,
            hosts,
            selected_targets: Vec::new(),
            scope,
            scan_file_system,
            config_digest,
            roots,
            disk,
            db,
            last_scan,
            shared: Arc::default(),
            restored_digest_count,
            move_history: Arc::default(),
        }
    }

    pub fn file_system(&self) -> Arc<dyn FileSystem> {
        self.disk.file_system.clone()
    }

    /// The record of the paths that a watcher must observe.
    pub fn scan_inputs(&self) -> &ScanInputs {
        &self.scan_file_system
    }

    /// The canonical path of the project directory.
    pub fn root(&self) -> &Utf8Path {
        &self.root
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    pub fn db(&self) -> &Database {
        &self.db
    }

    /// For setting the inputs that another crate defines. A setter blocks until every clone of the database is dropped.
    pub fn db_mut(&mut self) -> &mut Database {
        &mut self.db
    }

    pub fn disk(&self) -> &Disk {
        &self.disk
    }

    /// The hash of the project's path and configuration.
    pub fn config_digest(&self) -> u64 {
        self.config_digest
    }

    /// Like [`Project::config_digest`], without `[values]`, on which a build records finer dependencies.
    pub fn build_digest(&self) -> u64 {
        sklink_compiler::hash_value(&(&self.root, self.config.digest_without_values))
    }

    /// Returns the directory of the library that contains `path`, or the file that `path` resolves to.
    pub fn find_library(&self, path: &str) -> Option<&str> {
        let mut libraries = self.last_scan.libraries.iter();
        let contains_path = |library: &&LibraryRoot| {
            paths::strip_directory(&library.directory, path).is_some()
                || real_path::to_absolute_path(&self.root, path).starts_with(&library.real_directory)
        };
        libraries.find(contains_path).map(|library| library.directory.as_str())
    }

    /// Returns the start time of the last full scan, or `None` if the configuration has become invalid since.
    pub fn get_scan_time(&self) -> Option<SystemTime> {
        self.last_scan.started_at
    }

    /// Returns the files outside documents that plugin output selects from, sorted by path.
    pub fn get_unowned_files(&self) -> &[ScannedFile] {
        &self.last_scan.unowned_files
    }

    /// Persists digests and metadata for [`Project::open_with_cache`]. A failure only slows the next process.
    pub fn save_scan_cache(&self) {
        if self.disk.count_cached_digests() != self.restored_digest_count {
            let scan_cache = ScanCache::from_database(&self.db, &self.disk);
            let _ = cache::store_entry(&self.root, ScanCache::ENTRY_NAME, self.config_digest, &scan_cache);
        }
    }

    /// The number of skills that are excluded because git ignores them.
    pub fn ignored_skill_count(&self) -> usize {
        self.last_scan.ignored_skill_count
    }

    /// Overrides the configured hosts, whose budgets apply to skills. An empty `hosts` has no effect.
    pub fn set_hosts(&mut self, hosts: &[Host]) {
        if !hosts.is_empty() {
            self.hosts = hosts.to_vec();
            self.set_lints();
        }
    }

    pub(crate) fn set_lints(&mut self) {
        self.db.set_lints(&self.config.lints, if self.hosts.is_empty() { &self.config.hosts } else { &self.hosts });
    }

    /// Lists the paths whose last read failed with a transient error. No event announces that they can be read again.
    pub fn list_failed_paths(&self) -> Vec<String> {
        [self.disk.list_failed_paths(), self.last_scan.failed_paths.clone()].concat()
    }

    /// Returns the name of the installer that owns `path`, or the path that it resolves to.
    pub fn find_installer(&self, path: &str) -> Option<&'static str> {
        let find_target = |(link, target): &(String, Utf8PathBuf)| {
            let real = target.join(paths::strip_directory(link, path)?);
            find_installer(&self.db, &real_path::to_relative_path(&self.root, &real))
        };
        find_installer(&self.db, path).or_else(|| self.last_scan.links.iter().find_map(find_target))
    }

    /// Returns those of `paths` that git would commit without the executable bit, because it ignores file modes here.
    pub fn filter_non_executable(&self, paths: Vec<String>) -> Vec<String> {
        self.create_scanner().map_or_default(|scanner| scanner.filter_non_executable(paths))
    }

    /// Whether a change to `path`, which is outside every document, may create a document or alter the scan.
    pub(crate) fn may_define_document(&self, path: &str) -> bool {
        let (directory, name) = (paths::get_parent(path), paths::get_file_name(path));
        self.roots.get_entry_kind(directory, name).is_some()
            || self.roots.get_file_catalog_name(directory, name).is_some()
            || self.scope == Scope::AllSkills && name.eq_ignore_ascii_case("SKILL.md")
            || crate::plugin_manifests::is_manifest_name(name)
    }

    /// The paths at which the last scan followed a symlink.
    pub fn iter_symlinks(&self) -> impl Iterator<Item = &str> {
        self.last_scan.links.iter().map(|link| link.0.as_str())
    }

    /// The diagnostics of the last scan that belong to no document.
    pub fn get_scan_problems(&self) -> &[Diagnostic] {
        &self.last_scan.problems
    }

    /// Identifies the content of `path` without reading it, if the last scan can.
    pub fn get_stat_hash(&self, path: &str) -> Option<u64> {
        self.disk.get_stat_hash(path)
    }

    /// Whether git would ignore a file at `path`.
    pub fn is_ignored(&self, path: &str) -> Result<bool, Diagnostic> {
        Ok(self.create_scanner()?.is_ignored(path))
    }

    /// The directory in which new catalogs are created.
    pub fn get_catalog_directory(&self) -> Option<&str> {
        self.roots.catalogs.first().map(String::as_str)
    }

    /// Whether a Markdown file at `path` would be a single-file catalog.
    pub fn is_file_catalog(&self, path: &str) -> bool {
        self.roots.get_file_catalog_name(paths::get_parent(path), paths::get_file_name(path)).is_some()
    }

    pub(crate) fn create_scanner(&self) -> Result<Scanner<'_>, Diagnostic> {
        Scanner::new(&*self.scan_file_system, &self.root, &self.roots, &self.config)
    }
}

pub(crate) fn resolve_root_directory(file_system: &dyn FileSystem, root: &Utf8Path) -> Result<Utf8PathBuf, Diagnostic> {
    let listed = file_system.canonicalize_path(root).and_then(|real| file_system.read_directory(&real).map(|_| real));
    listed.map_err(|error| {
        Diagnostic::new(
            Code::Unreadable,
            Location::from_path("."),
            format!("cannot open the directory {root}: {error}"),
        )
    })
}
