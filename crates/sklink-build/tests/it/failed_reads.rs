//! No result of a failed read outlives the failure, in the record or in a running process.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicIsize, Ordering};

use camino::{Utf8Path, Utf8PathBuf};
use sklink_build::{BuildOptions, Builder};
use sklink_fixture::TestDirectory;
use sklink_project::file_system::{DirectoryEntry, FileMetadata, FileSystem, OsFileSystem, Worktree};
use sklink_project::{Changes, OpenOptions, Project};

use crate::support::{assert_build_matches_clean_build, assert_no_errors, build_with, get_root, list_errors};

const LIBRARY: &str = "
    //- skill rules
    ## Memory

    See [notes](notes.md), and run `free.sh`.
    //- skills/rules/notes.md
    ```link
    include: note
    ```
    //- skills/rules/free.sh
    free
    //- catalogs/note.md
    ---
    description: A note.
    ---

    Noted.
    //- skill user
    ```link
    include: rules
    section: Memory
    ```
";
const SOURCES: [&str; 4] = ["rules/SKILL.md", "rules/notes.md", "rules/free.sh", "catalogs/note.md"];

/// Fails one attempt to open one file.
struct FlakyFileSystem {
    path_suffix: &'static str,
    successes_before_failure: AtomicIsize,
}

impl FileSystem for FlakyFileSystem {
    fn open_file(&self, path: &Utf8Path) -> io::Result<(Box<dyn Read>, u64)> {
        if path.ends_with(self.path_suffix) && self.successes_before_failure.fetch_sub(1, Ordering::Relaxed) == 0 {
            return Err(io::Error::other("input/output error"));
        }
        OsFileSystem.open_file(path)
    }

    fn read_directory(&self, path: &Utf8Path) -> io::Result<Vec<DirectoryEntry>> {
        OsFileSystem.read_directory(path)
    }

    fn read_metadata(&self, path: &Utf8Path) -> io::Result<FileMetadata> {
        OsFileSystem.read_metadata(path)
    }

    fn read_symlink_metadata(&self, path: &Utf8Path) -> io::Result<FileMetadata> {
        OsFileSystem.read_symlink_metadata(path)
    }

    fn canonicalize_path(&self, path: &Utf8Path) -> io::Result<Utf8PathBuf> {
        OsFileSystem.canonicalize_path(path)
    }

    fn open_worktree(&self, path: &Utf8Path) -> io::Result<Option<Worktree>> {
        OsFileSystem.open_worktree(path)
    }
}

fn create_failing_options(path_suffix: &'static str, success_count: isize) -> OpenOptions {
    let file_system = FlakyFileSystem { path_suffix, successes_before_failure: success_count.into() };
    OpenOptions { file_system: Arc::new(file_system), ..OpenOptions::default() }
}

#[test]
fn next_process_retries_failed_read() {
    for source in SOURCES {
        let directory = TestDirectory::from_fixture(LIBRARY);
        let report = build_with(&directory, create_failing_options(source, 0), BuildOptions::default());
        assert!(!list_errors(&report).is_empty(), "{source}");
        assert_build_matches_clean_build(&directory);
    }
}

#[test]
fn failed_read_with_valid_record_writes_no_incorrect_file() {
    let directory = TestDirectory::from_fixture(LIBRARY);
    assert_build_matches_clean_build(&directory);
    let expected = directory.read_files("dist");
    for (source, success_count) in SOURCES.into_iter().flat_map(|source| [(source, 0), (source, 1)]) {
        directory.remove_path("dist");
        build_with(&directory, create_failing_options(source, success_count), BuildOptions::default());
        for (path, bytes) in directory.read_files("dist").into_iter().filter(|(path, _)| !path.ends_with(".json")) {
            assert_eq!(Some(&bytes), expected.get(&path), "{path} after a failure of {source}");
        }
        assert_no_errors(&build_with(&directory, OpenOptions::default(), BuildOptions::default()));
        assert_eq!(directory.read_files("dist"), expected);
    }
}

#[test]
fn running_process_retries_failed_read() {
    for source in SOURCES {
        let directory = TestDirectory::from_fixture(LIBRARY);
        let mut project = Project::open_with(&get_root(&directory), create_failing_options(source, 0)).unwrap();
        let mut builder = Builder::new(&mut project, BuildOptions::default());
        assert!(!list_errors(&builder.build_project(&mut project)).is_empty(), "{source}");
        project.apply_changes(&Changes::default()).unwrap();
        assert_no_errors(&builder.build_project(&mut project));
        assert!(directory.read_file("dist/skills/user/linked/rules/notes.md").contains("Noted."), "{source}");
    }
}
