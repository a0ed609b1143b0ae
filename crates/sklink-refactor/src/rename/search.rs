//! Finds the text files that a rename has to look at.

use std::io::{self, Read};

use rustc_hash::FxHashSet;
use sklink_compiler::{Database, Db, File, find_owner, is_history_path, limits, paths};
use sklink_project::change::check_writable;
use sklink_project::{LOCK_FILE, Project, real_path};
use sklink_syntax::decode_text;

use crate::files::get_file_text;

/// Installers own these files.
const INSTALLER_FILES: [&str; 2] = ["apm.lock.yaml", "skills-lock.json"];
const RECORD_FILE_PREFIXES: [&str; 3] = ["history.", "news.", "releases."];
const RECORD_DIRECTORIES: [&str; 3] = ["adr", "adrs", "decisions"];
/// Like git, a file counts as binary if this many bytes at its start contain a NUL.
const BINARY_PROBE_BYTES: u64 = 8000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Access {
    Editable,
    /// It records the past.
    History,
    /// With the reason.
    ReadOnly(String),
}

#[derive(Debug, Default)]
pub(super) struct SearchResult {
    /// Sorted by path. A file is listed once, however many symlinks lead to it.
    pub(super) files: Vec<(File, Access)>,
    /// The files that may be text and could not be searched, each with the cause.
    pub(super) unread_files: Vec<(String, String)>,
}

/// Returns those of `all_paths` that are text and satisfy `is_relevant`, which takes a path and its text.
pub(super) fn search_files(
    project: &Project,
    all_paths: &[String],
    is_relevant: impl Fn(&str, &str) -> bool + Send + Sync,
) -> SearchResult {
    let (file_system, root) = (project.file_system(), project.root());
    let read_and_test = |db: &Database, path: &String| -> io::Result<bool> {
        // The verification reads Markdown anyway, and an editor may have a newer text of it.
        if paths::has_markdown_extension(path) && sklink_compiler::read_text(db, db.intern_file(path)).is_ok() {
            return Ok(is_relevant(path, get_file_text(db, db.intern_file(path))));
        }
        let bytes = read_unless_binary(file_system.open_file(&root.join(path))?)?;
        Ok(bytes.is_some_and(|bytes| is_relevant(path, &decode_text(&bytes).text)))
    };
    let (db, mut result, mut matches) = (project.db(), SearchResult::default(), Vec::new());
    for (path, outcome) in all_paths.iter().zip(db.map_parallel(all_paths, read_and_test)) {
        match outcome {
            Ok(true) if path != LOCK_FILE => matches.push((resolve_symlinks(project, path), path)),
            Ok(_) => {}
            Err(error) => result.unread_files.push((path.clone(), error.to_string())),
        }
    }
    // Of the paths to one file, that in a document comes first, since it decides how the file's own paths resolve.
    matches.sort_by_key(|(real_path, path)| (find_owner(db, path).is_none(), real_path != *path));
    let mut seen = FxHashSet::default();
    matches.retain(|(real_path, _)| seen.insert(real_path.clone()));
    matches.sort_by_key(|(_, path)| *path);
    result.files = matches.into_iter().map(|(_, path)| (db.intern_file(path), get_access(project, path))).collect();
    result
}

/// Returns the real path of `path`, relative to the project. A missing path is returned as it is.
pub(super) fn resolve_symlinks(project: &Project, path: &str) -> String {
    let real_path = project.file_system().canonicalize_path(&project.root().join(path));
    real_path.map_or(path.to_owned(), |real_path| real_path::to_relative_path(project.root(), &real_path))
}

fn read_unless_binary((mut reader, length): (Box<dyn Read>, u64)) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::with_capacity(length.min(BINARY_PROBE_BYTES) as usize + 1);
    reader.by_ref().take(BINARY_PROBE_BYTES).read_to_end(&mut bytes)?;
    let is_utf16 = matches!(bytes[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
    if !is_utf16 && memchr::memchr(0, &bytes).is_some() {
        return Ok(None);
    }
    (length <= limits::MAX_MARKDOWN_BYTES).ok_or(io::ErrorKind::FileTooLarge)?;
    if length > BINARY_PROBE_BYTES {
        reader.read_to_end(&mut bytes)?;
    }
    Ok(Some(bytes))
}

pub(super) fn get_access(project: &Project, path: &str) -> Access {
    let (db, name) = (project.db(), paths::get_file_name(path).to_ascii_lowercase());
    // What a document is called, and where it is kept, does not make it a record.
    let owner = find_owner(db, path);
    let inner_path = owner.and_then(|owner| paths::strip_directory(owner.get_directory(db), path)).unwrap_or(path);
    // The snapshots of a test suite are its expected output.
    let is_test_data = paths::get_parent(inner_path).split('/').any(|name| matches!(name, "test" | "tests"));
    let is_record = is_history_path(inner_path, "") && !is_test_data
        || owner.is_none()
            && (RECORD_FILE_PREFIXES.iter().any(|prefix| name.starts_with(prefix) && name.ends_with(".md"))
                || paths::get_parent(path).split('/').any(|directory| RECORD_DIRECTORIES.contains(&directory)));
    match check_writable(project, path) {
        Err(reason) => Access::ReadOnly(reason),
        Ok(()) if INSTALLER_FILES.contains(&name.as_str()) => {
            Access::ReadOnly("an installer writes this file".to_owned())
        }
        Ok(()) if is_record && owner.is_none_or(|owner| owner.get_path(db) != path) => Access::History,
        Ok(()) => Access::Editable,
    }
}
