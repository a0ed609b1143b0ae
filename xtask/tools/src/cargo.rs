//! Builds sklink and reads package metadata through cargo.

use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use xtask::create_cargo_command;

/// Returns the JSON that describes the packages of the workspace at `root`.
pub(crate) fn read_metadata(root: &Path) -> Result<Vec<u8>> {
    let mut command = create_cargo_command();
    command.current_dir(root).args(["metadata", "--format-version=1", "--no-deps", "--offline"]);
    let output = command.stderr(Stdio::inherit()).output().context("cannot run cargo")?;
    ensure!(output.status.success(), "`cargo metadata` failed");
    Ok(output.stdout)
}

/// Returns `explicit_path` if given; otherwise builds the release binary.
pub(crate) fn resolve_binary(explicit_path: Option<&Path>) -> Result<PathBuf> {
    match explicit_path {
        Some(path) => path.canonicalize().with_context(|| format!("cannot find {}", path.display())),
        None => build_release_target(["--bin", "sklink"]),
    }
}

pub(crate) fn build_release_example(name: &str) -> Result<PathBuf> {
    build_release_target(["--example", name])
}

fn build_release_target(target: [&str; 2]) -> Result<PathBuf> {
    let output = create_cargo_command()
        .args(["build", "--release", "--message-format=json-render-diagnostics"])
        .args(target)
        .stderr(Stdio::inherit())
        .output()
        .context("cannot run cargo")?;
    ensure!(output.status.success(), "the release build failed");
    serde_json::Deserializer::from_slice(&output.stdout)
        .into_iter::<Value>()
        .find_map(|message| message.ok()?["executable"].as_str().map(PathBuf::from))
        .context("cargo reported no executable")
}
