//! Runs the detectors, and assembles their results into a report.

use std::sync::Arc;

use camino::Utf8PathBuf;
use sklink_compiler::{Database, Diagnostic};
use sklink_project::ValueSearch;

use crate::accepted::AcceptedForks;
use crate::branches::remove_alternatives;
use crate::change::revision::Revision;
use crate::declared::{find_declared_ranges, has_copy_marker, has_declared_sources};
use crate::detect::context::Context;
use crate::detect::copy::detect_copies;
use crate::detect::inventory::detect_incomplete_inventories;
use crate::detect::lost_heading::{detect_removed_headings, find_broken_links};
use crate::detect::mirror::detect_mirrors;
use crate::detect::near_copy::detect_near_copies;
use crate::detect::removed_target::{detect_removed_targets, find_committed_removals, list_committed_removals};
use crate::detect::replaced_token::{detect_replaced_tokens, find_committed_sweeps, list_committed_sweeps};
use crate::duplicates::{DuplicateSet, create_duplicate_rules, search_duplicates};
use crate::error::Error;
use crate::finding::{Evidence, Rule};
use crate::history::store::HistoryStore;
use crate::history::work_tree::{diff_file, match_files};
use crate::inputs::{FileRole, Inputs, Scope, index_tokens, is_generated};
use crate::passages::corpus::{build_corpus, count_shards, create_document, index_shard};
use crate::passages::diverged::match_declared_sketches;
use crate::report::{Counts, Report};
use crate::rules::{group_candidates, merge_candidates, sort_rules};
use crate::shared_files::find_shared_drift;
use crate::since::remove_preexisting;
use crate::skipped_check::SkippedCheck;
use crate::source_index::{SourceFiles, list_unreadable_files};
use crate::tracked::{group_drifted_copies, resolve_tracked_copies};
use crate::values::detect_stale_values;

/// A search for drift that any clone of the project's database can run, on any thread.
#[derive(Clone)]
pub struct Search {
    pub(crate) inputs: Inputs,
    pub(crate) values: Arc<ValueSearch>,
    pub(crate) root: Utf8PathBuf,
    pub(crate) store: Option<Arc<HistoryStore>>,
    /// What was already known to be unreadable when the inputs were set.
    pub(crate) skipped_checks: Vec<SkippedCheck>,
}

impl Search {
    /// Unwinds with `salsa::Cancelled` if an input changes meanwhile. What it has computed until then is kept.
    ///
    /// The queries use rayon, so a rayon job may call this only in a pool that runs no other queries.
    pub fn find_drift(&self, db: &Database) -> Result<Report, Error> {
        let _span = tracing::debug_span!("find_drift").entered();
        let (inputs, context) = (self.inputs, Context::new(db, self.inputs));
        prefetch_queries(db, inputs)?;
        let (corpus, copies, git) = (build_corpus(db, inputs), detect_copies(db, inputs), inputs.git(db));
        let is_audit = git.is_none_or(|git| git.is_audit);
        let mut candidates: Vec<_> = copies.candidates.iter().collect();
        candidates.retain(|it| is_audit || it.key.is_pending || it.key.evidence != Some(Evidence::Copy));
        candidates.extend(detect_removed_targets(db, inputs));
        candidates.extend(detect_removed_headings(db, inputs));
        candidates.extend(detect_replaced_tokens(db, inputs));
        candidates.extend(detect_mirrors(db, inputs));
        candidates.extend(detect_near_copies(db, inputs));
        candidates.extend(detect_incomplete_inventories(db, inputs));
        let (stale_values, value_errors) = detect_stale_values(db, &self.values);
        let candidates = merge_candidates(context.files, corpus, &stale_values, candidates);

        let mut rules = group_candidates(&candidates, git.and_then(|git| git.bases.first().copied()));
        remove_alternatives(db, &mut rules);
        let (tracked, mut diagnostics) = check_tracked_copies(db, inputs, &mut rules);
        rules.extend_from_slice(&find_shared_drift(db, inputs).rules);
        let duplicates = (inputs.scope(db) == Scope::All).then(|| self.collect_duplicates(db)).transpose()?;
        let Report { rules: duplicate_rules, duplicates, counts, .. } = duplicates.unwrap_or_default();
        let accepted = counts.accepted + AcceptedForks::load_forks(&self.root)?.remove_accepted(&mut rules, &self.root);
        rules.extend(duplicate_rules);
        let bases = git.iter().filter(|_| !is_audit).flat_map(|git| &git.bases);
        let older = bases.map(|&base| remove_preexisting(context, base, &mut rules)).sum();
        rules.extend(stale_values);
        diagnostics.extend(value_errors);
        sort_rules(&mut rules);

        let entries = || context.files.entries.iter().filter(|entry| entry.is_compared());
        let generated = entries().filter(|entry| is_generated(db, entry.file)).count();
        let is_relevant =
            |revision: &&Revision| revision.touched.iter().any(|&file| context.files.entries[file].is_compared());
        let counts = Counts {
            files: entries().count() - generated,
            passages: corpus.count_passages(),
            commits: context.get_history().revisions.iter().filter(is_relevant).count(),
            tracked,
            generated,
            frozen: context.files.entries.iter().filter(|entry| entry.role == FileRole::Frozen).count(),
            deliberate: copies.deliberate_count,
            doubtful: copies.doubtful_count,
            accepted,
            older,
        };
        Ok(Report { rules, skipped_checks: self.list_skipped_checks(db), diagnostics, counts, duplicates })
    }

