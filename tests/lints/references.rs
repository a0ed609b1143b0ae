use super::{NONE, get_diagnostics, run_check};
use crate::support::{TestProject, format_document};

fn get_lint_codes(text: &str) -> String {
    let tree = TestProject::with_skills(&[("subject", text), ("other-skill", "# Other\n\n## Steps\n\nDo it.")]);
    tree.write_file("skills/subject/references/forms.md", "# Forms\n\n## Fields & types\n\nText.\n");
    tree.write_file("skills/other-skill/references/hosts.md", "Hosts.\n");
    tree.write_file("README.md", "About.\n");
    run_check(&tree).join(" ").replace(" subject:6", "")
}

#[test]
fn check_reports_unresolved_references() {
    for (text, code) in [
        ("See [this](references/gone.md).", "W104"),
        ("Read `references/gone.md` first.", "W104"),
        ("For example, see `references/gone.md`.", "W104"),
        ("To create a form, refer to `references/gone.md`.", "W104"),
        ("Run `python ${CLAUDE_SKILL_DIR}/tools/gone.py`.", "W104"),
        ("Read `references/hosts.md`.", "W104"),
        ("See [this](../../../elsewhere.md).", "W104"),
        ("Read `../other-skill/references/gone.md`.", "W104"),
        ("Read `../no-such-skill/SKILL.md`.", "W104"),
        ("Read `../core/references/rules.md`.", "W104"),
        ("Run `../shared-tools/scripts/gone.sh`.", "W104"),
        ("Read @references/gone.md before you start.", "W104"),
        ("Read @./references/gone.md.", "W104"),
        ("Read @${CLAUDE_SKILL_DIR}/gone.md.", "W104"),
        ("Read ${CLAUDE_SKILL_DIR}/tools/gone.md.", "W104"),
        ("See [this](${CLAUDE_SKILL_DIR}/gone.md).", "W104"),
        ("```!\nbash \"$CLAUDE_SKILL_DIR/gone.sh\"\n```", "W104 subject:7"),
        ("<process>\n1. Read [this](references/gone.md).\n</process>", "W104 subject:7"),
        ("<step>\n    Read `references/gone.md`.\n</step>", "W104 subject:7"),
        ("Read @references/Forms.md.", "W106"),
        ("See [this](references/forms.md#felds).", "W105"),
        ("See [this](../other-skill/SKILL.md#stepz).", "W105"),
        ("See [this](references/FORMS.md).", "W106"),
        ("Read `References/forms.md`.", "W106"),
        ("See [this](../../README.md).", "W107"),
    ] {
        assert_eq!(get_lint_codes(text), code, "{text}");
    }
}

#[test]
fn check_ignores_paths_that_are_not_references() {
    for text in [
        "Mail @john.doe, save `output/report.md`, open `src/main.rs`, `../app/main.rs` and `scripts/build.sh`.",
        "Read [the fields](references/forms.md#fields--types), `references/forms.md` and [this](../other-skill/SKILL.md#steps).",
        "```markdown\n[example](references/gone.md)\n```",
        "Read @references/forms.md and ${CLAUDE_SKILL_DIR}/references/forms.md, and install @types/node.js.",
        "```sh\nrun > ${CLAUDE_SKILL_DIR}/out.log\nnode ${CLAUDE_SKILL_DIR}/dist/cli.js\n```",
        "Run `${CLAUDE_PLUGIN_ROOT}/scripts/timer.sh`.",
        "The new skill has `<skill-dir>/results.md`.",
        "Keep schemas apart, such as `references/finance.md`.",
        "- **Examples**: `references/finance.md`",
        "Save the result to `references/result.md`.",
        "Write links as `references/filename.md` or `references/{topic}.md`.",
        "Read [the settings](../../<project-config>/rules.md) and [the skill](../{name}/SKILL.md).",
        "Edit `references/gone.md` if it exists, and see the `vendor` skill's `references/api.md`.",
        "Create `references/log.md`. Later, read [the log](references/log.md) and [this](artifacts/plan.md).",
        "Ask the vendor skill (its\n`references/api.md`), `/kit:tdd` `references/ci.md` or `kit`'s `references/x.md`.",
        "Use `vendor-skill` for the rest (`references/a.md`, `references/b.md`).",
        "[a](#usage)\n\n```\n## Usage\n```",
        "See `other-skill`'s\n`references/hosts.md`.",
        "See [mine](~/.claude/notes.md), [a page](/docs/a.md) and [a site](https://example.org/a.md).",
    ] {
        assert_eq!(get_lint_codes(text), "", "{text}");
    }
}

