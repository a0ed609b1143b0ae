//! `sklink pack`: the archives for claude.ai, and the well-known index.

use std::collections::BTreeMap;
use std::io::Read;

use serde_json::Value;
use sha2::{Digest, Sha256};
use zip::ZipArchive;

use crate::support::{TestProject, format_link, get_codes, get_strings};

const PACK: [&str; 3] = ["pack", "--out", "archives"];

fn run_pack(project: &TestProject, options: &[&str], code: i32) -> Value {
    project.run_json(&[&PACK, options].concat(), code)
}

/// Returns the mode and the text of each file in the archive at `path`.
fn read_archive(project: &TestProject, path: &str) -> BTreeMap<String, (u32, String)> {
    let mut archive = ZipArchive::new(std::fs::File::open(project.resolve_path(path)).unwrap()).unwrap();
    let file_count = archive.len();
    let read_entry = |index| {
        let (mut file, mut text) = (archive.by_index(index).unwrap(), String::new());
        file.read_to_string(&mut text).unwrap();
        (file.name().unwrap().into_owned(), (file.unix_mode().unwrap() & 0o777, text))
    };
    (0..file_count).map(read_entry).collect()
}

fn list_indexed_names(project: &TestProject) -> Vec<String> {
    let index: Value = serde_json::from_str(&project.read_file("archives/index.json")).unwrap();
    let check_entry = |entry: &Value| {
        let bytes = std::fs::read(project.resolve_path("archives").join(entry["url"].as_str().unwrap())).unwrap();
        let digest: String = Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect();
        assert_eq!(entry["digest"], format!("sha256:{digest}"));
        entry["name"].as_str().unwrap().to_owned()
    };
    index["skills"].as_array().unwrap().iter().map(check_entry).collect()
}

const REPORT: &str = "
    //- skills/report/SKILL.md
    ---
    name: report
    description: 'Writes \"reports\".'
    license: MIT
    context: fork
    ---
    Run ${CLAUDE_SKILL_DIR}/scripts/run.sh.
    //- skills/report/scripts/run.sh [executable]
    #!/bin/sh
    //- skills/report/references/차.md
    Tea.
";

#[test]
fn upload_archive_has_a_top_directory_and_index_archive_has_none() {
    let project = TestProject::from_fixture(REPORT);
    let reply = run_pack(&project, &[], 0);
    assert_eq!(get_strings(&reply["written"]), ["discovery/report.zip", "index.json", "report.zip"]);
    assert!(reply["diagnostics"][0]["message"].as_str().unwrap().contains("`context`"), "{reply}");
    assert_eq!(reply["skills"][0]["archive"], "report.zip");
    assert_eq!(list_indexed_names(&project), ["report"]);
    let expected_entry =
        "---\nname: report\ndescription: 'Writes \"reports\".'\nlicense: MIT\n---\nRun scripts/run.sh.\n";
    for (path, directory) in [("archives/report.zip", "report/"), ("archives/discovery/report.zip", "")] {
        let script_mode = if cfg!(unix) { 0o755 } else { 0o644 };
        let expected = [
            ("SKILL.md", 0o644, expected_entry),
            ("scripts/run.sh", script_mode, "#!/bin/sh\n"),
            ("references/차.md", 0o644, "Tea.\n"),
        ];
        let expected = expected.map(|(name, mode, text)| (format!("{directory}{name}"), (mode, text.to_owned())));
        assert_eq!(read_archive(&project, path), BTreeMap::from(expected));
    }
}

#[cfg(unix)]
#[test]
fn archives_do_not_depend_on_timestamps_or_permissions() {
    use std::os::unix::fs::PermissionsExt;
    let [first, second] = [REPORT; 2].map(TestProject::from_fixture);
    for (path, mode) in [("skills/report/scripts/run.sh", 0o700), ("skills/report/SKILL.md", 0o666)] {
        let file = std::fs::File::open(second.resolve_path(path)).unwrap();
        file.set_permissions(PermissionsExt::from_mode(mode)).unwrap();
        file.set_modified(std::time::UNIX_EPOCH).unwrap();
    }
    run_pack(&first, &[], 0);
    run_pack(&second, &[], 0);
    assert_eq!(first.read_files("archives"), second.read_files("archives"));
    assert_eq!(run_pack(&first, &[], 0)["written"], serde_json::json!([]));
    run_pack(&first, &["--check"], 0);
    first.replace_text("skills/report/references/차.md", "Tea", "Coffee");
    assert!(get_codes(&run_pack(&first, &["--check"], 1)).contains(&"E017"));
}

