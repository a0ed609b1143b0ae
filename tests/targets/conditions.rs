//! Conditions in skills, included text, catalogs and tracked copies.

use super::{BRANCHES, create_project, format_diagnostics, read_body};
use crate::support::{TestProject, format_link, get_codes, get_strings};

fn wrap_in_condition(names: &str, text: &str) -> String {
    format!("<!-- sklink:if {names} -->\n{}\n<!-- /sklink:if -->\n", text.trim_end())
}

#[test]
fn names_match_targets_and_hosts() {
    let body = ["codex", "lite", "claude, lite", "not lite", "!claude", "not claude or codex"]
        .map(|names| wrap_in_condition(names, &format!("[{names}]")))
        .concat();
    let project = create_project("[targets.lite]\nhost = \"codex\"\nout = \"out/lite\"", &[("tea", &body)]);
    assert_eq!(get_codes(&project.run_json(&["build"], 0)), [""; 0]);
    assert_eq!(read_body(&project, "claude", "tea"), "[claude, lite]\n[not lite]");
    assert_eq!(read_body(&project, "codex", "tea"), "[codex]\n[not lite]\n[!claude]");
    assert_eq!(read_body(&project, "lite", "tea"), "[codex]\n[lite]\n[claude, lite]\n[!claude]");
}

#[test]
fn no_name_matches_without_a_target_and_hosts_match_their_own() {
    let project = TestProject::with_skills(&[("tea", BRANCHES)]);
    project.run_json(&["build"], 0);
    assert!(project.read_file("dist/skills/tea/SKILL.md").ends_with("---\n\nWork here.\n"));
    assert!(project.run_json(&["load", "tea"], 0)["content"].as_str().unwrap().ends_with("\nWork here.\n"));
    project.run_json(&["build", "--host", "claude", "--host", "agents"], 0);
    assert!(project.read_file(".claude/skills/tea/SKILL.md").ends_with("---\n\nStart a subagent.\n"));
    assert!(project.read_file(".agents/skills/tea/SKILL.md").ends_with("---\n\nWork here.\n"));
}

#[test]
fn included_sections_are_found_after_conditions_are_resolved() {
    let rules = "## Intro\n\nHello.\n\n<!-- sklink:if claude -->\n## Setup\n\nOne.\n<!-- sklink:else -->\n## Setup\n\nTwo.\n<!-- /sklink:if -->";
    let body = format_link("include: rules\nsection: Intro") + "\n" + &format_link("include: rules\nsection: Setup");
    let project = create_project("", &[("rules", rules), ("tea", &body)]);
    assert_eq!(get_codes(&project.run_json(&["build"], 0)), [""; 0]);
    assert_eq!(read_body(&project, "claude", "tea"), "Hello.\n\nOne.");
    assert_eq!(read_body(&project, "codex", "tea"), "Hello.\n\nTwo.");
}

#[test]
fn condition_added_to_included_text_rebuilds_the_target_that_it_names() {
    let project = create_project("", &[("rules", "Hello."), ("tea", &format_link("include: rules"))]);
    project.run_json(&["build"], 0);
    project.write_skill("rules", &format!("Hello.\n{}", wrap_in_condition("codex", "Extra.")));
    project.run_json(&["build"], 0);
    assert_eq!(read_body(&project, "codex", "tea"), "Hello.\nExtra.");
    project.replace_text("skills/rules/SKILL.md", "Extra", "More");
    assert_eq!(get_strings(&project.run_json(&["build"], 0)["compiled"]), ["rules", "tea"]);
    assert_eq!(read_body(&project, "codex", "tea"), "Hello.\nMore.");
    assert_eq!(read_body(&project, "claude", "tea"), "Hello.");
}

#[test]
fn inactive_branch_emits_no_files_and_takes_no_anchors() {
    let included = wrap_in_condition("claude", &format_link("include: rules\nheading: true"));
    let project = create_project(
        "",
        &[("rules", "## Setup\n\nRun `scripts/run.sh`."), ("tea", &format!("{included}\n## Setup\n\n[Top](#setup)."))],
    );
    project.write_file("skills/rules/scripts/run.sh", "true\n");
    project.write_file("skills/tea/references/claude.md", wrap_in_condition("claude", "Hooks."));
    project.write_file("skills/tea/references/both.md", format!("{BRANCHES}\n"));
    project.run_json(&["build"], 0);
    assert!(read_body(&project, "claude", "tea").ends_with("[Top](#setup-1)."));
    assert_eq!(read_body(&project, "codex", "tea"), "## Setup\n\n[Top](#setup).");
    assert_eq!(Vec::from_iter(project.read_files("out/codex/tea").into_keys()), ["SKILL.md", "references/both.md"]);
    assert_eq!(project.read_file("out/codex/tea/references/both.md"), "Work here.\n");
    assert_eq!(project.read_file("out/claude/tea/references/claude.md"), "Hooks.\n");
    assert!(project.has_path("out/claude/tea/linked/rules/scripts/run.sh"));
}

