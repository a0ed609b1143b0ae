//! Benchmarks `sklink build`: cold, with no change, and after one edit.

use std::process::Command;

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::build_peers::PeerProject;
use crate::bench::files;
use crate::bench::process::{self, Sample};
use crate::bench::runner::{Bench, BenchmarkCase, Row, SKLINK};
use crate::bench::tree::Tree;

pub(super) const COPY: &str = "`cp -r`";
pub(super) const FIND: &str = "`find`";
const COLD: &str = "cold build";
const UNCHANGED: &str = "no-change build";
const EDITED: &str = "one edit, new process";

#[derive(Deserialize)]
struct BuildReport {
    compiled: Vec<IgnoredAny>,
}

pub(super) fn measure_build(bench: &Bench, tree: &Tree) -> Result<Vec<Row>> {
    measure_with_peers(bench, tree, &PeerProject::create_all(bench, tree)?)
}

pub(super) fn measure_with_peers(bench: &Bench, tree: &Tree, peers: &[PeerProject]) -> Result<Vec<Row>> {
    let cold = || {
        tree.remove_build_outputs()?;
        let (sample, compiled) = run_build(bench, tree)?;
        ensure!(compiled == tree.count_skills(), "compiled {compiled} of {} skills", tree.count_skills());
        tree.ensure_skills_exist(&tree.get_output_directory())?;
        Ok(sample)
    };
    let mut cases = vec![
        create_copy_baseline(COLD, tree),
        BenchmarkCase::new(COLD, SKLINK, cold).with_baseline(COLD, COPY).with_target(1.25),
    ];
    for peer in peers {
        cases.push(BenchmarkCase::new(COLD, peer.name, || peer.run_cold_build(tree)).with_baseline(COLD, COPY));
    }
    let mut rows = bench.run_cases(cases)?;

    let unchanged = || {
        let (sample, compiled) = run_build(bench, tree)?;
        ensure!(compiled == 0, "compiled {compiled} skills though nothing changed");
        Ok(sample)
    };
    let edited = || {
        let edit = tree.create_edit();
        edit.save_file()?;
        let (sample, _) = run_build(bench, tree)?;
        for output in edit.list_output_paths() {
            ensure!(edit.is_in_output(&output), "the edit did not reach {}", output.display());
        }
        Ok(sample)
    };
    let mut cases = vec![
        create_stat_baseline(UNCHANGED, tree),
        BenchmarkCase::new(UNCHANGED, SKLINK, unchanged).with_baseline(UNCHANGED, FIND).with_target(1.25),
    ];
    for peer in peers {
        cases.push(BenchmarkCase::new(UNCHANGED, peer.name, || peer.run_build(tree)).with_baseline(UNCHANGED, FIND));
    }
    cases.push(BenchmarkCase::new(EDITED, SKLINK, edited).with_baseline(UNCHANGED, SKLINK).with_target(1.5));
    rows.extend(bench.run_cases(cases)?);
    Ok(rows)
}

/// Runs `sklink build`. Returns the sample and the number of compiled skills.
fn run_build(bench: &Bench, tree: &Tree) -> Result<(Sample, usize)> {
    let mut process_output = process::run_command(&mut bench.create_sklink_command(tree, &["build"]))?;
    Ok((process_output.sample, process_output.parse_json::<BuildReport>()?.compiled.len()))
}

pub(super) fn create_copy_baseline<'a>(job: &str, tree: &'a Tree) -> BenchmarkCase<'a> {
    BenchmarkCase::new(job, COPY, || {
        let copy = tree.get_scratch_path("copy");
        files::remove_directory(&copy)?;
        Ok(process::run_command(Command::new("cp").arg("-r").arg(tree.get_skills_directory()).arg(copy))?.sample)
    })
}

pub(super) fn create_stat_baseline<'a>(job: &str, tree: &'a Tree) -> BenchmarkCase<'a> {
    BenchmarkCase::new(job, FIND, || {
        let mut find = Command::new("find");
        // `-size` makes every `find` stat each file; `-printf` is GNU's alone.
        find.current_dir(tree.get_root()).args(["skills", "catalogs", "dist", "-type", "f", "-size", "+0"]);
        Ok(process::run_command(&mut find)?.sample)
    })
}
