//! Finds the diagnostics that a change adds.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};
use sklink_compiler::{Diagnostic, check_all, check_document, find_owner, paths};

use crate::project::Project;

/// Returns the diagnostics that `changed` has and `project` lacks. `moves` are the renamed paths.
pub(super) fn find_added_diagnostics(
    project: &Project,
    changed: &Project,
    moves: &[(String, String)],
) -> Vec<Diagnostic> {
    let (db, after) = (project.db(), changed.collect_diagnostics());
    // Nearly always a diagnostic's counterpart is in the same document, so the others need no check.
    let old_paths: FxHashMap<&str, &str> = moves.iter().map(|(from, to)| (to.as_str(), from.as_str())).collect();
    let owners: FxHashSet<_> =
        after.iter().filter_map(|it| find_owner(db, &map_path(&old_paths, &it.location.path))).collect();
    let mut before =
        db.map_parallel(&Vec::from_iter(owners), |db, &owner| check_document(db, owner).diagnostics.clone()).concat();
    let document_codes: FxHashSet<_> = check_all(changed.db()).iter().map(|diagnostic| diagnostic.code).collect();
    if after.iter().any(|diagnostic| !document_codes.contains(&diagnostic.code)) {
        before.extend(project.run_project_lints());
    }
    if find_unmatched(&project.finalize_diagnostics(before), &after, moves).is_empty() {
        return Vec::new();
    }
    find_unmatched(&project.collect_diagnostics(), &after, moves).into_iter().cloned().collect()
}

/// Replaces the prefix of `path` that is a key of `moves` with its value.
pub(crate) fn map_path(moves: &FxHashMap<&str, &str>, path: &str) -> String {
    let rename = |from: &str| Some(paths::join_path(moves.get(from)?, paths::strip_directory(from, path)?));
    paths::iter_ancestors(path).find_map(rename).unwrap_or_else(|| path.to_owned())
}

/// Returns the diagnostics of `after` that have no counterpart in `before`.
///
/// Line numbers are ignored. A diagnostic may also move to another file with its text, or stay in its file with another
/// message, as when the message contains a size or a renamed name.
fn find_unmatched<'a>(
    before: &'a [Diagnostic],
    after: &'a [Diagnostic],
    moves: &[(String, String)],
) -> Vec<&'a Diagnostic> {
    let moves: FxHashMap<&str, &str> = moves.iter().map(|(from, to)| (from.as_str(), to.as_str())).collect();
    let get_path = |diagnostic: &Diagnostic| map_path(&moves, &diagnostic.location.path);
    let mut unmatched = Unmatched { before: before.iter().collect(), after: after.iter().collect() };
    unmatched.remove_pairs(|diagnostic| (diagnostic.code, get_path(diagnostic), &diagnostic.message));
    unmatched.remove_pairs(|diagnostic| (diagnostic.code, &diagnostic.message));
    unmatched.remove_pairs(|diagnostic| (diagnostic.code, get_path(diagnostic)));
    unmatched.after
}

struct Unmatched<'a> {
    before: Vec<&'a Diagnostic>,
    after: Vec<&'a Diagnostic>,
}

impl<'a> Unmatched<'a> {
    /// Removes pairs of diagnostics, one from each side, whose keys are equal.
    fn remove_pairs<K: Hash + Eq>(&mut self, get_key: impl Fn(&'a Diagnostic) -> K) {
        let mut by_key = FxHashMap::<K, Vec<_>>::default();
        self.before.drain(..).for_each(|diagnostic| by_key.entry(get_key(diagnostic)).or_default().push(diagnostic));
        self.after.retain(|diagnostic| by_key.get_mut(&get_key(diagnostic)).and_then(Vec::pop).is_none());
        self.before.extend(by_key.into_values().flatten());
    }
}
