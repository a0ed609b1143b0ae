//! Runs `sklink watch` with a high edit rate, an event queue overflow, and an exhausted watch limit.

use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::temp_project::{TempProject, ensure_constant_memory, get_resident_kib, run_checked};

const SKILL_COUNT: usize = 50;
const EDIT_COUNT: usize = 100_000;
const TIMEOUT: Duration = Duration::from_secs(60);

/// Killed when dropped.
struct ChildGuard(Child);

impl Drop for ChildGuard {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Each `revision` renames a section, so that no query key is reused.
fn write_pair(project: &TempProject, index: usize, revision: usize) -> Result<()> {
    project.write_skill(
        &format!("rules-{index}"),
        &format!("## Rule {revision}\n\n{}", format!("Take {revision}. ").repeat(100)),
    )?;
    project.write_skill(
        &format!("user-{index}"),
        &format!("```link\ninclude: rules-{index}\nsection: Rule {revision}\n```"),
    )
}

fn start_watch(binary: &Path, command: impl Fn(&TempProject) -> Command) -> Result<(TempProject, ChildGuard)> {
    let project = TempProject::new(binary)?;
    (0..SKILL_COUNT).try_for_each(|index| write_pair(&project, index, 0))?;
    let running = ChildGuard(command(&project).spawn()?);
    wait_for_fresh_output(&project).map(|()| (project, running))
}

/// Waits until the output equals a fresh build's.
fn wait_for_fresh_output(project: &TempProject) -> Result<()> {
    let (fresh, start) = (project.build_fresh_output()?, Instant::now());
    while !project.read_files("dist").is_ok_and(|files| files == fresh) {
        ensure!(start.elapsed() < TIMEOUT, "timed out waiting for the output to equal a fresh build");
        std::thread::sleep(Duration::from_millis(50));
    }
    Ok(())
}

pub(super) fn stress_edits(binary: &Path) -> Result<String> {
    let (project, running) = start_watch(binary, |project| project.create_command(&["watch"]))?;
    let (mut rng, mut memory) = (fastrand::Rng::with_seed(1), Vec::new());
    for revision in 1..=EDIT_COUNT / 2 {
        write_pair(&project, rng.usize(..SKILL_COUNT), revision)?;
        // An idle interval ends a batch.
        if revision % 10 == 0 {
            std::thread::sleep(Duration::from_millis(15));
        }
        if revision % (EDIT_COUNT / 20) == 0 {
            wait_for_fresh_output(&project)?;
            memory.push(get_resident_kib(running.0.id())?);
        }
    }
    ensure_constant_memory(&memory)?;
    Ok(format!("{EDIT_COUNT} edits; the output equals a fresh build; memory after each tenth, in KiB: {memory:?}"))
}

/// Linux queues 16,384 events by default.
pub(super) fn overflow_event_queue(binary: &Path) -> Result<String> {
    let (project, running) = start_watch(binary, |project| project.create_command(&["watch"]))?;
    let signal = |name: &str| run_checked(Command::new("kill").args([name, &running.0.id().to_string()]));
    signal("-STOP")?;
    (1..=20_000).try_for_each(|revision| write_pair(&project, revision % 2, revision))?;
    // These changes occur after the queue is full. One recreates a directory, which removes its watch without an event.
    std::fs::remove_dir_all(project.get_root().join("skills/rules-7"))?;
    write_pair(&project, 7, 1)?;
    write_pair(&project, SKILL_COUNT, 1)?;
    signal("-CONT")?;
    wait_for_fresh_output(&project)?;
    project.write_skill("rules-7", "## Rule 1\n\nEdited in the remade directory.")?;
    wait_for_fresh_output(&project)?;
    Ok("no change was lost in an overflow of the event queue".to_owned())
}

/// A user namespace has its own limit, so the system's limit is unchanged.
pub(super) fn exhaust_watch_limit(binary: &Path) -> Result<String> {
    let (project, _running) = start_watch(binary, |project| {
        let mut command = Command::new("unshare");
        let script = r#"echo 20 > /proc/sys/user/max_inotify_watches && exec "$0" watch 2> stderr.log"#;
        command.args(["--user", "--map-root-user", "sh", "-c", script]).arg(binary);
        command.current_dir(project.get_root()).stdout(Stdio::null());
        command
    })?;
    (0..=SKILL_COUNT).try_for_each(|index| write_pair(&project, index, 1))?;
    wait_for_fresh_output(&project)?;
    ensure!(
        std::fs::read_to_string(project.get_root().join("stderr.log"))?.contains("cannot watch"),
        "it never ran out of watches"
    );
    Ok("no change was lost with 20 watches for 100 directories".to_owned())
}
