//! The paths that a page, a script or a configuration may refer to. Most candidates name no file, and have no effect.

use std::collections::BTreeSet;

use sklink_compiler::{Db, File, paths, read_text};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct PathReference {
    pub(super) path: String,
    pub(super) kind: ReferenceKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum ReferenceKind {
    /// It follows a variable such as `${CLAUDE_PLUGIN_ROOT}`.
    PluginRoot,
    /// A link target, or a path that starts with `./` or `../`.
    Relative,
    /// A script appends it to a directory that it computes.
    Computed,
    /// An imported Python module, with `/` between its names.
    PythonModule,
    /// Any other word that has the form of a path.
    Mention,
}

/// Also covers the Windows scripts and the module variants that hooks and MCP servers run.
pub(super) fn has_script_extension(path: &str) -> bool {
    paths::has_script_extension(path)
        || [".zsh", ".cmd", ".bat", ".jsx", ".tsx", ".mts", ".cts", ".php", ".min.js"]
            .iter()
            .any(|suffix| path.ends_with(suffix))
}

#[salsa::tracked(returns(deref))]
pub(super) fn find_file_references(db: &dyn Db, file: File) -> Vec<PathReference> {
    let (text, is_script) =
        (read_text(db, file).map_or("", |text| &text.text), !paths::has_markdown_extension(file.path(db)));
    if text.contains('\0') {
        return Vec::new();
    }
    let is_comment = |line: &str| ["# ", "//", "* ", "/**"].iter().any(|marker| line.trim_start().starts_with(marker));
    let lines = text.split_inclusive('\n').filter(|line| !is_script || !is_comment(line));
    find_references(&lines.collect::<String>(), is_script)
}

pub(super) fn find_references(text: &str, is_script: bool) -> Vec<PathReference> {
    let mut references = BTreeSet::new();
    let mut add_reference = |path: &str, kind| _ = references.insert(PathReference { path: path.to_owned(), kind });
    let is_separator = |character: char| !character.is_alphanumeric() && !"_-./@+".contains(character);
    for word in text.split(is_separator).filter(|word| !word.is_empty()) {
        let range = text.substr_range(word).expect("the word is a substring");
        let (before, after) = (&text[..range.start], &text[range.end..]);
        if before.ends_with("-m ") {
            add_reference(&word.replace('.', "/"), ReferenceKind::PythonModule);
        }
        if is_script && is_joined_segment(before) {
            add_reference(&join_segments(word, after), ReferenceKind::Computed);
        }
        if !word.contains(['/', '.']) {
            continue;
        }
        let Some((path, kind)) = classify_word(before, word.trim_prefix('@'), is_script) else { continue };
        if kind != ReferenceKind::Mention && after.starts_with(['<', '{', '*', '$', '[']) {
            // A placeholder or a glob stands for any file of the directory.
            add_reference(paths::get_parent(path), kind);
        } else if kind != ReferenceKind::Mention && after.starts_with([' ', '%']) {
            let rest = after.get(..after.floor_char_boundary(MAX_NAME_BYTES)).unwrap_or_default();
            let rest = rest.split(['"', '\'', '`', ')', '>', '#', '\r', '\n']).next().unwrap_or_default();
            add_reference(&format!("{path}{}", rest.replace("%20", " ")), kind);
        }
        add_reference(if path.ends_with("..") { path } else { path.trim_end_matches('.') }, kind);
    }
    for module in text.lines().filter(|_| is_script).flat_map(parse_python_import) {
        let name = module.trim_start_matches('.').replace('.', "/");
        match module.len() - name.len() {
            0 => add_reference(&name, ReferenceKind::PythonModule),
            level => add_reference(&format!("./{}{name}", "../".repeat(level - 1)), ReferenceKind::Relative),
        }
    }
    references.into_iter().collect()
}

/// How far the scan looks for the name of a variable, or for the rest of a path with spaces.
const MAX_NAME_BYTES: usize = 80;

/// Returns the path in `word`, which follows the text `before`, or `None` for an absolute path or a URL.
fn classify_word<'a>(before: &str, word: &'a str, is_script: bool) -> Option<(&'a str, ReferenceKind)> {
    let is_relative = |path: &str| path.starts_with("./") || path.starts_with("../");
    let (variable, path) = match word.split_once('/') {
        Some((variable, path)) if before.ends_with('$') => (variable, path),
        Some(("", path)) if before.ends_with(['}', '"', '\'', ')', '>', '%']) => {
            let start = before.ceil_char_boundary(before.len().saturating_sub(MAX_NAME_BYTES));
            (before[start..].rsplit(char::is_whitespace).next().unwrap_or_default(), path)
        }
        Some(("", _)) => return None,
        _ if is_relative(word) || before.ends_with("](") => return Some((word, ReferenceKind::Relative)),
        _ => return Some((word, ReferenceKind::Mention)),
    };
    let variable = variable.to_ascii_lowercase().replace(['_', '-'], "");
    let kind = if ["pluginroot", "plugindir", "extensionpath"].iter().any(|name| variable.contains(name)) {
        ReferenceKind::PluginRoot
    } else if is_script {
        ReferenceKind::Computed
    } else if is_relative(path) {
        ReferenceKind::Relative
    } else {
        ReferenceKind::Mention
    };
    Some((path, kind))
}

/// Whether the string that starts after `before` is the first literal in `join(root, "a", "b")` or `root / "a" / "b"`.
fn is_joined_segment(before: &str) -> bool {
    let operand = before.strip_suffix(['"', '\'']).and_then(|rest| rest.trim_end().strip_suffix([',', '/']));
    operand
        .is_some_and(|operand| operand.trim_end().ends_with(|last: char| last.is_alphanumeric() || ")]".contains(last)))
}

/// Appends the string literals that follow the literal `first` in `after` to it, as path segments.
fn join_segments(first: &str, mut after: &str) -> String {
    const QUOTES: [char; 2] = ['"', '\''];
    let mut path = first.to_owned();
    while let Some(rest) = after.strip_prefix(QUOTES).and_then(|rest| rest.trim_start().strip_prefix([',', '/']))
        && let Some(literal) = rest.trim_start().strip_prefix(QUOTES)
        && let Some(length) = literal.find(QUOTES)
    {
        path.extend(["/", &literal[..length]]);
        after = &literal[length..];
    }
    path
}

fn parse_python_import(line: &str) -> Vec<&str> {
    match line.trim_start().split_once(' ') {
        Some(("from", rest)) => Vec::from_iter(rest.split_once(" import ").map(|(module, _)| module.trim())),
        Some(("import", rest)) if !rest.contains(['"', '\'', '{']) => {
            rest.split(',').filter_map(|module| module.split_whitespace().next()).collect()
        }
        _ => Vec::new(),
    }
}
