//! The library selects the same files of a repository as `sklink build`.

use sklink_fixture::TestDirectory;
use sklink_runtime::{Request, Runtime};

use crate::support::format_document;

#[test]
fn force_added_file_is_served_in_either_object_format() {
    for object_format in ["--object-format=sha1", "--object-format=sha256"] {
        let directory = TestDirectory::default();
        directory.write_file(".gitignore", "*.log\n");
        directory.write_file("skills/tea/SKILL.md", format_document("tea", "Go."));
        directory.write_file("skills/tea/tracked.log", "");
        directory.write_file("skills/tea/ignored.log", "");
        directory.run_git(&["init", object_format]);
        directory.run_git(&["add", "--force", "skills/tea/tracked.log"]);
        let root = directory.resolve_path("");
        for runtime in [Runtime::open(&root), Runtime::builder().folder(&root).build()] {
            assert_eq!(runtime.unwrap().load("tea", &Request::default()).unwrap().resources, ["tracked.log"]);
        }
    }
}

#[test]
fn directory_missing_from_a_sparse_checkout_is_reported() {
    let directory = TestDirectory::from_fixture("//- skill tea\nGo.\n//- skill coffee\nGo.\n//- commit Add skills\n");
    directory.run_git(&["sparse-checkout", "set", "skills/tea"]);
    let root = directory.resolve_path("");
    for runtime in [Runtime::open(&root).unwrap(), Runtime::builder().folder(&root).build().unwrap()] {
        assert!(runtime.unreadable().concat().contains("skills/coffee"), "{:?}", runtime.unreadable());
        assert!(runtime.diagnostics().iter().any(|diagnostic| diagnostic.is_error()));
    }
}
