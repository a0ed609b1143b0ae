//! The evidence `declared`, `copy` and `mirror`.

use sklink_drift::{Consequence, Repair, Scope, get_base_revision};

use crate::fixture::{HistoryFixture, NO_FINDINGS, RULE, format_findings, format_rule};

const REWRITE: &str = "Submit everything through our scheduler, which never blocks.";
const SCRIPT: &str = "import argparse\n\nparser = argparse.ArgumentParser()\nparser.add_argument('--quality', default='high')\nparser.parse_args()\n";

#[test]
fn changed_substance_is_a_warning_at_change_time_and_a_note_in_an_audit() {
    let fixture =
        HistoryFixture::new(&[("aa", RULE), ("bb", RULE), ("cc", RULE)]).with_files(&[("bb", &format_rule("60"))]);
    let warnings = ["warning copy aa:6 <- bb", "warning copy cc:6 <- bb"];
    assert_eq!(fixture.run_audit(), warnings);
    let fixture = fixture.with_commit("Wait longer", &[]);
    assert_eq!(fixture.check_last_commit(), warnings);
    assert_eq!(fixture.run_audit(), ["note copy aa:6 <- bb", "note copy cc:6 <- bb"]);
    assert_eq!(fixture.with_commit("Add a skill", &[("dd", "Other.")]).check_last_commit(), NO_FINDINGS);
}

#[test]
fn changed_wording_is_a_note_at_change_time_and_omitted_from_an_audit() {
    let fixture = HistoryFixture::new(&[("aa", RULE), ("bb", RULE)])
        .with_commit("Reword", &[("aa", &RULE.replace("tell", "inform"))]);
    assert_eq!(fixture.check_last_commit(), ["note copy bb:6 <- aa"]);
    let report = fixture.create_report(Scope::Usual, None);
    assert_eq!((report.rules.len(), report.counts.doubtful), (0, 1));
    assert_eq!(fixture.run_full_audit(), ["note copy bb:6 <- aa"]);
}

#[test]
fn copy_that_missed_the_second_commit_of_a_branch_is_a_warning() {
    let fixture = HistoryFixture::new(&[("aa", RULE), ("bb", RULE)])
        .with_commit("First", &[("aa", &format_rule("60")), ("bb", &format_rule("60"))])
        .with_commit("Second", &[("aa", &format_rule("90"))]);
    assert_eq!(format_findings(&fixture.create_report(Scope::Usual, Some("HEAD~2"))), ["warning copy bb:6 <- aa"]);
}

#[test]
fn change_time_id_identifies_its_base() {
    let fixture = HistoryFixture::new(&[("aa", RULE), ("bb", RULE)]).with_commit("Edit", &[("aa", &format_rule("60"))]);
    let id = fixture.create_report(Scope::Usual, Some("HEAD~1")).rules.remove(0).id;
    let fixture = fixture.with_commit("Add a skill", &[("cc", "Other.")]);
    let base = get_base_revision(&format!("{id}:skills/bb"));
    assert_eq!(fixture.create_report(Scope::Usual, base.as_deref()).rules[0].id, id);
    assert_eq!(get_base_revision(&fixture.create_report(Scope::Usual, None).rules[0].id), None);
}

#[test]
fn copies_from_different_commits_form_one_rule() {
    let fixture = HistoryFixture::new(&[("aa", RULE), ("bb", RULE), ("cc", RULE)])
        .with_commit("First", &[("aa", &format_rule("60")), ("bb", &format_rule("60"))])
        .with_commit("Second", &[("aa", &format_rule("90"))]);
    let [rule] = &fixture.create_report(Scope::Usual, None).rules[..] else { panic!("{:?}", fixture.run_audit()) };
    let subjects: Vec<_> = rule.findings.iter().map(|finding| &*finding.commit.as_ref().unwrap().subject).collect();
    assert_eq!((&*rule.source.path, subjects), ("skills/aa/SKILL.md", vec!["Second", "First"]));
}

