//! Turns the commit log into revisions of the current files, through their renames.

use rustc_hash::{FxHashMap, FxHashSet};
use sklink_compiler::Db;
use sklink_git::{CommitLog, FileRevision, ObjectId};

use crate::change::revision::{BlobChange, Removal, Revision};
use crate::declared::has_declared_sources;
use crate::history::store::{DiffRequest, HistoryCache};
use crate::history::work_tree::{match_files, update_log};
use crate::inputs::{FileList, GitState, Inputs};
use crate::skipped_check::{SkippedCheck, list_unread_history};

/// A replacement is a sweep if one change makes it in at least this many files.
pub(crate) const MIN_SWEEP_FILES: usize = 3;

#[derive(Debug, Default, PartialEq)]
pub(crate) struct History {
    /// Newest first, so each precedes its parents. Index 0 is empty, and stands for the uncommitted changes.
    pub(crate) revisions: Vec<Revision>,
    /// For each file, newest first.
    blob_changes: Vec<Vec<BlobChange>>,
    pub(crate) skipped_checks: Vec<SkippedCheck>,
}

impl History {
    pub(crate) fn get_blob_changes(&self, file: usize) -> &[BlobChange] {
        self.blob_changes.get(file).map_or(&[], Vec::as_slice)
    }

    /// Returns the content of `file` just after `revision`, or None if it was created later.
    pub(crate) fn find_blob_at(&self, file: usize, revision: usize) -> Option<ObjectId> {
        self.get_blob_changes(file).iter().find(|change| change.revision >= revision).map(|change| change.new)
    }
}

/// It does not depend on the text of any committed file, so a save does not execute it again.
#[salsa::tracked]
pub(crate) fn read_history(db: &dyn Db, inputs: Inputs) -> History {
    let mut history = History { revisions: vec![Revision::default()], ..History::default() };
    let Some(git) = inputs.git(db) else { return history };
    // A stale copy of a declared source is an error even if the pending change only pasted it.
    let reads_all_commits = git.is_audit || has_declared_sources(db, inputs);
    let origins = &match_files(db, inputs, git.head).origins;
    let reader = HistoryReader { db, inputs, git, files: inputs.files(db), origins, reads_all_commits };
    if let Err(error) = git.store.with_cache(|cache| reader.read_revisions(cache, &mut history)) {
        history.skipped_checks.push(SkippedCheck::Unreadable(error.to_string()));
    }
    history
}

struct HistoryReader<'a> {
    db: &'a dyn Db,
    inputs: Inputs,
    git: &'a GitState,
    files: &'a FileList,
    origins: &'a [Option<(String, ObjectId)>],
    reads_all_commits: bool,
}

