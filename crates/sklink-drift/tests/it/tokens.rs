//! The evidence `sweep` and `fact`.

use sklink_drift::Repair;

use crate::fixture::{HistoryFixture, NO_FINDINGS};

const TOPICS: [&str; 4] = ["billing", "search", "upload", "export"];

/// Gives each of `topics` a command line with `flag`.
fn commit_flag(fixture: HistoryFixture, topics: &[&str], flag: &str) -> HistoryFixture {
    for topic in topics {
        fixture.directory.write_skill(topic, &format!("Deploy {topic} with `shipit {flag} prod`."));
    }
    fixture.with_commit("Set the flag", &[])
}

fn create_incomplete_sweep() -> HistoryFixture {
    commit_flag(commit_flag(HistoryFixture::default(), &TOPICS, "--env-file"), &TOPICS[..3], "--config")
}

#[test]
fn sweep_reports_the_missed_token_in_audit_and_at_change_time() {
    let fixture = create_incomplete_sweep();
    assert_eq!(fixture.run_audit(), ["note sweep export:6 <- billing"]);
    assert_eq!(fixture.check_last_commit(), fixture.run_audit());
    assert_eq!(fixture.list_repairs(None), [("--env-file".to_owned(), Repair::Replace("--config".to_owned()))]);
}

#[test]
fn token_that_was_written_again_is_in_use() {
    assert_eq!(commit_flag(create_incomplete_sweep(), &["report"], "--env-file").run_audit(), NO_FINDINGS);
}

#[test]
fn token_that_remains_in_more_files_than_changed_is_in_use() {
    let fixture = commit_flag(HistoryFixture::default(), &["one", "two", "three"], "--env-file");
    let fixture = commit_flag(commit_flag(fixture, &TOPICS, "--env-file"), &TOPICS[..3], "--config");
    assert_eq!(fixture.run_audit(), NO_FINDINGS);
}

#[test]
fn flag_renamed_in_a_script_is_a_fact_at_change_time_only() {
    let path = "skills/encode/scripts/encode.py";
    let fixture = HistoryFixture::new(&[
        ("encode", "Encodes a video."),
        (path, "parser.add_argument('--fast-start')\n"),
        ("promo", "Pass `--fast-start yes`, but not `--fast-start-all`."),
    ]);
    let fixture = fixture.with_commit("Rename", &[(path, "parser.add_argument('--streaming')\n")]);
    assert_eq!(fixture.check_last_commit(), [format!("note fact promo:6 <- {path}")]);
    assert_eq!(fixture.run_audit(), NO_FINDINGS);
}

#[test]
fn token_that_the_source_still_uses_is_no_fact() {
    let text = "Start the job with `--lock-wait`.\n\nRetry it with `--lock-wait` too.";
    let fixture = HistoryFixture::new(&[("aa", text), ("bb", "Always pass `--lock-wait`.")]);
    assert_eq!(fixture.with_files(&[("aa", &text.replacen("--lock-wait", "--queue", 1))]).run_audit(), NO_FINDINGS);
}

#[test]
fn quantity_is_a_fact_only_in_the_same_context() {
    let source = "Before a render starts, check that the machine has 8 GB of free memory.";
    let fixture = HistoryFixture::new(&[
        ("heavy-jobs", source),
        ("backup", "Copy the archive to a stick of 8 GB."),
        ("by-name", "The limit of heavy-jobs is 8 GB."),
        ("by-subject", "Each render needs 8 GB, so add memory."),
        ("other-number", "Each render needs 0.8 GB or 18 GB of memory."),
    ]);
    let findings = fixture.with_files(&[("heavy-jobs", &source.replace("8 GB", "3000 MiB"))]).run_audit();
    assert_eq!(findings, ["note fact by-name:6 <- heavy-jobs", "note fact by-subject:6 <- heavy-jobs"]);
}

#[test]
fn path_with_added_directory_is_stale_only_without_it() {
    let fixture = HistoryFixture::new(&[
        ("aa", "Write the result to `docs/contract.md` first."),
        ("bb", "Read `docs/contract.md`."),
        ("cc", "Read `stage/docs/contract.md`."),
    ]);
    let findings = fixture.with_files(&[("aa", "Write the result to `stage/docs/contract.md` first.")]).run_audit();
    assert_eq!(findings, ["note fact bb:6 <- aa"]);
}

#[test]
fn hyphenated_prose_is_no_token() {
    let fixture = HistoryFixture::new(&[("aa", "Use the `read-only` mode here."), ("bb", "Keep a read-only replica.")]);
    assert_eq!(fixture.with_files(&[("aa", "Use the `dry-run` mode here.")]).run_audit(), NO_FINDINGS);
}

#[test]
fn token_that_still_names_a_skill_is_no_fact() {
    let fixture = HistoryFixture::new(&[
        ("aa", "Then run `video-core` on it."),
        ("bb", "See `video-core`."),
        ("video-core", "Encodes."),
    ]);
    assert_eq!(fixture.with_files(&[("aa", "Then run `video-base` on it.")]).run_audit(), NO_FINDINGS);
}

#[test]
fn flag_replaced_in_a_reworded_line_is_a_fact() {
    let old = "Start each heavy render job on the shared farm with `--lock-wait` and then stay until it ends.";
    let new = "With `--queue`, start each heavy render job on the shared farm and then stay until it ends.";
    let fixture = HistoryFixture::new(&[("aa", old), ("bb", "Always pass `--lock-wait`.")]);
    assert_eq!(fixture.with_files(&[("aa", new)]).run_audit(), ["note fact bb:6 <- aa"]);
}

#[test]
fn sweep_inserts_no_directory_into_a_longer_path() {
    let fixture = commit_flag(HistoryFixture::default(), &TOPICS[..3], "story-map.md");
    let fixture = commit_flag(fixture, &["export"], "prompts/story-map.md");
    let fixture = commit_flag(fixture, &TOPICS[..3], "skills/story-map/SKILL.md");
    std::assert_matches!(&fixture.list_repairs(None)[..], [(_, Repair::Manual(_))]);
}