#[test]
fn rewrite_is_paired_by_position_only_within_its_section() {
    let before = format!("## Queue\n\n{RULE}\n\n## Logs\n\nKeep them.");
    let create_fixture =
        |after: &str| HistoryFixture::new(&[("aa", &before), ("bb", RULE)]).with_commit("Rewrite", &[("aa", after)]);
    let rewritten = before.replace(RULE, REWRITE);
    let repairs = create_fixture(&rewritten).list_repairs(None);
    assert_eq!(repairs, [(RULE.to_owned(), Repair::CopySource { is_paired_by_position: true })]);
    assert_eq!(create_fixture(&rewritten.replace("Queue", "Other")).run_audit(), NO_FINDINGS);
}

#[test]
fn reverted_or_repeated_edit_yields_no_finding() {
    let create_fixture =
        || HistoryFixture::new(&[("aa", RULE), ("bb", RULE)]).with_commit("Edit", &[("aa", &format_rule("60"))]);
    assert_eq!(create_fixture().with_commit("Revert", &[("aa", RULE)]).run_audit(), NO_FINDINGS);
    let repeated = create_fixture().with_commit("Repeat", &[("bb", &format_rule("60"))]);
    assert_eq!((repeated.run_audit(), repeated.check_last_commit()), (vec![], vec![]));
}

#[test]
fn revert_in_one_skill_makes_the_other_stale() {
    let fixture = HistoryFixture::new(&[("aa", RULE), ("bb", RULE)])
        .with_commit("Edit", &[("aa", &format_rule("60")), ("bb", &format_rule("60"))])
        .with_commit("Revert", &[("bb", RULE)]);
    assert_eq!(fixture.run_audit(), ["note copy aa:6 <- bb"]);
}

#[test]
fn added_step_changes_the_list_and_edited_item_only_itself() {
    let list = format!("1. Fetch.\n2. {RULE}\n3. Build.");
    let edit_list =
        |new: &str| HistoryFixture::new(&[("aa", &list), ("bb", &list)]).with_commit("Edit", &[("aa", new)]);
    let extended = edit_list(&format!("{list}\n4. Test."));
    assert_eq!(extended.check_last_commit(), ["warning copy bb:6-8 <- aa"]);
    assert_eq!(extended.create_report(Scope::Usual, None).rules[0].get_highest_consequence(), Consequence::Step);
    assert_eq!(edit_list(&list.replace("30", "60")).check_last_commit(), ["warning copy bb:7 <- aa"]);
}

#[test]
fn split_paragraph_is_compared_with_both_halves() {
    let edit_rule = |new: &str| HistoryFixture::new(&[("aa", RULE), ("bb", RULE)]).with_commit("Split", &[("aa", new)]);
    let split = RULE.replace("lock, and", "lock,\n\nand");
    assert_eq!(edit_rule(&split).check_last_commit(), NO_FINDINGS);
    let report = edit_rule(&split.replace("30", "60")).create_report(Scope::Usual, None);
    assert_eq!((report.rules[0].source.start_line, report.rules[0].source.end_line), (6, 8));
}

#[test]
fn declared_source_is_never_the_copy_of_an_undeclared_one() {
    let fixture = HistoryFixture::new(&[("catalog", RULE), ("aa", RULE), ("bb", RULE)])
        .with_commit("Edit", &[("aa", &format_rule("60"))]);
    assert_eq!(fixture.run_audit(), ["warning diverged aa:6 <- catalog"]);
    assert_eq!(fixture.check_last_commit(), fixture.run_audit());
    let fixture = fixture.with_commit("Edit", &[("catalog", &format_rule("90"))]);
    assert_eq!(fixture.run_audit(), ["error declared bb:6 <- catalog", "warning diverged aa:6 <- catalog"]);
}

#[test]
fn history_decides_between_two_declared_sources() {
    let fixture = HistoryFixture::new(&[("catalog1", RULE), ("catalog2", RULE)])
        .with_commit("Edit", &[("catalog2", &format_rule("60"))]);
    assert_eq!(fixture.run_audit(), ["warning declared catalog1:6 <- catalog2"]);
}

