//! Shell mode: the model reads compiled skills and runs their scripts through one tool (feature `shell`).
//!
//! **This is no sandbox.** A command can do whatever the process can: read its environment, change any of its
//! files and use the network. A skill, or any text that the model reads, can make it do so. Use shell mode only with
//! skills you trust, in a container or machine that you can afford to lose.

mod compiled;
mod process;

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use serde_json::json;

use crate::tools::{Arguments, Tool, ToolSpec, Wording};
use crate::{Error, Listing};
pub use process::{Captured, Outcome};

/// Runs commands with `sh -c`, or `cmd /c` on Windows.
#[derive(Clone, Debug)]
pub struct Shell {
    /// The working directory of commands.
    pub directory: PathBuf,
    /// The timeout of a call that specifies none. 30 seconds.
    pub default_timeout: Duration,
    /// The maximum timeout that a call can request. 300 seconds.
    pub max_timeout: Duration,
    /// How much of the end of each output stream is kept. 10,000 bytes.
    pub max_output_bytes: usize,
}

impl Shell {
    /// The tool's name, unless a [`Wording`] changes it.
    pub const TOOL: &str = "run_shell_command";

    pub fn new(directory: impl Into<PathBuf>) -> Self {
        Self {
            directory: directory.into(),
            default_timeout: Duration::from_secs(30),
            max_timeout: Duration::from_secs(300),
            max_output_bytes: 10_000,
        }
    }

    /// Text for the system prompt: the `<available_skills>` listing of the compiled skills in the directory, with locations.
    pub fn instructions(&self) -> Result<String, Error> {
        let to_setup_error = |cause: &dyn fmt::Display| {
            Error::Setup(format!(
                "cannot list the skills in {}: {cause}; run `sklink build` first",
                self.directory.display()
            ))
        };
        let skills = compiled::list_compiled_skills(crate::project::to_utf8_path(&self.directory)?)
            .map_err(|error| to_setup_error(&error))?;
        let listing = Listing::xml(&skills, None, "");
        Ok(format!(
            "When a task fits one of these skills, read the file at its location first and follow it.\n{}",
            listing.text
        ))
    }

    /// Runs `command` until it has ended and closed its output, or until the limit ends it and its descendants.
    pub fn run(&self, command: &str, timeout: Option<Duration>) -> Result<Outcome, Error> {
        process::run_command(command, &self.directory, self.resolve_timeout(timeout), self.max_output_bytes).map_err(
            |error| Error::ToolFailed(format!("cannot run a command in {}: {error}", self.directory.display())),
        )
    }

    /// `run_shell_command(command, timeout_seconds?)`. A failure or a timeout is an error that holds the output.
    pub fn tool(self) -> Tool {
        self.create_tool(Wording::default())
    }

    /// [`Self::tool`] under other names or descriptions.
    pub fn worded_tool(self, wording: Wording) -> Result<Tool, Error> {
        wording.validate_overrides(&[self.create_default_spec()])?;
        Ok(self.create_tool(wording))
    }

    fn create_default_spec(&self) -> ToolSpec {
        let description = format!(
            "Runs a shell command in {}. To use a skill, read the SKILL.md at its location and follow it; its paths are relative to that file.",
            self.directory.display()
        );
        let timeout = format!(
            "The time limit: {} by default, at most {}.",
            self.default_timeout.as_secs(),
            self.max_timeout.as_secs()
        );
        ToolSpec::new(Self::TOOL, description)
            .required("command", json!({"type": "string", "description": "The command line."}))
            .optional("timeout_seconds", json!({"type": "integer", "minimum": 1, "description": timeout}))
    }

    fn create_tool(self, wording: Wording) -> Tool {
        let spec = wording.apply_overrides(self.create_default_spec());
        Tool::new(spec.clone(), move |arguments| {
            let arguments = Arguments::new(Self::TOOL, &spec, &wording, arguments)?;
            let timeout =
                arguments.get_positive_integer("timeout_seconds")?.map(|seconds| Duration::from_secs(seconds as u64));
            let outcome = self.run(arguments.get_required_string("command")?, timeout)?;
            let headline = match outcome.status {
                Some(status) if status.success() => return Ok(outcome.to_string()),
                Some(status) => format!("the command failed ({status})"),
                None => format!(
                    "the command and the processes it started were ended after {:?}; the longest limit is {:?}",
                    self.resolve_timeout(timeout),
                    self.max_timeout
                ),
            };
            Err(Error::ToolFailed(format!("{headline}\n{outcome}")).into())
        })
    }

    fn resolve_timeout(&self, requested: Option<Duration>) -> Duration {
        requested.unwrap_or(self.default_timeout).min(self.max_timeout)
    }
}

/// The output as the model reads it. It is not markup, so that a printed file stays as it is.
impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let streams = [("stdout", &self.stdout), ("stderr", &self.stderr)];
        let mut printed =
            streams.into_iter().filter(|(_, stream)| !stream.text.is_empty() || stream.cut_bytes > 0).peekable();
        if printed.peek().is_none() {
            return writeln!(f, "[no output]");
        }
        for (name, stream) in printed {
            match stream.cut_bytes {
                0 => writeln!(f, "[{name}]")?,
                cut => writeln!(
                    f,
                    "[{name}, cut: the first {cut} bytes are left out; narrow the command, or read the rest in parts]"
                )?,
            }
            writeln!(f, "{}", stream.text.trim_suffix('\n'))?;
        }
        Ok(())
    }
}
