//! Inputs that invite quadratic work, each timed at one size and at ten times that size.

use std::fs::File;
use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::serve;
use crate::bench::files;
use crate::bench::process::{self, Sample};
use crate::bench::runner::{Bench, BenchmarkCase, DEFAULT_GROWTH_LIMIT, Row, SKLINK};
use crate::bench::tree::{Source, Tree};

struct Shape {
    /// What the size counts.
    unit: &'static str,
    small_size: usize,
    write_input: fn(&Path, usize) -> Result<()>,
    jobs: &'static [Job],
}

/// A name, and a function that measures one run on an input of the given size and verifies its result.
type Job = (&'static str, fn(&Bench, &Tree, usize) -> Result<Sample>);

const SHAPES: &[Shape] = &[
    Shape {
        unit: "front matter lines to repair",
        small_size: 200,
        write_input: write_unquoted_colons,
        jobs: &[("check", |bench, tree, _| run_and_count(bench, tree, &["check"], "diagnostics", 1))],
    },
    Shape {
        unit: "includes of missing names",
        small_size: 200,
        write_input: write_missing_includes,
        jobs: &[("check", |bench, tree, size| run_and_count(bench, tree, &["check"], "diagnostics", size))],
    },
    Shape {
        unit: "MB of a text resource",
        small_size: 1,
        write_input: write_large_resource,
        jobs: &[("serve, all pages", |bench, tree, size| {
            serve::measure_paging(bench, tree, "subject", "large.txt", size * 1_000_000)
        })],
    },
    Shape {
        unit: "includes of one file's sections",
        small_size: 500,
        write_input: write_section_includes,
        jobs: &[("build", |bench, tree, _| run_and_count(bench, tree, &["build"], "written", 2))],
    },
    Shape {
        unit: "list items, 92% in two skills",
        small_size: 200,
        write_input: write_shared_list,
        jobs: &[("extract --all", |bench, tree, _| {
            run_and_count(bench, tree, &["extract", "--all", "--dry-run"], "planned", 2)
        })],
    },
    Shape {
        unit: "skills with one name",
        small_size: 500,
        write_input: write_plugins,
        jobs: &[
            ("graph", |bench, tree, size| run_and_count(bench, tree, &["graph"], "nodes", size)),
            ("why", |bench, tree, _| run_and_count(bench, tree, &["why", "plugin-0:setup"], "dependents", 0)),
            ("stats", |bench, tree, size| run_and_count(bench, tree, &["stats"], "skills", size)),
            ("report", measure_report),
        ],
    },
    Shape {
        unit: "MB of SKILL.md, to reject",
        small_size: 400,
        write_input: write_oversized_skill,
        jobs: &[("build", |bench, tree, _| run_and_count(bench, tree, &["build"], "diagnostics", 1))],
    },
];

pub(super) fn measure_growth(bench: &Bench) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for &Shape { unit, small_size, write_input, jobs } in SHAPES {
        let create_tree = |size| -> Result<Tree> {
            let tree = Tree::new(&Source::SingleFiles { bytes: 500 }, 1)?;
            write_input(&tree.get_root(), size).map(|()| tree)
        };
        let large_size = 10 * small_size;
        let (small_tree, large_tree) = (create_tree(small_size)?, create_tree(large_size)?);
        for (name, measure) in jobs {
            let [small_job, large_job] = [small_size, large_size].map(|size| format!("{name}, {size} {unit}"));
            rows.extend(bench.run_cases(vec![
                BenchmarkCase::new(&small_job, SKLINK, || measure(bench, &small_tree, small_size)),
                BenchmarkCase::new(&large_job, SKLINK, || measure(bench, &large_tree, large_size))
                    .with_baseline(&small_job, SKLINK)
                    .with_target(DEFAULT_GROWTH_LIMIT),
            ])?);
        }
    }
    Ok(rows)
}

