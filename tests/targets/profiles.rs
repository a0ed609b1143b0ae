//! Replacements, front matter rules, and what each host's profile changes or reports.

use super::{create_project, format_diagnostics, read_body};
use crate::support::TestProject;

/// Creates the skill `tea` with the front matter `fields`, and one target `t` with `target_keys`.
fn create_single_target(target_keys: &str, fields: &str, body: &str) -> TestProject {
    let project = TestProject::new();
    project.write_file("sklink.toml", format!("[targets.t]\nout = \"out/t\"\n{target_keys}\n"));
    project
        .write_file("skills/tea/SKILL.md", format!("---\nname: tea\ndescription: Brews tea.\n{fields}---\n{body}\n"));
    project
}

#[test]
fn replacements_run_once_with_the_longest_match_and_keep_yaml_valid() {
    let table =
        "replace = { a1 = \"b1\", b1 = \"a1\", \"a1 x\" = \"long\", tea = \"x: #y\", \"CLAUDE.md\" = \"AGENTS.md\" }";
    let project = create_single_target(table, "", "a1 b1 a1 x CLAUDE.md, [own](docs/CLAUDE.md)");
    project.write_file("skills/tea/docs/CLAUDE.md", "a1\n");
    project.write_file("skills/tea/run.sh", "a1\n");
    project.run_json(&["build"], 0);
    assert_eq!(
        project.read_file("out/t/tea/SKILL.md"),
        "---\nname: tea\ndescription: \"Brews x: #y.\"\n---\nb1 a1 long AGENTS.md, [own](docs/CLAUDE.md)\n"
    );
    assert_eq!(
        [project.read_file("out/t/tea/docs/CLAUDE.md"), project.read_file("out/t/tea/run.sh")],
        ["b1\n", "a1\n"]
    );
}

#[test]
fn front_matter_rules_keep_other_bytes_and_line_endings() {
    let rules = "[targets.t.front_matter]\ndrop = [\"hooks\", \"tags\"]\nrename = { version = \"metadata.version\" }\nset = { license = \"MIT\" }";
    let fields = "hooks:\n  Stop:\n\n    - run: x\n# kept\nmodel:   'opus'  # kept\ntags:\n- a\nversion: 1.10\n";
    let expected = "---\nname: tea\ndescription: Brews tea.\n# kept\nmodel:   'opus'  # kept\nmetadata:\n  version: 1.10\nlicense: MIT\n---\nText.\n";
    for newline in ["\n", "\r\n"] {
        let project = create_single_target(rules, fields, "Text.");
        project.write_file("skills/tea/SKILL.md", project.read_file("skills/tea/SKILL.md").replace('\n', newline));
        project.run_json(&["build"], 0);
        assert_eq!(project.read_file("out/t/tea/SKILL.md"), expected.replace('\n', newline));
    }
}

#[test]
fn manual_only_skill_gets_a_merged_policy_file_on_codex() {
    let project = create_single_target("host = \"codex\"", "disable-model-invocation: true\n", "Text.");
    let policy = "policy:\n  allow_implicit_invocation: false\n";
    project.run_json(&["build"], 0);
    assert_eq!(project.read_file("out/t/tea/agents/openai.yaml"), policy);
    assert!(!project.read_file("out/t/tea/SKILL.md").contains("disable-model"));

    let interface = "interface:\n  display_name: 'Tea' # kept\n";
    for existing in [interface.trim_end().to_owned(), interface.to_owned() + &policy.replace("false", "true")] {
        project.write_file("skills/tea/agents/openai.yaml", existing);
        project.run_json(&["build"], 0);
        assert_eq!(project.read_file("out/t/tea/agents/openai.yaml"), [interface, policy].concat());
    }
    project.write_file("skills/tea/agents/openai.yaml", "interface: [");
    assert!(format_diagnostics(&project.run_json(&["build"], 1))[0].starts_with("E001:1 cannot add the policy"));
}

