//! One test for each project under `tests/cases`, most of them modelled on a public bug report.
//!
//! `expect.json` describes the build output, and `tests/snapshots/cases` holds every diagnostic.

#[expect(dead_code, unused_imports, reason = "shared with the `it` target")]
mod support;

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use serde::Deserialize;
use sklink_syntax::{FrontMatter, Markdown};

use crate::support::TestProject;

datatest_stable::harness! {
    { test = run_case, root = "../../tests/cases", pattern = r"^[^/]+/expect\.json$" },
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Expectation {
    why: String,
    source: Option<String>,
    outcome: String,
    symlinks: BTreeMap<String, String>,
    mentions: Vec<String>,
    skills: Option<Vec<Skill>>,
    contains: BTreeMap<String, Vec<String>>,
    lacks: BTreeMap<String, Vec<String>>,
    same_bytes: BTreeMap<String, String>,
    executable: Vec<String>,
    links_resolve: Vec<String>,
}

#[derive(Deserialize)]
struct Skill {
    name: String,
    description: String,
}

fn run_case(expectation_path: &Path) -> datatest_stable::Result<()> {
    let case = expectation_path.parent().unwrap();
    let expect: Expectation = serde_json::from_slice(&std::fs::read(expectation_path)?)?;
    println!("{}: {} {}", case.display(), expect.why, expect.source.unwrap_or_default());
    let project = TestProject::new();
    assert!(Command::new("cp").arg("-R").arg(case.join(".")).arg(project.get_root()).status().unwrap().success());
    project.remove_path("expect.json");
    expect.symlinks.iter().for_each(|(path, target)| project.create_symlink(path, target));

    let diagnostics = project.run_json(&["build"], i32::from(expect.outcome != "builds"))["diagnostics"].to_string();
    for substring in expect.mentions {
        assert!(diagnostics.contains(&substring), "no diagnostic mentions {substring:?}: {diagnostics}");
    }
    let name = case.file_name().unwrap().to_str().unwrap();
    insta::with_settings!({ snapshot_path => "snapshots/cases", prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, project.run_command(&["check", "--all"]).stdout);
    });

    let output = project.read_files("dist/skills");
    let text = |path: &str| str::from_utf8(&output[path]).unwrap();
    if let Some(mut skills) = expect.skills {
        skills.sort_by_key(|skill| format!("{}/", skill.name));
        let built = output.keys().filter_map(|path| path.strip_suffix("/SKILL.md")).filter(|name| !name.contains('/'));
        assert_eq!(built.collect::<Vec<_>>(), skills.iter().map(|skill| &skill.name).collect::<Vec<_>>());
        for Skill { name, description } in skills {
            let front_matter = FrontMatter::parse_file(text(&format!("{name}/SKILL.md"))).unwrap();
            let words = |key| {
                front_matter.fields.get_field(key).unwrap().as_text().unwrap().split_whitespace().collect::<Vec<_>>()
            };
            assert!(front_matter.repairs.is_empty(), "a strict host cannot read the output");
            assert_eq!(words("name"), [name]);
            assert_eq!(words("description"), description.split_whitespace().collect::<Vec<_>>());
        }
    }
    for (substrings_by_path, is_expected) in [(expect.contains, true), (expect.lacks, false)] {
        for (path, substrings) in substrings_by_path {
            substrings.iter().for_each(|substring| {
                assert_eq!(text(&path).contains(substring), is_expected, "{path}: {substring:?}")
            });
        }
    }
    for (path, source) in expect.same_bytes {
        assert_eq!(output[&path], std::fs::read(case.join(source)).unwrap(), "{path}");
    }
    #[cfg(unix)]
    for path in expect.executable {
        use std::os::unix::fs::PermissionsExt;
        assert_ne!(
            project.resolve_path("dist/skills").join(&path).metadata().unwrap().permissions().mode() & 0o100,
            0,
            "{path}"
        );
    }
    for path in expect.links_resolve {
        let skill = project.resolve_path("dist/skills").join(path.split('/').next().unwrap()).canonicalize().unwrap();
        for reference in Markdown::parse_file(text(&path)).references {
            let target = project.resolve_path("dist/skills").join(&path).with_file_name(&*reference.decode_path());
            assert!(target.canonicalize().is_ok_and(|real| real.starts_with(&skill)), "{path}: {}", target.display());
        }
    }
    Ok(())
}
