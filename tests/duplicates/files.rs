//! A duplicate directory or file becomes a `[[shared]]` entry.

use super::*;

const CONFIG_FILES: [&str; 2] = ["sklink.lock", "sklink.toml"];

#[test]
fn directory_becomes_one_entry() {
    let project = create_skills(&["one", "other", "three", "two"]);
    write_scripts(&project, &["one", "two", "three"], "scripts/office", &["a.py", "deep/b.py"]);
    project.write_file("sklink.toml", "# Mine.\n");
    assert_eq!(extract_all(&project), CONFIG_FILES);
    let entry = "[[shared]]\nsource = \"skills/one/scripts/office\"\ndestination = \"scripts/office\"\nskills = [\"three\", \"two\"]\n";
    assert_eq!(project.read_file("sklink.toml"), format!("# Mine.\n\n{entry}"));
    assert_eq!(summarize_duplicates(&project), [""; 0]);

    project.replace_text("skills/one/scripts/office/a.py", "# a.py", "# changed");
    project.run_json(&["sync"], 0);
    assert!(project.read_file("skills/two/scripts/office/a.py").starts_with("# changed"));

    project.write_file("skills/other/b.py", format_script("deep/b.py"));
    assert_eq!(summarize_duplicates(&project), ["file one/scripts/office/deep/b.py other/b.py"]);
    assert_eq!(extract_all(&project), CONFIG_FILES);
}

#[test]
fn further_copy_extends_the_existing_entry() {
    let project = create_skills(&["late", "one", "two"]);
    write_scripts(&project, &["one", "two"], "lib", &["a.py", "b.py"]);
    extract_all(&project);
    let expected = project.read_file("sklink.toml").replace("[\"two\"]", "[\"two\", \"late\"]");
    write_scripts(&project, &["late"], "lib", &["a.py", "b.py"]);
    assert_eq!(extract_all(&project), CONFIG_FILES);
    assert_eq!(project.read_file("sklink.toml"), expected);
}

#[test]
fn file_of_nearly_all_skills_is_selected_by_a_wildcard() {
    let names: Vec<_> = (0..12).map(|index| format!("job-{index}")).collect();
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let project = create_skills(&names);
    write_scripts(&project, &names[..11], "scripts", &["run.py"]);
    assert_eq!(extract_all(&project), CONFIG_FILES);
    assert!(project.read_file("sklink.toml").contains("skills = [\"*\", \"!job-11\"]"));
}

#[test]
fn copy_in_the_skill_of_the_source_is_synced() {
    let project = create_skills(&["one"]);
    for directory in ["first", "second"] {
        write_scripts(&project, &["one"], directory, &["a.py", "b.py"]);
    }
    assert_eq!(extract_all(&project), CONFIG_FILES);
    project.write_file("skills/one/first/a.py", "changed");
    project.run_json(&["sync"], 0);
    assert_eq!(project.read_file("skills/one/second/a.py"), "changed");
}

#[test]
fn files_that_differ_are_left_out_by_include() {
    let many: Vec<_> = (0..9).map(|index| format!("tool{index}.py")).collect();
    let few = ["[a].py", "deep/b.py", "deep/c.py"];
    for (names, expected) in
        [(&many.iter().map(String::as_str).collect::<Vec<_>>()[..], "\"!own.py\""), (&few, "\"deep/**\"")]
    {
        let project = create_skills(&["one", "two"]);
        write_scripts(&project, &["one", "two"], "scripts/kit", names);
        for skill in ["one", "two"] {
            project.write_file(&format!("skills/{skill}/scripts/kit/own.py"), skill);
        }
        assert_eq!(extract_all(&project), CONFIG_FILES);
        let config = project.read_file("sklink.toml");
        assert!(config.matches("[[shared]]").count() == 1 && config.contains(expected), "{config}");
        assert_eq!(summarize_duplicates(&project), [""; 0]);
    }
}

#[test]
fn file_outside_the_skills_is_the_source() {
    let project = create_skills(&["one", "two"]);
    project.write_file("tools/run.py", format_script("run.py"));
    write_scripts(&project, &["one"], "scripts", &["run.py"]);
    assert_eq!(project.run_json(&["extract", "--all"], 0)["skipped"], 1);
    write_scripts(&project, &["two"], "bin", &["run.py"]);
    assert_eq!(extract_all(&project), CONFIG_FILES);
    assert_eq!(project.read_file("sklink.toml").matches("source = \"tools/run.py\"").count(), 2);
}

