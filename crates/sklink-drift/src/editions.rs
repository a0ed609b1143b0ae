//! Editions: the variants of one file that a collection keeps for several hosts, products or skills.

use sklink_compiler::paths;

/// Whether two paths have the same file name and, for Markdown, the same directory name.
pub(crate) fn are_editions(a: &str, b: &str) -> bool {
    let get_directory_name = |path| paths::get_file_name(paths::get_parent(path));
    paths::get_file_name(a) == paths::get_file_name(b)
        && (!a.ends_with(".md") || get_directory_name(a) == get_directory_name(b))
}