    /// Like [`Search::find_drift`], but runs no detector: the report has only duplicates. The scope must be `All`.
    pub(crate) fn find_duplicates(&self, db: &Database) -> Result<Report, Error> {
        let (inputs, files) = (self.inputs, self.inputs.files(db));
        db.map_parallel(&files.entries, |db, entry| {
            create_document(db, inputs, entry.file);
            entry.list_links(db);
        });
        find_declared_ranges(db, inputs).map_err(|message| Error::Settings(message.clone()))?;
        let mut report = self.collect_duplicates(db)?;
        let scan_failures = self.skipped_checks.iter().filter(|check| **check != SkippedCheck::HistoryOff).cloned();
        report.skipped_checks.extend(scan_failures.chain(list_unreadable_files(db, files)));
        Ok(report)
    }

    fn collect_duplicates(&self, db: &Database) -> Result<Report, Error> {
        let DuplicateSet { mut duplicates, skipped_checks } = search_duplicates(db, self.inputs).clone();
        let (forks, mut counts) = (AcceptedForks::load_forks(&self.root)?, Counts::default());
        let rules = create_duplicate_rules(db, self.inputs.files(db), &mut duplicates, |rules| {
            counts.accepted = forks.remove_accepted(rules, &self.root);
            counts.accepted
        });
        Ok(Report { rules, skipped_checks, duplicates, counts, ..Report::default() })
    }

    /// Writes newly read history to `.sklink/`, for the next process.
    pub fn save_cache(&self) {
        self.store.iter().for_each(|store| store.save_cache());
    }

    fn list_skipped_checks(&self, db: &Database) -> Vec<SkippedCheck> {
        let context = Context::new(db, self.inputs);
        let changes = [context.get_uncommitted_change(), context.get_pending_change()];
        let of_changes = changes.into_iter().flatten().flat_map(|change| &change.skipped_checks);
        let known = self.skipped_checks.iter().chain(&context.get_history().skipped_checks).chain(of_changes).cloned();
        let known = known.chain(find_shared_drift(db, self.inputs).skipped_checks.iter().cloned());
        let has_files = context.files.entries.iter().any(|entry| entry.is_compared());
        let mut checks = Vec::new();
        for check in
            known.chain(list_unreadable_files(db, context.files)).chain((!has_files).then_some(SkippedCheck::NoFiles))
        {
            let is_same_cause = |other: &SkippedCheck| match check {
                SkippedCheck::MissingObjects { .. } | SkippedCheck::Unreadable(_) => {
                    other.get_code() == check.get_code()
                }
                _ => false,
            };
            if !checks.iter().any(is_same_cause) {
                checks.push(check);
            }
        }
        checks
    }
}

/// Executes the per-file queries in parallel, which a query cannot do for its dependencies.
fn prefetch_queries(db: &Database, inputs: Inputs) -> Result<(), Error> {
    let context = Context::new(db, inputs);
    let files: Vec<usize> = (0..context.files.entries.len()).collect();
    let commits = inputs.git(db).into_iter().flat_map(|git| git.bases.iter().chain([&git.head]));
    let mut file_matches: Vec<_> = commits.map(|&commit| match_files(db, inputs, commit)).collect();
    file_matches.dedup_by(|a, b| std::ptr::eq(*a, *b));
    let entries = &context.files.entries;
    db.map_parallel(&files, |db, &file| {
        create_document(db, inputs, entries[file].file);
        entries[file].list_links(db);
        for (_, blob) in file_matches.iter().filter_map(|it| it.origins.get(file)?.as_ref()) {
            diff_file(db, inputs, entries[file].file, *blob);
        }
    });
    find_declared_ranges(db, inputs).map_err(|message| Error::Settings(message.clone()))?;
    db.map_parallel(&(0..count_shards(db, inputs)).collect::<Vec<_>>(), |db, &shard| {
        _ = index_shard(db, inputs, shard)
    });

    let has_removals = !list_committed_removals(db, inputs).is_empty();
    let has_sweeps = !list_committed_sweeps(db, inputs).is_empty();
    let has_pending_change = context.get_pending_change().is_some();
    let needs_links = has_pending_change || inputs.git(db).is_some_and(|git| git.is_audit);
    let needs_sketches = inputs.scope(db) == Scope::Usual && has_declared_sources(db, inputs);
    let handles: Vec<_> = context.iter_active_files().map(|file| context.get_handle(file)).collect();
    db.map_parallel(&handles, |db, &file| {
        has_pending_change.then(|| index_tokens(db, file));
        has_removals.then(|| find_committed_removals(db, inputs, file));
        has_sweeps.then(|| find_committed_sweeps(db, inputs, file));
        needs_links.then(|| find_broken_links(db, inputs, file));
        needs_sketches.then(|| match_declared_sketches(db, inputs, file));
    });
    Ok(())
}

/// Appends the rules of stale and edited tracked copies. Returns the number of tracked copies, and the broken ones.
fn check_tracked_copies(db: &Database, inputs: Inputs, rules: &mut Vec<Rule>) -> (usize, Vec<Diagnostic>) {
    let context = Context::new(db, inputs);
    if !context.files.entries.iter().any(|entry| !entry.is_script && has_copy_marker(db, entry.file)) {
        return Default::default();
    }
    let sources = SourceFiles::new(db, context.files, &build_corpus(db, inputs).declared);
    let (copies, diagnostics) = resolve_tracked_copies(&sources);
    rules.extend(group_drifted_copies(&sources, context, &copies));
    (copies.len() + diagnostics.len(), diagnostics)
}
