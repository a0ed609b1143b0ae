//! Keeps the salsa inputs of drift equal to a project and its repository.

use std::sync::Arc;

use camino::Utf8PathBuf;
use salsa::Setter;
use sklink_compiler::Library;
use sklink_git::Repository;
use sklink_project::{Project, ValueSearch};

use crate::accepted::ACCEPTED_FILE;
use crate::error::Error;
use crate::files::{list_files, list_scan_failures};
use crate::history::store::HistoryStore;
use crate::inputs::{GitState, Inputs, Scope};
use crate::report::Report;
use crate::report_cache::{compute_cache_key, load_report, store_report};
use crate::search::Search;
use crate::skipped_check::SkippedCheck;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub scope: Scope,
    /// Compare only the current files; do not read git history.
    pub no_history: bool,
    /// Report only the drift that changes after this git revision caused.
    pub since: Option<String>,
}

/// The inputs of drift in the database of one project, for a process that searches repeatedly.
#[derive(Default)]
pub struct Drift {
    /// The inputs, and the state of the project in which their files were listed.
    inputs: Option<(Inputs, FileListKey)>,
    store: Option<Arc<HistoryStore>>,
    values: Arc<ValueSearch>,
}

/// The path revision and the configuration digest.
type FileListKey = (u64, u64);

fn get_file_list_key(project: &Project) -> FileListKey {
    (Library::get(project.db()).path_revision(project.db()), project.config_digest())
}

impl Drift {
    /// Sets the inputs that differ from `project` and its repository. Reads no commit, and no file's text.
    pub fn refresh(&mut self, project: &mut Project, options: &Options) -> Result<Search, Error> {
        let Some((inputs, listed_key)) = self.inputs else { return self.create_search(project, options) };
        let (git, key) = (self.read_git_state(project, options)?, get_file_list_key(project));
        let files = (key != listed_key).then(|| list_files(project)).transpose()?;
        if files.is_some() {
            self.values = Arc::new(ValueSearch::new(project));
        }
        let db = project.db_mut();
        if let Some(files) = files.filter(|files| files != inputs.files(db)) {
            inputs.set_files(db).to(files);
        }
        if git.as_ref().ok() != inputs.git(db) {
            inputs.set_git(db).to(git.clone().ok());
        }
        if options.scope != inputs.scope(db) {
            inputs.set_scope(db).to(options.scope);
        }
        self.inputs = Some((inputs, key));
        Ok(self.to_search(project, inputs, git.err()))
    }

    fn create_search(&mut self, project: &Project, options: &Options) -> Result<Search, Error> {
        let git = self.read_git_state(project, options)?;
        let inputs = Inputs::new(project.db(), list_files(project)?, options.scope, git.clone().ok());
        self.values = Arc::new(ValueSearch::new(project));
        self.inputs = Some((inputs, get_file_list_key(project)));
        Ok(self.to_search(project, inputs, git.err()))
    }

    fn to_search(&self, project: &Project, inputs: Inputs, skipped_history: Option<SkippedCheck>) -> Search {
        let skipped_checks = skipped_history.into_iter().chain(list_scan_failures(project)).collect();
        Search {
            inputs,
            values: self.values.clone(),
            root: project.root().to_owned(),
            store: self.store.clone(),
            skipped_checks,
        }
    }

    /// The inner error says why there is no history to read. It is fatal only with `options.since`.
    fn read_git_state(
        &mut self,
        project: &Project,
        options: &Options,
    ) -> Result<Result<GitState, SkippedCheck>, Error> {
        let store = if options.no_history { Err(SkippedCheck::HistoryOff) } else { self.open_store(project) };
        let read_state = |store: Arc<HistoryStore>| {
            let repository = &store.repository;
            let bases = repository.find_bases(options.since.as_deref().unwrap_or("HEAD"))?;
            let (head, shallow_commits) = (repository.read_head()?, repository.read_shallow_commits()?);
            Ok(head.map(|head| GitState { store, head, shallow_commits, bases, is_audit: options.since.is_none() }))
        };
        let state: Result<sklink_git::Result<_>, _> = store.map(read_state);
        match (state, options.since.clone()) {
            (Ok(Ok(state)), _) => Ok(state.ok_or(SkippedCheck::NothingCommitted)),
            (Ok(Err(error)), None) => Ok(Err(SkippedCheck::Unreadable(error.to_string()))),
            (Ok(Err(error)), Some(revision)) => Err(Error::Since { revision, cause: error.to_string() }),
            (Err(skipped_check), None) => Ok(Err(skipped_check)),
            (Err(_), Some(revision)) => Err(Error::Since { revision, cause: "no git history was read".to_owned() }),
        }
    }

    fn open_store(&mut self, project: &Project) -> Result<Arc<HistoryStore>, SkippedCheck> {
        if self.store.is_none() {
            let repository =
                Repository::discover(project.root()).map_err(|it| SkippedCheck::Unreadable(it.to_string()))?;
            self.store = repository.map(|repository| Arc::new(HistoryStore::new(repository)));
        }
        // A watcher then reports a commit, a checkout, a new repository and an accepted fork.
        let state_files = self.store.iter().flat_map(|store| store.repository.list_state_files());
        let own_files = [ACCEPTED_FILE, ".git/HEAD"].map(|name| project.root().join(name));
        for path in state_files.filter_map(|path| Utf8PathBuf::try_from(path).ok()).chain(own_files) {
            project.scan_inputs().record_file(&path);
        }
        self.store.clone().ok_or(SkippedCheck::NoRepository)
    }
}

/// Searches `project` once, and writes nothing.
pub fn detect_drift(project: &Project, options: &Options) -> Result<Report, Error> {
    Drift::default().create_search(project, options)?.find_drift(project.db())
}

/// Searches `project` for duplicates alone, which needs no history.
pub fn detect_duplicates(project: &Project) -> Result<Report, Error> {
    let options = Options { scope: Scope::All, no_history: true, since: None };
    Drift::default().create_search(project, &options)?.find_duplicates(project.db())
}

/// Like [`detect_drift`], but stores the history and the report in `.sklink/`, and reuses a report that is still valid.
pub fn detect_drift_cached(project: &Project, options: &Options) -> Result<Report, Error> {
    let search = Drift::default().create_search(project, options)?;
    let is_cacheable = search.skipped_checks.is_empty() && options.scope != Scope::All;
    let key = is_cacheable.then(|| compute_cache_key(project, search.inputs, &search.values));
    if let Some(report) = key.and_then(|key| load_report(project.root(), key)) {
        return Ok(report);
    }
    let report = search.find_drift(project.db())?;
    search.save_cache();
    key.inspect(|&key| store_report(project.root(), key, &report));
    Ok(report)
}
