//! Keeps a project equal to the disk and the editor's buffers, and schedules its analyses.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use camino::{Utf8Path, Utf8PathBuf};
use sklink_compiler::Diagnostic;
use sklink_drift::{Drift, Options, Search};
use sklink_project::{Config, OpenOptions, Project, Scope, Watcher};

use crate::diagnostics::{CheckResult, SearchResult, check_documents, check_files, run_project_lints, search_drift};
use crate::worker::Worker;

/// With more documents than this, an edited file is checked first and the others in the background.
const MAX_FOREGROUND_DOCUMENTS: usize = 512;
/// A search starts after this long without a keystroke, so that half-typed text gets no drift finding.
const DEBOUNCE_INTERVAL: Duration = Duration::from_millis(250);
/// The interval between attempts to open the project, or to apply a save that is still in progress.
const RETRY_INTERVAL: Duration = Duration::from_millis(500);

pub enum Update {
    /// The diagnostics of skills and catalogs.
    Checked(CheckResult),
    /// The drift findings.
    Searched(Box<SearchResult>),
    /// The lints that compare all documents.
    Linted(Vec<Diagnostic>),
    /// A background analysis panicked.
    Failed(String),
}

pub struct Session {
    root: Utf8PathBuf,
    open: Option<(Project, Watcher)>,
    /// Why the project could not be opened, or could not apply the last change.
    load_error: Option<Diagnostic>,
    /// The buffers that were set before the project was open.
    early_buffers: BTreeMap<String, Option<String>>,
    drift: Drift,
    /// The inputs of the drift queries, or why the drift settings are invalid.
    search: Option<Result<Search, String>>,
    worker: Worker<Update>,
    on_update: Arc<dyn Fn() + Send + Sync>,
    has_disk_events: Arc<AtomicBool>,
    due: DueWork,
}

/// The steps of [`Session::take_update`] that a change has made necessary, in their order.
#[derive(Default)]
struct DueWork {
    retry_at: Option<Instant>,
    changed_paths: BTreeSet<String>,
    full_check: bool,
    search_refresh: bool,
    background_check: bool,
    search_at: Option<Instant>,
}

impl Session {
    /// `on_update` is called from another thread whenever [`Session::take_update`] may have work to do.
    pub fn new(root: &Utf8Path, on_update: impl Fn() + Send + Sync + 'static) -> Self {
        let on_update = Arc::new(on_update);
        Self {
            root: root.to_owned(),
            open: None,
            load_error: None,
            early_buffers: BTreeMap::new(),
            drift: Drift::default(),
            search: None,
            worker: Worker::new(on_update.clone()),
            on_update,
            has_disk_events: Arc::new(AtomicBool::new(true)),
            due: DueWork::default(),
        }
    }

    /// Returns `None` until [`Session::take_update`] has opened the project.
    pub fn project(&self) -> Option<&Project> {
        self.open.as_ref().map(|(project, _)| project)
    }

    /// Overlays the file at `path` with unsaved `text`, and cancels a running search. `None` removes the overlay.
    pub fn set_buffer(&mut self, path: &str, text: Option<String>) {
        // The configuration applies when it is saved.
        if path == Config::FILE {
            return;
        }
        self.worker.discard_results();
        self.due.changed_paths.insert(path.to_owned());
        self.due.search_at = Some(Instant::now() + DEBOUNCE_INTERVAL);
        match &mut self.open {
            Some((project, _)) => project.set_buffer(path, text),
            None => drop(self.early_buffers.insert(path.to_owned(), text)),
        }
    }

    /// Makes the next [`Session::take_update`] apply all changes on disk, also those with undelivered events.
    pub fn mark_disk_changed(&self) {
        self.has_disk_events.store(true, Ordering::Release);
    }

    /// Returns when [`Session::take_update`] must be called, if `on_update` is not called before.
    pub fn get_deadline(&self) -> Option<Instant> {
        self.due.search_at.into_iter().chain(self.due.retry_at).min()
    }

