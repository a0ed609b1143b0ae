//! Commands that run a script which the skill lacks.

use super::{NONE, get_diagnostics, run_check};
use crate::support::{TestProject, format_document};

fn create_tree(body: &str) -> TestProject {
    let tree = TestProject::with_skills(&[("subject", body), ("other-tool", "Do it.")]);
    for path in ["subject/scripts/run.py", "subject/tools/lint.sh", "subject/setup.sh", "other-tool/scripts/draw.py"] {
        tree.write_file(&format!("skills/{path}"), format!("# {path}\n"));
    }
    tree.write_file("scripts/release.sh", "true\n");
    tree
}

fn format_block(commands: &str) -> String {
    format!("```bash\n{commands}\n```")
}

#[test]
fn check_reports_each_way_to_run_a_missing_script() {
    for (commands, line) in [
        ("python scripts/gone.py input.pdf", 7),
        ("python3.14 -u 'scripts/gone.py'", 7),
        ("bash ./gone.sh", 7),
        ("sh -e tools/gone.sh", 7),
        ("./scripts/gone --all", 7),
        ("uv run --with rich scripts/gone.py", 7),
        ("DEBUG=1 timeout 30 npx -y tsx scripts/gone.ts | head", 7),
        ("node \"${CLAUDE_SKILL_DIR}\"/gone.mjs", 7),
        ("python {baseDir}/scripts/gone.py", 7),
        ("python <path to skill>/scripts/gone.py <input>", 7),
        ("python ~/.claude/skills/subject/scripts/gone.py", 7),
        ("python skills/other-tool/scripts/gone.py", 7),
        ("python ../other-tool/scripts/gone.py", 7),
        ("result=$(python scripts/gone.py)", 7),
        ("uv run \\\n  --quiet \\\n  scripts/gone.py", 9),
        ("pytest\npython scripts/run.py\npython scripts/gone.py", 9),
        ("cd scripts && python gone.py", 7),
        ("cd \"$CLAUDE_SKILL_DIR/scripts\"\npython gone.py", 8),
        ("(cd /tmp && ls)\npython scripts/gone.py", 8),
        ("$ python scripts/gone.py\npython scripts/output.py", 7),
        ("cat <<EOF\npython scripts/text.py\nEOF\npython scripts/gone.py", 10),
    ] {
        for newline in ["\n", "\r\n"] {
            let tree = create_tree(&format_block(commands).replace('\n', newline));
            assert_eq!(run_check(&tree), [format!("W104 subject:{line}")], "{commands}");
        }
    }
}

#[test]
fn check_reads_commands_in_spans_lists_quotes_and_indented_blocks() {
    for (body, line) in [
        ("Then `python scripts/gone.py --all`.", 6),
        ("1. Start:\n   ```\n   python \\\n     scripts/gone.py\n   ```", 9),
        ("> ```sh\n> cd scripts\n> python gone.py\n> ```", 8),
        ("Start:\n\n    python scripts/gone.py", 8),
        ("Create a chart with `python scripts/gone.py`.", 6),
    ] {
        assert_eq!(run_check(&create_tree(body)), [format!("W104 subject:{line}")], "{body}");
    }
}

