//! Distinguishes a saved file from one that is being saved. Many programs truncate a file and then write it.

use std::collections::BTreeMap;
use std::io;
use std::time::{Duration, Instant, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};
use notify::EventKind;
use notify::event::{AccessKind, CreateKind, ModifyKind};

use crate::file_system::is_transient;
use crate::real_path;
use crate::stat_hash::get_file_age;

/// A file that stays open for longer counts as saved after each write.
const WRITE_TIMEOUT: Duration = Duration::from_secs(2);
/// The same for a configuration or ignore file, since a partial one would ship excluded files.
const CONFIGURATION_WRITE_TIMEOUT: Duration = Duration::from_secs(10);
/// How long a configuration or ignore file may be missing during a save that removes and recreates it.
const REPLACEMENT_TIMEOUT: Duration = Duration::from_secs(1);
/// A truncated file reads as empty for up to this long before the system reports the truncation.
const TRUNCATION_TIMEOUT: Duration = Duration::from_millis(150);
pub(super) const RETRY_INTERVAL: Duration = Duration::from_millis(1);
const TRANSIENT_ERROR_DELAY: Duration = Duration::from_millis(20);
/// Bounds the memory for files that are never closed.
const MAX_OPEN_FILES: usize = 4096;

/// The files with an unfinished save, by real path. Only Linux reports that a written file is closed.
#[derive(Default)]
pub(super) struct PendingWrites(BTreeMap<Utf8PathBuf, PendingWrite>);

struct PendingWrite {
    deadline: Instant,
    /// The project has the last saved content, so the change can wait until the file is closed.
    is_deferrable: bool,
    is_removed: bool,
}

impl PendingWrites {
    /// `has_other_change` is whether a finished change to the file is waiting to be taken.
    pub(super) fn record_event(
        &mut self,
        kind: EventKind,
        path: &Utf8Path,
        is_configuration: bool,
        has_other_change: bool,
    ) {
        if self.0.len() >= MAX_OPEN_FILES {
            self.0.clear();
        }
        match kind {
            // A new symlink is never closed.
            EventKind::Modify(ModifyKind::Data(_)) | EventKind::Create(CreateKind::File)
                if cfg!(target_os = "linux") && !path.is_symlink() =>
            {
                if self.0.get(path).is_none_or(|write| write.is_removed) {
                    let timeout = if is_configuration { CONFIGURATION_WRITE_TIMEOUT } else { WRITE_TIMEOUT };
                    let write = PendingWrite {
                        deadline: Instant::now() + timeout,
                        is_deferrable: !has_other_change,
                        is_removed: false,
                    };
                    self.0.insert(path.to_owned(), write);
                }
            }
            EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)) if is_configuration && !path.exists() => {
                let write = PendingWrite {
                    deadline: Instant::now() + REPLACEMENT_TIMEOUT,
                    is_deferrable: false,
                    is_removed: true,
                };
                self.0.insert(path.to_owned(), write);
            }
            EventKind::Access(AccessKind::Close(_))
            | EventKind::Create(_)
            | EventKind::Remove(_)
            | EventKind::Modify(ModifyKind::Name(_)) => drop(self.0.remove(path)),
            _ => {}
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        !self.0.values().any(PendingWrite::is_in_progress)
    }

    pub(super) fn is_write_in_progress(&self, path: &Utf8Path) -> bool {
        self.0.get(path).is_some_and(|write| !write.is_removed && write.is_in_progress())
    }

    /// Whether a configuration file was just removed and may be recreated. Git replaces its own files atomically.
    pub(super) fn is_replacement_in_progress(&self) -> bool {
        let mut removed = self.0.iter().filter(|(_, write)| write.is_removed && write.is_in_progress());
        removed.any(|(path, _)| path.parent().is_some_and(Utf8Path::exists) && path.iter().all(|name| name != ".git"))
    }

    /// Lists the files whose last saved content is still the one that the project has read.
    pub(super) fn list_deferred_paths(&self) -> impl Iterator<Item = &Utf8Path> {
        self.0.iter().filter(|(_, write)| write.is_deferrable && write.is_in_progress()).map(|(path, _)| path.as_path())
    }
}

impl PendingWrite {
    fn is_in_progress(&self) -> bool {
        Instant::now() < self.deadline
    }
}

/// Repeats `read` until it returns a complete version of the file.
///
/// `is_write_in_progress` takes a real path, and must account for every event up to its call.
pub(super) fn read_complete_file(
    path: &Utf8Path,
    read: &dyn Fn() -> io::Result<Vec<u8>>,
    is_write_in_progress: impl Fn(&Utf8Path) -> bool,
) -> io::Result<Vec<u8>> {
    let mut bytes = read().or_else(|error| {
        if !is_transient(&error) {
            return Err(error);
        }
        // Otherwise the error would be reported until the next change.
        std::thread::sleep(TRANSIENT_ERROR_DELAY);
        read()
    })?;
    let start = Instant::now();
    let metadata = path.metadata()?;
    if metadata.len() == bytes.len() as u64 && get_file_age(&metadata, SystemTime::now()) > WRITE_TIMEOUT {
        return Ok(bytes);
    }
    let real = real_path::canonicalize_path(path)?;
    loop {
        let is_open = is_write_in_progress(&real) || bytes.is_empty() && start.elapsed() < TRUNCATION_TIMEOUT;
        if is_open {
            std::thread::sleep(RETRY_INTERVAL);
        }
        // A save that has ended since the previous read shows as a difference.
        let is_stable = std::mem::replace(&mut bytes, read()?) == bytes;
        if !is_open && (is_stable || start.elapsed() > WRITE_TIMEOUT) || start.elapsed() > CONFIGURATION_WRITE_TIMEOUT {
            return Ok(bytes);
        }
    }
}
