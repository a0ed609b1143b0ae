//! Collects the system's events until they are taken as [`Changes`].

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use camino::{Utf8Path, Utf8PathBuf};
use notify::Event;
use notify::event::{EventKind, ModifyKind};

use super::watch_set::WatchSet;
use super::writes::{PendingWrites, RETRY_INTERVAL};
use crate::disk::Disk;
use crate::{Changes, Project, real_path};

/// A batch ends after this long without an event.
const DEBOUNCE_INTERVAL: Duration = Duration::from_millis(8);
/// A continuous stream of events delays a batch for at most this long.
const MAX_BATCH_DURATION: Duration = Duration::from_millis(300);
/// With more changed paths than this, a full scan is faster, and the list stops growing.
const MAX_CHANGED_PATHS: usize = 4096;

pub(super) struct EventQueue {
    pub(super) root: Utf8PathBuf,
    disk: Arc<Disk>,
    pending: Mutex<PendingEvents>,
    event_signal: Condvar,
    on_change: Mutex<Box<dyn Fn() + Send>>,
}

#[derive(Default)]
pub(super) struct PendingEvents {
    /// Events for other paths are dropped.
    pub(super) watch_set: Arc<WatchSet>,
    pub(super) changes: Changes,
    /// Real paths at or below which the system may have removed watches.
    pub(super) removed_paths: Vec<String>,
    pub(super) writes: PendingWrites,
    event_count: u64,
}

impl EventQueue {
    pub(super) fn new(project: &Project, on_change: impl Fn() + Send + 'static) -> Self {
        let (pending, event_signal) = Default::default();
        let on_change = Mutex::new(Box::new(on_change) as Box<_>);
        Self { root: project.root().to_owned(), disk: project.disk.clone(), pending, event_signal, on_change }
    }

    pub(super) fn take_callback(&self) -> Box<dyn Fn() + Send> {
        std::mem::replace(&mut self.on_change.lock().unwrap_or_else(PoisonError::into_inner), Box::new(|| {}))
    }

    pub(super) fn lock_pending(&self) -> MutexGuard<'_, PendingEvents> {
        self.pending.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn handle_event(&self, event: notify::Result<Event>) {
        let mut pending = self.lock_pending();
        let Some(event) = event.ok().filter(|event| !event.need_rescan()) else {
            // Events were lost, including those that report removed watches.
            (pending.changes.rescan, pending.removed_paths) = (true, vec![String::new()]);
            return self.signal_change(pending);
        };
        let (watch_set, mut is_relevant) = (pending.watch_set.clone(), false);
        for path in event.paths.iter().map(|path| Utf8PathBuf::from(&*path.to_string_lossy())) {
            if !watch_set.is_input(&path) {
                continue;
            }
            let relative = real_path::to_relative_path(&self.root, &path);
            let has_other_change = pending.changes.paths.contains(&relative);
            pending.writes.record_event(event.kind, &path, watch_set.is_configuration(&path), has_other_change);
            match event.kind {
                EventKind::Access(_) if !has_other_change => continue,
                EventKind::Access(_) => {}
                // A growing log file must not cancel the queries in progress.
                EventKind::Modify(ModifyKind::Data(_))
                    if !self.disk.is_known_path(&relative) && !watch_set.has_alias(&path) =>
                {
                    continue;
                }
                _ => self.add_changed_path(&mut pending, &path),
            }
            if matches!(event.kind, EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))) {
                pending.removed_paths.push(path.into_string());
            }
            is_relevant = true;
        }
        if pending.removed_paths.len() > MAX_CHANGED_PATHS {
            pending.removed_paths = vec![String::new()];
        }
        if is_relevant {
            self.signal_change(pending);
        }
    }

    pub(super) fn add_changed_path(&self, pending: &mut PendingEvents, path: &Utf8Path) {
        if pending.changes.rescan || pending.changes.paths.len() >= MAX_CHANGED_PATHS {
            pending.changes = Changes::from_rescan();
        } else {
            pending.changes.paths.insert(real_path::to_relative_path(&self.root, path));
        }
    }

    pub(super) fn signal_change(&self, mut pending: MutexGuard<'_, PendingEvents>) {
        pending.event_count += 1;
        drop(pending);
        self.event_signal.notify_all();
        self.on_change.lock().unwrap_or_else(PoisonError::into_inner)();
    }

    /// Takes the changes so far. With `defers_writes`, a file that is being saved stays in the queue.
    pub(super) fn take_changes(&self, defers_writes: bool) -> Changes {
        while self.lock_pending().writes.is_replacement_in_progress() {
            std::thread::sleep(RETRY_INTERVAL);
        }
        let PendingEvents { watch_set, changes, writes, .. } = &mut *self.lock_pending();
        let mut taken = std::mem::take(changes);
        if defers_writes {
            let deferred = writes.list_deferred_paths().map(|path| real_path::to_relative_path(&self.root, path));
            changes.paths = deferred.filter(|path| taken.paths.remove(path)).collect();
        }
        taken.rescan |=
            taken.paths.iter().any(|path| watch_set.requires_rescan(&real_path::to_absolute_path(&self.root, path)));
        taken
    }

    pub(super) fn has_pending_edits(&self) -> bool {
        self.lock_pending().changes.paths.iter().any(|path| self.disk.is_known_path(path))
    }

    /// Waits for a change, and then until its batch ends.
    pub(super) fn wait_for_batch(&self) {
        let first_change = self.event_signal.wait_while(self.lock_pending(), |pending| pending.changes.is_empty());
        let mut pending = first_change.unwrap_or_else(PoisonError::into_inner);
        let (start, mut last_count) = (Instant::now(), None);
        while last_count.replace(pending.event_count) != Some(pending.event_count)
            && start.elapsed() < MAX_BATCH_DURATION
        {
            let is_idle = |pending: &mut PendingEvents| Some(pending.event_count) == last_count;
            let next_change = self.event_signal.wait_timeout_while(pending, DEBOUNCE_INTERVAL, is_idle);
            pending = next_change.unwrap_or_else(PoisonError::into_inner).0;
        }
    }

    /// Waits until a reported save of the file at `path` has ended or timed out.
    pub(super) fn wait_for_write(&self, path: &Utf8Path) {
        if !self.lock_pending().writes.is_empty() {
            let real = real_path::canonicalize_missing_path(path);
            while self.lock_pending().writes.is_write_in_progress(&real) {
                std::thread::sleep(RETRY_INTERVAL);
            }
        }
    }
}
