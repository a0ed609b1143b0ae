//! The edit on which incremental builds are timed, and the check that the output contains it.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;

use crate::bench::files::get_skill_path;

static REVISION: AtomicUsize = AtomicUsize::new(1);

/// A file whose last paragraph gets edited, and the skills that must show the change.
#[derive(Clone)]
pub(super) struct EditTarget {
    path: PathBuf,
    /// Edits replace what follows this many bytes. The text stays on disk, to keep the harness small.
    length: u64,
    dependents: Vec<String>,
}

impl EditTarget {
    pub(super) fn new(path: PathBuf, dependents: Vec<String>) -> Result<Self> {
        Ok(Self { length: fs::metadata(&path)?.len(), path, dependents })
    }

    pub(super) fn from_skill(skills: &Path, name: &str) -> Result<Self> {
        Self::new(get_skill_path(skills, name), vec![name.into()])
    }

    pub(super) fn create_edit(&self, output: PathBuf) -> Edit {
        let sentence = format!("This text is at revision {}.", REVISION.fetch_add(1, Ordering::Relaxed));
        Edit { target: self.clone(), sentence, output }
    }
}

pub(in crate::bench) struct Edit {
    target: EditTarget,
    sentence: String,
    output: PathBuf,
}

impl Edit {
    /// Saves atomically, as most editors do: writes a temporary file and renames it over the original.
    pub(in crate::bench) fn save_file(&self) -> Result<()> {
        let temporary = self.target.path.with_extension("md~");
        let mut file = File::create(&temporary)?;
        io::copy(&mut File::open(&self.target.path)?.take(self.target.length), &mut file)?;
        file.write_all(format!("\n{}\n", self.sentence).as_bytes())?;
        drop(file);
        Ok(fs::rename(temporary, &self.target.path)?)
    }

    pub(in crate::bench) fn get_source_path(&self) -> PathBuf {
        self.target.path.clone()
    }

    /// The output files that must change.
    pub(in crate::bench) fn list_output_paths(&self) -> impl Iterator<Item = PathBuf> {
        self.target.dependents.iter().map(|name| get_skill_path(&self.output, name))
    }

    pub(in crate::bench) fn is_in_output(&self, output: &Path) -> bool {
        File::open(output)
            .is_ok_and(|file| BufReader::new(file).lines().map_while(Result::ok).any(|line| line == self.sentence))
    }
}
