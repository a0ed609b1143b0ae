//! `cargo xtask`. It compiles only the program that the task needs.

use std::process::ExitCode;

const USAGE: &str = "\
Usage: cargo xtask TASK [ARGUMENT]...

Tasks:
  build    Compile this repository's skills/ and catalogs/ into dist/skills
  watch    Build, then rebuild on every change
  drift    Find drift in this repository's skills
  imports  Reject upward imports between crates, and import cycles between files
  bench    Benchmark sklink against file system baselines and peer tools
  stress   Check for data loss after kills, event overflows and resource limits

`cargo xtask TASK --help` lists the arguments of a task.";

fn main() -> std::io::Result<ExitCode> {
    let args = Vec::from_iter(std::env::args_os().skip(1));
    let cargo_args: &[&str] = match args.first().and_then(|task| task.to_str()) {
        Some("build" | "watch" | "drift") => &["--package", "sklink", "--no-default-features", "--profile", "minimal"],
        Some("imports" | "bench" | "stress") => &["--package", "xtask-tools", "--quiet"],
        Some("help" | "--help" | "-h") => {
            println!("{USAGE}");
            return Ok(ExitCode::SUCCESS);
        }
        _ => {
            eprintln!("{USAGE}");
            return Ok(ExitCode::from(2));
        }
    };
    let status = xtask::create_cargo_command().arg("run").args(cargo_args).arg("--").args(args).status()?;
    Ok(status.code().and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from))
}
