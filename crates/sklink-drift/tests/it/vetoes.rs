//! What is not drift.

use sklink_drift::Scope;

use crate::fixture::{HistoryFixture, NO_FINDINGS, RULE, format_rule};

fn edit_shared_text(old: &str, new: &str) -> Vec<String> {
    HistoryFixture::new(&[("stripe", old), ("paddle", old)]).with_commit("Edit", &[("stripe", new)]).check_last_commit()
}

#[test]
fn frozen_and_generated_files_are_neither_copies_nor_sources() {
    let generated = format!("# Auto-generated from aa. Do not edit.\n\n{RULE}\n");
    let spared = [
        ("skills/aa/evals/case.md", RULE),
        ("skills/aa/CHANGELOG.md", RULE),
        ("skills/aa/results/2026-03-01/rules.md", RULE),
        ("skills/aa/results/run-3/rules.md", RULE),
        ("docs/plans/README.md", RULE),
        ("skills/bb/references/rules.md", &generated),
    ];
    let create_fixture = || {
        HistoryFixture::default()
            .with_files(&spared)
            .with_commit("Add", &[("aa", RULE), ("bb", "Own."), ("tests", RULE)])
    };
    assert_eq!(create_fixture().with_files(&[("aa", &format_rule("60"))]).run_audit(), ["warning copy tests:6 <- aa"]);
    let fixture = create_fixture();
    assert_eq!(fixture.create_report(Scope::Usual, None).counts.frozen, 5);
    spared.iter().for_each(|(path, _)| fixture.directory.replace_text(path, "30", "60"));
    assert_eq!(fixture.run_audit(), NO_FINDINGS);
}

#[test]
fn installed_skill_is_not_a_copy() {
    let installed = sklink_fixture::format_document("vendored", RULE);
    let files = [("aa", RULE), (".agents/skills/vendored/SKILL.md", &*installed)];
    let edit_source = |fixture: HistoryFixture| fixture.with_files(&[("aa", &format_rule("60"))]).run_audit();
    assert_eq!(edit_source(HistoryFixture::new(&files)).len(), 1);
    let lock = r#"{"version": 1, "skills": {"vendored": {"source": "acme/skills"}}}"#;
    assert_eq!(edit_source(HistoryFixture::new(&[files[0], files[1], ("skills-lock.json", lock)])), NO_FINDINGS);
}

#[test]
fn own_version_and_date_are_not_drift_but_a_required_version_is() {
    let record =
        "This skill is at version 1.4.0, and its examples were last verified on 2025-01-10 by the nightly job.";
    assert_eq!(edit_shared_text(record, &record.replace("1.4.0", "1.5.0").replace("-01-", "-02-")), NO_FINDINGS);
    let requirement =
        "Install Python version 3.12 first, and send the header for API version 2025-01-10 with each call.";
    let requirement = &format!("As of now: {requirement}").replace("API version ", "the model large-");
    for (old, new) in [("3.12", "3.14"), ("-01-", "-02-")] {
        assert_eq!(edit_shared_text(requirement, &requirement.replace(old, new)), ["warning copy paddle:6 <- stripe"]);
    }
}

#[test]
fn passage_with_inserted_skill_name_is_adapted() {
    let fixture = HistoryFixture::new(&[("stripe", RULE), ("paddle", RULE)]);
    let fixture = fixture.with_commit("Adapt", &[("stripe", &RULE.replace("the lock", "the Stripe lock"))]);
    let report = fixture.create_report(Scope::All, None);
    assert_eq!((report.rules.len(), report.counts.deliberate), (0, 1));
    assert_eq!(fixture.check_last_commit(), NO_FINDINGS);
}

#[test]
fn translation_is_vetoed_but_an_added_keyword_is_not() {
    let korean = "잠금은 30초까지만 기다리고, 대기 작업이 다섯 개를 넘으면 요청한 사람에게 알린다.";
    assert_eq!((edit_shared_text(RULE, korean), edit_shared_text(korean, RULE)), (vec![], vec![]));
    assert_eq!(edit_shared_text(RULE, &RULE.replace("lock", "lock (잠금)")), ["note copy paddle:6 <- stripe"]);
}

#[test]
fn line_that_describes_history_is_vetoed() {
    let fixture = HistoryFixture::new(&[
        ("video-core", RULE),
        ("by-word", "This was formerly part of `video-core`."),
        ("by-heading", "## Migration\n\nUninstall `video-core`."),
        ("other-item", "- Delete the old files.\n- Run `video-core`."),
    ]);
    let findings = fixture.with_commit("Rename", &[("video-core", ""), ("video-base", RULE)]).run_audit();
    assert_eq!(findings, ["warning removed-target other-item:7 <- video-base"]);
}