#[test]
fn catalogs_are_resolved_in_menus_and_in_requests() {
    let project = create_project("", &[("tea", &format_link("pick: catalog\naxis: [leaf]"))]);
    for name in ["green", "black"] {
        project.write_file(
            &format!("catalogs/{name}.md"),
            format!("---\ndescription: {name}\naxis: [leaf]\n---\n{BRANCHES}\n"),
        );
    }
    project.run_json(&["build"], 0);
    assert_eq!(project.read_file("out/claude/tea/linked/green.md"), "Start a subagent.\n");
    assert_eq!(project.read_file("out/codex/tea/linked/green.md"), "Work here.\n");
    let reply = project.run_json(&["load", "tea", "--pin", "green", "--target", "claude"], 0);
    assert!(reply["content"].as_str().unwrap().trim_end().ends_with("green\n\nStart a subagent."), "{reply}");
}

#[test]
fn link_to_a_removed_heading_or_page_names_the_target() {
    let body = format!("See [hooks](#hooks) and [more](more.md).\n\n{}", wrap_in_condition("claude", "## Hooks"));
    let project = create_project("", &[("tea", &body)]);
    project.write_file("skills/tea/more.md", wrap_in_condition("claude", "More."));
    assert_eq!(
        format_diagnostics(&project.run_json(&["check"], 0)),
        [
            "W105:6 a condition removes the heading for `#hooks` (target `codex`)",
            "W104:6 `more.md` is left out, since a condition removes all of its text (target `codex`)"
        ]
    );
}

#[test]
fn invalid_conditions_are_errors_that_break_includers() {
    for (body, expected) in [
        (wrap_in_condition("cluade", "Text."), "E020:6 no target or host is named `cluade`"),
        ("Text.\n<!-- sklink:if claude -->\nText.".to_owned(), "E020:7 the condition is never closed"),
        ("Text.\n<!-- sklink:else -->".to_owned(), "E020:7 no `sklink:if` is open here"),
        (wrap_in_condition("claude", "A\n<!-- sklink:elif codex -->"), "E020:8 `sklink:elif codex` is not a marker"),
        (wrap_in_condition("claude and codex", "Text."), "E020:6 a condition is a list"),
    ] {
        let project = create_project("", &[("rules", &body), ("tea", &format_link("include: rules"))]);
        let diagnostics = format_diagnostics(&project.run_json(&["build"], 1));
        assert!(diagnostics[0].starts_with(expected) && diagnostics[1].starts_with("E011:6"), "{diagnostics:?}");
        assert!(!project.has_path("out/codex/tea") && !project.has_path("out/claude/rules"));
    }
}

#[test]
fn error_in_one_branch_blocks_only_its_target() {
    let body = BRANCHES.replace("Work here.\n", &format_link("include: missing"));
    let project = create_project("", &[("tea", &body)]);
    let expected = ["E008:9 no skill or catalog is named `missing` (target `codex`)"];
    assert_eq!(format_diagnostics(&project.run_json(&["check"], 1)), expected);
    assert_eq!(format_diagnostics(&project.run_json(&["build"], 1)), expected);
    assert!(project.has_path("out/claude/tea") && !project.has_path("out/codex/tea"));
    for command in [&["check"][..], &["build"], &["load", "tea"]] {
        project.run_json(&[command, &["--target", "claude"]].concat(), 0);
        project.run_json(&[command, &["--target", "codex"]].concat(), 1);
    }
    project.run_json(&["load", "tea"], 1);
}

