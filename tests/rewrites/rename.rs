//! `rename` of a skill, a catalog or a section.

use serde_json::Value;

use super::{format_empty_copy, read_sources};
use crate::support::{TestProject, format_document, format_link, get_strings};

/// Writes each text with `old` for `@@`, renames `old`, and asserts that exactly those places changed.
#[track_caller]
fn assert_renamed(old: &str, files: &[(&str, &str)]) -> Value {
    let tree = TestProject::with_skills(&[("ship-it", "Text.")]);
    tree.write_file(
        &format!("skills/{old}/SKILL.md"),
        format!("---\nname: {old}\ndescription: Encodes.\n---\n\nText.\n"),
    );
    tree.write_file(&format!("skills/{old}/scripts/run.py"), "");
    tree.write_file(".claude-plugin/plugin.json", r#"{"name": "kit"}"#);
    files.iter().for_each(|(path, text)| tree.write_file(path, text.replace("@@", old)));
    let reply = tree.run_json(&["rename", old, "new-name"], 0);
    for (path, text) in files {
        assert_eq!(tree.read_file(path), text.replace("@@", "new-name"), "{path}");
    }
    assert!(
        tree.read_file("skills/new-name/SKILL.md").contains("name: new-name\n")
            && !tree.has_path(&format!("skills/{old}"))
    );
    reply
}

fn list_leftovers(reply: &Value) -> Vec<String> {
    let format =
        |it: &Value| format!("{} {}:{}", it["reason"].as_str().unwrap(), it["path"].as_str().unwrap(), it["line"]);
    reply["left"].as_array().unwrap().iter().map(format).collect()
}

#[test]
fn skill_rename_updates_every_kind_of_reference() {
    let user = "---\nname: user\ndescription: Plans. For encoding, see @@.\nmetadata:\n  requires: [@@, ship-it]\n---\n\n\
                Use the **@@** skill, `/kit:@@` or $@@. Then [`@@`](../@@/SKILL.md) and `../@@/scripts/run.py`.\n\n\
                ```link\ncall: @@\nwhen: after `@@` fails\n```\n";
    let reply = assert_renamed(
        "video-core",
        &[
            ("skills/user/SKILL.md", user),
            (
                "skills/user/scripts/a.sh",
                "python \"${CLAUDE_PLUGIN_ROOT}/skills/@@/scripts/run.py\" ~/.claude/skills/@@\n",
            ),
            (
                "README.md",
                "| [@@](skills/@@/) | x |\r\n\r\n```\r\n└── @@/\r\n```\r\n\r\n- @@\r\n\r\n@@ handles it. We added @@.\r\n",
            ),
            ("agents/editor.md", "---\nname: editor\nskills:\n  - @@\n---\n"),
            (".github/workflows/ci.yml", "on:\n  push:\n    paths: ['skills/@@/**']\n"),
            (".gitignore", "/skills/@@/out/\n"),
            (
                ".claude-plugin/marketplace.json",
                r#"{"name": "m", "plugins": [{"name": "kit", "source": "./", "skills": ["./skills/@@"]}]}"#,
            ),
            ("tests/snapshots/index.txt", "`@@`\n"),
            ("tests/test_skills.py", "PATH = ROOT / \"skills\" / \"@@\"\nNAMES = [\"@@\"]\n"),
        ],
    );
    assert_eq!(list_leftovers(&reply), [""; 0]);
}

#[test]
fn skill_rename_leaves_and_lists_what_is_no_reference() {
    let reply = assert_renamed(
        "video-core",
        &[
            ("CHANGELOG.md", "- Added `video-core` in skills/video-core.\n"),
            (
                "README.md",
                "Use `@@`, not `video-core-utils`.\nOur video-core team.\n\n## Changelog\n\nAdded `video-core`.\n",
            ),
            ("docs/install.md", "Run `npm install video-core`, then the `@@` skill.\n"),
            ("docs/origin.md", "From https://github.com/other/kit/tree/main/skills/video-core.\n"),
            ("src/video-core/case.md", "---\ntags: [video-core]\n---\n"),
            ("package.json", r#"{"name": "video-core"}"#),
        ],
    );
    let expected = [
        "same-name src/video-core:null",
        "uncertain README.md:2",
        "uncertain docs/install.md:1",
        "uncertain docs/origin.md:1",
        "uncertain package.json:1",
        "uncertain src/video-core/case.md:2",
        "history CHANGELOG.md:1",
        "history README.md:6",
    ];
    assert_eq!(list_leftovers(&reply), expected);
}

#[test]
fn ordinary_word_is_renamed_only_where_it_is_a_name() {
    let readme = "Please review it, in `review` mode: git review, docs/review/x.md.\n\
                  Type `/@@`, use the @@ skill, or read skills/@@/SKILL.md.\n\n- `ship-it`\n- `@@`\n";
    assert_renamed("review", &[("README.md", readme), ("tool.sh", "echo $review > /review\n")]);
}

#[test]
fn agent_with_the_same_name_keeps_its_mentions() {
    let agent = "---\nname: code-check\nskills: [@@]\n---\n\nYou are `code-check`.\n";
    assert_renamed(
        "code-check",
        &[("agents/code-check.md", agent), ("README.md", "Start `code-check`, or `/@@`, or the `@@` skill.\n")],
    );
}

#[test]
fn command_page_and_evals_of_the_skill_are_renamed_with_it() {
    let tree = TestProject::with_skills(&[("fix-bug", "Text.")]);
    tree.write_file("commands/fix-bug.md", "---\nname: fix-bug\n---\n\nUse the `fix-bug` skill.\n");
    tree.write_file("README.md", "[`/fix-bug`](commands/fix-bug.md)\n");
    tree.write_file("docs/fix-bug.md", "Type `/fix-bug`. The cases are in ../evals/fix-bug/.\n");
    tree.write_file("evals/fix-bug/case.json", "{}");
    tree.write_file("templates/fix-bug.md", "Describe the bug.\n");
    tree.run_json(&["rename", "fix-bug", "do-bug"], 0);
    assert_eq!(tree.read_file("docs/do-bug.md"), "Type `/do-bug`. The cases are in ../evals/do-bug/.\n");
    assert!(tree.has_path("evals/do-bug/case.json") && tree.has_path("templates/fix-bug.md"));
    assert_eq!(tree.read_file("commands/do-bug.md"), "---\nname: do-bug\n---\n\nUse the `do-bug` skill.\n");
    assert_eq!(tree.read_file("README.md"), "[`/do-bug`](commands/do-bug.md)\n");
}

#[test]
fn rename_stays_within_its_plugin() {
    let tree = TestProject::from_fixture("//- sklink.toml\nlayout = 'mirror'");
    for (plugin, description) in [("a", "Installs the tools."), ("b", "Creates an account.")] {
        tree.write_file(
            &format!("{plugin}/skills/set-up/SKILL.md"),
            format!("---\nname: set-up\ndescription: {description}\n---\n\nText.\n"),
        );
        tree.write_file(&format!("{plugin}/README.md"), "`set-up`, `a:set-up`, `b:set-up`, `skills/set-up/SKILL.md`\n");
    }
    tree.run_json(&["rename", "a:set-up", "start"], 0);
    assert_eq!(tree.read_file("a/README.md"), "`start`, `a:start`, `b:set-up`, `skills/start/SKILL.md`\n");
    assert_eq!(tree.read_file("b/README.md"), "`set-up`, `a:start`, `b:set-up`, `skills/set-up/SKILL.md`\n");
}

#[test]
fn url_is_updated_only_for_the_current_version_of_this_repository() {
    let tree = TestProject::with_skills(&[("video-core", "Text.")]);
    let readme = "https://github.com/Acme/kit/blob/main/skills/@@/SKILL.md https://skills.sh/acme/kit/@@\n\
                  https://github.com/acme/kit/blob/v1.0/skills/video-core https://github.com/acme/kit2/tree/main/skills/video-core\n";
    tree.write_file("README.md", readme.replace("@@", "video-core"));
    tree.commit_all("Add");
    tree.run_git(&["remote", "add", "origin", "git@github.com:acme/kit.git"]);
    tree.run_json(&["rename", "video-core", "base"], 0);
    assert_eq!(tree.read_file("README.md"), readme.replace("@@", "base"));
}

#[test]
fn tracked_copies_keep_their_state() {
    let copy = format_empty_copy("include: video-core, section: Limits");
    let tree = TestProject::with_skills(&[
        ("video-core", "## Limits\n\nAsk `video-core` first.\n\n### Size\n\nSmall."),
        ("current", &copy),
        ("edited", &copy),
    ]);
    tree.write_file("README.md", format_empty_copy("list: \"*\"") + "\n");
    tree.run_json(&["sync"], 0);
    tree.replace_text("skills/edited/SKILL.md", "first", "last");
    tree.run_json(&["rename", "video-core", "a-base"], 0);
    tree.run_json(&["rename", "a-base#Size", "Length"], 0);
    assert!(tree.read_file("skills/current/SKILL.md").contains("# Length\n"));
    assert!(tree.read_file("skills/current/SKILL.md").contains("Ask `a-base` first."));
    assert!(tree.read_file("skills/edited/SKILL.md").contains("Ask `a-base` last."));
    let reply = tree.run_json(&["sync", "--check"], 1);
    assert_eq!((get_strings(&reply["planned"]).len(), reply["refused"].as_array().unwrap().len()), (0, 1), "{reply}");
}

#[test]
fn mirror_is_renamed_and_installed_skill_is_not() {
    let tree = TestProject::with_skills(&[("video-core", "Text.")]);
    tree.write_file(".claude/skills/video-core/SKILL.md", format_document("video-core", "For Claude."));
    tree.write_file(".agents/skills/helper/SKILL.md", format_document("helper", "Use `video-core`."));
    tree.write_file("skills-lock.json", r#"{"skills": {"helper": {}}}"#);
    let reply = tree.run_json(&["rename", "video-core", "base"], 0);
    assert!(tree.read_file(".claude/skills/base/SKILL.md").contains("name: base\n"));
    assert!(list_leftovers(&reply).contains(&"read-only .agents/skills/helper/SKILL.md:6".to_owned()), "{reply}");
    assert!(
        tree.run_json(&["rename", "helper", "other"], 1)["error"].as_str().unwrap().contains("installed this skill")
    );
}

#[test]
fn refused_rename_and_dry_run_write_nothing() {
    let tree = TestProject::with_skills(&[("video-core", "## A\n\nText."), ("user", &format_link("include: kept"))]);
    tree.write_file("vendor/kit/skills/kept/SKILL.md", format_document("kept", "Text."));
    tree.write_file("sklink.toml", "libraries = [\"vendor/kit\"]\nexclude = [\"draft-*\"]\n");
    tree.write_file("skills/taken/notes.txt", "");
    let before = read_sources(&tree);
    for (old, new, expected) in [
        ("video-core", "user", "already the name of skills/user/SKILL.md"),
        ("video-core", "kept", "already the name of vendor/kit"),
        ("video-core", "Video Base", "such as `video-base`"),
        ("video-core", "", "such as `video-core`"),
        ("video-core", "taken", "skills/taken already exists"),
        ("video-core", "../outside/", "no path inside the project"),
        ("video-core", "draft-video", "would be no source"),
        ("video-cor", "x", "did you mean `video-core`"),
        ("video-core#B", "x", "has no section"),
        ("vendor/kit/skills/kept", "x", "library"),
    ] {
        let reply = tree.run_json(&["rename", old, new], 1);
        assert!(reply["error"].as_str().unwrap().contains(expected), "{reply}");
    }
    tree.run_json(&["rename", "video-core", "base", "--dry-run"], 0);
    assert!(tree.run_command(&["rename", "video-core", "video-core"]).stderr.contains("Nothing to change"));
    assert_eq!(read_sources(&tree), before);
}

#[test]
fn rename_changes_only_the_letter_case() {
    let tree = TestProject::new();
    tree.write_file("skills/Video/SKILL.md", format_document("Video", "[Notes](Notes.md)"));
    tree.write_file("skills/Video/Notes.md", "Text.\n");
    tree.run_json(&["rename", "Video", "video"], 0);
    tree.run_json(&["rename", "video/Notes.md", "notes.md"], 0);
    assert_eq!(Vec::from_iter(read_sources(&tree).into_keys()), ["skills/video/SKILL.md", "skills/video/notes.md"]);
    assert!(tree.read_file("skills/video/SKILL.md").contains("[Notes](notes.md)"));
}

#[test]
fn rename_keeps_the_encoding_and_reports_a_file_that_it_cannot_write() {
    let tree = TestProject::with_skills(&[("video-core", "Text.")]);
    let encode = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    tree.write_file("run.ps1", encode("\u{feff}dir skills\\video-core\\\r\n"));
    tree.write_file("latin.txt", b"caf\xe9 \xff\x81 skills/video-core\n");
    tree.write_file("image.png", b"\0skills/video-core");
    let reply = tree.run_json(&["rename", "video-core", "base"], 0);
    assert_eq!(read_sources(&tree)["run.ps1"], encode("\u{feff}dir skills\\base\\\r\n"));
    assert_eq!(list_leftovers(&reply), ["read-only latin.txt:1", "uncertain skills/base/SKILL.md:3"]);
}

#[test]
fn section_rename_updates_labels_settings_and_mirrors() {
    let body = "[Limits](#limits)\n\n## Limits\n\nSee Limits.";
    let tree = TestProject::with_skills(&[
        ("video-core", body),
        ("user", "Read `../video-core/SKILL.md#limits`.\n\n## Limits\n\nOwn."),
    ]);
    tree.write_file(".claude/skills/video-core/SKILL.md", format_document("video-core", body));
    tree.write_file("sklink.toml", "[drift]\ncanonical = [\"video-core#Limits\", \"user#Limits\"]\n");
    tree.run_json(&["rename", "video-core#Limits", "Size \"caps\""], 0);
    let expected = format_document("video-core", "[Size \"caps\"](#size-caps)\n\n## Size \"caps\"\n\nSee Limits.");
    assert_eq!(
        [".claude/skills", "skills"].map(|it| tree.read_file(&format!("{it}/video-core/SKILL.md"))),
        [expected.clone(), expected]
    );
    assert!(tree.read_file("skills/user/SKILL.md").contains("SKILL.md#size-caps`.\n\n## Limits\n"));
    assert_eq!(
        tree.read_file("sklink.toml"),
        "[drift]\ncanonical = [\"video-core#Size \\\"caps\\\"\", \"user#Limits\"]\n"
    );
}

#[test]
fn links_follow_a_heading_that_has_the_name() {
    let user = "---\nname: user\ndescription: Plans.\n---\n\n## With `@@`\n\n[x](#with-@@)\n";
    assert_renamed("code-review", &[("skills/user/SKILL.md", user)]);
}
