//! Assignment of pins to blocks, as a bipartite matching.

use super::BlockChoice;
use crate::Document;

/// Returns the pins assigned to each block. If not all fit, earlier pins take precedence.
pub(super) fn assign_pins(pinned: impl IntoIterator<Item = Document>, choices: &[BlockChoice]) -> Vec<Vec<Document>> {
    let mut assignments = vec![Vec::new(); choices.len()];
    for catalog in pinned {
        assign_pin(catalog, choices, &mut assignments, &mut vec![false; choices.len()]);
    }
    assignments
}

/// Assigns `catalog` to the most constrained block, reassigning earlier pins along an augmenting path.
fn assign_pin(
    catalog: Document,
    choices: &[BlockChoice],
    assignments: &mut [Vec<Document>],
    tried: &mut [bool],
) -> bool {
    let mut offering: Vec<_> = (0..choices.len())
        .filter(|block_index| choices[*block_index].candidates.iter().any(|candidate| candidate.catalog == catalog))
        .collect();
    offering.sort_by_key(|&block_index| {
        let BlockChoice { pick, candidates, .. } = &choices[block_index];
        (
            assignments[block_index].len() >= pick.top,
            pick.optional,
            !assignments[block_index].is_empty(),
            candidates.len(),
        )
    });
    for block_index in offering {
        if std::mem::replace(&mut tried[block_index], true) {
            continue;
        }
        if assignments[block_index].len() < choices[block_index].pick.top {
            assignments[block_index].push(catalog);
            return true;
        }
        if let Some(freed) = (0..assignments[block_index].len())
            .find(|slot_index| assign_pin(assignments[block_index][*slot_index], choices, assignments, tried))
        {
            assignments[block_index][freed] = catalog;
            return true;
        }
    }
    false
}
