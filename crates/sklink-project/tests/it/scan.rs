//! The configuration, the scan and changes.

use camino::Utf8Path;
use sklink_compiler::get_name;
use sklink_fixture::format_document;
use sklink_project::{Changes, Project, Scope};

use crate::memory::{ROOT, create_file_system, list_directories, open_fixture, open_project, summarize_diagnostics};

fn list_resources(project: &Project) -> Vec<&str> {
    let resources = project.db().documents().iter().flat_map(|document| document.resources(project.db()));
    resources.map(|resource| resource.name.as_str()).collect()
}

#[test]
fn scan_applies_config_and_ignore_files() {
    let project = open_fixture(
        "
        //- sklink.toml
        sources = ['team', '../common']
        exclude = ['team/old']
        //- .gitignore
        *.log
        //- team/one/SKILL.md
        //- team/one/debug.log
        //- team/one/notes.txt
        //- team/old/SKILL.md
        //- ../common/two/SKILL.md",
        Scope::Sources,
    );
    assert_eq!(list_directories(&project), ["../common/two", "team/one"]);
    assert_eq!(list_resources(&project), ["notes.txt"]);
}

#[test]
fn apply_changes_follows_edits_creations_and_deletions() {
    let file_system = create_file_system("//- skill one\nFirst.\n//- skill two\nSee [notes](notes.md).");
    let mut project = open_project(file_system.clone(), Scope::AllSkills);
    assert_eq!(summarize_diagnostics(&project), ["W104 skills/two/SKILL.md:6"]);

    let root = Utf8Path::new(ROOT);
    file_system.write_file(&root.join("skills/two/notes.md"), "Notes.");
    file_system.write_file(&root.join(".claude/skills/three/SKILL.md"), format_document("three", "Third."));
    file_system.remove_path(&root.join("skills/one"));
    for path in ["skills/two/notes.md", ".claude", "skills/one"] {
        project.apply_changes(&Changes::from_paths([path])).unwrap();
    }
    assert_eq!(list_directories(&project), [".claude/skills/three", "skills/two"]);
    assert_eq!(summarize_diagnostics(&project), [""; 0]);

    file_system.write_file(&root.join(".claude/skills/three/SKILL.md"), format_document("renamed", "Third."));
    project.apply_changes(&Changes::from_paths([".claude/skills/three/SKILL.md"])).unwrap();
    let document = project.db().documents()[0];
    assert_eq!((get_name(project.db(), document), document.is_host_only(project.db())), ("renamed", true));
}

#[test]
fn scan_excludes_caches_environments_and_nested_worktrees() {
    let project = open_fixture(
        "
        //- one/SKILL.md
        //- one/scripts/run.py
        //- one/scripts/__pycache__/run.cpython-314.pyc
        //- one/.pytest_cache/README.md
        //- one/env/pyvenv.cfg
        //- one/env/bin/python
        //- one/helper/target/CACHEDIR.TAG
        //- one/helper/target/debug/helper
        //- .venv/pyvenv.cfg
        //- .venv/share/vendored/SKILL.md
        //- conda/conda-meta/history
        //- conda/share/vendored/SKILL.md
        //- lib/site-packages/package/.agents/skills/vendored/SKILL.md
        //- .claude/worktrees/feature/.git
        gitdir: /in-memory/project/.git/worktrees/feature
        //- .claude/worktrees/feature/one/SKILL.md
        //- vendor/.git
        gitdir: ../.git/modules/vendor
        //- vendor/two/SKILL.md",
        Scope::Sources,
    );
    assert_eq!(list_directories(&project), ["one", "vendor/two"]);
    assert_eq!(list_resources(&project), ["scripts/run.py"]);
}

#[test]
fn scan_handles_deep_directories() {
    let path = format!("{}notes.txt", "d/".repeat(900));
    let project = open_fixture(&format!("//- skill deep\nText.\n//- skills/deep/{path}"), Scope::AllSkills);
    assert_eq!(list_resources(&project), [path]);
}

