//! What is found without history: diverged passages and duplicates.

use sklink_drift::{DiffSegment, Scope, diff_words};

use crate::fixture::{HistoryFixture, NO_FINDINGS, RULE, format_rule};

#[test]
fn diverged_passages_are_listed_only_on_request_unless_one_is_declared() {
    let fixture = HistoryFixture::new(&[("aa", RULE), ("bb", &format_rule("60"))]);
    assert_eq!(fixture.run_audit(), NO_FINDINGS);
    assert_eq!(fixture.run_full_audit(), ["note diverged bb:6 <- aa"]);
    let fixture = HistoryFixture::new(&[("aa", RULE), ("catalog", &format_rule("60"))]);
    assert_eq!(fixture.run_audit(), ["warning diverged aa:6 <- catalog"]);
    assert_eq!(fixture.run_full_audit(), fixture.run_audit());
}

#[test]
fn template_instances_are_not_drift() {
    let instantiate_rule = |name: &str| RULE.replace("the lock", &format!("the {name} lock"));
    let fixture =
        HistoryFixture::new(&[("stripe", &instantiate_rule("Stripe")), ("paddle", &instantiate_rule("Paddle"))]);
    assert_eq!(fixture.run_full_audit(), NO_FINDINGS);
}

#[test]
fn consecutive_identical_passages_are_one_duplicate() {
    let passages = format!("{RULE}\n\n- one\n- two\n\n```sh\nmake\n```");
    let fixture =
        HistoryFixture::new(&[("aa", &format!("Own.\n\n{passages}")), ("catalog", &format!("{passages}\n\nMore."))]);
    assert_eq!(fixture.run_full_audit(), ["note duplicate aa:8-15 <- catalog"]);
}

#[test]
fn large_cluster_of_near_copies_yields_few_rules() {
    let files: Vec<_> = (100..400).map(|number| (format!("s{number}x"), format_rule(&number.to_string()))).collect();
    let files: Vec<_> = files.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
    let rules = HistoryFixture::default().with_files(&files).create_report(Scope::All, None).rules;
    assert_eq!(rules.iter().map(|rule| rule.findings.len()).sum::<usize>(), 299);
    assert!(rules.len() < 10, "{} rules", rules.len());
}

#[test]
fn word_diff_reconstructs_both_texts() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut create_text = || {
        let words = (0..random.usize(1..30))
            .map(|_| random.choice(["a", "lock", "메모리", "内存", "`x`", "scheduler,"]).unwrap());
        words.collect::<Vec<_>>().join(" ")
    };
    for _ in 0..500 {
        let (old, new) = (create_text(), create_text());
        let (mut before, mut after) = (String::new(), String::new());
        for segment in diff_words(&old, &new) {
            match segment {
                DiffSegment::Same(words) => {
                    [&mut before, &mut after].into_iter().for_each(|side| side.push_str(&words))
                }
                DiffSegment::Removed(words) => before += &words,
                DiffSegment::Added(words) => after += &words,
            }
        }
        assert_eq!((before.replace(' ', ""), after.replace(' ', "")), (old.replace(' ', ""), new.replace(' ', "")));
    }
}
