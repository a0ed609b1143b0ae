//! `cargo xtask`, with `echo` in place of cargo.
#![cfg(unix)]

use std::process::Command;

fn run_xtask(cargo: &str, args: &[&str]) -> (Option<i32>, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_xtask")).env("CARGO", cargo).args(args).output().unwrap();
    (output.status.code(), String::from_utf8(output.stdout).unwrap())
}

#[test]
fn build_runs_sklink_without_default_features() {
    let expected = "run --package sklink --no-default-features --profile minimal -- build --check\n";
    assert_eq!(run_xtask("echo", &["build", "--check"]), (Some(0), expected.to_owned()));
}

#[test]
fn failed_and_unknown_tasks_exit_with_an_error() {
    assert_eq!(run_xtask("false", &["bench"]).0, Some(1));
    assert_eq!(run_xtask("echo", &["bild"]), (Some(2), String::new()));
}
