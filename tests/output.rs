//! A build preserves the files that users and other installers put in an output directory.

use crate::support::{TestProject, format_document, format_link, get_codes, get_strings};

const ONE: &str = "dist/skills/one/SKILL.md";
const MANIFEST: &str = "dist/skills/.sklink-manifest.json";

fn create_built_tree() -> TestProject {
    let tree = TestProject::with_skills(&[("one", "First."), ("two", "Second.")]);
    assert_eq!(get_strings(&tree.run_json(&["build"], 0)["written"]), ["one/SKILL.md", "two/SKILL.md"]);
    tree
}

#[test]
fn build_prunes_only_owned_files() {
    let tree = create_built_tree();
    tree.write_file("dist/skills/foreign/SKILL.md", "Installed by hand.");
    tree.write_file("dist/skills/two/notes.txt", "Mine.");
    tree.remove_path("skills/two");
    assert_eq!(get_strings(&tree.run_json(&["build"], 0)["removed"]), ["two/SKILL.md"]);
    assert!(tree.has_path("dist/skills/foreign/SKILL.md") && tree.has_path("dist/skills/two/notes.txt"));
    tree.remove_path("skills/one");
    tree.run_json(&["build"], 0);
    assert!(!tree.has_path("dist/skills/one"));
}

#[test]
fn build_preserves_manually_edited_output() {
    let tree = create_built_tree();
    tree.replace_text(ONE, "First.", "Edited");
    assert_eq!(get_codes(&tree.run_json(&["build"], 1)), ["E015"]);
    tree.replace_text("skills/one/SKILL.md", "First.", "Changed.");
    assert_eq!(get_codes(&tree.run_json(&["build"], 1)), ["E015"]);
    tree.remove_path("skills/one");
    assert_eq!(get_codes(&tree.run_json(&["build"], 1)), ["E015"]);
    assert!(tree.read_file(ONE).contains("Edited"));
    tree.write_skill("one", "Back.");
    tree.run_json(&["build", "--force"], 0);
    assert!(tree.read_file(ONE).contains("Back."));
}

#[test]
fn conflict_blocks_only_its_own_skill() {
    let tree = TestProject::with_skills(&[("one", "First."), ("two", "Second.")]);
    tree.write_file("skills/one/notes.txt", "Source.");
    tree.write_file("dist/skills/one/notes.txt", "Someone else's.");
    assert_eq!(get_strings(&tree.run_json(&["build"], 1)["written"]), ["two/SKILL.md"]);
    assert_eq!(tree.read_file("dist/skills/one/notes.txt"), "Someone else's.");
}

#[test]
fn build_restores_deleted_output() {
    let tree = create_built_tree();
    let before = tree.read_files("dist");
    for deleted_path in [ONE, "dist/skills/two", MANIFEST, "dist"] {
        tree.remove_path(deleted_path);
        tree.run_json(&["build"], 0);
        assert_eq!(tree.read_files("dist"), before, "{deleted_path}");
    }
}

#[test]
fn build_replaces_file_with_directory_and_back() {
    let tree = create_built_tree();
    for (removed, new) in [(None, "data"), (Some("data"), "data/inner/a.txt"), (Some("data"), "data")] {
        removed.iter().for_each(|removed| tree.remove_path(&format!("skills/one/{removed}")));
        tree.write_file(&format!("skills/one/{new}"), new);
        tree.run_json(&["build"], 0);
        assert_eq!(tree.read_files("dist/skills/one"), tree.read_files("skills/one"));
    }
}

#[test]
fn broken_skill_keeps_previous_output() {
    let tree = create_built_tree();
    tree.write_file("skills/directory/SKILL.md", format_document("named", "Good."));
    tree.run_json(&["build"], 0);
    tree.write_file("skills/directory/SKILL.md", "---\nname: [\n");
    tree.write_skill("one", &format_link("include: absent"));
    tree.write_skill("two", "Newer.");
    tree.run_json(&["build"], 1);
    assert!(tree.read_file("dist/skills/named/SKILL.md").contains("Good."));
    assert!(tree.read_file(ONE).contains("First."));
    assert!(tree.read_file("dist/skills/two/SKILL.md").contains("Newer."));
}

#[cfg(unix)]
#[test]
fn build_rejects_output_overlapping_source() {
    let tree = create_built_tree();
    tree.create_symlink("alias", "skills");
    tree.write_file("library/three/SKILL.md", format_document("three", "Third."));
    tree.create_symlink("skills/three", "../library/three");
    let before = tree.read_files("..");
    for out in ["skills", "alias", "alias/new", "skills/one/out", ".", "..", "library", "dist/../skills", "catalogs"] {
        assert_eq!(get_codes(&tree.run_json(&["build", "--force", "--out", out], 1)), ["E018"], "{out}");
    }
    let mut after = tree.read_files("..");
    after.retain(|path, _| !path.contains(".sklink/"));
    assert!(after.iter().all(|(path, bytes)| before.get(path) == Some(bytes)));
}

