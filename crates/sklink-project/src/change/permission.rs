//! Which paths a change may write.

use camino::{Utf8Path, Utf8PathBuf};
use sklink_compiler::{Db, paths, read_text};

use crate::project::Project;
use crate::real_path::{to_absolute_path, to_relative_path};

/// Fails with the reason why sklink must not edit the text of the file at `path`.
pub fn check_writable(project: &Project, path: &str) -> Result<(), String> {
    check_owned(project, path)?;
    let db = project.db();
    (!read_text(db, db.intern_file(path)).is_ok_and(|text| text.invalid_at.is_some()))
        .ok_or_else(|| "the file is not valid UTF-8, and writing it would lose bytes; save it as UTF-8".to_owned())
}

/// Fails with the reason why sklink must not change `path` in any way.
pub(super) fn check_owned(project: &Project, path: &str) -> Result<(), String> {
    let real_path = resolve_real_path(project, path);
    let relative_path = to_relative_path(project.root(), &real_path);
    if !is_source_path(project.root(), &real_path) {
        Err(format!("the file is {relative_path}, which is outside the project's sources"))
    } else if let Some(library) = project.find_library(&relative_path) {
        Err(format!("the file belongs to the library `{library}`; change it at its origin"))
    } else if let Some(installer) = project.find_installer(path).or_else(|| project.find_installer(&relative_path)) {
        Err(format!("{installer} installed this skill and would overwrite the change; change it at its origin"))
    } else {
        Ok(())
    }
}

/// Whether `real_path` is inside the project at `root`, and outside git's data.
pub(super) fn is_source_path(root: &Utf8Path, real_path: &Utf8Path) -> bool {
    real_path.strip_prefix(root).is_ok_and(|path| !path.iter().any(|name| name.eq_ignore_ascii_case(".git")))
}

/// Like [`resolve_real_path`], but keeps the last component as it is written, even if it is a symlink.
pub(super) fn resolve_real_parent(project: &Project, path: &str) -> Utf8PathBuf {
    to_absolute_path(&resolve_real_path(project, paths::get_parent(path)), paths::get_file_name(path))
}

/// Resolves the symlinks in the part of `path` that exists.
pub(super) fn resolve_real_path(project: &Project, path: &str) -> Utf8PathBuf {
    let resolve_ancestor = |ancestor: &str| {
        let real_ancestor = project.file_system().canonicalize_path(&project.root().join(ancestor)).ok()?;
        Some(to_absolute_path(&real_ancestor, path[ancestor.len()..].trim_start_matches('/')))
    };
    paths::iter_ancestors(path).find_map(resolve_ancestor).unwrap_or_else(|| to_absolute_path(project.root(), path))
}
