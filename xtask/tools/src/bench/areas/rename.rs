//! Benchmarks `sklink rename` of one skill against `sklink check`.

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::check::run_check;
use crate::bench::process;
use crate::bench::runner::{Bench, BenchmarkCase, Row, SKLINK};
use crate::bench::tree::Tree;

const CHECK_JOB: &str = "check, for comparison";
const NEW_NAME: &str = "bench-renamed";

#[derive(Deserialize)]
struct RenameReport {
    renamed: Vec<IgnoredAny>,
}

fn run_rename(bench: &Bench, tree: &Tree, old_name: &str, new_name: &str) -> Result<process::Sample> {
    tree.remove_build_outputs()?;
    let mut output = process::run_command(&mut bench.create_sklink_command(tree, &["rename", old_name, new_name]))?;
    ensure!(!output.parse_json::<RenameReport>()?.renamed.is_empty(), "`{old_name}` was not moved");
    Ok(output.sample)
}

pub(super) fn measure_rename(bench: &Bench, tree: &Tree) -> Result<Vec<Row>> {
    let rename_and_restore = || {
        let sample = run_rename(bench, tree, tree.get_last_name(), NEW_NAME)?;
        run_rename(bench, tree, NEW_NAME, tree.get_last_name())?;
        Ok(sample)
    };
    bench.run_cases(vec![
        BenchmarkCase::new(CHECK_JOB, SKLINK, || run_check(bench, tree)),
        BenchmarkCase::new("rename a skill", SKLINK, rename_and_restore)
            .with_baseline(CHECK_JOB, SKLINK)
            .with_target(2.0),
    ])
}
