//! Benchmarks `sklink watch`: the latency from a save to the last changed output file, including the debounce interval.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::build::{COPY, create_copy_baseline};
use super::build_peers::PeerProject;
use crate::bench::process::{Daemon, Sample, TIMEOUT};
use crate::bench::runner::{Bench, BenchmarkCase, Row, SKLINK};
use crate::bench::tree::{Edit, Tree};

pub(super) const JOB: &str = "watch, one edit";
const POLL_INTERVAL: Duration = Duration::from_micros(200);
/// A watcher that prints nothing for this duration is considered idle.
const IDLE_TIMEOUT: Duration = Duration::from_millis(300);

pub(super) fn measure_watch(bench: &Bench, tree: &Tree) -> Result<Vec<Row>> {
    let watcher = Daemon::from_command(&mut bench.create_sklink_command(tree, &["watch"]))?;
    watcher.read_line()?;
    tree.ensure_skills_exist(&tree.get_output_directory())?;
    let peer = bench.peers.as_ref().map(|peers| start_peer(PeerProject::create_rulesync(peers, tree)?)).transpose()?;

    let sklink_case = BenchmarkCase::new(JOB, SKLINK, || measure_latency(&watcher, &tree.create_edit()));
    let mut cases = vec![
        create_copy_baseline(JOB, tree),
        sklink_case.with_baseline(JOB, COPY).with_target(0.15).with_time_growth_limit(2.0),
    ];
    if let Some((project, daemon)) = &peer {
        let sample = || {
            measure_latency(
                daemon,
                &tree.create_peer_edit(&project.get_skills_directory(), project.get_output_directory())?,
            )
        };
        cases.push(BenchmarkCase::new(JOB, project.name, sample).with_baseline(JOB, COPY));
    }
    let mut rows = bench.run_cases(cases)?;

    let daemons = [Some(watcher), peer.map(|(_, daemon)| daemon)];
    for (row, daemon) in rows[1..].iter_mut().zip(daemons.into_iter().flatten()) {
        row.peak_bytes = daemon.stop_process()?;
    }
    Ok(rows)
}

fn start_peer(project: PeerProject) -> Result<(PeerProject, Daemon)> {
    let daemon = Daemon::from_command(project.create_command().arg("--watch"))?;
    while !daemon.read_line()?.contains("Watching") {}
    Ok((project, daemon))
}

pub(super) fn measure_latency(watcher: &Daemon, edit: &Edit) -> Result<Sample> {
    let start = Instant::now();
    edit.save_file()?;
    let mut reported = false;
    for output in edit.list_output_paths() {
        while !edit.is_in_output(&output) {
            ensure!(start.elapsed() < TIMEOUT, "the edit did not reach {}", output.display());
            reported |= watcher.read_line_with_timeout(POLL_INTERVAL)?.is_some();
        }
    }
    let wall = start.elapsed();

    // Wait until the rebuild ends, so that it does not slow the next case.
    if !reported {
        watcher.read_line()?;
    }
    while watcher.read_line_with_timeout(IDLE_TIMEOUT)?.is_some() {}
    Ok(Sample { wall_time: wall, peak_bytes: 0 })
}
