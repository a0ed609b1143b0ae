//! Selection of catalogs for each pick block.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use sklink_syntax::Pick;
use sklink_syntax::name::{find_similar_names, format_name_list};

use super::link_diagnostic::{LinkDiagnostic, LinkSite};
use super::pins::Pins;
use super::ranking::{Step, are_competing, are_conflicting, decide_step, has_any_axis};
use super::{BlockChoice, Candidate, Ranker, Reason, pin_assignment};
use crate::{Code, Db, Document, get_link_attributes, get_name, parse_outline};

/// The maximum number of candidates listed in an error.
const MAX_LISTED_CANDIDATES: usize = 50;

/// An undecided pick block. An included block counts once per include chain.
pub(super) struct OpenBlock {
    pub(super) page_path: String,
    pub(super) trace: Vec<LinkSite>,
    pub(super) pick: Pick,
    pub(super) offered: Vec<Document>,
}

/// The first bundle and the first picked catalog on an axis.
#[derive(Default)]
struct AxisOccupants {
    bundle: Option<Document>,
    picked: Option<Document>,
}

pub(super) struct Plan<'a> {
    pub(super) pins: &'a Pins,
    pub(super) choices: Vec<BlockChoice>,
    pub(super) searched: bool,
    index: FxHashMap<(String, Vec<LinkSite>), usize>,
    included: Vec<Document>,
    picked: Vec<Document>,
    present: FxHashSet<Document>,
    axes: FxHashMap<String, AxisOccupants>,
}

impl<'a> Plan<'a> {
    pub(super) fn new(pins: &'a Pins) -> Self {
        let (choices, index, included, picked, present, axes) = Default::default();
        Self { pins, choices, searched: false, index, included, picked, present, axes }
    }

    /// Decides `block` with no pins, no intent and no other block.
    pub(super) fn decide_in_isolation(db: &dyn Db, block: OpenBlock) -> BlockChoice {
        let pins = Pins::default();
        let mut plan = Plan::new(&pins);
        let mut choice = create_undecided_choice(block);
        plan.select_all_if_forced(db, &mut choice);
        plan.finalize_choice(db, &mut choice);
        choice
    }

    pub(super) fn get_choice(&self, block: &OpenBlock) -> Option<&BlockChoice> {
        self.index.get(&(block.page_path.clone(), block.trace.clone())).map(|index| &self.choices[*index])
    }

    pub(super) fn is_present(&self, catalog: Document) -> bool {
        self.present.contains(&catalog)
    }

    /// The catalogs that are included or picked.
    pub(super) fn iter_present(&self) -> impl Iterator<Item = Document> {
        self.included.iter().chain(&self.picked).copied()
    }

    pub(super) fn iter_menu_catalogs(&self) -> impl Iterator<Item = Document> {
        self.choices.iter().flat_map(BlockChoice::iter_menu_items)
    }

    /// Decides `blocks`: pins first, then blocks with a slot for every candidate, then by rank.
    pub(super) fn decide_blocks(
        &mut self,
        db: &dyn Db,
        blocks: Vec<OpenBlock>,
        included: Vec<Document>,
        ranker: Option<Ranker>,
    ) -> Result<(), LinkDiagnostic> {
        for catalog in included {
            if self.insert_catalog(db, catalog, false) {
                self.included.push(catalog);
            }
        }
        let first = self.choices.len();
        let block_keys = blocks.iter().map(|block| (block.page_path.clone(), block.trace.clone()));
        self.index.extend(block_keys.zip(first..));
        let mut choices: Vec<_> = blocks.into_iter().map(create_undecided_choice).collect();
        self.select_pinned(db, &mut choices)?;
        self.select_forced_candidates(db, &mut choices);
        if let Some(ranker) = ranker {
            // Required blocks go first, so that an optional block cannot select or exclude their candidates.
            let mut order: Vec<_> = (0..choices.len()).collect();
            order.sort_by_key(|index| choices[*index].pick.optional);
            for index in order {
                self.select_by_rank(db, &mut choices[index], ranker)?;
                self.select_forced_candidates(db, &mut choices);
            }
        }
        choices.iter_mut().for_each(|choice| self.finalize_choice(db, choice));
        self.choices.extend(choices);
        Ok(())
    }

