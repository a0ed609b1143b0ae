use super::{RULE, assert_refused, read_sources, run_without_change};
use crate::support::{TestProject, format_document, format_link, get_codes};

fn create_duplicates(names: &[&str]) -> TestProject {
    let project = TestProject::new();
    names.iter().for_each(|name| project.write_skill(name, &format!("# {name}\n\n## Memory\n\n{RULE}")));
    project
}

#[test]
fn extract_rejects_stale_text_until_it_is_accepted() {
    let project = create_duplicates(&["first", "second", "third"]);
    project.commit_all("Add skills");
    project.replace_text("skills/first/SKILL.md", "8 GB", "3 GB");
    project.commit_all("Lower the memory limit");
    let before = read_sources(&project);
    assert_refused(&project.extract_by_ids(&[]), "this text is stale");
    assert_eq!(read_sources(&project), before);

    project.run_json(&["drift", "--accept"], 0);
    assert_eq!(project.extract_by_ids(&[])["copies"], 1);
}

#[test]
fn extract_inserts_no_marker_into_a_script() {
    let project = TestProject::with_skills(&[("first", "Run one."), ("second", "Run two.")]);
    project.write_file("sklink.toml", "[drift]\ninclude = [\"**/*.py\"]\n");
    for name in ["first", "second"] {
        project.write_file(&format!("skills/{name}/run.py"), format!("# {name}\n\nprint(\"{RULE}\")\n"));
    }
    run_without_change(&project, &["extract", "--all"], 0);
}

#[test]
fn extract_rejects_a_catalog_that_a_root_skill_would_contain() {
    let project = TestProject::new();
    project.write_file("SKILL.md", format_document("solo", &format!("## Memory\n\n{RULE}")));
    project.write_file("references/a.md", format!("# A\n\n{RULE}\n"));
    assert_refused(&project.extract_by_ids(&["--name", "memory"]), "the change would add E");
    assert!(!project.has_path("catalogs"));
}

#[cfg(unix)]
#[test]
fn extract_skips_a_skill_outside_the_project() {
    let (project, library) = (create_duplicates(&["first", "second"]), create_duplicates(&["far"]));
    project.create_symlink("skills/far", library.resolve_path("skills/far").to_str().unwrap());
    let before = read_sources(&library);
    project.extract_by_ids(&[]);
    assert_eq!(read_sources(&library), before);
    assert!(project.read_file("skills/second/SKILL.md").contains("sklink:copy"));
}

#[test]
fn extract_skips_an_installed_skill() {
    let project = create_duplicates(&["first", "second"]);
    let installed = format_document("installed", RULE);
    project.write_file(".agents/skills/installed/SKILL.md", &installed);
    project.write_file("skills-lock.json", r#"{"version": 1, "skills": {"installed": {"source": "owner/kit"}}}"#);
    assert_eq!(project.extract_by_ids(&[])["copies"], 1);
    assert_eq!(project.read_file(".agents/skills/installed/SKILL.md"), installed);
}

#[test]
fn extract_rejects_only_the_duplicate_that_adds_a_diagnostic() {
    let argument_rule = "Review the files in $ARGUMENTS one by one, and report each finding with its path, its line \
                         and the smallest change that would remove it.";
    let project = TestProject::new();
    for name in ["first", "second"] {
        project
            .write_skill(name, &format!("## Memory\n\n{RULE}\n\n## About {name}\n\nOnly {name}.\n\n{argument_rule}"));
    }
    let reply = project.extract_by_ids(&[]);
    assert_refused(&reply, "the change would add W");
    assert_eq!((&reply["copies"], reply["moved"][0]["home"].as_str()), (&1.into(), Some("skills/first/SKILL.md")));
    assert_eq!(get_codes(&project.run_json(&["check"], 0)), [""; 0]);
}

#[test]
fn extract_section_keeps_the_text_of_every_includer() {
    let project = TestProject::with_skills(&[("user", &format_link("include: rules"))]);
    let body = format!("## Memory\n\n{RULE}\n\n## Logs\n\nKeep them.");
    project.write_file("catalogs/rules.md", format_document("rules", &body));
    let reply = run_without_change(&project, &["extract", "--section", "rules#Memory"], 1);
    assert!(reply["error"].to_string().contains("--to catalog"), "{reply}");

    project.remove_path("catalogs");
    project.write_skill("rules", &body);
    run_without_change(&project, &["extract", "--section", "rules#Logs"], 1);
}

#[test]
fn extract_section_keeps_host_variables_in_the_entry() {
    for variable in ["${CLAUDE_SKILL_DIR}", "${CLAUDE_SESSION_ID}"] {
        let project = TestProject::with_skills(&[("tea", &format!("## Timing\n\nLog to {variable}."))]);
        let reply = run_without_change(&project, &["extract", "--section", "tea#Timing"], 1);
        assert!(reply["error"].to_string().contains(variable), "{reply}");
    }
}

#[test]
fn extract_completes_a_run_of_which_only_the_catalog_remains() {
    let items: String = (1..=14).map(|index| format!("- Steep batch {index} for {index} minutes.\n")).collect();
    let bodies = [
        format!("## Steps\n\nBoil water.\n\n{items}"),
        format!("## Steps\n\n- Lay the table first.\n{items}- Offer a cup."),
    ];
    let project = TestProject::new();
    let mut results = Vec::new();
    for _ in 0..2 {
        project.write_skill("brew", &bodies[0]);
        project.write_skill("serve", &bodies[1]);
        assert_eq!(project.run_json(&["extract", "--all"], 0)["copies"], 2);
        results.push(read_sources(&project));
    }
    assert_eq!(results[0], results[1]);
}

#[test]
fn passage_that_fills_one_section_moves_to_a_catalog_despite_a_backup() {
    let items: String = (1..=14).map(|index| format!("- Steep batch {index} for {index} minutes.\n")).collect();
    let (whole, part) = (format!("## Steps\n\n{items}"), format!("## Steps\n\n- Lay the table.\n{items}- Offer more."));
    let project = TestProject::with_skills(&[("brew", &whole), ("serve", &part)]);
    for (path, bytes) in project.read_files("skills") {
        project.write_file(&format!("backup/{path}"), bytes);
    }
    assert_eq!(project.run_json(&["extract", "--all"], 0)["copies"], 2);
    assert_eq!(project.read_files("catalogs").len(), 1);
}
