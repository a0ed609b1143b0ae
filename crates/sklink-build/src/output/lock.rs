//! The advisory lock that serializes the builds of one output directory.

use std::fs::{File, TryLockError};
use std::io;

use camino::Utf8Path;

/// Only Unix can lock the directory itself.
const LOCK_FILE: &str = ".sklink-lock";

/// Locks `directory` exclusively, creating it if necessary. Calls `on_wait` before blocking.
pub(super) fn lock_for_writing(directory: &Utf8Path, on_wait: impl FnOnce()) -> io::Result<File> {
    std::fs::create_dir_all(directory)?;
    let file = if cfg!(unix) { File::open(directory)? } else { File::create(directory.join(LOCK_FILE))? };
    wait_if_contended(file.try_lock(), on_wait, || file.lock()).map(|()| file)
}

/// Waits for any build that is writing to `directory`. Returns `None` if no build has created it.
pub(super) fn lock_for_reading(directory: &Utf8Path, on_wait: impl FnOnce()) -> io::Result<Option<File>> {
    let file = match File::open(if cfg!(unix) { directory.to_owned() } else { directory.join(LOCK_FILE) }) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        result => result?,
    };
    wait_if_contended(file.try_lock_shared(), on_wait, || file.lock_shared()).map(|()| Some(file))
}

fn wait_if_contended(
    attempt: Result<(), TryLockError>,
    on_wait: impl FnOnce(),
    block: impl FnOnce() -> io::Result<()>,
) -> io::Result<()> {
    match attempt {
        Err(TryLockError::WouldBlock) => {
            on_wait();
            block()
        }
        result => Ok(result?),
    }
}
