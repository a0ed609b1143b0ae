use sklink_fixture::TestDirectory;
use sklink_git::{CommitLog, Repository};

use crate::open_repository;

const TEXT: &str = "The first line of the file.\nThe second line of the file.\nThe third line of the file.\n";

/// The subjects of the commits that changed `path`, newest first, and the number of missing blobs.
fn follow_file(log: &mut CommitLog, repository: &Repository, path: &str) -> (Vec<String>, usize) {
    let commits = log.update_to_head(repository, repository.read_head().unwrap().unwrap(), [path]).unwrap();
    let files = [(log.find_path_index(path).unwrap(), vec![0])].into_iter().collect();
    let trace = log.follow_renames(&mut repository.create_reader(), &commits, files).unwrap();
    let subjects = trace.revisions.iter().map(|revision| log.commits()[revision.commit].commit.subject.clone());
    (subjects.collect(), trace.missing_blob_count)
}

fn create_renamed_file(new_path: &str) -> TestDirectory {
    let directory = TestDirectory::default();
    directory.write_file("old/rules.md", TEXT);
    directory.commit_all("Add");
    directory.write_file("app/unrelated.md", "Other text.");
    directory.commit_all("Unrelated");
    directory.remove_path("old");
    directory.write_file(new_path, TEXT.replace("third", "last"));
    directory.commit_all("Move");
    directory
}

#[test]
fn follow_renames_crosses_the_project_boundary() {
    for (project, path, new_path) in
        [("", "new/a.md", "new/a.md"), ("app", "rules.md", "app/rules.md"), ("app", "../lib/a.md", "lib/a.md")]
    {
        let directory = create_renamed_file(new_path);
        let (subjects, _) = follow_file(&mut CommitLog::default(), &open_repository(&directory, project), path);
        assert_eq!(subjects, ["Move", "Add"], "{path}");
    }
}

#[test]
fn deserialized_log_reads_new_commits() {
    let directory = create_renamed_file("new.md");
    let (repository, mut log) = (open_repository(&directory, ""), CommitLog::default());
    follow_file(&mut log, &repository, "new.md");
    let mut log: CommitLog = postcard::from_bytes(&postcard::to_vec(&log).unwrap()).unwrap();
    follow_file(&mut log, &repository, "new.md");
    assert!(!log.take_modified());
    directory.replace_text("new.md", "first", "opening");
    directory.commit_all("Edit");
    assert_eq!(follow_file(&mut log, &repository, "new.md").0, ["Edit", "Move", "Add"]);
    assert!(log.take_modified());
}

#[test]
fn missing_blob_is_read_again_once_it_exists() {
    let directory = create_renamed_file("new.md");
    let blob = directory.run_git(&["rev-parse", "HEAD~:old/rules.md"]);
    let object_path = directory.resolve_path(&format!(".git/objects/{}/{}", &blob[..2], blob[2..].trim()));
    let (repository, mut log) = (open_repository(&directory, ""), CommitLog::default());
    std::fs::rename(&object_path, directory.resolve_path("../object")).unwrap();
    assert_eq!(follow_file(&mut log, &repository, "new.md"), (vec!["Move".to_owned()], 1));
    std::fs::rename(directory.resolve_path("../object"), &object_path).unwrap();
    assert_eq!(follow_file(&mut log, &repository, "new.md"), (vec!["Move".to_owned(), "Add".to_owned()], 0));
}

#[test]
fn snapshot_lists_filtered_files() {
    let directory = create_renamed_file("new.md");
    directory.run_git(&["config", "filter.secret.clean", "cat"]);
    directory.write_file(".gitattributes", "new.md filter=secret\n");
    let mut log = CommitLog::default();
    follow_file(&mut log, &open_repository(&directory, "app"), "unrelated.md");
    assert_eq!(log.head().filtered_files, ["../new.md"]);
}