#[test]
fn korean_and_chinese_rules_become_stale() {
    let korean = "배포하기 전에 남은 메모리가 3000 MiB 이상인지 확인하고 무거운 작업은 한 번에 하나만 실행한다.";
    let chinese = "部署之前请确认剩余内存不少于3000兆，并且每次只运行一个繁重的任务。";
    for rule in [korean, chinese] {
        let fixture = HistoryFixture::new(&[("aa", rule), ("bb", rule)])
            .with_commit("Edit", &[("aa", &rule.replace("3000", "4000"))]);
        assert_eq!(fixture.check_last_commit(), ["warning copy bb:6 <- aa"], "{rule}");
    }
}

#[test]
fn near_copy_is_a_note_at_change_time_with_both_versions_for_the_merge() {
    let own_rule = RULE.replace("five jobs", "ten renders");
    let fixture = HistoryFixture::new(&[("aa", RULE), ("bb", &format!("- {own_rule}"))])
        .with_commit("Edit", &[("aa", &format_rule("60"))]);
    assert_eq!(fixture.check_last_commit(), ["note copy bb:6 <- aa"]);
    assert_eq!(
        fixture.list_repairs(Some("HEAD~1")),
        [(own_rule, Repair::Merge { old: RULE.into(), new: format_rule("60") })]
    );
    assert_eq!(fixture.run_audit(), NO_FINDINGS);
}

#[test]
fn near_copy_without_the_edited_words_is_not_stale() {
    let fixture = HistoryFixture::new(&[("aa", RULE), ("bb", &format_rule("45"))])
        .with_commit("Edit", &[("aa", &format_rule("60"))]);
    assert_eq!(fixture.check_last_commit(), NO_FINDINGS);
}

#[test]
fn rewrapping_is_no_change() {
    let near_copy = RULE.replace("five jobs", "ten renders");
    let rewrapped = RULE.replace("is longer ", "is\nlonger ");
    let fixture = HistoryFixture::new(&[("aa", RULE), ("bb", RULE), ("cc", &near_copy)])
        .with_commit("Wrap", &[("aa", &rewrapped)]);
    assert_eq!(fixture.check_last_commit(), NO_FINDINGS);
}

#[test]
fn mirror_is_reported_in_an_audit_only_if_the_files_changed_together() {
    let [first, second] = ["skills/aa/scripts/encode.py", "skills/bb/scripts/encode.py"];
    let [medium, low] = ["medium", "low"].map(|quality| SCRIPT.replace("high", quality));
    let create_fixture =
        |script| HistoryFixture::new(&[("aa", "One."), ("bb", "Two."), (first, script), (second, script)]);
    let expected = [format!("note mirror {second}:4 <- {first}")];

    let separate = create_fixture(&medium).with_commit("Lower one", &[(first, &low)]);
    assert_eq!((separate.check_last_commit(), separate.run_audit()), (expected.to_vec(), vec![]));

    let together = create_fixture(SCRIPT).with_commit("Lower both", &[(first, &medium), (second, &medium)]);
    let together = together.with_commit("Lower one", &[(first, &low)]);
    assert_eq!(together.run_audit(), expected);
    let [(old, Repair::Replace(new))] = &together.list_repairs(None)[..] else { panic!() };
    assert_eq!(medium.replace(old, new), low);
}

#[test]
fn added_statement_is_a_note_unless_it_is_a_numbered_step() {
    let statement = "On the farm, also run `farm-status` twice and attach what it prints to the ticket.";
    let check_addition = |old: &str, separator: &str| {
        let fixture = HistoryFixture::new(&[("aa", old), ("bb", old)]);
        fixture.with_commit("Add", &[("aa", &format!("{old}{separator}{statement}"))]).check_last_commit()
    };
    assert_eq!(check_addition(RULE, " "), ["note copy bb:6 <- aa"]);
    assert_eq!(check_addition(&format!("1. Fetch.\n2. {RULE}"), "\n3. "), ["warning copy bb:6-7 <- aa"]);
}

