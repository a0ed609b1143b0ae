//! The symlinks that a change renames or points to another target.

use std::{fs, io};

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use super::moves::is_occupied;
use super::permission::{is_source_path, resolve_real_parent};
use super::rejection::Rejection;
use crate::file_system::OsFileSystem;
use crate::project::Project;
use crate::real_path::to_relative_path;

/// Replaces the symlink `from` with the symlink `to`. Both are relative to the project, as they are before the moves.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SymlinkChange {
    pub from: String,
    pub to: String,
    pub old_target: String,
    pub new_target: String,
}

impl SymlinkChange {
    /// Validates the change, and resolves the symlinks above its paths.
    pub(super) fn resolve_paths(&self, project: &Project) -> Result<Self, Rejection> {
        let [from, to] = [&self.from, &self.to].map(|path| resolve_real_parent(project, path));
        let file_system = project.file_system();
        if !is_source_path(project.root(), &from) || !is_source_path(project.root(), &to) {
            Err(Rejection::new(&self.from, "the symlink is outside the project's sources"))
        } else if !file_system.read_link(&from).is_ok_and(|target| target == self.old_target) {
            Err(Rejection::new(&self.from, format!("it is no symlink to {}", self.old_target)))
        } else if from != to && is_occupied(&*file_system, &from, &to) {
            Err(Rejection::new(&self.from, format!("{} already exists", self.to)))
        } else {
            let [from, to] = [from, to].map(|path| to_relative_path(project.root(), &path));
            Ok(Self { from, to, ..self.clone() })
        }
    }

    pub(super) fn to_inverse(&self) -> Self {
        let Self { from, to, old_target, new_target } = self.clone();
        Self { from: to, to: from, old_target: new_target, new_target: old_target }
    }

    /// Performs what remains of the change, so it can be repeated after a kill. `staged_path` must be unused.
    pub(super) fn write_symlink(&self, root: &Utf8Path, staged_path: &Utf8Path) -> io::Result<()> {
        let (from, to) = (root.join(&self.from), root.join(&self.to));
        let has_target = |path: &Utf8PathBuf, target: &str| path.read_link_utf8().is_ok_and(|it| it.as_str() == target);
        if has_target(&from, &self.old_target) && from != to {
            (!is_occupied(&OsFileSystem, &from, &to)).ok_or(io::ErrorKind::AlreadyExists)?;
            fs::rename(&from, &to)?;
        }
        if has_target(&to, &self.old_target) && self.old_target != self.new_target {
            let _ = fs::remove_file(staged_path);
            create_symlink(&self.new_target, staged_path, &to)?;
            fs::rename(staged_path, &to)?;
        }
        Ok(())
    }
}

#[cfg(unix)]
fn create_symlink(target: &str, path: &Utf8Path, _replaced_link: &Utf8Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}

#[cfg(windows)]
fn create_symlink(target: &str, path: &Utf8Path, replaced_link: &Utf8Path) -> io::Result<()> {
    use std::os::windows::fs::{FileTypeExt, symlink_dir, symlink_file};
    let target = target.replace('/', "\\");
    if replaced_link.symlink_metadata()?.file_type().is_symlink_dir() {
        symlink_dir(target, path)
    } else {
        symlink_file(target, path)
    }
}
