//! Links to headings keep their target when an include merges headings into one page.

use crate::support::{TestProject, format_link, get_codes};

const KETTLE: &str = "# Kettle\n\n## Setup\n\nDescale.\n\n## Heating\n\nDo [the setup](#setup) first.";

/// Builds the skill `user` from `body`. Returns its output and the codes of its diagnostics.
fn build_user(source: &str, body: &str) -> (String, Vec<String>) {
    let tree = TestProject::with_skills(&[("kettle", source), ("user", body)]);
    let reply = tree.run_json(&["build"], 0);
    (tree.read_file("dist/skills/user/SKILL.md"), get_codes(&reply).into_iter().map(str::to_owned).collect())
}

#[test]
fn included_link_follows_renumbered_heading() {
    let include = format_link("include: kettle");
    let (text, codes) = build_user(KETTLE, &format!("## Setup\n\n[Own](#setup).\n\n{include}\n{include}"));
    let targets: Vec<_> = text.split("](").skip(1).filter_map(|rest| rest.split(')').next()).collect();
    assert_eq!((targets, codes), (vec!["#setup", "#setup-1", "#setup-2"], vec![]));
}

#[test]
fn own_link_follows_heading_after_include() {
    let (text, _) =
        build_user(KETTLE, &format!("[Own](#setup).\n\n{}\n## Setup\n\nRinse.", format_link("include: kettle")));
    assert!(text.contains("[Own](#setup-1)") && text.contains("[the setup](#setup)"), "{text}");
}

#[test]
fn link_suffix_is_removed_when_earlier_duplicate_is_not_included() {
    let source = "## Linux\n\n### Setup\n\nOne.\n\n## Windows\n\nSee [setup][s].\n\n### Setup\n\nTwo.\n\n[s]: #setup-1";
    let (text, codes) = build_user(source, &format_link("include: kettle\nsection: Windows"));
    assert!(text.contains("[setup](#setup)") && codes.is_empty(), "{text} {codes:?}");
}

#[test]
fn link_to_omitted_heading_targets_heading_above_block() {
    let source = "## Heating\n\nRepeat [this step](#heating).";
    let (text, codes) =
        build_user(source, &format!("## Water\n\n{}", format_link("include: kettle\nsection: Heating")));
    assert!(text.contains("[this step](#water)") && codes.is_empty(), "{text} {codes:?}");
}

#[test]
fn link_to_heading_outside_section_is_reported_unless_included() {
    let heating = format_link("include: kettle\nsection: Heating");
    assert_eq!(build_user(KETTLE, &heating).1, ["W105"]);
    assert_eq!(build_user(KETTLE, &format!("## Setup\n\nRinse.\n\n{heating}")).1, ["W105"]);
    let setup = format_link("include: kettle\nsection: Setup\nheading: true");
    assert_eq!(build_user(KETTLE, &format!("{heating}\n{setup}")).1, [""; 0]);
    let (text, codes) = build_user(&KETTLE.replace("(#setup)", "(SKILL.md#setup)"), &heating);
    assert!(text.contains("(linked/kettle.md#setup)") && codes.is_empty(), "{text} {codes:?}");
}

#[test]
fn tracked_copy_keeps_its_text_and_reports_duplicate_heading() {
    let copy = "<!-- sklink:copy {include: kettle} -->\n<!-- /sklink:copy -->";
    let tree = TestProject::with_skills(&[("kettle", KETTLE), ("user", &format!("## Setup\n\nRinse.\n\n{copy}"))]);
    assert!(get_codes(&tree.run_json(&["build"], 0)).contains(&"W105"));
    assert!(tree.read_file("dist/skills/user/SKILL.md").contains("[the setup](#setup)"));
}

#[test]
fn links_from_other_files_follow_renumbered_heading() {
    let page = format!("{}\n## Setup\n\nRinse.\n\n## Serving\n\nPour.\n", format_link("include: kettle"));
    let user = format!("[Guide](references/guide.md#setup) and [self](SKILL.md#setup).\n\n{page}");
    let outer = format!("Read [the steps](SKILL.md#setup).\n\n## Notes\n\n[Steps](SKILL.md#setup).\n\n{page}");
    let reader = format_link("include: outer\nsection: Notes");
    let tree = TestProject::with_skills(&[("kettle", KETTLE), ("user", &user), ("outer", &outer), ("reader", &reader)]);
    tree.write_file("skills/user/references/guide.md", &page);
    let notes =
        "[A](../SKILL.md#setup), [B][b], [C](../SKILL.md#serving), `guide.md#setup`\r\n\r\n[b]: guide.md#setup\r\n";
    tree.write_file("skills/user/references/notes.md", notes);
    tree.run_json(&["build"], 0);

    let entry = tree.read_file("dist/skills/user/SKILL.md");
    assert!(entry.contains("[Guide](references/guide.md#setup-1) and [self](SKILL.md#setup-1)"), "{entry}");
    let expected = notes.replace("#setup)", "#setup-1)").replace("#setup\r", "#setup-1\r");
    assert_eq!(tree.read_file("dist/skills/user/references/notes.md"), expected);
    let entry = tree.read_file("dist/skills/reader/SKILL.md");
    assert!(entry.contains("[Steps](linked/outer.md#setup-1)"), "{entry}");
}