#[test]
fn copy_that_states_the_new_text_nearby_is_vetoed() {
    let near_copy = format!("{}\n\nOn the farm, wait at most 60 seconds for it.", RULE.replace("five", "ten"));
    let fixture = HistoryFixture::new(&[("aa", RULE), ("bb", &near_copy)]);
    assert_eq!(fixture.with_files(&[("aa", &format_rule("60"))]).run_audit(), NO_FINDINGS);
}

#[test]
fn tool_list_is_specific_to_each_skill() {
    let format_skill =
        |name, tool| format!("---\nname: {name}\ndescription: Does it.\nallowed-tools: Read, {tool}\n---\n\nText.\n");
    let paths = ["skills/aa/SKILL.md", "skills/bb/SKILL.md"];
    let fixture = HistoryFixture::new(&[
        (paths[0], &format_skill("aa", "WebFetch")),
        (paths[1], &format_skill("bb", "WebFetch")),
    ]);
    assert_eq!(fixture.with_files(&[(paths[0], &format_skill("aa", "WebSearch"))]).run_audit(), NO_FINDINGS);
}

#[test]
fn line_endings_and_byte_order_mark_change_no_finding() {
    let near_copy = RULE.replace("five jobs", "ten renders");
    let files = [
        ("aa", RULE),
        ("bb", RULE),
        ("cc", &*near_copy),
        ("video-core", "Encodes every clip."),
        ("dd", "Run /video-core"),
    ];
    let fixture = HistoryFixture::new(&files).with_files(&[("aa", &format_rule("60")), ("video-core", "")]);
    let expected = fixture.run_audit();
    assert_eq!(expected.len(), 3);
    for name in ["aa", "bb", "cc", "dd"] {
        let path = format!("skills/{name}/SKILL.md");
        let text = fixture.directory.read_file(&path);
        fixture.directory.write_file(&path, format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n")));
    }
    assert_eq!(fixture.run_audit(), expected);
}

#[test]
fn arbitrary_edits_cause_no_panic_and_no_overlapping_repairs() {
    let terms = [
        "`video-core`",
        "--env-file",
        "--config",
        "docs/a.md",
        "(#title)",
        "[x]",
        "한글",
        "内存",
        "é",
        "8 GB",
        "9 GB",
        "kit:",
        "/",
        "|",
        "-",
        "1.",
        "#",
        "```",
        "\n",
        "\n\n",
        "\r\n",
        "wait",
        "for",
        "the",
        "lock",
        "\u{a0}",
        "\t",
        "\u{2028}",
    ];
    let mut random = fastrand::Rng::with_seed(2);
    let shared: Vec<_> = (0..300).map(|_| random.choice(terms).unwrap()).collect();
    let mut fixture = HistoryFixture::new(&[("video-core", RULE), ("skills/aa/docs/a.md", RULE)]);
    for round in 0..8 {
        for name in ["aa", "bb", "cc", "skills/aa/run.sh", "README.md"].into_iter().skip(round % 3) {
            let mut text = shared.clone();
            (0..10).for_each(|_| text[random.usize(..shared.len())] = random.choice(terms).unwrap());
            fixture = fixture.with_files(&[(name, &text.join(" "))]);
        }
        if round == 3 {
            fixture = fixture.with_files(&[("video-core", ""), ("video-base", RULE), ("skills/aa/docs/a.md", "")]);
        }
        let report = fixture.create_report(Scope::Usual, None);
        let mut spans: Vec<_> =
            report.iter_findings().map(|(_, it)| (&it.copy.path, it.copy.span.start, it.copy.span.end)).collect();
        spans.sort_unstable();
        assert!(spans.array_windows().all(|[a, b]| a.0 != b.0 || a.2 <= b.1), "{spans:?}");
        fixture.directory.commit_all("Edit");
    }
}

#[test]
fn category_or_topic_with_the_name_of_a_frozen_directory_is_compared() {
    let skill = sklink_fixture::format_document("rubric", RULE);
    let paths = [
        "skills/aa/references/changelog-format.md",
        "skills/aa/references/migrations.md",
        "skills/evals/rubric/SKILL.md",
    ];
    let fixture =
        HistoryFixture::new(&[("aa", "Own."), ("bb", RULE), (paths[0], RULE), (paths[1], RULE), (paths[2], &skill)]);
    assert_eq!(fixture.with_files(&[("bb", &format_rule("60"))]).run_audit().len(), paths.len());
}
