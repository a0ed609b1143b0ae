use sklink_compiler::Code;

use super::{NONE, format_with_front_matter, get_diagnostics, run_check, summarize_diagnostics};
use crate::support::{TestProject, format_document};

const DEAD: &str = "[a](gone.md)";

#[test]
fn levels_set_by_code_or_name_apply_to_cached_build() {
    let tree = TestProject::with_skills(&[("a", DEAD)]);
    assert_eq!(tree.run_json(&["build"], 0)["diagnostics"][0]["severity"], "warning");
    tree.remove_path("dist");
    tree.write_file("sklink.toml", "[lints]\ndead-link = \"error\"\n");
    for command in ["check", "build", "build"] {
        assert_eq!(tree.run_json(&[command], 1)["diagnostics"][0]["severity"], "error");
    }
    assert!(tree.has_path("dist/skills/a/SKILL.md"));
    tree.write_file("sklink.toml", "[lints]\nW104 = \"off\"\n");
    assert_eq!(summarize_diagnostics(&tree, &["build", "--deny", "warnings"]), NONE);
}

#[test]
fn check_reports_invalid_setting_at_its_line() {
    let tree = TestProject::with_skills(&[("a", "Text.")]);
    for (line, words) in [
        ("dead-lnik = 'off'", "did you mean `dead-link`"),
        ("E008 = 'off'", "cannot be turned off"),
        ("W104 = 'loud'", "`warning`"),
        ("context_tokens = 0", "nonzero"),
        ("physical_ids = { channel = '(' }", "unclosed group"),
        ("physical_ids = { channel = 'x*' }", "empty text"),
        (r#"physical_ids = { channel = "\bC0" }"#, "single quotes"),
    ] {
        tree.write_file("sklink.toml", format!("[lints]\nW105 = 'off'\n{line}\n"));
        let error = &tree.run_json(&["check"], 1)["diagnostics"][0];
        assert!(
            error["code"] == "E018" && error["start_line"] == 3 && error.to_string().contains(words),
            "{line}: {error}"
        );
    }
}

#[test]
fn physical_ids_follow_the_configured_patterns() {
    let tree = TestProject::with_skills(&[("a", "Post to C0123ABCDE.\n\nOr to #releases.")]);
    tree.write_file("skills/a/references/more.md", "\n```sh\npost C0999ZZZZZ\n```\n");
    assert_eq!(run_check(&tree), NONE);
    tree.write_file("sklink.toml", "[lints.physical_ids]\n\"Slack channel\" = '\\bC0[A-Z0-9]{8}\\b'\n");
    assert_eq!(run_check(&tree), ["W116 a:6", "W116 a/references/more.md:3"]);
    assert_eq!(get_diagnostics(&tree, &["check"])[0]["message"], "`C0123ABCDE` is a physical id (Slack channel)");
}

#[test]
fn allow_comment_suppresses_lint_only_in_its_scope() {
    for (body, expected) in [
        (format!("<!-- sklink:allow W104 -->\n{DEAD}\n{DEAD}\n\n{DEAD}"), &["W104 a:10"][..]),
        (format!("<!-- sklink:allow dead-anchor, dead-link: made later -->\n\n{DEAD}\n\n{DEAD}"), &["W104 a:10"]),
        (format!("{DEAD} <!-- sklink:allow W104 -->\n{DEAD}"), &["W104 a:7"]),
        (format!("- {DEAD} <!--sklink:allow W104-->\n- {DEAD}"), &["W104 a:7"]),
        (format!("{DEAD}\n\n<!-- sklink:allow-file W104 -->\n\nText.\n\n{DEAD}"), &[]),
        (format!("<!-- sklink:allow W105 -->\n{DEAD}"), &["W104 a:7"]),
        (format!("```\n<!-- sklink:allow-file W104 -->\n```\n{DEAD} `<!-- sklink:allow W104 -->`"), &["W104 a:9"]),
        (format!("<!-- sklink:allow W1044 -->\n{DEAD}"), &["W124 a:6", "W104 a:7"]),
        ("<!-- sklink:allow -->".to_owned(), &["W124 a:6"]),
        ("<!-- sklink:allow E008 -->\n```link\ncall: gone\n```".to_owned(), &["W124 a:6", "E008 a:7"]),
    ] {
        let tree = TestProject::with_skills(&[("a", &body)]);
        assert_eq!(run_check(&tree), expected, "{body}");
        tree.write_file("skills/a/SKILL.md", format!("\u{feff}{}", format_document("a", &body).replace('\n', "\r\n")));
        assert_eq!(run_check(&tree)[1..], *expected, "as Windows saves it: {body}");
    }
}

#[test]
fn allow_comment_suppresses_front_matter_and_file_lints() {
    let tree = TestProject::new();
    tree.write_file("skills/a/SKILL.md", format_with_front_matter("b", "description: B.", DEAD));
    tree.write_file("skills/a/.env", "KEY=1\n");
    assert_eq!(run_check(&tree), ["W108 a/.env:1", "W102 a:2", "W104 a:6"]);
    tree.replace_text("skills/a/SKILL.md", "name:", "# sklink:allow W102 W104\n# sklink:allow-file withheld\nname:");
    assert_eq!(run_check(&tree), ["W104 a:8"]);
}

#[test]
fn every_code_has_an_explanation() {
    let tree = TestProject::new();
    for code in Code::ALL {
        assert!(
            code.get_explanation().len() > 80,
            "add `## {}` to crates/sklink-compiler/src/explanations.md",
            code.get_id()
        );
        assert_eq!(
            (Code::from_id_or_name(code.get_id()), Code::from_id_or_name(code.get_name())),
            (Ok(*code), Ok(*code))
        );
    }
    let page = tree.run_command(&["explain", "w106"]).stdout;
    assert!(page.starts_with("W106 wrong-case") && page.contains("Linux") && !page.contains("W107"), "{page}");
    assert_eq!(tree.run_command(&["explain"]).stdout.lines().count(), Code::ALL.len());
    let unknown = tree.run_command(&["explain", "dead-lnik"]);
    assert!(unknown.code == 2 && unknown.stderr.contains("`dead-link`"), "{unknown:?}");
}

#[test]
fn lint_reference_matches_explain_output() {
    let is_current = TestProject::new()
        .run_command(&["explain", "--all"])
        .stdout
        .lines()
        .eq(include_str!("../../docs/lints.md").lines());
    assert!(is_current, "run `cargo run --bin sklink -- explain --all > docs/lints.md`");
}
