//! Benchmarks builds of worst-case trees, to detect quadratic complexity.

use anyhow::Result;

use super::build;
use crate::bench::runner::{Bench, Row};
use crate::bench::tree::{Source, Tree};

pub(super) fn measure_shapes(bench: &Bench) -> Result<Vec<Row>> {
    let mut high_fan_in_tree = Tree::new(&Source::SingleFiles { bytes: 1_000 }, 5_000)?;
    high_fan_in_tree.share_one_section()?;
    let large_file_tree = Tree::new(&Source::SingleFiles { bytes: 5_000_000 }, 1)?;

    let mut rows = Vec::new();
    for (shape, tree) in [("one section in 5,000 skills", high_fan_in_tree), ("a 5 MB skill", large_file_tree)] {
        let measured = build::measure_with_peers(bench, &tree, &[])?;
        rows.extend(measured.into_iter().map(|row| Row { job: format!("{shape}: {}", row.job), target: None, ..row }));
    }
    Ok(rows)
}
