//! Benchmarks `sklink lsp`: the latency from an unsaved edit to its diagnostic, against `watch` on the same file.

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::watch;
use crate::bench::process::{Daemon, Sample};
use crate::bench::runner::{Bench, BenchmarkCase, Row, SKLINK};
use crate::bench::tree::Tree;
use crate::lsp_client::LspClient;

/// Slightly longer than the server's debounce interval for drift searches.
const SEARCH_DELAY: Duration = Duration::from_millis(270);

pub(super) fn measure_lsp(bench: &Bench, tree: &Tree) -> Result<Vec<Row>> {
    // Sequential, because each save would start a drift search in the server while the watcher is timed.
    let watcher = Daemon::from_command(&mut bench.create_sklink_command(tree, &["watch"]))?;
    watcher.read_line()?;
    let baseline = bench.run_cases(vec![BenchmarkCase::new(watch::JOB, SKLINK, || {
        watch::measure_latency(&watcher, &tree.create_edit())
    })])?;
    watcher.stop_process()?;

    let file = tree.create_edit().get_source_path();
    let (text, count) = (std::fs::read_to_string(&file)?, Cell::new(0));
    let editor = RefCell::new(LspClient::start_server(&bench.binary, &tree.get_root(), &file)?);
    let edit = |delay| {
        std::thread::sleep(delay);
        let missing = format!("missing-{}", count.replace(count.get() + 1));
        let (edited_text, start) = (format!("{text}\n\n```link\ncall: {missing}\n```\n"), Instant::now());
        editor.borrow_mut().edit_and_wait(&edited_text, &format!("`{missing}`"))?;
        Ok(Sample { wall_time: start.elapsed(), peak_bytes: 0 })
    };
    let mut rows = bench.run_cases(vec![BenchmarkCase::new("lsp, one edit", SKLINK, || edit(Duration::ZERO))])?;
    rows.extend(
        bench.run_cases(vec![BenchmarkCase::new("lsp, one edit during a drift search", SKLINK, || {
            edit(SEARCH_DELAY)
        })])?,
    );

    let peak_bytes = editor.into_inner().stop_server()?;
    for row in &mut rows {
        row.ratio = Some((row.wall_time.div_duration_f64(baseline[0].wall_time), watch::JOB.to_owned()));
        (row.target, row.peak_bytes) = (Some(1.0), peak_bytes);
    }
    Ok(rows)
}