#[cfg(unix)]
#[test]
fn build_does_not_write_through_symlinks() {
    let tree = TestProject::with_skills(&[("one", &format_link("include: two")), ("two", "Second.")]);
    tree.create_symlink(".claude/skills/one", "../../skills/one");
    let sources = tree.read_files("skills");
    assert_eq!(get_codes(&tree.run_json(&["build", "--host", "claude"], 1)), ["E015"]);
    tree.run_json(&["build", "--host", "claude", "--force"], 0);
    assert_eq!(tree.read_files("skills"), sources);
    assert!(tree.read_file(".claude/skills/one/SKILL.md").contains("Second."));
}

#[test]
fn two_projects_share_an_output() {
    let tree = create_built_tree();
    tree.write_file("../other/skills/three/SKILL.md", format_document("three", "Third."));
    let other = tree.resolve_path("../other");
    let in_other = ["build", "-C", other.to_str().unwrap(), "--out", "../project/dist/skills"];
    tree.run_json(&in_other, 0);
    assert!(get_strings(&tree.run_json(&["build"], 0)["removed"]).is_empty());
    tree.write_file("../other/skills/one/SKILL.md", format_document("one", "Theirs."));
    assert_eq!(get_codes(&tree.run_json(&in_other, 1)), ["E015"]);
    assert!(tree.read_file(ONE).contains("First.") && tree.has_path("dist/skills/three/SKILL.md"));
}

#[test]
fn check_writes_nothing_and_accepts_crlf_checkout() {
    let tree = TestProject::with_skills(&[("one", "First."), ("two", &format_link("include: one"))]);
    assert_eq!(get_codes(&tree.run_json(&["build", "--check"], 1)), ["E017", "E017"]);
    assert!(!tree.has_path("dist") && !tree.has_path(".sklink"));
    tree.run_json(&["build"], 0);
    // With `core.autocrlf`, git converts sources and outputs alike.
    for (directory, exit_code) in [("dist", 1), ("skills", 0)] {
        for (path, bytes) in tree.read_files(directory) {
            tree.write_file(&format!("{directory}/{path}"), String::from_utf8(bytes).unwrap().replace('\n', "\r\n"));
        }
        tree.run_json(&["build", "--check"], exit_code);
    }
    tree.replace_text("skills/one/SKILL.md", "First.", "Changed.");
    assert_eq!(get_codes(&tree.run_json(&["build", "--check"], 1)), ["E017", "E017"]);
    tree.run_json(&["build"], 0);
}

