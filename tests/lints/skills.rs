use super::{NONE, format_with_front_matter, get_diagnostics, run_check, summarize_diagnostics};
use crate::support::{TestProject, format_document, format_link};

#[test]
fn cached_build_reports_call_to_manual_skill() {
    let tree = TestProject::with_skills(&[("caller", &format_link("call: target")), ("target", "Do it.")]);
    assert_eq!(summarize_diagnostics(&tree, &["build"]), NONE);
    tree.replace_text("skills/target/SKILL.md", "name: target", "name: target\ndisable-model-invocation: true");
    assert_eq!(summarize_diagnostics(&tree, &["build"]), ["W112 caller:6"]);
    assert_eq!(summarize_diagnostics(&tree, &["build"]), ["W112 caller:6"]);
}

#[test]
fn check_reports_missing_binding_catalog_axis_and_sheet() {
    let tree = TestProject::with_skills(&[(
        "draw",
        &(format_link("include: mina") + &format_link("pick: catalog\naxis: [face]\noptional: true")),
    )]);
    tree.write_file(
        "catalogs/acting.md",
        format_with_front_matter("acting", "description: Faces.\naxis: [face]", "Act."),
    );
    tree.write_file("catalogs/mina/sheets/ink.png", "png");
    let messages = |binding: &str| {
        let front = format!("description: Mina.\nparams: {{style: ink, size: }}\nbindings: [{{{binding}}}]");
        tree.write_file("catalogs/mina/CATALOG.md", format_with_front_matter("mina", &front, "Draw her."));
        let all =
            get_diagnostics(&tree, &["check"]).into_iter().filter(|it| it["code"] == "W115" && it["start_line"] == 5);
        all.map(|it| format!("{} {}", it["message"], it["hints"])).collect::<String>()
    };
    assert_eq!(messages("target_catalog: acting, target_axis: face, sheet_template: 'sheets/{style}.png'"), "");
    assert_eq!(messages("target_catalog: acting, sheet_template: 'sheets/{size}.png'"), "");
    for (binding, words) in [
        ("target_catalog: actign, sheet_template: sheets/ink.png", "did you mean `acting`"),
        ("target_catalog: draw, sheet_template: sheets/ink.png", "is a skill"),
        ("target_catalog: acting, target_axis: pose, sheet_template: sheets/ink.png", "no axis `pose`"),
        ("target_catalog: acting, sheet_template: 'sheets/{style}-2.png'", "`sheets/ink-2.png` does not exist"),
        ("target_catalog: acting, sheet_template: 'sheets/{size}.svg'", "no value of `size`"),
    ] {
        assert!(messages(binding).contains(words), "{binding}: {}", messages(binding));
    }
}

#[test]
fn check_reports_included_dynamic_text_at_the_link() {
    let count_warnings = |text: &str, fields: &str| {
        let tree = TestProject::with_skills(&[("host", &format!("Take $1.\n\n{}", format_link(fields)))]);
        tree.write_file(
            "catalogs/outer.md",
            format_with_front_matter(
                "outer",
                "description: Outer.\naxis: [tool]",
                &format_link("include: inner\nsection: Used"),
            ),
        );
        tree.write_file(
            "catalogs/inner.md",
            format_document("inner", &format!("## Unused\n\n$1 !`ls`\n\n## Used\n\n{text}")),
        );
        let all = get_diagnostics(&tree, &["check"]);
        assert!(
            all.iter().all(|it| it["code"] == "W118" && it["start_line"] == 8 && it["related"][0]["start_line"] == 12),
            "{all:?}"
        );
        all.len()
    };
    for text in ["Now: !`date`", "`awk '{print $1}'`", "Use $ARGUMENTS.", "```!\ndate\n```"] {
        assert_eq!(count_warnings(text, "include: outer"), 1, "{text}");
        assert_eq!(count_warnings(text, "pick: catalog\naxis: [tool]"), 1, "{text}");
        assert_eq!(count_warnings(text, "include: outer\nas: reference"), 0, "{text}");
    }
    for text in ["Plain.", "Costs \\$1.", "Use `!` or `vec!` and `x`.", "`$HOME` and `${CLAUDE_SKILL_DIR}`"] {
        assert_eq!(count_warnings(text, "include: outer"), 0, "{text}");
    }
}

