//! Compares the work tree, with its unsaved buffers, with a commit.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use sklink_compiler::{Db, File};
use sklink_git::{CommitLog, ObjectId, Snapshot};
use sklink_syntax::Passages;

use crate::change::align::{PassageEdit, align_passages};
use crate::change::lines::{LineEdit, align_lines};
use crate::change::replacement::{Replacement, extract_replacements};
use crate::change::revision::{Removal, Revision};
use crate::history::store::read_blob_text;
use crate::inputs::{GitState, Inputs, get_text, parse_passages};
use crate::skipped_check::SkippedCheck;

/// How the current files correspond to those of a commit.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct FileMatch {
    /// For each file, its path and blob in the commit.
    pub(crate) origins: Vec<Option<(String, ObjectId)>>,
    pub(crate) removals: Vec<Removal>,
    pub(crate) skipped_check: Option<SkippedCheck>,
}

/// Updates `log` to HEAD, and returns the indexes of its commits, newest first.
pub(crate) fn update_log(
    db: &dyn Db,
    inputs: Inputs,
    git: &GitState,
    log: &mut CommitLog,
) -> sklink_git::Result<Vec<usize>> {
    log.update_to_head(&git.store.repository, git.head, inputs.files(db).entries.iter().map(|entry| &*entry.path))
}

#[salsa::tracked]
pub(crate) fn match_files(db: &dyn Db, inputs: Inputs, commit: ObjectId) -> FileMatch {
    let Some(git) = inputs.git(db) else { return FileMatch::default() };
    let result = git.store.with_cache(|cache| {
        let log = &mut cache.log;
        update_log(db, inputs, git, log)?;
        let snapshot = (commit != git.head).then(|| log.read_snapshot(&git.store.repository, commit)).transpose()?;
        match_snapshot(db, inputs, git, log, snapshot.as_ref().unwrap_or(log.head()))
    });
    result.unwrap_or_else(|error| FileMatch {
        skipped_check: Some(SkippedCheck::Unreadable(error.to_string())),
        ..FileMatch::default()
    })
}

fn match_snapshot(
    db: &dyn Db,
    inputs: Inputs,
    git: &GitState,
    log: &CommitLog,
    snapshot: &Snapshot,
) -> sklink_git::Result<FileMatch> {
    let files = inputs.files(db);
    let find_origin = |path: &str| Some((path.to_owned(), *snapshot.files.get(&log.find_path_index(path)?)?));
    let mut origins: Vec<_> = files.entries.iter().map(|entry| find_origin(&entry.path)).collect();
    let is_removed =
        |path: &str| !files.all_paths.contains(path) && files.find_index(path).is_none() && !db.source().exists(path);
    let mut removed: Vec<_> = snapshot.files.iter().map(|(&path, &blob)| (path, blob)).collect();
    removed.retain(|(path, _)| is_removed(log.get_path(*path)));
    removed.sort_unstable_by_key(|(path, _)| log.get_path(*path));

    let added: Vec<usize> = (0..origins.len()).filter(|&file| !removed.is_empty() && origins[file].is_none()).collect();
    let added_texts: Vec<_> =
        added.iter().map(|&file| (&*files.entries[file].path, get_text(db, files.entries[file].file))).collect();
    let (matches, missing_count) =
        log.match_by_content(&mut git.store.repository.create_reader(), &removed, &added_texts)?;
    let mut successors: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (file, (path, blob)) in added.into_iter().zip(matches).filter_map(|(file, origin)| Some((file, origin?))) {
        origins[file] = Some((log.get_path(path).to_owned(), blob));
        successors.entry(path).or_default().push((file, None));
    }
    let to_removal = |(path, blob)| Removal {
        path: log.get_path(path).to_owned(),
        blob,
        successors: successors.remove(&path).unwrap_or_default(),
    };
    Ok(FileMatch {
        origins,
        removals: removed.into_iter().map(to_removal).collect(),
        skipped_check: (missing_count > 0).then_some(SkippedCheck::MissingObjects { versions: missing_count }),
    })
}

/// Returns the text of a committed version of a file, or the reason why it is unavailable.
#[salsa::tracked(returns(as_ref))]
pub(crate) fn read_version(db: &dyn Db, inputs: Inputs, blob: ObjectId) -> Result<String, SkippedCheck> {
    let git = inputs.git(db).ok_or(SkippedCheck::NoRepository)?;
    let text = read_blob_text(&mut git.store.repository.create_reader(), blob);
    text.map_err(|error| SkippedCheck::Unreadable(error.to_string()))?
        .ok_or(SkippedCheck::MissingObjects { versions: 1 })
}

