//! Which installer owns a path.

use sklink_project::Scope;

use crate::memory::open_fixture;

#[test]
fn find_installer_reads_lock_files_and_front_matter() {
    let fixture = r#"
        //- skills-lock.json [bom, crlf]
        {"version": 2, "skills": {"locked": {"source": "owner/kit"}}}
        //- skills/locked/SKILL.md
        //- .agents/skills/locked/SKILL.md
        //- .agents/skills/own/SKILL.md
        //- apm.lock.yaml
        dependencies:
        - repo_url: owner/kit
          deployed_files:
          - .github/skills/deployed/
          - ".github/agents/review.md"
          tags:
          - skills
        deployments:
        - kind: project-relative
          value: .claude/skills/recorded/SKILL.md
        //- .github/skills/deployed/SKILL.md
        //- .claude/skills/recorded/SKILL.md
        //- .claude/skills/fetched/SKILL.md
        ---
        name: fetched
        description: Fetched.
        metadata: {github-repo: owner/kit}
        ---
        Text.
    "#;
    let project = open_fixture(fixture, Scope::AllSkills);
    for (path, expected) in [
        (".agents/skills/locked/references/new.md", Some("npx skills")),
        (".agents/skills/own/SKILL.md", None),
        ("skills/locked/SKILL.md", None),
        (".github/skills/deployed/SKILL.md", Some("APM")),
        (".github/agents/review.md", Some("APM")),
        (".claude/skills/recorded/notes.md", Some("APM")),
        (".claude/skills/fetched/SKILL.md", Some("gh skill")),
        ("AGENTS.md", None),
    ] {
        assert_eq!(project.find_installer(path), expected, "{path}");
    }
}
