//! The benchmarks: one module for each area of the product, listed in `AREAS`.

mod build;
mod build_peers;
mod check;
mod drift;
mod growth;
mod load;
mod lsp;
mod rename;
mod serve;
mod shapes;
mod stats;
mod sync;
mod targets;
mod watch;

use anyhow::Result;

use super::runner::{Bench, Row};
use super::tree::Tree;

pub(super) const AREAS: &[Area] = &[
    Area { name: "build", measure: Benchmark::OnEachTree(build::measure_build) },
    Area { name: "targets", measure: Benchmark::OnEachTree(targets::measure_targets) },
    Area { name: "check", measure: Benchmark::OnEachTree(check::measure_check) },
    Area { name: "sync", measure: Benchmark::OnEachTree(sync::measure_sync) },
    Area { name: "watch", measure: Benchmark::OnEachTree(watch::measure_watch) },
    Area { name: "lsp", measure: Benchmark::OnEachTree(lsp::measure_lsp) },
    Area { name: "load", measure: Benchmark::OnEachTree(load::measure_load) },
    Area { name: "drift", measure: Benchmark::OnEachTree(drift::measure_drift) },
    Area { name: "drift-shapes", measure: Benchmark::Once(drift::measure_shapes) },
    Area { name: "drift-editor", measure: Benchmark::Once(drift::measure_editor) },
    Area { name: "duplicates", measure: Benchmark::OnEachTree(drift::measure_duplicates) },
    Area { name: "rename", measure: Benchmark::OnEachTree(rename::measure_rename) },
    Area { name: "stats", measure: Benchmark::OnEachTree(stats::measure_stats) },
    Area { name: "report", measure: Benchmark::OnEachTree(stats::measure_report) },
    Area { name: "serve", measure: Benchmark::OnEachTree(serve::measure_serve) },
    Area { name: "shapes", measure: Benchmark::Once(shapes::measure_shapes) },
    Area { name: "growth", measure: Benchmark::Once(growth::measure_growth) },
];

pub(super) struct Area {
    pub(super) name: &'static str,
    pub(super) measure: Benchmark,
}

#[derive(Clone, Copy)]
pub(super) enum Benchmark {
    /// Runs at every size, without and with links, on a tree that has no output and no cache yet.
    OnEachTree(fn(&Bench, &Tree) -> Result<Vec<Row>>),
    /// Generates its own trees.
    Once(fn(&Bench) -> Result<Vec<Row>>),
}