/// Runs a command without a cache, and verifies that the array `field` of its JSON has at least `min_length` items.
fn run_and_count(bench: &Bench, tree: &Tree, args: &[&str], field: &str, min_length: usize) -> Result<Sample> {
    tree.remove_build_outputs()?;
    let mut output = process::run_with_exit_codes(&mut bench.create_sklink_command(tree, args), &[0, 1])?;
    let length = output.parse_json::<Value>()?[field].as_array().map(Vec::len);
    ensure!(length >= Some(min_length), "expected at least {min_length} items in `{field}`, found {length:?}");
    Ok(output.sample)
}

fn measure_report(bench: &Bench, tree: &Tree, size: usize) -> Result<Sample> {
    tree.remove_build_outputs()?;
    let (mut command, page) = (std::process::Command::new(&bench.binary), tree.get_scratch_path("report.html"));
    let output = process::run_command(command.current_dir(tree.get_root()).args(["report", "--out"]).arg(&page))?;
    ensure!(files::read_file(&page)?.contains(&format!("plugin-{}:setup", size - 1)), "the report lacks a skill");
    Ok(output.sample)
}

/// Writes the skill `name` under `root`. `fields` are further lines of front matter.
fn write_skill(root: &Path, name: &str, fields: &str, body: &str) -> Result<()> {
    let text = format!("---\nname: {name}\ndescription: Does {name}. Use when asked.\n{fields}---\n\n{body}\n");
    files::write_file(&root.join(format!("skills/{name}/SKILL.md")), text)
}

fn concatenate_items(count: usize, format_item: impl Fn(usize) -> String) -> String {
    (0..count).map(format_item).collect()
}

fn write_unquoted_colons(root: &Path, size: usize) -> Result<()> {
    write_skill(root, "subject", &concatenate_items(size, |index| format!("key{index}: a: b\n")), "Body.")
}

fn write_missing_includes(root: &Path, size: usize) -> Result<()> {
    let format_block = |index| format!("```link\ninclude: missing-{index}\n```");
    (0..size).try_for_each(|index| write_skill(root, &format!("subject-{index}"), "", &format_block(index)))
}

fn write_large_resource(root: &Path, size: usize) -> Result<()> {
    write_skill(root, "subject", "", "See [the data](large.txt).")?;
    let text = concatenate_items(size * 10_000, |index| format!("{index:099}\n"));
    files::write_file(&root.join("skills/subject/large.txt"), text)
}

fn write_section_includes(root: &Path, size: usize) -> Result<()> {
    write_skill(root, "rules", "", &concatenate_items(size, |index| format!("## Rule {index}\n\nText {index}.\n\n")))?;
    let blocks = concatenate_items(size, |index| format!("```link\ninclude: rules\nsection: Rule {index}\n```\n\n"));
    write_skill(root, "subject", "", &blocks)
}

fn write_shared_list(root: &Path, size: usize) -> Result<()> {
    ["first", "second"].into_iter().try_for_each(|name| {
        let list = concatenate_items(size, |index| {
            let owner = if index % 12 == 0 { name } else { "shared" };
            format!(
                "- Before job {index} starts, confirm that the {owner} queue has {index} MiB free, or wait for it.\n"
            )
        });
        write_skill(root, name, "", &list)
    })
}

fn write_plugins(root: &Path, size: usize) -> Result<()> {
    files::write_file(&root.join("sklink.toml"), "layout = \"mirror\"\nsources = [\"plugins\"]\n")?;
    (0..size).try_for_each(|index| {
        write_skill(&root.join(format!("plugins/plugin-{index}")), "setup", "", &format!("Step {index}."))
    })
}

/// The file is sparse, so it takes no disk space.
fn write_oversized_skill(root: &Path, size: usize) -> Result<()> {
    write_skill(root, "subject", "", "Body.")?;
    Ok(File::options().write(true).open(root.join("skills/subject/SKILL.md"))?.set_len(size as u64 * 1_000_000)?)
}
