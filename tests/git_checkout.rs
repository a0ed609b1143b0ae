//! The scan agrees with git about ignored files, and reports sources that a checkout lacks.

use serde_json::Value;

use crate::support::{TestProject, format_document, get_codes};

/// Builds the project at `directory`, and lists the files of its skill `tea` other than `SKILL.md`.
#[track_caller]
fn build_resources(tree: &TestProject, directory: &str) -> Vec<String> {
    let mut command = tree.create_isolated_command(env!("CARGO_BIN_EXE_sklink"));
    let output = command.arg("-C").arg(tree.resolve_path(directory)).arg("build").output().unwrap();
    assert!(output.status.success(), "{output:?}");
    tree.read_files(&format!("{directory}/dist/skills/tea")).into_keys().filter(|name| name != "SKILL.md").collect()
}

fn create_repository(init_options: &[&str]) -> TestProject {
    let tree = TestProject::with_skills(&[("tea", "Brew.")]);
    tree.run_git(&[&["init", "-q", "-b", "main"], init_options].concat());
    tree.commit_all("Add a skill");
    tree
}

fn get_paths(reply: &Value) -> Vec<&str> {
    reply["diagnostics"].as_array().unwrap().iter().map(|diagnostic| diagnostic["path"].as_str().unwrap()).collect()
}

#[test]
fn build_emits_exactly_the_files_that_git_lists() {
    let patterns = [
        "*.log",
        "!keep.log",
        "lib/",
        "!lib/",
        "/lib",
        "*.{a,b}",
        "**/deep/*",
        "!**/deep/x.a",
        "[[:digit:]]*",
        "*.LOG",
        "x.?",
        "\\#note",
        "lib/**",
        "x.a  ",
        "[!x].a",
        "skills/tea/lib/deep",
    ];
    let names = ["x.a", "y.a", "z.{a,b}", "keep.log", "run.log", "1st", "#note"];
    let tree = create_repository(&[]);
    for directory in ["", "lib/", "lib/deep/", "deep/"] {
        names.iter().for_each(|name| tree.write_file(&format!("skills/tea/{directory}{name}"), ""));
    }
    tree.run_git(&["add", "skills/tea/lib/deep/run.log"]);
    tree.run_git(&["config", "core.excludesFile", "~/excludes"]);
    for seed in 0..12 {
        let mut random = fastrand::Rng::with_seed(seed);
        for path in ["../excludes", ".git/info/exclude", ".gitignore", "skills/tea/.gitignore"] {
            let lines: Vec<_> = (0..random.usize(..4)).map(|_| patterns[random.usize(..patterns.len())]).collect();
            tree.write_file(path, lines.join("\n"));
        }
        tree.run_git(&["config", "core.ignoreCase", if random.bool() { "true" } else { "false" }]);
        let listed = tree.run_git(&["-C", "skills/tea", "ls-files", "--cached", "--others", "--exclude-standard"]);
        let mut expected: Vec<_> = listed.lines().filter(|name| *name != "SKILL.md").collect();
        expected.sort_unstable();
        assert_eq!(build_resources(&tree, "."), expected, "seed {seed}");
    }
}

#[test]
fn tracked_files_are_emitted_in_every_repository_format() {
    for options in [&[][..], &["--object-format=sha256"], &["--separate-git-dir=../git-directory"]] {
        let tree = create_repository(options);
        tree.write_file("../.config/git/ignore", "*.csv\n");
        ["tracked.csv", "untracked.csv"].iter().for_each(|name| tree.write_file(&format!("skills/tea/{name}"), ""));
        tree.run_git(&["add", "--force", "skills/tea/tracked.csv"]);
        tree.run_git(&["update-index", "--split-index", "--index-version=4"]);
        assert_eq!(build_resources(&tree, "."), ["tracked.csv"], "{options:?}");
    }
}

#[test]
fn linked_worktree_uses_shared_excludes_and_is_no_source_of_its_parent() {
    let tree = create_repository(&[]);
    tree.write_file(".git/info/exclude", "secret.txt\n");
    tree.run_git(&["worktree", "add", "-q", "--detach", "skills/feature"]);
    tree.write_file("skills/feature/skills/tea/secret.txt", "");
    tree.write_file("skills/feature/skills/tea/new.txt", "");
    assert_eq!(build_resources(&tree, "skills/feature"), ["new.txt"]);
    assert_eq!(build_resources(&tree, "."), [""; 0]);
}

