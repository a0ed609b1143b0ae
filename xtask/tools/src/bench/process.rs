//! Runs and measures child processes. A failed process yields an error instead of a sample.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use serde::de::DeserializeOwned;
use wait4::Wait4;

/// The maximum time to wait for output from a running process.
pub(super) const TIMEOUT: Duration = Duration::from_secs(300);

#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub(super) wall_time: Duration,
    pub(super) peak_bytes: u64,
}

pub(super) struct ProcessOutput {
    pub(super) sample: Sample,
    stdout: File,
}

impl ProcessOutput {
    /// Declare only the required fields in `T`: a child's peak memory includes this process's memory at the fork.
    pub(super) fn parse_json<T: DeserializeOwned>(&mut self) -> Result<T> {
        self.stdout.rewind()?;
        serde_json::from_reader(BufReader::new(&self.stdout))
            .with_context(|| format!("unexpected output:\n{}", read_log_tail(&self.stdout)))
    }
}

pub(super) fn run_command(command: &mut Command) -> Result<ProcessOutput> {
    run_with_exit_codes(command, &[0])
}

/// For tools that report findings through their exit code. The caller must check their output.
pub(super) fn run_with_exit_codes(command: &mut Command, exit_codes: &[i32]) -> Result<ProcessOutput> {
    // Files instead of pipes, so that the child never blocks on a write.
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    command.stdin(Stdio::null()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    let start = Instant::now();
    let usage = spawn_process(command)?.wait4()?;
    let sample = Sample { wall_time: start.elapsed(), peak_bytes: usage.rusage.maxrss };
    let allowed = usage.status.code().is_some_and(|code| exit_codes.contains(&code));
    ensure!(allowed, "{command:?} ended with {}\n{}\n{}", usage.status, read_log_tail(&stdout), read_log_tail(&stderr));
    Ok(ProcessOutput { sample, stdout })
}

/// A process that keeps running between samples, and is killed when dropped.
pub(super) struct Daemon {
    child: Option<Child>,
    lines: Receiver<String>,
    stderr: File,
}

impl Daemon {
    pub(super) fn from_command(command: &mut Command) -> Result<Self> {
        let stderr = tempfile::tempfile()?;
        let mut child =
            spawn_process(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(stderr.try_clone()?))?;
        let stdout = BufReader::new(child.stdout.take().context("no pipe from the child")?);
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Ok(Self { child: Some(child), lines, stderr })
    }

    pub(super) fn send_line(&mut self, line: &str) -> Result<()> {
        let input = self.child.as_mut().and_then(|child| child.stdin.as_mut()).context("no pipe to the child")?;
        Ok(input.write_all(format!("{line}\n").as_bytes())?)
    }

    pub(super) fn read_line(&self) -> Result<String> {
        self.read_line_with_timeout(TIMEOUT)?
            .with_context(|| format!("timed out waiting for output\n{}", read_log_tail(&self.stderr)))
    }

    /// Returns `None` if the process is running but prints no line within `timeout`.
    pub(super) fn read_line_with_timeout(&self, timeout: Duration) -> Result<Option<String>> {
        match self.lines.recv_timeout(timeout) {
            Ok(line) => Ok(Some(line)),
            Err(mpsc::RecvTimeoutError::Timeout) => Ok(None),
            Err(mpsc::RecvTimeoutError::Disconnected) => {
                Err(anyhow!("the process ended\n{}", read_log_tail(&self.stderr)))
            }
        }
    }

    /// Kills the process and returns its peak memory in bytes.
    pub(super) fn stop_process(mut self) -> Result<u64> {
        let mut child = self.child.take().context("already stopped")?;
        child.kill()?;
        Ok(child.wait4()?.rusage.maxrss)
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        if let Some(mut child) = self.child.take() {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}

fn spawn_process(command: &mut Command) -> Result<Child> {
    command.spawn().with_context(|| format!("cannot start {}", command.get_program().display()))
}

/// Returns the last 2,000 bytes of `log`, for an error message.
fn read_log_tail(mut log: &File) -> String {
    let mut bytes = Vec::new();
    let _ =
        log.seek(SeekFrom::End(-2_000)).map(drop).or_else(|_| log.rewind()).and_then(|()| log.read_to_end(&mut bytes));
    String::from_utf8_lossy(&bytes).into_owned()
}
