//! Source discovery and configuration parsing.

use crate::support::{TestProject, format_document, format_link, get_codes, get_strings};

fn list_built_files(tree: &TestProject) -> Vec<String> {
    tree.read_files("dist/skills").into_keys().filter(|path| !path.starts_with(".sklink")).collect()
}

#[test]
fn scan_covers_root_except_outputs_without_skills_directory() {
    let tree = TestProject::new();
    tree.write_file(".claude/skills/one/SKILL.md", format_document("one", "First."));
    tree.write_file("team/two/skill.md", format_document("two", &format_link("include: one")));
    tree.write_file("node_modules/package/SKILL.md", format_document("package", "Someone else's."));
    for _ in 0..2 {
        tree.run_json(&["build", "--host", "agents"], 0);
        tree.run_json(&["build"], 0);
        assert_eq!(list_built_files(&tree), ["one/SKILL.md", "two/SKILL.md"]);
    }
    assert_eq!(get_codes(&tree.run_json(&["build", "--host", "claude"], 1)), ["E018"]);
}

#[test]
fn build_accepts_skill_at_project_root() {
    let tree = TestProject::new();
    tree.write_file("SKILL.md", format_document("solo", "See [notes](notes.md)."));
    tree.write_file("notes.md", "Notes.");
    tree.write_file("sklink.toml", "");
    tree.run_git(&["init", "-q"]);
    for _ in 0..2 {
        tree.run_json(&["build", "--out", "elsewhere"], 0);
        tree.run_json(&["build"], 0);
        assert_eq!(list_built_files(&tree), ["solo/SKILL.md", "solo/notes.md"]);
    }
}

#[test]
fn build_excludes_and_counts_untracked_ignored_files() {
    let tree = TestProject::with_skills(&[("one", "First."), ("draft", "Not yet."), ("build", "Builds.")]);
    tree.write_file(".gitignore", "\u{feff}draft/\r\nbuild/\r\n*.log\r\n");
    tree.write_file("skills/one/debug.log", "");
    tree.write_file("skills/one/sample.log", "");
    tree.run_git(&["init", "-q"]);
    tree.run_git(&["add", "-f", "skills/one/sample.log", "skills/build"]);
    assert!(tree.run_command(&["build"]).stdout.contains("Left out 1 skill that git ignores"));
    assert_eq!(list_built_files(&tree), ["build/SKILL.md", "one/SKILL.md", "one/sample.log"]);
}

#[cfg(unix)]
#[test]
fn build_excludes_secrets_and_external_symlink_targets() {
    let tree = TestProject::with_skills(&[("one", "First.")]);
    tree.write_file(".gitignore", "token.json\n");
    for secret in [
        "../private/key.md",
        ".env",
        ".git/config",
        "token.json",
        "shared/token.json",
        "skills/one/.env.local",
        "skills/one/.git/HEAD",
    ] {
        tree.write_file(secret, "SECRET");
    }
    tree.write_file("skills/one/.env.example", "KEY=");
    let links = [
        ("a.md", "../../../private/key.md"),
        ("b", "../../../private"),
        ("c", "../../.env"),
        ("d", "../../.git"),
        ("e", "../../token.json"),
    ];
    for (name, target) in links.into_iter().chain([("loop", ".."), ("dangling", "absent"), ("shared", "../../shared")])
    {
        tree.create_symlink(&format!("skills/one/{name}"), target);
    }
    assert_eq!(get_codes(&tree.run_json(&["build"], 0)), ["W108"; 8]);
    assert_eq!(list_built_files(&tree), ["one/.env.example", "one/SKILL.md"]);
}

#[cfg(unix)]
#[test]
fn scan_follows_external_skill_directory_but_rejects_external_entry_file() {
    let tree = TestProject::new();
    tree.write_file("../library/one/SKILL.md", format_document("one", "First."));
    tree.write_file("../library/one/notes.txt", "Own.");
    tree.write_file("../library/two.md", format_document("two", "Second."));
    tree.create_symlink("../library/one/alias.txt", "notes.txt");
    tree.create_symlink("skills/one", "../../library/one");
    tree.create_symlink("skills/two/SKILL.md", "../../../library/two.md");
    assert_eq!(get_codes(&tree.run_json(&["build"], 1)), ["E001"]);
    assert_eq!(list_built_files(&tree), ["one/SKILL.md", "one/alias.txt", "one/notes.txt"]);
}

#[test]
fn build_deduplicates_identical_skills() {
    let tree = TestProject::new();
    for directory in ["skills/a/one", "skills/b/one"] {
        tree.write_file(&format!("{directory}/SKILL.md"), format_document("one", "First."));
    }
    assert_eq!(get_strings(&tree.run_json(&["build"], 0)["compiled"]), ["one"]);
    tree.write_file("skills/b/one/extra.txt", "");
    assert_eq!(get_codes(&tree.run_json(&["build"], 1)), ["E005", "E005"]);
    tree.remove_path("skills/a");
    tree.run_json(&["build"], 0);
    assert_eq!(list_built_files(&tree), ["one/SKILL.md", "one/extra.txt"]);
}

