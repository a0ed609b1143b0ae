use super::{NONE, format_with_front_matter, run_check, summarize_diagnostics};
use crate::support::{TestProject, format_document, format_link};

#[test]
fn unused_catalog_lint_counts_includes_picks_and_tracked_copies() {
    let tree = TestProject::with_skills(&[(
        "a",
        &(format_link("include: taken") + &format_link("pick: catalog\naxis: [tone]")),
    )]);
    tree.write_file(
        "catalogs/picked.md",
        format_with_front_matter("picked", "description: Picked.\naxis: [tone]", "Text."),
    );
    for name in ["taken", "copied", "idle"] {
        tree.write_file(&format!("catalogs/{name}.md"), format_document(name, "Text."));
    }
    tree.write_file("AGENTS.md", "<!-- sklink:copy {include: copied} -->\n<!-- /sklink:copy -->\n");
    assert_eq!(run_check(&tree), ["W113 catalogs/idle.md:2"]);
    tree.replace_text("catalogs/idle.md", "name:", "# sklink:allow unused-catalog\nname:");
    assert_eq!(run_check(&tree), NONE);
}

#[test]
fn check_reports_link_blocks_published_by_a_manifest() {
    let tree = TestProject::new();
    tree.write_file("ops/skills/base/SKILL.md", format_document("base", "Text."));
    tree.write_file(
        "ops/skills/user/SKILL.md",
        format_document("user", &(format_link("include: base") + &format_link("call: base"))),
    );
    tree.write_file(
        "ops/skills/copy/SKILL.md",
        format_document("copy", "<!-- sklink:copy {include: base} -->\n<!-- /sklink:copy -->"),
    );
    tree.write_file("ops/agents/helper.md", format_link("include: base"));
    tree.write_file("ops/README.md", format_link("include: base"));
    let both = ["W114 ops/agents/helper.md:1", "W114 ops/skills/user:6"];
    assert_eq!(run_check(&tree), NONE);

    tree.write_file(".claude-plugin/marketplace.json", r#"{"plugins": [{"name": "ops", "source": "./ops"}]}"#);
    assert_eq!(run_check(&tree), both);
    tree.remove_path(".claude-plugin");
    tree.write_file("ops/.claude-plugin/plugin.json", "\u{feff}{\"name\": \"ops\"}");
    assert_eq!(run_check(&tree), both);
    tree.write_file("sklink.toml", "layout = \"mirror\"\n");
    assert_eq!(run_check(&tree), both[..1]);
    tree.remove_path("sklink.toml");
    tree.write_file("ops/built/.gitkeep", "");
    tree.write_file("ops/.claude-plugin/plugin.json", r#"{"name": "ops", "skills": "./built", "agents": []}"#);
    assert_eq!(run_check(&tree), NONE);
}

#[test]
fn check_reports_link_blocks_in_host_directory_unless_it_is_output() {
    let tree = TestProject::with_skills(&[("base", "Text."), ("user", &format_link("include: base"))]);
    tree.run_json(&["build", "--host", "claude"], 0);
    assert_eq!(run_check(&tree), NONE);
    let tree = TestProject::new();
    tree.write_file(".claude/skills/base/SKILL.md", format_document("base", "Text."));
    tree.write_file(".claude/skills/user/SKILL.md", format_document("user", &format_link("include: base")));
    assert_eq!(run_check(&tree), ["W114 .claude/skills/user:6"]);
}

#[test]
fn check_reports_similar_descriptions_without_distinctive_words() {
    let is_similar = |first: (&str, &str), second: (&str, &str)| {
        let tree = TestProject::new();
        for (name, description) in [first, second] {
            tree.write_file(
                &format!("skills/{name}/SKILL.md"),
                format_with_front_matter(name, &format!("description: {description}"), "Do it."),
            );
        }
        run_check(&tree).iter().any(|it| it.starts_with("W117"))
    };
    let review = "Reviews pull requests for bugs, style and missing tests. Use when asked to look over a change.";
    assert!(is_similar(("a", review), ("b", review)));
    assert!(is_similar(
        ("review-pr", review),
        ("check-pr", "Review a pull request for style, bugs and missing tests. Use when asked to look over changes.")
    ));
    assert!(is_similar(
        ("a", "문서의 맞춤법과 띄어쓰기를 검사하고 틀린 곳을 고친다"),
        ("b", "문서의 띄어쓰기를 검사하고 맞춤법과 틀린 곳을 모두 고친다")
    ));
    assert!(!is_similar(("a", review), ("b", "Writes release notes from merged pull requests.")));

    let tests = |tool: &str| {
        format!("Best practices for {tool} unit testing, including data-driven tests, fixtures and mocks.")
    };
    assert!(!is_similar(("a", &tests("NUnit")), ("b", &tests("xUnit"))));
    assert!(!is_similar(("pytest-tips", &tests("pytest")), ("vitest-tips", &tests("vitest"))));
    assert!(!is_similar(("a", &tests("C")), ("b", &tests("C#"))));
    assert!(!is_similar(("a", "Moves workloads from AWS to Azure."), ("b", "Moves workloads from Azure to AWS.")));
}

#[test]
fn check_finds_similar_descriptions_among_200_skills() {
    let (tree, mut rng) = (TestProject::new(), fastrand::Rng::with_seed(6));
    let vocabulary: Vec<String> = (0..300).map(|_| (0..6).map(|_| rng.char('a'..='r')).collect()).collect();
    let mut expected = Vec::new();
    for number in 0..200 {
        let mut words = rng.choose_multiple(vocabulary.iter().map(String::as_str), 14);
        let write = |name: String, words: &[&str]| {
            tree.write_file(
                &format!("skills/{name}/SKILL.md"),
                format_with_front_matter(&name, &format!("description: {}", words.join(" ")), "Do it."),
            );
        };
        write(format!("a{number:03}"), &words);
        if number % 10 == 0 {
            rng.shuffle(&mut words);
            words[..2].copy_from_slice(&["uniquely", "zany"]);
            write(format!("b{number:03}"), &words);
            expected.push(format!("W117 b{number:03}:3"));
        }
    }
    assert_eq!(run_check(&tree), expected);
}

#[test]
fn check_reports_listing_over_budget_once_per_host() {
    let tree = TestProject::new();
    for number in 0..10 {
        let front = format!("description: Topic{number} {}", "x".repeat(900 + number));
        tree.write_file(
            &format!("skills/s{number}/SKILL.md"),
            format_with_front_matter(&format!("s{number}"), &front, "Do it."),
        );
    }
    assert_eq!(run_check(&tree), NONE);
    let both_hosts = ["check", "--host", "claude", "--host", "agents"];
    assert_eq!(summarize_diagnostics(&tree, &both_hosts), ["W119 s9:3"]);
    // The names and descriptions fit Codex's budget of 9,280 bytes, but its lines with their paths do not.
    tree.write_file("sklink.toml", "[lints]\ncontext_tokens = 116000\n");
    assert_eq!(summarize_diagnostics(&tree, &both_hosts), ["W119 s9:3"; 2]);
    tree.write_file("sklink.toml", "hosts = [\"claude\", \"agents\"]\n[lints]\ncontext_tokens = 200000\n");
    assert_eq!(run_check(&tree), ["W119 s9:3"]);
    // Claude Code does not list skills with `disable-model-invocation`. Codex does, which is reported.
    for name in ["s0", "s1"] {
        tree.replace_text(&format!("skills/{name}/SKILL.md"), "name:", "disable-model-invocation: true\nname:");
    }
    assert_eq!(run_check(&tree), ["W134 s0:2", "W134 s1:2"]);
}
