//! File operations for the untimed steps.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;

#[derive(Clone, Copy, Default)]
pub(super) struct DirectorySize {
    pub(super) files: usize,
    pub(super) bytes: u64,
}

pub(super) fn measure_directory(directory: &Path) -> Result<DirectorySize> {
    let mut size = DirectorySize::default();
    for entry in WalkDir::new(directory) {
        let metadata = entry?.metadata()?;
        if metadata.is_file() {
            size.files += 1;
            size.bytes += metadata.len();
        }
    }
    Ok(size)
}

pub(super) fn read_file(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

pub(super) fn write_file(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    fs::create_dir_all(path.parent().context("the file path has no parent directory")?)?;
    fs::write(path, content).with_context(|| format!("cannot write {}", path.display()))
}

pub(super) fn append_text(path: &Path, text: &str) -> Result<()> {
    let appended = File::options().append(true).open(path).and_then(|mut file| file.write_all(text.as_bytes()));
    appended.with_context(|| format!("cannot append to {}", path.display()))
}

pub(super) fn remove_directory(directory: &Path) -> Result<()> {
    if directory.exists() {
        fs::remove_dir_all(directory).with_context(|| format!("cannot remove {}", directory.display()))?;
    }
    Ok(())
}

/// Follows symlinks, so that no edit to the copy can reach the original.
pub(super) fn copy_directory(from: &Path, to: &Path) -> Result<()> {
    for entry in WalkDir::new(from).follow_links(true).into_iter().filter_entry(|entry| entry.file_name() != ".git") {
        let entry = entry?;
        let target = to.join(entry.path().strip_prefix(from)?);
        if entry.file_type().is_dir() {
            fs::create_dir_all(&target)?;
        } else {
            fs::copy(entry.path(), &target).with_context(|| format!("cannot copy {}", entry.path().display()))?;
        }
    }
    Ok(())
}

pub(super) fn get_skill_path(skills: &Path, name: &str) -> PathBuf {
    skills.join(name).join("SKILL.md")
}