#[test]
fn budgets_use_selected_hosts_and_linked_text() {
    let tree = TestProject::with_skills(&[
        ("inline", &format_link("include: big")),
        ("lazy", &format_link("include: big\nas: reference")),
    ]);
    tree.write_file("catalogs/big.md", format_document("big", &"Some words of advice.\n".repeat(1000)));
    let front = format!("description: Short.\nwhen_to_use: {}", "word ".repeat(320));
    tree.write_file("skills/wordy/SKILL.md", format_with_front_matter("wordy", &front, "Do it."));
    let over = ["W120 inline:2", "W120 wordy:3"];
    assert_eq!(run_check(&tree), NONE);
    assert_eq!(summarize_diagnostics(&tree, &["check", "--host", "agents"]), NONE);
    assert_eq!(summarize_diagnostics(&tree, &["check", "--host", "claude"]), over);
    assert_eq!(summarize_diagnostics(&tree, &["build"]), NONE);
    assert_eq!(summarize_diagnostics(&tree, &["build", "--host", "claude"]), over);
    assert_eq!(summarize_diagnostics(&tree, &["build"]), NONE);
    tree.write_file("sklink.toml", "hosts = [\"claude\"]\n");
    assert_eq!(run_check(&tree), over);
    tree.write_file("sklink.toml", "[lints]\nlong-body = \"warning\"\n");
    assert_eq!(run_check(&tree), ["W121 inline:2"]);
}

#[test]
fn codex_size_limit_applies_only_to_agent_plugins() {
    let tree = TestProject::new();
    tree.write_file("ops/skills/long/SKILL.md", format_document("long", &"Some words of advice.\n".repeat(400)));
    tree.write_file("sklink.toml", "hosts = [\"agents\"]\n");
    tree.write_file("ops/.claude-plugin/plugin.json", r#"{"name": "ops"}"#);
    assert_eq!(run_check(&tree), NONE);
    tree.write_file("sklink.toml", "layout = \"mirror\"\n");
    assert_eq!(summarize_diagnostics(&tree, &["check", "--host", "agents"]), NONE);
    let schema = "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json";
    tree.write_file("ops/plugin.json", format!(r#"{{"$schema": "{schema}", "name": "ops"}}"#));
    assert_eq!(summarize_diagnostics(&tree, &["check", "--host", "agents"]), ["W120 ops/skills/long:2"]);
}

#[test]
fn check_reports_accidental_argument_when_enabled() {
    let tree = TestProject::with_skills(&[("price", "It costs $1.")]);
    tree.write_file(
        "skills/meant/SKILL.md",
        format_with_front_matter("meant", "description: Meant.\nargument-hint: FILE", "Open $1."),
    );
    assert_eq!(run_check(&tree), NONE);
    tree.write_file("sklink.toml", "[lints]\nW122 = \"warning\"\n");
    assert_eq!(run_check(&tree), ["W122 price:6"]);
}

#[test]
fn check_distinguishes_misspelled_keys_from_unknown_keys() {
    let tree = TestProject::new();
    let front = "description: A.\ndisable_model_invocation: true\nuser-invokable: false\nversion: 2\ntools: [a]\nallowed-tools: Read\nallowedTools: Read";
    tree.write_file("skills/a/SKILL.md", format_with_front_matter("a", front, "Do it."));
    assert_eq!(run_check(&tree), ["W123 a:4", "W123 a:5"]);
}

#[test]
fn shared_dynamic_text_is_reported_and_suppressed_once() {
    let block = format_link("include: rules");
    let tree = TestProject::with_skills(&[("a", &block), ("b", &block), ("c", &block)]);
    tree.write_file("catalogs/rules.md", format_document("rules", "Review $ARGUMENTS."));
    assert_eq!(summarize_diagnostics(&tree, &["build"]), ["W118 a:6"]);
    assert!(get_diagnostics(&tree, &["check"])[0]["message"].as_str().unwrap().ends_with("(and 2 more like it)"));
    tree.replace_text("catalogs/rules.md", "Review", "<!-- sklink:allow live-include -->\nReview");
    assert_eq!(summarize_diagnostics(&tree, &["build"]), NONE);
}
