//! `init`, `new`, `completions`, and the help of every command.

use crate::support::{TestProject, format_document, format_link, get_codes};

/// The settings that `init` writes, without its comments.
fn read_settings(tree: &TestProject) -> String {
    tree.read_file("sklink.toml")
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .collect::<Vec<_>>()
        .join("; ")
}

fn create_skill_tree(directories: &[&str]) -> TestProject {
    let tree = TestProject::new();
    for directory in directories {
        tree.write_file(
            &format!("{directory}/SKILL.md"),
            format_document(directory.rsplit('/').next().unwrap(), directory),
        );
    }
    tree
}

#[test]
fn init_infers_sources_and_layout() {
    for (directories, expected, expected_message) in [
        (&["skills/a"][..], "sources = [\"skills\"]", "Found 1 skill "),
        (&["a", "b"], "", "Found 2 skills"),
        (&[".claude/skills/a"], "sources = [\".claude/skills\"]", "Found 1 skill "),
        (&["skills/a", "tests/skills/b"], "sources = [\"skills\"]", "Left out 1 skill in tests/"),
        (&["skills/a", "plugins/p/skills/b"], "sources = [\"plugins\", \"skills\"]", "Found 2 skills"),
        (
            &["plugins/p/skills/a", "plugins/q/skills/a"],
            "sources = [\"plugins\"]; layout = \"mirror\"",
            "Found 2 skills",
        ),
        (
            &["skills/a", "plugins/q/skills/a"],
            "sources = [\"plugins\", \"skills\"]; layout = \"mirror\"",
            "Found 2 skills",
        ),
    ] {
        let tree = create_skill_tree(directories);
        let output = tree.run_command(&["init"]);
        assert_eq!(read_settings(&tree), expected);
        assert!(output.stderr.contains(expected_message) && output.stdout.contains("sklink drift"), "{output:?}");
        tree.run_json(&["build"], 0);
    }
}

#[test]
fn init_preserves_config_and_rejects_source_as_output() {
    let tree = create_skill_tree(&[".claude/skills/a"]);
    assert_eq!(tree.run_command(&["init", "--host", "claude"]).code, 1);
    assert!(tree.run_command(&["init", "--dry-run", "--host", "agents"]).stdout.contains("\nhosts = [\"agents\"]\n"));
    assert!(!tree.has_path("sklink.toml"));
    tree.write_file("sklink.toml", "# Mine.\n");
    assert_eq!((tree.run_command(&["init"]).code, tree.read_file("sklink.toml")), (0, "# Mine.\n".to_owned()));
}

#[test]
fn init_warns_when_installer_reads_link_blocks() {
    for (directory, config, warns) in [
        ("skills", "", true),
        ("skills", "hosts = ['claude']", true),
        ("src", "sources = 'src'", true),
        ("src", "sources = 'src'\nout = 'skills'", false),
    ] {
        let tree = TestProject::new();
        tree.write_file(&format!("{directory}/a/SKILL.md"), format_document("a", &format_link("call: a")));
        tree.write_file("sklink.toml", config);
        assert_eq!(
            tree.run_command(&["init"]).stderr.contains("would install 1 skill with uncompiled"),
            warns,
            "{directory} {config}"
        );
    }
}

#[test]
fn new_creates_valid_documents_and_escapes_arguments() {
    let tree = TestProject::new();
    assert!(tree.run_command(&["init"]).stdout.contains("sklink new"));
    assert_eq!(tree.run_command(&["new", "no", "-d", "Use when: \"x\" # y\nname: z"]).stdout, "skills/no/SKILL.md\n");
    assert_eq!(tree.run_command(&["new", "네온", "--catalog", "--axis", "a, b"]).stdout, "catalogs/네온.md\n");
    tree.run_command(&["new", "host"]);
    tree.replace_text(
        "skills/host/SKILL.md",
        "## Steps",
        &(format_link("pick: catalog\naxis: ['a, b']") + &format_link("call: no")),
    );
    assert_eq!(get_codes(&tree.run_json(&["build"], 0)), [""; 0]);
    assert!(tree.read_file("dist/skills/host/SKILL.md").contains("Use when: \"x\" # y name: z"));
}

#[test]
fn new_uses_existing_directory_and_rejects_conflicts() {
    let tree = create_skill_tree(&[".claude/skills/a"]);
    assert_eq!(tree.run_command(&["new", "b"]).stdout, ".claude/skills/b/SKILL.md\n");
    let before = tree.read_files("");
    for (args, code, cause) in [
        (&["new", "a"][..], 1, "already the name"),
        (&["new", "../My Skill"], 2, "try `my-skill`"),
        (&["new", "c", "--in", "skills"], 1, "would hide .claude/skills/a/SKILL.md"),
        (&["new", "c", "--in", ".claude/skills/a"], 1, "would not be found"),
    ] {
        let output = tree.run_command(args);
        assert!(output.code == code && output.stderr.contains(cause), "{output:?}");
        assert!(tree.read_files("") == before && !tree.has_path("skills"));
    }
}

fn list_commands(tree: &TestProject) -> Vec<String> {
    let help = tree.run_command(&["--help"]).stdout;
    let listed = help.split_once("Commands:\n").unwrap().1.lines().take_while(|line| !line.is_empty());
    let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    names.filter(|name| !matches!(*name, "" | "help")).map(str::to_owned).collect()
}

#[test]
fn every_command_has_examples_and_completions() {
    let tree = TestProject::new();
    let (script, commands) = (tree.run_command(&["completions", "fish"]).stdout, list_commands(&tree));
    assert!(commands.len() > 5);
    for command in commands {
        let help = tree.run_command(&[&command, "--help"]).stdout;
        assert!(
            help.split_once("Examples:\n").is_some_and(|(_, lines)| lines.contains(&format!("sklink {command}"))),
            "{help}"
        );
        assert!(script.contains(&format!("-a \"{command}\"")), "{command}");
    }
}

#[test]
fn log_variable_prints_span_durations_to_stderr() {
    let project = TestProject::with_skills(&[("a", "Body.")]);
    let run_with_filter = |filter| {
        let output = project.create_command(&["check", "--format", "json"]).env("SKLINK_LOG", filter).output().unwrap();
        (output.status.code(), String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
    };
    let (code, stdout, stderr) = run_with_filter("sklink=debug");
    assert_eq!((code, stdout, String::new()), run_with_filter(""));
    assert!(stderr.lines().any(|line| line.contains("run_command") && line.contains("time.busy=")), "{stderr}");
    let (code, _, stderr) = run_with_filter("sklink=loud");
    assert!(code == Some(1) && stderr.contains("SKLINK_LOG is `sklink=loud`"), "{stderr}");
}
