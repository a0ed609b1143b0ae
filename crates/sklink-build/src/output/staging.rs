//! The directory in which files are written before an atomic rename.

use std::fs::{self, File};
use std::io::{self, Write};
use std::sync::atomic::{AtomicUsize, Ordering};

use camino::{Utf8Path, Utf8PathBuf};
use sklink_compiler::Digest;
use sklink_project::Disk;

use super::bundle::{OutputFile, Payload};
use super::inspect::hash_metadata;

pub(super) struct Staging {
    directory: Utf8PathBuf,
    path_count: AtomicUsize,
}

impl Staging {
    pub(super) fn new(output: &Utf8Path) -> Self {
        Self { directory: output.join(".sklink-staging"), path_count: AtomicUsize::new(0) }
    }

    /// Returns an unused path in the staging directory.
    pub(super) fn allocate_path(&self) -> io::Result<Utf8PathBuf> {
        if !self.directory.is_dir() {
            fs::create_dir_all(&self.directory)?;
        }
        Ok(self.directory.join(self.path_count.fetch_add(1, Ordering::Relaxed).to_string()))
    }

    /// Removes what this build or a killed one has staged.
    pub(super) fn remove_directory(&self) {
        if fs::remove_dir_all(&self.directory).is_err_and(|error| error.kind() == io::ErrorKind::NotADirectory) {
            let _ = fs::remove_file(&self.directory);
        }
    }
}

/// Creates `path` with the content of `output_file`. Returns its digest and its stat hash.
pub(super) fn write_file(path: &Utf8Path, output_file: &OutputFile, disk: &Disk) -> io::Result<(Digest, u64)> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, if output_file.executable { 0o777 } else { 0o666 });
    let mut file = options.write(true).create_new(true).open(path)?;
    let digest = match output_file.payload {
        Payload::Bytes(bytes) => file.write_all(bytes).map(|()| Digest::from_bytes(bytes))?,
        Payload::Copy(source) => disk.copy_file(source, &mut file)?,
    };
    Ok((digest, hash_metadata(&file.metadata()?)))
}
