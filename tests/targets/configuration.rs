//! Invalid `[targets]` tables.

use super::{create_project, format_diagnostics};

#[test]
fn invalid_target_is_an_error_with_its_line_and_nothing_is_written() {
    for (keys, expected) in [
        ("host = \"codx\"", "E018:6 unknown variant `codx`"),
        ("[targets.other]\nout = \"out/codex/\"", "E018:7 the output out/codex of the target `other` overlaps"),
        ("[targets.other]\nout = \"./out\"", "E018:7 the output out of the target `other` overlaps"),
        ("[targets.other]\nout = \"skills/built\"", "E018:7 the output skills/built overlaps the source skills"),
        ("[targets.gemnii]", "E018:6 the target `gemnii` has no `host`"),
        ("[targets.\"a b\"]", "E018:6 `a b` is not a valid name"),
        ("exclude = [\"[a\"]", "E018:6 error parsing glob"),
        ("replace = { \"\" = \"x\" }", "E018:6 `replace` has an empty key"),
        ("front_matter = { drop = [\"name\"] }", "E018:6 `front_matter.drop` cannot change `name`"),
        ("values = { python = 3.10 }", "E018:6 expected a string"),
        ("output = \"x\"", "E018:6 unknown field `output`"),
    ] {
        let project = create_project(keys, &[("tea", "Text.")]);
        for command in ["build", "check"] {
            let diagnostics = format_diagnostics(&project.run_json(&[command], 1));
            assert!(diagnostics[0].starts_with(expected), "{command}: {diagnostics:?}");
        }
        assert!(!project.has_path("out"), "{keys}");
    }
}

#[test]
fn unknown_target_option_is_an_error() {
    let project = create_project("", &[("tea", "Text.")]);
    for command in [&["build"][..], &["watch"], &["check"], &["load", "tea"], &["list"], &["stats"], &["serve"]] {
        let output = project.run_command(&[command, &["--target", "codx"]].concat());
        let text = output.stdout + &output.stderr;
        assert!(output.code == 1 && text.contains("no target is named `codx`") && text.contains("`codex`"), "{text}");
    }
    assert!(!project.has_path("out"));
}

#[test]
fn pattern_that_matches_no_skill_is_reported() {
    let project = create_project("exclude = [\"tea\", \"hoks\"]", &[("tea", "Text."), ("hooks", "Text.")]);
    for command in ["build", "check"] {
        let diagnostics = format_diagnostics(&project.run_json(&[command], 0));
        assert!(
            diagnostics[0].ends_with(":6 `hoks` in `exclude` matches no skill (target `codex`)"),
            "{diagnostics:?}"
        );
    }
}

#[test]
fn project_in_a_host_directory_builds_targets_outside_it() {
    let project = crate::support::TestProject::new();
    project.write_file(".claude/skills/tea/SKILL.md", crate::support::format_document("tea", "Text."));
    project.write_file(".claude/skills/sklink.toml", "[targets.claude]\n");
    let mut command = project.create_isolated_command(env!("CARGO_BIN_EXE_sklink"));
    let output = command.arg("-C").arg(project.resolve_path(".claude/skills")).arg("build").output().unwrap();
    assert!(output.status.success() && project.has_path(".claude/dist/claude/tea/SKILL.md"), "{output:?}");
}
