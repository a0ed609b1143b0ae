//! A duplicate section or passage gets one pair of markers for each copy.

use super::*;
use crate::support::{format_document, format_link};

fn remove_markers(text: &str) -> String {
    text.split_inclusive('\n').filter(|line| !line.contains("sklink:copy")).collect()
}

#[test]
fn existing_section_is_the_source_at_any_heading_level() {
    let project = TestProject::new();
    for (name, hashes) in [("one", "##"), ("three", "##"), ("two", "###")] {
        let section = format!(
            "> Read this first.\n\n{}\n\n{hashes}# Details\n\n- Wait.\n- Retry.\n\n---",
            format_section("alpha")
        );
        project.write_skill(
            name,
            &format!("# {name}\n\n{hashes} Checks of {name}\n\n{section}\n\n## End\n\nOnly {name}."),
        );
    }
    let before = project.read_file("skills/two/SKILL.md");
    assert_eq!(extract_all(&project), ["skills/three/SKILL.md", "skills/two/SKILL.md"]);
    let after = project.read_file("skills/two/SKILL.md");
    assert_eq!(after.matches("<!-- sklink:copy {include: one, section: Checks of one, hash:").count(), 1);
    assert_eq!((remove_markers(&after), summarize_duplicates(&project)), (before, Vec::new()));
}

#[test]
fn only_section_of_a_skill_is_included_by_its_name() {
    let body = format!("## Verify\n\n{}", format_section("alpha"));
    let project = TestProject::with_skills(&[("one", &body), ("two", &body)]);
    assert_eq!(extract_all(&project), ["skills/two/SKILL.md"]);
    assert!(
        project
            .read_file("skills/two/SKILL.md")
            .contains("## Verify\n\n<!-- sklink:copy {include: one, section: Verify,")
    );
}

#[test]
fn all_skips_a_part_of_an_html_table() {
    let rows = format!("<tr><td>{}</td></tr>\n", format_paragraph("alpha")).repeat(12);
    let project = TestProject::new();
    for name in ["one", "two"] {
        project.write_skill(name, &format!("Only {name}.\n\n<table>\n{rows}</table>"));
    }
    assert_eq!((extract_all(&project).len(), list_duplicates(&project).len()), (0, 1));
}

#[test]
fn all_takes_only_declared_or_large_duplicates() {
    let paragraph = format_paragraph("alpha");
    let project = TestProject::new();
    let add_skill = |index: usize| {
        project.write_skill(&format!("job-{index}"), &format!("Job {index}.\n\n## Limits\n\n{paragraph}"))
    };
    (0..10).for_each(add_skill);
    let reply = project.run_json(&["extract", "--all", "--dry-run"], 0);
    assert_eq!((&reply["copies"], &reply["skipped"]), (&0.into(), &1.into()));
    add_skill(10);
    assert_eq!(project.run_json(&["extract", "--all", "--dry-run"], 0)["copies"], 10);

    let declared = format_link("include: two\nsection: Limits");
    let project = TestProject::with_skills(&[
        ("one", &paragraph),
        ("two", &format!("## Limits\n\n{paragraph}")),
        ("user", &declared),
    ]);
    assert_eq!(extract_all(&project), ["skills/one/SKILL.md"]);
}

#[test]
fn catalog_is_named_after_its_heading_or_its_opening() {
    let project = TestProject::new();
    for name in ["one", "two"] {
        let [first, second, third] = ["alpha", "beta", "gamma"].map(format_section);
        let body = format!(
            "## Step 2: Check the services (required)\n\nOnly {name}.\n\n{first}\n\n## Usage\n\nNext {name}.\n\n**Retry policy:** {second}\n\n## Notes\n\nLast {name}.\n\n{third}"
        );
        project.write_skill(name, &body);
    }
    let expected =
        ["catalogs/check-services.md", "catalogs/confirm-gamma1-service-answers.md", "catalogs/retry-policy.md"];
    let mut paths = extract_all(&project);
    paths.retain(|path| path.starts_with("catalogs/"));
    assert_eq!(paths, expected);
}

#[test]
fn all_leaves_templates_and_parts_of_a_refused_duplicate_alone() {
    let section = format_section("alpha");
    let project = create_skills(&["one", "two"]);
    for name in ["one", "two"] {
        project.write_file(
            &format!("skills/{name}/assets/form.md"),
            format!("Only {name}.\n\n{}", format_section("beta")),
        );
        project.write_skill(
            name,
            &format!("Only {name}.\n\n{section}\n\n{}\n\nSee [the form](assets/form.md).", format_section("gamma")),
        );
    }
    project.write_skill("part", &format!("Only part.\n\n{section}"));
    let reply = project.run_json(&["extract", "--all"], 0);
    assert_eq!((&reply["copies"], reply["refused"].as_array().unwrap().len()), (&0.into(), 1), "{reply}");
}

#[test]
fn subsection_follows_the_source_of_its_section() {
    let details = format!("### Details\n\n{}", format_paragraph("beta"));
    let body = format!("## Checks\n\n{}\n\n{details}", format_section("alpha"));
    let project = TestProject::new();
    for name in ["one", "two"] {
        project.write_skill(name, &format!("Only {name}.\n\n{body}"));
    }
    project.write_skill("part", &format!("Only part.\n\n{details}"));
    assert_eq!(extract_all(&project), ["skills/part/SKILL.md", "skills/two/SKILL.md"]);
    assert!(project.read_file("skills/part/SKILL.md").contains("{include: one, section: Details,"));
}

#[test]
fn skill_outside_the_build_is_no_source_for_a_built_skill() {
    let body = format!("## Checks\n\n{}", format_section("alpha"));
    let project = TestProject::with_skills(&[("built", &body)]);
    project.write_file(".claude/skills/local/SKILL.md", format_document("local", &body));
    assert_eq!(extract_all(&project), [".claude/skills/local/SKILL.md"]);
    project.run_json(&["build"], 0);
}

#[test]
fn second_run_changes_nothing_for_random_overlaps() {
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..6 {
        let project = TestProject::new();
        for name in ["a", "b", "c", "d", "e", "f"] {
            let format_block = |index: usize| match random.u8(..12) {
                0 => format!("Only {name} has block {index}."),
                1 => format!("{}\n\nOnly {name}.", format_section(&format!("x{index}x"))),
                _ => format_section(&format!("x{index}x")),
            };
            let blocks: Vec<_> = (0..6).map(format_block).collect();
            let [a, b, c, d, e, f] = &blocks[..] else { unreachable!() };
            project.write_skill(name, &format!("## A\n\n{a}\n\n{b}\n\n### B\n\n{c}\n\n## C\n\n{d}\n\n{e}\n\n{f}"));
        }
        let before = project.read_file("skills/f/SKILL.md");
        assert!(!extract_all(&project).is_empty());
        assert_eq!(remove_markers(&project.read_file("skills/f/SKILL.md")), before);
    }
}