#[test]
fn paths_are_rewritten_for_hosts_that_do_not_expand_them() {
    let body =
        "`${CLAUDE_SKILL_DIR}/run.sh` @${CLAUDE_SKILL_DIR}/docs/a.md. `${CLAUDE_PLUGIN_ROOT}/skills/cup/SKILL.md`";
    let project = create_project("", &[("tea", body), ("cup", "Cup.")]);
    project.write_file("skills/tea/run.sh", "true\n");
    project.write_file("skills/tea/docs/a.md", "[run](${CLAUDE_SKILL_DIR}/run.sh)\n");
    project.run_json(&["build"], 0);
    assert_eq!(read_body(&project, "codex", "tea"), "`./run.sh` docs/a.md. `../cup/SKILL.md`");
    assert_eq!(project.read_file("out/codex/tea/docs/a.md"), "[run](../run.sh)\n");
    assert_eq!(read_body(&project, "claude", "tea"), body.replace("PLUGIN_ROOT}/skills", "SKILL_DIR}/.."));
}

#[test]
fn unexpanded_syntax_is_reported_once_for_all_targets_that_get_it() {
    let body = "Fix $ARGUMENTS for $5.\nState: !`git status`\ncd ${CLAUDE_SKILL_DIR}\n<!-- sklink:if claude -->\n${CLAUDE_SESSION_ID}\n<!-- /sklink:if -->";
    let project = create_project("[targets.cursor]\nreplace = { \"$ARGUMENTS\" = \"the request\" }", &[("tea", body)]);
    assert_eq!(
        format_diagnostics(&project.run_json(&["build"], 0)),
        [
            "W133:6 the host does not replace `$ARGUMENTS` with an argument (target `codex`)",
            "W133:7 the host does not run !`git status` on load, so its output is missing (targets `codex`, `cursor`)",
            "W133:8 the host does not expand `${CLAUDE_SKILL_DIR}` (targets `codex`, `cursor`)",
        ]
    );
    assert!(format_diagnostics(&project.run_json(&["check", "--target", "claude"], 0)).is_empty());
}

#[test]
fn host_limits_are_judged_on_the_output_of_the_target() {
    let long_text = "word ".repeat(5_000);
    let conditional_text = format!("Text.\n<!-- sklink:if codex -->\n{long_text}\n<!-- /sklink:if -->");
    for (keys, fields, body, expected) in [
        ("host = \"claude\"", "", long_text.as_str(), Some("W120:2 the linked body has about 6250 tokens")),
        ("host = \"claude\"", "", &conditional_text, None),
        ("host = \"codex\"", "metadata: text\n", "Text.", Some("W129:4 Codex skips this skill")),
        ("host = \"codex\"\nfront_matter.drop = [\"metadata\"]", "metadata: text\n", "Text.", None),
        ("host = \"gemini\"", "disable-model-invocation: true\n", "Text.", Some("W134:4 the host ignores `disable-")),
        (
            "host = \"cursor\"",
            "disable-model-invocation: true\ncontext: fork\n",
            "Text.",
            Some("W134:5 the host ignores `context`"),
        ),
        (
            "host = \"claude-ai\"\nreplace.Brews = \"<b>\"",
            "",
            "Text.",
            Some("W130:3 `description` contains the XML tag"),
        ),
        ("host = \"claude\"\n[lints]\ncontext_tokens = 100", "", "Text.", Some("W119:3 the listing of 1 skills")),
    ] {
        let diagnostics = format_diagnostics(&create_single_target(keys, fields, body).run_json(&["check"], 0));
        assert_eq!(diagnostics.len(), usize::from(expected.is_some()), "{keys}: {diagnostics:?}");
        assert!(
            expected.is_none_or(|it| diagnostics[0].starts_with(it) && diagnostics[0].ends_with("(target `t`)")),
            "{diagnostics:?}"
        );
    }
}

#[test]
fn keys_that_claude_ai_rejects_are_dropped_with_a_warning() {
    let project = create_single_target("host = \"claude-ai\"", "license: MIT\nmodel: opus\ntags: [a]\n", "Text.");
    assert_eq!(
        format_diagnostics(&project.run_json(&["build"], 0)),
        ["W134:5 claude.ai rejects keys outside the specification, so the output lacks `model`, `tags` (target `t`)"]
    );
    assert_eq!(
        project.read_file("out/t/tea/SKILL.md"),
        "---\nname: tea\ndescription: Brews tea.\nlicense: MIT\n---\nText.\n"
    );
}

