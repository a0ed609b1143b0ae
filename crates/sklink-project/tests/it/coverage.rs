//! The skills that hosts load from outside the sources.

use sklink_compiler::{Resolved, lookup_name};
use sklink_project::Scope;

use crate::memory::{list_directories, open_fixture, summarize_diagnostics};

const REPOSITORY: &str = r#"
    //- skills/source/SKILL.md
    //- .claude/skills/host/SKILL.md
    //- packages/web/.agents/skills/nested/SKILL.md
    //- .codex-plugin/plugin.json
    {"name": "kit", "skills": "./extra/"}
    //- extra/declared/SKILL.md
    //- .claude-plugin/marketplace.json
    {"metadata": {"pluginRoot": "./kits"}, "plugins": [{"source": "bare"}, {"source": "./examples/demo", "skills": ["./more"]}]}
    //- kits/bare/skills/listed/SKILL.md
    //- examples/demo/more/entry/SKILL.md
    //- .agents/plugins/marketplace.json
    {"plugins": [{"source": {"source": "local", "path": "./codex"}}]}
    //- codex/skills/local/SKILL.md
    //- tools/ops/.cursor-plugin/plugin.json
    {}
    //- tools/ops/skills/unlisted/SKILL.md
    //- plugins/plain/skills/conventional/SKILL.md
    //- docs/ja/skills/translation/SKILL.md
    //- tests/fixtures/.claude/skills/sample/SKILL.md
    //- commands/skill.md
"#;

#[test]
fn all_skills_scope_includes_what_hosts_load_and_names_the_rest() {
    let project = open_fixture(REPOSITORY, Scope::AllSkills);
    let expected = [
        ".claude/skills/host",
        "codex/skills/local",
        "examples/demo/more/entry",
        "extra/declared",
        "kits/bare/skills/listed",
        "packages/web/.agents/skills/nested",
        "plugins/plain/skills/conventional",
        "skills/source",
        "tools/ops/skills/unlisted",
    ];
    assert_eq!(list_directories(&project), expected);
    assert_eq!(project.list_omitted_skills(), ["docs/ja/skills/translation", "tests/fixtures/.claude/skills/sample"]);
}

#[test]
fn sources_scope_lists_omitted_skills() {
    let project = open_fixture(REPOSITORY, Scope::Sources);
    assert_eq!(list_directories(&project), ["skills/source"]);
    assert_eq!(project.list_omitted_skills().len(), 10);
}

#[test]
fn mirrors_are_checked_without_name_conflict() {
    for (source, mirror) in [
        ("skills/tea", ".claude/skills/tea"),
        ("skills/tea", "plugins/kit/skills/tea"),
        ("team/tea", ".claude/skills/tea"),
        (".agents/skills/tea", ".claude/skills/tea"),
    ] {
        let fixture = format!("//- {source}/SKILL.md\n//- {mirror}/SKILL.md\nSee [notes](notes.md).");
        let project = open_fixture(&fixture, Scope::AllSkills);
        assert_eq!(summarize_diagnostics(&project), [format!("W104 {mirror}/SKILL.md:6")]);
        let Resolved::One(resolved) = lookup_name(project.db(), "tea", None) else { panic!("{mirror} is ambiguous") };
        assert_eq!(resolved.get_directory(project.db()), source);
        assert_eq!(open_fixture(&fixture, Scope::Sources).list_omitted_skills(), [mirror]);
    }
}

#[test]
fn host_only_skills_conflict_only_within_one_directory() {
    let skill =
        |path: &str| format!("//- {path}/SKILL.md\n---\nname: setup\ndescription: Sets up {path}.\n---\n{path}\n");
    let count_conflicts = |first: &str, second: &str| {
        let project =
            open_fixture(&format!("//- skill tea\nBrew.\n{}{}", skill(first), skill(second)), Scope::AllSkills);
        summarize_diagnostics(&project).iter().filter(|summary| summary.starts_with("E005")).count()
    };
    assert_eq!(count_conflicts("plugins/a/skills/setup", "plugins/b/skills/setup"), 0);
    assert_eq!(count_conflicts(".claude/skills/setup", "web/.claude/skills/setup"), 0);
    assert_eq!(count_conflicts(".claude/skills/setup", ".claude/skills/other"), 2);
}

#[test]
fn source_cannot_link_to_host_only_skill() {
    let fixture = "//- skill user\n```link\ninclude: rules\n```\n//- .claude/skills/rules/SKILL.md";
    for scope in [Scope::Sources, Scope::AllSkills] {
        let diagnostics = summarize_diagnostics(&open_fixture(fixture, scope));
        assert!(
            matches!(&diagnostics[..], [only] if only.starts_with("E008 skills/user")),
            "{scope:?}: {diagnostics:?}"
        );
    }
}

#[test]
fn check_reports_invalid_manifests_and_their_missing_paths() {
    let project = open_fixture(
        r#"
        //- skill tea
        Brew.
        //- .claude-plugin/marketplace.json
        {"plugins": [
          {"source": "./", "skills": ["./skills/tea", "./skills/renamed"]},
          {"source": "./deleted", "skills": ["./skills/one", "./skills/two"]},
          {"source": "./dist", "skills": ["./skills/tea"]},
          {"source": {"source": "github", "repo": "owner/kit", "path": "remote"}}
        ]}
        //- .codex-plugin/plugin.json
        {"mcpServers": "./.mcp.json", "agents": "./agents/*.md"}
        //- .cursor-plugin/plugin.json
        {
          "name": "kit",
        }
        "#,
        Scope::AllSkills,
    );
    let expected = [
        "W104 .claude-plugin/marketplace.json:2",
        "W104 .claude-plugin/marketplace.json:3",
        "W104 .codex-plugin/plugin.json:1",
        "W101 .cursor-plugin/plugin.json:3",
    ];
    assert_eq!(summarize_diagnostics(&project), expected);
}