impl HistoryReader<'_> {
    fn read_revisions(&self, cache: &mut HistoryCache, history: &mut History) -> sklink_git::Result<()> {
        let (repository, log) = (&self.git.store.repository, &mut cache.log);
        let mut commits = update_log(self.db, self.inputs, self.git, log)?;
        history.skipped_checks.extend(log.is_shallow().then_some(SkippedCheck::Shallow { commits: commits.len() }));
        let base_commits: FxHashSet<usize> = log.list_reachable(&self.git.bases).into_iter().collect();
        commits.retain(|commit| self.reads_all_commits || !base_commits.contains(commit));

        let mut files_by_path: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        for (file, origin) in self.origins.iter().enumerate() {
            if let Some(path) = origin.as_ref().and_then(|(path, _)| log.find_path_index(path)) {
                files_by_path.entry(path).or_default().push(file);
            }
        }
        let is_uncommitted = files_by_path.is_empty() && !self.origins.is_empty();
        let trace = log.follow_renames(&mut repository.create_reader(), &commits, files_by_path)?;
        let by_commit: FxHashMap<usize, &[FileRevision]> =
            trace.revisions.chunk_by(|a, b| a.commit == b.commit).map(|changes| (changes[0].commit, changes)).collect();
        let create_request =
            |log: &CommitLog, change: &FileRevision| self.create_request(log, change, by_commit[&change.commit].len());

        let mut by_file = trace.revisions.clone();
        by_file.sort_by_key(|change| change.file);
        let requests = by_file.iter().filter_map(|change| create_request(log, change)).collect();
        let check_cancellation = || self.db.unwind_if_revision_cancelled();
        let missing_count = trace.missing_blob_count + cache.read_diffs(repository, requests, check_cancellation)?;

        history.blob_changes = vec![Vec::new(); self.files.entries.len()];
        for commit in commits {
            let changes = by_commit.get(&commit).copied().unwrap_or_default();
            let mut revision = self.create_revision(&cache.log, commit, changes);
            for change in changes {
                if let Some(diff) = create_request(&cache.log, change).and_then(|request| cache.diffs.get(&request)) {
                    revision.edits.extend(diff.edits.iter().map(|&edit| (change.file, edit)));
                    revision.replacements.extend(diff.replacements.iter().map(|it| (change.file, it.clone())));
                }
                let blobs = &cache.log.commits()[commit].changes[change.change];
                let to_blob_change = |new| BlobChange { revision: history.revisions.len(), old: blobs.old, new };
                history.blob_changes[change.file].extend(blobs.new.map(to_blob_change));
            }
            if !changes.is_empty() || !revision.removals.is_empty() {
                history.revisions.push(Revision { is_pending: !base_commits.contains(&commit), ..revision });
            }
        }

        let paths = self.files.entries.iter().filter(|entry| entry.is_compared()).map(|entry| &*entry.path);
        history.skipped_checks.extend(list_unread_history(repository, &cache.log, paths));
        history
            .skipped_checks
            .extend((missing_count > 0).then_some(SkippedCheck::MissingObjects { versions: missing_count }));
        history.skipped_checks.extend(is_uncommitted.then_some(SkippedCheck::NothingCommitted));
        Ok(())
    }

    /// Returns None if nothing in the two versions matters. `file_count` is the number of files that the commit changed.
    fn create_request(&self, log: &CommitLog, change: &FileRevision, file_count: usize) -> Option<DiffRequest> {
        let (commit, entry) = (&log.commits()[change.commit], &self.files.entries[change.file]);
        let (old, new) = (commit.changes[change.change].old?, commit.changes[change.change].new?);
        let needs_edits = !entry.is_script;
        let needs_replacements = self.git.is_audit && file_count >= MIN_SWEEP_FILES && commit.parents.len() == 1;
        let is_needed = old != new && entry.is_compared() && (needs_edits || needs_replacements);
        is_needed.then_some(DiffRequest { old, new, needs_edits, needs_replacements })
    }

    /// Returns the revision of `commit` without its edits and replacements.
    fn create_revision(&self, log: &CommitLog, commit: usize, changes: &[FileRevision]) -> Revision {
        let entry = &log.commits()[commit];
        let is_merge = entry.parents.len() > 1;
        let mut revision = Revision { commit: Some(entry.commit.clone()), is_merge, ..Revision::default() };
        let mut split_counts: FxHashMap<_, usize> = FxHashMap::default();
        entry
            .changes
            .iter()
            .filter_map(|it| it.renamed_from)
            .for_each(|path| *split_counts.entry(path).or_default() += 1);
        let mut successors: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for &FileRevision { change, file, .. } in changes {
            let change = &entry.changes[change];
            let is_split = change.renamed_from.is_some_and(|path| split_counts[&path] > 1);
            revision.created.extend((is_split || change.old.is_none() && !is_merge).then_some(file));
            revision.touched.push(file);
            if let Some(path) = change.renamed_from {
                successors.entry(path).or_default().push((file, change.new));
            }
        }
        for change in entry.changes.iter().filter(|change| change.new.is_none()) {
            let path = log.get_path(change.path);
            if let Some(blob) = change.old.filter(|_| !log.head().files.contains_key(&change.path)) {
                let successors = successors.remove(&change.path).unwrap_or_default();
                revision.removals.push(Removal { path: path.to_owned(), blob, successors });
            }
        }
        revision
    }
}
