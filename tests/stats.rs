//! `stats`, and the file that `report` writes. The page itself is tested in a browser, in crates/sklink/report.

use serde_json::{Value, json};

use crate::support::{TestProject, format_document, format_link};

/// Ten tokens in o200k_base.
const SENTENCE: &str = "The quick brown fox jumps over the lazy dog.";

fn find_cost<'a>(stats: &'a Value, name: &str) -> &'a Value {
    stats["skills"].as_array().unwrap().iter().find(|cost| cost["name"] == name).unwrap()
}

#[test]
fn stats_counts_tokens_after_linking() {
    let tree = TestProject::with_skills(&[
        ("inline", &format_link("include: rules")),
        ("lazy", &format_link("include: rules\nas: reference")),
        ("broken", &format_link("include: gone")),
    ]);
    tree.write_file("catalogs/rules.md", format_document("rules", &[SENTENCE; 600].join(" ")));
    tree.write_file(
        "skills/plain/SKILL.md",
        format!("\u{feff}---\r\nname: plain\r\ndescription: {SENTENCE}\r\n---\r\n\r\n{SENTENCE}\r\n"),
    );
    for file in ["references/a.md", "data.txt", "scripts/run.py"] {
        tree.write_file(&format!("skills/plain/{file}"), SENTENCE);
    }
    tree.write_file("skills/plain/picture.png", [0x89, 0, 1, 2]);

    let stats = tree.run_json(&["stats"], 0);
    let plain = json!({"name": "plain", "path": "skills/plain/SKILL.md", "listing": 12, "body": 10, "on_demand": 20, "uncounted_files": 2});
    assert_eq!(*find_cost(&stats, "plain"), plain);
    assert_eq!((&stats["skills"][0]["name"], &stats["skills"][0]["body"]), (&json!("inline"), &json!(6000)));
    assert_eq!(find_cost(&stats, "lazy")["on_demand"], 6000);
    assert!(find_cost(&stats, "lazy")["body"].as_u64().unwrap() < 30);
    assert_eq!(stats["left_out"], json!(["broken"]));
    assert_eq!(
        (&stats["extraction"]["long_bodies"], &stats["extraction"]["tokens_past_limit"]),
        (&json!(1), &json!(1000))
    );

    let listed =
        ["inlineDoes inline. Use when asked for it.", "lazyDoes lazy. Use when asked for it.", "plain", SENTENCE];
    let claude = json!({"host": "claude", "title": "Claude Code", "size": listed.concat().len(), "budget": 8000, "unit": "characters"});
    assert_eq!(stats["hosts"][0], claude);
    let table = tree.run_command(&["stats"]).stdout;
    assert!(table.contains("6,000           0  inline") && table.contains("shows: broken"), "{table}");
}

#[test]
fn extraction_saves_all_copies_but_one() {
    let rule = [SENTENCE; 4].join(" ");
    let tree = TestProject::with_skills(&[
        ("a", &format!("First.\n\n{rule}")),
        ("b", &format!("Second.\n\n{rule}")),
        ("c", "Third."),
    ]);
    tree.write_file("skills/c/references/rule.md", &rule);
    let saved = &tree.run_json(&["stats"], 0)["extraction"];
    assert_eq!([&saved["repeated_passages"], &saved["repeated_tokens"], &saved["repeated_in_bodies"]], [1, 80, 80]);
    tree.extract_by_ids(&[]);
    assert_eq!(tree.run_json(&["stats"], 0)["extraction"]["repeated_tokens"], 0);
}

#[test]
fn stats_lists_tokens_by_linked_section() {
    let tree = TestProject::with_skills(&[
        ("a", &format!("# Top\n\n{}", format_link("include: b"))),
        ("b", &format!("## Inner\n\n{SENTENCE}")),
    ]);
    let sections = json!([{"title": "Top", "level": 1, "tokens": 16}, {"title": "Inner", "level": 2, "tokens": 13}]);
    assert_eq!(tree.run_json(&["stats", "a"], 0)["sections"], sections);
}

#[test]
fn report_is_deterministic_and_overwrites_only_reports() {
    let tree = TestProject::with_skills(&[("a", "[x](gone.md)")]);
    tree.write_file("README.md", "Mine.\n");
    assert_eq!(tree.run_command(&["report"]).code, 0);
    let first = tree.read_file("sklink-report.html");
    assert!(first.contains("has no file `gone.md`") && !first.contains(tree.get_root().to_str().unwrap()));
    assert_eq!(tree.run_command(&["report"]).code, 0);
    assert_eq!(tree.read_file("sklink-report.html"), first);

    let rejected = tree.run_command(&["report", "--out", "README.md"]);
    assert!(rejected.code == 1 && rejected.stderr.contains("is not a report"), "{rejected:?}");
    assert_eq!(tree.read_file("README.md"), "Mine.\n");
}
