//! Keeps the symlinks that lead to a moved path, such as those in `.claude/skills`, working.

use std::collections::BTreeSet;

use sklink_compiler::paths;
use sklink_project::Project;
use sklink_project::change::SymlinkChange;
use sklink_project::file_system::{DirectoryEntry, FileKind};
use sklink_project::real_path::to_relative_path;

use super::draft::Draft;
use super::search::resolve_symlinks;

/// Adds the changes of symlinks to `draft`, and sets its `visible_moves`.
pub(super) fn update_symlinks(draft: &mut Draft) {
    let project = draft.project;
    let read_symlink = |path: &String| {
        let path = paths::join_path(&resolve_symlinks(project, paths::get_parent(path)), paths::get_file_name(path));
        let target = project.file_system().read_link(&project.root().join(&path)).ok()?;
        (!paths::escapes_base(&path)).then(|| (path, target.into_string()))
    };
    let candidates = [draft.symlink_paths.clone(), list_host_symlinks(project)].concat();
    let symlinks: BTreeSet<_> = candidates.iter().filter_map(read_symlink).collect();

    // A symlink that has the name of a moved path is renamed with it. Any other may lead to a directory above one.
    draft.visible_moves = draft.moves.clone();
    for (path, _) in symlinks.iter().filter(|(path, _)| !draft.moves.contains_path(path)) {
        let real_path = resolve_symlinks(project, path);
        for (from, to) in draft.moves.iter_moves() {
            if from == real_path && paths::get_file_name(path) == paths::get_file_name(from) {
                draft
                    .visible_moves
                    .add_move(path, &paths::join_path(paths::get_parent(path), paths::get_file_name(to)));
            } else if from != real_path
                && let [Some(from), Some(to)] = [from, to].map(|it| paths::strip_directory(&real_path, it))
            {
                draft.visible_moves.add_move(&paths::join_path(path, from), &paths::join_path(path, to));
            }
        }
    }
    for (from, old_target) in symlinks {
        let (new_path, is_absolute) = (draft.map_path(&from), project.root().join(&old_target) == old_target);
        let target_path = match is_absolute {
            true => to_relative_path(project.root(), old_target.as_ref()),
            false => paths::resolve_path(paths::get_parent(&from), &old_target.replace('\\', "/")),
        };
        let new_target_path = draft.map_path(&target_path);
        let new_target = match is_absolute {
            true if new_target_path != target_path => project.root().join(&new_target_path).into_string(),
            false
                if paths::resolve_path(paths::get_parent(&new_path), &old_target.replace('\\', "/"))
                    != new_target_path =>
            {
                paths::make_relative(paths::get_parent(&new_path), &new_target_path)
            }
            _ => old_target.clone(),
        };
        let to = if draft.moves.contains_path(&from) { from.clone() } else { new_path };
        if to != from || new_target != old_target {
            draft.symlinks.push(SymlinkChange { from, to, old_target, new_target });
        }
    }
}

/// Lists the symlinks in each `.HOST/skills` at the root. Git often ignores them, so that no scan meets them.
fn list_host_symlinks(project: &Project) -> Vec<String> {
    let list_entries = |directory: &str| {
        let entries = project.file_system().read_directory(&project.root().join(directory)).unwrap_or_default();
        let to_path = |entry: DirectoryEntry| Some((paths::join_path(directory, entry.name.to_str()?), entry.kind));
        entries.into_iter().filter_map(to_path).collect::<Vec<_>>()
    };
    let hosts = list_entries("").into_iter().filter(|(name, _)| name.starts_with('.'));
    let entries = hosts.flat_map(|(host, _)| list_entries(&format!("{host}/skills")));
    entries.filter(|(_, kind)| *kind == FileKind::Symlink).map(|(path, _)| path).collect()
}
