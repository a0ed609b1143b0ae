//! The write-ahead log of output files, from which the next build recovers ownership after a kill.

use std::fs::File;
use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};

use camino::{Utf8Path, Utf8PathBuf};
use sklink_project::{Manifest, ManifestEntry};

pub(super) struct Journal {
    path: Utf8PathBuf,
    file: Mutex<Option<File>>,
}

impl Journal {
    pub(super) fn new(output: &Utf8Path) -> Self {
        Self { path: output.join(Manifest::JOURNAL_FILE), file: Mutex::default() }
    }

    /// Appends a line in the format that [`Manifest::parse_journal`] reads.
    pub(super) fn append_entry(&self, project: &str, directory: &str, entry: &ManifestEntry) -> io::Result<()> {
        // The leading newline terminates a line truncated by a full disk.
        let mut line = vec![b'\n'];
        serde_json::to_writer(&mut line, &(project, directory, entry))?;
        let mut slot = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        let file = match slot.take() {
            Some(file) => file,
            None if self.path.is_symlink() => return Err(io::Error::other("it is a symlink")),
            None => File::options().append(true).create(true).open(&self.path)?,
        };
        slot.insert(file).write_all(&line)
    }

    /// Must be called only after the manifest is saved.
    pub(super) fn delete_file(&mut self) {
        self.file = Mutex::default();
        let _ = std::fs::remove_file(&self.path);
    }
}
