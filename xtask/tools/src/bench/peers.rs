//! Installs other tools on first use, each at a pinned version in its own directory under target/.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::{files, process};

const NO_TELEMETRY: [(&str, &str); 4] = [
    ("AGNIX_TELEMETRY", "0"),
    ("DO_NOT_TRACK", "1"),
    ("FASTMCP_CHECK_FOR_UPDATES", "off"),
    ("NO_UPDATE_NOTIFIER", "1"),
];

pub(super) struct Peers {
    cache: PathBuf,
}

/// An installed program.
pub(super) struct Peer(PathBuf);

impl Peer {
    pub(super) fn create_command(&self, directory: &Path) -> Command {
        let mut command = Command::new(&self.0);
        command.current_dir(directory).envs(NO_TELEMETRY);
        command
    }
}

impl Peers {
    pub(super) fn new() -> Self {
        Self { cache: xtask::get_workspace_root().join("target/bench-peers") }
    }

    /// Installs `requirement`, such as `agnix==0.59.3`, in a virtual environment, and returns its executable `program`.
    pub(super) fn install_pip_package(&self, requirement: &str, program: &str) -> Result<Peer> {
        let directory = self.install_package(requirement, |directory| {
            process::run_command(Command::new("python3").args(["-m", "venv"]).arg(directory))?;
            process::run_command(Command::new(directory.join("bin/pip")).args(["install", requirement])).map(drop)
        })?;
        Ok(Peer(directory.join("bin").join(program)))
    }

    /// Installs the npm package `spec`, such as `rulesync@17.0.0`, and returns its executable `program`.
    pub(super) fn install_npm_package(&self, spec: &str, program: &str) -> Result<Peer> {
        let directory = self.install_package(spec, |directory| {
            let flags = ["--engine-strict", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix"];
            process::run_command(
                Command::new("npm").args(["install", spec]).args(flags).arg(directory).envs(NO_TELEMETRY),
            )
            .map(drop)
        })?;
        Ok(Peer(directory.join("node_modules/.bin").join(program)))
    }

    fn install_package(&self, spec: &str, install: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        let directory = self.cache.join(spec.replace(['/', '@', '='], "_"));
        // Written last, so that an interrupted installation starts over.
        let marker_path = directory.join("installed");
        if !marker_path.exists() {
            eprintln!("installing {spec}");
            files::remove_directory(&directory)?;
            install(&directory).with_context(|| format!("cannot install {spec}"))?;
            files::write_file(&marker_path, "")?;
        }
        Ok(directory)
    }
}
