//! `sklink load` and `sklink search` on a built tree, and the same load through the library.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::build::{FIND, create_stat_baseline};
use crate::bench::files;
use crate::bench::process::{self, Sample};
use crate::bench::runner::{Bench, BenchmarkCase, Row, SKLINK};
use crate::bench::tree::Tree;

const PINNED: &str = "load with pins";
const SKILL: &str = "bench-portrait";
const AXES: [&str; 3] = ["shot", "light", "mood"];
const CHOICES: [&str; 4] = ["amber", "birch", "cedar", "delta"];
const PINS: [&str; 3] = ["light-birch", "mood-cedar", "shot-amber"];

#[derive(Deserialize)]
struct LoadReport {
    pins: Vec<String>,
    searched: bool,
}

#[derive(Deserialize)]
struct SearchReport {
    results: Vec<SearchResult>,
}

#[derive(Deserialize)]
struct SearchResult {
    name: String,
}

#[derive(Deserialize)]
struct TimingReport {
    nanoseconds: u64,
}

pub(super) fn measure_load(bench: &Bench, tree: &Tree) -> Result<Vec<Row>> {
    let timer = crate::cargo::build_release_example("time_load")?;
    let added = add_picks(tree)?;
    process::run_command(&mut bench.create_sklink_command(tree, &["build"]))?;

    let load = |arguments: &[&str], searches: bool| {
        let mut process_output =
            process::run_command(bench.create_sklink_command(tree, &["load", SKILL]).args(arguments))?;
        let LoadReport { pins, searched } = process_output.parse_json()?;
        ensure!(pins == PINS && searched == searches, "`load` returned unexpected pins {pins:?}");
        Ok(process_output.sample)
    };
    let library = || {
        let mut process_output = process::run_command(Command::new(&timer).arg(tree.get_root()).arg(SKILL).args(PINS))?;
        Ok(Sample {
            wall_time: Duration::from_nanos(process_output.parse_json::<TimingReport>()?.nanoseconds),
            ..process_output.sample
        })
    };
    let search = || {
        let mut process_output =
            process::run_command(&mut bench.create_sklink_command(tree, &["search", "paint a portrait of a zebra"]))?;
        ensure!(
            process_output.parse_json::<SearchReport>()?.results.first().is_some_and(|result| result.name == SKILL),
            "the first search result is not `{SKILL}`"
        );
        Ok(process_output.sample)
    };
    let pins: Vec<_> = PINS.iter().flat_map(|pin| ["--pin", pin]).collect();
    let rows = bench.run_cases(vec![
        create_stat_baseline(PINNED, tree),
        BenchmarkCase::new(PINNED, SKLINK, || load(&pins, false)).with_baseline(PINNED, FIND).with_target(1.0),
        BenchmarkCase::new("load with pins, library", SKLINK, library).with_baseline(PINNED, FIND).with_target(0.01),
        BenchmarkCase::new("load by intent", SKLINK, || {
            load(&["--intent", "amber shot, birch light, cedar mood"], true)
        })
        .with_baseline(PINNED, FIND),
        BenchmarkCase::new("search", SKLINK, search).with_baseline(PINNED, FIND),
    ])?;
    added.iter().try_for_each(|directory| files::remove_directory(directory))?;
    Ok(rows)
}

/// Adds a skill that picks three of twelve catalogs, and returns the new directories.
fn add_picks(tree: &Tree) -> Result<Vec<PathBuf>> {
    let filler = "Keep the subject apart from what stands behind it, and say where the eye should rest.\n".repeat(24);
    let mut added = Vec::new();
    let mut add = |directory: PathBuf, file: &str, text: String| {
        fs::create_dir(&directory)?;
        fs::write(directory.join(file), text).map(|()| added.push(directory))
    };
    let mut body = filler.clone();
    for axis in AXES {
        body += &format!("\n## {axis}\n\n```link\npick: catalog\naxis: [{axis}]\n```\n");
        for choice in CHOICES {
            let text = format!(
                "---\nname: {axis}-{choice}\ndescription: The {choice} {axis}.\naxis: [{axis}]\n---\n\n{filler}"
            );
            add(tree.get_root().join(format!("catalogs/{axis}-{choice}")), "CATALOG.md", text)?;
        }
    }
    let text = format!("---\nname: {SKILL}\ndescription: Paints a portrait of a zebra.\n---\n\n{body}");
    add(tree.get_skills_directory().join(SKILL), "SKILL.md", text)?;
    Ok(added)
}
