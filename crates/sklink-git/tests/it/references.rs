use sklink_fixture::TestDirectory;
use sklink_git::Repository;

use crate::open_repository;

fn format_bases(repository: &Repository, revision: &str) -> String {
    repository.find_bases(revision).unwrap().iter().map(|id| format!("{id}\n")).collect()
}

#[test]
fn find_bases_handles_unborn_head_branches_and_merges_in_every_format() {
    for format in ["--object-format=sha1", "--object-format=sha256", "--ref-format=reftable"] {
        let directory = TestDirectory::default();
        directory.run_git(&["init", "-q", "-b", "main", format]);
        let repository = open_repository(&directory, "");
        assert_eq!(repository.read_head().unwrap(), None, "{format}");
        assert_eq!(format_bases(&repository, "HEAD"), "");
        assert!(repository.find_bases("missing").is_err());

        let commit_file = |path: &str| {
            directory.write_file(path, path);
            directory.commit_all(path);
            directory.run_git(&["rev-parse", "HEAD"])
        };
        let first = commit_file("first.md");
        let main = commit_file("main.md");
        directory.run_git(&["checkout", "-qb", "side", "HEAD~"]);
        let side = commit_file("side.md");
        assert_eq!(format_bases(&repository, "main"), first, "{format}");
        assert!(repository.find_bases("--all").is_err());

        directory.run_git(&["merge", "-q", "--no-commit", "main"]);
        assert_eq!(format_bases(&repository, "HEAD"), format!("{side}{main}"), "{format}");
        assert_eq!(format_bases(&repository, "main"), format!("{first}{main}"), "{format}");
    }
}

#[test]
fn commit_changes_a_state_file() {
    for format in ["--ref-format=files", "--ref-format=reftable"] {
        let directory = TestDirectory::default();
        directory.run_git(&["init", "-q", format]);
        let paths = open_repository(&directory, "").list_state_files();
        let read_state = || paths.iter().map(|path| std::fs::read(path).ok()).collect::<Vec<_>>();
        let before = read_state();
        directory.commit_all("Start");
        assert_ne!(read_state(), before, "{format}");
    }
}
