//! The evidence `removed-target` and `inventory`, and mentions.

use sklink_drift::Repair;

use crate::fixture::{HistoryFixture, NO_FINDINGS, RULE};

fn rename_skill(fixture: HistoryFixture) -> HistoryFixture {
    fixture.with_files(&[("video-core", ""), ("video-base", RULE)])
}

fn create_replacement(old: &str, new: &str) -> (String, Repair) {
    (old.to_owned(), Repair::Replace(new.to_owned()))
}

#[test]
fn renamed_skill_is_a_warning_before_and_after_the_commit() {
    let fixture = rename_skill(HistoryFixture::new(&[
        ("video-core", RULE),
        ("promo", "Run the `video-core` skill first."),
        ("guide", "Install the package `video-core-utils`."),
    ]));
    let expected = ["warning removed-target promo:6 <- video-base"];
    assert_eq!(fixture.run_audit(), expected);
    let fixture = fixture.with_commit("Rename", &[]);
    assert_eq!(
        (fixture.run_audit(), fixture.check_last_commit()),
        (expected.map(String::from).to_vec(), fixture.run_audit())
    );
    assert_eq!(fixture.list_repairs(None), [create_replacement("video-core", "video-base")]);
}

#[test]
fn rename_is_followed_to_the_current_name() {
    let fixture =
        rename_skill(HistoryFixture::new(&[("video-core", RULE), ("README.md", "Type /video-core to start.\n")]));
    let fixture =
        fixture.with_commit("Rename", &[]).with_commit("Rename again", &[("video-base", ""), ("video-kit", RULE)]);
    assert_eq!(fixture.list_repairs(None), [create_replacement("video-core", "video-kit")]);
}

#[test]
fn deleted_skill_is_a_note_without_a_fix() {
    let fixture = HistoryFixture::new(&[("video-core", RULE), ("promo", "Run `/video-core` first.")]);
    let fixture = fixture.with_commit("Delete", &[("video-core", "")]);
    assert_eq!(fixture.run_audit(), ["note removed-target promo:6 <- video-core"]);
    assert!(matches!(&fixture.list_repairs(None)[..], [(_, Repair::Manual(_))]));
}

#[test]
fn name_that_was_written_after_the_removal_is_intended() {
    let fixture =
        rename_skill(HistoryFixture::new(&[("video-core", RULE), ("promo", "Start.")])).with_commit("Rename", &[]);
    assert_eq!(
        fixture.with_commit("Use another package", &[("promo", "Install `video-core`.")]).run_audit(),
        NO_FINDINGS
    );
}

#[test]
fn name_that_still_exists_and_plain_word_are_not_removed_targets() {
    let fixture = HistoryFixture::new(&[
        ("video-core", RULE),
        ("resume", "Continues a session."),
        ("promo", "Run `video-core`. The host has `/resume`."),
    ]);
    let changes = [("video-core", ""), ("resume", ""), ("commands/video-core.md", "Encodes it.\n")];
    assert_eq!(fixture.with_commit("Delete", &changes).run_audit(), NO_FINDINGS);
}

#[test]
fn moved_file_is_reported_where_its_path_resolved() {
    let (old_path, new_path) = ("skills/aa/references/limits.md", "skills/aa/references/queue/limits.md");
    let fixture = HistoryFixture::new(&[
        ("aa", "See [the limits](references/limits.md)."),
        ("bb", "See `../aa/references/limits.md`."),
        ("cc", "Create `references/limits.md`."),
        (old_path, RULE),
    ]);
    let repairs = fixture.with_commit("Move", &[(old_path, ""), (new_path, RULE)]).list_repairs(None);
    let expected = [
        create_replacement("references/limits.md", "references/queue/limits.md"),
        create_replacement("../aa/references/limits.md", "../aa/references/queue/limits.md"),
    ];
    assert_eq!(repairs, expected);
}

#[test]
fn repository_path_in_a_skill_refers_to_the_users_project() {
    let fixture = HistoryFixture::new(&[
        ("aa", "Write `docs/setup.md`."),
        ("AGENTS.md", "Read `docs/setup.md`.\n"),
        ("docs/setup.md", RULE),
    ]);
    let findings = fixture.with_commit("Delete", &[("docs/setup.md", "")]).run_audit();
    assert_eq!(findings, ["note removed-target AGENTS.md:1 <- docs/setup.md"]);
}

#[test]
fn removed_heading_is_a_warning_and_unknown_heading_is_not() {
    let links = "See [memory](../aa/SKILL.md#memory-limits) and [logs](../aa/SKILL.md#logs).";
    let fixture = HistoryFixture::new(&[("aa", "## Memory limits\n\nText."), ("bb", links)]);
    let fixture = fixture.with_files(&[("aa", "## Memory and disk limits\n\nText.")]);
    assert_eq!(fixture.run_audit(), ["warning removed-target bb:6 <- aa"]);
    let repairs = fixture.with_commit("Retitle", &[]).list_repairs(None);
    assert_eq!(repairs, [create_replacement("memory-limits", "memory-and-disk-limits")]);
}

