//! The benchmark must never report a time for work that was not done.
#![cfg(unix)]

mod imports;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

#[test]
fn benchmark_fails_when_result_is_invalid() {
    let cases = [
        ("build", "echo 'out of disk' >&2; exit 1", "out of disk"),
        ("build", r#"echo '{"compiled": []}'"#, "compiled 0 of 1 skills"),
        ("build", r#"echo '{"compiled": ["a"]}'"#, "is missing from"),
        ("check", "echo done", "unexpected output"),
        ("serve", r#"read line; echo '{"id": 1, "error": {}}'"#, "`initialize` failed"),
        ("watch", "exit 0", "the process ended"),
        ("watch", "mkdir dist; cp -r skills dist; echo '{}'", "the process ended"),
    ];
    let directory = tempfile::tempdir().unwrap();
    let binary = directory.path().join("broken");
    for (area, script, cause) in cases {
        fs::write(&binary, format!("#!/bin/sh\n{script}\n")).unwrap();
        fs::set_permissions(&binary, fs::Permissions::from_mode(0o755)).unwrap();
        let output = Command::new(env!("CARGO_BIN_EXE_xtask-tools"))
            .args(["bench", "--skills", "1", "--runs", "1", "--only", area, "--binary"])
            .arg(&binary)
            .output()
            .unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && stderr.contains(cause), "{script}: {stderr}");
        assert!(!String::from_utf8_lossy(&output.stdout).contains("| sklink |"), "{script} was timed");
    }
}