/// How a file differs from one of its committed versions.
#[derive(Debug, PartialEq)]
pub(crate) struct FileDiff {
    pub(crate) old_text: String,
    pub(crate) passage_edits: Vec<PassageEdit>,
    pub(crate) line_edits: Vec<LineEdit>,
    /// Each with an index into `line_edits`.
    pub(crate) replacements: Vec<(Replacement, usize)>,
}

/// Returns None if `file` has the text of `blob`.
#[salsa::tracked]
pub(crate) fn diff_file(
    db: &dyn Db,
    inputs: Inputs,
    file: File,
    blob: ObjectId,
) -> Result<Option<Arc<FileDiff>>, SkippedCheck> {
    let text = get_text(db, file);
    if blob.is_hash_of(text.as_bytes()) {
        return Ok(None);
    }
    let old_text = read_version(db, inputs, blob).map_err(Clone::clone)?;
    if old_text.lines().eq(text.lines()) {
        return Ok(None);
    }
    let files = inputs.files(db);
    let is_script = files.indexes.get(&file).is_some_and(|&index| files.entries[index].is_script);
    let passage_edits =
        if is_script { Vec::new() } else { align_passages(&Passages::parse_file(old_text), parse_passages(db, file)) };
    let line_edits = align_lines(old_text, text);
    let replacements = extract_replacements(old_text, text, &line_edits);
    Ok(Some(Arc::new(FileDiff { old_text: old_text.clone(), passage_edits, line_edits, replacements })))
}

/// Everything that changed between a commit and the work tree, as one revision.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct WorkTreeChange {
    pub(crate) revision: Revision,
    /// Sorted by file.
    pub(crate) diffs: Vec<(usize, Arc<FileDiff>)>,
    pub(crate) skipped_checks: Vec<SkippedCheck>,
}

impl WorkTreeChange {
    pub(crate) fn find_diff(&self, file: usize) -> Option<&FileDiff> {
        self.diffs.binary_search_by_key(&file, |diff| diff.0).ok().map(|index| &*self.diffs[index].1)
    }

    pub(crate) fn is_created(&self, file: usize) -> bool {
        self.revision.created.binary_search(&file).is_ok()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.diffs.is_empty() && self.revision.created.is_empty() && self.revision.removals.is_empty()
    }
}

/// During a merge, a file that another parent has unchanged is not part of the change.
#[salsa::tracked]
pub(crate) fn diff_work_tree(db: &dyn Db, inputs: Inputs, commit: ObjectId) -> WorkTreeChange {
    let (file_match, entries) = (match_files(db, inputs, commit), &inputs.files(db).entries);
    let bases = inputs.git(db).map_or(&[][..], |git| &git.bases);
    let other_bases = bases.iter().filter(|&&base| base != commit && bases.contains(&commit));
    let other_matches: Vec<_> = other_bases.map(|&base| match_files(db, inputs, base)).collect();
    let is_merged = |file: usize| {
        let mut origins = other_matches.iter().filter_map(|other| other.origins.get(file)?.as_ref());
        origins.any(|(_, blob)| matches!(diff_file(db, inputs, entries[file].file, *blob), Ok(None)))
    };

    let mut change = WorkTreeChange::default();
    let revision = &mut change.revision;
    change.skipped_checks.extend(file_match.skipped_check.clone());
    for (file, origin) in file_match.origins.iter().enumerate().filter(|&(file, _)| !is_merged(file)) {
        match origin.as_ref().map(|(_, blob)| diff_file(db, inputs, entries[file].file, *blob)) {
            None => revision.created.push(file),
            Some(Ok(None)) => {}
            Some(Ok(Some(diff))) => {
                revision.touched.push(file);
                revision.edits.extend(diff.passage_edits.iter().map(|&edit| (file, edit)));
                revision
                    .replacements
                    .extend(diff.replacements.iter().map(|(replacement, _)| (file, replacement.clone())));
                change.diffs.push((file, diff.clone()));
            }
            Some(Err(skipped_check)) => change.skipped_checks.push(skipped_check.clone()),
        }
    }
    (revision.is_pending, revision.removals) = (true, file_match.removals.clone());
    for other in other_matches {
        let removed_paths: FxHashSet<_> = other.removals.iter().map(|removal| &removal.path).collect();
        revision.removals.retain(|removal| removed_paths.contains(&removal.path));
    }
    change
}

/// Returns the change under review: from the base commit to the work tree.
pub(crate) fn find_pending_change(db: &dyn Db, inputs: Inputs) -> Option<&WorkTreeChange> {
    Some(diff_work_tree(db, inputs, *inputs.git(db)?.bases.first()?))
}
