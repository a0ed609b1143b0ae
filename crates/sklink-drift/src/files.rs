//! Selects the files that drift reads.

use camino::Utf8Path;
use rustc_hash::FxHashSet;
use sklink_compiler::{Db, Globs, Kind, find_owner, is_frozen_path, paths};
use sklink_project::{Project, find_installer, real_path};

use crate::error::Error;
use crate::inputs::{FileEntry, FileList, FileRole};
use crate::skipped_check::SkippedCheck;

/// Lists the project's Markdown files and the scripts of its skills. Walks the project directory.
pub(crate) fn list_files(project: &Project) -> Result<FileList, Error> {
    let (db, settings) = (project.db(), &project.config().drift);
    let canonical_names: Vec<_> =
        settings.canonical.iter().map(|it| it.split('#').next().unwrap_or(it).to_owned()).collect();
    let [included, excluded, canonical] = [&settings.include, &settings.exclude, &canonical_names]
        .map(|it| Globs::compile(it).map_err(|message| format!("[drift] in sklink.toml: {message}")));
    let (included, excluded) = (included.map_err(Error::Settings)?, excluded.map_err(Error::Settings)?);
    let canonical = canonical.map_err(Error::Settings)?;

    let other_paths = project.list_other_files();
    let owned_paths = db.documents().iter().flat_map(|document| {
        document.resources(db).iter().map(|resource| resource.path.as_str()).chain([document.get_path(db)])
    });
    // A script outside the skills matters if it may be the source of a skill's script.
    let script_names: FxHashSet<&str> = owned_paths
        .clone()
        .filter(|path| paths::has_script_extension(path))
        .map(paths::get_file_name)
        .filter(|name| !is_generic_name(name))
        .collect();
    let mut all_paths: Vec<&str> = owned_paths.chain(other_paths.iter().map(String::as_str)).collect();
    // A shared source is a resource of several skills.
    all_paths.sort_unstable();
    all_paths.dedup();
    // Discovery knows the symlinks among the documents only.
    let symlinks: FxHashSet<&str> = project.iter_symlinks().collect();
    let shared_files = project.list_shared_files();
    let shared_sources: FxHashSet<&str> = shared_files.iter().map(|file| file.source.as_str()).collect();
    let create_entry = |&path: &&str| {
        let (is_included, is_script) = (included.covers_path(path), paths::has_script_extension(path));
        if !(paths::has_markdown_extension(path) || is_script || is_included) || excluded.covers_path(path) {
            return None;
        }
        let owner = find_owner(db, path);
        let directory = owner.filter(|it| !it.is_single_file(db)).map(|owner| owner.get_directory(db));
        let is_declared = owner.is_some_and(|owner| owner.kind(db) == Kind::Catalog) || canonical.covers_path(path);
        let role = match owner {
            None if is_script && !is_included && !script_names.contains(paths::get_file_name(path)) => return None,
            None if !is_script && !is_included && !shared_sources.contains(path) && !project.is_prompt_file(path) => {
                FileRole::Unrelated
            }
            _ if is_included || is_declared => FileRole::Compared,
            _ if is_frozen_path(path, directory.unwrap_or_default()) || find_installer(db, path).is_some() => {
                FileRole::Frozen
            }
            _ => FileRole::Compared,
        };
        let may_be_linked = owner.is_none() || paths::iter_ancestors(path).any(|ancestor| symlinks.contains(ancestor));
        let real_path = if may_be_linked { resolve_symlinks(project.root(), path) } else { path.to_owned() };
        let owner = directory.unwrap_or(&real_path).to_owned();
        Some(FileEntry { file: db.intern_file(path), path: real_path, owner, is_script, role })
    };
    let mut aliases: Vec<_> = all_paths.iter().filter_map(create_entry).collect();
    // A symlink such as `.claude/skills` also leads to the copies of shared files, which follow their sources.
    aliases.retain(|alias| shared_files.binary_search_by(|copy| copy.path.cmp(&alias.path)).is_err());
    // The resolved path sorts before its symlink aliases.
    aliases.sort_by(|a, b| {
        a.path.cmp(&b.path).then_with(|| (a.path != a.file.path(db)).cmp(&(b.path != b.file.path(db))))
    });

    let mut files = FileList { canonical: settings.canonical.clone(), ..FileList::default() };
    for same_file in aliases.chunk_by(|a, b| a.path == b.path) {
        files.indexes.extend(same_file.iter().map(|alias| (alias.file, files.entries.len())));
        let role = same_file.iter().fold(FileRole::Unrelated, |role, alias| role.min(alias.role));
        files.entries.push(FileEntry { role, ..same_file[0].clone() });
    }
    (files.exclude, files.symlinks) = (settings.exclude.clone(), symlinks.into_iter().map(str::to_owned).collect());
    files.all_paths = all_paths.into_iter().map(str::to_owned).chain(list_sparse_paths(project)).collect();
    files.all_paths.extend(shared_files.iter().map(|file| file.path.clone()));
    files.shared_files = shared_files.into_iter().cloned().collect();
    let plugins = db.documents().iter().filter_map(|document| document.plugin(db));
    files.plugins = plugins.map(|plugin| (plugin.name.clone(), plugin.directory.clone())).collect();
    Ok(files)
}

/// Returns the tracked files that a sparse checkout omits. They are not deleted.
fn list_sparse_paths(project: &Project) -> Vec<String> {
    let file_system = project.file_system();
    let Some(top) = project.root().ancestors().find(|directory| file_system.has_path(&directory.join(".git"))) else {
        return Vec::new();
    };
    // Opening the repository takes longer than this test.
    let may_be_sparse =
        !file_system.has_path(&top.join(".git/HEAD")) || file_system.has_path(&top.join(".git/info/sparse-checkout"));
    let worktree = may_be_sparse.then(|| file_system.open_worktree(top).ok().flatten()).flatten();
    let index =
        worktree.filter(|worktree| worktree.is_sparse).and_then(|worktree| file_system.read_index(&worktree).ok());
    let entries = index.iter().flat_map(|index| index.entries()).filter(|entry| entry.skips_worktree);
    entries.map(|entry| real_path::to_relative_path(project.root(), &top.join(&entry.path))).collect()
}

/// Returns `path` with symlinks resolved, unless the target is outside `root`.
fn resolve_symlinks(root: &Utf8Path, path: &str) -> String {
    let real = real_path::canonicalize_path(&root.join(path)).ok().filter(|real| real.starts_with(root));
    real.map_or_else(|| path.to_owned(), |real| real_path::to_relative_path(root, &real))
}

/// Returns one skipped check for each path that discovery could not list.
pub(crate) fn list_scan_failures(project: &Project) -> impl Iterator<Item = SkippedCheck> {
    let db = project.db();
    let problems = db.documents().iter().flat_map(|document| document.problems(db)).chain(project.get_scan_problems());
    let errors = problems.filter(|problem| problem.is_error());
    errors.map(|problem| SkippedCheck::File { path: problem.location.path.clone(), reason: problem.message.clone() })
}

/// Whether a resource is a `SKILL.md`, which a build copies unchanged.
pub(crate) fn is_sample_skill(path: &str) -> bool {
    paths::get_file_name(path).eq_ignore_ascii_case("SKILL.md")
}

fn is_generic_name(file_name: &str) -> bool {
    ["__init__.", "__main__.", "cli.", "config.", "index.", "main.", "types.", "utils."]
        .iter()
        .any(|stem| file_name.starts_with(stem))
}