#[test]
fn config_sets_sources_and_exclusions() {
    let tree = TestProject::with_skills(&[("unlisted", "Not a source.")]);
    tree.write_file(
        "sklink.toml",
        "sources = [\"./team/\", \"../common\"]\ncatalogs = \"rules\"\nexclude = [\"team/old\", \"*.psd\"]\n",
    );
    tree.write_file("team/one/SKILL.md", format_document("one", &format_link("include: tone")));
    tree.write_file("team/one/art.psd", "");
    tree.write_file("team/old/SKILL.md", "Broken.");
    tree.write_file("../common/two/SKILL.md", format_document("two", "Second."));
    tree.write_file("rules/tone.md", format_document("tone", "Be brief."));
    tree.write_file("rules/README.md", "About these.");
    tree.run_json(&["build"], 0);
    assert_eq!(list_built_files(&tree), ["one/SKILL.md", "two/SKILL.md"]);
}

#[test]
fn invalid_config_fails_without_pruning_outputs() {
    let tree = TestProject::with_skills(&[("one", "First.")]);
    tree.run_json(&["build"], 0);
    for (text, line) in [
        ("\nsorces = []", 2),
        ("layout = \"deep\"", 1),
        ("out = 1", 1),
        ("hosts = [", 1),
        ("sources = [\"absent\"]", 1),
    ] {
        tree.write_file("sklink.toml", text);
        let reply = tree.run_json(&["build"], 1);
        assert_eq!((get_codes(&reply), &reply["diagnostics"][0]["start_line"]), (vec!["E018"], &line.into()), "{text}");
        assert_eq!(list_built_files(&tree), ["one/SKILL.md"]);
    }
}

#[test]
fn empty_project_and_invalid_usage_return_distinct_errors() {
    let tree = TestProject::new();
    assert_eq!(get_codes(&tree.run_json(&["build"], 1)), ["E019"]);
    assert!(tree.read_files(".").is_empty());
    assert_eq!(get_codes(&tree.run_json(&["check", "-C", "no-such-directory"], 1)), ["E001"]);
    let output = tree.run_command(&["build", "--frobnicate"]);
    assert!(output.code == 2 && output.stderr.contains("--frobnicate"));
}

#[test]
fn build_output_is_independent_of_encoding_and_line_endings() {
    let sources = [
        ("sklink.toml", "out = \"dist/skills\"\nexclude = [\"*.psd\"]\n".to_owned()),
        (
            "skills/one/SKILL.md",
            format_document(
                "one",
                &format!("# 차\n\n{}\n{}", format_link("include: tone\nsection: 말투"), format_link("call: one")),
            ),
        ),
        ("catalogs/tone.md", format_document("tone", "## 말투\n\nBe brief.\n\n- Kind\n- Plain")),
    ];
    let encoders: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| {
            text.replacen("말투", "\u{1106}\u{1161}\u{11af}\u{1110}\u{116e}", usize::from(text.contains("## "))).into()
        },
    ];
    let results = encoders.map(|encode| {
        let tree = TestProject::new();
        sources.iter().for_each(|(path, text)| tree.write_file(path, encode(text)));
        for metadata_file in [
            "skills/one/.DS_Store",
            "skills/one/._SKILL.md",
            "skills/one/Thumbs.db",
            "skills/one/SKILL.md~",
            "catalogs/._tone.md",
        ] {
            tree.write_file(metadata_file, b"\0\x05\x16\x07\xff");
        }
        tree.run_json(&["build"], 0);
        assert_eq!(list_built_files(&tree), ["one/SKILL.md"]);
        tree.read_file("dist/skills/one/SKILL.md").replace("\r\n", "\n")
    });
    assert!(results[0].contains("Be brief.") && results.iter().all(|result| *result == results[0]), "{results:#?}");
}

#[test]
fn parse_errors_identify_no_break_spaces() {
    let skill = format_document("one", &format_link("call: one")).replacen(
        "---\n\n",
        "metadata:\n  version: 1\n  tag: a\n---\n\n",
        1,
    );
    let replace_spaces = |text: &str, part: &str| text.replace(part, &part.replace(' ', "\u{a0}"));
    let cases = ["name: ", "  tag", "call: "].map(|part| ("skills/one/SKILL.md", replace_spaces(&skill, part)));
    for (path, text) in cases.into_iter().chain([("sklink.toml", replace_spaces("out = 'built'", " = "))]) {
        let tree = TestProject::with_skills(&[("one", "First.")]);
        tree.write_file(path, &text);
        assert!(tree.run_json(&["check"], 1).to_string().contains("no-break"), "{text}");
    }
}
