//! A change of `layout` leaves no file of the previous layout behind.

use sklink_build::BuildOptions;
use sklink_project::OpenOptions;

use crate::support::{assert_build_matches_clean_build, assert_no_errors, build_with, create_built_directory};
use crate::support::{list_errors, run_build, run_forced_build};

const MIRROR: &str = "layout = \"mirror\"\n";

#[test]
fn layout_switch_updates_and_prunes_previous_output() {
    for plugin in ["", "plugins/tea/"] {
        let directory = create_built_directory(&format!(
            "//- {plugin}.claude-plugin/plugin.json\n{{\"name\": \"tea\"}}\n\
             //- {plugin}skills/brew/SKILL.md\n---\nname: brew\ndescription: Brews.\n---\n\nStep 0."
        ));
        for (step, config) in [MIRROR, "", MIRROR].into_iter().enumerate() {
            let removed = format!("{plugin}skills/pour");
            directory.write_file(&format!("{removed}/SKILL.md"), sklink_fixture::format_document("pour", "Pour."));
            assert_no_errors(&run_build(&directory));
            directory.write_file("sklink.toml", config);
            directory.remove_path(&removed);
            let source = format!("{plugin}skills/brew/SKILL.md");
            directory.replace_text(&source, &format!("Step {step}"), &format!("Step {}", step + 1));
            assert_build_matches_clean_build(&directory);
        }
    }
}

#[test]
fn layout_switch_preserves_manual_edit_until_forced() {
    let directory = create_built_directory("//- skill tea\nHeat.");
    directory.replace_text("dist/skills/tea/SKILL.md", "Heat.", "Edited.");
    directory.write_file("sklink.toml", MIRROR);
    assert!(list_errors(&run_build(&directory)).contains(&"E015 dist/skills/tea/SKILL.md".to_owned()));
    assert!(directory.read_file("dist/skills/tea/SKILL.md").contains("Edited."));
    assert_no_errors(&run_forced_build(&directory));
    assert_build_matches_clean_build(&directory);
}

#[test]
fn nested_outputs_of_one_layout_are_independent() {
    let directory = create_built_directory("//- skill tea\nHeat.");
    let options = BuildOptions { out: vec!["dist".into()], ..BuildOptions::default() };
    assert_no_errors(&build_with(&directory, OpenOptions::default(), options));
    assert_no_errors(&run_build(&directory));
    assert!(directory.has_path("dist/tea/SKILL.md") && directory.has_path("dist/skills/tea/SKILL.md"));
}

#[test]
fn layout_switch_with_only_replaces_selected_skill_and_keeps_others() {
    let directory = create_built_directory("//- skill tea\nStep 0.\n//- skill cup\nRinse.");
    for (step, config) in [MIRROR, ""].into_iter().enumerate() {
        let expected = format!("Step {}", step + 1);
        directory.write_file("sklink.toml", config);
        directory.replace_text("skills/tea/SKILL.md", &format!("Step {step}"), &expected);
        let options = BuildOptions { only: vec!["tea".into()], ..BuildOptions::default() };
        assert_no_errors(&build_with(&directory, OpenOptions::default(), options));
        assert!(directory.read_file("dist/skills/tea/SKILL.md").contains(&expected));
        assert!(directory.has_path("dist/skills/cup/SKILL.md"));
        assert_build_matches_clean_build(&directory);
    }
}
