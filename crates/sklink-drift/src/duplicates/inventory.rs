//! The files of a project, and which of them have identical bytes.

use rustc_hash::{FxHashMap, FxHashSet};
use sklink_compiler::{
    Db, Document, File, Globs, Kind, Library, NameStatus, find_host_directory, find_owner, get_digest, get_name_status,
    paths, read_text,
};
use sklink_project::find_installer;

use crate::inputs::{FileList, Inputs, is_generated, is_marked_generated};
use sklink_compiler::is_frozen_path;

/// A directory with one of these words in its name holds the originals of copied files.
const SHARED_WORDS: [&str; 3] = ["canonical", "common", "shared"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct InventoryFile {
    pub(super) path: String,
    /// The length of the path of the skill's directory, if the file is in a skill.
    pub(super) skill_path_length: Option<usize>,
    pub(super) is_shared_source: bool,
    /// `None` if the file is not compared.
    pub(super) file: Option<File>,
    /// It is in a host's or a package's edition of a skill.
    pub(super) is_mirror: bool,
}

/// Returns every file of the project, sorted by path.
#[salsa::tracked(returns(deref))]
pub(super) fn list_inventory(db: &dyn Db, inputs: Inputs) -> Vec<InventoryFile> {
    let (files, documents) = (inputs.files(db), Library::get(db).documents(db));
    let excluded = Globs::compile(&files.exclude).unwrap_or_default();
    let shared_files = documents.iter().flat_map(|document| document.shared_files(db));
    let (shared_sources, shared_copies): (FxHashSet<&str>, FxHashSet<&str>) =
        shared_files.map(|shared| (shared.source.as_str(), shared.path.as_str())).unzip();
    let all_paths = files.all_paths.iter().map(String::as_str).chain(shared_copies.iter().copied());
    let mut all_paths: Vec<(&str, Option<Document>)> = all_paths.map(|path| (path, find_owner(db, path))).collect();
    all_paths.sort_unstable();
    all_paths.dedup();

    let skill_paths = || all_paths.iter().filter_map(|&(path, owner)| Some((path, owner?)));
    let stems: FxHashSet<&str> = skill_paths().map(|(path, _)| get_stem(path)).collect();
    let skill_names: FxHashSet<&str> = documents
        .iter()
        .filter(|document| document.kind(db) == Kind::Skill)
        .map(|skill| paths::get_file_name(skill.get_directory(db)))
        .collect();
    let entry_directories: FxHashSet<&str> =
        all_paths.iter().filter_map(|(path, _)| path.strip_suffix("/SKILL.md")).collect();
    let is_installed: FxHashMap<Document, bool> =
        documents.iter().map(|&document| (document, find_installer(db, document.get_path(db)).is_some())).collect();

    let create_file = |&(path, owner): &(&str, Option<Document>)| {
        let is_shared_source = shared_sources.contains(path);
        let is_mirror = match owner {
            Some(owner) => is_mirror_document(db, owner),
            None => !is_shared_source && is_in_skill_edition(path, &skill_names, &entry_directories),
        };
        let is_candidate = match owner {
            Some(owner) => is_installed.get(&owner) == Some(&false),
            // Most files of a large repository have nothing to do with its skills, and are never opened.
            None => {
                is_shared_source
                    || is_compared_markdown(files, path)
                    || stems.contains(get_stem(path)) && !is_frozen_path(path, "")
            }
        };
        let is_compared = is_candidate && !is_mirror && !shared_copies.contains(path) && !excluded.covers_path(path);
        let skill = owner.filter(|owner| owner.kind(db) == Kind::Skill);
        InventoryFile {
            path: path.to_owned(),
            skill_path_length: skill.map(|skill| skill.get_directory(db).len()),
            is_shared_source,
            file: is_compared.then(|| db.intern_file(path)).filter(|&file| !is_symlinked(files, file, path)),
            is_mirror,
        }
    };
    all_paths.iter().map(create_file).collect()
}

fn get_stem(path: &str) -> &str {
    let name = paths::get_file_name(path);
    name.rsplit_once('.').map(|(stem, _)| stem).filter(|stem| !stem.is_empty()).unwrap_or(name)
}

fn is_mirror_document(db: &dyn Db, document: Document) -> bool {
    match get_name_status(db, document) {
        NameStatus::MirrorOf(_) => true,
        NameStatus::DuplicateOf(_) => {
            document.is_host_only(db) || find_host_directory(document.get_directory(db)).is_some()
        }
        NameStatus::Unique | NameStatus::ConflictsWith(_) => false,
    }
}

/// Whether `path`, which is in no document, is in an edition or a backup of one of `skill_names`: a directory of that
/// name that is in `skills/` or is one of `entry_directories`.
fn is_in_skill_edition(path: &str, skill_names: &FxHashSet<&str>, entry_directories: &FxHashSet<&str>) -> bool {
    paths::iter_ancestors(paths::get_parent(path)).any(|directory| {
        skill_names.contains(paths::get_file_name(directory))
            && (entry_directories.contains(directory)
                || paths::get_file_name(paths::get_parent(directory)).starts_with("skills"))
    })
}

fn is_compared_markdown(files: &FileList, path: &str) -> bool {
    paths::has_markdown_extension(path) && files.find_index(path).is_some_and(|it| files.entries[it].is_compared())
}

fn is_symlinked(files: &FileList, file: File, path: &str) -> bool {
    files.indexes.get(&file).is_some_and(|&index| files.entries[index].path != path)
        || !files.symlinks.is_empty() && paths::iter_ancestors(path).any(|ancestor| files.symlinks.contains(ancestor))
}

/// Whether a directory of `path` has a name such as `shared` or `common-scripts`.
pub(crate) fn has_shared_name(path: &str) -> bool {
    path.split(['/', '-', '_', '.']).any(|word| SHARED_WORDS.contains(&word))
}

/// Returns the size of `file` in bytes, or the reason why it cannot be read.
#[salsa::tracked(returns(as_ref))]
pub(super) fn measure_file(db: &dyn Db, file: File) -> Result<usize, String> {
    // The passage index reads Markdown in any case.
    if paths::has_markdown_extension(file.path(db))
        && let Ok(decoded) = read_text(db, file)
    {
        return Ok(decoded.text.len());
    }
    file.revision(db);
    let size = db.source().read_size(file.path(db)).inspect_err(|_| db.mark_read_failed(file.path(db)));
    size.map(|size| size as usize).map_err(|error| error.to_string())
}

/// Returns the size and the inventory index of each file whose size another file has too. Only these are hashed.
#[salsa::tracked(returns(deref))]
pub(super) fn list_size_collisions(db: &dyn Db, inputs: Inputs) -> Vec<(usize, usize)> {
    let files = list_inventory(db, inputs).iter().enumerate();
    let mut sizes: Vec<_> =
        files.filter_map(|(index, entry)| Some((*measure_file(db, entry.file?).ok()?, index))).collect();
    sizes.sort_unstable();
    sizes.chunk_by(|a, b| a.0 == b.0).filter(|same_size| same_size.len() > 1).flatten().copied().collect()
}

/// Files with identical bytes.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct FileGroup {
    pub(super) size: usize,
    /// Equal in an LF and a CRLF checkout.
    pub(super) content_hash: u64,
    /// Inventory indexes, sorted.
    pub(super) members: Vec<usize>,
    /// The members that count as duplicates by themselves. Empty, generated and frozen files count only as parts of a
    /// directory.
    pub(super) active_members: Vec<usize>,
}

