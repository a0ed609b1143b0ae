//! The upward search for the project.

use camino::Utf8PathBuf;
use sklink_project::find_project_root;

use crate::memory::{ROOT, create_file_system};

#[test]
fn search_prefers_config_then_skills_directory_then_worktree() {
    // `..` is the home directory.
    for (files, start, expected) in [
        ("sklink.toml kit/skills/a/x", "kit/skills/a", ""),
        (".git/HEAD skills/a/x kit/skills/a/x", "kit/skills/a", "kit"),
        (".git/HEAD docs/x", "docs", ""),
        ("docs/x", "docs", "docs"),
        ("sklink.toml skills/a/x clone/.git/HEAD clone/docs/x", "clone/docs", "clone"),
        (".claude/skills/a/x", ".claude/skills/a", ""),
        ("../skills/a/x ../sklink.toml ../.git/HEAD docs/x", "docs", "docs"),
        ("../skills/a/x", "../skills/a", ".."),
        ("../.claude/skills/a/x", "../.claude/skills/a", "../.claude"),
    ] {
        let fixture: String = files.split(' ').map(|path| format!("//- {path}\n")).collect();
        let resolve = |path| Utf8PathBuf::from(format!("/{}", sklink_compiler::paths::resolve_path(ROOT, path)));
        let root = find_project_root(&*create_file_system(&fixture), &resolve(start), &[resolve("..")]);
        assert_eq!(root, resolve(expected), "{files}");
    }
}
