//! Changes to each kind of input, after which a running `watch`, `serve` or `lsp` must equal a fresh run.

use std::fs::File;
use std::io::Write;
use std::time::Duration;

use crate::support::{TestProject, format_document, format_link};

/// A skill that is valid only if `rules` has `references/rule.md` with a section `Expected`.
pub(crate) const DEPENDENT: &str = "skills/dependent/SKILL.md";
/// The text of that section.
pub(crate) const EXPECTED_TEXT: &str = "Steep for three minutes.";

pub(crate) trait RunningProcess {
    /// Waits until the process has read `marker` in the skill `barrier`.
    fn wait_for_marker(&mut self, marker: &str);

    /// Waits until the process has linked [`DEPENDENT`].
    fn wait_for_dependent(&mut self);
}

/// Shell functions for the scenarios. They take the path of a file or of a skill's directory.
const PRELUDE: &str = r#"
set -e
write() { mkdir -p "$(dirname "$1")"; printf '%b\n' "$2" > "$1"; }
write_old() { write "$1" '## Old\n\nText.'; }
write_expected() { write "$1" '## Expected\n\n'"$EXPECTED_TEXT"; }
write_rules() { write "$1/SKILL.md" '---\nname: rules\ndescription: Has rules. Use when asked.\n---\n\nRead [it](references/rule.md).'; }
references=skills/rules/references
rule=$references/rule.md
"#;

