//! `duplicates` lists each copy once, at its largest unit.

use super::*;
use crate::support::format_document;

#[test]
fn duplicates_are_listed_at_their_largest_unit_by_saved_bytes() {
    let (section, paragraph) = (format_section("alpha"), format_paragraph("beta"));
    let project = TestProject::new();
    for name in ["one", "two"] {
        project.write_skill(name, &format!("# {name}\n\nOnly {name}.\n\n{paragraph}\n\n## By {name}\n\n{section}"));
        project.write_file(&format!("skills/{name}/kit/guide.md"), format_section("gamma").repeat(2));
        project.write_file(&format!("skills/{name}/kit/deep/run.py"), format_script("run"));
        project.write_file(&format!("skills/{name}/{name}.png"), [0xff; 1000]);
    }
    let expected = ["directory one/kit two/kit", "file one/one.png two/two.png", "section one two", "passage one two"];
    assert_eq!(summarize_duplicates(&project), expected);
    let duplicates = list_duplicates(&project);
    assert_eq!(get_strings(&duplicates[0]["files"]), ["deep/run.py", "guide.md"]);
    let sizes: Vec<_> = duplicates[1..].iter().map(|duplicate| duplicate["bytes"].as_u64().unwrap() as usize).collect();
    assert_eq!(sizes, [1000, section.len(), paragraph.len()]);

    let stdout = project.run_command(&["duplicates", "--top", "1"]).stdout;
    assert!(stdout.contains(&format!("`sklink extract {}`", get_first_id(&project))), "{stdout}");
    assert!(stdout.contains("the other 3") && !stdout.contains("one.png"), "{stdout}");
}

#[test]
fn id_does_not_depend_on_locations_or_line_endings() {
    let project = TestProject::new();
    let add_skill = |name: &str| {
        project.write_skill(name, &format!("Only {name}.\n\n## Steps\n\n{}", format_section("alpha")));
        write_scripts(&project, &[name], "lib", &["a.py", "b.py"]);
    };
    let list_ids = || Vec::from_iter(list_duplicates(&project).iter().map(|duplicate| duplicate["id"].clone()));
    add_skill("one");
    add_skill("two");
    let expected = list_ids();
    add_skill("another");
    assert_eq!((list_ids(), expected.len()), (expected.clone(), 2));
    for (path, bytes) in project.read_files("skills") {
        project.write_file(&format!("skills/{path}"), String::from_utf8(bytes).unwrap().replace('\n', "\r\n"));
    }
    assert_eq!(list_ids(), expected);
}

#[test]
fn further_copy_of_a_part_is_paired_with_the_source_only() {
    let body = format!("## Steps\n\n{}", format_section("alpha"));
    let project = TestProject::with_skills(&[("one", &body), ("two", &body), ("part", &format_paragraph("alpha3"))]);
    write_scripts(&project, &["one", "two"], "lib", &["a.py", "b.py", "c.py"]);
    write_scripts(&project, &["part"], "bin", &["b.py"]);
    let mut summaries = summarize_duplicates(&project);
    summaries.sort();
    assert_eq!(
        summaries,
        ["directory one/lib two/lib", "file one/lib/b.py part/bin/b.py", "passage part one", "section one two"]
    );
}

#[test]
fn directory_needs_half_of_its_files() {
    let project = create_skills(&["one", "two"]);
    write_scripts(&project, &["one", "two"], "scripts", &["a.py", "lib/x.py", "lib/y.py"]);
    for (skill, index) in ["one", "two"].into_iter().flat_map(|skill| (0..4).map(move |index| (skill, index))) {
        project.write_file(&format!("skills/{skill}/scripts/own{index}.py"), format!("{skill}{index}"));
    }
    let expected = ["directory one/scripts/lib two/scripts/lib", "file one/scripts/a.py two/scripts/a.py"];
    assert_eq!(summarize_duplicates(&project), expected);
}

#[test]
fn mirrors_libraries_installed_skills_and_generated_files_are_not_listed() {
    let (project, section) = (TestProject::new(), format_section("alpha"));
    let skill = format_document("one", &section);
    for directory in ["skills/one", ".claude/skills/one", "packages/cli/skills/one", ".agents/skills/installed"] {
        let text = if directory.ends_with("one") { skill.clone() } else { format_document("installed", &section) };
        project.write_file(&format!("{directory}/SKILL.md"), text);
        project.write_file(&format!("{directory}/run.py"), format_script("run"));
    }
    project.write_file("skills-lock.json", r#"{"version": 1, "skills": {"installed": {"source": "owner/kit"}}}"#);
    project.write_skill("two", "Only two.");
    project.write_file(".gitattributes", "*.bin linguist-generated\n");
    project.write_file("vendor/kit/skills/borrowed/SKILL.md", format_document("borrowed", &section));
    project.write_file("vendor/kit/skills/borrowed/run.py", format_script("run"));
    project.write_file("sklink.toml", "libraries = [\"vendor/kit\"]\n[drift]\nexclude = [\"**/LICENSE\"]\n");
    for (name, text) in [
        ("table.bin", "1234"),
        ("api.js", "// @generated\n"),
        ("__init__.py", ""),
        ("evals/a.json", "{}"),
        ("LICENSE", "MIT"),
    ] {
        for skill in ["one", "two"] {
            project.write_file(&format!("skills/{skill}/{name}"), text);
        }
    }
    #[cfg(unix)]
    project.create_symlink("skills/two/run.py", "../one/run.py");
    assert_eq!(summarize_duplicates(&project), [""; 0]);
}

#[test]
fn accepted_copy_is_not_listed() {
    let paragraph = format_paragraph("alpha");
    let project = TestProject::with_skills(&[("one", &paragraph), ("three", &paragraph), ("two", &paragraph)]);
    let selector = format!("{}:skills/two", get_first_id(&project));
    project.run_json(&["drift", "--all", "--accept", &selector], 0);
    assert_eq!(summarize_duplicates(&project), ["section one three"]);
}

#[test]
fn drift_reports_the_ids_of_duplicates_that_contain_markdown() {
    let project = create_skills(&["one", "two"]);
    for skill in ["one", "two"] {
        project.write_file(&format!("skills/{skill}/guide.md"), format_section("alpha"));
    }
    let findings = project.run_json(&["drift", "--all"], 0)["findings"].as_array().unwrap().clone();
    assert_eq!(Vec::from_iter(findings.iter().map(|finding| &finding["id"])), [&get_first_id(&project)]);
}