#[test]
fn branches_of_unbuilt_hosts_are_checked_and_dead_branches_reported() {
    let unbuilt = wrap_in_condition("gemini", &format_link("include: missing"));
    let dead = wrap_in_condition("claude", &wrap_in_condition("codex", "Never."));
    let project = create_project("", &[("tea", &format!("Text.\n{unbuilt}{dead}"))]);
    assert_eq!(
        format_diagnostics(&project.run_json(&["check"], 1)),
        ["E008:8 no skill or catalog is named `missing` (host `gemini`)", "W135:13 no target or host gets this branch"]
    );
}

#[test]
fn tracked_copy_keeps_conditions_and_resolves_them_in_builds() {
    let copy = "<!-- sklink:copy {include: rules} -->\n<!-- /sklink:copy -->";
    let project = create_project("", &[("rules", BRANCHES), ("tea", copy)]);
    project.run_json(&["sync"], 0);
    assert!(project.read_file("skills/tea/SKILL.md").contains(BRANCHES));
    project.run_json(&["sync", "--check"], 0);
    project.replace_text("skills/rules/SKILL.md", "Work here", "Stay here");
    project.run_json(&["build"], 0);
    assert_eq!(read_body(&project, "claude", "tea"), "Start a subagent.");
    assert_eq!(read_body(&project, "codex", "tea"), "Stay here.");
}

#[test]
fn tracked_section_excludes_the_marker_before_the_next_heading() {
    let rules = format!("## Intro\n\nHello.\n\n{}", wrap_in_condition("claude", "## Hooks\n\nText."));
    let copy = "<!-- sklink:copy {include: rules, section: Intro} -->\n<!-- /sklink:copy -->";
    let project = create_project("", &[("rules", &rules), ("tea", copy)]);
    project.run_json(&["sync"], 0);
    let text = project.read_file("skills/tea/SKILL.md");
    assert!(text.contains("Hello.") && !text.contains("sklink:if"), "{text}");
}

#[test]
fn exclusive_branches_are_not_drift() {
    let rule = "Before each deploy, run the full test suite with 4 workers and wait until every job on the main branch has passed.";
    let body = BRANCHES.replace("Start a subagent.", rule).replace("Work here.", rule);
    let project = create_project("", &[("tea", &body), ("cup", &wrap_in_condition("codex", rule))]);
    project.commit_all("Add the skills");
    project.write_skill("tea", &body.replacen("4 workers", "8 workers", 1));
    let reply = project.run_command(&["drift", "--all", "--format", "json"]).stdout;
    let findings = serde_json::from_str::<serde_json::Value>(&reply).unwrap()["findings"].as_array().unwrap().clone();
    assert!(findings.iter().all(|finding| finding["kind"] == "duplicate"), "{reply}");
}

#[test]
fn condition_in_a_file_that_a_host_reads_is_reported() {
    let project = TestProject::with_skills(&[("cup", "Text.")]);
    project.write_file(".claude/skills/tea/SKILL.md", crate::support::format_document("tea", BRANCHES));
    assert_eq!(get_codes(&project.run_json(&["check"], 0)), ["W114"]);
}

#[test]
fn extraction_keeps_the_text_of_every_target() {
    let rule = "Before each deploy, run the full test suite with 4 workers and wait until every job on the main branch has passed. ".repeat(12);
    let format_body = |name: &str| {
        format!(
            "## Deploy\n\n{}\n\n{}\n\n## Other\n\nOwn.",
            rule.trim(),
            BRANCHES.replace("here", &format!("in {name}"))
        )
    };
    let project = create_project("", &[("tea", &format_body("tea")), ("cup", &format_body("cup"))]);
    project.run_json(&["build"], 0);
    let read_bodies =
        || ["claude", "codex"].map(|target| ["tea", "cup"].map(|skill| read_body(&project, target, skill)));
    let before = read_bodies();
    project.run_json(&["extract", "--all"], 0);
    assert!(project.read_file("skills/tea/SKILL.md").contains("sklink:copy"));
    project.run_json(&["build"], 0);
    assert_eq!(read_bodies(), before);
}

#[test]
fn tracked_copy_of_a_heading_in_two_branches_fails_in_every_command() {
    let rules = BRANCHES.replace("Start", "## Setup\n\nStart").replace("Work", "## Setup\n\nWork");
    let copy = "<!-- sklink:copy {include: rules, section: Setup} -->\n<!-- /sklink:copy -->";
    let project = create_project("", &[("rules", &rules), ("tea", copy)]);
    for command in ["build", "check", "sync"] {
        assert!(get_codes(&project.run_json(&[command], 1)).contains(&"E009"), "{command}");
    }
}
