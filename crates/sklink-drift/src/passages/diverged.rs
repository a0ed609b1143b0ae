//! Finds passages that are nearly equal, through MinHash sketches of their trigrams.

use std::cmp::Reverse;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use sklink_compiler::{Db, File};

use crate::declared::find_declared_ranges;
use crate::finding::{Kind, Level};
use crate::inputs::Inputs;
use crate::passages::corpus::{Corpus, PassageId, create_document};
use crate::passages::lineage::Lineage;
use crate::passages::pair::Pair;
use crate::passages::sort::sort_by_hash;
use crate::passages::topics::are_template_instances;
use crate::text::words::{WordSet, for_each_word, hash_phrase};

/// Without history, shorter passages are similar by chance.
pub(crate) const MIN_WORDS_WITHOUT_HISTORY: usize = 12;
/// A longer list or table is compared item by item, and as a whole only with a declared source.
const MAX_CONTAINER_BYTES: usize = 500;
/// The bigram similarity at which two passages are a pair.
const MIN_SIMILARITY: f32 = 0.5;
/// A lower similarity suffices if the passages share this many bigrams, which does not happen by chance.
const MIN_LONG_SIMILARITY: (f32, usize) = (0.3, 20);
/// A text is indexed by this many trigrams with the smallest hashes, which similar texts tend to share.
const SKETCH_SIZE: usize = 16;
/// Under each trigram, a text is matched only with the first and the nearest few, so a large family takes linear time.
const FIRST_MATCH_COUNT: usize = 2;
const NEAREST_MATCH_COUNT: usize = 2;
/// The number of matched texts that are compared in full.
const MAX_COMPARED_TEXTS: usize = 3;

/// The occurrences of one text, and the passages that may be its source.
pub(crate) struct SimilarTexts {
    copies: Vec<PassageId>,
    sources: Vec<PassageId>,
}

/// Maps each trigram in the sketch of a declared passage to the hashes of the first such passages.
#[salsa::tracked]
fn index_declared_sketches(db: &dyn Db, inputs: Inputs) -> FxHashMap<u32, Vec<u64>> {
    let mut index: FxHashMap<u32, Vec<u64>> = FxHashMap::default();
    let mut declared: Vec<_> = find_declared_ranges(db, inputs).into_iter().flatten().collect();
    declared.sort_unstable_by_key(|(file, _)| **file);
    for (&file, ranges) in declared {
        let document = create_document(db, inputs, inputs.files(db).entries[file].file);
        for (position, passage) in document.iter_comparable() {
            if ranges.iter().any(|range| range.contains(&passage.span().start)) {
                for trigram in iter_sketch(document.passages.get_words(position)) {
                    let hashes = index.entry(trigram).or_default();
                    if hashes.len() < SKETCH_SIZE && !hashes.contains(&passage.hash) {
                        hashes.push(passage.hash);
                    }
                }
            }
        }
    }
    index
}

/// Returns the passages of `file` that resemble declared passages: each index with the hashes of those.
#[salsa::tracked(returns(deref))]
pub(crate) fn match_declared_sketches(db: &dyn Db, inputs: Inputs, file: File) -> Vec<(usize, Vec<u64>)> {
    let (index, document) = (index_declared_sketches(db, inputs), create_document(db, inputs, file));
    let match_passage = |(position, passage): (usize, &sklink_syntax::Passage)| {
        let sketch = iter_sketch(document.passages.get_words(position));
        let mut hashes: Vec<u64> = sketch.filter_map(|trigram| index.get(&trigram)).flatten().copied().collect();
        hashes.sort_unstable();
        let best: Vec<_> = select_most_frequent(&hashes).collect();
        (!best.is_empty() && !hashes.contains(&passage.hash)).then_some((position, best))
    };
    document.iter_comparable().filter_map(match_passage).collect()
}