#[test]
fn nested_and_external_repositories_apply_their_own_rules() {
    for (config, directory) in [("", "skills/vendor"), ("sources = '../common/skills'", "../common")] {
        let tree =
            TestProject::from_fixture(&format!("//- sklink.toml\n{config}\n//- .gitignore\n*.txt\n//- commit Start"));
        tree.write_file(&format!("{directory}/skills/tea/SKILL.md"), format_document("tea", "Brew."));
        tree.run_git(&["-C", directory, "init", "-q"]);
        tree.write_file(&format!("{directory}/.git/info/exclude"), "*.key\n");
        ["notes.txt", "secret.key"]
            .iter()
            .for_each(|name| tree.write_file(&format!("{directory}/skills/tea/{name}"), ""));
        assert_eq!(build_resources(&tree, "."), ["notes.txt"], "{directory}");
    }
}

#[test]
fn corrupt_index_is_reported() {
    let tree = create_repository(&[]);
    tree.write_file(".gitignore", "*.log\n");
    tree.write_file("skills/tea/run.log", "");
    tree.write_file(".git/index", "This is not an index, but it is long enough to have the header of one.");
    assert_eq!(get_codes(&tree.run_json(&["build"], 0)), ["W132"]);
}

#[test]
fn uninitialized_submodules_are_errors() {
    let tree = create_repository(&[]);
    let commit = tree.run_git(&["rev-parse", "HEAD"]);
    for path in [".claude/skills/kit", "skills/roses", "skills/tea/vendor", "third-party/zlib"] {
        std::fs::create_dir_all(tree.resolve_path(path)).unwrap();
        tree.run_git(&["update-index", "--add", "--cacheinfo", &format!("160000,{},{path}", commit.trim())]);
    }
    assert_eq!(get_paths(&tree.run_json(&["check"], 1)), [".claude/skills/kit", "skills/roses", "skills/tea/vendor"]);
    tree.write_file("sklink.toml", "exclude = ['.claude', 'skills/roses', 'vendor']");
    tree.run_json(&["check"], 0);
}

#[test]
fn sparse_checkout_fails_and_keeps_output() {
    for option in ["--no-sparse-index", "--sparse-index"] {
        let tree = TestProject::from_fixture(
            "//- .gitignore\ndist\n//- skill tea\nBrew.\n//- skill roses\nPrune.\n//- docs/guide.md\n//- commit Start",
        );
        tree.run_json(&["build"], 0);
        tree.run_git(&["sparse-checkout", "set", "--cone", option, "skills/tea"]);
        assert_eq!(get_paths(&tree.run_json(&["build"], 1)), ["skills/roses"], "{option}");
        assert!(tree.has_path("dist/skills/roses/SKILL.md"));
        tree.write_file("sklink.toml", "exclude = ['skills/roses']");
        tree.run_json(&["check"], 0);
    }
}

#[cfg(unix)]
#[test]
fn symlinks_checked_out_as_text_are_errors() {
    let tree = TestProject::from_fixture(
        "
        //- skill tea
        Brew.
        //- common/timer.py
        //- common/roses/SKILL.md
        //- AGENTS.md
        //- CLAUDE.md -> AGENTS.md
        //- skills/tea/timer.py -> ../../common/timer.py
        //- skills/roses -> ../common/roses
        //- commit Start",
    );
    tree.run_git(&["config", "core.symlinks", "false"]);
    for path in ["CLAUDE.md", "skills/tea/timer.py", "skills/roses"] {
        std::fs::remove_file(tree.resolve_path(path)).unwrap();
    }
    tree.run_git(&["checkout", "-q", "."]);
    assert_eq!(get_paths(&tree.run_json(&["build"], 1)), ["skills/roses", "skills/tea/timer.py"]);
    assert!(!tree.has_path("dist/skills/tea"));
}

#[cfg(unix)]
#[test]
fn executable_bit_is_read_from_index_without_file_modes() {
    use std::os::unix::fs::PermissionsExt;

    let tree = TestProject::from_fixture(
        "//- skill tea\nBrew.\n//- skills/tea/run.sh\n//- skills/tea/data.txt [executable]\n//- commit Start",
    );
    tree.run_git(&["config", "core.fileMode", "false"]);
    tree.run_git(&["update-index", "--chmod=+x", "skills/tea/run.sh"]);
    tree.run_git(&["update-index", "--chmod=-x", "skills/tea/data.txt"]);
    let stderr = tree.run_command(&["build"]).stderr;
    assert!(stderr.contains("git add --chmod=+x") && stderr.ends_with(":\n  dist/skills/tea/run.sh\n"), "{stderr}");
    let is_executable =
        |name| tree.resolve_path("dist/skills/tea").join(name).metadata().unwrap().permissions().mode() & 0o100 != 0;
    assert_eq!(["run.sh", "data.txt"].map(is_executable), [true, false]);
}
