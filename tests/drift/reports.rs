//! The formats that CI services read.

use super::*;

fn run_json_format(tree: &TestProject, command: &str, format: &str) -> Value {
    serde_json::from_str(&tree.run_command(&[command, "--format", format]).stdout).unwrap()
}

#[test]
fn sarif_locates_each_copy_and_source() {
    let run = &run_json_format(&create_drifted_project(true), "drift", "sarif")["runs"][0];
    let uri = |location: &Value| location["physicalLocation"]["artifactLocation"]["uri"].clone();
    let results = run["results"].as_array().unwrap();
    assert_eq!(results.iter().map(|result| uri(&result["locations"][0])).collect::<Vec<_>>(), [ARTICLE, DIGEST]);
    assert_eq!(results[1]["locations"][0]["physicalLocation"]["region"]["endColumn"], OLD.len() + 1);
    assert_eq!(uri(&results[0]["relatedLocations"][0]), SOURCE);
    assert_eq!(
        (&results[0]["ruleId"], &results[0]["level"]),
        (&run["tool"]["driver"]["rules"][0]["id"], &"error".into())
    );
}

#[test]
fn fingerprints_are_unique_and_independent_of_line_numbers() {
    let tree = create_drifted_project(true);
    tree.replace_text(DIGEST, "Open a request.", OLD);
    let fingerprints = || {
        let issues = run_json_format(&tree, "drift", "gitlab");
        issues
            .as_array()
            .unwrap()
            .iter()
            .map(|issue| issue["fingerprint"].to_string())
            .collect::<std::collections::BTreeSet<_>>()
    };
    let before = fingerprints();
    tree.replace_text(DIGEST, "# Digest", "# Digest\n\nMore.");
    assert_eq!((before.len(), fingerprints()), (3, before));
}

#[test]
fn reports_escape_user_text() {
    let tree = create_uncommitted_project(true);
    tree.write_file("skills/digest/a, b.md", OLD);
    tree.commit_all("Add skills");
    tree.replace_text(SOURCE, "8 GB", "100% ``` <b>@team</b> \u{1b}[31m");
    tree.commit_all("Use `x` <img> for @team");
    let github = tree.run_command(&["drift", "--format", "github"]).stdout;
    assert_eq!(github.lines().filter(|line| line.starts_with("::error file=")).count(), github.lines().count());
    assert!(github.contains("file=skills/digest/a%2C b.md,") && github.contains("100%25"), "{github}");
    let markdown = tree.run_command(&["drift", "--format", "markdown"]).stdout;
    assert!(markdown.contains("````diff\n") && markdown.contains("Use `x` <img> for @team ``."), "{markdown}");
    assert!(tree.run_command(&["drift", "--format", "sarif"]).stdout.contains("skills/digest/a%2C%20b.md"));
    assert!(
        !tree
            .create_command(&["drift"])
            .env("CLICOLOR_FORCE", "1")
            .output()
            .unwrap()
            .stdout
            .windows(7)
            .any(|part| part == b"> \x1b[31m")
    );
}

#[test]
fn github_annotates_change_with_lines_left_stale() {
    let output = create_drifted_project(true).run_command(&["drift", "--since", "HEAD~", "--format", "github"]);
    let lines: Vec<_> = output.stdout.lines().collect();
    assert_eq!(lines.len(), 3, "{}", output.stdout);
    assert!(lines[0].starts_with(&format!("::error file={SOURCE},line=10,")), "{}", lines[0]);
    assert!(lines[0].contains(&format!("{ARTICLE}:10: The server")) && lines[0].contains(&format!("{DIGEST}:12")));
}

#[test]
fn markdown_has_one_checkbox_for_each_rule() {
    let markdown = create_drifted_project(true).run_command(&["drift", "--format", "markdown"]).stdout;
    assert_eq!(markdown.matches("- [ ] ").count(), 1, "{markdown}");
    assert!(markdown.contains(&format!("`{ARTICLE}:10`, `{DIGEST}:12`")), "{markdown}");
}

#[test]
fn check_supports_every_format() {
    let tree = TestProject::with_skills(&[("digest", &format_link("include: nothing"))]);
    assert_eq!(run_json_format(&tree, "check", "sarif")["runs"][0]["results"][0]["ruleId"], "E008");
    assert_eq!(run_json_format(&tree, "check", "gitlab")[0]["location"]["lines"]["begin"], 6);
    let github = tree.run_command(&["check", "--format", "github"]);
    assert!(github.code == 1 && github.stdout.starts_with("::error file=skills/digest/SKILL.md,line=6,"));
    assert!(
        tree.run_command(&["check", "--format", "markdown"])
            .stdout
            .contains("- **error E008** `skills/digest/SKILL.md:6`")
    );
}
