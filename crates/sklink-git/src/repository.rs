//! Discovers the repository of a project, and converts between project paths and repository paths.

use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};

use crate::error::{Error, Result};
use crate::objects::ObjectReader;

pub struct Repository {
    pub(crate) inner: gix::ThreadSafeRepository,
    root: Utf8PathBuf,
    /// The path of `root` in the work tree: empty, or with a trailing slash.
    prefix: String,
}

impl Repository {
    /// The repository whose work tree contains the project directory `root`, if there is one.
    pub fn discover(root: &Utf8Path) -> Result<Option<Self>> {
        let inner = match gix::ThreadSafeRepository::discover(root) {
            Err(error) if error.is_not_found() => return Ok(None),
            result => result?,
        };
        let Some(work_tree) = inner.work_dir() else { return Ok(None) };
        let (work_tree, real_root) = (dunce::canonicalize(work_tree)?, dunce::canonicalize(root)?);
        let Ok(relative) = real_root.strip_prefix(work_tree) else { return Ok(None) };
        let prefix = relative.iter().map(|name| format!("{}/", name.to_string_lossy())).collect();
        Ok(Some(Self { inner, root: root.to_owned(), prefix }))
    }

    /// The project directory.
    pub fn root(&self) -> &Utf8Path {
        &self.root
    }

    /// The path of the project directory in the work tree: empty, or with a trailing slash.
    pub fn prefix(&self) -> &str {
        &self.prefix
    }

    /// A reader for one thread.
    pub fn create_reader(&self) -> ObjectReader {
        ObjectReader::new(self.inner.to_thread_local())
    }

    /// The path from the top of the work tree. None if `path` is outside the work tree.
    pub fn to_repository_path(&self, path: &str) -> Option<String> {
        let mut components: Vec<&str> = self.prefix.split_terminator('/').collect();
        for component in path.split('/') {
            match component {
                ".." => drop(components.pop()?),
                "" if path.starts_with('/') => return None,
                name => components.push(name),
            }
        }
        Some(components.join("/"))
    }

    pub(crate) fn to_project_path(&self, repository_path: &str) -> String {
        let (mut prefix, mut path) = (self.prefix.as_str(), repository_path);
        while let Some(end) = prefix.find('/')
            && let Some(rest) = path.strip_prefix(&prefix[..=end])
        {
            (prefix, path) = (&prefix[end + 1..], rest);
        }
        "../".repeat(prefix.matches('/').count()) + path
    }

    /// The names of the configured content filters, such as `lfs`.
    pub(crate) fn list_filter_names(&self) -> Vec<String> {
        let repository = self.inner.to_thread_local();
        let config = repository.config_snapshot();
        let sections = config.plumbing().sections_by_name("filter").into_iter().flatten();
        sections.filter_map(|section| Some(section.header().subsection_name()?.to_string())).collect()
    }

    /// The tracked files that pass through one of the filters `names`, so that their blobs differ from their content.
    pub(crate) fn list_filtered_files(&self, names: &[String]) -> Result<Vec<String>> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let pathspecs: Vec<_> = names.iter().map(|name| format!(":(top,attr:filter={name})")).collect();
        let arguments = ["ls-files", "-z", "--"].into_iter().chain(pathspecs.iter().map(String::as_str));
        let output = self.run_git(&arguments.collect::<Vec<_>>())?.unwrap_or_default();
        Ok(output.split_terminator('\0').map(str::to_owned).collect())
    }

    /// Runs git in the project directory, for what gix cannot read. None if it exits with status 1.
    pub(crate) fn run_git(&self, arguments: &[&str]) -> Result<Option<String>> {
        let create_error = |cause| Error::Command { command: arguments[0].to_owned(), cause };
        let mut command = Command::new("git");
        // A hook's environment has paths that are relative to another working directory.
        for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
            command.env_remove(name);
        }
        let output = command
            .current_dir(&self.root)
            .args(arguments)
            .output()
            .map_err(|error| create_error(error.to_string()))?;
        match output.status.code() {
            Some(0) => Ok(Some(String::from_utf8_lossy_owned(output.stdout))),
            Some(1) => Ok(None),
            _ => Err(create_error(String::from_utf8_lossy(&output.stderr).trim().to_owned())),
        }
    }
}
