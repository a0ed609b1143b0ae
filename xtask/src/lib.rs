//! Runs cargo on this repository.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

/// Cargo's value at run time comes first, since checkouts may share one compiled xtask.
pub fn get_workspace_root() -> PathBuf {
    let package = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap_or(env!("CARGO_MANIFEST_DIR").into()));
    let xtask = package.ancestors().find(|directory| directory.ends_with("xtask"));
    xtask.and_then(|directory| directory.parent()).expect("the package is under xtask/").to_owned()
}

pub fn create_cargo_command() -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    command.current_dir(get_workspace_root());
    // These describe xtask. Build scripts that watch them would compile their crates again.
    let is_own =
        |name: &OsString| ["CARGO_PKG_", "CARGO_MANIFEST_"].iter().any(|own| name.to_string_lossy().starts_with(own));
    for (name, _) in env::vars_os().filter(|(name, _)| is_own(name)) {
        command.env_remove(name);
    }
    command
}
