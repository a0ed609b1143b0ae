//! Pairs the diagnostics of two versions of a project.

use std::collections::BTreeSet;
use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};
use sklink_compiler::{Code, Db, Diagnostic, read_text};
use sklink_git::pair_renames;

use crate::project::Project;

/// The number of bytes on each side of a span within which its line is compared.
const CONTEXT_BYTES: usize = 400;

/// What identifies a diagnostic, other than its line number.
struct Identity<'a> {
    index: usize,
    code: Code,
    /// In the new version.
    path: &'a str,
    /// The message without the digits of its sizes and counts.
    message: String,
    /// The text of the span, and the lines that contain it.
    subject: &'a str,
    lines: &'a str,
}

/// Returns the indexes of the diagnostics of `new` that have a counterpart in `old`. No counterpart is used twice.
pub(super) fn find_preexisting<'a>(
    old: (&'a Project, &'a [Diagnostic]),
    new: (&'a Project, &'a [Diagnostic]),
) -> Vec<usize> {
    let (deleted, added) = (list_unshared_files(old, new.0), list_unshared_files(new, old.0));
    let origins = added.iter().zip(pair_renames(&deleted, &added));
    let new_paths: FxHashMap<_, _> = origins.filter_map(|(file, origin)| Some((deleted[origin?].0, file.0))).collect();
    let mut pairing = Pairing { old: create_identities(old), new: create_identities(new), paired: Vec::new() };
    pairing.old.iter_mut().for_each(|it| it.path = new_paths.get(it.path).copied().unwrap_or(it.path));

    pairing.pair_by_key(|it| Some((it.path, it.message.clone(), it.lines)));
    // A message names its skill, which may have been renamed.
    pairing.pair_by_key(|it| (!it.subject.is_empty()).then_some((it.path, it.subject, it.lines)));
    // The line was edited.
    pairing.pair_by_key(|it| Some((it.path, it.message.clone())));
    pairing.pair_by_key(|it| (!it.subject.is_empty()).then_some((it.path, it.subject)));
    // The file was renamed, and too little else of it is left for rename detection.
    let unshared_paths: FxHashSet<_> = deleted.iter().chain(&added).map(|file| file.0).collect();
    pairing
        .pair_by_key(|it| (unshared_paths.contains(it.path) && !it.lines.is_empty()).then_some((it.subject, it.lines)));
    // The line was moved to another file.
    pairing.pair_by_key(|it| (!it.lines.is_empty()).then(|| (it.message.clone(), it.lines)));
    // The listing belongs to no file, and is reported at an arbitrary one.
    pairing.pair_by_key(|it| (it.code == Code::ListingOverBudget).then(|| it.message.clone()));
    pairing.paired
}

struct Pairing<'a> {
    old: Vec<Identity<'a>>,
    new: Vec<Identity<'a>>,
    paired: Vec<usize>,
}

impl<'a> Pairing<'a> {
    /// Removes pairs that have the same code and key. A diagnostic without a key stays.
    fn pair_by_key<K: Hash + Eq>(&mut self, get_key: impl Fn(&Identity<'a>) -> Option<K>) {
        let mut by_key = FxHashMap::<_, Vec<_>>::default();
        self.old.drain(..).for_each(|old| by_key.entry((old.code, get_key(&old))).or_default().push(old));
        let has_counterpart = |new: &mut Identity<'a>| {
            get_key(new).and_then(|key| by_key.get_mut(&(new.code, Some(key)))?.pop()).is_some()
        };
        self.paired.extend(self.new.extract_if(.., has_counterpart).map(|new| new.index));
        self.old.extend(by_key.into_values().flatten());
        self.old.sort_unstable_by_key(|old| old.index);
    }
}

/// Lists the path and the text of each file that has a diagnostic, and that `other` lacks.
fn list_unshared_files<'a>(
    (project, diagnostics): (&'a Project, &'a [Diagnostic]),
    other: &Project,
) -> Vec<(&'a str, &'a str)> {
    let paths: BTreeSet<_> = diagnostics.iter().map(|diagnostic| diagnostic.location.path.as_str()).collect();
    paths
        .into_iter()
        .filter(|path| !other.db().source().exists(path))
        .map(|path| (path, get_text(project, path)))
        .collect()
}

fn create_identities<'a>((project, diagnostics): (&'a Project, &'a [Diagnostic])) -> Vec<Identity<'a>> {
    let create_identity = |(index, diagnostic): (usize, &'a Diagnostic)| {
        let Diagnostic { code, location, message, .. } = diagnostic;
        let texts = location.span.and_then(|(start, end)| {
            let text = get_text(project, &location.path);
            let before = text.get(text.ceil_char_boundary(start.saturating_sub(CONTEXT_BYTES))..start)?;
            let after = text.get(end..text.floor_char_boundary(end + CONTEXT_BYTES))?;
            let lines = start - before.rsplit('\n').next()?.len()..end + after.split('\n').next()?.len();
            Some((text[start..end].trim(), text[lines].trim()))
        });
        let (subject, lines) = texts.unwrap_or_default();
        Identity { index, code: *code, path: &location.path, message: remove_counts(message), subject, lines }
    };
    diagnostics.iter().enumerate().map(create_identity).collect()
}

fn get_text<'a>(project: &'a Project, path: &str) -> &'a str {
    read_text(project.db(), project.db().intern_file(path)).map_or("", |decoded| &decoded.text)
}

/// Removes the numbers of `message` that are outside backticks.
fn remove_counts(message: &str) -> String {
    let mut is_quoted = false;
    let is_kept = |&c: &char| {
        is_quoted ^= c == '`';
        is_quoted || !c.is_ascii_digit() && c != ','
    };
    message.chars().filter(is_kept).collect()
}
