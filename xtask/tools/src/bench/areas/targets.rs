//! Benchmarks `sklink build` with one target and with three, on a copy of the tree with a condition in every skill.

use anyhow::{Result, ensure};
use serde::Deserialize;

use crate::bench::runner::{Bench, BenchmarkCase, Row, SKLINK};
use crate::bench::tree::Tree;
use crate::bench::{files, process};

const ONE_TARGET: &str = "cold build, one target";
const THREE_TARGETS: &str = "cold build, three targets";
const EDITED: &str = "one edit inside a condition";
const MAX_TIME_RATIO: f64 = 2.5;
const MAX_MEMORY_RATIO: f64 = 1.3;

const CONDITION: &str = "
<!-- sklink:if claude -->
Start a subagent, at revision 0.
<!-- sklink:else -->
Work in this thread.
<!-- /sklink:if -->

Ask with {{ask_tool}}, then update CLAUDE.md.
";
const TARGET_TABLES: [&str; 3] = [
    "[values.ask_tool]\nvalue = 'AskUserQuestion'\n[targets.claude]\nout = 'dist/claude'\n",
    "[targets.codex]\nout = 'dist/codex'\nvalues.ask_tool = 'request_user_input'\nreplace.'CLAUDE.md' = 'AGENTS.md'\n",
    "[targets.cursor]\nout = 'dist/cursor'\nfront_matter.set.license = 'MIT'\n",
];

#[derive(Deserialize)]
struct BuildReport {
    targets: Vec<TargetReport>,
}

#[derive(Deserialize)]
struct TargetReport {
    written: Vec<String>,
}

pub(super) fn measure_targets(bench: &Bench, tree: &Tree) -> Result<Vec<Row>> {
    let root = tree.get_scratch_path("targets");
    files::remove_directory(&root)?;
    files::copy_directory(&tree.get_root(), &root)?;
    let get_skill_path = |name: &str| files::get_skill_path(&root.join("skills"), name);
    tree.get_names().iter().try_for_each(|name| files::append_text(&get_skill_path(name), CONDITION))?;

    // Returns the number of `SKILL.md` files, or with `suffix` empty of all files, that each target wrote.
    let run_build = |suffix: &str| -> Result<(_, Vec<usize>)> {
        let mut output = process::run_command(bench.create_sklink_command(tree, &["build"]).current_dir(&root))?;
        let count_files = |target: &TargetReport| target.written.iter().filter(|path| path.ends_with(suffix)).count();
        Ok((output.sample, output.parse_json::<BuildReport>()?.targets.iter().map(count_files).collect()))
    };
    let run_cold_build = |target_count: usize| {
        ["dist", ".sklink"].iter().try_for_each(|name| files::remove_directory(&root.join(name)))?;
        files::write_file(&root.join("sklink.toml"), TARGET_TABLES[..target_count].concat())?;
        let (sample, counts) = run_build("/SKILL.md")?;
        // A skill may contain further `SKILL.md` files, as samples.
        let has_all_skills = counts.len() == target_count && counts.iter().all(|&count| count >= tree.count_skills());
        ensure!(has_all_skills, "the targets wrote {counts:?} skills");
        Ok(sample)
    };
    let mut rows = bench.run_cases(vec![
        BenchmarkCase::new(ONE_TARGET, SKLINK, || run_cold_build(1)),
        BenchmarkCase::new(THREE_TARGETS, SKLINK, || run_cold_build(3))
            .with_baseline(ONE_TARGET, SKLINK)
            .with_target(MAX_TIME_RATIO),
    ])?;
    rows[1].memory_target = Some((rows[1].peak_bytes as f64 / rows[0].peak_bytes as f64, MAX_MEMORY_RATIO));

    run_cold_build(3)?;
    let run_edited_build = || {
        let path = get_skill_path(tree.get_last_name());
        files::write_file(
            &path,
            files::read_file(&path)?.replace("subagent, at revision ", "subagent, at revision 1"),
        )?;
        let (sample, counts) = run_build("")?;
        ensure!(counts == [1, 0, 0], "an edit inside one condition wrote {counts:?} files");
        Ok(sample)
    };
    rows.extend(bench.run_cases(vec![BenchmarkCase::new(EDITED, SKLINK, run_edited_build)])?);
    files::remove_directory(&root)?;
    Ok(rows)
}
