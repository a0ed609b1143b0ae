//! `extract` gives copies one source, and the compiled skills keep their words.

use std::collections::BTreeMap;

use super::*;
use crate::support::get_codes;

fn build_normalized_output(tree: &TestProject) -> BTreeMap<String, String> {
    tree.run_json(&["build"], 0);
    let words = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap().split_whitespace().collect::<Vec<_>>().join(" ");
    tree.read_files("dist/skills")
        .into_iter()
        .filter(|file| file.0.ends_with(".md"))
        .map(|(path, bytes)| (path, words(bytes)))
        .collect()
}

#[test]
fn extract_reuses_declared_section() {
    let tree = create_committed_project(true);
    let (before, source) = (build_normalized_output(&tree), tree.read_file(SOURCE));
    let reply = tree.run_json(&["extract", "--all"], 0);
    assert_eq!((&reply["moved"][0]["home"], &reply["saved_bytes"]), (&SOURCE.into(), &(2 * OLD.len()).into()));
    assert_eq!((build_normalized_output(&tree), tree.read_file(SOURCE)), (before, source));
    assert!(tree.read_file(ARTICLE).contains("once.\nWrap"));
    assert!(get_findings(&tree.run_json(&["drift", "--all"], 0)).is_empty());
    tree.run_json(&["sync", "--check"], 0);
}

#[test]
fn extract_creates_catalog_if_a_name_is_given() {
    let tree = create_committed_project(false);
    let (sources, id) = (tree.read_files("skills"), get_first_id(&tree.run_json(&["drift", "--all"], 0)).to_owned());
    assert!(tree.run_command(&["extract", &id, "--dry-run"]).stdout.contains("{include: article, section: Checks,"));
    assert!(tree.run_command(&["extract", &id, "--name", "digest"]).stderr.contains("taken"));
    assert_eq!((tree.read_files("skills"), tree.has_path("catalogs")), (sources, false));
    tree.run_json(&["extract", &id, "--name", "memory", "--links"], 0);
    assert!(tree.read_file(DIGEST).contains(&format_link("include: memory")));
    tree.replace_text("catalogs/memory.md", "once.\nWrap", "once.\nEnclose");
    assert!(build_normalized_output(&tree)["heavy-jobs/SKILL.md"].contains("Enclose"));
}

#[test]
fn extract_resumes_interrupted_run() {
    let tree = create_committed_project(false);
    tree.extract_by_ids(&["--name", "memory"]);
    let finished = (tree.read_files("skills"), tree.read_files("catalogs"));
    for unwritten in [DIGEST, "skills"] {
        tree.run_git(&["checkout", unwritten]);
        tree.run_json(&["extract", "--all"], 0);
        assert_eq!((tree.read_files("skills"), tree.read_files("catalogs")), finished);
    }
}

#[test]
fn extract_preserves_output_of_random_copies() {
    let mut random = fastrand::Rng::with_seed(3);
    let sentence =
        |number: usize| format!("Rule {number} says that every one of these many words has to stay just where it was.");
    for round in 0..8 {
        let tree = TestProject::new();
        for name in ["a", "b", "c", "d"] {
            let block = |random: &mut fastrand::Rng| {
                let [one, two] = [random.usize(..4), random.usize(..4)].map(sentence);
                match random.u8(..11) {
                    0 => format!("- {one}\n- {two}\n- Only {name}."),
                    1 => format!("1. Only {name}.\n   - {one}\n   - {two}\n2. {one}"),
                    2 => format!("> {one}\n>\n> {two}"),
                    3 => format!("```text\n{one}\n```"),
                    4 => format!("| Rule |\n|---|\n| {one} |"),
                    5 => format!("## Part {}", random.u8(..)),
                    6 => format!("**{one}**"),
                    7 => format!("<div>\n{one}\n</div>"),
                    8 => format!("> Only {name}:\n> - {one}"),
                    _ => one,
                }
            };
            let body = (0..8).map(|_| block(&mut random)).collect::<Vec<_>>().join("\n\n");
            let text = crate::support::format_document(name, &body);
            tree.write_file(
                &format!("skills/{name}/SKILL.md"),
                if random.bool() { text } else { text.replace('\n', "\r\n") },
            );
        }
        let before = build_normalized_output(&tree);
        let options = &["--links"][..round % 2];
        assert_ne!(tree.extract_by_ids(options)["copies"], 0);
        assert_eq!(build_normalized_output(&tree), before, "round {round}");
        tree.extract_by_ids(options);
        assert_eq!(build_normalized_output(&tree), before, "round {round}, again");
        tree.run_json(&["sync", "--check"], 0);
    }
}

#[test]
fn extract_rejects_text_with_relative_link() {
    let rule = format!("{OLD} See [the notes](notes.md).");
    let tree = TestProject::with_skills(&[("a", &rule), ("b", &rule)]);
    let reply = tree.extract_by_ids(&[]);
    assert!(reply["refused"][0]["reason"].as_str().unwrap().contains("notes.md"));
    assert_eq!(reply["copies"], 0);
}

