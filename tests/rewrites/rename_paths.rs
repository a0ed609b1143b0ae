//! `rename` of a file or a directory, and of what symlinks lead to.

use super::read_sources;
use crate::support::{TestProject, format_link, get_codes};

fn create_project() -> TestProject {
    let video = "See [notes.md](notes.md#size), `notes.md` and `${CLAUDE_SKILL_DIR}/notes.md`.";
    let user = format!(
        "[n](../video/notes.md), `~/.claude/skills/video/notes.md`, own `notes.md`.\n\n{}",
        format_link("include: video\nfile: notes.md\nsection: Size")
    );
    let tree = TestProject::with_skills(&[("video", video), ("user", &user)]);
    tree.write_file(
        "skills/video/notes.md",
        "[Back](SKILL.md), [user](../user/SKILL.md), `scripts/run.py`.\n\n## Size\n\nSmall.\n",
    );
    tree.write_file("skills/video/scripts/run.py", "");
    tree.write_file("skills/user/notes.md", "Own.\n");
    tree.write_file("README.md", "[n](./skills/video/notes.md)\n");
    tree
}

#[test]
fn file_move_updates_paths_to_it_and_in_it() {
    let tree = create_project();
    let codes = get_codes(&tree.run_json(&["check"], 0)).join(" ");
    tree.run_json(&["rename", "video/notes.md", "references/size.md"], 0);
    let expected = "See [references/size.md](references/size.md#size), `references/size.md` and `${CLAUDE_SKILL_DIR}/references/size.md`.";
    assert!(tree.read_file("skills/video/SKILL.md").contains(expected));
    let user = tree.read_file("skills/user/SKILL.md");
    assert!(
        user.contains("[n](../video/references/size.md), `~/.claude/skills/video/references/size.md`, own `notes.md`."),
        "{user}"
    );
    assert!(user.contains("file: references/size.md\n") || user.contains("file: \"references/size.md\"\n"), "{user}");
    assert!(
        tree.read_file("skills/video/references/size.md")
            .starts_with("[Back](../SKILL.md), [user](../../user/SKILL.md), `scripts/run.py`.")
    );
    assert_eq!(tree.read_file("README.md"), "[n](./skills/video/references/size.md)\n");
    assert_eq!(get_codes(&tree.run_json(&["check"], 0)).join(" "), codes);
}

#[test]
fn renaming_back_restores_every_byte() {
    let tree = create_project();
    let before = read_sources(&tree);
    for (there, back) in [
        (["video", "film-cut"], ["film-cut", "video"]),
        (["video/scripts", "bin"], ["video/bin", "scripts"]),
        (["skills/video/notes.md", "skills/video/deep/er/"], ["skills/video/deep/er/notes.md", "skills/video/"]),
        (["video/notes.md#Size", "Length"], ["video/notes.md#Length", "Size"]),
    ] {
        tree.run_json(&[&["rename"], &there[..]].concat(), 0);
        assert_ne!(read_sources(&tree), before);
        tree.run_json(&[&["rename"], &back[..]].concat(), 0);
        let decode = |files: std::collections::BTreeMap<String, Vec<u8>>| {
            Vec::from_iter(files.into_iter().map(|(path, bytes)| (path, String::from_utf8(bytes))))
        };
        assert_eq!(decode(read_sources(&tree)), decode(before.clone()), "{there:?}");
    }
}

#[test]
fn skill_moves_into_a_category() {
    let tree = TestProject::with_skills(&[("video", "[Guide](../../docs/guide.md)")]);
    tree.write_file("docs/guide.md", "[Video](../skills/video/SKILL.md)\n");
    tree.run_json(&["rename", "video", "skills/media/"], 0);
    assert!(tree.read_file("skills/media/video/SKILL.md").contains("[Guide](../../../docs/guide.md)"));
    assert_eq!(tree.read_file("docs/guide.md"), "[Video](../skills/media/video/SKILL.md)\n");
}

#[test]
fn link_with_percent_escapes_follows_its_file() {
    let tree = TestProject::with_skills(&[("video", "[a](my%20notes.md) [b](<my notes.md>)")]);
    tree.write_file("skills/video/my notes.md", "Text.\n");
    tree.run_json(&["rename", "video/my notes.md", "our (old) notes.md"], 0);
    assert!(
        tree.read_file("skills/video/SKILL.md")
            .contains("[a](our%20%28old%29%20notes.md) [b](<our%20%28old%29%20notes.md>)")
    );
}

