//! `/`-separated relative paths. The empty path is the base directory.

/// Returns the directory that contains `path`.
pub fn get_parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

pub fn get_file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// `path` and the directories above it, ending with the empty path.
pub fn iter_ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| (!path.is_empty()).then(|| get_parent(path)))
}

/// Joins `directory` and `name` without normalization.
pub fn join_path(directory: &str, name: &str) -> String {
    if directory.is_empty() || name.is_empty() { [directory, name].concat() } else { [directory, "/", name].concat() }
}

/// Joins `directory` and `path` and normalizes the result: no `.`, and `..` only at the start.
pub fn resolve_path(directory: &str, path: &str) -> String {
    let mut parts = Vec::new();
    for part in directory.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// Whether a normalized `path` is outside its base directory.
pub fn escapes_base(path: &str) -> bool {
    path == ".." || path.starts_with("../")
}

/// Returns `path` relative to `directory`, if it is that directory or a descendant.
pub fn strip_directory<'a>(directory: &str, path: &'a str) -> Option<&'a str> {
    match path.strip_prefix(directory)? {
        rest if directory.is_empty() || rest.is_empty() => Some(rest).filter(|rest| !escapes_base(rest)),
        rest => rest.strip_prefix('/'),
    }
}

/// Returns the relative path from `directory` to `path`.
pub fn make_relative(directory: &str, path: &str) -> String {
    let shared = iter_ancestors(directory)
        .enumerate()
        .find_map(|(parent_count, base)| Some((parent_count, strip_directory(base, path)?)));
    let (parent_count, rest) = shared.unwrap_or((iter_ancestors(directory).count() - 1, path));
    if parent_count == 0 && rest.is_empty() { ".".to_owned() } else { "../".repeat(parent_count) + rest }
}

pub fn has_markdown_extension(path: &str) -> bool {
    let extension = get_file_name(path).rsplit_once('.').map_or_default(|(_, extension)| extension);
    // The last four are the rule files of Cursor, Windsurf and Cline.
    ["md", "markdown", "mdc", "cursorrules", "windsurfrules", "clinerules"]
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
}

pub fn has_script_extension(path: &str) -> bool {
    const SCRIPT_EXTENSIONS: [&str; 12] = ["bash", "cjs", "js", "lua", "mjs", "pl", "ps1", "py", "R", "rb", "sh", "ts"];

    path.rsplit_once('.')
        .is_some_and(|(stem, extension)| SCRIPT_EXTENSIONS.contains(&extension) && !stem.ends_with(".min"))
}

/// Returns the number of leading components that two paths have in common.
pub fn count_common_components(first: &str, second: &str) -> usize {
    first.split('/').zip(second.split('/')).take_while(|(a, b)| a == b).count()
}
