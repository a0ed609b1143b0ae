//! A project in a temporary directory.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::fixture::{Change, Entry, Fixture};
use crate::markdown::format_document;

/// Every method panics on an I/O error. The directory is deleted on drop.
pub struct TestDirectory {
    parent: tempfile::TempDir,
}

impl Default for TestDirectory {
    fn default() -> Self {
        let directory = Self { parent: tempfile::tempdir().unwrap() };
        fs::create_dir(directory.get_root()).unwrap();
        directory
    }
}

impl TestDirectory {
    #[track_caller]
    pub fn from_fixture(text: &str) -> Self {
        let directory = Self::default();
        directory.apply_fixture(&Fixture::parse(text));
        directory
    }

    /// Applies the changes and commits of `fixture` on top of the current files.
    pub fn apply_fixture(&self, fixture: &Fixture) {
        for commit in &fixture.commits {
            commit.changes.iter().for_each(|change| self.apply_change(change));
            self.commit_all(&commit.subject);
        }
        fixture.uncommitted.iter().for_each(|change| self.apply_change(change));
    }

    fn apply_change(&self, Change { path, entry }: &Change) {
        if entry.is_none() || self.has_path(path) {
            self.remove_path(path);
        }
        match entry {
            None => {}
            Some(Entry::Symlink { target }) => self.create_symlink(path, target),
            Some(Entry::File { text, is_executable }) => {
                self.write_file(path, text);
                if *is_executable {
                    #[cfg(unix)]
                    fs::set_permissions(self.resolve_path(path), std::os::unix::fs::PermissionsExt::from_mode(0o755))
                        .unwrap();
                }
            }
        }
    }

    /// The parent of the root is also temporary, for files outside the project.
    pub fn get_root(&self) -> PathBuf {
        self.parent.path().join("project")
    }

    pub fn resolve_path(&self, path: &str) -> PathBuf {
        self.get_root().join(path)
    }

    pub fn write_skill(&self, name: &str, body: &str) {
        self.write_file(&format!("skills/{name}/SKILL.md"), format_document(name, body));
    }

    pub fn write_file(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.resolve_path(path).parent().unwrap()).unwrap();
        fs::write(self.resolve_path(path), bytes).unwrap();
    }

    /// Writes `path` atomically, by renaming a temporary file.
    pub fn write_atomically(&self, path: &str, text: String) {
        self.write_file("../draft", text);
        fs::rename(self.resolve_path("../draft"), self.resolve_path(path)).unwrap();
    }

    #[track_caller]
    pub fn read_file(&self, path: &str) -> String {
        fs::read_to_string(self.resolve_path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    /// Reads every file under `directory`, keyed by relative path.
    pub fn read_files(&self, directory: &str) -> BTreeMap<String, Vec<u8>> {
        let mut files = BTreeMap::new();
        walk_directory(&self.resolve_path(directory), "", &mut files);
        files
    }

    pub fn has_path(&self, path: &str) -> bool {
        self.resolve_path(path).symlink_metadata().is_ok()
    }

    #[track_caller]
    pub fn replace_text(&self, path: &str, old: &str, new: &str) {
        let text = self.read_file(path);
        assert!(text.contains(old), "{old:?} is not in {path}");
        self.write_file(path, text.replace(old, new));
    }

    pub fn remove_path(&self, path: &str) {
        let path = self.resolve_path(path);
        if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }.unwrap();
    }

    pub fn create_symlink(&self, path: &str, target: &str) {
        let path = self.resolve_path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        #[cfg(unix)]
        std::os::unix::fs::symlink(target, path).unwrap();
        #[cfg(windows)]
        std::os::windows::fs::symlink_file(target, path).unwrap();
    }

    /// Creates a command that is isolated from the user's git configuration.
    pub fn create_isolated_command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env("HOME", self.parent.path()).env("GIT_CONFIG_NOSYSTEM", "1");
        for name in ["XDG_CONFIG_HOME", "GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "GIT_CONFIG_GLOBAL"] {
            command.env_remove(name);
        }
        command
    }

    /// Runs git in the root, asserts that it succeeds, and returns its stdout.
    #[track_caller]
    pub fn run_git(&self, args: &[&str]) -> String {
        let mut git = self.create_isolated_command("git");
        git.arg("-C").arg(self.get_root()).args(["-c", "user.name=test", "-c", "user.email=test@example.org"]);
        let output = git.args(args).output().unwrap();
        assert!(output.status.success(), "git {args:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Commits every file, and first creates the repository if there is none.
    pub fn commit_all(&self, message: &str) {
        self.run_git(&["init", "-q", "-b", "main"]);
        self.run_git(&["add", "-A"]);
        self.run_git(&["commit", "-q", "--allow-empty", "-m", message]);
    }
}

fn walk_directory(directory: &Path, prefix: &str, files: &mut BTreeMap<String, Vec<u8>>) {
    for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
        let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
        if entry.path().is_dir() {
            walk_directory(&entry.path(), &format!("{name}/"), files);
        } else if let Ok(bytes) = fs::read(entry.path()) {
            files.insert(name, bytes);
        }
    }
}
