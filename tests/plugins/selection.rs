//! A plugin's output has the plugin, and not the repository around it.

use super::{get_messages, list_files};
use crate::support::{TestProject, get_codes, get_strings};

const REPOSITORY: &str = r#"
    //- sklink.toml
    layout = "mirror"
    //- .claude-plugin/plugin.json
    {"name": "kit", "agents": ["./team/reviewer.md"], "icon": "./art/logo.png"}
    //- team/reviewer.md
    Follow [the guide](../docs/style%20guide.md).
    //- docs/style guide.md
    See [terms](terms.md).
    //- docs/terms.md
    //- docs/roadmap.md
    //- art/logo.png
    //- art/demo.gif
    //- README.md
    See the [roadmap](docs/roadmap.md).
    //- LICENSE
    //- CLAUDE.md
    //- commands/go.md
    //- hooks/hooks.json
    {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "python3 \"$CLAUDE_PLUGIN_ROOT\"/scripts/stop.py"}]}]}}
    //- scripts/stop.py
    from kit.rules import check
    DATA = ROOT / "data" / "words.txt"
    //- scripts/release.sh
    cp "$ROOT/website/index.html" .
    //- scripts/tests/test_stop.py
    //- src/kit/rules.py
    //- src/other/main.py
    //- data/words.txt
    //- data/corpus.txt
    //- pyproject.toml
    //- .mcp.json
    {"mcpServers": {"kit": {"command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/server/main.js"]}}}
    //- server/main.js
    import { start } from "../lib/start";
    //- lib/start.js
    //- lib/unused.js
    //- package.json
    //- skill tea
    Fill in `${CLAUDE_PLUGIN_ROOT}/templates/<kind>.txt`, and update CLAUDE.md.
    //- templates/green.txt
    //- website/index.html
    //- tests/fixtures/sample/.claude-plugin/plugin.json
    {"name": "sample"}
"#;

#[test]
fn output_has_the_components_and_what_they_refer_to() {
    let project = TestProject::from_fixture(REPOSITORY);
    let expected_files = [
        ".claude-plugin/plugin.json",
        ".mcp.json",
        "LICENSE",
        "README.md",
        "art/logo.png",
        "commands/go.md",
        "data/words.txt",
        "docs/style guide.md",
        "docs/terms.md",
        "hooks/hooks.json",
        "lib/start.js",
        "package.json",
        "pyproject.toml",
        "scripts/release.sh",
        "scripts/stop.py",
        "server/main.js",
        "skills/tea/SKILL.md",
        "src/kit/rules.py",
        "team/reviewer.md",
        "templates/green.txt",
    ];
    let expected_omissions = [
        "CLAUDE.md",
        "art/demo.gif",
        "data/corpus.txt",
        "docs/roadmap.md",
        "lib/unused.js",
        "scripts/tests/",
        "src/other/",
        "tests/",
        "website/",
    ];
    // The second build takes the list from its record.
    for _ in 0..2 {
        let reply = project.run_json(&["build"], 0);
        assert_eq!(list_files(&project, "dist"), expected_files);
        assert_eq!(get_strings(&reply["omitted"]["dist"]), expected_omissions);
    }
    let stderr = project.run_command(&["build"]).stderr;
    assert!(stderr.contains("tests/") && stderr.contains("`include`"), "{stderr}");
}

#[test]
fn edited_reference_changes_the_selection() {
    let project = TestProject::from_fixture(REPOSITORY);
    project.run_json(&["build"], 0);
    project.replace_text("skills/tea/SKILL.md", "templates/<kind>.txt", "data/corpus.txt");
    let reply = project.run_json(&["build"], 0);
    assert_eq!(get_strings(&reply["written"]), ["data/corpus.txt", "skills/tea/SKILL.md"]);
    assert_eq!(get_strings(&reply["removed"]), ["templates/green.txt"]);
    project.replace_text("server/main.js", "lib/start", "lib/unused");
    assert_eq!(get_strings(&project.run_json(&["build"], 0)["removed"]), ["lib/start.js"]);
    project.write_file("art/logo.png", "New.");
    assert_eq!(get_strings(&project.run_json(&["build"], 0)["written"]), ["art/logo.png"]);
    project.remove_path("dist/LICENSE");
    assert_eq!(get_strings(&project.run_json(&["build"], 0)["written"]), ["LICENSE"]);
    project.run_json(&["build", "--check"], 0);
}

