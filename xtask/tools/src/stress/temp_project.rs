//! A temporary project, and commands that run in it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use walkdir::WalkDir;

/// File contents by project-relative path.
pub(super) type Files = BTreeMap<PathBuf, Vec<u8>>;

pub(super) struct TempProject {
    directory: tempfile::TempDir,
    binary: PathBuf,
}

impl TempProject {
    pub(super) fn new(binary: &Path) -> Result<Self> {
        Ok(Self { directory: tempfile::Builder::new().prefix("sklink-stress-").tempdir()?, binary: binary.to_owned() })
    }

    pub(super) fn get_root(&self) -> &Path {
        self.directory.path()
    }

    pub(super) fn write_file(&self, path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> Result<()> {
        let path = self.get_root().join(path);
        fs::create_dir_all(path.parent().unwrap_or(self.get_root()))?;
        Ok(fs::write(path, bytes)?)
    }

    pub(super) fn write_skill(&self, name: &str, body: &str) -> Result<()> {
        let text = format!("---\nname: {name}\ndescription: Does {name}. Use when asked for it.\n---\n\n{body}\n");
        self.write_file(format!("skills/{name}/SKILL.md"), text)
    }

    /// Reads every file under `directory`, except in `.git` and `.sklink`.
    pub(super) fn read_files(&self, directory: &str) -> Result<Files> {
        let mut files = Files::new();
        let walk = WalkDir::new(self.get_root().join(directory)).into_iter();
        for entry in walk.filter_entry(|entry| entry.file_name() != ".git" && entry.file_name() != ".sklink").flatten()
        {
            if entry.file_type().is_file() {
                files.insert(entry.path().strip_prefix(self.get_root())?.to_owned(), fs::read(entry.path())?);
            }
        }
        Ok(files)
    }

    /// Replaces the project's files with `files`.
    pub(super) fn restore_files(&self, files: &Files) -> Result<()> {
        let present = self.read_files("")?;
        for path in present.keys().filter(|path| !files.contains_key(*path)).map(|path| self.get_root().join(path)) {
            fs::remove_file(&path)?;
            path.ancestors().skip(1).take_while(|directory| fs::remove_dir(directory).is_ok()).for_each(drop);
        }
        files
            .iter()
            .filter(|(path, bytes)| present.get(*path) != Some(bytes))
            .try_for_each(|(path, bytes)| self.write_file(path, bytes))
    }

    pub(super) fn create_command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(&self.binary);
        command.current_dir(self.get_root()).args(args).stdout(Stdio::null()).stderr(Stdio::null());
        command
    }

    pub(super) fn run_sklink(&self, args: &[&str]) -> Result<()> {
        run_checked(&mut self.create_command(args))
    }

    pub(super) fn commit_all(&self) -> Result<()> {
        let identity = ["-c", "user.name=stress", "-c", "user.email=stress@example.org", "-c", "commit.gpgsign=false"];
        let git =
            |args: &[&str]| run_checked(Command::new("git").current_dir(self.get_root()).args(identity).args(args));
        [&["init", "-q"][..], &["add", "-A"], &["commit", "-qm", "Change"]].into_iter().try_for_each(git)
    }

    /// Returns the output of a cold build of the current sources.
    pub(super) fn build_fresh_output(&self) -> Result<Files> {
        let fresh = Self::new(&self.binary)?;
        fresh.restore_files(&self.read_files("skills")?)?;
        fresh.run_sklink(&["build"])?;
        fresh.read_files("dist")
    }
}

pub(super) fn run_checked(command: &mut Command) -> Result<()> {
    let output = command.stdout(Stdio::piped()).stderr(Stdio::piped()).output()?;
    let combined_output = [output.stdout, output.stderr].concat();
    ensure!(
        output.status.success(),
        "{command:?} ended with {}\n{}",
        output.status,
        String::from_utf8_lossy(&combined_output)
    );
    Ok(())
}

pub(super) fn get_resident_kib(process: u32) -> Result<u64> {
    let output = Command::new("ps").args(["-o", "rss=", "-p", &process.to_string()]).output()?;
    Ok(String::from_utf8_lossy(&output.stdout).trim().parse()?)
}

/// `memory` holds the samples of [`get_resident_kib`] over one run.
pub(super) fn ensure_constant_memory(memory: &[u64]) -> Result<()> {
    let (early, last) = (memory[..3].iter().max().unwrap_or(&0), memory[memory.len() - 1]);
    ensure!(last < early + early / 4, "memory grew, in KiB: {memory:?}");
    Ok(())
}
