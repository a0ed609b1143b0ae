//! Runs benchmark cases interleaved, so that system load affects all cases equally.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};

use super::peers::Peers;
use super::process::Sample;
use super::tree::Tree;

/// The maximum growth factor of time and memory for ten times as many skills.
pub(super) const DEFAULT_GROWTH_LIMIT: f64 = 12.0;

/// The tool name of the product. Only its rows have a growth limit.
pub(super) const SKLINK: &str = "sklink";

pub(super) struct BenchmarkCase<'a> {
    row: Row,
    baseline: Option<(String, &'static str)>,
    sample: Box<dyn FnMut() -> Result<Sample> + 'a>,
}

/// The median results of one case.
#[derive(Default)]
pub(super) struct Row {
    pub(super) job: String,
    pub(super) tool: &'static str,
    pub(super) wall_time: Duration,
    pub(super) peak_bytes: u64,
    /// The ratio of the wall time to the baseline's, and the baseline's name.
    pub(super) ratio: Option<(f64, String)>,
    pub(super) target: Option<f64>,
    /// The ratio of the peak memory to the baseline's, and the highest one that meets the goal.
    pub(super) memory_target: Option<(f64, f64)>,
    pub(super) time_growth_limit: Option<f64>,
    pub(super) memory_growth_limit: Option<f64>,
}

impl<'a> BenchmarkCase<'a> {
    /// `sample` does its setup, measures once, and fails unless the result is verified. Setup time is excluded.
    pub(super) fn new(job: &str, tool: &'static str, sample: impl FnMut() -> Result<Sample> + 'a) -> Self {
        let limit = (tool == SKLINK).then_some(DEFAULT_GROWTH_LIMIT);
        let row = Row { job: job.into(), tool, time_growth_limit: limit, memory_growth_limit: limit, ..Row::default() };
        Self { row, baseline: None, sample: Box::new(sample) }
    }

    /// Compares with the case of `job` and `tool` in the same run. If that case is absent, there is no ratio.
    pub(super) fn with_baseline(mut self, job: &str, tool: &'static str) -> Self {
        self.baseline = Some((job.into(), tool));
        self
    }

    /// The highest ratio to the baseline that meets the goal.
    pub(super) fn with_target(mut self, ratio: f64) -> Self {
        self.row.target = Some(ratio);
        self
    }

    pub(super) fn with_time_growth_limit(mut self, ratio: f64) -> Self {
        self.row.time_growth_limit = Some(ratio);
        self
    }
}

/// Settings shared by all benchmarks.
pub(super) struct Bench {
    pub(super) binary: PathBuf,
    pub(super) runs: usize,
    pub(super) peers: Option<Peers>,
}

impl Bench {
    /// Returns a sklink command that runs in `tree` with JSON output.
    pub(super) fn create_sklink_command(&self, tree: &Tree, args: &[&str]) -> Command {
        let mut command = Command::new(&self.binary);
        command.current_dir(tree.get_root()).args(args).args(["--format", "json"]);
        command
    }

    /// Returns one row for each of `cases`, in the same order.
    pub(super) fn run_cases(&self, mut cases: Vec<BenchmarkCase<'_>>) -> Result<Vec<Row>> {
        eprintln!("timing {}", cases.first().map_or("nothing", |first| &first.row.job));
        let count = cases.len();
        let mut samples = vec![Vec::new(); count];
        for round in 0..=self.runs {
            // Each round starts with a different case. Round 0 is the warm-up.
            for index in (0..count).map(|turn| (turn + round) % count) {
                let BenchmarkCase { row, sample, .. } = &mut cases[index];
                let sample = sample().with_context(|| format!("{} failed at `{}`", row.tool, row.job))?;
                samples[index].extend((round > 0).then_some(sample));
            }
        }

        let (mut rows, baselines): (Vec<_>, Vec<_>) = cases.into_iter().map(|it| (it.row, it.baseline)).unzip();
        for (row, samples) in rows.iter_mut().zip(&samples) {
            row.wall_time =
                Duration::from_secs_f64(compute_median(samples.iter().map(|sample| sample.wall_time.as_secs_f64())));
            row.peak_bytes = compute_median(samples.iter().map(|sample| sample.peak_bytes as f64)) as u64;
        }
        for (index, baseline) in baselines.into_iter().enumerate() {
            let Some((job, tool)) = baseline else { continue };
            let other = rows.iter().find(|row| row.job == job && row.tool == tool);
            let name = if tool == SKLINK { job } else { tool.into() };
            rows[index].ratio = other.map(|other| (rows[index].wall_time.div_duration_f64(other.wall_time), name));
        }
        Ok(rows)
    }
}

fn compute_median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}
