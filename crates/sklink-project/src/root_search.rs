//! Finds the project that contains a directory.

use camino::{Utf8Path, Utf8PathBuf};

use crate::config::Config;
use crate::file_system::FileSystem;

/// Searches upward from the canonical directory `start`, no further than the top of its git worktree. Returns the
/// nearest directory with a `sklink.toml`, else the nearest with a `skills` directory, else that top, else `start`.
///
/// `shared_directories`, such as the home directory, contain unrelated projects. One of them is the result only for a
/// `start` in its `skills` or `catalogs` directory.
pub fn find_project_root(
    file_system: &dyn FileSystem,
    start: &Utf8Path,
    shared_directories: &[Utf8PathBuf],
) -> Utf8PathBuf {
    let is_eligible = |directory: &&Utf8Path| {
        let is_shared = directory.parent().is_none() || shared_directories.iter().any(|shared| shared == directory);
        !is_shared
            || *directory == start
            || ["skills", "catalogs"].iter().any(|name| start.starts_with(directory.join(name)))
    };
    let top_directory = start.ancestors().find(|directory| file_system.has_path(&directory.join(".git")));
    let is_in_worktree = |directory: &&Utf8Path| top_directory.is_none_or(|top| directory.starts_with(top));
    let candidates: Vec<_> = start.ancestors().take_while(is_in_worktree).filter(is_eligible).collect();

    let with_config = candidates.iter().find(|directory| file_system.has_path(&directory.join(Config::FILE)));
    let with_skills = || {
        let directory = candidates.iter().find(|directory| file_system.is_directory(&directory.join("skills")))?;
        if !directory.file_name().is_some_and(|name| name.starts_with('.')) {
            return Some(directory);
        }
        // `.claude/skills` belongs to the project around `.claude`.
        candidates.iter().find(|candidate| directory.parent() == Some(candidate)).or(Some(directory))
    };
    let root = with_config.or_else(with_skills).copied().or(top_directory.filter(is_eligible));
    root.unwrap_or(start).to_owned()
}
