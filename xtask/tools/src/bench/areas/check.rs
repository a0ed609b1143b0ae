//! Benchmarks `sklink check` with no cache against two linters.

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::bench::process;
use crate::bench::runner::{Bench, BenchmarkCase, Row, SKLINK};
use crate::bench::tree::Tree;

const JOB: &str = "check, no cache";
const AGNIX: &str = "agnix";

/// The `skills-ref` command takes one skill, so a loop in one process excludes repeated interpreter startup.
const VALIDATE_ALL: &str =
    "import pathlib, skills_ref; print(len([skills_ref.validate(p) for p in pathlib.Path('skills').iterdir()]))";

#[derive(Deserialize)]
struct CheckReport {
    #[serde(rename = "diagnostics")]
    _diagnostics: Vec<IgnoredAny>,
}

#[derive(Deserialize)]
struct AgnixReport {
    files_checked: usize,
}

pub(super) fn run_check(bench: &Bench, tree: &Tree) -> Result<process::Sample> {
    tree.remove_build_outputs()?;
    let mut process_output = process::run_command(&mut bench.create_sklink_command(tree, &["check"]))?;
    process_output.parse_json::<CheckReport>()?;
    Ok(process_output.sample)
}

pub(super) fn measure_check(bench: &Bench, tree: &Tree) -> Result<Vec<Row>> {
    let mut cases = vec![
        BenchmarkCase::new(JOB, SKLINK, || run_check(bench, tree)).with_baseline(JOB, AGNIX).with_target(1.0 / 3.0),
    ];
    if let Some(peers) = &bench.peers {
        let agnix = peers.install_pip_package("agnix==0.59.3", "agnix")?;
        cases.push(BenchmarkCase::new(JOB, AGNIX, move || {
            // By default it refuses a tree of over 10,000 files. Exit 1 means findings.
            let args = ["--max-files", "0", "--format", "json", "skills"];
            let mut process_output =
                process::run_with_exit_codes(agnix.create_command(&tree.get_root()).args(args), &[0, 1])?;
            let checked = process_output.parse_json::<AgnixReport>()?.files_checked;
            ensure!(checked >= tree.count_skills(), "checked {checked} files of {} skills", tree.count_skills());
            Ok(process_output.sample)
        }));
        let python = peers.install_pip_package("skills-ref==0.1.1", "python")?;
        let validate = move || {
            let mut process_output =
                process::run_command(python.create_command(&tree.get_root()).args(["-c", VALIDATE_ALL]))?;
            ensure!(process_output.parse_json::<usize>()? == tree.count_skills(), "some skills were not validated");
            Ok(process_output.sample)
        };
        cases.push(BenchmarkCase::new(JOB, "skills-ref", validate).with_baseline(JOB, AGNIX));
    }
    bench.run_cases(cases)
}
