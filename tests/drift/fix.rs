//! `drift --fix` changes the stale passage, and no other byte.

use super::*;
use crate::support::format_document;

#[test]
fn fix_without_id_updates_only_copies_of_declared_sources() {
    let tree = create_committed_project(false);
    tree.replace_text(SOURCE, "8 GB", "16 GB");
    tree.commit_all("Upgrade the server");
    let before = tree.read_files("skills");
    assert!(tree.run_command(&["drift", "--fix"]).stderr.contains("--fix ID"));
    let id = get_first_id(&tree.run_json(&["drift"], 0)).to_owned();
    let patch = tree.run_command(&["drift", "--fix", &id, "--dry-run"]).stdout;
    assert_eq!(tree.read_files("skills"), before);

    let digest = tree.read_file(DIGEST);
    tree.run_json(&["drift", "--fix", &id], 0);
    assert_eq!(tree.read_file(DIGEST), digest.replace("8 GB", "16 GB"));
    assert!(get_findings(&tree.run_json(&["drift"], 0)).is_empty());
    tree.write_file("fix.patch", patch);
    tree.run_git(&["apply", "--reverse", "fix.patch"]);
    assert_eq!(tree.read_files("skills"), before);
}

#[test]
fn fix_preserves_line_endings_encoding_and_indentation() {
    type Saved = fn(&str) -> Vec<u8>;
    let variants: [(&str, Saved); 5] = [
        ("crlf", |rule| format_document("crlf", rule).replace('\n', "\r\n").into()),
        ("bom", |rule| format!("\u{feff}{}", format_document("bom", rule)).into()),
        ("wide", |rule| {
            format!("\u{feff}{}", format_document("wide", rule)).encode_utf16().flat_map(u16::to_le_bytes).collect()
        }),
        ("item", |rule| {
            format_document("item", &format!("1. First.\n2. {}\n3. Last.", rule.replace('\n', "\n   "))).into()
        }),
        ("quote", |rule| format_document("quote", &format!("> {}", rule.replace('\n', "\n> "))).trim_end().into()),
    ];
    let (tree, new) = (create_uncommitted_project(true), NEW.replace(". ", ".\n"));
    variants.iter().for_each(|(name, encode)| tree.write_file(&format!("skills/{name}/SKILL.md"), encode(OLD)));
    tree.commit_all("Add skills");
    tree.replace_text(SOURCE, OLD, &new);
    tree.run_json(&["drift", "--fix"], 0);
    for (name, encode) in variants {
        assert_eq!(tree.read_files("skills")[&format!("{name}/SKILL.md")], encode(&new), "{name}");
    }
}

#[test]
fn fix_preserves_diverged_copy_and_declared_source() {
    let tree = create_committed_project(true);
    tree.replace_text(DIGEST, "8 GB", "4 GB");
    let (before, reply) = (tree.read_files("skills"), tree.run_json(&["drift"], 0));
    assert_eq!(list_copy_paths(&reply, "diverged"), [DIGEST]);
    tree.run_json(&["drift", "--fix"], 0);
    tree.run_json(&["drift", "--fix", get_first_id(&reply)], 1);
    assert_eq!(tree.read_files("skills"), before);
}

#[test]
fn fix_rejects_unresolved_file_reference() {
    let tree = create_committed_project(true);
    tree.write_file("skills/heavy-jobs/scripts/run.sh", "true\n");
    tree.write_file("skills/digest/scripts/run.sh", "true\n");
    tree.replace_text(SOURCE, OLD, &NEW.replace("run-heavy", "scripts/run.sh"));
    let reply = tree.run_json(&["drift", "--fix"], 1);
    assert_eq!((&reply["written"], &reply["refused"][0]["path"]), (&[DIGEST].into(), &ARTICLE.into()));
}

#[test]
fn fix_rejects_invalid_utf8() {
    let tree = create_drifted_project(true);
    let bytes = [tree.read_file(DIGEST).as_bytes(), b"\nCaf\xe9\n"].concat();
    tree.write_file(DIGEST, &bytes);
    assert_eq!(tree.run_json(&["drift", "--fix"], 1)["refused"][0]["path"], DIGEST);
    assert_eq!(tree.read_files("skills")["digest/SKILL.md"], bytes);
}

