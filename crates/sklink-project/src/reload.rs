//! Sets the compiler's inputs from a full scan.

use std::sync::Arc;
use std::time::SystemTime;

use rustc_hash::FxHashSet;
use sklink_compiler::{Code, Diagnostic, hash_value};

use crate::cache;
use crate::config::Config;
use crate::discovery::{GroupedFiles, group_into_documents};
use crate::file_system::FileSystem;
use crate::libraries::Libraries;
use crate::plugins::Plugins;
use crate::project::{Project, ScanResult, resolve_root_directory};
use crate::scan::{Scan, ScannedFile};
use crate::scan_cache::ScanCache;
use crate::shared::scan_shared_sources;
use crate::sources::Sources;

impl Project {
    /// Reads the configuration and scans the project. An error leaves the project unchanged, except that one in a
    /// `[[shared]]` entry or the lock file leaves only the shared files unchanged.
    pub(crate) fn reload_project(&mut self, uses_cache: bool) -> Result<(), Diagnostic> {
        let text = Config::read_text(&*self.scan_file_system, &self.root)?;
        let config = Config::parse_toml(&text)?;
        config.validate_targets(&self.selected_targets)?;
        self.scan_with_config(config, hash_value(&(&self.root, &text)), uses_cache)
    }

    pub(crate) fn scan_with_config(
        &mut self,
        config: Config,
        config_digest: u64,
        uses_cache: bool,
    ) -> Result<(), Diagnostic> {
        let (file_system, root, scope) = (&*self.scan_file_system as &dyn FileSystem, &self.root, self.scope);
        resolve_root_directory(file_system, root)?;
        let value_rules = config.parse_value_rules("")?;
        let started_at = SystemTime::now();
        let (sources, scan_cache) = rayon::join(
            || Sources::scan_project(file_system, root, &config, scope),
            || uses_cache.then(|| cache::load_entry::<ScanCache>(root, ScanCache::ENTRY_NAME, config_digest)).flatten(),
        );
        let Sources { roots, mut scan, manifests, omitted_skills } = sources?;
        let mut libraries = Libraries::scan_libraries(file_system, root, &roots, &config)?;
        let library_files = std::mem::take(&mut libraries.scan.files);
        scan.append_scan(libraries.scan);
        let mut shared_sources = scan_shared_sources(file_system, root, &roots, &config);
        let mut shared_scan = shared_sources.as_mut().map_or_default(|sources| std::mem::take(&mut sources.scan));
        let (shared_files, shared_problems) =
            (std::mem::take(&mut shared_scan.files), std::mem::take(&mut shared_scan.problems));
        scan.append_scan(shared_scan);
        (self.config, self.config_digest, self.roots) = (config, config_digest, roots);

        let Scan {
            mut files,
            problems,
            directories,
            links,
            empty_link_targets,
            ignored_paths,
            failed_paths,
            ignored_skill_count,
            ..
        } = scan;
        self.disk.clear_failed_paths();
        let previous_paths = self.disk.list_scanned_paths();
        let own_file_count = files.len();
        files.extend(library_files.into_iter().chain(shared_files));
        self.invalidate_files(&files, previous_paths);
        files.truncate(own_file_count);
        self.disk.list_unscanned_paths().iter().for_each(|path| self.db.invalidate_file_deferred(path));

        let GroupedFiles { mut documents, mut others, mut problems } = self.group_files(files, problems, ignored_paths);
        let plugins = Plugins::new(&manifests, &documents, self.get_root_name());
        for document in &mut documents {
            document.plugin = plugins.find_document_plugin(document).cloned();
        }
        documents.append(&mut libraries.documents);
        self.restored_digest_count = scan_cache.map_or(0, |cache| cache.restore_entries(&self.disk, &mut documents));
        let is_emitted = |path: &str| {
            self.config.has_mirror_output() && plugins.contains_path(path) && !self.roots.is_in_catalog_root(path)
        };
        others.retain(|file| self.config.has_mirror_output() && !self.roots.is_in_catalog_root(&file.path));
        others.sort_by(|a, b| a.path.cmp(&b.path));
        problems.retain(|problem| {
            problem.is_error()
                || problem.code != Code::Withheld
                || is_emitted(&problem.location.path)
                || self.may_hide_skills(problem)
        });
        problems.extend(shared_problems);

        let (revision, directories) = (self.last_scan.revision + 1, directories.into_iter().collect());
        self.last_scan = Arc::new(ScanResult {
            started_at: Some(started_at),
            revision,
            directories,
            links,
            empty_link_targets,
            plugin_paths: others.iter().map(|file| file.path.clone()).filter(|path| is_emitted(path)).collect(),
            unowned_files: others,
            manifests: manifests.into(),
            problems,
            ignored_skill_count,
            omitted_skills,
            failed_paths,
            libraries: libraries.roots,
            value_rules,
        });
        self.db.set_layout(self.config.layout);
        self.set_lints();
        self.set_targets();
        self.db.set_documents(documents);
        self.update_values();
        self.set_shared_files(shared_sources?)
    }

    pub(crate) fn group_files(
        &self,
        files: Vec<ScannedFile>,
        problems: Vec<Diagnostic>,
        ignored_paths: Vec<String>,
    ) -> GroupedFiles {
        group_into_documents(files, problems, ignored_paths, &self.roots, self.get_root_name())
    }

    fn get_root_name(&self) -> &str {
        self.root.file_name().unwrap_or("skill")
    }

    fn may_hide_skills(&self, problem: &Diagnostic) -> bool {
        let path = &problem.location.path;
        self.roots.is_in_dedicated_root(path)
            || self.roots.skills.iter().any(String::is_empty)
                && self.disk.file_system.is_directory(&self.root.join(path))
    }

    /// Invalidates the `files` that may have changed and the `previous_paths` that were deleted.
    pub(crate) fn invalidate_files(&mut self, files: &[ScannedFile], mut previous_paths: Vec<String>) {
        if !previous_paths.is_empty() {
            let present: FxHashSet<_> = files.iter().map(|file| file.path.as_str()).collect();
            previous_paths.retain(|path| !present.contains(path.as_str()));
        }
        for removed in previous_paths {
            self.disk.remove_scanned_file(&removed);
            self.db.invalidate_file_deferred(&removed);
        }
        let is_first_scan = self.last_scan.revision == 0;
        for file in files {
            if self.disk.record_scanned_file(&file.path, file.stat_hash) && !is_first_scan {
                self.db.invalidate_file_deferred(&file.path);
            }
        }
    }
}