#[test]
fn check_reports_unknown_plugin_members() {
    let tree = TestProject::new();
    let body = "Use the `ops:roll-out` skill.\n\nAsk `ops:on-call`.\n\nFROM acme/ops:1-slim, and `ops:ship-it`. Set the `ops:base-url` meta tag.";
    tree.write_file("plugins/ops/skills/ship-it/SKILL.md", format_document("ship-it", body));
    assert_eq!(run_check(&tree), ["W111 plugins/ops/skills/ship-it:6"]);
    tree.write_file("plugins/ops/agents/other.md", "Help.\n");
    assert_eq!(run_check(&tree), ["W111 plugins/ops/skills/ship-it:6", "W111 plugins/ops/skills/ship-it:8"]);
    tree.write_file("plugins/ops/agents/on-call.md", "Help.\n");
    tree.write_file("plugins/ops/commands/roll-out.md", "Roll.\n");
    assert_eq!(run_check(&tree), NONE);
}

#[test]
fn check_groups_links_that_require_the_whole_plugin() {
    let tree = TestProject::new();
    tree.write_file("ops/.claude-plugin/plugin.json", r#"{"name": "ops"}"#);
    tree.write_file("ops/CONNECTORS.md", "Tools.\n");
    for name in ["a", "b", "c"] {
        tree.write_file(
            &format!("ops/skills/{name}/SKILL.md"),
            format_document(name, "See [tools](../../CONNECTORS.md)."),
        );
    }
    for command in ["check", "build", "build"] {
        let all = get_diagnostics(&tree, &[command]);
        assert!(all.len() == 1 && all[0]["code"] == "W125", "{all:?}");
        assert!(all[0]["message"].as_str().unwrap().ends_with("(and 2 more like it)"), "{all:?}");
    }
    tree.write_file("sklink.toml", "layout = \"mirror\"\n");
    assert_eq!(run_check(&tree), NONE);
}

#[test]
fn check_reports_missing_files_under_the_plugin_root() {
    let body = "Level: !`bash ${CLAUDE_PLUGIN_ROOT}/scripts/a.sh`\n\n```sh\n\"$CLAUDE_PLUGIN_ROOT/scripts/b.sh\"\n```\n\n\
        Read @${CLAUDE_PLUGIN_ROOT}/docs/c.md, and run `node ${CLAUDE_PLUGIN_ROOT}/dist/cli.js`.";
    let tree = TestProject::with_skills(&[("a", body)]);
    tree.write_file(".claude-plugin/plugin.json", r#"{"name": "kitchen"}"#);
    assert_eq!(super::summarize_diagnostics(&tree, &["build"]), ["W104 a:6", "W104 a:9", "W104 a:12"]);
    ["scripts/a.sh", "scripts/b.sh", "docs/c.md"].iter().for_each(|path| tree.write_file(path, "Text.\n"));
    assert_eq!(super::summarize_diagnostics(&tree, &["build"]), NONE);
}

#[test]
fn build_ships_files_that_included_prose_attaches() {
    let tree = TestProject::with_skills(&[("a", "```link\ninclude: b\n```"), ("b", "Read @references/x.md first.")]);
    tree.write_file("skills/b/references/x.md", "Text.\n");
    assert_eq!(super::summarize_diagnostics(&tree, &["build"]), NONE);
    assert!(tree.read_file("dist/skills/a/SKILL.md").contains("Read @linked/b/references/x.md first."));
}

#[test]
fn check_allows_links_out_of_a_page_for_humans_and_of_a_host_directory() {
    let tree = TestProject::with_skills(&[("a", "Text.")]);
    tree.write_file("NOTES.md", "Notes.\n");
    tree.write_file("skills/a/README.md", "[a](../../NOTES.md) [b](../../GONE.md)\n");
    tree.write_file(".claude/skills/b/SKILL.md", format_document("b", "[a](../../../NOTES.md)"));
    tree.write_file("skills/a/USAGE.md", "[a](../../NOTES.md)\n");
    assert_eq!(run_check(&tree), ["W104 a/README.md:1"]);
    tree.write_skill("a", "Read `USAGE.md`.");
    assert_eq!(run_check(&tree), ["W104 a/README.md:1", "W107 a/USAGE.md:1"]);
}