#[test]
fn extract_rewrites_links_of_moved_section() {
    let body = "# Guide\n\nSee [why](#why).\n\n## FAQ\n\nRead [more](notes.md), the [top](#guide) and [this][site].\n\n\
                ### Why\n\nBecause.\n\n## End\n\nBye.\n\n[site]: https://example.org";
    let tree = TestProject::with_skills(&[("guide", body)]);
    tree.write_file("skills/guide/notes.md", "Notes.\n");
    assert!(tree.run_command(&["extract", "--section", "guide#FAC"]).stderr.contains("did you mean `FAQ`"));
    let original = tree.read_file("skills/guide/SKILL.md");
    tree.run_json(&["extract", "--section", "guide#FAQ"], 0);
    assert_eq!(
        tree.read_file("skills/guide/references/faq.md"),
        "## FAQ\n\nRead [more](../notes.md), the [top](../SKILL.md#guide) and [this](https://example.org).\n\n### Why\n\nBecause.\n"
    );
    let moved = tree.read_file("skills/guide/SKILL.md");
    assert!(moved.contains(
        "[why](references/faq.md#why).\n\n## FAQ\n\nRead [FAQ](references/faq.md) before you go on.\n\n## End"
    ));
    assert_eq!(get_codes(&tree.run_json(&["check"], 0)), [""; 0]);

    // As if it had been killed between its two writes.
    tree.write_file("skills/guide/SKILL.md", original);
    tree.run_json(&["extract", "--section", "guide#FAQ"], 0);
    assert_eq!(tree.read_file("skills/guide/SKILL.md"), moved);
    tree.run_json(&["extract", "--section", "guide#FAQ"], 1);
}

#[test]
fn extract_moves_included_section_only_to_catalog() {
    let tree = create_committed_project(true);
    let before = build_normalized_output(&tree);
    tree.run_json(&["extract", "--section", "heavy-jobs#Memory"], 1);
    tree.run_json(&["extract", "--section", "heavy-jobs#Memory", "--to", "catalog"], 0);
    assert!(tree.read_file("catalogs/memory.md").contains(OLD) && !tree.read_file(SOURCE).contains(OLD));
    assert_eq!(build_normalized_output(&tree), before);
}

#[test]
fn new_catalog_does_not_make_earlier_edits_declared() {
    for form in [&[][..], &["--links"]] {
        let tree = TestProject::with_skills(&[("aa", OLD), ("bb", OLD)]);
        tree.commit_all("Add skills");
        tree.write_skill("aa", NEW);
        tree.commit_all("Rewrite");
        tree.write_skill("cc", NEW);
        tree.commit_all("Add another");
        assert_eq!(tree.extract_by_ids(&[&["--name", "rule"], form].concat())["moved"].as_array().unwrap().len(), 1);
        for _ in ["uncommitted", "committed"] {
            assert!(list_copy_paths(&tree.run_json(&["drift"], 0), "diverged").is_empty());
            assert_eq!(tree.run_json(&["drift", "--fix"], 0)["copies"], 0);
            tree.commit_all("Extract");
        }
    }
}

#[test]
fn extract_rejects_section_with_host_substitution() {
    for live in ["Deploy $ARGUMENTS now.", "Branch: !`git branch --show-current`"] {
        let tree = TestProject::with_skills(&[("aa", &format!("## Run\n\n{live}\n\n## Price\n\nIt costs $5."))]);
        assert!(tree.run_command(&["extract", "--section", "aa#Run"]).stderr.contains("only in SKILL.md"));
        tree.run_json(&["extract", "--section", "aa#Price"], 0);
        assert!(tree.read_file("skills/aa/SKILL.md").contains(live));
    }
}

#[test]
fn extract_redirects_links_in_other_files() {
    let tree = TestProject::with_skills(&[("aa", "## Run\n\nGo.\n\n### Sub\n\nOn.\n\n## End\n\nStop.")]);
    tree.write_file(
        "skills/aa/docs/notes.md",
        "[Sub](../SKILL.md#sub), [End](../SKILL.md#end), [own](#sub)\n\n## Sub\n",
    );
    tree.run_json(&["extract", "--section", "aa#Run"], 0);
    assert_eq!(
        tree.read_file("skills/aa/docs/notes.md"),
        "[Sub](../references/run.md#sub), [End](../SKILL.md#end), [own](#sub)\n\n## Sub\n"
    );
}

#[test]
fn extract_rejects_ignored_target() {
    let tree = create_committed_project(false);
    tree.write_file(".gitignore", "catalogs\nreferences/\n");
    let before = tree.read_files("skills");
    let id = get_first_id(&tree.run_json(&["drift", "--all"], 0)).to_owned();
    for arguments in [&["extract", &id, "--name", "memory"][..], &["extract", "--section", "digest#Verify"]] {
        assert!(tree.run_command(arguments).stderr.contains("git would ignore"));
        assert_eq!(tree.read_files("skills"), before);
    }
}
