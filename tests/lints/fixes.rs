use serde_json::json;

use super::{NONE, get_diagnostics, run_check};
use crate::support::{TestProject, format_link};

const BROKEN: &str = "---\nname: My Skill\ndescription: Use when: asked\nkept:   [1,  2]  # as it is\n---\n\n\
    See [a](references/FORMS.md#fields), [b](forms.md), [c](./References/my%20notes.md) and `references/Forms.md`.  \n\
    And [d](references\\forms.md), but not [e](references/froms.md).";
const FIXED: &str = "---\nname: a\ndescription: \"Use when: asked\"\nkept:   [1,  2]  # as it is\n---\n\n\
    See [a](references/forms.md#fields), [b](references/forms.md), [c](./references/my%20notes.md) and `references/forms.md`.  \n\
    And [d](references/forms.md), but not [e](references/froms.md).";

fn create_tree(entry: impl AsRef<[u8]>) -> TestProject {
    let tree = TestProject::new();
    tree.write_file("skills/a/SKILL.md", entry);
    tree.write_file("skills/a/references/forms.md", "# Fields\n");
    tree.write_file("skills/a/references/my notes.md", "Notes.\n");
    tree
}

#[test]
fn fix_applies_only_certain_fixes_and_preserves_other_bytes() {
    for newline in ["\n", "\r\n"] {
        let tree = create_tree(BROKEN.replace('\n', newline));
        let planned = tree.run_json(&["check", "--fix", "--dry-run"], 0);
        assert!(planned["diff"].as_str().unwrap().contains("+name: a"), "{planned}");
        assert_eq!(tree.read_file("skills/a/SKILL.md"), BROKEN.replace('\n', newline));

        let reply = tree.run_json(&["check", "--fix"], 0);
        assert_eq!(tree.read_file("skills/a/SKILL.md"), FIXED.replace('\n', newline));
        assert_eq!((&reply["fixed"], &reply["written"]), (&json!(7), &json!(["skills/a/SKILL.md"])));
        assert_eq!(reply["diagnostics"].as_array().unwrap().len(), 1);
        assert_eq!(tree.run_json(&["check", "--fix"], 0)["written"], json!([]));
    }
}

#[test]
fn fix_converts_byte_order_mark_files_to_utf8() {
    let utf16: Vec<u8> = format!("\u{feff}{BROKEN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [utf16, format!("\u{feff}{BROKEN}").into_bytes(), format!("\u{feff}{FIXED}").into_bytes()] {
        let tree = create_tree(bytes);
        tree.run_json(&["check", "--fix"], 0);
        assert_eq!(tree.read_file("skills/a/SKILL.md"), FIXED);
    }
}

#[test]
fn fix_writes_paths_relative_to_the_referencing_file() {
    let tree = TestProject::with_skills(&[("a", "Text."), ("b", "Text.")]);
    tree.write_file("skills/b/Notes.md", "Notes.\n");
    tree.write_file("skills/a/references/x.md", "[a](../skill.md) [b](../../b/notes.md) [c](references/Y.md)\n");
    tree.write_file("skills/a/references/y.md", "Y.\n");
    tree.run_json(&["check", "--fix"], 0);
    assert_eq!(tree.read_file("skills/a/references/x.md"), "[a](../SKILL.md) [b](../../b/Notes.md) [c](y.md)\n");
    assert_eq!(run_check(&tree), NONE);
}

#[test]
fn fix_skips_disabled_lints_and_ambiguous_fixes() {
    let tree =
        create_tree("---\nname: a\ndescription: A.\n---\n\n[a](references/FORMS.md) [b](forms.md) [c](README.md)\n");
    tree.write_file("skills/a/old/README.md", "Old.\n");
    tree.write_file("skills/template/SKILL.md", "---\nname: [TODO: a name]\ndescription: A template.\n---\n\nText.\n");
    tree.write_file("skills/a/old/forms.md", "Old.\n");
    tree.write_file("sklink.toml", "[lints]\nwrong-case = 'off'\n");
    let before = tree.read_files("skills");
    assert_eq!(tree.run_json(&["check", "--fix"], 0)["fixed"], 0);
    assert_eq!(tree.read_files("skills"), before);
}

#[cfg(unix)]
#[test]
fn fix_skips_symlinked_files() {
    let tree = TestProject::new();
    tree.write_file("agents/helper.md", BROKEN);
    tree.create_symlink("skills/a/SKILL.md", "../../agents/helper.md");
    assert_eq!(tree.run_json(&["check", "--fix"], 0)["fixed"], 0);
    assert_eq!(tree.read_file("agents/helper.md"), BROKEN);
}

#[test]
fn fix_lists_uncertain_fixes_without_applying_them() {
    let body = format_link("call: helpre")
        + &format_link("include: helper\nsection: \"Stepz\"")
        + "[a](../helper/SKILL.md#stesp)";
    let tree = TestProject::with_skills(&[("a", &body), ("helper", "## Steps\n\nDo it.")]);
    let offered: Vec<_> = get_diagnostics(&tree, &["check", "--fix"]).iter().map(|it| it["fixes"].clone()).collect();
    let guess = |name: &str| json!([{ "title": format!("Change to `{name}`"), "certain": false }]);
    assert_eq!(offered, ["helper", "Steps", "#steps"].map(guess));
}

#[test]
fn fix_keeps_yaml_comments_anchors_and_styles() {
    let rest = "description: A.\nallowed-tools:\n  - Read  # never add Bash";
    for (before, after) in [
        (format!("# Owner.\n\"name\": My Skill\n{rest}"), Some(format!("# Owner.\n\"name\": a\n{rest}"))),
        (format!("name: My Skill  # shown\n{rest}"), Some(format!("name: a  # shown\n{rest}"))),
        (format!("name: >\n  My Skill\n{rest}"), Some(format!("name: a\n{rest}"))),
        ("{name: My Skill, description: A.} # flow".to_owned(), Some("{name: a, description: A.} # flow".to_owned())),
        (format!("name: &id My Skill\ntitle: *id\n{rest}"), None),
        (format!("name: a\nargument-hint: [a] [b] # two\n{rest}"), None),
    ] {
        let tree = create_tree(format!("---\n{before}\n---\n\nText.\n"));
        assert_eq!(get_diagnostics(&tree, &["check", "--fix"]).is_empty(), after.is_some(), "{before}");
        assert_eq!(tree.read_file("skills/a/SKILL.md"), format!("---\n{}\n---\n\nText.\n", after.unwrap_or(before)));
    }
}