pub(crate) fn list_similar_to_declared(db: &dyn Db, inputs: Inputs, corpus: &Corpus) -> Vec<SimilarTexts> {
    let mut by_hash: FxHashMap<u64, SimilarTexts> = FxHashMap::default();
    for (file, entry) in (0..).zip(&inputs.files(db).entries) {
        for (index, hashes) in match_declared_sketches(db, inputs, entry.file) {
            let copy = PassageId { file, index: *index as u32 };
            let texts = by_hash.entry(corpus.get_hash(copy)).or_insert_with(|| SimilarTexts {
                copies: Vec::new(),
                sources: hashes.iter().filter_map(|&hash| corpus.find_declared_occurrence(hash)).collect(),
            });
            texts.copies.push(copy);
        }
    }
    by_hash.into_values().filter(|texts| !texts.copies.iter().any(|&copy| corpus.is_declared(copy))).collect()
}

/// Matches each text with those that have a better claim to be its source: declared ones, then more frequent ones.
pub(crate) fn list_all_similar(corpus: &Corpus) -> Vec<SimilarTexts> {
    let mut texts: Vec<_> = corpus.iter_texts().map(|text| (text[0].1, text)).collect();
    // In the order of the files, the texts are read from memory sequentially.
    texts.sort_unstable_by_key(|(first, _)| pack_pair(first.file, first.index));
    let is_comparable = |&(first, _): &(PassageId, _)| {
        let length = corpus.get_text(first).len();
        length >= 3 * MIN_WORDS_WITHOUT_HISTORY
            && (!corpus.declared.is_empty()
                || length <= 2 * MAX_CONTAINER_BYTES
                || corpus.iter_children(first).next().is_none())
    };
    let add_declared = |(_, text): (_, &'_ [(u64, PassageId)])| corpus.find_declared_occurrence(text[0].0);
    let mut texts: Vec<_> = texts.into_iter().filter(is_comparable).map(|text| (text.1, add_declared(text))).collect();
    texts.sort_by_key(|(text, declared)| (declared.is_none(), Reverse(text.len())));
    let index = texts.par_iter().enumerate().flat_map_iter(|(rank, (text, _))| {
        // A sketch has small hashes. The multiplication distributes them over all values, without collisions.
        iter_sketch(corpus.get_text(text[0].1))
            .map(move |trigram| pack_pair(trigram.wrapping_mul(0x9e37_79b1), rank as u32))
    });
    let matches = list_matches(&sort_by_hash(index.collect(), |&entry| entry));
    let to_similar_texts = |matches: &[u64]| {
        let sources = select_most_frequent(matches).map(|pair| texts[pair as u32 as usize]);
        let sources: Vec<_> = sources.map(|(text, declared)| declared.unwrap_or(text[0].1)).collect();
        let copies = texts[get_high_half(matches[0]) as usize].0.iter().map(|entry| entry.1);
        (!sources.is_empty()).then(|| SimilarTexts { copies: copies.collect(), sources })
    };
    matches.par_chunk_by(|a, b| get_high_half(*a) == get_high_half(*b)).filter_map(to_similar_texts).collect()
}

/// Pairs each text with its most similar source, unless one of the pairs in `explained` covers either.
pub(crate) fn find_diverged_pairs(
    corpus: &Corpus,
    lineage: &Lineage,
    explained: &[Pair],
    texts: &[SimilarTexts],
) -> Vec<Pair> {
    let explained: FxHashSet<PassageId> = explained.iter().map(|pair| pair.copy.first).collect();
    let create_pairs = |texts: &SimilarTexts| {
        let Some((source, similarity)) = find_most_similar(corpus, texts) else { return Vec::new() };
        let is_unexplained = |copy: &&PassageId| {
            corpus.find_in_file(copy.file, corpus.get_hash(source)).is_none()
                && !explained.contains(copy)
                && !explained.contains(&source)
                && lineage.find_replacing_revision(**copy, corpus.get_hash(source)).is_none()
        };
        let is_only_source_declared =
            corpus.is_declared(source) && !texts.copies.iter().any(|&id| corpus.is_declared(id));
        let level = if is_only_source_declared { Level::Warning } else { Level::Note };
        let create_pair = |&copy| {
            let pair = Pair { weight: similarity, ..Pair::new(Kind::Diverged, level, copy, source) };
            pair.with_deliberate_flag(are_template_instances(corpus, copy, source))
        };
        texts.copies.iter().filter(is_unexplained).map(create_pair).collect()
    };
    texts.par_iter().flat_map_iter(create_pairs).collect()
}

fn pack_pair(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

fn get_high_half(packed: u64) -> u32 {
    (packed >> 32) as u32
}

fn iter_sketch(text: &str) -> impl Iterator<Item = u32> + use<> {
    let mut smallest = [u32::MAX; SKETCH_SIZE];
    let (mut window, mut word_count) = ([0; 3], 0);
    for_each_word(text, |word| {
        (window, word_count) = ([window[1], window[2], word], word_count + 1);
        let hash = hash_phrase(&window);
        if word_count >= 3 && hash < smallest[SKETCH_SIZE - 1] && !smallest.contains(&hash) {
            // One branchless pass of an insertion sort.
            smallest.iter_mut().fold(hash, |carried, slot| std::mem::replace(slot, carried.min(*slot)).max(carried));
        }
    });
    smallest.into_iter().filter(move |&hash| word_count >= MIN_WORDS_WITHOUT_HISTORY && hash != u32::MAX)
}

/// Returns a sorted list with one packed `(text, earlier text)` for each trigram that the two share.
fn list_matches(index: &[u64]) -> Vec<u64> {
    let mut matches = Vec::new();
    for texts in index.chunk_by(|a, b| get_high_half(*a) == get_high_half(*b)) {
        for (position, &text) in texts.iter().enumerate().skip(1) {
            let nearest = position.saturating_sub(NEAREST_MATCH_COUNT).max(FIRST_MATCH_COUNT)..position;
            let others = (0..position.min(FIRST_MATCH_COUNT)).chain(nearest);
            matches.extend(others.map(|other| pack_pair(text as u32, texts[other] as u32)));
        }
    }
    matches.sort_unstable();
    matches
}

/// Returns the most frequent values of the sorted `matches`. A single shared trigram is chance.
fn select_most_frequent(matches: &[u64]) -> impl Iterator<Item = u64> + use<> {
    let repeated = matches.chunk_by(|a, b| a == b).filter(|equal| equal.len() > 1);
    let mut counts: Vec<_> = repeated.map(|equal| (Reverse(equal.len()), equal[0])).collect();
    counts.sort_unstable();
    counts.into_iter().take(MAX_COMPARED_TEXTS).map(|(_, value)| value)
}

fn find_most_similar(corpus: &Corpus, texts: &SimilarTexts) -> Option<(PassageId, f32)> {
    let copy = texts.copies[0];
    let is_long_container =
        corpus.get_text(copy).len() > MAX_CONTAINER_BYTES && corpus.iter_children(copy).next().is_some();
    let is_comparable = |&source: &PassageId| {
        corpus.get_passage(source).kind == corpus.get_passage(copy).kind
            && (corpus.is_declared(source) || !is_long_container)
            && texts.copies.iter().any(|copy| copy.file != source.file)
    };
    let mut copy_bigrams = None;
    let measure_similarity = |source| {
        let copy_bigrams = copy_bigrams.get_or_insert_with(|| WordSet::from_bigrams(corpus.get_text(copy)));
        let bigrams = WordSet::from_bigrams(corpus.get_text(source));
        let similarity = copy_bigrams.compute_similarity(&bigrams);
        let is_similar = similarity >= MIN_SIMILARITY
            || similarity >= MIN_LONG_SIMILARITY.0 && copy_bigrams.count_shared(&bigrams) >= MIN_LONG_SIMILARITY.1;
        is_similar.then_some((source, similarity))
    };
    let similar = texts.sources.iter().copied().filter(is_comparable).filter_map(measure_similarity);
    similar.min_by(|a, b| corpus.is_declared(b.0).cmp(&corpus.is_declared(a.0)).then(b.1.total_cmp(&a.1)))
}
