//! Opens fixtures on a [`MemoryFileSystem`].

use std::sync::Arc;

use camino::Utf8Path;
use sklink_fixture::Fixture;
use sklink_project::file_system::{FileSystem, MemoryFileSystem};
use sklink_project::{OpenOptions, Project, Scope};

pub(crate) const ROOT: &str = "/in-memory/project";

/// A file named `SKILL.md` gets valid front matter unless it has some.
pub(crate) fn create_file_system(fixture: &str) -> Arc<MemoryFileSystem> {
    let file_system = MemoryFileSystem::default();
    for (path, text) in Fixture::parse(fixture).to_files() {
        let path = Utf8Path::new(ROOT).join(path);
        if path.ends_with("SKILL.md") && !text.starts_with("---") {
            let name = path.parent().and_then(Utf8Path::file_name).unwrap();
            file_system.write_file(&path, sklink_fixture::format_document(name, &format!("{text}Do it.")));
        } else {
            file_system.write_file(&path, text);
        }
    }
    Arc::new(file_system)
}

pub(crate) fn open_project(file_system: Arc<dyn FileSystem>, scope: Scope) -> Project {
    Project::open_with(ROOT.into(), OpenOptions { file_system, scope, ..OpenOptions::default() }).unwrap()
}

pub(crate) fn open_fixture(fixture: &str, scope: Scope) -> Project {
    open_project(create_file_system(fixture), scope)
}

pub(crate) fn list_directories(project: &Project) -> Vec<&str> {
    project.db().documents().iter().map(|document| document.get_directory(project.db())).collect()
}

/// Formats each diagnostic as `CODE PATH:LINE`.
pub(crate) fn summarize_diagnostics(project: &Project) -> Vec<String> {
    let diagnostics = project.collect_diagnostics().into_iter();
    diagnostics.map(|it| format!("{} {}:{}", it.code.get_id(), it.location.path, it.location.start_line)).collect()
}
