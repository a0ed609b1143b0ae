//! The linker, which turns a document and its link targets into the files of a self-contained skill.
//!
//! `build` and `load` run the same code; a build is a request with no intent and no pins. The linker traverses memoized
//! excerpts top-down, so it needs no recursive query and can report a complete cycle.

mod anchors;
mod catalog;
mod choice;
mod copies;
mod cross_page_links;
mod edition_reads;
mod expand;
mod include;
mod link_diagnostic;
mod linked;
mod linker;
mod list;
mod page;
mod params;
mod pin_assignment;
mod pins;
mod plan;
mod ranking;
mod relocation;

use std::collections::BTreeSet;

pub use self::choice::{BlockChoice, Candidate, Reason};
pub use self::copies::{SplicedCopy, expand_tracked_copies};
pub(crate) use self::expand::is_in_directive;
pub use self::link_diagnostic::{LinkDiagnostic, LinkSite};
pub(crate) use self::linked::EditionRead;
pub use self::linked::{Content, Linked, Ranker, Request};
use self::linker::Linker;
use self::pins::Pins;
use self::plan::Plan;
use crate::{Code, Db, Document, Edition, limits, list_targets};

/// Bounds the relinking attempts for pins that cannot all be assigned.
const MAX_PIN_REASSIGNMENTS: usize = 16;

/// Links the default edition of `document` for a build.
#[salsa::tracked]
pub fn link_document(db: &dyn Db, document: Document) -> Linked {
    db.mark_linked(document);
    link_request(db, document, Edition::Default, Request::default())
}

/// Links `edition` of `document` for a build. It shares the result of another edition that cannot differ.
pub fn link_edition(db: &dyn Db, document: Document, edition: Edition) -> &Linked {
    let is_shared = |linked: &Linked, other| linked.edition_reads.iter().all(|it| it.is_equal_in(db, edition, other));
    let default_result = link_document(db, document);
    if edition == Edition::Default || is_shared(default_result, Edition::Default) {
        return default_result;
    }
    let mut targets = list_targets(db).iter().copied().map(Edition::Target);
    let first = targets.find(|&other| is_shared(default_result, other)).unwrap_or(edition);
    // Its branches can include text with further conditions.
    let linked = link_distinct_edition(db, document, first);
    if is_shared(linked, first) { linked } else { link_distinct_edition(db, document, edition) }
}

#[salsa::tracked]
fn link_distinct_edition(db: &dyn Db, document: Document, edition: Edition) -> Linked {
    db.mark_linked(document);
    link_request(db, document, edition, Request::default())
}

/// Links `document` for one request. The result is not memoized.
pub fn link_request(db: &dyn Db, document: Document, edition: Edition, request: Request) -> Linked {
    let mut pins = match Pins::parse_list(request.pins) {
        Ok(pins) => pins,
        Err(diagnostic) => return Linked { diagnostics: vec![diagnostic], ..Linked::default() },
    };
    pins.is_final |= request.ranker.is_some();
    let mut linked = link_with_pins(db, document, edition, &mut pins, request.ranker);
    // Only unsettled pins can reproduce the menu of an optional block.
    if linked.choices.iter().any(BlockChoice::is_optional_tie) {
        pins.is_final = false;
        linked = link_with_pins(db, document, edition, &mut pins, request.ranker);
    }
    // If blocks share a candidate, pins may be assigned differently from the choices that they record. The output is
    // then derived from the pins alone, so that equal pins give equal bytes.
    let mut is_replayed = !linked.searched && get_picked_names(db, &linked) == pins.names;
    while !is_replayed
        && choice::has_shared_candidate(&linked.choices)
        && !linked.diagnostics.iter().any(LinkDiagnostic::is_error)
    {
        pins.names.extend(get_picked_names(db, &linked));
        let mut relinked = link_with_pins(db, document, edition, &mut pins, None);
        is_replayed = get_picked_names(db, &relinked) == pins.names;
        choice::copy_explanations(&mut relinked.choices, &linked.choices);
        relinked.dependencies.append(&mut linked.dependencies);
        linked = Linked { searched: linked.searched, ..relinked };
    }
    Linked { pins: pins.to_list(get_picked_names(db, &linked), &linked.choices), ..linked }
}

fn get_picked_names(db: &dyn Db, linked: &Linked) -> BTreeSet<String> {
    linked
        .choices
        .iter()
        .flat_map(BlockChoice::iter_selected)
        .map(|catalog| crate::get_name(db, catalog).to_owned())
        .collect()
}

/// A pin for a block inside a picked catalog may have been assigned to an outer block, so linking is retried with an
/// unassigned pin first.
fn link_with_pins(
    db: &dyn Db,
    document: Document,
    edition: Edition,
    pins: &mut Pins,
    ranker: Option<Ranker>,
) -> Linked {
    pins.prioritized.clear();
    let (linked, mut unassigned_pin) = link_until_resolved(db, document, edition, pins, ranker);
    while let Some(pin) = unassigned_pin.filter(|_| pins.prioritized.len() < MAX_PIN_REASSIGNMENTS) {
        pins.prioritized.insert(0, pin);
        let relinked;
        (relinked, unassigned_pin) = link_until_resolved(db, document, edition, pins, ranker);
        if !relinked.diagnostics.iter().any(LinkDiagnostic::is_error) {
            return relinked;
        }
    }
    linked
}

/// Repeats the pass until no pick block is undecided, since a picked catalog may contain further blocks. Also returns a
/// pin to assign first in a retry.
fn link_until_resolved(
    db: &dyn Db,
    document: Document,
    edition: Edition,
    pins: &Pins,
    ranker: Option<Ranker>,
) -> (Linked, Option<String>) {
    let mut plan = Plan::new(pins);
    for round in 0.. {
        let pass = Linker::new(db, Some(document), Some(edition), &plan).link_document(document);
        let mut linked = pass.linked;
        let outcome = if round > 2 * limits::MAX_INCLUDE_DEPTH {
            Err(LinkDiagnostic::new(Code::OverLimit, format!("pick resolution exceeded {} rounds", round - 1)))
        } else if pass.is_final {
            plan.check_pins_are_used(db)
        } else {
            match plan.decide_blocks(db, pass.open_blocks, pass.included, ranker) {
                Ok(()) => continue,
                Err(diagnostic) => Err(diagnostic),
            }
        };
        let unassigned_pin = plan.find_pin_to_prioritize(db);
        if !linked.diagnostics.iter().any(LinkDiagnostic::is_error) {
            linked.diagnostics.extend(outcome.err());
        }
        return (Linked { searched: plan.searched, choices: plan.choices, ..linked }, unassigned_pin);
    }
    unreachable!("the rounds are bounded")
}
