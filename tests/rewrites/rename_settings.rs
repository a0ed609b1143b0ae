//! `rename` keeps sklink's own files in step.

use super::RULE;
use crate::support::{TestProject, format_link, get_strings};

#[test]
fn names_paths_and_globs_in_the_configuration_follow() {
    let tree = TestProject::with_skills(&[("doc-word", "Needs Python 3.14."), ("doc-sheet", "Text.")]);
    tree.write_file("skills/doc-word/VERSION", "Python 3.14\n");
    let format_config = |name: &str, appended_glob: &str| {
        format!(
            "exclude = ['/skills/{name}/drafts/'] # kept\n\n[drift]\ncanonical = [\"{name}\", \"doc-*\"]\n\
             exclude = [\"skills/doc-*/*.md\"{appended_glob}, \"skills/{{{name},other}}/VERSION\"]\n\n\
             [tool_servers.office]\ncommand = \"skills/{name}/VERSION\"\nskills = [\"{name}\"]\n\n\
             [values.python]\nsource = \"skills/{name}/VERSION\"\npatterns = [\"Python {{}}\"]\n",
        )
    };
    tree.write_file("sklink.toml", format_config("doc-word", ""));
    tree.run_json(&["rename", "doc-word", "writer"], 0);
    assert_eq!(tree.read_file("sklink.toml"), format_config("writer", ", \"skills/writer/*.md\""));
}

#[test]
fn list_block_keeps_a_skill_that_its_glob_no_longer_matches() {
    let index = format_link("list: \"review-*\"");
    let tree = TestProject::with_skills(&[
        ("index", &index),
        ("review-code", "Text."),
        ("review-docs", "Text."),
        ("audit", "Text."),
    ]);
    tree.run_json(&["rename", "review-code", "inspect"], 0);
    assert!(tree.read_file("skills/index/SKILL.md").contains("list: [\"review-*\", inspect]\n"));
    let reply = tree.run_json(&["rename", "audit", "review-all"], 0);
    assert_eq!(get_strings(&reply["notes"]), ["`review-*` in skills/index/SKILL.md matches `review-all` too"]);
}

#[test]
fn accepted_fork_stays_accepted() {
    let rule = format!("{RULE} Then ask `video-core`.");
    let tree = TestProject::with_skills(&[("video-core", &rule), ("user", &rule)]);
    tree.commit_all("Add");
    tree.replace_text("skills/video-core/SKILL.md", "8 GB", "16 GB");
    tree.commit_all("Raise the limit");
    tree.run_json(&["drift", "--accept"], 0);
    let before = tree.read_file("sklink-forks.toml");
    tree.run_json(&["rename", "video-core", "base"], 0);
    let after = tree.read_file("sklink-forks.toml");
    assert!(after.contains("source = \"skills/base/SKILL.md\""), "{after}");
    let get_hash = |text: &str| text.lines().find(|line| line.starts_with("source_hash")).unwrap().to_owned();
    assert_ne!(get_hash(&before), get_hash(&after));
    tree.commit_all("Rename");
    assert!(tree.run_command(&["drift", "--all", "--deny", "notes"]).code == 0);
}

#[test]
fn shared_copies_and_the_lock_file_stay_in_sync() {
    let tree =
        TestProject::with_skills(&[("doc-word", "Run `office/pack.py`."), ("doc-sheet", "Run `office/pack.py`.")]);
    tree.write_file("common/office/pack.py", "# See skills/doc-word/SKILL.md.\n");
    let entry = "[[shared]]\nsource = \"common/office\"\ndestination = \"office\"\ninclude = [\"*.py\"]\nheader = \"# From {source}\"\nskills = [\"doc-*\"]\n";
    tree.write_file("sklink.toml", format!("{entry}\n[targets.codex]\nhost = \"codex\"\nexclude = [\"doc-word\"]\n"));
    tree.run_json(&["sync"], 0);
    for [old, new] in [["doc-word", "writer"], ["common/office/pack.py", "zip.py"], ["common/office", "suite"]] {
        tree.run_json(&["rename", old, new], 0);
        tree.run_json(&["sync", "--check"], 0);
    }
    assert_eq!(
        tree.read_file("skills/writer/office/zip.py"),
        "# From common/suite/zip.py\n# See skills/writer/SKILL.md.\n"
    );
    assert!(tree.read_file("skills/doc-sheet/SKILL.md").contains("Run `office/zip.py`."));
    let config = tree.read_file("sklink.toml");
    assert!(
        ["source = \"common/suite\"", "skills = [\"doc-*\", \"writer\"]", "exclude = [\"writer\"]"]
            .iter()
            .all(|it| config.contains(it)),
        "{config}"
    );
    assert!(
        tree.run_json(&["rename", "writer/office/zip.py", "own.py"], 1)["error"]
            .as_str()
            .unwrap()
            .contains("is a copy of")
    );
    assert!(tree.run_json(&["rename", "common/suite/zip.py", "zip.sh"], 1)["error"].is_string());
}