#[test]
fn check_reports_each_referenced_ignored_path() {
    for (ignored, referrer, text) in [
        ("assets/times.csv", "guide.md", "Read [the table](assets/times.csv)."),
        ("assets/times.csv", "guide.md", "Read `assets/times.csv`."),
        ("assets/times.csv", "guide.md", "Run `cat ${CLAUDE_SKILL_DIR}/assets/times.csv`."),
        ("assets/times.csv", "scripts/run.sh", "cat \"$DIR/../assets/times.csv\""),
        ("scripts/times.csv", "scripts/run.py", "open(HERE / 'times.csv')"),
        ("scripts/lib/clock.sh", "scripts/run.sh", ". \"$(dirname \"$0\")/lib/clock.sh\""),
        ("scripts/lib/clock.py", "scripts/run.py", "from lib.clock import tick"),
        ("scripts/lib/clock.js", "scripts/run.js", "const clock = require('./lib/clock');"),
        ("scripts/local.py", "scripts/run.py", "import local"),
    ] {
        let create_fixture = |text: &str| {
            format!(
                "//- .gitignore\n*.csv\nlib/\nlocal.py\n//- skill tea\nBrew.\n\
                 //- skills/tea/{ignored}\n//- skills/tea/{referrer}\n{text}"
            )
        };
        let diagnostics = summarize_diagnostics(&open_fixture(&create_fixture(text), Scope::Sources));
        assert_eq!(diagnostics, [format!("W131 skills/tea/{referrer}:1")], "{text}");
        let unrelated = create_fixture("The local lib is in /usr/lib/clock.sh, and not in other.csv.");
        assert_eq!(summarize_diagnostics(&open_fixture(&unrelated, Scope::Sources)), [""; 0], "{ignored}");
    }
}

#[test]
fn every_manifest_format_defines_a_plugin() {
    let agent_plugin = r#"{"$schema": "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json", "name": "kit"}"#;
    for (path, text, is_plugin) in [
        (".codex-plugin/plugin.json", r#"{"name": "kit"}"#, true),
        (".cursor-plugin/plugin.json", r#"{"name": "kit"}"#, true),
        (".github/plugin/plugin.json", r#"{"name": "kit"}"#, true),
        ("gemini-extension.json", r#"{"name": "kit"}"#, true),
        ("plugin.json", agent_plugin, true),
        ("plugin.json", r#"{"name": "an-editor-plugin"}"#, false),
        (".agents/plugins/marketplace.json", r#"{"plugins": []}"#, false),
    ] {
        let fixture =
            format!("//- sklink.toml\nlayout = 'mirror'\n//- skill tea\nBrew.\n//- mcp.json\n{{}}\n//- {path}\n{text}");
        let project = open_fixture(&fixture, Scope::Sources);
        let plugin = project.db().documents()[0].plugin(project.db());
        assert_eq!(
            plugin.map(|plugin| (&*plugin.name, plugin.is_agent_plugin)),
            is_plugin.then_some(("kit", text == agent_plugin))
        );
    }
}

#[test]
fn check_reports_referenced_plugin_files_that_git_ignores() {
    let project = open_fixture(
        "
        //- sklink.toml
        layout = 'mirror'
        //- .gitignore
        lib/
        //- .claude-plugin/plugin.json
        {}
        //- lib/clock.sh
        //- lib/units.md
        //- shared/rules.md
        //- skill tea
        Read [the rules](../../shared/rules.md).
        Run `${CLAUDE_PLUGIN_ROOT}/lib/clock.sh`.
        Read [the units](../../lib/units.md).",
        Scope::Sources,
    );
    assert_eq!(summarize_diagnostics(&project), ["W131 skills/tea/SKILL.md:7", "W131 skills/tea/SKILL.md:8"]);
}

#[test]
fn scan_excludes_backups_bytecode_and_version_control_data() {
    let excluded = ["#SKILL.md#", "SKILL.md.orig", "run.sh.rej", "a.md:Zone.Identifier", "a.pyc", ".coverage", ".hg/x"];
    let files = excluded.iter().chain(&["#1.md", "input.orig"]).map(|name| format!("//- one/{name}\n"));
    let fixture = format!("//- one/SKILL.md\n//- .yarn/unplugged/two/SKILL.md\n{}", files.collect::<String>());
    let project = open_fixture(&fixture, Scope::Sources);
    assert_eq!(list_directories(&project), ["one"]);
    assert_eq!(list_resources(&project), ["#1.md", "input.orig"]);
}
