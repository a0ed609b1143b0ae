//! The shared input and the exit status of all commands.

use std::mem::ManuallyDrop;
use std::process::ExitCode;

use anyhow::Context as _;
use camino::Utf8PathBuf;
use sklink_compiler::Diagnostic;
use sklink_project::change::{Recovery, recover_interrupted_change};
use sklink_project::file_system::{FileSystem, OsFileSystem};
use sklink_project::{OpenOptions, Project, Scope, find_project_root};

use crate::output;

pub(crate) struct Context {
    /// The project directory: as given with `-C`, else `.` or the absolute path that the upward search found.
    pub(crate) root: Utf8PathBuf,
}

impl Context {
    /// Searches upward from the working directory, and names the project on stderr if it is another directory.
    pub(crate) fn search_project() -> Self {
        let canonicalize = |path: &std::path::Path| OsFileSystem.canonicalize_path(path.try_into().ok()?).ok();
        let shared_directories = [std::env::home_dir(), Some(std::env::temp_dir())];
        let shared_directories: Vec<_> =
            shared_directories.iter().flatten().filter_map(|path| canonicalize(path)).collect();
        let root = canonicalize(".".as_ref()).and_then(|start| {
            Some(find_project_root(&OsFileSystem, &start, &shared_directories)).filter(|root| *root != start)
        });
        if let Some(root) = &root {
            output::print_note(format_args!("Project: {}", output::sanitize_text(root.as_str())));
        }
        Self { root: root.unwrap_or_else(|| ".".into()) }
    }

    /// Completes or undoes a change to several sources that a killed process left unfinished.
    pub(crate) fn recover_sources(&self) -> anyhow::Result<()> {
        let recovery = recover_interrupted_change(&self.root)
            .context("cannot finish an interrupted change to the sources, which is kept in .sklink/change/")?;
        match recovery {
            None => {}
            Some(Recovery::Completed { file_count }) => {
                output::print_note(format_args!(
                    "Completed an interrupted change to {}.",
                    output::format_count(file_count, "file")
                ));
            }
            Some(Recovery::Undone { modified_paths }) => output::print_note(output::sanitize_text(&format!(
                "Undid an interrupted change. These files were modified since, and keep their content: {}",
                modified_paths.join(", ")
            ))),
        }
        Ok(())
    }

    /// The project is never dropped: exiting is faster than freeing each allocation.
    pub(crate) fn open_project(&self) -> Result<ManuallyDrop<Project>, Diagnostic> {
        Project::open(&self.root).map(ManuallyDrop::new)
    }

    /// Like [`Context::open_project`], and includes the skills that hosts load from their directories and from plugins.
    pub(crate) fn open_all_skills(&self) -> Result<ManuallyDrop<Project>, Diagnostic> {
        Project::open_with(&self.root, OpenOptions { scope: Scope::AllSkills, ..OpenOptions::default() })
            .map(ManuallyDrop::new)
    }

    /// Fails if `scope` contains no skill and no catalog.
    pub(crate) fn open_nonempty_project(&self, scope: Scope) -> Result<ManuallyDrop<Project>, Diagnostic> {
        let project =
            ManuallyDrop::new(Project::open_with(&self.root, OpenOptions { scope, ..OpenOptions::default() })?);
        if project.db().documents().is_empty() { Err(project.create_no_skills_error()) } else { Ok(project) }
    }

    /// Like [`Context::open_project`], and restores the last build's record.
    pub(crate) fn open_project_with_record(&self) -> Result<ManuallyDrop<Project>, Diagnostic> {
        Project::open_with_cache(&self.root).map(ManuallyDrop::new)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    Success,
    Failure,
}

impl Status {
    pub(crate) fn from_failure(has_failed: bool) -> Self {
        if has_failed { Self::Failure } else { Self::Success }
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        match status {
            Status::Success => Self::SUCCESS,
            Status::Failure => Self::FAILURE,
        }
    }
}

#[cfg(any(feature = "runtime", feature = "stats"))]
#[derive(clap::Args)]
pub(crate) struct TargetOption {
    /// Use the skills as this target of sklink.toml gets them
    #[arg(long, value_name = "NAME")]
    pub(crate) target: Option<String>,
}

#[derive(Clone, Copy, clap::Args)]
pub(crate) struct Deny {
    /// Fail on warnings too
    #[arg(long, value_name = "LEVEL", value_enum)]
    deny: Option<Denied>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Denied {
    Warnings,
}

impl Deny {
    pub(crate) fn denies_warnings(self) -> bool {
        self.deny.is_some()
    }

    pub(crate) fn get_status(self, diagnostics: &[Diagnostic]) -> Status {
        Status::from_failure(diagnostics.iter().any(|diagnostic| diagnostic.is_error() || self.denies_warnings()))
    }
}