#[test]
fn rejected_upload_is_an_error_at_any_lint_level_and_nothing_is_written() {
    let long_text = "a".repeat(1025);
    let cases = [
        ("claude-tips", "description: Tips.".to_owned(), "", "reserved word"),
        ("차", "description: Tips.".to_owned(), "", "non-ASCII"),
        ("tips", "description: Use for <b>bold</b>.".to_owned(), "", "XML tag"),
        ("tips", format!("description: {long_text}"), "", "1025 characters"),
        ("tips", format!("description: Tips.\ncompatibility: {long_text}"), "", "`compatibility`"),
        ("tips", "description: Tips.\nmetadata: [a]".to_owned(), "", "`metadata`"),
        ("tips", "description: Tips.".to_owned(), "assets/sample/SKILL.md", "second SKILL.md"),
        ("tips", "description: Tips.".to_owned(), ".claude-plugin/plugin.json", "plugin.json"),
    ];
    for (name, fields, extra_path, expected_message) in cases {
        let project = TestProject::from_fixture("//- sklink.toml\nlints.W130 = 'off'\n//- skill valid\nBody.");
        project.write_file(&format!("skills/{name}/SKILL.md"), format!("---\nname: {name}\n{fields}\n---\nBody.\n"));
        project.write_file(
            &format!("skills/{name}/{}", if extra_path.is_empty() { "notes.txt" } else { extra_path }),
            "{}",
        );
        let reply = run_pack(&project, &[], 1);
        let error = reply["diagnostics"].as_array().unwrap().iter().find(|it| it["code"] == "E022");
        assert!(error.is_some_and(|it| it["message"].as_str().unwrap().contains(expected_message)), "{reply}");
        assert!(!project.has_path("archives"));
        run_pack(&project, &["--exclude", name], 0);
        assert_eq!(list_indexed_names(&project), ["valid"]);
    }
}

#[test]
fn file_count_and_size_are_limited() {
    let project = TestProject::with_skills(&[("large", "Body.")]);
    (1..200).for_each(|index| project.write_file(&format!("skills/large/{index}.txt"), "x"));
    run_pack(&project, &[], 0);
    project.write_file("skills/large/200.txt", "x");
    assert_eq!(get_codes(&run_pack(&project, &[], 1)), ["E022"]);
    project.remove_path("skills/large/200.txt");
    std::fs::File::create(project.resolve_path("skills/large/1.txt")).unwrap().set_len(30_000_000).unwrap();
    assert_eq!(get_codes(&run_pack(&project, &[], 1)), ["E022"]);
}

#[test]
fn manual_only_skill_is_indexed_with_its_policy_and_uploaded_only_on_request() {
    let project = TestProject::new();
    project.write_file(
        "skills/deploy/SKILL.md",
        "---\nname: deploy\ndescription: Deploys.\ndisable-model-invocation: true\n---\nGo.\n",
    );
    assert_eq!(get_codes(&run_pack(&project, &[], 0)), ["W137"]);
    assert!(!project.has_path("archives/deploy.zip"));
    let files = read_archive(&project, "archives/discovery/deploy.zip");
    assert!(files["SKILL.md"].1.contains("disable-model-invocation: true"));
    assert!(files["agents/openai.yaml"].1.contains("allow_implicit_invocation: false"));
    run_pack(&project, &["--only", "deploy"], 0);
    assert!(!read_archive(&project, "archives/deploy.zip")["deploy/SKILL.md"].1.contains("disable-model"));
    assert_eq!(read_archive(&project, "archives/discovery/deploy.zip"), files);
}

#[test]
fn only_keeps_other_archives_and_a_full_run_prunes_stale_ones() {
    let project =
        TestProject::with_skills(&[("caller", &format_link("call: callee")), ("callee", "Old."), ("other", "Old.")]);
    run_pack(&project, &["--only", "caller"], 0);
    assert_eq!(list_indexed_names(&project), ["callee", "caller"]);
    run_pack(&project, &["--only", "other"], 0);
    assert_eq!(list_indexed_names(&project), ["callee", "caller", "other"]);
    project.write_file("archives/mine.zip", "Not sklink's.");
    project.remove_path("skills/other");
    assert_eq!(get_strings(&run_pack(&project, &[], 0)["removed"]), ["discovery/other.zip", "other.zip"]);
    assert!(project.has_path("archives/mine.zip"));
    assert_eq!(get_codes(&run_pack(&project, &["--exclude", "callee"], 0)), ["W107"]);
    assert_eq!(get_codes(&run_pack(&project, &["--only", "caler"], 1)), ["E008"]);
}

