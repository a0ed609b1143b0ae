//! What a scan finds. Paths are relative to the project unless they are called canonical.

use camino::Utf8PathBuf;
use sklink_compiler::{Code, Diagnostic, Location, paths};

#[derive(Clone, Debug)]
pub struct ScannedFile {
    pub path: String,
    pub(crate) stat_hash: Option<u64>,
    pub executable: bool,
}

#[derive(Default)]
pub(crate) struct Scan {
    pub(crate) files: Vec<ScannedFile>,
    pub(crate) problems: Vec<Diagnostic>,
    /// The canonical paths of the directories to watch.
    pub(crate) directories: Vec<String>,
    /// Each symlink that led to a file, with its canonical target.
    pub(crate) links: Vec<(String, Utf8PathBuf)>,
    /// Every symlink that the scan met, whether or not it followed it.
    pub(crate) symlinks: Vec<String>,
    /// The real paths of the symlinked directories that lead to no file.
    pub(crate) empty_link_targets: Vec<Utf8PathBuf>,
    /// The files and directories inside documents that git ignores.
    pub(crate) ignored_paths: Vec<String>,
    /// The files outside documents that have the name of a plugin or marketplace manifest.
    pub(crate) manifest_paths: Vec<String>,
    /// The directories that contain an entry file and were not scanned as documents.
    pub(crate) skipped_documents: Vec<String>,
    /// The first ignore file that exists and cannot be read.
    pub(crate) ignore_file_error: Option<Diagnostic>,
    /// The paths for which a read failed with a transient error.
    pub(crate) failed_paths: Vec<String>,
    pub(crate) ignored_skill_count: usize,
}

impl Scan {
    pub(crate) fn append_scan(&mut self, mut other: Self) {
        self.files.append(&mut other.files);
        self.problems.append(&mut other.problems);
        self.directories.append(&mut other.directories);
        self.links.append(&mut other.links);
        self.symlinks.append(&mut other.symlinks);
        self.empty_link_targets.append(&mut other.empty_link_targets);
        self.ignored_paths.append(&mut other.ignored_paths);
        self.manifest_paths.append(&mut other.manifest_paths);
        self.skipped_documents.append(&mut other.skipped_documents);
        self.failed_paths.append(&mut other.failed_paths);
        self.ignore_file_error = self.ignore_file_error.take().or(other.ignore_file_error);
        self.ignored_skill_count += other.ignored_skill_count;
    }

    pub(super) fn report_problem(&mut self, code: Code, path: &str, message: String, hint: &str) {
        self.problems.push(Diagnostic::new(code, Location::from_path(path), message).with_hint(hint));
    }

    pub(super) fn report_withheld_file(&mut self, path: &str, reason: &str, hint: &str) {
        self.report_problem(
            Code::Withheld,
            path,
            format!("`{}` is not shipped: {reason}", paths::get_file_name(path)),
            hint,
        );
    }
}
