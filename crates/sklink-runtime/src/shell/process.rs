//! Runs one command with a timeout and captures the tail of its output.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use process_wrap::std::{ChildWrapper, CommandWrap};
use rustc_hash::FxHashSet;
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

/// The exit status and output of a command.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// `None` if the command timed out.
    pub status: Option<ExitStatus>,
    pub stdout: Captured,
    pub stderr: Captured,
}

/// The end of one output stream.
#[derive(Clone, Debug)]
pub struct Captured {
    pub text: String,
    /// How many bytes came before `text`.
    pub cut_bytes: u64,
}

pub(super) fn run_command(
    command: &str,
    directory: &Path,
    timeout: Duration,
    max_output_bytes: usize,
) -> io::Result<Outcome> {
    let started = Instant::now();
    let get_remaining_time = || timeout.saturating_sub(started.elapsed());
    let mut child = spawn_shell(command, directory)?;
    let (open, closed) = mpsc::channel();
    let stdout = Tail::from_stream(child.stdout().take(), max_output_bytes, open.clone());
    let stderr = Tail::from_stream(child.stderr().take(), max_output_bytes, open);

    // The streams come first: until the shell is reaped, no other process can be given its id.
    let mut status = None;
    if wait_for_streams(&closed, get_remaining_time()) {
        while status.is_none() && !get_remaining_time().is_zero() {
            thread::sleep((started.elapsed() / 8).min(Duration::from_millis(20)));
            status = child.try_wait()?;
        }
    }
    if status.is_none() {
        kill_process_tree(Pid::from_u32(child.id()));
        // This fails only if the process has already exited.
        let _ = child.start_kill();
        child.wait()?;
        wait_for_streams(&closed, Duration::from_secs(1));
    }
    Ok(Outcome { status, stdout: stdout.to_captured(), stderr: stderr.to_captured() })
}

fn spawn_shell(line: &str, directory: &Path) -> io::Result<Box<dyn ChildWrapper>> {
    #[cfg(unix)]
    let (mut command, container) = {
        let mut command = Command::new("sh");
        command.arg("-c").arg(line);
        (command, process_wrap::std::ProcessSession)
    };
    #[cfg(windows)]
    let (mut command, container) = {
        let mut command = Command::new("cmd");
        std::os::windows::process::CommandExt::raw_arg(command.args(["/s", "/c"]), format!("\"{line}\""));
        (command, process_wrap::std::JobObject)
    };
    command.current_dir(directory).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    CommandWrap::from(command).wrap(container).spawn()
}

fn wait_for_streams(closed: &Receiver<()>, timeout: Duration) -> bool {
    closed.recv_timeout(timeout) == Err(RecvTimeoutError::Disconnected)
}

/// Kills the shell's session and every descendant. Killing the process group is insufficient: `timeout`, `setsid` and
/// job control all leave it.
fn kill_process_tree(shell: Pid) {
    const MAX_ROUNDS: usize = 16;
    let Ok(mut system) = System::new() else { return };
    let mut tree = FxHashSet::from_iter([shell]);
    // A process may fork between the scan and the signal, so repeat until a scan finds no new process.
    for _ in 0..MAX_ROUNDS {
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, ProcessRefreshKind::nothing().without_tasks());
        let known = tree.len();
        loop {
            let before = tree.len();
            for (&id, process) in system.processes() {
                if (cfg!(unix) && process.session_id() == Some(shell))
                    || process.parent().is_some_and(|parent| tree.contains(&parent))
                {
                    tree.insert(id);
                }
            }
            if tree.len() == before {
                break;
            }
        }
        for process in tree.iter().filter_map(|&id| system.process(id)) {
            process.kill();
        }
        if tree.len() == known {
            break;
        }
    }
}

/// The last bytes written, and a count of the others.
#[derive(Clone)]
struct Tail {
    limit: usize,
    state: Arc<Mutex<(VecDeque<u8>, u64)>>,
}

impl Tail {
    /// Reads `stream` on a thread, which drops `open` at its end.
    fn from_stream(stream: Option<impl Read + Send + 'static>, limit: usize, open: Sender<()>) -> Self {
        let tail = Self { limit, state: Arc::default() };
        let mut writer = tail.clone();
        thread::spawn(move || {
            let _ = stream.map(|mut stream| io::copy(&mut stream, &mut writer));
            drop(open);
        });
        tail
    }

    fn to_captured(&self) -> Captured {
        let (bytes, cut) = &mut *self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let bytes = bytes.make_contiguous();
        let partial_char_bytes =
            if *cut == 0 { 0 } else { bytes.iter().take(3).take_while(|&&byte| byte & 0xc0 == 0x80).count() };
        Captured {
            text: String::from_utf8_lossy(&bytes[partial_char_bytes..]).into_owned(),
            cut_bytes: *cut + partial_char_bytes as u64,
        }
    }
}

impl Write for Tail {
    fn write(&mut self, new: &[u8]) -> io::Result<usize> {
        // Once the reader is dropped, close the pipe so that a process that outlives the call does not keep this thread
        // alive.
        if Arc::strong_count(&self.state) == 1 {
            return Err(io::ErrorKind::BrokenPipe.into());
        }
        let (bytes, cut) = &mut *self.state.lock().unwrap_or_else(PoisonError::into_inner);
        bytes.extend(new);
        let excess = bytes.len().saturating_sub(self.limit);
        bytes.retain_back(self.limit);
        *cut += excess as u64;
        Ok(new.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
