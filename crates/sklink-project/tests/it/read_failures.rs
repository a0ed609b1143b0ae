//! The result of a failed read is never reused.

use std::io::{self, Read};
use std::sync::{Arc, Mutex};

use camino::{Utf8Path, Utf8PathBuf};
use sklink_compiler::{Digest, Source};
use sklink_fixture::format_document;
use sklink_project::file_system::{DirectoryEntry, FileMetadata, FileSystem, MemoryFileSystem, Worktree};
use sklink_project::{Changes, OpenOptions, Project, Scope};

use crate::memory::{ROOT, create_file_system, list_directories, open_project, summarize_diagnostics};

/// Fails the first read of one path with `EIO`.
struct FailingFileSystem {
    files: Arc<MemoryFileSystem>,
    failing_path: Mutex<Option<&'static str>>,
}

impl FailingFileSystem {
    fn from_path(failing_path: &'static str) -> Arc<Self> {
        let files = create_file_system(
            "//- .gitignore\n*.key\n//- skill tea\nSee [notes](references/notes.md).\n//- skills/tea/references/notes.md\n\
             //- .claude-plugin/plugin.json\n{}\n//- .claude/skills/roses/SKILL.md",
        );
        Arc::new(Self { files, failing_path: Mutex::new(Some(failing_path)) })
    }

    fn inject_failure(&self, path: &Utf8Path) -> io::Result<()> {
        let failing_path =
            self.failing_path.lock().unwrap().take_if(|failing| Utf8Path::new(ROOT).join(failing) == path);
        failing_path.map_or(Ok(()), |_| Err(io::Error::from_raw_os_error(if cfg!(windows) { 1117 } else { 5 })))
    }
}

impl FileSystem for FailingFileSystem {
    fn read_directory(&self, path: &Utf8Path) -> io::Result<Vec<DirectoryEntry>> {
        self.inject_failure(path).and_then(|()| self.files.read_directory(path))
    }

    fn read_metadata(&self, path: &Utf8Path) -> io::Result<FileMetadata> {
        self.files.read_metadata(path)
    }

    fn read_symlink_metadata(&self, path: &Utf8Path) -> io::Result<FileMetadata> {
        self.files.read_symlink_metadata(path)
    }

    fn canonicalize_path(&self, path: &Utf8Path) -> io::Result<Utf8PathBuf> {
        self.files.canonicalize_path(path)
    }

    fn open_file(&self, path: &Utf8Path) -> io::Result<(Box<dyn Read>, u64)> {
        self.inject_failure(path).and_then(|()| self.files.open_file(path))
    }

    fn open_worktree(&self, _: &Utf8Path) -> io::Result<Option<Worktree>> {
        Ok(None)
    }
}

#[test]
fn next_update_retries_failed_read() {
    for path in [
        "skills",
        "skills/tea/SKILL.md",
        "skills/tea/references",
        "skills/tea/references/notes.md",
        ".claude",
        ".claude/skills",
        ".claude-plugin/plugin.json",
    ] {
        let mut project = open_project(FailingFileSystem::from_path(path), Scope::AllSkills);
        assert!(summarize_diagnostics(&project).contains(&format!("E001 {path}:1")), "{path}");
        project.apply_changes(&Changes::default()).unwrap();
        assert_eq!(summarize_diagnostics(&project), [""; 0], "{path}");
        assert_eq!(list_directories(&project), [".claude/skills/roses", "skills/tea"], "{path}");
        assert_eq!(project.list_failed_paths(), [""; 0], "{path}");
    }
}

#[test]
fn failed_read_leaves_no_digest_that_a_later_build_would_match() {
    let path = "skills/tea/SKILL.md";
    let project = open_project(FailingFileSystem::from_path(path), Scope::Sources);
    let content_digest = Digest::from_bytes(format_document("tea", "See [notes](references/notes.md).").as_bytes());
    assert_ne!(project.disk().digest(path).unwrap(), content_digest);
    assert_eq!(
        open_project(FailingFileSystem::from_path("-"), Scope::Sources).disk().digest(path).unwrap(),
        content_digest
    );
}

#[test]
fn unreadable_ignore_file_prevents_opening() {
    let options = OpenOptions { file_system: FailingFileSystem::from_path(".gitignore"), ..OpenOptions::default() };
    assert_eq!(Project::open_with(ROOT.into(), options).err().unwrap().location.path, ".gitignore");
}