#[test]
fn each_kind_of_substance_is_a_warning_even_in_a_large_change() {
    let rule =
        "Run `make check --fast` from tools/ci/run.sh before each push, and wait at most 30 seconds for the lock.";
    let format_page =
        |word: &str, rule: &str| (0..20).map(|index| format!("{word} {index} of all.\n\n")).collect::<String>() + rule;
    for (old, new) in [
        ("30", "60"),
        ("tools/ci", "tools/qa"),
        ("--fast", "--fast --quiet"),
        ("make", "just"),
        ("and wait", "and never wait"),
    ] {
        let fixture = HistoryFixture::new(&[("aa", &format_page("Step", rule)), ("bb", rule)]);
        let fixture = fixture.with_files(&[("aa", &format_page("Part", &rule.replace(old, new)))]);
        assert_eq!(fixture.run_audit(), ["warning copy bb:6 <- aa"], "{new}");
    }
}

#[test]
fn edit_to_a_derived_file_does_not_make_its_original_stale_in_an_audit() {
    let create_fixture = || HistoryFixture::new(&[("aa", RULE)]).with_commit("Copy", &[("bb", RULE)]);
    assert_eq!(create_fixture().with_commit("Edit", &[("bb", &format_rule("60"))]).run_audit(), NO_FINDINGS);
    assert_eq!(
        create_fixture().with_commit("Edit", &[("aa", &format_rule("60"))]).run_audit(),
        ["note copy bb:6 <- aa"]
    );
}

#[test]
fn line_of_a_script_is_a_copy_only_within_copied_code() {
    let line = "    with open(path) as stream:\n";
    let function = format!(
        "def load_state(path, default):\n    if not exists(path):\n        return default\n{line}        state = parse_state(stream.read())\n    validate_state(state, strict=True)\n    return merge_defaults(state, default)\n"
    );
    let paths = ["skills/aa/scripts/one.py", "skills/aa/scripts/two.py", "skills/aa/scripts/three.py"];
    let (copy, unrelated) = (
        format!("{function}run()\n"),
        format!("def count_rows(path):\n{line}        return sum(1 for row in stream)\n"),
    );
    let fixture =
        HistoryFixture::new(&[("aa", "Text."), (paths[0], &function), (paths[1], &copy), (paths[2], &unrelated)]);
    let findings = fixture.with_files(&[(paths[0], &function.replace("open(path)", "open(path, 'rb')"))]).run_audit();
    assert_eq!(findings, [format!("note copy {}:4 <- {}", paths[1], paths[0])]);
}

#[test]
fn script_outside_the_skills_can_be_the_source_of_a_mirror() {
    let (source, copy) = ("tools/encode.py", "skills/aa/scripts/encode.py");
    let fixture = HistoryFixture::new(&[("aa", "Text."), (source, SCRIPT), (copy, SCRIPT)]);
    let findings = fixture.with_files(&[(source, &SCRIPT.replace("high", "low"))]).run_audit();
    assert_eq!(findings, [format!("note mirror {copy}:4 <- {source}")]);
}

#[test]
fn removed_pipe_contradicts_a_copy_although_every_word_remains() {
    let old = "```sh\ncurl -sSfL https://example.org/tools/cli/main/install.sh | sh\n```";
    let new = old.replace(
        "| sh",
        "-o /tmp/install.sh\n# Review the script before you run it.\nless /tmp/install.sh\nsh /tmp/install.sh",
    );
    let fixture = HistoryFixture::new(&[("aa", old), ("bb", old)]);
    assert_eq!(fixture.with_files(&[("aa", &new)]).run_audit(), ["warning copy bb:6-8 <- aa"]);
}

#[test]
fn audit_omits_a_mirror_that_differs_only_in_front_matter() {
    let [first, second] = ["skills/aa/references/guide.md", "skills/bb/references/guide.md"];
    let [old, new] =
        ["high", "medium"].map(|quality| format!("---\nmodel: large\n---\n\n{}", SCRIPT.replace("high", quality)));
    let fixture = HistoryFixture::new(&[("aa", "One."), ("bb", "Two."), (first, &old), (second, &old)]);
    let fixture = fixture.with_commit("Change both", &[(first, &new), (second, &new)]);
    let fixture = fixture.with_commit("Drop a key", &[(first, &new.replace("model: large\n", ""))]);
    assert_eq!((fixture.check_last_commit().len(), fixture.run_audit().len()), (1, 0));
}