#[test]
fn small_file_needs_its_id() {
    let project = create_skills(&["one", "two"]);
    for skill in ["one", "two"] {
        project.write_file(&format!("skills/{skill}/requirements.txt"), "requests\n");
    }
    assert_eq!(extract_all(&project), [""; 0]);
    let id = get_first_id(&project);
    assert!(project.run_command(&["extract", &id, "--name", "rules"]).stderr.contains("needs none"));
    assert_eq!(project.run_json(&["extract", &id[..6]], 0)["copies"], 1);
    assert!(project.run_command(&["extract", &id]).stderr.contains("`sklink duplicates` lists the ids"));
}

#[test]
fn skills_with_one_name_are_selected_by_directory() {
    let project = TestProject::new();
    project.write_file("sklink.toml", "sources = [\"plugins\"]\nlayout = \"mirror\"\n");
    for plugin in ["p", "q", "r"] {
        project
            .write_file(&format!("plugins/{plugin}/.claude-plugin/plugin.json"), format!(r#"{{"name": "{plugin}"}}"#));
        project.write_file(
            &format!("plugins/{plugin}/skills/setup/SKILL.md"),
            crate::support::format_document("setup", plugin),
        );
    }
    for plugin in ["p", "q"] {
        project.write_file(&format!("plugins/{plugin}/skills/setup/run.py"), format_script("run"));
    }
    assert_eq!(extract_all(&project), CONFIG_FILES);
    assert!(project.read_file("sklink.toml").contains("skills = [\"plugins/q/skills/setup\"]"));
}

#[test]
fn stale_file_does_not_become_a_source() {
    let project = create_skills(&["one", "three", "two"]);
    let text = format!(
        "{}\n\nKeep 8 GB of memory free before you start any of the heavy jobs of this project.\n",
        format_section("alpha")
    );
    for skill in ["one", "two", "three"] {
        project.write_file(&format!("skills/{skill}/guide.md"), &text);
    }
    project.commit_all("Add skills");
    project.replace_text("skills/three/guide.md", "8 GB", "3 GB");
    project.commit_all("Lower the limit");
    let reply = project.run_json(&["extract", &get_first_id(&project)], 1);
    assert!(reply["refused"].to_string().contains("is stale") && !project.has_path("sklink.toml"), "{reply}");
}

#[cfg(unix)]
#[test]
fn file_with_another_mode_is_left_out() {
    use std::os::unix::fs::PermissionsExt;
    let project = create_skills(&["one", "two"]);
    write_scripts(&project, &["one", "two"], "lib", &["a.py", "b.py", "c.py"]);
    std::fs::set_permissions(project.resolve_path("skills/two/lib/c.py"), PermissionsExt::from_mode(0o755)).unwrap();
    assert_eq!(extract_all(&project), CONFIG_FILES);
    assert!(project.run_json(&["extract", "--all"], 0)["refused"].to_string().contains("executable bit"));
}

#[test]
fn shared_markdown_gets_no_markers() {
    let (project, section) = (create_skills(&["one", "two"]), format_section("alpha"));
    let guide = format!("# Guide\n\nRead it.\n\n## Steps\n\n{section}\n\n## Rest\n\n{}\n", format_section("beta"));
    for skill in ["one", "two"] {
        project.write_file(&format!("skills/{skill}/guide.md"), &guide);
    }
    project.write_skill("user", &format!("Only user.\n\n## Procedure\n\n{section}"));
    assert_eq!(extract_all(&project), ["skills/user/SKILL.md", "sklink.lock", "sklink.toml"]);
    assert!(project.read_file("skills/user/SKILL.md").contains("{include: one, file: guide.md, section: Steps,"));
    #[cfg(unix)]
    project.create_symlink(".claude/skills", "../skills");
    assert_eq!(summarize_duplicates(&project), [""; 0]);
}

#[test]
fn markdown_file_outside_the_skills_becomes_a_tracked_copy() {
    let project = create_skills(&["one"]);
    for path in ["AGENTS.md", "CLAUDE.md"] {
        project.write_file(path, format!("# Rules\n\n{}\n", format_section("alpha")));
    }
    assert_eq!(extract_all(&project), [""; 0]);
    assert_eq!(project.run_json(&["extract", &get_first_id(&project)], 0)["copies"], 2);
    assert!(project.read_file("CLAUDE.md").starts_with("# Rules\n\n<!-- sklink:copy {include: rules,"));
    project.run_json(&["sync", "--check"], 0);
}
