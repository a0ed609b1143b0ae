//! Decides how much text each pair covers, so that one difference is reported once and can be replaced whole.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use sklink_syntax::PassageKind;

use crate::finding::Kind;
use crate::passages::corpus::{Corpus, PassageId, PassageRange};
use crate::passages::pair::{Pair, Verdict};
use crate::text::words::WordSet;

/// Keeps one pair for each difference.
pub(crate) fn resolve_extents(corpus: &Corpus, mut pairs: Vec<Pair>) -> Vec<Pair> {
    // Each copy keeps its most certain source.
    pairs.par_sort_unstable_by(|a, b| {
        let get_key = |pair: &Pair| (pair.copy, pair.verdict, pair.level, pair.kind);
        let by_weight = b.weight.total_cmp(&a.weight);
        get_key(a).cmp(&get_key(b)).then(by_weight).then((a.revision, a.source).cmp(&(b.revision, b.source)))
    });
    pairs.dedup_by_key(|pair| pair.copy);
    let by_copy: FxHashMap<PassageId, &Pair> = pairs.iter().map(|pair| (pair.copy.first, pair)).collect();
    let itemized: FxHashSet<PassageId> =
        pairs.iter().filter(|pair| is_covered_by_items(corpus, pair, &by_copy)).map(|pair| pair.copy.first).collect();
    let covers_item = |container: &Pair, item: &Pair| match container.verdict {
        // History can show that one item of an adapted list was missed. Similarity alone cannot.
        Verdict::Deliberate => item.verdict == Verdict::Deliberate || item.revision.is_none(),
        verdict => {
            !itemized.contains(&container.copy.first)
                && (verdict, container.level, container.kind) <= (item.verdict, item.level, item.kind)
        }
    };
    let is_outermost = |pair: &&Pair| {
        let mut containers = corpus.iter_ancestors(pair.copy.first).filter_map(|id| by_copy.get(&id));
        !itemized.contains(&pair.copy.first) && !containers.any(|container| covers_item(container, pair))
    };
    pairs.par_iter().filter(is_outermost).map(|&pair| extend_pair(corpus, pair)).collect()
}

/// Whether a list or table differs only in items that have pairs of their own.
fn is_covered_by_items(corpus: &Corpus, pair: &Pair, by_copy: &FxHashMap<PassageId, &Pair>) -> bool {
    let (copy, source) = (pair.copy.first, pair.source.first);
    let item_count = corpus.iter_children(copy).count();
    let is_covered = |(copy, source): (PassageId, PassageId)| {
        corpus.get_hash(copy) == corpus.get_hash(source)
            || by_copy.get(&copy).is_some_and(|item| {
                item.verdict != Verdict::Deliberate
                    && (item.verdict, item.level) <= (pair.verdict, pair.level)
                    && corpus.get_hash(item.source.first) == corpus.get_hash(source)
            })
    };
    item_count > 0
        && item_count == corpus.iter_children(source).count()
        && corpus.iter_children(copy).zip(corpus.iter_children(source)).all(is_covered)
}

/// If a passage was split or two were joined, includes the neighbors that contain the remaining words.
fn extend_pair(corpus: &Corpus, mut pair: Pair) -> Pair {
    if pair.kind == Kind::Stale && pair.verdict != Verdict::Deliberate {
        pair.source = extend_range(corpus, pair.source, pair.copy);
        pair.copy = extend_range(corpus, pair.copy, pair.source);
    }
    pair
}

fn extend_range(corpus: &Corpus, mut range: PassageRange, other: PassageRange) -> PassageRange {
    let mut missing =
        WordSet::from_bigrams(corpus.get_text(other)).subtract_set(&WordSet::from_bigrams(corpus.get_text(range)));
    let mut take_missing_words = |id: &PassageId| {
        let (passage, bigrams) = (corpus.get_passage(*id), WordSet::from_bigrams(corpus.get_text(*id)));
        let has_missing_words = passage.kind != PassageKind::Heading
            && !corpus.get_document(id.file).overlaps_tracked_copy(&passage.span())
            && corpus.find_in_file(other.first.file, passage.hash).is_none()
            && bigrams.count_shared(&missing) >= 2
            && bigrams.compute_containment(&missing) >= 0.5;
        if has_missing_words {
            missing = missing.subtract_set(&bigrams);
        }
        has_missing_words
    };
    // The span of an item excludes its marker, so only top-level blocks can be joined into one span.
    if corpus.get_passage(range.first).parent().is_none() {
        while let Some(next) =
            corpus.get_next_sibling(range.first.with_index(range.last as usize)).filter(&mut take_missing_words)
        {
            range.last = next.index;
        }
        while let Some(previous) = corpus.get_previous_sibling(range.first).filter(&mut take_missing_words) {
            range.first = previous;
        }
    }
    range
}
