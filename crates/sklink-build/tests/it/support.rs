//! Builds that each start from the files on disk, as a new process does.

use camino::Utf8PathBuf;
use sklink_build::{BuildOptions, BuildReport, Builder};
use sklink_fixture::TestDirectory;
use sklink_project::{OpenOptions, Project};

pub(crate) const MANIFEST: &str = "dist/skills/.sklink-manifest.json";

pub(crate) fn get_root(directory: &TestDirectory) -> Utf8PathBuf {
    directory.get_root().try_into().unwrap()
}

pub(crate) fn build_with(directory: &TestDirectory, open_options: OpenOptions, options: BuildOptions) -> BuildReport {
    let mut project =
        Project::open_with(&get_root(directory), OpenOptions { uses_cache: true, ..open_options }).unwrap();
    let mut builder = Builder::with_saved_record(&mut project, options);
    let report = builder.build_project(&mut project);
    builder.save_record(&project);
    report
}

pub(crate) fn run_build(directory: &TestDirectory) -> BuildReport {
    build_with(directory, OpenOptions::default(), BuildOptions::default())
}

pub(crate) fn run_forced_build(directory: &TestDirectory) -> BuildReport {
    build_with(directory, OpenOptions::default(), BuildOptions { force: true, ..BuildOptions::default() })
}

pub(crate) fn run_check(directory: &TestDirectory) -> BuildReport {
    build_with(directory, OpenOptions::default(), BuildOptions { check: true, ..BuildOptions::default() })
}

#[track_caller]
pub(crate) fn create_built_directory(fixture: &str) -> TestDirectory {
    let directory = TestDirectory::from_fixture(fixture);
    assert_no_errors(&run_build(&directory));
    directory
}

/// Returns the code and the path of each error.
pub(crate) fn list_errors(report: &BuildReport) -> Vec<String> {
    let errors = report.diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
    errors.map(|error| format!("{} {}", error.code.get_id(), error.location.path)).collect()
}

pub(crate) fn list_compiled(report: &BuildReport) -> Vec<&str> {
    report.compiled.iter().map(|skill| skill.name.as_str()).collect()
}

#[track_caller]
pub(crate) fn assert_no_errors(report: &BuildReport) {
    assert!(list_errors(report).is_empty(), "{:#?}", report.diagnostics);
}

/// Asserts that the next build succeeds, and gives the output of a build from scratch.
#[track_caller]
pub(crate) fn assert_build_matches_clean_build(directory: &TestDirectory) {
    assert_no_errors(&run_build(directory));
    assert_no_errors(&run_check(directory));
    let actual = directory.read_files("dist");
    directory.remove_path("dist");
    directory.remove_path(".sklink");
    assert_no_errors(&run_build(directory));
    assert_eq!(actual, directory.read_files("dist"));
}
