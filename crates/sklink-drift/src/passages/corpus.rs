//! The current passages, indexed by their text. The index is sharded, so that a save rebuilds one shard.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use sklink_compiler::{Db, File};
use sklink_syntax::{Passage, PassageKind, Passages};

use crate::declared::{DeclaredRanges, find_declared_ranges, list_file_links};
use crate::finding::PassageLocation;
use crate::inputs::{Inputs, Scope, get_text, parse_passages};
use crate::passages::sort::sort_by_hash;
use crate::text::filter::BloomFilter;
use crate::text::words::{Word, for_each_word};
use crate::veto::LocatedText;

const MAX_SHARD_COUNT: usize = 32;
const MIN_FILES_PER_SHARD: usize = 256;

/// A file whose passages are compared. It has none if it is a script, frozen or generated.
#[derive(Default)]
pub(crate) struct Document {
    pub(crate) path: String,
    pub(crate) owner: String,
    pub(crate) passages: Arc<Passages>,
    /// The byte ranges of tracked copies, which their own hash verifies.
    pub(crate) tracked: Vec<Range<usize>>,
    /// The indexes of the lists whose items are numbered steps.
    pub(crate) numbered_lists: Vec<u32>,
    word_counts: OnceLock<FxHashMap<Word, u32>>,
}

impl Document {
    pub(crate) fn overlaps_tracked_copy(&self, span: &Range<usize>) -> bool {
        self.tracked.iter().any(|tracked| tracked.start < span.end && span.start < tracked.end)
    }

    /// Returns each passage that can be a copy, with its index.
    pub(crate) fn iter_comparable(&self) -> impl Iterator<Item = (usize, &Passage)> {
        let passages = self.passages.as_slice().iter().enumerate();
        passages
            .filter(|(_, passage)| passage.kind != PassageKind::Heading && !self.overlaps_tracked_copy(&passage.span()))
    }
}

#[salsa::tracked(no_eq)]
pub(crate) fn create_document(db: &dyn Db, inputs: Inputs, file: File) -> Arc<Document> {
    let files = inputs.files(db);
    let entry = &files.entries[files.indexes[&file]];
    let mut document = Document { path: entry.path.clone(), owner: entry.owner.clone(), ..Document::default() };
    if !entry.is_script && entry.is_active(db) {
        document.passages = parse_passages(db, file).clone();
        document.tracked = list_file_links(db, file).tracked.clone();
        let text = get_text(db, file).as_bytes();
        let is_numbered =
            |passage: &Passage| passage.kind == PassageKind::List && text[passage.span().start].is_ascii_digit();
        let passages = (0..).zip(document.passages.as_slice());
        document.numbered_lists =
            passages.filter(|(_, passage)| is_numbered(passage)).map(|(index, _)| index).collect();
    }
    Arc::new(document)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct PassageId {
    pub(crate) file: u32,
    pub(crate) index: u32,
}

impl PassageId {
    pub(crate) fn with_index(self, index: usize) -> Self {
        Self { index: index as u32, ..self }
    }
}

/// Consecutive passages of one file, from `first` to the index `last`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct PassageRange {
    pub(crate) first: PassageId,
    pub(crate) last: u32,
}

impl From<PassageId> for PassageRange {
    fn from(first: PassageId) -> Self {
        Self { first, last: first.index }
    }
}

pub(crate) struct Shard {
    documents: Vec<Arc<Document>>,
    /// Sorted, so that the occurrences of one text are adjacent.
    by_hash: Vec<(u64, PassageId)>,
    filter: BloomFilter,
}

/// [`Scope::All`] iterates over all occurrences of each text, which needs one shard.
fn get_shard_size(db: &dyn Db, inputs: Inputs) -> usize {
    let shard_count = if inputs.scope(db) == Scope::All { 1 } else { MAX_SHARD_COUNT };
    inputs.files(db).entries.len().div_ceil(shard_count).max(MIN_FILES_PER_SHARD)
}

pub(crate) fn count_shards(db: &dyn Db, inputs: Inputs) -> usize {
    inputs.files(db).entries.len().div_ceil(get_shard_size(db, inputs))
}

#[salsa::tracked(no_eq)]
pub(crate) fn index_shard(db: &dyn Db, inputs: Inputs, shard: usize) -> Arc<Shard> {
    let size = get_shard_size(db, inputs);
    let entries = inputs.files(db).entries.iter().skip(shard * size).take(size);
    let documents: Vec<_> = entries.map(|entry| create_document(db, inputs, entry.file).clone()).collect();
    let mut by_hash = Vec::new();
    for (file, document) in ((shard * size) as u32..).zip(&documents) {
        by_hash
            .extend(document.iter_comparable().map(|(index, it)| (it.hash, PassageId { file, index: index as u32 })));
    }
    let mut filter = BloomFilter::with_capacity(2 * by_hash.len());
    by_hash.iter().for_each(|entry| filter.insert_key(entry.0 as u32));
    Arc::new(Shard { documents, by_hash: sort_by_hash(by_hash, |entry| entry.0), filter })
}

pub(crate) struct Corpus {
    shards: Vec<Arc<Shard>>,
    shard_size: usize,
    pub(crate) declared: DeclaredRanges,
}

