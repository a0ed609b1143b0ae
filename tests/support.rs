//! Runs the binary on a project in a temporary directory.

use std::ops::Deref;
use std::process::{Command, Stdio};

use serde_json::Value;
use sklink_fixture::TestDirectory;
pub(crate) use sklink_fixture::{format_document, format_link};

/// Dereferences to [`TestDirectory`], which has the file and git operations.
pub(crate) struct TestProject(TestDirectory);

#[derive(Debug)]
pub(crate) struct CommandOutput {
    pub(crate) code: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Deref for TestProject {
    type Target = TestDirectory;

    fn deref(&self) -> &TestDirectory {
        &self.0
    }
}

impl TestProject {
    pub(crate) fn new() -> Self {
        Self(TestDirectory::default())
    }

    #[track_caller]
    pub(crate) fn from_fixture(text: &str) -> Self {
        Self(TestDirectory::from_fixture(text))
    }

    /// Creates a skill under `skills/` for each name and body.
    pub(crate) fn with_skills(skills: &[(&str, &str)]) -> Self {
        let tree = Self::new();
        skills.iter().for_each(|(name, body)| tree.write_skill(name, body));
        tree
    }

    /// Creates a command that runs the binary on this project, isolated from the user's git configuration.
    pub(crate) fn create_command(&self, args: &[&str]) -> Command {
        let mut command = self.create_isolated_command(env!("CARGO_BIN_EXE_sklink"));
        command.arg("-C").arg(self.get_root()).args(args).env_remove("CLICOLOR_FORCE").env_remove("SKLINK_LOG");
        command
    }

    pub(crate) fn run_command(&self, args: &[&str]) -> CommandOutput {
        let output = self.create_command(args).stdin(Stdio::null()).output().unwrap();
        let decode = |bytes| String::from_utf8(bytes).unwrap();
        CommandOutput {
            code: output.status.code().unwrap_or(-1),
            stdout: decode(output.stdout),
            stderr: decode(output.stderr),
        }
    }

    /// Runs `extract` with `options` and the id of every duplicate, and returns its JSON output. It may refuse copies.
    pub(crate) fn extract_by_ids(&self, options: &[&str]) -> Value {
        let reply = self.run_json(&["duplicates"], 0);
        let ids = reply["duplicates"].as_array().unwrap().iter().map(|duplicate| duplicate["id"].as_str().unwrap());
        let selection = Some(Vec::from_iter(ids)).filter(|ids| !ids.is_empty()).unwrap_or(vec!["--all"]);
        let output = self.run_command(&[&["extract", "--format", "json"], options, &selection].concat());
        serde_json::from_str(&output.stdout).unwrap()
    }

    /// Runs a command, asserts that it exits with `code`, and returns its JSON output.
    #[track_caller]
    pub(crate) fn run_json(&self, args: &[&str], code: i32) -> Value {
        let output = self.run_command(&[args, &["--format", "json"]].concat());
        assert_eq!(output.code, code, "{args:?}: {}{}", output.stdout, output.stderr);
        serde_json::from_str(&output.stdout).unwrap()
    }
}

/// The strings of a JSON array.
pub(crate) fn get_strings(array: &Value) -> Vec<&str> {
    array.as_array().unwrap().iter().map(|item| item.as_str().unwrap()).collect()
}

/// The codes of a reply's diagnostics.
pub(crate) fn get_codes(reply: &Value) -> Vec<&str> {
    reply["diagnostics"].as_array().unwrap().iter().map(|diagnostic| diagnostic["code"].as_str().unwrap()).collect()
}