#[test]
fn foreign_files_and_sources_are_never_overwritten() {
    let project = TestProject::with_skills(&[("tea", "Brew.")]);
    project.write_file("archives/index.json", "{}");
    assert_eq!(get_codes(&run_pack(&project, &[], 1)), ["E015"]);
    assert_eq!(Vec::from_iter(project.read_files("archives").into_keys()), ["index.json"]);
    run_pack(&project, &["--force"], 0);
    for directory in ["skills", "skills/tea/archives", "."] {
        assert_eq!(get_codes(&project.run_json(&["pack", "--out", directory], 1)), ["E018"]);
    }
}

#[test]
fn pack_and_build_keep_each_others_files() {
    let project = TestProject::with_skills(&[("tea", "Brew.")]);
    for directory in ["dist", "dist/skills"] {
        project.run_json(&["pack", "--out", directory], 0);
        project.run_json(&["build"], 0);
        project.run_json(&["pack", "--out", directory, "--check"], 0);
        assert!(project.has_path("dist/skills/tea/SKILL.md"));
    }
    project.write_file("sklink.toml", "layout = 'plugin'\nplugin.name = 'kit'\n");
    assert!(get_codes(&project.run_json(&["build"], 1)).contains(&"E015"));
    assert!(project.has_path("dist/tea.zip"));
}

#[test]
fn target_selects_skills_and_branches() {
    let project = TestProject::from_fixture(
        "
        //- sklink.toml
        targets.web = { host = 'claude-ai', out = 'dist/web', exclude = ['local'] }
        targets.codex = { host = 'codex', out = 'dist/codex' }
        //- skill local
        Body.
        //- skill tea
        <!-- sklink:if web -->
        Upload.
        <!-- sklink:else -->
        Terminal.
        <!-- /sklink:if -->
        ",
    );
    for (options, expected_names, expected_text) in
        [(&[][..], &["tea"][..], "Upload."), (&["--target", "codex"], &["local", "tea"], "Terminal.")]
    {
        run_pack(&project, options, 0);
        assert_eq!(list_indexed_names(&project), expected_names);
        assert!(read_archive(&project, "archives/tea.zip")["tea/SKILL.md"].1.trim_end().ends_with(expected_text));
    }
    assert_eq!(get_codes(&run_pack(&project, &["--target", "wbe"], 1)), ["E018"]);
}

#[test]
fn link_to_a_sibling_and_a_name_in_two_plugins_are_reported() {
    let project = TestProject::with_skills(&[("tea", "See [water](../water/SKILL.md)."), ("water", "Boil.")]);
    assert_eq!(get_codes(&run_pack(&project, &[], 0)), ["W107"]);
    let project = TestProject::new();
    project.write_file("sklink.toml", "layout = 'mirror'\n");
    for plugin in ["red", "blue"] {
        project
            .write_file(&format!("{plugin}/skills/paint/SKILL.md"), crate::support::format_document("paint", plugin));
    }
    assert_eq!(get_codes(&run_pack(&project, &[], 1)), ["E005"]);
}

#[test]
fn target_of_another_host_gets_the_profile_of_the_archive() {
    let project = TestProject::from_fixture(REPORT);
    project.write_file("sklink.toml", "targets.local = { host = 'claude', out = 'dist/local' }\n");
    project.replace_text(
        "skills/report/SKILL.md",
        "\nRun",
        "\n<!-- sklink:if claude -->\nDelegate.\n<!-- /sklink:if -->\nRun",
    );
    let reply = run_pack(&project, &["--target", "local"], 0);
    assert_eq!(get_codes(&reply), ["W134"]);
    assert!(
        read_archive(&project, "archives/report.zip")["report/SKILL.md"]
            .1
            .ends_with("Delegate.\nRun scripts/run.sh.\n")
    );
    project.replace_text("skills/report/SKILL.md", "context:", "disable-model-invocation: true\ncontext:");
    let reply = run_pack(&project, &["--target", "local"], 0);
    assert_eq!(get_codes(&reply), ["W137", "W134"]);
    assert!(reply["diagnostics"][1]["message"].as_str().unwrap().starts_with("the archive lacks `context`"));
}
