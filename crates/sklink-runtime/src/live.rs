//! Applies file changes to a running runtime (feature `watch`).

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::thread;
use std::time::{Duration, Instant};

use sklink_compiler::{Database, Db, Dependency, Resolved, check_document, iter_pages, limits, lookup_name, read_text};
use sklink_project::{Changes, Config, Project, Watcher};

use crate::resource::MAX_RESOURCE_BYTES;
use crate::store::{Inputs, State, Store};

/// Debounce interval: an editor may rename a file and rewrite it, and git writes many files.
const DEBOUNCE_INTERVAL: Duration = Duration::from_millis(15);
/// Bounds debouncing under continuous writes.
const MAX_DEBOUNCE_ROUNDS: usize = 20;
/// The delay before a read that has failed twice is retried.
const RETRY_INTERVAL: Duration = Duration::from_secs(1);

type Subscriber = Arc<dyn Fn() + Send + Sync>;

struct ChangeQueue {
    watcher: Watcher,
    drained_at: Instant,
    /// The earliest time to retry failed reads.
    retry_at: Instant,
}

pub(crate) struct WatchState {
    pub(crate) store: Arc<Store>,
    /// Held from draining changes until they are applied, so that no request reads stale inputs.
    queue: Mutex<ChangeQueue>,
    /// Files that a request found modified before the watcher reported them.
    stale_paths: Mutex<BTreeSet<String>>,
    has_pending_write: AtomicBool,
    subscribers: Mutex<Vec<Subscriber>>,
    needs_notification: AtomicBool,
    wake: SyncSender<()>,
}

/// Returns when the runtime, which owns every sender, is dropped.
fn run_watch_loop(live: &Weak<WatchState>, wake_receiver: &Receiver<()>) {
    while wake_receiver.recv().is_ok()
        && let Some(live) = live.upgrade()
    {
        // A panic must not end the notifications. The panic hook has reported it.
        let has_changed = catch_unwind(AssertUnwindSafe(|| live.apply_change_batch())).unwrap_or(true);
        if has_changed | live.needs_notification.swap(false, Ordering::AcqRel) {
            let subscribers = live.subscribers.lock().unwrap_or_else(PoisonError::into_inner).clone();
            subscribers.iter().for_each(|subscriber| _ = catch_unwind(AssertUnwindSafe(&**subscriber)));
        }
    }
}

impl WatchState {
    pub(crate) fn start_watching(project: Project) -> Arc<Self> {
        let (wake, wake_receiver) = mpsc::sync_channel(1);
        let wake_sender = wake.clone();
        let watcher = Watcher::new(&project, move || _ = wake_sender.try_send(()));
        let now = Instant::now();
        let queue = Mutex::new(ChangeQueue { watcher, drained_at: now, retry_at: now });
        let store = Arc::new(Store::from_project(project));
        let (stale_paths, has_pending_write, subscribers, needs_notification) = Default::default();
        let live =
            Arc::new(Self { store, queue, stale_paths, has_pending_write, subscribers, needs_notification, wake });
        let weak = Arc::downgrade(&live);
        thread::spawn(move || run_watch_loop(&weak, &wake_receiver));
        live
    }

    pub(crate) fn add_subscriber(&self, subscriber: Subscriber) {
        self.subscribers.lock().unwrap_or_else(PoisonError::into_inner).push(subscriber);
    }

    /// Applies all pending changes and schedules a notification of the subscribers.
    pub(crate) fn apply_pending_changes(&self) {
        if self.apply_change_batch() {
            self.needs_notification.store(true, Ordering::Release);
            let _ = self.wake.try_send(());
        }
    }

    /// Applies the pending changes and retries failed reads. Returns whether an input may have changed.
    fn apply_change_batch(&self) -> bool {
        let requested_at = Instant::now();
        let queue = &mut *self.queue.lock().unwrap_or_else(PoisonError::into_inner);
        // Requests that waited for one batch share it; otherwise continuous saves would serialize them.
        if queue.drained_at > requested_at {
            return false;
        }
        let changes = self.drain_changes(queue);
        let failed_paths = list_failed_paths(&self.store.lock_state());
        if changes.is_empty() && (failed_paths.is_empty() || requested_at < queue.retry_at) {
            return false;
        }

        let _writing = self.store.request_lock.write().unwrap_or_else(PoisonError::into_inner);
        let state = &mut *self.store.lock_state();
        let State { inputs: Inputs::Disk(project), ranker, config_error } = state else { return false };
        let search = project.config().search.clone();
        queue.watcher.reopen_if_needed(project);
        *config_error = project.apply_changes(&changes).err();
        queue.watcher.update_watches(project);
        if project.config().search != search {
            *ranker = self.store.reporter.create_ranker(project);
        }
        if !changes.is_empty() {
            return true;
        }
        // Retry the files now: if a subscriber's request did, each failure would trigger another notification.
        let db = project.db();
        for path in failed_paths.iter().filter(|path| !project.file_system().is_directory(&project.root().join(path))) {
            let _ = db.source().read(path, MAX_RESOURCE_BYTES);
        }
        let has_recovered = list_failed_paths(state) != failed_paths;
        if !has_recovered {
            queue.retry_at = Instant::now() + RETRY_INTERVAL;
        }
        has_recovered
    }

