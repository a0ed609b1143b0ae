//! Kills each writing command at random times. No file may be lost or partially written, and the next run must recover.

use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};

use super::temp_project::{Files, TempProject};

const KILL_COUNT: usize = 200;
const SKILL_COUNT: usize = 60;

fn format_rule(size: u32) -> String {
    format!(
        "Before a heavy job starts, check that the machine has {size} MiB of free memory, and start the job through \
         the runner script, which takes the lock and gives it back when the job ends."
    )
}

/// Creates one catalog with the rule, and skills that each contain a copy of it.
fn create_project_with_copies(binary: &Path) -> Result<TempProject> {
    let project = TempProject::new(binary)?;
    set_rule(&project, 3000)?;
    for index in 0..SKILL_COUNT {
        project.write_skill(
            &format!("job-{index}"),
            &format!("# Job {index}\n\nStep {index}.\n\n{}\n\nDone with {index}.", format_rule(3000)),
        )?;
    }
    Ok(project)
}

fn set_rule(project: &TempProject, size: u32) -> Result<()> {
    project.write_file(
        "catalogs/jobs.md",
        format!("---\nname: jobs\ndescription: House rules.\n---\n\n## Memory\n\n{}\n", format_rule(size)),
    )
}

/// A build that adds, replaces and prunes.
pub(super) fn interrupt_build(binary: &Path) -> Result<String> {
    let project = TempProject::new(binary)?;
    let write = |range: std::ops::Range<usize>, revision: &str| {
        range.into_iter().try_for_each(|index| {
            project.write_skill(&format!("job-{index}"), &format!("Step {index}, {revision}.\n\n").repeat(200))?;
            project.write_file(format!("skills/job-{index}/assets/{revision}.txt"), revision.repeat(5_000))
        })
    };
    write(0..SKILL_COUNT, "old")?;
    project.run_sklink(&["build"])?;
    let old_sources = project.read_files("skills")?;
    std::fs::remove_dir_all(project.get_root().join("skills"))?;
    write(SKILL_COUNT / 3..SKILL_COUNT * 4 / 3, "new")?;
    let interrupted = kill_repeatedly(&project, &["build"])?;

    // The sources may change again before the next build, which must still recognize its output files.
    let (start, mut rng) = (project.read_files("")?, fastrand::Rng::with_seed(2));
    let reverted: Files =
        start.clone().into_iter().filter(|(path, _)| path.starts_with("dist")).chain(old_sources.clone()).collect();
    let duration = time_command(&project, &["build"])?;
    for round in 0..KILL_COUNT / 4 {
        project.restore_files(&start)?;
        kill_after_delay(&project, &["build"], duration.mul_f64(rng.f64()))?;
        project.restore_files(&project.read_files("dist")?.into_iter().chain(old_sources.clone()).collect())?;
        project.run_sklink(&["build"])?;
        ensure!(project.read_files("")? == reverted, "round {round}: the output does not match the reverted sources");
    }
    Ok(interrupted)
}

pub(super) fn interrupt_sync(binary: &Path) -> Result<String> {
    let project = create_project_with_copies(binary)?;
    project.run_sklink(&["extract", "--all"])?;
    set_rule(&project, 4000)?;
    kill_repeatedly(&project, &["sync"])
}

pub(super) fn interrupt_extract(binary: &Path) -> Result<String> {
    let project = create_project_with_copies(binary)?;
    std::fs::remove_dir_all(project.get_root().join("catalogs"))?;
    kill_repeatedly(&project, &["extract", "--all"])
}

pub(super) fn interrupt_fix(binary: &Path) -> Result<String> {
    let project = create_project_with_copies(binary)?;
    project.commit_all()?;
    set_rule(&project, 4000)?;
    project.commit_all()?;
    kill_repeatedly(&project, &["drift", "--fix"])
}

/// Restores the project's files before it returns.
fn kill_repeatedly(project: &TempProject, args: &[&str]) -> Result<String> {
    let before = project.read_files("")?;
    let mut duration = time_command(project, args)?;
    let after = project.read_files("")?;
    ensure!(before != after, "the command changed no file");
    let (mut rng, mut partial_count) = (fastrand::Rng::with_seed(1), 0);
    for round in 0..KILL_COUNT {
        project.restore_files(&before)?;
        kill_after_delay(project, args, duration.mul_f64(rng.f64()))?;
        let remaining = project.read_files("")?;
        for path in before.keys().chain(after.keys()) {
            let is_complete = [before.get(path), after.get(path)].contains(&remaining.get(path));
            ensure!(is_complete, "round {round}: {} is lost or partially written", path.display());
        }
        partial_count += usize::from(remaining != before && remaining != after);
        let recovery_duration = time_command(project, args)?;
        // Update the duration estimate as system load varies, so that kills still occur during the run.
        if remaining == before {
            duration = recovery_duration;
        } else if remaining == after {
            duration = duration.mul_f64(0.9);
        }
        let recovered = project.read_files("")?;
        let mismatch = after.keys().chain(recovered.keys()).find(|path| after.get(*path) != recovered.get(*path));
        ensure!(mismatch.is_none(), "round {round}: the next run did not recover {mismatch:?}");
    }
    project.restore_files(&before)?;
    ensure!(partial_count > 0, "no kill occurred while the command was writing");
    Ok(format!(
        "{KILL_COUNT} kills, {partial_count} of them while it was writing; nothing lost, and each next run recovered"
    ))
}

fn time_command(project: &TempProject, args: &[&str]) -> Result<std::time::Duration> {
    let start = Instant::now();
    project.run_sklink(args).map(|()| start.elapsed())
}

fn kill_after_delay(project: &TempProject, args: &[&str], delay: std::time::Duration) -> Result<()> {
    let mut child = project.create_command(args).spawn()?;
    std::thread::sleep(delay);
    child.kill()?;
    Ok(child.wait().map(drop)?)
}
