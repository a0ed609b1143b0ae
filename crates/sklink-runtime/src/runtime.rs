//! The handle that every request goes through.

use std::path::Path;
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use sklink_compiler::{Database, Diagnostic, check_all};
use sklink_project::{Config, Project};

#[cfg(feature = "watch")]
use crate::live::WatchState;
use crate::project::{collect_scan_errors, to_utf8_path};
use crate::rank::Ranker;
use crate::settings::Reporter;
use crate::store::{Inputs, Store};
use crate::{Error, Progress};

/// A set of skills, ready for requests. Clones share everything, and any thread may call. Calls block.
#[derive(Clone)]
pub struct Runtime {
    store: Arc<Store>,
    #[cfg(feature = "watch")]
    live: Option<Arc<WatchState>>,
}

impl Runtime {
    /// The project at `root`, with its `sklink.toml`, for a short process: each file is read once, on first use.
    pub fn open(root: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Self::from_project(Project::open_with_cache(to_utf8_path(root.as_ref())?)?))
    }

    /// Like [`Runtime::open`], and serves the skills of `target`, a table under `[targets]` in `sklink.toml`.
    pub fn open_target(root: impl AsRef<Path>, target: &str) -> Result<Self, Error> {
        let mut project = Project::open_with_cache(to_utf8_path(root.as_ref())?)?;
        project.select_targets(&[target.to_owned()])?;
        Ok(Self::from_project(project))
    }

    /// Like [`Runtime::open`], for a project that is open already.
    pub fn from_project(project: Project) -> Self {
        Self::from_store(Store::from_project(project))
    }

    pub(crate) fn from_database(db: Database, scan_errors: Vec<Diagnostic>, ranker: Ranker) -> Self {
        Self::from_store(Store::new(Inputs::Memory(db, scan_errors), ranker, Reporter::default()))
    }

    fn from_store(store: Store) -> Self {
        Self {
            store: Arc::new(store),
            #[cfg(feature = "watch")]
            live: None,
        }
    }

    /// The project's directory; none if [`Runtime::builder`] made this runtime.
    pub fn root(&self) -> Option<Utf8PathBuf> {
        self.with_project(|project| Utf8Path::to_owned(project.root()))
    }

    /// The project's configuration as it is now; none if [`Runtime::builder`] made this runtime.
    pub fn config(&self) -> Option<Config> {
        self.with_project(|project| project.config().clone())
    }

    /// The diagnostics of every skill and catalog.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let project_diagnostics = self.with_project(Project::collect_diagnostics);
        project_diagnostics
            .unwrap_or_else(|| [self.read(check_all), self.list_scan_errors()].concat())
            .into_iter()
            .chain(self.config_fault())
            .collect()
    }

    /// The errors for directories and symlinks that may hold skills, but could not be read.
    pub(crate) fn list_scan_errors(&self) -> Vec<Diagnostic> {
        match &self.store.lock_state().inputs {
            Inputs::Memory(_, scan_errors) => scan_errors.clone(),
            Inputs::Disk(project) => collect_scan_errors(project),
        }
    }

    /// Why an edit of `sklink.toml` was rejected. The previous configuration still applies.
    pub fn config_fault(&self) -> Option<Diagnostic> {
        self.apply_pending_changes();
        self.store.lock_state().config_error.clone()
    }

    /// Reports the slow work of the model that `sklink.toml` names. A later call replaces `report`.
    pub fn on_progress(&self, report: impl Fn(Progress<'_>) + Send + Sync + 'static) {
        self.store.reporter.set_callback(Box::new(report));
    }

    /// What ranks this runtime's skills and catalogs.
    pub fn ranker(&self) -> Ranker {
        self.store.lock_state().ranker.clone()
    }

    /// Runs `job` on the compiler's queries. No edit is applied meanwhile, so `job` must not call this runtime.
    pub fn read<T>(&self, job: impl FnOnce(&Database) -> T) -> T {
        self.apply_pending_changes();
        self.store.query_database(job)
    }

    /// Like [`Runtime::read`], for a `job` on skill `name`. It is retried if a file of that skill changed meanwhile.
    pub(crate) fn read_skill<T>(&self, name: &str, job: impl Fn(&Database) -> T) -> T {
        #[cfg(feature = "watch")]
        if let Some(live) = &self.live {
            return live.read_skill(name, job);
        }
        let _ = name;
        self.store.query_database(job)
    }

    fn with_project<T>(&self, job: impl FnOnce(&Project) -> T) -> Option<T> {
        self.apply_pending_changes();
        match &self.store.lock_state().inputs {
            Inputs::Memory(..) => None,
            Inputs::Disk(project) => Some(job(project)),
        }
    }

    fn apply_pending_changes(&self) {
        #[cfg(feature = "watch")]
        if let Some(live) = &self.live {
            live.apply_pending_changes();
        }
    }
}

#[cfg(feature = "watch")]
impl Runtime {
    /// The project at `root`, with its `sklink.toml`, following edits: a saved file is served on the next request.
    pub fn watch(root: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Self::watch_project(Project::open(to_utf8_path(root.as_ref())?)?))
    }

    /// Like [`Runtime::watch`], and serves the skills of `target`.
    pub fn watch_target(root: impl AsRef<Path>, target: &str) -> Result<Self, Error> {
        let mut project = Project::open(to_utf8_path(root.as_ref())?)?;
        project.select_targets(&[target.to_owned()])?;
        Ok(Self::watch_project(project))
    }

    fn watch_project(project: Project) -> Self {
        let live = WatchState::start_watching(project);
        Self { store: live.store.clone(), live: Some(live) }
    }

    /// Calls `on_change` after each batch of edits, on a thread of the runtime's own. It may make requests.
    ///
    /// Not every edit changes what is served, so compare before you notify clients. Only [`Runtime::watch`] detects
    /// edits. A clone of the runtime inside `on_change` creates a reference cycle.
    pub fn subscribe(&self, on_change: impl Fn() + Send + Sync + 'static) {
        if let Some(live) = &self.live {
            live.add_subscriber(Arc::new(on_change));
        }
    }
}