#[cfg(unix)]
#[test]
fn symlinks_follow_a_renamed_skill_also_in_the_patch() {
    let create_linked_project = || {
        let tree = TestProject::with_skills(&[("video-core", "Text."), ("user", "Run `run.py`.")]);
        tree.write_file("skills/video-core/run.py", "pass\n");
        tree.write_file("README.md", "See .claude/skills/video-core/run.py.\n");
        tree.create_symlink(".agents/skills/video-core", "../../skills/video-core");
        tree.create_symlink(".claude/skills/video-core", "../../.agents/skills/video-core/");
        tree.create_symlink(".cursor/skills", "../skills");
        tree.create_symlink("skills/user/run.py", "../video-core/run.py");
        tree.commit_all("Add");
        tree
    };
    let (renamed, patched) = (create_linked_project(), create_linked_project());
    patched.write_file(".git/rename.patch", patched.run_command(&["rename", "video-core", "base", "--dry-run"]).stdout);
    patched.run_git(&["apply", ".git/rename.patch"]);
    renamed.run_json(&["rename", "video-core", "base"], 0);
    for tree in [renamed, patched] {
        let read_link = |path| tree.resolve_path(path).read_link().unwrap().into_os_string().into_string().unwrap();
        let targets = [".agents/skills/base", ".claude/skills/base", "skills/user/run.py"].map(read_link);
        assert_eq!(targets, ["../../skills/base", "../../.agents/skills/base", "../base/run.py"]);
        assert!(!tree.resolve_path(".claude/skills/video-core").is_symlink());
        assert_eq!(tree.read_file("README.md"), "See .claude/skills/base/run.py.\n");
    }
}

#[cfg(unix)]
#[test]
fn ignored_symlink_in_a_host_directory_follows_too() {
    let tree = TestProject::with_skills(&[("video-core", "Text.")]);
    tree.write_file(".gitignore", ".claude/\n");
    tree.commit_all("Add");
    tree.create_symlink(".claude/skills/video-core", tree.resolve_path("skills/video-core").to_str().unwrap());
    tree.run_json(&["rename", "video-core", "base"], 0);
    assert!(tree.read_file(".claude/skills/base/SKILL.md").contains("name: base\n"));
}

#[cfg(unix)]
#[test]
fn interrupted_change_of_a_symlink_is_completed() {
    let tree = TestProject::with_skills(&[("old", "Text.")]);
    // The process was killed after it renamed the symlink, and before it replaced the target.
    tree.create_symlink(".claude/skills/new", "../../skills/old");
    let symlink = r#"{"from": ".claude/skills/old", "to": ".claude/skills/new", "old_target": "../../skills/old", "new_target": "../../skills/new"}"#;
    let journal = format!(r#"{{"entries": [], "moves": [["skills/old", "skills/new"]], "symlinks": [{symlink}]}}"#);
    tree.write_file(".sklink/change/journal.json", journal);
    assert!(tree.run_command(&["graph"]).stderr.contains("Completed an interrupted change"));
    assert!(tree.has_path(".claude/skills/new/SKILL.md") && !tree.has_path("skills/old"));
}

#[test]
fn sibling_path_survives_a_move_into_a_category() {
    let tree = TestProject::with_skills(&[("a", "[b](../b/SKILL.md)"), ("b", "[a](../a/SKILL.md)")]);
    tree.run_json(&["rename", "b", "skills/media/c"], 0);
    assert!(tree.read_file("skills/a/SKILL.md").contains("(../c/SKILL.md)"));
    assert!(tree.read_file("skills/media/c/SKILL.md").contains("[a](../a/SKILL.md)"));
}

#[test]
fn script_rename_updates_imports_and_leaves_the_files_of_the_user() {
    let body = "Run `scripts/util.py`. In your project, run `scripts/util.py`.\n\nWrite `util.py`.";
    let tree = TestProject::with_skills(&[("tool", body)]);
    tree.write_file("skills/tool/scripts/util.py", "x = 1\n");
    tree.write_file("skills/tool/scripts/run.py", "import util\nfrom util import x\nimport os, util\n");
    let reply = tree.run_json(&["rename", "tool/scripts/util.py", "helper.py"], 0);
    assert_eq!(
        tree.read_file("skills/tool/scripts/run.py"),
        "import helper as util\nfrom helper import x\nimport os, util\n"
    );
    assert!(tree.read_file("skills/tool/SKILL.md").contains(&body.replacen("util", "helper", 1)));
    assert_eq!(
        Vec::from_iter(reply["left"].as_array().unwrap().iter().map(|it| it["line"].as_u64().unwrap())),
        [6, 8, 3]
    );
}