#[salsa::tracked(returns(deref))]
pub(super) fn group_identical_files(db: &dyn Db, inputs: Inputs) -> Vec<FileGroup> {
    let (inventory, files) = (list_inventory(db, inputs), inputs.files(db));
    let create_key = |&(size, index): &(usize, usize)| {
        let digest = get_digest(db, inventory[index].file?)?;
        Some(((size, digest.content, digest.line_ends), index))
    };
    let mut keys: Vec<_> = list_size_collisions(db, inputs).iter().filter_map(create_key).collect();
    keys.sort_unstable();
    let is_active = |&index: &usize| {
        let InventoryFile { path, skill_path_length, file, .. } = &inventory[index];
        let is_text = |file: &File| files.indexes.contains_key(file);
        !is_frozen_path(path, &path[..skill_path_length.unwrap_or(0)])
            && !file.filter(is_text).map_or_else(|| is_marked_generated(db, path), |file| is_generated(db, file))
    };
    let create_group = |same_key: &[((usize, u64, u64), usize)]| {
        let ((size, content_hash, _), _) = same_key[0];
        let members: Vec<_> = same_key.iter().map(|(_, index)| *index).collect();
        let mut active_members: Vec<_> = members.iter().copied().filter(|index| size > 0 && is_active(index)).collect();
        if active_members.iter().all(|&index| inventory[index].skill_path_length.is_none()) {
            active_members.retain(|&index| is_compared_markdown(files, &inventory[index].path));
        }
        FileGroup { size, content_hash, members, active_members }
    };
    keys.chunk_by(|a, b| a.0 == b.0).filter(|same_key| same_key.len() > 1).map(create_group).collect()
}