#[salsa::tracked(no_eq)]
pub(crate) fn build_corpus(db: &dyn Db, inputs: Inputs) -> Corpus {
    Corpus {
        shards: (0..count_shards(db, inputs)).map(|shard| index_shard(db, inputs, shard).clone()).collect(),
        shard_size: get_shard_size(db, inputs),
        declared: find_declared_ranges(db, inputs).cloned().unwrap_or_default(),
    }
}

impl Corpus {
    pub(crate) fn count_passages(&self) -> usize {
        self.shards.iter().map(|shard| shard.by_hash.len()).sum()
    }

    /// Returns the occurrences of each distinct text of each shard.
    pub(crate) fn iter_texts(&self) -> impl Iterator<Item = &[(u64, PassageId)]> {
        self.shards.iter().flat_map(|shard| shard.by_hash.chunk_by(|a, b| a.0 == b.0))
    }

    /// Returns the passages whose text has `hash`, in the order of the files.
    pub(crate) fn iter_occurrences(&self, hash: u64) -> impl Iterator<Item = PassageId> + Clone {
        self.shards.iter().filter(move |shard| shard.filter.may_contain(hash as u32)).flat_map(move |shard| {
            let rest = &shard.by_hash[shard.by_hash.partition_point(|entry| entry.0 < hash)..];
            rest.iter().take_while(move |entry| entry.0 == hash).map(|entry| entry.1)
        })
    }

    pub(crate) fn find_in_file(&self, file: u32, hash: u64) -> Option<PassageId> {
        let by_hash = &self.shards[file as usize / self.shard_size].by_hash;
        let start = by_hash.partition_point(|entry| *entry < (hash, PassageId { file, index: 0 }));
        by_hash.get(start).filter(|entry| entry.0 == hash && entry.1.file == file).map(|entry| entry.1)
    }

    pub(crate) fn get_document(&self, file: u32) -> &Document {
        &self.shards[file as usize / self.shard_size].documents[file as usize % self.shard_size]
    }

    fn get_passages(&self, id: PassageId) -> &Passages {
        &self.get_document(id.file).passages
    }

    pub(crate) fn get_passage(&self, id: PassageId) -> &Passage {
        &self.get_passages(id).as_slice()[id.index as usize]
    }

    pub(crate) fn get_hash(&self, id: PassageId) -> u64 {
        self.get_passage(id).hash
    }

    /// Returns the normalized text.
    pub(crate) fn get_text(&self, range: impl Into<PassageRange>) -> &str {
        let range = range.into();
        self.get_passages(range.first).get_words_between(range.first.index as usize, range.last as usize)
    }

    pub(crate) fn get_located_text(&self, id: PassageId) -> LocatedText<'_> {
        LocatedText { path: &self.get_document(id.file).path, text: self.get_text(id) }
    }

    pub(crate) fn iter_ancestors(&self, id: PassageId) -> impl Iterator<Item = PassageId> {
        self.get_passages(id).iter_ancestors(id.index as usize).map(move |index| id.with_index(index))
    }

    pub(crate) fn iter_children(&self, id: PassageId) -> impl Iterator<Item = PassageId> {
        self.get_passages(id).iter_children(id.index as usize).map(move |index| id.with_index(index))
    }

    pub(crate) fn get_next_sibling(&self, id: PassageId) -> Option<PassageId> {
        self.get_passages(id).get_next_sibling(id.index as usize).map(|index| id.with_index(index))
    }

    pub(crate) fn get_previous_sibling(&self, id: PassageId) -> Option<PassageId> {
        self.get_passages(id).get_previous_sibling(id.index as usize).map(|index| id.with_index(index))
    }

    pub(crate) fn is_declared(&self, id: PassageId) -> bool {
        self.is_declared_at(id.file as usize, self.get_passage(id).span().start)
    }

    pub(crate) fn is_declared_at(&self, file: usize, offset: usize) -> bool {
        self.declared.get(&file).is_some_and(|ranges| ranges.iter().any(|range| range.contains(&offset)))
    }

    pub(crate) fn find_declared_occurrence(&self, hash: u64) -> Option<PassageId> {
        if self.declared.is_empty() { None } else { self.iter_occurrences(hash).find(|&id| self.is_declared(id)) }
    }

    /// Returns how often `file` contains `word`.
    pub(crate) fn count_word(&self, file: u32, word: Word) -> u32 {
        let document = self.get_document(file);
        let counts = document.word_counts.get_or_init(|| {
            let text = document.passages.get_all_words();
            let mut counts = FxHashMap::with_capacity_and_hasher(text.len().min(50_000) / 20, Default::default());
            for_each_word(text, |word| *counts.entry(word).or_default() += 1);
            counts
        });
        counts.get(&word).copied().unwrap_or(0)
    }

    pub(crate) fn locate_range(&self, range: PassageRange) -> PassageLocation {
        let (first, last) =
            (self.get_passage(range.first), self.get_passage(range.first.with_index(range.last as usize)));
        PassageLocation {
            path: self.get_document(range.first.file).path.clone(),
            start_line: first.start_line,
            end_line: last.end_line,
            span: first.span().start..last.span().end,
            hash: first.hash,
            declared: self.is_declared(range.first),
        }
    }
}