/// Users commit manifests, so these bytes must open in every later release.
#[test]
fn build_reads_manifest_version_1() {
    let tree = TestProject::with_skills(&[("one", "First.")]);
    tree.write_file("dist/skills/old/notes.txt", "");
    let entry = r#"{"source": "skills/old", "files": {"notes.txt": "2d06800538d394c2"}}"#;
    tree.write_file(MANIFEST, format!(r#"{{"version": 1, "projects": {{"../..": {{"old": {entry}}}}}}}"#));
    assert_eq!(get_strings(&tree.run_json(&["build"], 0)["removed"]), ["old/notes.txt"]);
}

#[test]
fn invalid_manifest_removes_no_files() {
    let tree = create_built_tree();
    tree.write_file("dist/precious.txt", "");
    let escaping_manifest =
        r#"{"version":1,"projects":{"../..":{"..":{"source":"x","files":{"precious.txt":"2d06800538d394c2"}}}}}"#;
    for manifest in [escaping_manifest, "<<<<<<< HEAD", r#"{"version": 2}"#] {
        tree.write_file(MANIFEST, manifest);
        assert_eq!(get_codes(&tree.run_json(&["build"], 1)), ["E015"], "{manifest}");
        assert!(tree.has_path("dist/precious.txt"));
    }
    assert_eq!(get_codes(&tree.run_json(&["build", "--force"], 1)), ["E015"], "a newer manifest is never replaced");
}

#[test]
fn only_option_builds_callees_and_prunes_nothing() {
    let tree = create_built_tree();
    tree.remove_path("skills/two");
    tree.write_skill("aa", &(format_link("call: bb") + &format_link("include: cc")));
    tree.write_skill("bb", &format_link("call: aa"));
    tree.write_skill("cc", "Included.");
    assert_eq!(get_strings(&tree.run_json(&["build", "--only", "aa"], 0)["written"]), ["aa/SKILL.md", "bb/SKILL.md"]);
    assert!(tree.has_path("dist/skills/two/SKILL.md"));
    assert_eq!(get_codes(&tree.run_json(&["build", "--only", "absent"], 1)), ["E008"]);
}

#[test]
fn hosts_and_out_select_output_directories() {
    let tree = TestProject::with_skills(&[("one", "First.")]);
    tree.write_file("sklink.toml", "hosts = [\"agents\"]\nout = \"built\"\n");
    tree.run_json(&["build"], 0);
    assert!(
        tree.has_path(".agents/skills/one/SKILL.md") && tree.has_path("built/one/SKILL.md") && !tree.has_path("dist")
    );
    tree.write_skill("one", "Changed.");
    tree.run_json(&["build", "--host", "claude"], 0);
    assert!(
        tree.read_file(".claude/skills/one/SKILL.md").contains("Changed.")
            && tree.read_file("built/one/SKILL.md").contains("First.")
    );
    tree.run_json(&["build"], 0);
    assert_eq!(tree.read_files("built/one"), tree.read_files(".claude/skills/one"));
}

#[test]
fn mirror_layout_preserves_paths_and_plugin_files() {
    let tree = TestProject::new();
    tree.write_file("sklink.toml", "layout = \"mirror\"\n");
    tree.write_file(".claude-plugin/marketplace.json", "{}");
    tree.write_file("notes.txt", "Part of no plugin.");
    for plugin in ["red", "blue"] {
        tree.write_file(&format!("plugins/{plugin}/.claude-plugin/plugin.json"), format!(r#"{{"name": "{plugin}"}}"#));
        tree.write_file(&format!("plugins/{plugin}/agents/helper.md"), plugin);
        tree.write_file(
            &format!("plugins/{plugin}/skills/rules/SKILL.md"),
            format_document("rules", &format!("Be {plugin}.")),
        );
        tree.write_file(
            &format!("plugins/{plugin}/skills/paint/SKILL.md"),
            format_document("paint", &format_link("include: rules")),
        );
    }
    tree.run_json(&["build"], 0);
    assert!(tree.read_file("dist/plugins/red/skills/paint/SKILL.md").contains("Be red."));
    assert!(tree.read_file("dist/plugins/blue/skills/paint/SKILL.md").contains("Be blue."));
    assert!(tree.has_path("dist/.claude-plugin/marketplace.json") && !tree.has_path("dist/notes.txt"));
    tree.remove_path("plugins/red");
    tree.write_file("plugins/blue/agents/helper.md", "Newer.");
    assert_eq!(get_strings(&tree.run_json(&["build"], 0)["written"]), ["plugins/blue/agents/helper.md"]);
    assert!(!tree.has_path("dist/plugins/red"));
}

#[test]
fn check_accepts_committed_output_in_clone() {
    let tree = create_built_tree();
    tree.commit_all("Build");
    tree.run_git(&["clone", "-q", ".", "../clone"]);
    tree.run_json(&["build", "--check", "-C", tree.resolve_path("../clone").to_str().unwrap()], 0);
    assert_eq!(tree.run_git(&["ls-files", ".sklink"]), "");
}

#[cfg(unix)]
#[test]
fn build_reports_that_it_waits_for_lock() {
    use std::io::BufRead;
    use std::process::Stdio;

    let tree = create_built_tree();
    for args in [&["build"][..], &["build", "--check"]] {
        let lock = std::fs::File::open(tree.resolve_path("dist/skills")).unwrap();
        lock.lock().unwrap();
        let mut build = tree.create_command(args).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let message = std::io::BufReader::new(build.stderr.take().unwrap()).lines().next().unwrap().unwrap();
        assert_eq!(message, "Waiting for another process to release the lock on dist/skills");
        lock.unlock().unwrap();
        assert!(build.wait().unwrap().success());
    }
}

#[test]
fn no_skills_error_names_searched_directory() {
    let tree = TestProject::new();
    let reply = tree.run_json(&["build"], 1);
    assert_eq!(get_codes(&reply), ["E019"]);
    assert!(reply["diagnostics"][0]["message"].as_str().unwrap().ends_with("project"), "{reply}");
}

#[cfg(unix)]
#[test]
fn write_error_names_failed_file() {
    let tree = create_built_tree();
    tree.write_skill("new", "New.");
    for skill in ["new", "one"] {
        tree.write_file(&format!("skills/{skill}/assets/large.bin"), vec![7; 100_000]);
    }
    // A file size limit fails the write, as a full disk does.
    let script = r#"trap "" XFSZ; ulimit -f 16; exec "$0" build --format json"#;
    let mut shell = tree.create_isolated_command("sh");
    let output =
        shell.args(["-c", script, env!("CARGO_BIN_EXE_sklink")]).current_dir(tree.get_root()).output().unwrap();
    let reply: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let paths: Vec<_> = reply["diagnostics"].as_array().unwrap().iter().map(|diagnostic| &diagnostic["path"]).collect();
    assert_eq!(get_codes(&reply), ["E016", "E016"]);
    assert_eq!(paths, ["dist/skills/new/assets/large.bin", "dist/skills/one/assets/large.bin"]);
}