#[test]
fn include_exclude_and_files_adjust_the_selection() {
    let project = TestProject::from_fixture(REPOSITORY);
    let configure = |table: &str| project.write_file("sklink.toml", format!("layout = 'mirror'\n[plugin]\n{table}\n"));
    configure(
        "include = ['./website', '*.gif']\nexclude = ['release.sh']\nfiles = { 'README.md' = 'docs/roadmap.md', more = 'src/other' }",
    );
    project.write_file("docs/roadmap.md", "Plans.");
    project.run_json(&["build"], 0);
    assert!(
        ["website/index.html", "art/demo.gif", "more/main.py"]
            .iter()
            .all(|path| project.has_path(&format!("dist/{path}")))
    );
    assert!(!project.has_path("dist/scripts/release.sh"));
    assert_eq!(project.read_file("dist/README.md"), "Plans.");
    configure("include = ['*']");
    assert_eq!(project.run_json(&["build"], 0).get("omitted"), None);

    project.write_file(".env", "TOKEN=1");
    let before = project.read_files("dist");
    for table in [
        "include = ['webiste']",
        "files = { a = '.env' }",
        "files = { a = '../outside' }",
        "files = { '../a' = 'LICENSE' }",
        "files = { '/a' = 'LICENSE' }",
        "files = { '.git/config' = 'LICENSE' }",
        "files = { 'skills/tea/LICENSE' = 'LICENSE' }",
        "files = { hooks = 'LICENSE' }",
    ] {
        configure(table);
        let reply = project.run_json(&["build"], 1);
        let error = reply["diagnostics"].as_array().unwrap().iter().find(|it| it["code"] == "E018").expect(table);
        assert_eq!(error["start_line"], 3, "{table}");
        assert_eq!(project.read_files("dist"), before, "{table}");
    }
}

#[test]
fn hook_script_that_git_ignores_is_reported() {
    let project = TestProject::from_fixture(REPOSITORY);
    assert!(get_codes(&project.run_json(&["build"], 0)).is_empty());
    project.write_file(".gitignore", "server/\n");
    let reply = project.run_json(&["build"], 0);
    assert_eq!(get_messages(&reply, "W104"), ["the plugin runs `server/main.js`, which is not among its files"]);
}

#[test]
fn mirror_without_a_target_keeps_the_manifest_of_every_host() {
    let agent_plugin = r#"{"$schema": "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json", "name": "kit"}"#;
    for (path, text, expected_count) in [
        (".codex-plugin/plugin.json", r#"{"name": "kit"}"#, 3),
        (".cursor-plugin/plugin.json", r#"{"name": "kit"}"#, 3),
        (".github/plugin/plugin.json", r#"{"name": "kit"}"#, 3),
        ("gemini-extension.json", r#"{"name": "kit"}"#, 3),
        ("plugin.json", agent_plugin, 3),
        ("plugin.json", r#"{"name": "an-editor-plugin"}"#, 1),
        (".agents/plugins/marketplace.json", r#"{"plugins": []}"#, 2),
    ] {
        let fixture =
            format!("//- sklink.toml\nlayout = 'mirror'\n//- skill tea\nBrew.\n//- mcp.json\n{{}}\n//- {path}\n{text}");
        let project = TestProject::from_fixture(&fixture);
        project.run_json(&["build"], 0);
        let files = list_files(&project, "dist");
        assert_eq!((files.len(), files.contains(&path.to_owned())), (expected_count, expected_count > 1), "{text}");
    }
}

#[test]
fn skill_at_the_root_of_a_mirror_keeps_its_output() {
    let project = TestProject::from_fixture("//- sklink.toml\nlayout = 'mirror'");
    project.write_file("SKILL.md", crate::support::format_document("tea", "Brew."));
    project.run_json(&["build"], 0);
    let reply = project.run_json(&["build"], 0);
    assert!(get_strings(&reply["written"]).is_empty() && get_strings(&reply["removed"]).is_empty());
    assert_eq!(list_files(&project, "dist"), ["SKILL.md"]);
}