    /// Does the work that is due, up to the next result. Call it until it returns `None`.
    pub fn take_update(&mut self) -> Option<Update> {
        let is_retry_due = self.due.retry_at.take_if(|time| *time <= Instant::now()).is_some();
        if self.has_disk_events.swap(false, Ordering::AcqRel) || is_retry_due {
            self.apply_disk_changes();
        }
        if self.due.full_check || !self.due.changed_paths.is_empty() {
            return Some(Update::Checked(self.check_changes()));
        }
        let is_search_due = self.due.search_at.take_if(|time| *time <= Instant::now()).is_some();
        let (project, watcher) = self.open.as_mut()?;
        if std::mem::take(&mut self.due.search_refresh) {
            self.search = Some(self.drift.refresh(project, &Options::default()).map_err(|error| error.to_string()));
        }
        if std::mem::take(&mut self.due.background_check) {
            let load_error = self.load_error.clone();
            self.worker.spawn_job(project, move |project| Update::Checked(check_documents(project, load_error)));
        }
        if is_search_due && let Some(search) = self.search.clone() {
            self.worker.spawn_job(project, move |project| Update::Searched(Box::new(search_drift(project, &search))));
            // Last, because they are recomputed after every edit.
            self.worker.spawn_job(project, |project| Update::Linted(run_project_lints(project)));
        }
        let result = self.worker.take_result();
        // Requests and searches read files outside the sources, such as `docs/AGENTS.md`.
        watcher.update_watches(project);
        result.map(|result| result.unwrap_or_else(Update::Failed))
    }

    /// Returns the drift findings and the project lints of the current text, without waiting for an update.
    pub fn run_search(&self) -> Option<SearchResult> {
        let mut result = search_drift(self.project()?, self.search.as_ref()?);
        result.diagnostics.extend(run_project_lints(self.project()?));
        Some(result)
    }

    fn apply_disk_changes(&mut self) {
        if self.open.is_none() {
            self.open_project();
        }
        let Some((project, watcher)) = &mut self.open else { return };
        let changes = watcher.take_completed_changes();
        self.due.retry_at = watcher.has_deferred_changes().then(|| Instant::now() + RETRY_INTERVAL);
        if !changes.is_empty() {
            self.worker.discard_results();
            (self.due.full_check, self.due.search_refresh) = (true, true);
            self.due.search_at.get_or_insert_with(Instant::now);
            if watcher.reopen_if_needed(project) {
                (self.drift, self.search) = (Drift::default(), None);
            }
            self.load_error = project.apply_changes(&changes).err();
            self.due.changed_paths.extend(changes.paths);
            watcher.update_watches(project);
        }
    }

    fn open_project(&mut self) {
        self.due.retry_at = Some(Instant::now() + RETRY_INTERVAL);
        let opened = Project::open_with(&self.root, OpenOptions { scope: Scope::AllSkills, ..OpenOptions::default() });
        self.due.full_check = true;
        self.load_error = opened.as_ref().err().cloned();
        let Ok(mut project) = opened else { return };
        let (has_disk_events, on_update) = (self.has_disk_events.clone(), self.on_update.clone());
        let watcher = Watcher::new(&project, move || {
            has_disk_events.store(true, Ordering::Release);
            on_update();
        });
        std::mem::take(&mut self.early_buffers).into_iter().for_each(|(path, text)| project.set_buffer(&path, text));
        (self.due.search_refresh, self.due.search_at) = (true, Some(Instant::now()));
        self.open = Some((project, watcher));
    }

    fn check_changes(&mut self) -> CheckResult {
        let _span = tracing::info_span!("check").entered();
        let (changed_paths, is_full) =
            (std::mem::take(&mut self.due.changed_paths), std::mem::take(&mut self.due.full_check));
        let Some((project, _)) = &self.open else {
            return CheckResult {
                changed_paths,
                is_complete: true,
                diagnostics: Vec::from_iter(self.load_error.clone()),
            };
        };
        self.due.background_check = !is_full && project.db().documents().len() > MAX_FOREGROUND_DOCUMENTS;
        if self.due.background_check {
            CheckResult { diagnostics: check_files(project, &changed_paths), changed_paths, is_complete: false }
        } else {
            CheckResult { changed_paths, ..check_documents(project, self.load_error.clone()) }
        }
    }
}