    fn drain_changes(&self, ChangeQueue { watcher, drained_at, .. }: &mut ChangeQueue) -> Changes {
        // A batch that panicked is lost, so scan everything.
        let mut changes = Changes { rescan: self.queue.is_poisoned(), ..Changes::default() };
        self.queue.clear_poison();
        // A polling watcher always reports changes, so it is not debounced.
        for remaining_rounds in (0..=if watcher.is_polling() { 0 } else { MAX_DEBOUNCE_ROUNDS }).rev() {
            *drained_at = Instant::now();
            let Changes { mut paths, rescan } = watcher.take_completed_changes();
            paths.append(&mut self.stale_paths.lock().unwrap_or_else(PoisonError::into_inner));
            // A frequently written log file must not delay every request.
            let should_debounce = rescan || paths.iter().any(|path| path.ends_with(".md") || path == Config::FILE);
            changes.paths.extend(paths);
            changes.rescan |= rescan;
            if !should_debounce || remaining_rounds == 0 {
                break;
            }
            thread::sleep(DEBOUNCE_INTERVAL);
        }
        self.has_pending_write.store(watcher.has_deferred_changes(), Ordering::Release);
        changes
    }

    /// Some platforms report an edit late and some mounts never do, so the source texts of a result are compared with
    /// the disk.
    pub(crate) fn read_skill<T>(&self, name: &str, job: impl Fn(&Database) -> T) -> T {
        self.apply_pending_changes();
        // With a pending write, the comparison would block until the file is closed.
        if !self.has_pending_write.load(Ordering::Acquire) {
            let (result, paths) = self.store.query_database(|db| (job(db), find_stale_paths(db, name)));
            if paths.is_empty() {
                return result;
            }
            self.stale_paths.lock().unwrap_or_else(PoisonError::into_inner).extend(paths);
            self.apply_pending_changes();
        }
        self.store.query_database(job)
    }
}

/// The paths whose last read failed. No event reports that they can be read again.
fn list_failed_paths(state: &State) -> BTreeSet<String> {
    let Inputs::Disk(project) = &state.inputs else { return BTreeSet::new() };
    let config_path = state.config_error.as_ref().map(|_| Config::FILE.to_owned());
    config_path.into_iter().chain(project.list_failed_paths()).collect()
}

/// The Markdown dependencies of skill `name` whose content on disk differs from the database.
fn find_stale_paths(db: &Database, name: &str) -> BTreeSet<String> {
    let Resolved::One(skill) = lookup_name(db, name, None) else { return BTreeSet::new() };
    let linked = check_document(db, skill).dependencies.iter().filter_map(|read| match read {
        Dependency::File(path) if !sklink_compiler::is_markdown(path) => None,
        _ => read.get_file_path(),
    });
    let paths: BTreeSet<_> = iter_pages(db, skill).map(|page| page.file.path(db)).chain(linked).collect();
    let differs = |path: &&str| {
        let current =
            db.source().read(path, limits::MAX_MARKDOWN_BYTES).ok().map(|bytes| sklink_syntax::decode_text(&bytes));
        // An empty file is usually a save in progress.
        current.as_ref().is_none_or(|current| !current.text.is_empty())
            && current.as_ref() != read_text(db, db.intern_file(path)).ok()
    };
    paths.into_iter().filter(differs).map(str::to_owned).collect()
}

#[cfg(all(test, unix))]
mod tests {
    use std::io::{self, Read};

    use camino::{Utf8Path, Utf8PathBuf};
    use sklink_fixture::TestDirectory;
    use sklink_project::OpenOptions;
    use sklink_project::file_system::{DirectoryEntry, FileMetadata, FileSystem, OsFileSystem, Worktree};

    use super::*;

    /// Fails to read one path with EIO, which no file event accompanies.
    struct FailingFileSystem(Mutex<Option<&'static str>>);

    impl FailingFileSystem {
        fn inject_failure(&self, path: &Utf8Path) -> io::Result<()> {
            let is_failing = self.0.lock().unwrap().is_some_and(|suffix| path.ends_with(suffix));
            if is_failing { Err(io::Error::from_raw_os_error(5)) } else { Ok(()) }
        }
    }

    impl FileSystem for FailingFileSystem {
        fn read_directory(&self, path: &Utf8Path) -> io::Result<Vec<DirectoryEntry>> {
            self.inject_failure(path).and_then(|()| OsFileSystem.read_directory(path))
        }

        fn open_file(&self, path: &Utf8Path) -> io::Result<(Box<dyn Read>, u64)> {
            self.inject_failure(path).and_then(|()| OsFileSystem.open_file(path))
        }

        fn read_metadata(&self, path: &Utf8Path) -> io::Result<FileMetadata> {
            OsFileSystem.read_metadata(path)
        }

        fn read_symlink_metadata(&self, path: &Utf8Path) -> io::Result<FileMetadata> {
            OsFileSystem.read_symlink_metadata(path)
        }

        fn canonicalize_path(&self, path: &Utf8Path) -> io::Result<Utf8PathBuf> {
            OsFileSystem.canonicalize_path(path)
        }

        fn open_worktree(&self, path: &Utf8Path) -> io::Result<Option<Worktree>> {
            OsFileSystem.open_worktree(path)
        }
    }

    #[test]
    fn failed_read_is_retried_without_a_file_event() {
        let directory = TestDirectory::from_fixture("//- skill tea\nGo.\n");
        let root = Utf8PathBuf::try_from(directory.get_root()).unwrap();
        for failing_path in ["tea/SKILL.md", "skills/tea"] {
            let file_system = Arc::new(FailingFileSystem(Mutex::new(Some(failing_path))));
            let options = OpenOptions { file_system: file_system.clone(), ..OpenOptions::default() };
            let live = WatchState::start_watching(Project::open_with(&root, options).unwrap());
            let is_loadable = || {
                live.apply_pending_changes();
                live.store.query_database(|db| db.documents().iter().any(|&skill| !check_document(db, skill).broken))
            };
            // The second call finds the watcher's initial events drained.
            assert!(!is_loadable() && !is_loadable());
            *file_system.0.lock().unwrap() = None;
            thread::sleep(RETRY_INTERVAL);
            assert!(is_loadable(), "{failing_path}");
        }
    }
}
