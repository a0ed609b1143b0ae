//! Watches every input of a project, and reports batches of [`Changes`].

mod queue;
mod watch_set;
mod writes;

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use camino::Utf8Path;
use notify::{ErrorKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

use self::queue::EventQueue;
use self::watch_set::{IS_PER_DIRECTORY, WatchSet};
use crate::scan_inputs::FileReader;
use crate::{Changes, Project, real_path};

/// The interval between full scans where the system cannot watch.
const POLL_INTERVAL: Duration = Duration::from_millis(500);

pub struct Watcher {
    queue: Arc<EventQueue>,
    backend: Arc<EventBackend>,
    watched_directories: BTreeSet<String>,
    /// Identifies the project's inputs at the last update of the watches.
    watched_revision: Option<(u64, u64, usize)>,
}

/// `None` once the system has refused a watch.
struct EventBackend(Mutex<Option<RecommendedWatcher>>);

impl Watcher {
    /// `on_change` is called from another thread whenever there are changes to take.
    pub fn new(project: &Project, on_change: impl Fn() + Send + 'static) -> Self {
        let queue = Arc::new(EventQueue::new(project, on_change));
        let config = notify::Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        let receiver = queue.clone();
        let backend = RecommendedWatcher::new(move |event| receiver.handle_event(event), config);
        let backend = Arc::new(EventBackend(backend.ok().into()));
        let mut watcher = Self { queue, backend, watched_directories: BTreeSet::new(), watched_revision: None };
        if watcher.is_polling() {
            start_polling(&watcher.queue);
        }
        watcher.update_watches(project);
        let _ = project.disk.retrying_reader.set(watcher.create_reader());
        let _ = project.scan_inputs().retrying_reader.set(watcher.create_reader());
        watcher
    }

    /// Gives `project` a new database if its path now resolves to another directory, or if deleted files take up much of
    /// the old one. Returns true if so; handles of the old database are then invalid. Call it before
    /// [`Project::apply_changes`].
    pub fn reopen_if_needed(&mut self, project: &mut Project) -> bool {
        let Ok(root) = real_path::canonicalize_path(project.requested_root()) else { return false };
        // A new watcher would not know of a save in progress.
        if root == project.root() && !(project.disk.needs_compaction() && self.queue.lock_pending().writes.is_empty()) {
            return false;
        }
        *project = project.create_unscanned_copy(root, project.file_system());
        *self = Self::new(project, self.queue.take_callback());
        true
    }

    fn create_reader(&self) -> FileReader {
        let (backend, queue) = (Arc::downgrade(&self.backend), Arc::downgrade(&self.queue));
        Box::new(move |path, read| {
            let Some((backend, queue)) = backend.upgrade().zip(queue.upgrade()) else { return read() };
            queue.wait_for_write(path);
            writes::read_complete_file(path, read, |real| {
                backend.flush_events(&queue.root) && queue.lock_pending().writes.is_write_in_progress(real)
            })
        })
    }

    /// Whether the system has no watches left, so that changes are found by periodic scans.
    pub fn is_polling(&self) -> bool {
        self.backend.lock_watcher().is_none()
    }

    /// Watches the paths that the project has accessed so far. Call it after [`Project::apply_changes`] and after queries.
    pub fn update_watches(&mut self, project: &Project) {
        let mut slot = self.backend.lock_watcher();
        let Some(backend) = &mut *slot else { return };
        // The queue must be unlocked in each call to `backend`, which waits for the thread that fills the queue.
        let removed_paths = std::mem::take(&mut self.queue.lock_pending().removed_paths);
        for path in removed_paths {
            for directory in
                real_path::filter_descendants(&self.watched_directories, &path).cloned().collect::<Vec<_>>()
            {
                let _ = backend.unwatch(directory.as_ref());
                self.watched_directories.remove(&directory);
                self.watched_revision = None;
            }
        }
        let revision =
            (project.last_scan.revision, project.scan_inputs().get_revision(), project.disk.count_unscanned_paths());
        if self.watched_revision.replace(revision) == Some(revision) {
            return;
        }

        let watch_set = Arc::new(WatchSet::from_project(project));
        let previous = std::mem::replace(&mut self.queue.lock_pending().watch_set, watch_set.clone());
        // An input may have changed between its read and its watch, so each new one is reported as changed.
        let mut new_directories: Vec<_> = watch_set.list_new_directories(&previous).collect();
        let mut has_new_triggers = watch_set.has_new_triggers(&previous);
        for directory in watch_set.list_watched_directories() {
            if self.watched_directories.contains(directory.as_str()) {
                continue;
            }
            let is_root = directory == project.root();
            let mode =
                if is_root && !IS_PER_DIRECTORY { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
            match backend.watch(directory.as_ref(), mode) {
                Ok(()) => {
                    self.watched_directories.insert(directory.to_string());
                    new_directories.extend(watch_set.has_directory(directory).then_some(directory));
                    has_new_triggers |= !watch_set.has_directory(directory);
                }
                Err(error) if is_root || matches!(error.kind, ErrorKind::MaxFilesWatch) => {
                    *slot = None;
                    return start_polling(&self.queue);
                }
                // It was removed since the scan, and may be recreated before the next one.
                Err(_) if !directory.exists() => self.watched_revision = None,
                Err(_) => {}
            }
        }
        if has_new_triggers || !new_directories.is_empty() {
            let mut pending = self.queue.lock_pending();
            pending.changes.rescan |= has_new_triggers;
            new_directories.into_iter().for_each(|directory| self.queue.add_changed_path(&mut pending, directory));
            self.queue.signal_change(pending);
        }
    }

    /// Returns the changes so far, which may be none. A file that is still being saved is deferred until it is closed,
    /// so that its last content can be served without blocking.
    pub fn take_completed_changes(&mut self) -> Changes {
        let is_flushed = self.backend.flush_events(&self.queue.root);
        let changes = self.queue.take_changes(true);
        Changes { rescan: changes.rescan || !is_flushed, ..changes }
    }

    /// Whether [`Watcher::wait_for_changes`] has a change to return.
    pub fn has_changes(&self) -> bool {
        !self.queue.lock_pending().changes.is_empty()
    }

    /// Whether [`Watcher::take_completed_changes`] defers a save.
    pub fn has_deferred_changes(&self) -> bool {
        self.queue.lock_pending().writes.list_deferred_paths().next().is_some()
    }

    /// Whether a file that the project has scanned or read has changed since the changes were last taken.
    pub fn has_pending_edits(&self) -> bool {
        self.queue.has_pending_edits()
    }

    /// Waits for a change, and returns it with those that follow within the debounce interval.
    pub fn wait_for_changes(&mut self) -> Changes {
        self.queue.wait_for_batch();
        self.queue.take_changes(false)
    }
}

impl EventBackend {
    fn lock_watcher(&self) -> MutexGuard<'_, Option<RecommendedWatcher>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits until the events so far are in the queue. Returns false if there may be changes without an event.
    fn flush_events(&self, root: &Utf8Path) -> bool {
        // The thread that delivers events handles both calls. Before it adds a watch, it drains the system's queue.
        self.lock_watcher().as_mut().is_some_and(|backend| match IS_PER_DIRECTORY {
            true => backend.watch(root.as_ref(), RecursiveMode::NonRecursive).is_ok(),
            false => backend.configure(notify::Config::default()).is_ok(),
        })
    }
}

fn start_polling(queue: &Arc<EventQueue>) {
    let queue = Arc::downgrade(queue);
    std::thread::spawn(move || {
        while let Some(queue) = queue.upgrade() {
            let mut pending = queue.lock_pending();
            pending.changes.rescan = true;
            queue.signal_change(pending);
            drop(queue);
            std::thread::sleep(POLL_INTERVAL);
        }
    });
}
