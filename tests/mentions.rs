//! Mentions as edges of `graph` and `why`.

use serde_json::Value;

use crate::support::{TestProject, format_document, format_link, get_strings};

/// Returns the lines of `texts` that `why` reports for the skill `name`. Each text is a skill of its own.
fn filter_mentions<'a>(name: &str, texts: &[&'a str]) -> Vec<&'a str> {
    let tree = TestProject::with_skills(&[(name, "Text."), ("ship-it", "Text.")]);
    tree.write_file(".claude-plugin/plugin.json", r#"{"name": "kit"}"#);
    tree.write_file(&format!("skills/{name}/scripts/run.py"), "");
    texts.iter().enumerate().for_each(|(index, text)| tree.write_skill(&format!("user{index}"), text));
    let reply = tree.run_json(&["why", name], 0);
    let dependents = get_strings(&reply["dependents"]);
    let is_dependent = |(index, _): &(usize, &&str)| dependents.contains(&format!("user{index}").as_str());
    texts.iter().enumerate().filter(is_dependent).map(|(_, text)| *text).collect()
}

#[test]
fn name_with_markup_is_a_mention() {
    let mentions = [
        "Then `video-core`.",
        "Then **video-core**.",
        "Then __video-core__.",
        "Use the skill video-core first.",
        "Use the video-core\nskill first.",
        "Type /video-core now.",
        "Type $video-core now.",
        "Run /kit:video-core.",
        "Start the video-core skill.",
        "Run `python ${CLAUDE_PLUGIN_ROOT}/skills/video-core/scripts/run.py`.",
        "Read ~/.claude/skills/video-core/SKILL.md.",
        "Read video-core/scripts/run.py.",
        "## Related skills\n\n- video-core",
    ];
    let others = [
        "Install `video-core-utils`.",
        "Our video-core team.",
        "POST /video-core.",
        "Run `npm install video-core`, then `video-core`.",
        "The `video-core` package.",
        "Run /other:video-core.",
        "Open `video-core.json` in `out/video-core/`.",
        "See https://example.com/skills/video-core/SKILL.md.",
    ];
    assert_eq!(filter_mentions("video-core", &[&mentions[..], &others].concat()), mentions);
}

#[test]
fn ordinary_word_needs_evidence_to_be_a_mention() {
    let mentions = [
        "Start the test skill.",
        "Use `test` for that.",
        "Type `/test`.",
        "Use $test to check it.",
        "Run kit:test.",
        "`test` 스킬을 쓴다.",
        "Call `Skill(test)`.",
        "Run `../test/scripts/run.py`.",
        "Next: `ship-it`, `test`.",
        "| Skill | Use |\n|---|---|\n| `test` | Checks. |",
    ];
    let others = [
        "Write a test, and a test skill.",
        "The script is named `test`.",
        "Use `test` mode.",
        "Write the output to /test.",
        "Set `$test` to 1.",
        "- **test**: adds a test",
        "Run `npm test` in `test/`, or `test/unit.py`.",
        "```sh\necho $test\ncd /test\n```",
        "Send GET /test to the server.",
        "The `/test` endpoint.",
        "| Type | Use |\n|---|---|\n| `test` | Checks. |",
    ];
    assert_eq!(filter_mentions("test", &[&mentions[..], &others].concat()), mentions);
}

#[test]
fn prompts_outside_skills_mention_them_and_history_does_not() {
    let tree = TestProject::with_skills(&[("video-core", "This is `video-core`."), ("caller", "Text.")]);
    for path in ["AGENTS.md", "README.md", "commands/encode.md", "CHANGELOG.md", "skills/caller/evals/case.md"] {
        tree.write_file(path, "Use `video-core`.\n");
    }
    tree.write_file("agents/editor.md", "---\nskills: [caller, video-core]\n---\n");
    tree.write_file(".claude/skills/video-core/SKILL.md", format_document("video-core", "Also `video-core`."));
    tree.write_file("skills/caller/scripts/run.sh", "cat \"$ROOT/skills/video-core/SKILL.md\"\n");
    let reply = tree.run_json(&["why", "video-core"], 0);
    assert_eq!(
        get_strings(&reply["dependents"]),
        ["AGENTS.md", "README.md", "agents/editor.md", "caller", "commands/encode.md"]
    );
    assert!(tree.run_command(&["graph"]).stdout.contains("AGENTS.md\n  mentions video-core\n"));
}

