//! Each lint reports its defect at the correct location, and has no false positive on similar input.

mod baseline;
mod checkouts;
mod commands;
mod files;
mod fixes;
mod hosts;
mod moves;
mod project;
mod references;
mod settings;
mod skills;

use serde_json::Value;

use crate::support::TestProject;

fn get_diagnostics(tree: &TestProject, args: &[&str]) -> Vec<Value> {
    let output = tree.run_command(&[args, &["--format", "json"]].concat());
    serde_json::from_str::<Value>(&output.stdout).unwrap()["diagnostics"].as_array().unwrap().clone()
}

/// Each diagnostic of a command as `CODE path:line`, without the usual start and end of the path.
fn summarize_diagnostics(tree: &TestProject, args: &[&str]) -> Vec<String> {
    let format_path = |it: &Value| it["path"].as_str().unwrap().trim_start_matches("skills/").replace("/SKILL.md", "");
    get_diagnostics(tree, args)
        .iter()
        .map(|it| format!("{} {}:{}", it["code"].as_str().unwrap(), format_path(it), it["start_line"]))
        .collect()
}

fn run_check(tree: &TestProject) -> Vec<String> {
    summarize_diagnostics(tree, &["check"])
}

/// A document with these lines of front matter after its name. With one line, its body starts at line 6.
fn format_with_front_matter(name: &str, front: &str, body: &str) -> String {
    format!("---\nname: {name}\n{front}\n---\n\n{body}\n")
}

const NONE: [&str; 0] = [];

/// A build caches each skill's warnings, so a lint must record every dependency on other files.
#[test]
fn cached_warnings_equal_uncached_warnings_after_random_edits() {
    let subject = "[a](../other/SKILL.md#steps) [b](../other/notes.md) [c](../../README.md) and `other`'s `references/x.md`.\n\n\
        Ask `ops:on-call`. Run `./scripts/x.sh --all`.\n\n```link\ncall: other\n```\n```link\ninclude: rules\n```";
    let bound = "description: Rules.\nbindings: [{target_catalog: faces, target_axis: face, sheet_template: a.png}]";
    let versions = [
        ("ops/skills/other/SKILL.md", format_with_front_matter("other", "description: Other.", "## Steps\n\nDo it.")),
        (
            "ops/skills/other/SKILL.md",
            format_with_front_matter("other", "description: Other.\ndisable-model-invocation: true", "## Rest\n\nNo."),
        ),
        ("ops/skills/other/notes.md", "Notes.".to_owned()),
        ("ops/skills/other/references/x.md", "X.".to_owned()),
        ("ops/skills/other/scripts/x.sh", "true".to_owned()),
        ("ops/README.md", "About.".to_owned()),
        ("ops/.claude-plugin/plugin.json", "{}".to_owned()),
        ("ops/agents/on-call.md", "Help.".to_owned()),
        ("catalogs/rules.md", format_with_front_matter("rules", bound, "Print $1.")),
        ("catalogs/rules.md", format_with_front_matter("rules", bound, "Print it.")),
        ("catalogs/faces.md", format_with_front_matter("faces", "description: Faces.\naxis: [face]", "Smile.")),
        ("catalogs/faces.md", format_with_front_matter("faces", "description: Faces.\naxis: [pose]", "Smile.")),
    ];
    let (tree, mut rng) = (TestProject::new(), fastrand::Rng::with_seed(6));
    tree.write_file("sklink.toml", "[lints]\nunused-catalog = 'off'\nshipped-uncompiled = 'off'\n");
    tree.write_file(
        "ops/skills/subject/SKILL.md",
        format_with_front_matter("subject", "description: Subject.", subject),
    );
    let mut seen = std::collections::BTreeSet::new();
    for _ in 0..60 {
        let (path, text) = &versions[rng.usize(..versions.len())];
        if tree.has_path(path) && rng.bool() {
            tree.remove_path(path)
        } else {
            tree.write_file(path, text)
        }
        let fresh = get_diagnostics(&tree, &["check"]);
        assert_eq!(get_diagnostics(&tree, &["build"]), fresh, "after a change to {path}");
        seen.extend(fresh.iter().map(|it| it["code"].as_str().unwrap().to_owned()));
    }
    for code in ["W104", "W105", "W111", "W112", "W115", "W118"] {
        assert!(seen.contains(code), "the edits never caused {code}");
    }
}