#[test]
fn check_ignores_commands_that_run_no_missing_script_of_the_skill() {
    let commands = [
        "python scripts/run.py scripts/argument.py > scripts/output.py",
        "cd scripts && python run.py\ncd scripts && python run.py",
        "python manage.py migrate\nnode src/index.js\npython tests/test_app.py",
        "bash scripts/release.sh\npython scripts\\run.py",
        "cd scripts && npm install\npython skills/subject/scripts/run.py\npython scripts/run.py",
        "cd my-app\npython scripts/gone.py",
        "cd \"$(git rev-parse --show-toplevel)\"\npython scripts/gone.py",
        "python scripts/<name>.py\npython scripts/your_script.py\npython scripts/$TOOL.py",
        "python $SKILLS_HOME/scripts/gone.py\npython ~/.claude/skills/unknown/scripts/gone.py",
        "python -m pytest scripts/gone.py\nnpx -y eslint scripts/gone.js",
        "# python scripts/gone.py\necho \"now run\npython scripts/gone.py\"",
        "cat > scripts/new.py <<'EOF'\nprint()\nEOF\npython scripts/new.py",
        "cp template.py scripts/new.py\npython scripts/new.py",
        "ln -s run.py scripts/new\n./scripts/new --all",
        "python scripts/training/gone.py",
        "pytest tests/\npython scripts/train.py",
        "node ${CLAUDE_SKILL_DIR}/dist/cli.js",
    ];
    let run = format_block("python scripts/new.py");
    let bodies = [
        format!("Create `scripts/new.py`, and run it:\n\n{run}"),
        format!("```python\n# scripts/new.py\nprint()\n```\n\n{run}"),
        format!("From the root of your project:\n\n{run}"),
        "Example output:\n\n```\npython scripts/gone.py\n```".to_owned(),
        "```\nscripts/gone.py   12 KB\n```\n\n```text\npython scripts/gone.py\n```".to_owned(),
        "Run `bash scripts/gone.sh` if it exists.".to_owned(),
        "```markdown\n```sh\nls\n```\nSee [this](gone.md) and `references/gone.md`.\n```".to_owned(),
    ];
    for body in commands.map(format_block).iter().chain(&bodies) {
        assert_eq!(run_check(&create_tree(body)), NONE, "{body}");
    }
}

#[test]
fn check_needs_evidence_in_a_skill_without_scripts() {
    let tree = create_tree("Do it.");
    tree.write_skill("bare", &format_block("python scripts/gone.py"));
    tree.write_file(
        "skills/bare/references/notes.md",
        format_block("python scripts/theirs.py\npython scripts/draw.py"),
    );
    tree.write_file("catalogs/steps.md", format_document("steps", &format_block("python scripts/draw.py")));
    assert_eq!(run_check(&tree), ["W113 catalogs/steps.md:2", "W104 bare:7", "W104 bare/references/notes.md:3"]);
    assert_eq!(get_diagnostics(&tree, &["check"])[2]["hints"][0], "did you mean `../other-tool/scripts/draw.py`?");
}

#[test]
fn fix_corrects_the_letter_case_of_a_script() {
    let broken = "python \"${CLAUDE_SKILL_DIR}/scripts/Run.py\"\nbash ./Tools/lint.sh\ncd scripts; python RUN.py";
    let tree = create_tree(&format_block(broken));
    assert_eq!(tree.run_json(&["check", "--fix"], 0)["fixed"], 3);
    let fixed = "python \"${CLAUDE_SKILL_DIR}/scripts/run.py\"\nbash ./tools/lint.sh\ncd scripts; python run.py";
    assert_eq!(tree.read_file("skills/subject/SKILL.md"), format_document("subject", &format_block(fixed)));
}

#[test]
fn check_and_fix_survive_random_commands() {
    let tokens = "python |cd |scripts/|Run.py|é.sh|茶|../|${CLAUDE_SKILL_DIR}/|<a b>|<<|>|'|\"|\\|`|(|)|;|#|$ |\n|\r\n| |\n```sh\n";
    let (tokens, mut rng) = (Vec::from_iter(tokens.split('|')), fastrand::Rng::with_seed(4));
    let tree = create_tree("Do it.");
    for index in 0..200 {
        let commands: String = (0..60).map(|_| tokens[rng.usize(..tokens.len())]).collect();
        tree.write_file(&format!("skills/subject/page-{index}.md"), format_block(&commands));
    }
    assert!(!get_diagnostics(&tree, &["check"]).is_empty());
    assert_eq!(tree.run_json(&["check", "--fix"], 0)["refused"], serde_json::json!([]));
}
