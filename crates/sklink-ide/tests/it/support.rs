//! A project from a fixture, and cursor positions in it.

use camino::Utf8PathBuf;
use sklink_compiler::Db;
use sklink_fixture::TestDirectory;
use sklink_ide::{FilePosition, get_file_text};
use sklink_project::Project;

pub(crate) const HOST: &str = "skills/host/SKILL.md";
pub(crate) const JOBS: &str = "skills/jobs/SKILL.md";

/// `host` calls `jobs`, includes one of its sections, and links to that section.
pub(crate) const LINKED_SKILLS: &str = "
//- skill host
See [`jobs`](../jobs/SKILL.md#memory).

```link
call: jobs
```

```link
include: jobs
section: Memory
```
//- skill jobs
## Memory

Keep 2 GB free.

## Disk

Keep 9 GB free.
";

pub(crate) fn get_root(directory: &TestDirectory) -> Utf8PathBuf {
    directory.get_root().try_into().unwrap()
}

pub(crate) fn open_project(fixture: &str) -> (TestDirectory, Project) {
    let directory = TestDirectory::from_fixture(fixture);
    let project = Project::open(&get_root(&directory)).unwrap();
    (directory, project)
}

/// Returns the position in `path` that the `|` in `marked` indicates.
#[track_caller]
pub(crate) fn find_position(project: &Project, path: &str, marked: &str) -> FilePosition {
    let file = project.db().intern_file(path);
    let start = get_file_text(project.db(), file).find(&marked.replace('|', "")).unwrap();
    FilePosition { file, offset: start + marked.find('|').unwrap() }
}
