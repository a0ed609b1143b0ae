//! `check --since`: the project is checked at a base commit too, and the diagnostics that it had there are hidden.

mod comparison;

use std::sync::Arc;

use sklink_compiler::{Code, Diagnostic};
use sklink_git::{ObjectId, Repository};

use crate::file_system::CommitFileSystem;
use crate::project::Project;

/// The project at each commit that a change is compared with. There are several while a merge is being committed.
pub struct Baseline {
    versions: Vec<(Project, Vec<Diagnostic>)>,
    /// Why the project did not open at a base commit, so that every diagnostic counts as new.
    pub open_error: Option<Diagnostic>,
}

#[derive(Debug, thiserror::Error)]
#[error("cannot compare with `{revision}`: {cause}")]
pub struct BaselineError {
    revision: String,
    cause: String,
}

impl Baseline {
    /// Checks `project` as it was at the merge base of `revision` and HEAD.
    pub fn read_revision(project: &Project, revision: &str) -> Result<Self, BaselineError> {
        let _span = tracing::debug_span!("read_baseline").entered();
        let create_error = |cause| BaselineError { revision: revision.to_owned(), cause };
        let repository = Repository::discover(project.root()).map_err(|error| create_error(error.to_string()))?;
        let repository = repository.ok_or_else(|| create_error("the project is not in a git repository".to_owned()))?;
        let commits = repository.find_bases(revision).map_err(|error| {
            let hint = if repository.read_shallow_commits().is_ok_and(|commits| !commits.is_empty()) {
                "this is a shallow clone, so run `git fetch --unshallow`; \
                 in CI set `fetch-depth: 0` (GitHub) or `GIT_DEPTH: 0` (GitLab)"
            } else {
                "name a commit, or a branch that has been fetched, such as `origin/main`"
            };
            create_error(format!("{error}; {hint}"))
        })?;
        let (repository, mut baseline) = (Arc::new(repository), Self { versions: Vec::new(), open_error: None });
        for commit in commits {
            baseline.add_version(project, &repository, commit).map_err(create_error)?;
        }
        Ok(baseline)
    }

    fn add_version(&mut self, project: &Project, repository: &Arc<Repository>, commit: ObjectId) -> Result<(), String> {
        let scanner = project.create_scanner().map_err(|error| error.message)?;
        let is_ignored = |path: &str| scanner.is_ignored_and_untracked(path);
        let file_system = CommitFileSystem::new(project.file_system(), repository.clone(), commit, is_ignored);
        let file_system = Arc::new(file_system.map_err(|error| error.to_string())?);
        match project.reopen_on(file_system.clone()) {
            Ok(version) => {
                let diagnostics = version.collect_ungrouped_diagnostics();
                self.versions.push((version, diagnostics));
            }
            Err(error) => self.open_error = Some(error),
        }
        file_system.get_failure().map_or(Ok(()), |failure| Err(failure.to_owned()))
    }

    /// Removes those of the ungrouped `diagnostics` of `project` that a base commit had too, and returns them.
    pub fn remove_preexisting(&self, project: &Project, diagnostics: &mut Vec<Diagnostic>) -> Vec<Diagnostic> {
        let mut is_new = vec![true; diagnostics.len()];
        for (version, old_diagnostics) in &self.versions {
            let old_indexes = comparison::find_preexisting((version, old_diagnostics), (project, diagnostics));
            old_indexes.into_iter().for_each(|index| is_new[index] = false);
        }
        let mut is_new = is_new.into_iter();
        diagnostics.extract_if(.., |diagnostic| is_new.next() == Some(false) && !is_read_failure(diagnostic)).collect()
    }
}

/// Whether `diagnostic` says that a part of the project was not read. The change may have added anything there.
fn is_read_failure(diagnostic: &Diagnostic) -> bool {
    matches!(diagnostic.code, Code::Unreadable | Code::UnreadableRepository | Code::NoSkills)
        && diagnostic.location.span.is_none()
}