#[test]
fn complete_list_that_lacks_a_new_skill_is_a_note_at_change_time() {
    let names = ["code", "docs", "tests", "design", "security", "speed"].map(|topic| format!("review-{topic}"));
    let format_list = |names: &[String]| names.iter().map(|name| format!("- `{name}`\n")).collect::<String>();
    let (complete, partial) = (format_list(&names), format_list(&names[..3]));
    let other_list = complete.replace("`\n", "`: reviews it\n");
    let mut files = vec![("README.md", &*complete), ("AGENTS.md", &*partial), ("CLAUDE.md", &*other_list)];
    files.extend(names.iter().map(|name| (name.as_str(), "Reviews it.")));
    let updated = format!("{other_list}- `review-licenses`\n");
    let fixture = HistoryFixture::new(&files)
        .with_commit("Add", &[("review-licenses", "Reads licenses."), ("CLAUDE.md", &updated)]);
    assert_eq!(fixture.check_last_commit(), ["note inventory README.md:1-6 <- review-licenses"]);
    assert_eq!(fixture.run_audit(), NO_FINDINGS);
    assert_eq!(fixture.with_commit("Add", &[("deploy", "Deploys it.")]).check_last_commit(), NO_FINDINGS);
}

#[test]
fn table_of_old_and_new_names_and_label_of_a_link_are_vetoed() {
    let (old_path, new_path) = ("skills/aa/limits.md", "skills/aa/queue/limits.md");
    let fixture = HistoryFixture::new(&[
        ("video-core", RULE),
        ("aa", "See [limits.md](limits.md)."),
        (old_path, "Keep to the limits of the queue.\n"),
        ("README.md", "| `video-core` | |\n"),
    ]);
    let fixture = rename_skill(fixture).with_files(&[
        ("aa", "See [limits.md](queue/limits.md)."),
        (old_path, ""),
        (new_path, "Keep to the limits of the queue.\n"),
        ("README.md", "| `video-core` | `video-base` |\n"),
    ]);
    assert_eq!(fixture.run_audit(), NO_FINDINGS);
}

#[test]
fn qualified_name_is_resolved_in_its_plugin() {
    let fixture = HistoryFixture::new(&[
        (".claude-plugin/plugin.json", r#"{"name": "kit"}"#),
        ("commands/init.md", RULE),
        ("aa", "Run /kit:init, then /other:init."),
    ]);
    let fixture = fixture.with_commit("Rename", &[("commands/init.md", ""), ("commands/project-init.md", RULE)]);
    assert_eq!(fixture.list_repairs(None), [create_replacement("kit:init", "kit:project-init")]);
}

#[test]
fn file_outside_a_sparse_checkout_is_not_deleted() {
    let fixture = HistoryFixture::new(&[("video-core", RULE), ("promo", "Run `/video-core` first.")]);
    fixture.directory.run_git(&["sparse-checkout", "set", "skills/promo"]);
    assert!(!fixture.directory.has_path("skills/video-core"));
    assert_eq!(fixture.run_audit(), NO_FINDINGS);
}

#[test]
fn index_divided_into_categories_is_one_list() {
    let names: Vec<_> = ('a'..='h').map(|letter| format!("{letter}x-tool")).collect();
    let format_category = |names: &[String]| format!("## Category\n\n- `{}`\n\n", names.join("`\n- `"));
    let readme: String = names.chunks(4).map(format_category).collect();
    let files: Vec<_> = names.iter().map(|name| (name.as_str(), "Does it.")).chain([("README.md", &*readme)]).collect();
    let findings = HistoryFixture::new(&files).with_files(&[("deploy", "Deploys it.")]).run_audit();
    assert_eq!(findings, ["note inventory README.md:3-13 <- deploy"]);
}

#[test]
fn package_with_the_name_of_a_renamed_skill_is_vetoed() {
    for (usage, expected_count) in [
        ("npm install --save video-core", 1),
        ("import { encode } from 'video-core';", 1),
        ("/plugin install video-core", 2),
    ] {
        let fixture = HistoryFixture::new(&[
            ("video-core", RULE),
            ("promo", "Call `video-core` to encode.\n\nThen run the `video-core` skill."),
            ("setup", usage),
        ]);
        let findings = fixture.with_commit("Rename", &[("video-core", ""), ("video-base", RULE)]).run_audit();
        assert_eq!(findings.len(), expected_count, "{usage}: {findings:?}");
    }
}

#[test]
fn command_that_became_a_workflow_is_not_removed() {
    let fixture = HistoryFixture::new(&[
        ("plugins/kit/commands/audit.md", "Audits the code.\n"),
        ("plugins/kit/skills/review/SKILL.md", "---\nname: review\ndescription: Reviews.\n---\n\nRun `/kit:audit`.\n"),
    ]);
    let deleted = fixture.with_commit("Delete", &[("plugins/kit/commands/audit.md", "")]);
    assert_eq!(deleted.run_audit().len(), 1);
    assert_eq!(deleted.with_commit("Add", &[("plugins/kit/workflows/audit.js", "run();\n")]).run_audit(), NO_FINDINGS);
}
