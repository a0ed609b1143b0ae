//! Pairs each changed passage of a file's old version with the passage that it became.

use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use sklink_syntax::{PassageKind, Passages};

use crate::text::words::{WordSet, list_similar_pairs};

/// The hashes of one passage before and after a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PassageEdit {
    pub old: u64,
    pub new: u64,
}

/// Passages with this similarity are paired wherever they are in the file.
const MIN_SIMILARITY: f32 = 0.5;
/// The threshold for passages between the same unchanged neighbors.
const MIN_SIMILARITY_IN_GAP: f32 = 0.15;

/// Pairs changed passages by their words, and then by their position, which follows a complete rewrite.
pub fn align_passages(old: &Passages, new: &Passages) -> Vec<PassageEdit> {
    let mut alignment = Alignment { old: Side::new(old), new: Side::new(new), edits: Vec::new() };
    alignment.pair_unchanged();
    alignment.old.hash_unpaired_words();
    alignment.new.hash_unpaired_words();
    alignment.pair_by_words(0..old.as_slice().len(), 0..new.as_slice().len(), MIN_SIMILARITY);
    for (old, new) in alignment.list_gaps() {
        alignment.pair_by_words(old.clone(), new.clone(), MIN_SIMILARITY_IN_GAP);
        alignment.pair_by_position(old, new);
    }
    alignment.edits
}

struct Side<'a> {
    passages: &'a Passages,
    /// For each passage, the index of its counterpart on the other side.
    counterparts: Vec<Option<usize>>,
    /// The words of each changed passage.
    words: Vec<WordSet>,
}

impl<'a> Side<'a> {
    fn new(passages: &'a Passages) -> Self {
        Self { passages, counterparts: vec![None; passages.as_slice().len()], words: Vec::new() }
    }

    fn hash_unpaired_words(&mut self) {
        let hash_passage = |index| {
            if self.is_pairable(index) {
                WordSet::from_words(self.passages.get_words(index))
            } else {
                WordSet::default()
            }
        };
        self.words = (0..self.counterparts.len()).map(hash_passage).collect();
    }

    fn get_kind(&self, index: usize) -> PassageKind {
        self.passages.as_slice()[index].kind
    }

    fn is_pairable(&self, index: usize) -> bool {
        self.counterparts[index].is_none() && self.get_kind(index) != PassageKind::Heading
    }

    fn list_pairable(&self, range: Range<usize>) -> Vec<(usize, &WordSet)> {
        range.filter(|&index| self.is_pairable(index)).map(|index| (index, &self.words[index])).collect()
    }

    /// Returns the outermost unpaired passages of `gap` before its first changed heading, where another section starts.
    fn list_outermost(&self, gap: Range<usize>) -> Vec<usize> {
        let is_unpaired = |index: usize| gap.contains(&index) && self.counterparts[index].is_none();
        let is_outermost =
            |&index: &usize| is_unpaired(index) && !self.passages.as_slice()[index].parent().is_some_and(is_unpaired);
        gap.clone().filter(is_outermost).take_while(|&index| self.is_pairable(index)).collect()
    }
}

struct Alignment<'a> {
    old: Side<'a>,
    new: Side<'a>,
    edits: Vec<PassageEdit>,
}

impl Alignment<'_> {
    fn add_pair(&mut self, old: usize, new: usize) {
        (self.old.counterparts[old], self.new.counterparts[new]) = (Some(new), Some(old));
        let (old, new) = (self.old.passages.as_slice()[old].hash, self.new.passages.as_slice()[new].hash);
        if old != new {
            self.edits.push(PassageEdit { old, new });
        }
    }

    fn pair_unchanged(&mut self) {
        let (old, new) = (self.old.passages.as_slice(), self.new.passages.as_slice());
        let prefix = old.iter().zip(new).take_while(|(a, b)| a.hash == b.hash).count();
        let ends = old[prefix..].iter().rev().zip(new[prefix..].iter().rev());
        let suffix = ends.take_while(|(a, b)| a.hash == b.hash).count();
        (0..prefix).for_each(|index| self.add_pair(index, index));
        (1..=suffix).for_each(|distance| self.add_pair(old.len() - distance, new.len() - distance));
        let mut unpaired: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
        for index in (prefix..new.len() - suffix).rev() {
            unpaired.entry(new[index].hash).or_default().push(index);
        }
        for (index, passage) in old.iter().enumerate().take(old.len() - suffix).skip(prefix) {
            if let Some(counterpart) = unpaired.get_mut(&passage.hash).and_then(Vec::pop) {
                self.add_pair(index, counterpart);
            }
        }
    }

    fn pair_by_words(&mut self, old: Range<usize>, new: Range<usize>, min_similarity: f32) {
        for (old, new) in list_similar_pairs(&self.old.list_pairable(old), &self.new.list_pairable(new), min_similarity)
        {
            if self.old.get_kind(old) == self.new.get_kind(new)
                && self.old.is_pairable(old)
                && self.new.is_pairable(new)
            {
                self.add_pair(old, new);
            }
        }
    }

    /// Returns the ranges of unpaired passages that follow the same passage in both versions.
    fn list_gaps(&self) -> Vec<(Range<usize>, Range<usize>)> {
        let find_gap = |side: &Side, start: usize| {
            start..start + side.counterparts[start..].iter().take_while(|counterpart| counterpart.is_none()).count()
        };
        let after_pairs =
            self.old.counterparts.iter().enumerate().filter_map(|(old, new)| Some((old + 1, (*new)? + 1)));
        let starts = std::iter::once((0, 0)).chain(after_pairs);
        let gaps = starts.map(|(old, new)| (find_gap(&self.old, old), find_gap(&self.new, new)));
        gaps.filter(|(old, new)| !old.is_empty() && !new.is_empty()).collect()
    }

    fn pair_by_position(&mut self, old: Range<usize>, new: Range<usize>) {
        let (old_indexes, new_indexes) = (self.old.list_outermost(old), self.new.list_outermost(new));
        if old_indexes.len() != new_indexes.len() && old_indexes.len() != 1 {
            return;
        }
        for (old, new) in old_indexes.into_iter().zip(new_indexes) {
            // A table row is valid only in a table.
            if (self.old.get_kind(old) == PassageKind::Row) == (self.new.get_kind(new) == PassageKind::Row) {
                self.add_pair(old, new);
                if self.old.get_kind(old) == self.new.get_kind(new) {
                    let (old, new) = (self.old.passages.get_descendants(old), self.new.passages.get_descendants(new));
                    self.pair_by_position(old, new);
                }
            }
        }
    }
}