#[test]
fn fix_writes_nothing_if_one_file_is_read_only() {
    let tree = create_drifted_project(true);
    let (before, mut permissions) =
        (tree.read_files("skills"), tree.resolve_path(DIGEST).metadata().unwrap().permissions());
    permissions.set_readonly(true);
    std::fs::set_permissions(tree.resolve_path(DIGEST), permissions).unwrap();
    assert!(tree.run_command(&["drift", "--fix"]).stderr.contains("read-only"));
    assert_eq!(tree.read_files("skills"), before);
}

#[cfg(unix)]
#[test]
fn fix_writes_through_symlinks_once() {
    use std::os::unix::fs::PermissionsExt;
    let tree = create_uncommitted_project(true);
    tree.write_file("AGENTS.md", OLD);
    tree.create_symlink("CLAUDE.md", "AGENTS.md");
    tree.create_symlink("skills/article/rules.md", "../../AGENTS.md");
    std::fs::set_permissions(tree.resolve_path("AGENTS.md"), PermissionsExt::from_mode(0o750)).unwrap();
    tree.commit_all("Add skills");
    tree.replace_text(SOURCE, OLD, NEW);
    assert_eq!(list_copy_paths(&tree.run_json(&["drift"], 1), "stale"), ["AGENTS.md", ARTICLE, DIGEST]);
    tree.run_json(&["drift", "--fix"], 0);
    assert!(tree.resolve_path("CLAUDE.md").is_symlink() && tree.resolve_path("skills/article/rules.md").is_symlink());
    assert_eq!(tree.read_file("CLAUDE.md"), NEW);
    assert_eq!(tree.resolve_path("AGENTS.md").metadata().unwrap().permissions().mode() & 0o777, 0o750);
}

#[test]
fn fix_rejects_unknown_id() {
    let tree = create_drifted_project(true);
    let before = tree.read_files("skills");
    assert!(tree.run_command(&["drift", "--fix", "zzzz"]).stderr.contains("no finding has the id `zzzz`"));
    assert_eq!((tree.run_command(&["drift", "--dry-run"]).code, tree.read_files("skills")), (2, before));
}

#[test]
fn fix_rejects_unresolved_path_or_heading() {
    for more in ["Run scripts/memory.sh first.", "See [the logs](#logs)."] {
        let tree = create_committed_project(true);
        tree.write_file("skills/heavy-jobs/scripts/memory.sh", "free\n");
        tree.replace_text(SOURCE, OLD, &format!("{OLD} {more}"));
        let reply = tree.run_json(&["drift", "--fix"], 1);
        assert_eq!((reply["copies"].as_u64(), reply["refused"].as_array().map(Vec::len)), (Some(0), Some(2)), "{more}");
    }
}

#[test]
fn drift_compares_code_nesting_but_not_indent_width() {
    let code =
        "```python\nfor job in waiting_jobs(queue, limit=8):\n    start(job, with_lock=True)\n    clean_up(queue)\n```";
    let tree = TestProject::with_skills(&[("aa", code), ("bb", code)]);
    tree.commit_all("Add skills");
    tree.write_skill("aa", &code.replace("    ", "\t").replace(", limit", ",\n        limit"));
    assert!(get_findings(&tree.run_json(&["drift"], 0)).is_empty());

    tree.write_skill("aa", &code.replace("    clean", "clean"));
    tree.commit_all("Clean up once");
    let reply = tree.run_json(&["drift"], 0);
    assert_eq!(list_copy_paths(&reply, "stale"), ["skills/bb/SKILL.md"]);
    assert_eq!(get_findings(&reply)[0]["consequence"], "command");

    // Now each has an edit of its own, so neither is a stale copy that a fix could replace.
    tree.write_skill("bb", &code.replace("=8", "=9"));
    tree.commit_all("Raise the limit");
    assert!(list_copy_paths(&tree.run_json(&["drift"], 0), "stale").is_empty());
}