/// The name of a scenario, the script that runs before the process starts, and the one that makes `DEPENDENT` valid.
pub(crate) type Scenario = (&'static str, &'static str, &'static str);

pub(crate) const GIT_SCENARIOS: &[Scenario] = &[
    ("index", "git init -q; write .gitignore rule.md; write_expected $rule", "git add -f $rule"),
    ("new repository", "write .gitignore rule.md; write_expected $rule", "git init -q; git add -f $rule"),
    (
        "index of a worktree",
        "git init -q ../main; git -C ../main -c user.name=test -c user.email=test@example.org commit -q --allow-empty -m Start
         git -C ../main worktree add -q ../other; mv ../other/.git .; git worktree repair 2>/dev/null
         write .gitignore rule.md; write_expected $rule",
        "git add -f $rule",
    ),
    ("root ignore file", "write .gitignore rule.md; write_expected $rule", "rm .gitignore"),
    ("nested ignore file", "write $references/.gitignore rule.md; write_expected $rule", "write $references/.gitignore other"),
    ("ignore file above the root", "git init -q ..; write ../.gitignore rule.md; write_expected $rule", "write ../.gitignore other"),
    ("info/exclude", "git init -q; write .git/info/exclude rule.md; write_expected $rule", "write .git/info/exclude other"),
    (
        "global ignore file",
        "git init -q; write ~/.config/git/ignore rule.md; write_expected $rule",
        "write ~/.config/git/ignore other",
    ),
    (
        "git configuration",
        "git init -q; write ~/ignored rule.md; git config core.excludesFile ~/ignored; write_expected $rule",
        "git config --unset core.excludesFile",
    ),
];

pub(crate) const SYMLINK_SCENARIOS: &[Scenario] = &[
    (
        "intermediate directory symlink",
        "write_old common/v1/a.md; write_expected common/v2/a.md; ln -s v1 common/current
         mkdir $references; ln -s ../../../common/current/a.md $rule",
        "ln -sfn v2 common/current",
    ),
    (
        "second hop",
        "write_old old/a.md; write_expected new/a.md; mkdir hop $references; ln -s ../old/a.md hop/a.md; ln -s ../../../hop/a.md $rule",
        "ln -sfn ../new/a.md hop/a.md",
    ),
    ("dangling symlink", "mkdir $references; ln -s ../../../common/deep/a.md $rule", "write_expected common/deep/a.md"),
    (
        "empty target directory",
        "mkdir -p common/lib; ln -s ../../common/lib $references",
        "write_expected common/lib/rule.md",
    ),
    (
        "symlink loop",
        "mkdir common $references; ln -s b common/a; ln -s a common/b; ln -s ../../../common/a $rule",
        "rm common/b; write_expected common/b",
    ),
    (
        "replaced parent of a target",
        "write_old common/lib/rule.md; write_expected next/lib/rule.md; ln -s ../../common/lib $references",
        "mv common previous; mv next common",
    ),
    (
        "dangling skill outside the project",
        "rm -r skills/rules; ln -s ../../library/rules skills/rules",
        "write_rules ../library/rules; write_expected ../library/rules/references/rule.md",
    ),
    (
        "root symlink",
        "write_old $rule; cd ..; mv project v1; ln -s v1 project",
        "cd ..; cp -R v1 v2; write_expected v2/$rule; ln -sfn v2 project",
    ),
    (
        "symlinked configuration",
        r#"write config/a.toml 'exclude = ["rule.md"]'; ln -s config/a.toml sklink.toml; write_expected $rule"#,
        "write config/a.toml '# Nothing is excluded.'",
    ),
];

pub(crate) const DIRECTORY_SCENARIOS: &[Scenario] = &[
    (
        "missing source directory",
        "rm -r skills/rules; mkdir -p vendor/team",
        r#"write sklink.toml 'sources = ["skills", "vendor/team/skills"]'; sleep 0.3
           write_rules vendor/team/skills/rules; write_expected vendor/team/skills/rules/references/rule.md"#,
    ),
    (
        "replaced parent of a source directory",
        r#"rm -r skills/rules; mkdir -p vendor/team/skills; write sklink.toml 'sources = ["skills", "vendor/team/skills"]'
           write_rules ../next/team/skills/rules; write_expected ../next/team/skills/rules/references/rule.md"#,
        "mv vendor ../previous; mv ../next vendor",
    ),
    (
        "replaced root",
        "write_old $rule",
        "cp -R . ../next; write_expected ../next/$rule; cd ..; mv project previous; mv next project",
    ),
    ("case-only rename of a file", "write_expected $references/Rule.md", "mv $references/Rule.md $rule"),
    (
        "case-only rename of a directory",
        "write_expected skills/rules/References/rule.md",
        "mv skills/rules/References $references",
    ),
];

fn run_script(project: &TestProject, script: &str) {
    let mut command = project.create_isolated_command("sh");
    command.current_dir(project.get_root()).env("EXPECTED_TEXT", EXPECTED_TEXT);
    let output = command.args(["-c", &format!("{PRELUDE}{script}")]).output().unwrap();
    assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
}

/// Returns after `process` has applied every earlier change, including the scans that follow its start.
pub(crate) fn wait_for_barrier(project: &TestProject, process: &mut impl RunningProcess, name: &str) {
    for round in 0..2 {
        let marker = format!("marker-{name}-{round}");
        project.write_skill("barrier", &format!("[Text](references/{marker}.md)"));
        process.wait_for_marker(&marker);
    }
}

pub(crate) fn create_project((name, setup, _): &Scenario) -> TestProject {
    println!("scenario: {name}");
    let link = format_link("include: rules\nfile: references/rule.md\nsection: Expected");
    let project = TestProject::with_skills(&[("barrier", "Text.")]);
    project.write_file(DEPENDENT, format_document("dependent", &link));
    run_script(&project, &format!("write_rules skills/rules\n{setup}"));
    project.run_json(&["check"], 1);
    project
}

pub(crate) fn assert_change_is_observed(
    project: &TestProject,
    (_, _, change): &Scenario,
    mut process: impl RunningProcess,
) {
    wait_for_barrier(project, &mut process, "start");
    run_script(project, change);
    process.wait_for_dependent();
}

/// Rewrites the file at `path` with the same content, and runs `action` while the file is truncated and still open.
pub(crate) fn save_in_place(project: &TestProject, path: &str, action: impl FnOnce()) {
    let content = project.read_file(path);
    let mut file = File::create(project.resolve_path(path)).unwrap();
    // Longer than a process waits for an empty file that is not open.
    std::thread::sleep(Duration::from_millis(300));
    action();
    file.write_all(content.as_bytes()).unwrap();
}

/// Returns a project in which `path` excludes the skill `draft`, which has a dead link.
pub(crate) fn create_project_with_draft(path: &str) -> TestProject {
    let project = TestProject::with_skills(&[("barrier", "Text."), ("draft", "[Text](references/missing.md)")]);
    project.write_file(path, if path == "sklink.toml" { "exclude = [\"draft\"]\n" } else { "draft\n" });
    project
}