    /// The pins that no block took.
    fn iter_unused_pins(&self, db: &dyn Db) -> impl Iterator<Item = &String> {
        let picked: FxHashSet<_> = self.picked.iter().map(|catalog| get_name(db, *catalog).to_owned()).collect();
        self.pins.names.iter().filter(move |pin| !picked.contains(*pin))
    }

    /// Returns a pin that some block offers, but that is neither assigned nor prioritized yet.
    pub(super) fn find_pin_to_prioritize(&self, db: &dyn Db) -> Option<String> {
        let unused: FxHashSet<_> =
            self.iter_unused_pins(db).filter(|pin| !self.pins.prioritized.contains(pin)).map(String::as_str).collect();
        let offered = self.choices.iter().flat_map(|choice| &choice.candidates).map(|candidate| candidate.catalog);
        let found =
            offered.filter(|&catalog| unused.contains(get_name(db, catalog))).min_by_key(|&one| !has_links(db, one))?;
        Some(get_name(db, found).to_owned())
    }

    fn get_offered_names<'db>(&self, db: &'db dyn Db) -> BTreeSet<&'db str> {
        let offered = self.choices.iter().flat_map(|choice| &choice.candidates);
        offered.map(|candidate| get_name(db, candidate.catalog)).collect()
    }

    pub(super) fn check_pins_are_used(&self, db: &dyn Db) -> Result<(), LinkDiagnostic> {
        let Some(pin) = self.iter_unused_pins(db).next() else { return Ok(()) };
        let valid = self.get_offered_names(db);
        let mut suggestions = Vec::new();
        let message = if self.included.iter().any(|catalog| get_name(db, *catalog) == pin) {
            format!("the pin `{pin}` names a catalog that the skill includes anyway")
        } else if valid.contains(pin.as_str()) {
            format!("the pin `{pin}` cannot be assigned, since other pins fill every block that offers it")
        } else {
            suggestions = find_similar_names(pin, valid.iter().copied());
            format!("no pick block of this skill offers `{pin}`")
        };
        let hint = (!suggestions.is_empty()).then(|| format!("did you mean {}?", format_name_list(suggestions)));
        let mut diagnostic = LinkDiagnostic::new(Code::BadPin, message).with_hint(hint);
        let with_candidates = self.choices.iter().filter(|choice| !choice.candidates.is_empty());
        diagnostic.hints.extend(with_candidates.map(|choice| format_valid_choices(db, choice)));
        Err(diagnostic.with_hint(valid.is_empty().then(|| "this skill takes no pins".to_owned())))
    }

    /// Adds `catalog` to the result. Returns whether it was absent.
    fn insert_catalog(&mut self, db: &dyn Db, catalog: Document, is_picked: bool) -> bool {
        let attributes = get_link_attributes(db, catalog);
        for axis in &attributes.axes {
            let occupants = self.axes.entry(axis.clone()).or_default();
            occupants.bundle = occupants.bundle.or(attributes.bundle.then_some(catalog));
            occupants.picked = occupants.picked.or(is_picked.then_some(catalog));
        }
        self.present.insert(catalog)
    }

    /// Returns the reason why `catalog` cannot be selected, if any.
    fn get_rejection_reason(&self, db: &dyn Db, catalog: Document) -> Option<Reason> {
        if self.is_present(catalog) {
            return Some(Reason::AlreadyPresent);
        }
        let attributes = get_link_attributes(db, catalog);
        let mut occupants = attributes.axes.iter().filter_map(|axis| self.axes.get(axis));
        occupants
            .find_map(|occupants| occupants.bundle.or(occupants.picked.filter(|_| attributes.bundle)))
            .map(Reason::ExcludedBy)
    }

    /// Returns the candidates that can still be selected, each with its index.
    fn get_selectable_candidates(&self, db: &dyn Db, choice: &BlockChoice) -> Vec<(usize, Document)> {
        let catalogs = choice.candidates.iter().map(|candidate| candidate.catalog).enumerate();
        catalogs.filter(|(_, catalog)| self.get_rejection_reason(db, *catalog).is_none()).collect()
    }

    /// The axes of a block that no catalog of the result has, though one of `remaining` could.
    fn get_uncovered_axes(&self, db: &dyn Db, pick: &Pick, remaining: &[(usize, Document)]) -> Vec<String> {
        let is_offered =
            |axis: &&String| remaining.iter().any(|(_, catalog)| get_link_attributes(db, *catalog).axes.contains(axis));
        pick.axes.iter().filter(|axis| !self.axes.contains_key(*axis)).filter(is_offered).cloned().collect()
    }

    fn select_candidate(&mut self, db: &dyn Db, candidate: &mut Candidate, reason: Reason) {
        candidate.reason = reason;
        self.insert_catalog(db, candidate.catalog, true);
        self.picked.push(candidate.catalog);
    }

    fn select_pinned(&mut self, db: &dyn Db, choices: &mut [BlockChoice]) -> Result<(), LinkDiagnostic> {
        if self.pins.names.is_empty() {
            return Ok(());
        }
        let offered = choices.iter().flat_map(|choice| &choice.candidates).map(|candidate| candidate.catalog);
        let by_name: FxHashMap<_, _> = offered
            .filter(|catalog| !self.is_present(*catalog))
            .map(|catalog| (get_name(db, catalog), catalog))
            .collect();
        let mut pinned: Vec<_> = self.pins.names.iter().filter_map(|pin| by_name.get(pin.as_str()).copied()).collect();
        // A catalog with link blocks may have slots for the other pins.
        let get_priority =
            |catalog| self.pins.prioritized.iter().position(|pin| pin == get_name(db, catalog)).unwrap_or(usize::MAX);
        pinned.sort_by_key(|&catalog| (get_priority(catalog), !has_links(db, catalog)));
        let assignments = pin_assignment::assign_pins(pinned, choices);
        for (choice, assigned) in choices.iter_mut().zip(assignments) {
            for at in 0..choice.candidates.len() {
                let catalog = choice.candidates[at].catalog;
                if !assigned.contains(&catalog) {
                    continue;
                }
                if let Some(Reason::ExcludedBy(other)) = self.get_rejection_reason(db, catalog) {
                    let (own, other) = (get_name(db, catalog), get_name(db, other));
                    let message =
                        format!("`{own}` conflicts with `{other}`: a bundle excludes other catalogs from its axes");
                    return Err(LinkDiagnostic::new(Code::BadPin, message).with_hint(format_valid_choices(db, choice)));
                }
                self.select_candidate(db, &mut choice.candidates[at], Reason::Pinned);
            }
        }
        Ok(())
    }

    /// Iterates to a fixed point, since a selection in one block can determine the selection in another.
    fn select_forced_candidates(&mut self, db: &dyn Db, choices: &mut [BlockChoice]) {
        let mut before = usize::MAX;
        while before != self.picked.len() {
            before = self.picked.len();
            choices.iter_mut().for_each(|choice| self.select_all_if_forced(db, choice));
        }
    }

    fn select_all_if_forced(&mut self, db: &dyn Db, choice: &mut BlockChoice) {
        let remaining = self.get_selectable_candidates(db, choice);
        let has_conflict = |&(_, own): &(usize, Document)| {
            get_link_attributes(db, own).bundle
                && remaining.iter().any(|&(_, other)| own != other && are_conflicting(db, own, other))
        };
        if !choice.pick.optional && remaining.len() <= choice.count_free_slots() && !remaining.iter().any(has_conflict)
        {
            remaining
                .into_iter()
                .for_each(|(at, _)| self.select_candidate(db, &mut choice.candidates[at], Reason::Fits));
        }
    }

    fn select_by_rank(&mut self, db: &dyn Db, choice: &mut BlockChoice, ranker: Ranker) -> Result<(), LinkDiagnostic> {
        let mut remaining = self.get_selectable_candidates(db, choice);
        if remaining.is_empty() || choice.count_free_slots() == 0 {
            return Ok(());
        }
        self.searched = true;
        let catalogs: Vec<_> = remaining.iter().map(|(_, catalog)| *catalog).collect();
        let scores = ranker(&catalogs)
            .map_err(|cause| LinkDiagnostic::new(Code::BadPin, format!("cannot rank the catalogs: {cause}")))?;
        remaining.iter().zip(scores).for_each(|((at, _), score)| choice.candidates[*at].score = Some(score));
        let scores: Vec<_> = choice.candidates.iter().map(|candidate| candidate.score.unwrap_or(0.0)).collect();
        remaining.sort_by(|a, b| scores[b.0].total_cmp(&scores[a.0]));

        // A tie is left to the menu: it reserves one slot, and its candidates and axes take no further part.
        let (mut deferred, mut deferred_axes, mut reserved_slots) = (FxHashSet::default(), Vec::new(), 0);
        let mut is_matched = false;
        while let free_slots @ 1.. = choice.count_free_slots() - reserved_slots {
            remaining.retain(|(index, catalog)| {
                !deferred.contains(index) && self.get_rejection_reason(db, *catalog).is_none()
            });
            let relevant: Vec<_> = remaining.iter().copied().filter(|(index, _)| scores[*index] > 0.0).collect();
            // A required block reserves a slot for each axis that the intent does not match.
            let mut uncovered =
                self.get_uncovered_axes(db, &choice.pick, if choice.pick.optional { &relevant } else { &remaining });
            uncovered.retain(|axis| !deferred_axes.contains(axis));
            match decide_step(db, &relevant, &scores, &uncovered, free_slots) {
                Step::Select(indices) => {
                    for index in indices {
                        self.select_candidate(db, &mut choice.candidates[index], Reason::Ranked);
                    }
                    is_matched = true;
                }
                Step::Defer(catalog) => {
                    let competitors =
                        remaining.iter().filter(|(_, other)| are_competing(db, catalog, *other, &uncovered));
                    deferred.extend(competitors.map(|(index, _)| *index));
                    deferred_axes.extend_from_slice(&get_link_attributes(db, catalog).axes);
                    reserved_slots += 1;
                }
                Step::Stop => break,
            }
        }
        if is_matched && !choice.pick.optional {
            self.select_single_candidates(db, choice);
        }
        Ok(())
    }

    /// Covers the axes that leave nothing to choose, if the block has a slot for every uncovered axis.
    fn select_single_candidates(&mut self, db: &dyn Db, choice: &mut BlockChoice) {
        for axis in choice.pick.axes.clone() {
            let remaining = self.get_selectable_candidates(db, choice);
            let uncovered = self.get_uncovered_axes(db, &choice.pick, &remaining);
            let on_axis: Vec<_> =
                remaining.iter().filter(|(_, one)| get_link_attributes(db, *one).axes.contains(&axis)).collect();
            if let [&(at, catalog)] = on_axis[..]
                && uncovered.contains(&axis)
                && uncovered.len() <= choice.count_free_slots()
                && !remaining
                    .iter()
                    .any(|(other, competitor)| *other != at && are_conflicting(db, catalog, *competitor))
            {
                self.select_candidate(db, &mut choice.candidates[at], Reason::SoleOnAxis);
            }
        }
    }

    /// Sets the reason of each unselected candidate.
    fn finalize_choice(&self, db: &dyn Db, choice: &mut BlockChoice) {
        let uncovered = self.get_uncovered_axes(db, &choice.pick, &self.get_selectable_candidates(db, choice));
        let (is_full, is_empty) = (choice.count_free_slots() == 0, choice.iter_selected().next().is_none());
        for candidate in choice.candidates.iter_mut().filter(|candidate| !candidate.reason.is_selected()) {
            // `top` is a limit. Once a required block has something, only its uncovered axes are open.
            let is_open = match choice.pick.optional {
                true => !self.pins.is_final,
                false => is_empty || has_any_axis(db, candidate.catalog, &uncovered),
            };
            candidate.reason = self.get_rejection_reason(db, candidate.catalog).unwrap_or(match (is_full, is_open) {
                (true, _) => Reason::BlockFull,
                (false, true) => Reason::OnMenu,
                (false, false) => Reason::NotRequested,
            });
        }
    }
}

fn create_undecided_choice(block: OpenBlock) -> BlockChoice {
    let candidate = |catalog| Candidate { catalog, score: None, reason: Reason::OnMenu };
    BlockChoice { trace: block.trace, pick: block.pick, candidates: block.offered.into_iter().map(candidate).collect() }
}

fn has_links(db: &dyn Db, catalog: Document) -> bool {
    !parse_outline(db, catalog.entry(db)).directives.is_empty()
}

fn format_valid_choices(db: &dyn Db, choice: &BlockChoice) -> String {
    let mut names = format_name_list(
        choice.candidates.iter().take(MAX_LISTED_CANDIDATES).map(|candidate| get_name(db, candidate.catalog)),
    );
    if choice.candidates.len() > MAX_LISTED_CANDIDATES {
        names += &format!(" and {} more", choice.candidates.len() - MAX_LISTED_CANDIDATES);
    }
    format!("the block for {} takes up to {} of {names}", choice.pick.axes.join(", "), choice.pick.top)
}
