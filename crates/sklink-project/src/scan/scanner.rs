//! The parameters of a scan, and the state that a directory inherits from its ancestors.

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::time::SystemTime;

use camino::{Utf8Path, Utf8PathBuf};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use sklink_compiler::{Code, Diagnostic, find_host_directory};

use super::generated::{GeneratedPaths, ManifestIndex};
use super::git::{GitReader, GitRules};
use super::names::is_private_name;
use super::result::{Scan, ScannedFile};
use crate::config::Config;
use crate::file_system::{FileKind, FileMetadata, FileSystem, is_missing, is_transient};
use crate::roots::Roots;

pub(crate) struct Scanner<'a> {
    pub(super) file_system: &'a dyn FileSystem,
    pub(super) root: &'a Utf8Path,
    pub(super) roots: &'a Roots,
    pub(super) default_output: &'a str,
    pub(super) excluded: Gitignore,
    /// Also collect files outside documents.
    pub(crate) collects_all_files: bool,
    /// Do not collect files inside documents.
    pub(crate) skips_documents: bool,
    /// Directories that another scan covers.
    pub(crate) skipped_roots: Option<&'a Roots>,
    pub(super) git: GitReader<'a>,
    pub(super) generated: ManifestIndex,
    pub(super) nested_link_count: AtomicUsize,
    now: SystemTime,
}

#[derive(Clone, Default)]
pub(super) struct Directory {
    pub(super) path: String,
    pub(super) real: Utf8PathBuf,
    pub(super) rules: GitRules,
    /// Git ignores the directory, so only tracked files are collected.
    pub(super) is_ignored: bool,
    pub(super) is_scan_root: bool,
    pub(super) generated: Option<GeneratedPaths>,
    /// The canonical directory of the enclosing document.
    pub(super) document: Option<Arc<Utf8Path>>,
    /// The canonical directories that contain the symlinks followed to reach this directory.
    pub(super) link_parents: Vec<Utf8PathBuf>,
}

impl Directory {
    pub(super) fn create_child(&self, path: String, real: Utf8PathBuf, is_ignored: bool) -> Self {
        let (rules, generated, document) = (self.rules.clone(), self.generated.clone(), self.document.clone());
        let link_parents = self.link_parents.clone();
        Self { path, real, rules, is_ignored, is_scan_root: false, generated, document, link_parents }
    }
}

impl<'a> Scanner<'a> {
    pub(crate) fn new(
        file_system: &'a dyn FileSystem,
        root: &'a Utf8Path,
        roots: &'a Roots,
        config: &Config,
    ) -> Result<Self, Diagnostic> {
        let to_diagnostic =
            |error: ignore::Error| Config::create_error(format!("`exclude` contains an invalid pattern: {error}"));
        let mut excluded = GitignoreBuilder::new("");
        for pattern in &config.exclude {
            let pattern = pattern.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(pattern);
            excluded.add_line(None, pattern).map_err(to_diagnostic)?;
        }
        Ok(Self {
            file_system,
            root,
            roots,
            // With other outputs, `dist` may be a directory of the plugin.
            default_output: if config.out.is_empty() && config.targets.is_empty() {
                config.get_default_output()
            } else {
                "dist/skills"
            },
            excluded: excluded.build().map_err(to_diagnostic)?,
            collects_all_files: config.has_mirror_output(),
            skips_documents: false,
            skipped_roots: None,
            git: GitReader::new(file_system, root),
            generated: ManifestIndex::default(),
            nested_link_count: AtomicUsize::new(0),
            now: SystemTime::now(),
        })
    }

    pub(super) fn add_file(&self, path: String, metadata: &FileMetadata, scan: &mut Scan) {
        if path.split('/').any(is_private_name) {
            let hint = "list it in .gitignore, or name a sample `.env.example`";
            scan.report_withheld_file(&path, "it may contain secrets", hint);
        } else if metadata.kind == FileKind::File {
            let stat_hash = metadata.compute_stat_hash(self.now);
            scan.files.push(ScannedFile { path, stat_hash, executable: metadata.is_executable });
        } else {
            scan.report_withheld_file(&path, "it is not a regular file", "remove it, or list it in .gitignore");
        }
    }

    /// Returns the code for a `path` that cannot be read: an error if it certainly contains sources, else a warning.
    pub(super) fn get_unreadable_code(&self, directory: &Directory, path: &str) -> Code {
        let is_source = directory.document.is_some()
            || path.is_empty()
            || self.roots.is_in_dedicated_root(path)
            || find_host_directory(path).is_some();
        if is_source { Code::Unreadable } else { Code::Withheld }
    }

    pub(super) fn report_read_error(&self, directory: &Directory, path: &str, error: &io::Error, scan: &mut Scan) {
        // A missing path was deleted during the scan.
        if !is_missing(error) {
            let hint = "make it readable, or list it under `exclude` in sklink.toml";
            scan.report_problem(
                self.get_unreadable_code(directory, path),
                path,
                format!("cannot read `{path}`: {error}"),
                hint,
            );
            scan.failed_paths.extend(is_transient(error).then(|| path.to_owned()));
        }
    }
}
