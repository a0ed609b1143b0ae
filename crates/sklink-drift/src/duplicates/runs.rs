//! Runs: consecutive passages that are identical in several files, each extended as far as all its occurrences agree.

use rustc_hash::{FxHashMap, FxHashSet};
use sklink_compiler::Db;
use sklink_syntax::PassageKind;

use super::duplicate::Usage;
use crate::inputs::{FileList, get_text};
use crate::passages::corpus::{Corpus, PassageId, PassageRange};
use crate::passages::diverged::MIN_WORDS_WITHOUT_HISTORY;
use crate::text::words::for_each_word;

/// The passages of the corpus, with what the selected duplicates have made of each.
pub(super) struct PassageUsages<'a> {
    pub(super) db: &'a dyn Db,
    pub(super) files: &'a FileList,
    pub(super) corpus: &'a Corpus,
    /// By file and passage index. A file without an entry is unused.
    usages: FxHashMap<u32, Vec<Usage>>,
}

impl<'a> PassageUsages<'a> {
    pub(super) fn new(db: &'a dyn Db, files: &'a FileList, corpus: &'a Corpus) -> Self {
        Self { db, files, corpus, usages: FxHashMap::default() }
    }

    pub(super) fn get_file_text(&self, file: u32) -> &'a str {
        get_text(self.db, self.files.entries[file as usize].file)
    }

    /// Returns the indexes of the passages in `range` and of their descendants.
    fn get_indexes(&self, range: PassageRange) -> std::ops::Range<usize> {
        let passages = &self.corpus.get_document(range.first.file).passages;
        range.first.index as usize..passages.get_descendants(range.last as usize).end
    }

    /// Returns the usage of `range`, unless it is a copy or its parts differ in usage.
    pub(super) fn get_available_usage(&self, range: PassageRange) -> Option<Usage> {
        let Some(usages) = self.usages.get(&range.first.file) else { return Some(Usage::Unused) };
        let usages = &usages[self.get_indexes(range)];
        Some(usages[0]).filter(|&first| first != Usage::Copy && usages.iter().all(|&usage| usage == first))
    }

    pub(super) fn set_usage(&mut self, range: PassageRange, usage: Usage) {
        let (indexes, file) = (self.get_indexes(range), range.first.file);
        let passage_count = self.corpus.get_document(file).passages.as_slice().len();
        self.usages.entry(file).or_insert_with(|| vec![Usage::Unused; passage_count])[indexes].fill(usage);
    }

    /// Keeps those of the sorted `ranges` that are available and overlap no earlier one.
    pub(super) fn retain_available(&self, ranges: &mut Vec<PassageRange>) {
        ranges.retain(|&range| self.get_available_usage(range).is_some());
        ranges.dedup_by(|next, kept| {
            next.first.file == kept.first.file && self.get_indexes(*kept).contains(&(next.first.index as usize))
        });
    }

    /// Returns the runs through the available occurrences of each of `texts`.
    pub(super) fn find_runs(&self, texts: &[Vec<PassageId>]) -> Vec<Vec<PassageRange>> {
        let mut seeds = FxHashMap::default();
        for occurrences in texts {
            let mut ranges = occurrences.iter().map(|&id| id.into()).collect();
            self.retain_available(&mut ranges);
            if is_in_several_files(&ranges)
                && self.is_extensible(ranges[0].first)
                && !self.has_identical_parents(&ranges)
            {
                seeds.insert(self.corpus.get_hash(occurrences[0]), ranges);
            }
        }
        let (mut runs, mut visited_hashes) = (Vec::new(), FxHashSet::default());
        for hash in texts.iter().map(|occurrences| self.corpus.get_hash(occurrences[0])) {
            let Some(seed) = seeds.get(&hash).filter(|_| !visited_hashes.contains(&hash)) else { continue };
            let mut run = seed.clone();
            self.extend_run(&mut run);
            // A passage of the run that has no other occurrences would yield the same run.
            let siblings = std::iter::successors(Some(run[0].first), |&id| self.corpus.get_next_sibling(id));
            let hashes = siblings.take_while(|id| id.index <= run[0].last).map(|id| self.corpus.get_hash(id));
            visited_hashes.extend(hashes.filter(|hash| seeds.get(hash).is_some_and(|it| it.len() == seed.len())));
            runs.push(run);
        }
        runs
    }

    /// Whether the lists, items or tables around `ranges` are identical and available, and so seed a larger run.
    fn has_identical_parents(&self, ranges: &[PassageRange]) -> bool {
        let mut parents = ranges.iter().map(|range| self.corpus.iter_ancestors(range.first).next());
        let Some(Some(first)) = parents.clone().next() else { return false };
        parents.clone().all(|parent| parent.is_some_and(|id| self.corpus.get_hash(id) == self.corpus.get_hash(first)))
            && parents.all(|parent| parent.is_some_and(|id| self.is_extensible(id)))
    }

    fn is_extensible(&self, id: PassageId) -> bool {
        let passage = self.corpus.get_passage(id);
        // A heading ends a run, since an include can name only a section. So does the marker of a condition.
        passage.kind != PassageKind::Heading
            && !["<!-- sklink:", "<!-- /sklink:"].iter().any(|marker| self.corpus.get_text(id).starts_with(marker))
            && !self.corpus.get_document(id.file).overlaps_tracked_copy(&passage.span())
            && self.get_available_usage(id.into()).is_some()
    }

    /// Extends `ranges` in both directions while they agree.
    pub(super) fn extend_run(&self, ranges: &mut [PassageRange]) {
        let firsts = ranges.iter().map(|range| range.first).collect();
        let lasts = ranges.iter().map(|range| range.first.with_index(range.last as usize)).collect();
        let firsts = self.advance_all(firsts, Corpus::get_previous_sibling);
        let lasts = self.advance_all(lasts, Corpus::get_next_sibling);
        for ((range, first), last) in ranges.iter_mut().zip(firsts).zip(lasts) {
            *range = PassageRange { first, last: last.index };
        }
    }

    /// Applies `advance` to each of `ids` for as long as the results are identical.
    fn advance_all(
        &self,
        mut ids: Vec<PassageId>,
        advance: fn(&Corpus, PassageId) -> Option<PassageId>,
    ) -> Vec<PassageId> {
        while let Some(hash) = advance(self.corpus, ids[0]).map(|id| self.corpus.get_hash(id)) {
            let advance_one = |&id: &PassageId| {
                advance(self.corpus, id).filter(|&next| self.corpus.get_hash(next) == hash && self.can_join(id, next))
            };
            let Some(next_ids) = ids.iter().map(advance_one).collect() else { break };
            ids = next_ids;
        }
        ids
    }

    /// Whether the run that contains `id` can include its sibling `next`.
    fn can_join(&self, id: PassageId, next: PassageId) -> bool {
        let has_link_between = || {
            let [before, after] = [id.min(next), id.max(next)].map(|id| self.corpus.get_passage(id).span());
            let gap = self.get_file_text(id.file).get(before.end..after.start).unwrap_or_default();
            gap.contains("link")
        };
        self.is_extensible(next)
            && self.get_available_usage(next.into()) == self.get_available_usage(id.into())
            && !(self.corpus.get_document(id.file).passages.has_links() && has_link_between())
    }
}

/// `ranges` must be sorted.
pub(super) fn is_in_several_files(ranges: &[PassageRange]) -> bool {
    ranges.first().map(|range| range.first.file) != ranges.last().map(|range| range.first.file)
}

/// Whether `text` is too long to be identical in two files by coincidence.
pub(super) fn has_enough_words(text: &str) -> bool {
    let mut word_count = 0;
    for_each_word(text, |_| word_count += 1);
    word_count >= MIN_WORDS_WITHOUT_HISTORY
}
