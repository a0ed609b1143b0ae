//! Conversions between file system paths and project-relative paths.

use std::collections::BTreeSet;
use std::io;

use camino::{Utf8Path, Utf8PathBuf};
use sklink_compiler::paths;

/// Resolves every symlink in `path`.
pub fn canonicalize_path(path: &Utf8Path) -> io::Result<Utf8PathBuf> {
    Utf8PathBuf::try_from(dunce::canonicalize(path)?).map_err(|error| error.into_io_error())
}

/// Canonicalizes `path`, whose last components need not exist yet.
pub(crate) fn canonicalize_missing_path(path: &Utf8Path) -> Utf8PathBuf {
    let mut real = Utf8PathBuf::new();
    for component in path.components() {
        if component == camino::Utf8Component::ParentDir {
            real.pop();
        } else {
            real.push(component);
            // A symlink may point to a directory that does not exist yet.
            let target = || real.read_link_utf8().ok().and_then(|target| Some(real.parent()?.join(target)));
            real = canonicalize_path(&real).ok().or_else(target).unwrap_or(real);
        }
    }
    real
}

/// The inverse of [`to_relative_path`], for a canonical `base`.
pub(crate) fn to_absolute_path(base: &Utf8Path, path: &str) -> Utf8PathBuf {
    let mut real = base.to_owned();
    for component in Utf8Path::new(path).components() {
        if component == camino::Utf8Component::ParentDir {
            real.pop();
        } else {
            real.push(component);
        }
    }
    real
}

/// Returns `path` relative to `base`, in the compiler's notation.
pub fn to_relative_path(base: &Utf8Path, path: &Utf8Path) -> String {
    match pathdiff::diff_utf8_paths(path, base).filter(|difference| difference.is_relative()) {
        Some(difference) => paths::resolve_path("", &difference.iter().collect::<Vec<_>>().join("/")),
        None => path.to_string(),
    }
}

/// Returns the `directories` that equal `path` or are below it. An empty `path` matches all of them.
pub(crate) fn filter_descendants<'a>(
    directories: &'a BTreeSet<String>,
    path: &'a str,
) -> impl Iterator<Item = &'a String> {
    let with_prefix = directories.range(path.to_owned()..).take_while(move |directory| directory.starts_with(path));
    with_prefix.filter(move |directory| Utf8Path::new(directory).starts_with(path))
}