#[test]
fn policy_file_without_the_key_is_reported_for_other_hosts() {
    let project = create_project("", &[("tea", "Text.")]);
    project.write_file("skills/tea/agents/openai.yaml", "policy:\n  allow_implicit_invocation: false\n");
    assert_eq!(
        format_diagnostics(&project.run_json(&["check"], 0)),
        [
            "W134:2 the host ignores the policy in agents/openai.yaml, so the model can invoke the skill (target `claude`)"
        ]
    );
}

#[test]
fn value_that_only_another_target_has_is_reported() {
    let project = create_project("values.tool = \"ask\"", &[("tea", "Call {{tool}}.")]);
    assert_eq!(
        format_diagnostics(&project.run_json(&["build"], 0)),
        ["W133:6 `{{tool}}` has no value (target `claude`)"]
    );
    assert_eq!(read_body(&project, "codex", "tea"), "Call ask.");
}

#[test]
fn positional_argument_is_reported_outside_code_blocks_only() {
    let project =
        create_single_target("host = \"codex\"", "argument-hint: x\n", "```sh\nawk '{print $1}'\n```\nFix $0.");
    assert_eq!(
        format_diagnostics(&project.run_json(&["check"], 0)),
        ["W133:9 the host does not replace `$0` with an argument (target `t`)"]
    );
}

#[test]
fn agents_host_keeps_its_output_and_its_target_adds_the_policy() {
    let project = create_single_target("", "disable-model-invocation: true\n", "Text.");
    project.write_file("sklink.toml", "hosts = [\"agents\"]\n");
    assert!(format_diagnostics(&project.run_json(&["build"], 0))[0].starts_with("W134:4 Codex ignores"));
    assert_eq!(project.read_files(".agents/skills/tea"), project.read_files("skills/tea"));
    project.write_file("sklink.toml", "[targets.agents]\n");
    assert!(format_diagnostics(&project.run_json(&["build"], 0)).is_empty());
    assert!(project.has_path(".agents/skills/tea/agents/openai.yaml"));
    assert_eq!(project.read_file(".agents/skills/tea/SKILL.md"), project.read_file("skills/tea/SKILL.md"));
}

#[test]
fn replacements_keep_the_names_and_paths_of_other_skills() {
    let body =
        format!("claude, claude-x, [b](../claude-b/claude.md)\n\n{}", crate::support::format_link("call: claude-b"));
    let project = create_single_target("replace.claude = \"codex\"", "", &body);
    project.write_skill("claude-b", "Text.");
    project.write_file("skills/claude-b/claude.md", "Text.\n");
    project.run_json(&["build"], 0);
    let text = read_body(&project, "t", "tea");
    assert!(text.starts_with("codex, codex-x, [b](../claude-b/claude.md)") && !text.contains("codex-b"), "{text}");
    project.write_skill("claude-x", "Text.");
    project.run_json(&["build"], 0);
    assert!(read_body(&project, "t", "tea").starts_with("codex, claude-x,"));
}

#[test]
fn variable_in_a_reference_file_is_rewritten_for_claude_code_too() {
    let project = create_single_target("host = \"claude\"", "", "Text.");
    project.write_file("skills/tea/more.md", "Run ${CLAUDE_SKILL_DIR}/run.sh\n");
    project.write_file("skills/tea/run.sh", "true\n");
    project.run_json(&["build"], 0);
    assert_eq!(project.read_file("out/t/tea/more.md"), "Run ./run.sh\n");
}

#[test]
fn description_that_a_replacement_makes_too_long_is_reported() {
    let project =
        create_single_target(&format!("host = \"codex\"\nreplace.Brews = \"{}\"", "y".repeat(1_100)), "", "Text.");
    assert_eq!(
        format_diagnostics(&project.run_json(&["build"], 0)),
        ["W103:3 `description` has 1105 characters, and the specification allows 1024 (target `t`)"]
    );
}
