//! Benchmarks `sklink drift`: without history against jscpd, and with history against `git log --raw`.

use std::cell::{Cell, RefCell};
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::bench::process::Sample;
use crate::bench::runner::{Bench, BenchmarkCase, Row, SKLINK};
use crate::bench::tree::{Source, Tree};
use crate::bench::{files, process};
use crate::lsp_client::LspClient;

const SNAPSHOT: [&str; 3] = ["drift", "--no-history", "--all"];
const JSCPD: &str = "jscpd";
const GIT_LOG: &str = "git log --raw";
const HISTORY_SKILLS: usize = 130;
/// One skill in this many keeps the first text of the shared rule.
const COPY_INTERVAL: usize = 10;

#[derive(Deserialize)]
struct DriftReport {
    findings: Vec<IgnoredAny>,
}

fn run_drift(bench: &Bench, tree: &Tree, args: &[&str], min_findings: usize) -> Result<Sample> {
    let mut process_output = process::run_with_exit_codes(&mut bench.create_sklink_command(tree, args), &[0, 1])?;
    let finding_count = process_output.parse_json::<DriftReport>()?.findings.len();
    ensure!(finding_count >= min_findings, "found {finding_count} of {min_findings} generated copies");
    Ok(process_output.sample)
}

pub(super) fn measure_drift(bench: &Bench, tree: &Tree) -> Result<Vec<Row>> {
    const JOB: &str = "drift --no-history --all, no cache";
    let cold = || tree.remove_build_outputs().and_then(|()| run_drift(bench, tree, &SNAPSHOT, 0));
    let mut cases = vec![BenchmarkCase::new(JOB, SKLINK, cold).with_baseline(JOB, JSCPD).with_target(0.25)];
    cases.extend(create_jscpd_case(bench, tree, JOB)?);
    bench.run_cases(cases)
}

pub(super) fn measure_duplicates(bench: &Bench, tree: &Tree) -> Result<Vec<Row>> {
    const JOB: &str = "duplicates";
    let run = || Ok(process::run_command(&mut bench.create_sklink_command(tree, &[JOB]))?.sample);
    let mut cases = vec![BenchmarkCase::new(JOB, SKLINK, run).with_baseline(JOB, JSCPD).with_target(0.2)];
    cases.extend(create_jscpd_case(bench, tree, JOB)?);
    bench.run_cases(cases)
}

/// jscpd reads only the Markdown files.
fn create_jscpd_case<'a>(bench: &Bench, tree: &'a Tree, job: &'a str) -> Result<Option<BenchmarkCase<'a>>> {
    let Some(peers) = &bench.peers else { return Ok(None) };
    let (jscpd, args) = (peers.install_npm_package("jscpd@5.4.2", JSCPD)?, ["skills", "-p", "**/*.md", "-r", "silent"]);
    let run = move || Ok(process::run_command(jscpd.create_command(&tree.get_root()).args(args))?.sample);
    Ok(Some(BenchmarkCase::new(job, JSCPD, run)))
}

pub(super) fn measure_shapes(bench: &Bench) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for (label, commits) in [("2,000", 2_000), ("20,000", 20_000)] {
        let tree = Tree::new(&Source::Generated, HISTORY_SKILLS)?;
        write_history(&tree, commits)?;
        let (first, next) = (
            format!("drift, {label} commits, first run"),
            format!("drift, {label} commits, next run, nothing changed"),
        );
        let run = || run_drift(bench, &tree, &["drift"], HISTORY_SKILLS / COPY_INTERVAL - 1);
        let log = || Ok(process::run_command(create_git_command(&tree.get_root()).args(["log", "--raw"]))?.sample);
        let (edited, file) =
            (format!("drift, {label} commits, after an edit"), tree.get_root().join(&list_skill_files(&tree)?[1]));
        let cold = || tree.remove_build_outputs().and_then(|()| run());
        let edit_and_run = || files::append_text(&file, "\nOne more line.\n").and_then(|()| run());
        let cases = vec![
            BenchmarkCase::new(&first, SKLINK, cold).with_baseline(&first, GIT_LOG).with_target(3.0),
            BenchmarkCase::new(&next, SKLINK, run).with_baseline(&first, SKLINK).with_target(0.1),
            BenchmarkCase::new(&edited, SKLINK, edit_and_run).with_baseline(&first, SKLINK),
            BenchmarkCase::new(&first, GIT_LOG, log),
        ];
        rows.extend(bench.run_cases(cases)?);
        rows.extend(measure_since(bench, &tree, label, &file)?);
    }

    let similar_tree = Tree::new(&Source::SingleFiles { bytes: 500 }, 10_000)?;
    for (index, skill) in list_skill_files(&similar_tree)?.iter().enumerate() {
        files::append_text(&similar_tree.get_root().join(skill), &format_rule(100_000 + index))?;
    }
    let all = || run_drift(bench, &similar_tree, &SNAPSHOT, 9_000);
    rows.extend(bench.run_cases(vec![BenchmarkCase::new("drift, 10,000 near-identical passages", SKLINK, all)])?);
    Ok(rows)
}

