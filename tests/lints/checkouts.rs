//! Files that are not what they seem in a checkout.

use super::{NONE, run_check, summarize_diagnostics};
use crate::support::TestProject;

#[test]
fn check_and_build_report_lfs_pointers_until_they_are_replaced() {
    let tree = TestProject::with_skills(&[("a", "Text.")]);
    let paths = ["skills/a/data.json", "skills/a/logo.png"];
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n";
    paths.iter().for_each(|path| tree.write_file(path, pointer));
    assert_eq!(summarize_diagnostics(&tree, &["build"]), ["W139 a/data.json:1", "W139 a/logo.png:1"]);
    paths.iter().for_each(|path| tree.write_file(path, "{}"));
    assert_eq!(summarize_diagnostics(&tree, &["build"]), NONE);
}

#[test]
fn check_reports_markers_in_mdx() {
    let tree = TestProject::with_skills(&[("a", "Text.")]);
    let copy = "<!-- sklink:copy {include: a} -->\nText.\n<!-- /sklink:copy -->\n";
    tree.write_file("docs/page.mdx", format!("# Page\n\n{copy}"));
    tree.write_file("docs/sample.mdx", format!("```\n{copy}```\n"));
    tree.write_file("skills/a/page.mdx", "<!-- sklink:if claude -->\nText.\n<!-- /sklink:if -->\n");
    assert_eq!(run_check(&tree), ["W140 docs/page.mdx:3", "W140 a/page.mdx:1"]);
}

#[cfg(unix)]
#[test]
fn check_reports_a_dangling_symlink_in_a_host_directory() {
    let tree = TestProject::with_skills(&[("a", "Text.")]);
    tree.create_symlink(".claude/skills/a", "../../skills/a");
    tree.create_symlink(".claude/skills/old", "../../skills/old");
    assert_eq!(run_check(&tree), ["W129 .claude/skills/old:1"]);
}

#[test]
fn build_ships_node_modules_only_if_git_tracks_it() {
    let tree = TestProject::with_skills(&[("a", "Text.")]);
    tree.commit_all("Add");
    tree.write_file("skills/a/node_modules/left-pad/index.js", "pad();\n");
    assert_eq!(summarize_diagnostics(&tree, &["build"]), ["W108 a/node_modules:1"]);
    assert!(!tree.has_path("dist/skills/a/node_modules"));
    tree.run_git(&["add", "skills"]);
    assert_eq!(summarize_diagnostics(&tree, &["build"]), NONE);
    assert!(tree.has_path("dist/skills/a/node_modules/left-pad/index.js"));
}
