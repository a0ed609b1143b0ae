//! The outcome of a pick block for each of its candidates.

use rustc_hash::{FxHashMap, FxHashSet};
use sklink_syntax::Pick;

use super::link_diagnostic::LinkSite;
use crate::Document;

#[derive(Clone, Debug, PartialEq)]
pub struct BlockChoice {
    /// The include chain, ending with this block.
    pub trace: Vec<LinkSite>,
    pub pick: Pick,
    pub candidates: Vec<Candidate>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    pub catalog: Document,
    /// None if the block needed no search.
    pub score: Option<f32>,
    pub reason: Reason,
}

/// Why a candidate was selected or rejected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Pinned,
    /// The block is required and has a slot for every remaining candidate.
    Fits,
    Ranked,
    /// Not matched by the intent, but the only candidate for an axis of a required block.
    SoleOnAxis,
    /// The choice is still open.
    OnMenu,
    /// Already included by another link.
    AlreadyPresent,
    /// It shares an axis with this catalog, and one of the two is a bundle.
    ExcludedBy(Document),
    /// The block is full.
    BlockFull,
    /// Not requested, and the block is optional or its axes are covered.
    NotRequested,
}

impl Reason {
    pub fn is_selected(self) -> bool {
        matches!(self, Self::Pinned | Self::Fits | Self::Ranked | Self::SoleOnAxis)
    }
}

impl BlockChoice {
    pub fn iter_selected(&self) -> impl Iterator<Item = Document> {
        self.candidates.iter().filter(|candidate| candidate.reason.is_selected()).map(|candidate| candidate.catalog)
    }

    pub fn iter_menu_items(&self) -> impl Iterator<Item = Document> {
        self.candidates.iter().filter(|candidate| candidate.reason == Reason::OnMenu).map(|candidate| candidate.catalog)
    }

    /// Whether an optional block has a free slot and a relevant candidate, which only a tie leaves unselected.
    pub(super) fn is_optional_tie(&self) -> bool {
        let is_tied = |candidate: &Candidate| candidate.reason == Reason::NotRequested && candidate.score > Some(0.0);
        self.pick.optional && self.candidates.iter().any(is_tied)
    }

    pub(super) fn count_free_slots(&self) -> usize {
        self.pick.top - self.iter_selected().count()
    }
}

pub(super) fn has_shared_candidate(choices: &[BlockChoice]) -> bool {
    let mut seen = FxHashSet::default();
    choices.iter().flat_map(|choice| &choice.candidates).any(|candidate| !seen.insert(candidate.catalog))
}

/// Copies the scores and reasons of the original choices in `first` to the choices replayed from pins.
pub(super) fn copy_explanations(replayed: &mut [BlockChoice], first: &[BlockChoice]) {
    let candidates = || first.iter().flat_map(|choice| &choice.candidates);
    let scores: FxHashMap<_, _> = candidates().filter_map(|one| Some((one.catalog, one.score?))).collect();
    let reasons: FxHashMap<_, _> =
        candidates().filter(|one| one.reason.is_selected()).map(|one| (one.catalog, one.reason)).collect();
    for candidate in replayed.iter_mut().flat_map(|choice| &mut choice.candidates) {
        candidate.score = scores.get(&candidate.catalog).copied();
        if candidate.reason == Reason::Pinned {
            candidate.reason = reasons.get(&candidate.catalog).copied().unwrap_or(Reason::Pinned);
        }
    }
}
