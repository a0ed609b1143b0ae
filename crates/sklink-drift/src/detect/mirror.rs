//! `mirror`: two files were identical until one of them changed alone.

use rustc_hash::{FxHashMap, FxHashSet};
use sklink_compiler::Db;
use sklink_git::ObjectId;

use crate::change::revision::BlobChange;
use crate::detect::candidate::{Candidate, RuleKey};
use crate::detect::context::{Cause, Context, Moment};
use crate::finding::{Evidence, create_excerpt};
use crate::history::work_tree::match_files;
use crate::inputs::Inputs;
use crate::text::diff::count_common_ends;
use crate::text::words::WordSet;
use crate::veto::{LocatedText, differs_only_in_front_matter, is_local_difference};

/// Smaller files are identical by convention, as `__init__.py` files are.
const MIN_FILE_BYTES: usize = 100;
/// A source that is less similar than this was rewritten for another purpose.
const MIN_SIMILARITY: f32 = 0.6;
/// A source that changed alone more often than this is a fork.
const MAX_SEPARATE_CHANGES: usize = 2;

/// A file whose blob in HEAD is an earlier blob of `source`.
#[derive(Debug, PartialEq, Eq)]
struct FormerMirror {
    copy: usize,
    source: usize,
    /// The revision in which `source` changed alone.
    revision: usize,
}

#[salsa::tracked]
fn index_files_by_blob(db: &dyn Db, inputs: Inputs) -> FxHashMap<ObjectId, Vec<usize>> {
    let mut files: FxHashMap<_, Vec<_>> = FxHashMap::default();
    let origins = inputs.git(db).into_iter().flat_map(|git| &match_files(db, inputs, git.head).origins);
    for (file, (_, blob)) in origins.enumerate().filter_map(|(file, origin)| Some((file, origin.as_ref()?))) {
        files.entry(*blob).or_default().push(file);
    }
    files
}

#[salsa::tracked(returns(deref))]
fn list_committed_mirrors(db: &dyn Db, inputs: Inputs) -> Vec<FormerMirror> {
    let (context, files_by_blob) = (Context::new(db, inputs), index_files_by_blob(db, inputs));
    let (history, mut mirrors) = (context.get_history(), Vec::new());
    for source in 0..context.files.entries.len() {
        let changes = history.get_blob_changes(source);
        for (index, change) in changes.iter().enumerate().filter(|(_, change)| change.old != Some(change.new)) {
            let is_pending = history.revisions[change.revision].is_pending;
            let have_changed_together = |copy: usize| {
                let is_edit = |it: &&BlobChange| it.old.is_some_and(|old| old != it.new);
                let last_edit = history.get_blob_changes(copy).iter().find(is_edit);
                last_edit.is_some_and(|last| changes[index..].iter().any(|it| (it.old, it.new) == (last.old, last.new)))
            };
            let copies = change.old.and_then(|old| files_by_blob.get(&old)).into_iter().flatten().copied();
            let is_mirror = |&copy: &usize| {
                copy != source && (is_pending || index < MAX_SEPARATE_CHANGES && have_changed_together(copy))
            };
            mirrors.extend(copies.filter(is_mirror).map(|copy| FormerMirror {
                copy,
                source,
                revision: change.revision,
            }));
        }
    }
    mirrors
}

#[salsa::tracked(returns(deref))]
pub(crate) fn detect_mirrors(db: &dyn Db, inputs: Inputs) -> Vec<Candidate> {
    let context = Context::new(db, inputs);
    let (Some(git), Some(uncommitted)) = (inputs.git(db), context.get_uncommitted_change()) else { return Vec::new() };
    let mut mirrors = Vec::new();
    for &(source, _) in &uncommitted.diffs {
        let blob = match_files(db, inputs, git.head).origins[source].as_ref().map(|origin| origin.1);
        let copies = blob.and_then(|blob| index_files_by_blob(db, inputs).get(&blob)).into_iter().flatten();
        mirrors.extend(copies.map(|&copy| FormerMirror { copy, source, revision: 0 }));
    }
    let (mut reported, mut candidates) = (FxHashSet::default(), Vec::new());
    for mirror in mirrors.iter().chain(list_committed_mirrors(db, inputs)) {
        if !reported.contains(&mirror.copy) && uncommitted.find_diff(mirror.copy).is_none() {
            let candidate = create_candidate(context, mirror);
            reported.extend(candidate.as_ref().map(|_| mirror.copy));
            candidates.extend(candidate);
        }
    }
    candidates
}

fn create_candidate(context: Context, &FormerMirror { copy, source, revision }: &FormerMirror) -> Option<Candidate> {
    let (old_text, new_text) = (context.get_text(copy), context.get_text(source));
    let is_pending = revision == 0 || context.get_history().revisions[revision].is_pending;
    let is_audit = context.inputs.git(context.db)?.is_audit;
    if !(is_pending || is_audit)
        || !context.is_active(copy)
        || !context.is_active(source)
        || old_text.len() < MIN_FILE_BYTES
    {
        return None;
    }
    let (old_lines, new_lines): (Vec<_>, Vec<_>) = (old_text.lines().collect(), new_text.lines().collect());
    let (prefix, suffix) = count_common_ends(&old_lines, &new_lines);
    // A section that was appended to one file is specific to it.
    if !is_pending && (prefix == old_lines.len() || differs_only_in_front_matter(old_text, new_text)) {
        return None;
    }
    // An insertion or a deletion has no lines on one side, so the range extends to the nearest line with text.
    let (prefix, suffix) = match old_lines.len().min(new_lines.len()) - prefix - suffix {
        0 => match old_lines[..prefix].iter().rposition(|line| !line.trim().is_empty()) {
            Some(previous) => (previous, suffix),
            None => (0, 0),
        },
        _ => (prefix, suffix),
    };
    let find_span = |text: &str, lines: &[&str]| {
        let lines = &lines[prefix..lines.len() - suffix];
        Some(text.substr_range(lines.first()?)?.start..text.substr_range(lines.last()?)?.end)
    };
    let (old_span, new_span) = (find_span(old_text, &old_lines)?, find_span(new_text, &new_lines)?);
    let old = LocatedText { path: context.get_path(copy), text: &old_text[old_span.clone()] };
    let new = LocatedText { path: context.get_path(source), text: &new_text[new_span.clone()] };
    let similarity = WordSet::from_bigrams(old_text).compute_similarity(&WordSet::from_bigrams(new_text));
    if old.text.split_whitespace().eq(new.text.split_whitespace())
        || similarity < MIN_SIMILARITY
        || is_local_difference(old, new)
    {
        return None;
    }
    let cause = Cause {
        source: context.locate_span(source, new_span, new_text),
        commit: context.find_commit(Moment::Committed(revision), None),
        reason: "The two files were identical until the source changed alone.".to_owned(),
    };
    Some(Candidate {
        key: RuleKey::from_evidence(Evidence::Mirror, new.path, is_pending),
        excerpt: create_excerpt(new.path),
        weight: similarity,
        finding: cause.into_finding(context.locate_span(copy, old_span, old_text), old.text, new.text),
    })
}
