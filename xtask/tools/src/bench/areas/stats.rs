//! Benchmarks `sklink stats` and `sklink report` with no cache. No peer has these features, so the baseline is `check`.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::Command;

use anyhow::{Result, ensure};
use serde::Deserialize;

use crate::bench::process;
use crate::bench::runner::{Bench, BenchmarkCase, Row, SKLINK};
use crate::bench::tree::Tree;

const BASELINE: &str = "check";

#[derive(Deserialize)]
struct Stats {
    skills: Vec<Cost>,
}

#[derive(Deserialize)]
struct Cost {
    body: usize,
}

#[derive(Deserialize)]
struct Report {
    stats: Stats,
}

impl Stats {
    fn ensure_all_skills_counted(&self, tree: &Tree) -> Result<()> {
        let counted = self.skills.iter().filter(|cost| cost.body > 0).count();
        ensure!(counted == tree.count_skills(), "counted {counted} of {} skills", tree.count_skills());
        Ok(())
    }
}

pub(super) fn measure_stats(bench: &Bench, tree: &Tree) -> Result<Vec<Row>> {
    let stats = || {
        tree.remove_build_outputs()?;
        let mut process_output = process::run_command(&mut bench.create_sklink_command(tree, &["stats"]))?;
        process_output.parse_json::<Stats>()?.ensure_all_skills_counted(tree)?;
        Ok(process_output.sample)
    };
    bench.run_cases(vec![
        BenchmarkCase::new("stats", SKLINK, stats).with_baseline(BASELINE, SKLINK),
        create_check_baseline(bench, tree),
    ])
}

pub(super) fn measure_report(bench: &Bench, tree: &Tree) -> Result<Vec<Row>> {
    let report = || {
        tree.remove_build_outputs()?;
        let path = tree.get_scratch_path("report.html");
        let process_output = process::run_command(
            Command::new(&bench.binary).current_dir(tree.get_root()).args(["report", "--out"]).arg(&path),
        )?;
        let mut page = BufReader::new(File::open(&path)?);
        let mut tag = Vec::new();
        while !tag.ends_with(b"id=\"data\">") {
            tag.clear();
            ensure!(page.read_until(b'>', &mut tag)? > 0, "the report has no data element");
        }
        Report::deserialize(&mut serde_json::Deserializer::from_reader(page))?.stats.ensure_all_skills_counted(tree)?;
        std::fs::remove_file(path)?;
        Ok(process_output.sample)
    };
    bench.run_cases(vec![
        BenchmarkCase::new("report", SKLINK, report).with_baseline(BASELINE, SKLINK),
        create_check_baseline(bench, tree),
    ])
}

fn create_check_baseline<'a>(bench: &'a Bench, tree: &'a Tree) -> BenchmarkCase<'a> {
    BenchmarkCase::new(BASELINE, SKLINK, move || super::check::run_check(bench, tree))
}