fn get_targets(edges: &Value) -> Vec<&str> {
    edges.as_array().unwrap().iter().map(|edge| edge["to"].as_str().unwrap()).collect()
}

#[test]
fn why_names_the_skills_to_install() {
    let parts = format!("## Taken\n\n{}\n\n## Other\n\n{}", format_link("call: upload"), format_link("call: unused"));
    let release = format!("{}\n\nSee `write-notes`, and `upload`.", format_link("include: parts\nsection: Taken"));
    let tree = TestProject::with_skills(&[
        ("release", &release),
        ("parts", &parts),
        ("upload", "Read [the keys](../sign/SKILL.md), then `far-away`."),
        ("sign", "Text."),
        ("unused", "Text."),
        ("write-notes", "Text."),
        ("far-away", "Text."),
    ]);
    let reply = tree.run_json(&["why", "release"], 0);
    assert_eq!(
        (get_targets(&reply["requires"]), get_targets(&reply["mentions"])),
        (vec!["upload", "sign"], vec!["write-notes"])
    );
    assert_eq!(
        tree.run_command(&["why", "release"]).stdout,
        "Nothing depends on release.\nInstall with it: sign, upload\nIt also mentions: write-notes\n"
    );
}

#[test]
fn why_merges_repeated_mentions_and_abridges_many_dependents() {
    let tree = TestProject::with_skills(&[("video-core", "Text."), ("user", "`video-core`\n\n`video-core`")]);
    assert_eq!(
        tree.run_command(&["why", "video-core"]).stdout,
        "user mentions video-core  (skills/user/SKILL.md:6, and 1 more)\nvideo-core has 1 dependent.\n"
    );
    (0..100).for_each(|index| tree.write_skill(&format!("user{index}"), "See `video-core`."));
    let abridged = tree.run_command(&["why", "video-core"]).stdout;
    assert!(
        abridged.starts_with("By mention (101): user, user0, user1,") && abridged.lines().count() < 15,
        "{abridged}"
    );
    assert_eq!(tree.run_command(&["why", "video-core", "--all"]).stdout.lines().count(), 103);
}

#[test]
fn why_accepts_the_path_of_a_script() {
    let tree = TestProject::with_skills(&[
        ("tool", "Text."),
        ("user", "Run `../tool/scripts/a.py`."),
        ("other", "Run `../tool/scripts/b.py`."),
    ]);
    ["a", "b"].iter().for_each(|name| tree.write_file(&format!("skills/tool/scripts/{name}.py"), ""));
    for (subject, expected) in
        [("skills/tool/scripts/a.py", "user"), ("tool/scripts/b.py", "other"), ("tool/scripts", "other user")]
    {
        assert_eq!(get_strings(&tree.run_json(&["why", subject], 0)["dependents"]).join(" "), expected);
    }
}

#[test]
fn slash_name_is_no_mention_if_the_host_has_that_command() {
    let tree = TestProject::with_skills(&[
        ("recap", "Unlike the built-in `/recap`."),
        ("a", "Type `/recap`."),
        ("b", "Start the `recap` skill."),
    ]);
    assert_eq!(get_strings(&tree.run_json(&["why", "recap"], 0)["dependents"]), ["b"]);
}

#[test]
fn any_plugin_prefix_counts_in_a_project_without_a_manifest() {
    let tree = TestProject::with_skills(&[("video-core", "Text."), ("user", "Use `kit:video-core` first.")]);
    assert_eq!(get_strings(&tree.run_json(&["why", "video-core"], 0)["dependents"]), ["user"]);
}
