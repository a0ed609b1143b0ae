//! Command output. Results go to stdout, and everything else to stderr.

pub(crate) mod build;
pub(crate) mod drift;
pub(crate) mod omitted;
pub(crate) mod plan;
pub(crate) mod progress;
mod render;
pub(crate) mod why;
pub(crate) mod wire;

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use serde::Serialize;
use sklink_compiler::Diagnostic;

pub(crate) use self::render::{render_diagnostics, render_limited_diagnostics, sanitize_text};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    #[default]
    Human,
    Json,
}

static IS_STDOUT_CLOSED: AtomicBool = AtomicBool::new(false);

/// Prints `text`, stripping its ANSI styles unless color is enabled.
pub(crate) fn print_styled(text: &str) -> io::Result<()> {
    write_stdout(anstream::stdout().lock(), text.as_bytes())
}

/// Prints `bytes` unchanged.
pub(crate) fn print_raw(bytes: &[u8]) -> io::Result<()> {
    write_stdout(io::stdout().lock(), bytes)
}

/// Prints `diff`, unchanged if stdout is not a terminal, so that `git apply` accepts it.
pub(crate) fn print_diff(diff: &str) -> io::Result<()> {
    if io::IsTerminal::is_terminal(&io::stdout()) {
        print_styled(&sanitize_text(diff))
    } else {
        print_raw(diff.as_bytes())
    }
}

/// Prints one object on one line.
pub(crate) fn print_json(value: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(value)?;
    line.push(b'\n');
    print_raw(&line)
}

/// Returns `result`. If `is_json`, an error is also printed to stdout as one object.
pub(crate) fn report_json_error<T>(is_json: bool, result: anyhow::Result<T>) -> anyhow::Result<T> {
    if is_json && let Err(error) = &result {
        print_json(&serde_json::json!({ "error": format!("{error:#}") }))?;
    }
    result
}

/// A broken pipe, as from `head`, is not an error and does not change the exit status.
fn write_stdout(mut stdout: impl Write, bytes: &[u8]) -> io::Result<()> {
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => IS_STDOUT_CLOSED.store(true, Ordering::Relaxed),
        other => other?,
    }
    Ok(())
}

/// Whether the reader has closed stdout.
pub(crate) fn is_stdout_closed() -> bool {
    IS_STDOUT_CLOSED.load(Ordering::Relaxed)
}

/// Prints a line on stderr.
pub(crate) fn print_note(line: impl Display) {
    let _ = anstream::stderr().write_all(format!("{line}\n").as_bytes());
}

pub(crate) fn print_error(error: &anyhow::Error) {
    let style = anstyle::AnsiColor::Red.on_default().bold();
    print_note(format_args!("{style}error{style:#}: {}", sanitize_text(&format!("{error:#}"))));
}

/// `1 skill`, `2 skills`.
pub(crate) fn format_count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `1 error, 2 warnings`.
pub(crate) fn format_diagnostic_counts(diagnostics: &[Diagnostic]) -> String {
    let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
    format!("{}, {}", format_count(errors, "error"), format_count(diagnostics.len() - errors, "warning"))
}

/// Returns a sentence to append to a summary, or an empty string if `skill_count` is 0.
pub(crate) fn format_ignored_note(skill_count: usize) -> String {
    if skill_count == 0 {
        String::new()
    } else {
        format!(" Left out {} that git ignores.", format_count(skill_count, "skill"))
    }
}

/// `512 B`, `3.4 kB`, `2.1 MB`.
pub(crate) fn format_size(byte_count: usize) -> String {
    match byte_count {
        ..1_000 => format!("{byte_count} B"),
        1_000..999_950 => format!("{:.1} kB", byte_count as f64 / 1e3),
        _ => format!("{:.1} MB", byte_count as f64 / 1e6),
    }
}
