//! `--fix`, `--accept` and the note limit, for each kind of evidence.

use super::*;

const RENAMED_SKILL: &str = "
    //- skill video-core
    Encode the clip with the shared presets, and check the loudness before you upload it anywhere.
    //- skill promo
    Run the `video-core` skill first.
    //- commit Add skills
    //- delete skills/video-core
    //- skill video-base
    Encode the clip with the shared presets, and check the loudness before you upload it anywhere.
    //- commit Rename the skill
";
const SCRIPT: &str = "import argparse\n\nparser = argparse.ArgumentParser()\nparser.add_argument('--quality', default='high')\n\
                      parser.add_argument('--fast-start')\nparser.parse_args()\n";
const PROMO: &str = "skills/promo/SKILL.md";

/// Commits `before`, and then the replacement of `old` with `new` in all but its last file.
fn create_partial_change(before: &[(&str, &str)], (old, new): (&str, &str)) -> TestProject {
    let project = TestProject::with_skills(before);
    project.commit_all("Add skills");
    for (name, _) in &before[..before.len() - 1] {
        project.replace_text(&format!("skills/{name}/SKILL.md"), old, new);
    }
    project.commit_all("Update the skills");
    project
}

/// A project for each kind of evidence with a fix: its evidence, its stale file, and the replacement that fixes it.
fn create_fixable_projects() -> Vec<(&'static str, TestProject, &'static str, (&'static str, &'static str))> {
    let (flag, number) = (("--env-file", "--config"), ("8 GB", "3000 MiB"));
    let deployments = ["billing", "search", "upload", "promo"].map(|name| {
        (name, format!("Deploy the {name} service with `shipit --env-file prod.env` once its tests pass."))
    });
    let deployments: Vec<_> = deployments.iter().map(|(name, body)| (*name, body.as_str())).collect();
    let restated = [deployments[0], ("promo", "The launch needs `shipit --env-file` too.")];
    let near_copy = OLD.replace("the browser tests", "the render farm").replace("Wrap every", "Wrap each");

    let mirror = TestProject::with_skills(&[("tutorial", "One."), ("promo", "Two.")]);
    mirror.write_file("skills/tutorial/encode.py", SCRIPT);
    mirror.write_file("skills/promo/encode.py", SCRIPT);
    mirror.commit_all("Add skills");
    mirror.replace_text("skills/tutorial/encode.py", "high", "low");
    mirror.commit_all("Lower the quality");
    vec![
        ("removed-target", TestProject::from_fixture(RENAMED_SKILL), PROMO, ("video-core", "video-base")),
        ("sweep", create_partial_change(&deployments, flag), PROMO, flag),
        ("fact", create_partial_change(&restated, flag), PROMO, flag),
        ("copy", create_partial_change(&[("heavy-jobs", OLD), ("promo", &near_copy)], number), PROMO, number),
        ("mirror", mirror, "skills/promo/encode.py", ("high", "low")),
    ]
}

fn find_single_id(project: &TestProject, evidence: &str) -> String {
    let reply = project.run_json(&["drift", "--since", "HEAD~"], 0);
    let [finding] = get_findings(&reply) else { panic!("{evidence}: {reply}") };
    assert_eq!(finding["evidence"], evidence);
    get_first_id(&reply).to_owned()
}

#[test]
fn fix_takes_change_time_id_of_each_evidence_without_since() {
    for (evidence, project, path, (old, new)) in create_fixable_projects() {
        let expected = project.read_file(path).replace(old, new);
        project.run_json(&["drift", "--fix", &find_single_id(&project, evidence)], 0);
        assert_eq!(project.read_file(path), expected, "{evidence}");
    }
}

#[test]
fn accept_suppresses_each_evidence_at_change_time_and_in_audit() {
    for (evidence, project, ..) in create_fixable_projects() {
        project.run_json(&["drift", "--accept", &find_single_id(&project, evidence)], 0);
        project.run_json(&["drift", "--since", "HEAD~", "--deny", "notes"], 0);
        project.run_json(&["drift", "--deny", "notes"], 0);
    }
}

#[test]
fn fix_rejects_conflict_with_words_of_copy() {
    let near_copy = OLD.replace("8 GB", "8 GiB");
    let project = create_partial_change(&[("heavy-jobs", OLD), ("promo", &near_copy)], ("8 GB", "16 GB"));
    let before = project.read_files("skills");
    let reply = project.run_json(&["drift", "--fix", &find_single_id(&project, "copy")], 1);
    assert!(reply["refused"][0]["reason"].as_str().unwrap().contains("conflicts"), "{reply}");
    assert_eq!(project.read_files("skills"), before);
}

#[test]
fn fix_rejects_rewrite_that_is_not_whole_declared_section() {
    for (is_declared, more_text) in [(false, ""), (true, "\n\nAsk the operator first.")] {
        let project = create_uncommitted_project(is_declared);
        project.replace_text(SOURCE, OLD, &format!("{OLD}{more_text}"));
        project.commit_all("Add skills");
        project.replace_text(SOURCE, OLD, NEW);
        let before = project.read_files("skills");
        let id = get_first_id(&project.run_json(&["drift"], i32::from(is_declared))).to_owned();
        let reply = project.run_json(&["drift", "--fix", &id], 1);
        assert!(reply["refused"][0]["reason"].as_str().unwrap().contains("position"), "{reply}");
        assert_eq!(project.read_files("skills"), before);
    }
}

#[test]
fn terminal_and_checklist_show_ten_notes_and_json_has_all() {
    let names: Vec<_> = (0..12).map(|index| format!("tool-{index}")).collect();
    let project = TestProject::new();
    names.iter().for_each(|name| project.write_skill(name, &format!("Use {name}.")));
    project.write_skill("promo", &names.iter().map(|name| format!("Run the `{name}` skill.\n\n")).collect::<String>());
    project.commit_all("Add skills");
    names.iter().for_each(|name| project.remove_path(&format!("skills/{name}")));
    project.commit_all("Delete the tools");

    let output = project.run_command(&["drift"]).stdout;
    assert!(output.matches("note[stale]").count() == 10 && output.contains("2 more notes"), "{output}");
    assert_eq!(project.run_command(&["drift", "--all"]).stdout.matches("note[stale]").count(), 12);
    assert_eq!(project.run_command(&["drift", "--format", "markdown"]).stdout.matches("- [ ]").count(), 10);
    assert_eq!(get_findings(&project.run_json(&["drift", "--deny", "warnings"], 0)).len(), 12);
    project.run_json(&["drift", "--deny", "notes"], 1);
}
