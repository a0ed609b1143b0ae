//! `libraries`: other directories whose skills and catalogs are link targets only.

use std::collections::VecDeque;

use camino::{Utf8Path, Utf8PathBuf};
use sklink_compiler::{Diagnostic, DocumentSpec, Plugin, paths};

use crate::config::Config;
use crate::discovery::group_into_documents;
use crate::file_system::FileSystem;
use crate::real_path::{to_absolute_path, to_relative_path};
use crate::roots::Roots;
use crate::scan::{Scan, Scanner};
use crate::sources::{Scope, Sources};
use crate::value_config::ValueRule;

#[derive(Clone, Debug)]
pub(crate) struct LibraryRoot {
    /// Relative to the project.
    pub(crate) directory: String,
    /// Absolute, with symlinks resolved.
    pub(crate) real_directory: Utf8PathBuf,
    /// The values that its own sklink.toml declares.
    pub(crate) value_rules: Vec<ValueRule>,
}

/// The libraries of a project. Paths are relative to the project.
#[derive(Default)]
pub(crate) struct Libraries {
    pub(crate) roots: Vec<LibraryRoot>,
    pub(crate) documents: Vec<DocumentSpec>,
    /// Their files, directories and symlinks.
    pub(crate) scan: Scan,
}

impl Libraries {
    /// Scans the libraries of `config`, and then theirs, each by the rules of its own sklink.toml.
    pub(crate) fn scan_libraries(
        file_system: &dyn FileSystem,
        root: &Utf8Path,
        roots: &Roots,
        config: &Config,
    ) -> Result<Self, Diagnostic> {
        let mut libraries = Self::default();
        let mut pending: VecDeque<_> = roots.libraries.iter().cloned().enumerate().collect();
        while let Some((index, directory)) = pending.pop_front() {
            let create_error = |problem: &str, hint: &str| {
                let message = format!("the library `{directory}` {problem}");
                config.create_error_at(&["libraries", &index.to_string()], message).with_hint(hint)
            };
            let create_missing_error = |problem: &str| match Scanner::new(file_system, root, roots, config) {
                Ok(scanner) if let Some(submodule) = scanner.find_empty_submodule(&directory) => create_error(
                    "is in a submodule that is not checked out",
                    &format!("run `git submodule update --init {submodule}`; in CI, check out with `submodules: true`"),
                ),
                _ => create_error(problem, "name a directory of skills or catalogs, from the project's root"),
            };
            let real_directory = file_system.canonicalize_path(&to_absolute_path(root, &directory)).ok();
            let real_directory = real_directory.filter(|real| file_system.is_directory(real));
            let real_directory = real_directory.ok_or_else(|| create_missing_error("is not a directory"))?;
            if file_system.read_directory(&real_directory).is_ok_and(|entries| entries.is_empty()) {
                return Err(create_missing_error("is empty"));
            }
            let contains_source = |source: &str| to_absolute_path(root, source).starts_with(&real_directory);
            if roots.iter_roots().any(contains_source) {
                let hint = "name another directory, or list the project's own directories under `sources`";
                return Err(create_error("contains the project's own sources", hint));
            }
            if libraries.roots.iter().any(|library| library.real_directory == real_directory) {
                continue;
            }
            let document_count = libraries.documents.len();
            let nested = libraries.scan_library(file_system, &directory, real_directory).map_err(|mut error| {
                error.location.path = paths::resolve_path(&directory, &error.location.path);
                error
            })?;
            if libraries.documents.len() == document_count {
                return Err(create_missing_error("contains no skill and no catalog"));
            }
            let nested = nested.iter().map(|nested| {
                to_relative_path(root, &to_absolute_path(root, &paths::resolve_path(&directory, nested)))
            });
            // Two projects may be libraries of each other.
            pending.extend(nested.filter(|nested| !nested.is_empty()).map(|nested| (index, nested)));
        }
        Ok(libraries)
    }

    /// Returns the library's own libraries. Their paths and that of an error are relative to `directory`.
    fn scan_library(
        &mut self,
        file_system: &dyn FileSystem,
        directory: &str,
        real_directory: Utf8PathBuf,
    ) -> Result<Vec<String>, Diagnostic> {
        let config = Config::parse_toml(&Config::read_text(file_system, &real_directory)?)?;
        let Sources { roots, scan, .. } = Sources::scan_project(file_system, &real_directory, &config, Scope::Sources)?;
        if let Some(error) = scan.problems.iter().find(|problem| problem.is_error()) {
            return Err(error.clone());
        }
        let name = paths::get_file_name(directory.trim_suffix("/skills"));
        // As a plugin, the library scopes its names, and `NAME:skill` addresses a skill whose name the project uses too.
        let plugin = Plugin { name: name.to_owned(), directory: directory.to_owned(), is_agent_plugin: false };
        let add_prefix = |path: &mut String| *path = paths::resolve_path(directory, path);
        for mut document in group_into_documents(scan.files.clone(), Vec::new(), Vec::new(), &roots, name).documents {
            document.resources.iter_mut().map(|it| &mut it.path).chain([&mut document.entry]).for_each(add_prefix);
            self.documents.push(DocumentSpec { plugin: Some(plugin.clone()), is_library: true, ..document });
        }
        let Scan { mut files, directories, mut links, mut failed_paths, .. } = scan;
        let link_paths = links.iter_mut().map(|(path, _)| path);
        files.iter_mut().map(|file| &mut file.path).chain(link_paths).chain(&mut failed_paths).for_each(add_prefix);
        self.scan.append_scan(Scan { files, directories, links, failed_paths, ..Scan::default() });
        let value_rules = config.parse_value_rules(directory)?;
        self.roots.push(LibraryRoot { directory: directory.to_owned(), real_directory, value_rules });
        Ok(roots.libraries)
    }
}
