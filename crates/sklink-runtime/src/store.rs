//! The database and ranker that a runtime's clones share, and the locks around them.

use std::sync::{Mutex, MutexGuard, PoisonError, RwLock};

use sklink_compiler::{Database, Diagnostic};
use sklink_project::Project;

use crate::rank::Ranker;
use crate::settings::Reporter;

pub(crate) struct Store {
    /// Requests take the read lock and edits the write lock, so an edit waits for in-flight requests.
    pub(crate) request_lock: RwLock<()>,
    state: Mutex<State>,
    pub(crate) reporter: Reporter,
}

pub(crate) struct State {
    pub(crate) inputs: Inputs,
    pub(crate) ranker: Ranker,
    /// Why the last edit of the configuration was rejected.
    pub(crate) config_error: Option<Diagnostic>,
}

pub(crate) enum Inputs {
    /// With the errors of the scans that filled it.
    Memory(Database, Vec<Diagnostic>),
    Disk(Box<Project>),
}

impl Store {
    pub(crate) fn new(inputs: Inputs, ranker: Ranker, reporter: Reporter) -> Self {
        Self {
            request_lock: RwLock::new(()),
            state: Mutex::new(State { inputs, ranker, config_error: None }),
            reporter,
        }
    }

    pub(crate) fn from_project(project: Project) -> Self {
        let reporter = Reporter::default();
        let ranker = reporter.create_ranker(&project);
        Self::new(Inputs::Disk(Box::new(project)), ranker, reporter)
    }

    pub(crate) fn lock_state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn query_database<T>(&self, job: impl FnOnce(&Database) -> T) -> T {
        let _reading = self.request_lock.read().unwrap_or_else(PoisonError::into_inner);
        let db = match &self.lock_state().inputs {
            Inputs::Memory(db, _) => db.clone(),
            Inputs::Disk(project) => project.db().clone(),
        };
        job(&db)
    }
}
