//! One step of filling a pick block by score. Names and order never break a tie.

use crate::{Db, Document, get_link_attributes};

pub(super) enum Step {
    /// Select the candidates at these indices.
    Select(Vec<usize>),
    /// This catalog ties with a competitor, so none of its competitors is selected.
    Defer(Document),
    Stop,
}

/// `relevant` holds the selectable candidates that match the intent, best first, each with its index into `scores`.
pub(super) fn decide_step(
    db: &dyn Db,
    relevant: &[(usize, Document)],
    scores: &[f32],
    uncovered: &[String],
    free_slots: usize,
) -> Step {
    // Each axis gets one catalog before any gets a second.
    let is_covering = |catalog| has_any_axis(db, catalog, uncovered);
    let can_cover = relevant.iter().any(|&(_, catalog)| is_covering(catalog));
    let eligible = relevant.iter().copied().filter(|&(_, catalog)| is_covering(catalog) == can_cover);
    let Some((best_index, best)) = eligible.clone().next() else { return Step::Stop };
    let (indices, tied): (Vec<_>, Vec<_>) = eligible.filter(|&(index, _)| scores[index] == scores[best_index]).unzip();

    let is_tied_axis =
        |axis: &&String| tied.iter().any(|&catalog| get_link_attributes(db, catalog).axes.contains(axis));
    let tied_axis_count = uncovered.iter().filter(is_tied_axis).count();
    let has_conflict =
        |&catalog: &Document| tied.iter().any(|&other| other != catalog && are_conflicting(db, catalog, other));
    if tied.len() + uncovered.len() - tied_axis_count <= free_slots && !tied.iter().any(has_conflict) {
        Step::Select(indices)
    } else if !can_cover || tied.len().min(tied_axis_count) > free_slots {
        Step::Stop
    } else if tied[1..].iter().any(|&other| are_competing(db, best, other, uncovered)) {
        Step::Defer(best)
    } else {
        Step::Select(vec![best_index])
    }
}

/// Whether `a` and `b` conflict, or share one of the `uncovered` axes.
pub(super) fn are_competing(db: &dyn Db, a: Document, b: Document, uncovered: &[String]) -> bool {
    let is_shared = |axis: &String| uncovered.contains(axis) && get_link_attributes(db, b).axes.contains(axis);
    are_conflicting(db, a, b) || get_link_attributes(db, a).axes.iter().any(is_shared)
}

pub(super) fn has_any_axis(db: &dyn Db, catalog: Document, axes: &[String]) -> bool {
    get_link_attributes(db, catalog).axes.iter().any(|axis| axes.contains(axis))
}

pub(super) fn are_conflicting(db: &dyn Db, a: Document, b: Document) -> bool {
    (get_link_attributes(db, a).bundle || get_link_attributes(db, b).bundle)
        && has_any_axis(db, a, &get_link_attributes(db, b).axes)
}
