//! The directories from which hosts load a project's skills.

use crate::paths;

/// Returns the nearest ancestor of `path` that has the form `.HOST/skills`, such as `.claude/skills`. Dozens of hosts
/// follow this convention.
pub fn find_host_directory(path: &str) -> Option<&str> {
    paths::iter_ancestors(path).find(|directory| {
        let host = directory.strip_suffix("/skills").map_or_default(paths::get_file_name);
        host.starts_with('.') && host != ".."
    })
}
