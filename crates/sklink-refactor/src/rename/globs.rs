//! Keeps a glob selecting what it selected before a rename.

use std::ops::Range;

use sklink_compiler::{Globs, paths};
use sklink_syntax::mention::find_occurrences;

/// One renamed name or path, as globs see it.
pub(super) struct GlobSubject {
    pub(super) old: String,
    pub(super) new: String,
    /// What is renamed with it: the name itself, or the files at the path. Each is relative to `old`.
    pub(super) inner_paths: Vec<String>,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum GlobUpdate {
    Unchanged,
    /// The glob selects the subject only under its new name.
    StartsMatching,
    Replace(String),
    /// The glob still selects other things, so the list needs this one as well.
    Append(String),
    Impossible,
}

/// `others` are the names or paths that are not renamed. With `is_unanchored`, a `pattern` without a slash matches at
/// any depth, as in `.gitignore`.
pub(super) fn update_glob(pattern: &str, subject: &GlobSubject, others: &[&str], is_unanchored: bool) -> GlobUpdate {
    let GlobSubject { old, new, inner_paths } = subject;
    let body = pattern.trim_prefix('!').trim_prefix("./").trim_prefix('/');
    let prefix = &pattern[..pattern.len() - body.len()];
    if paths::strip_directory(old, body).is_some() {
        return GlobUpdate::Replace(format!("{prefix}{new}{}", &body[old.len()..]));
    }
    let compile = |body: &str| {
        let floats = is_unanchored && !prefix.ends_with('/') && !body.trim_end_matches('/').contains('/');
        Globs::compile([if floats { format!("**/{body}") } else { body.to_owned() }]).unwrap_or_default()
    };
    let covers = |glob: &Globs, root: &str, inner_path: &str| glob.covers_path(&paths::join_path(root, inner_path));
    let glob = compile(body);
    let lost: Vec<_> = inner_paths.iter().filter(|it| covers(&glob, old, it) && !covers(&glob, new, it)).collect();
    if lost.is_empty() {
        let gains = inner_paths.iter().any(|it| !covers(&glob, old, it) && covers(&glob, new, it));
        return if gains { GlobUpdate::StartsMatching } else { GlobUpdate::Unchanged };
    }
    // A candidate must select exactly the same part of the subject.
    let is_equivalent = |candidate: &String| {
        let candidate = compile(candidate);
        inner_paths.iter().all(|it| covers(&candidate, new, it) == covers(&glob, old, it))
    };
    let (old_name, new_name) = (paths::get_file_name(old), paths::get_file_name(new));
    let substitute = |range: Range<usize>| [&body[..range.start], new_name, &body[range.end..]].concat();
    let is_alternative = |range: &Range<usize>| body[..range.start].ends_with(['{', ',']) && !body.contains("**/");
    if let Some(glob) = find_occurrences(body, old_name).filter(is_alternative).map(substitute).find(is_equivalent) {
        return GlobUpdate::Replace(format!("{prefix}{glob}"));
    }
    let tails = body.match_indices('/').map(|(offset, _)| format!("{new}{}", &body[offset..]));
    match [new.clone()].into_iter().chain(tails).find(is_equivalent) {
        Some(literal) if others.iter().any(|other| glob.covers_path(other)) => {
            GlobUpdate::Append(format!("{prefix}{literal}"))
        }
        Some(literal) => GlobUpdate::Replace(format!("{prefix}{literal}")),
        None => GlobUpdate::Impossible,
    }
}
