mod log;
mod references;

use camino::Utf8PathBuf;
use sklink_fixture::TestDirectory;
use sklink_git::Repository;

fn get_root(directory: &TestDirectory) -> Utf8PathBuf {
    directory.get_root().try_into().unwrap()
}

fn open_repository(directory: &TestDirectory, project: &str) -> Repository {
    Repository::discover(&get_root(directory).join(project)).unwrap().unwrap()
}