/// From a save that leaves one copy behind to the editor's diagnostics, and to its drift finding.
pub(super) fn measure_editor(bench: &Bench) -> Result<Vec<Row>> {
    const DIAGNOSTICS: &str = "lsp, 10,000 skills, save to diagnostics";
    let tree = Tree::new(&Source::SingleFiles { bytes: 2_000 }, 10_000)?;
    let files: Vec<_> = list_skill_files(&tree)?.iter().map(|path| tree.get_root().join(path)).collect();
    let rule = "\nKeep each upload below 100000 KiB, and split a larger archive into parts before you send it.\n";
    files[1..3].iter().try_for_each(|file| files::append_text(file, rule))?;
    write_history(&tree, 2_000)?;

    let (text, limit) = (files::read_file(&files[1])?, Cell::new(900_000));
    let client = RefCell::new(LspClient::start_server(&bench.binary, &tree.get_root(), &files[2])?);
    let save = |includes_drift: bool| {
        let (mut client, limit) = (client.borrow_mut(), limit.replace(limit.get() + 1));
        let edited_text = text.replace("100000 KiB", &format!("{limit} KiB"));
        let start = Instant::now();
        files::write_file(&files[1], format!("{edited_text}\n```link\ncall: missing-{limit}\n```\n"))?;
        client.wait_for_publication(&format!("`missing-{limit}`"))?;
        let diagnostics_time = start.elapsed();
        client.wait_for_publication(&format!("{limit} KiB"))?;
        Ok(Sample { wall_time: if includes_drift { start.elapsed() } else { diagnostics_time }, peak_bytes: 0 })
    };
    let drift = BenchmarkCase::new("lsp, 10,000 skills, save to drift findings", SKLINK, || save(true));
    let diagnostics = BenchmarkCase::new(DIAGNOSTICS, SKLINK, || save(false));
    let mut rows = bench.run_cases(vec![diagnostics, drift.with_baseline(DIAGNOSTICS, SKLINK).with_target(3.0)])?;
    let peak_bytes = client.into_inner().stop_server()?;
    rows.iter_mut().for_each(|row| row.peak_bytes = peak_bytes);
    Ok(rows)
}

/// A pre-commit hook's run after an edit of `file`, against a build with nothing to do.
fn measure_since(bench: &Bench, tree: &Tree, label: &str, file: &Path) -> Result<Vec<Row>> {
    let [since_job, build_job] =
        ["drift --since HEAD", "build, no change"].map(|job| format!("{job}, {label} commits"));
    files::append_text(file, "\nA line that is not committed.\n")?;
    let run_since = || run_drift(bench, tree, &["drift", "--since", "HEAD"], 0);
    let run_build = || Ok(process::run_command(&mut bench.create_sklink_command(tree, &["build"]))?.sample);
    bench.run_cases(vec![
        BenchmarkCase::new(&since_job, SKLINK, run_since).with_baseline(&build_job, SKLINK).with_target(2.0),
        BenchmarkCase::new(&build_job, SKLINK, run_build),
    ])
}

fn format_rule(limit: usize) -> String {
    format!(
        "\n## Limits\n\nBefore a heavy job, confirm that {limit} MiB of memory is free, and queue it when memory is short.\n"
    )
}

fn list_skill_files(tree: &Tree) -> Result<Vec<String>> {
    let path =
        |entry: std::io::Result<std::fs::DirEntry>| Ok(format!("skills/{}/SKILL.md", entry?.file_name().display()));
    let mut paths = std::fs::read_dir(tree.get_skills_directory())?.map(path).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

/// Each commit changes a word in one skill. The one in the middle changes a rule that other skills keep a copy of.
fn write_history(tree: &Tree, commits: usize) -> Result<()> {
    let (root, paths) = (tree.get_root(), list_skill_files(tree)?);
    paths
        .iter()
        .step_by(COPY_INTERVAL)
        .try_for_each(|path| files::append_text(&root.join(path), &format_rule(3000)))?;
    for step in [&["init", "-q", "-b", "main"][..], &["add", "-A"], &["commit", "-qm", "Add skills"]] {
        process::run_command(create_git_command(&root).args(step))?;
    }
    let mut texts = paths.iter().map(|path| files::read_file(&root.join(path))).collect::<Result<Vec<_>>>()?;
    // Streamed, because the harness's peak memory counts towards each child process.
    let script = tree.get_scratch_path("history");
    let (mut random, mut stream) = (fastrand::Rng::with_seed(1), BufWriter::new(File::create(&script)?));
    let now = std::time::UNIX_EPOCH.elapsed()?.as_secs() as usize;
    for number in 1..commits {
        let skill = if number == commits / 2 { 0 } else { random.usize(..paths.len()) };
        let text = &mut texts[skill];
        if number == commits / 2 {
            *text = text.replace(&format_rule(3000), &format_rule(4000));
        } else {
            let body = text.find("\n#").unwrap_or(0)..text.rfind("\n## Limits").unwrap_or(text.len());
            let words = text[body.clone()].match_indices(" the ").map(|(at, _)| body.start + at);
            let at = random.choice(words.collect::<Vec<_>>()).unwrap_or(body.end);
            text.insert_str(at, &format!(" v{number}"));
        }
        let parent = if number == 1 { "from refs/heads/main^0\n" } else { "" };
        let (time, path, length) = (now + number, &paths[skill], text.len());
        write!(stream, "commit refs/heads/main\ncommitter bench <> {time} +0000\ndata 4\nEdit\n{parent}")?;
        write!(stream, "M 100644 inline {path}\ndata {length}\n{text}\n")?;
    }
    stream.flush()?;
    let imported = create_git_command(&root).args(["fast-import", "--quiet"]).stdin(File::open(&script)?).status()?;
    ensure!(imported.success(), "git fast-import failed");
    // Packed as a clone would be.
    process::run_command(create_git_command(&root).args(["repack", "-adfq"]))?;
    process::run_command(create_git_command(&root).args(["reset", "-q", "--hard"])).map(drop)
}

fn create_git_command(root: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(root).args(["-c", "user.name=bench", "-c", "user.email=bench@example.org"]);
    command
}
