//! Other tools that copy skills into an agent's directory. They pass link blocks through as text.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::bench::files;
use crate::bench::peers::{Peer, Peers};
use crate::bench::process::{self, Sample};
use crate::bench::runner::Bench;
use crate::bench::tree::Tree;

/// A copy of the tree, laid out as one peer expects it.
pub(super) struct PeerProject {
    pub(super) name: &'static str,
    program: Peer,
    args: &'static str,
    root: PathBuf,
}

impl PeerProject {
    pub(super) fn create_all(bench: &Bench, tree: &Tree) -> Result<Vec<Self>> {
        let Some(peers) = &bench.peers else { return Ok(Vec::new()) };
        Ok(vec![Self::create_ruler(peers, tree)?, Self::create_rulesync(peers, tree)?])
    }

    fn create_ruler(peers: &Peers, tree: &Tree) -> Result<Self> {
        let args = "apply --agents claude --no-mcp --no-gitignore --no-backup --local-only";
        Self::new("ruler", peers.install_npm_package("@intellectronica/ruler@0.3.44", "ruler")?, args, tree)
    }

    pub(super) fn create_rulesync(peers: &Peers, tree: &Tree) -> Result<Self> {
        Self::new(
            "rulesync",
            peers.install_npm_package("rulesync@17.0.0", "rulesync")?,
            "generate -t claudecode -f skills",
            tree,
        )
    }

    fn new(name: &'static str, program: Peer, args: &'static str, tree: &Tree) -> Result<Self> {
        let project = Self { name, program, args, root: tree.get_scratch_path(name) };
        files::remove_directory(&project.root)?;
        files::copy_directory(&tree.get_skills_directory(), &project.get_skills_directory())?;
        Ok(project)
    }

    pub(super) fn get_skills_directory(&self) -> PathBuf {
        self.root.join(format!(".{}/skills", self.name))
    }

    pub(super) fn get_output_directory(&self) -> PathBuf {
        self.root.join(".claude/skills")
    }

    pub(super) fn create_command(&self) -> Command {
        let mut command = self.program.create_command(&self.root);
        command.args(self.args.split(' '));
        command
    }

    pub(super) fn run_build(&self, tree: &Tree) -> Result<Sample> {
        let sample = process::run_command(&mut self.create_command())?.sample;
        tree.ensure_skills_exist(&self.get_output_directory())?;
        Ok(sample)
    }

    pub(super) fn run_cold_build(&self, tree: &Tree) -> Result<Sample> {
        files::remove_directory(&self.get_output_directory())?;
        self.run_build(tree)
    }
}
