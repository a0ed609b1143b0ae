use std::assert_matches;
use std::fs;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use sklink_fixture::TestDirectory;
use sklink_runtime::{Request, Runtime};

use crate::support::{assert_contains, format_document, format_link, load_content};

fn create_watched_runtime() -> (TestDirectory, Runtime, Receiver<()>) {
    let directory = TestDirectory::default();
    directory.write_file("skills/tea/SKILL.md", format_document("tea", &format_link("include: rules")));
    directory.write_file("skills/rules/SKILL.md", format_document("rules", "FIRST"));
    let runtime = Runtime::watch(directory.get_root()).unwrap();
    let (sender, notifications) = mpsc::channel();
    runtime.subscribe(move || _ = sender.send(()));
    (directory, runtime, notifications)
}

#[track_caller]
fn wait_until(notifications: &Receiver<()>, condition: impl Fn() -> bool) {
    loop {
        notifications.recv_timeout(Duration::from_secs(60)).expect("the subscriber was not notified");
        if condition() {
            return;
        }
    }
}

#[test]
fn next_request_serves_saved_file() {
    let (directory, runtime, _) = create_watched_runtime();
    for round in 0..20 {
        directory.write_file("skills/rules/SKILL.md", format_document("rules", &format!("ROUND-{round:02}")));
        assert_contains(load_content(&runtime, "tea"), &[&format!("ROUND-{round:02}")]);
    }
}

#[test]
fn subscriber_is_notified_of_created_and_deleted_skills() {
    let (directory, runtime, notifications) = create_watched_runtime();
    directory.write_file("skills/new/SKILL.md", format_document("new", "Zebras."));
    wait_until(&notifications, || runtime.search("zebra", 5).unwrap().len() == 1);
    fs::remove_dir_all(directory.resolve_path("skills/rules")).unwrap();
    wait_until(&notifications, || runtime.skill("rules").is_err());
    assert_contains(runtime.load("tea", &Request::default()).unwrap_err(), &["E008"]);
}

#[test]
fn runtime_reports_invalid_config_and_applies_corrected_config() {
    let (directory, runtime, notifications) = create_watched_runtime();
    directory.write_file("sklink.toml", "[search]\nmodle = 'x'\n");
    wait_until(&notifications, || runtime.config_fault().is_some());
    assert_contains(load_content(&runtime, "tea"), &["FIRST"]);
    directory.write_file("sklink.toml", "[search]\nmodel = './no-model-here'\n");
    wait_until(&notifications, || runtime.config().unwrap().search.is_semantic());
    assert_eq!(runtime.config_fault(), None);
    assert_matches!(runtime.search("tea", 1), Err(sklink_runtime::Error::Model(_)));
}

#[test]
fn concurrent_requests_observe_atomic_edits() {
    let (directory, runtime, _) = create_watched_runtime();
    let save = |round: u32| {
        directory
            .write_file("draft", format_document("rules", &format!("# A\n\nROUND-{round}\n\n# B\n\nROUND-{round}")));
        fs::rename(directory.resolve_path("draft"), directory.resolve_path("skills/rules/SKILL.md")).unwrap();
    };
    save(0);
    let both = format_link("include: rules\nsection: A") + &format_link("include: rules\nsection: B");
    directory.write_file("skills/tea/SKILL.md", format_document("tea", &both));
    let is_done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| {
                while !is_done.load(Ordering::Relaxed) {
                    let text = load_content(&runtime, "tea");
                    let rounds: Vec<_> = text.lines().filter(|line| line.starts_with("ROUND")).collect();
                    assert_matches!(rounds[..], [a, b] if a == b, "{text}");
                }
            });
        }
        for round in 1..=8 {
            std::thread::sleep(Duration::from_millis(25));
            save(round);
        }
        is_done.store(true, Ordering::Relaxed);
    });
    assert_contains(load_content(&runtime, "tea"), &["ROUND-8"]);
}

#[test]
fn panicking_subscriber_does_not_end_notifications() {
    let (directory, runtime, notifications) = create_watched_runtime();
    runtime.subscribe(|| panic!("injected"));
    for name in ["first", "second", "third"] {
        directory.write_file(&format!("skills/{name}/SKILL.md"), format_document(name, "Go."));
        wait_until(&notifications, || runtime.skill(name).is_ok());
    }
}

#[test]
fn deleted_files_do_not_accumulate() {
    let (directory, runtime, _) = create_watched_runtime();
    for round in 0..8 {
        let paths: Vec<_> = (0..40).map(|index| format!("skills/tea/note-{round}-{index}.md")).collect();
        paths.iter().for_each(|path| directory.write_file(path, "A note."));
        directory.write_file("skills/rules/SKILL.md", format_document("rules", &format!("ROUND-{round}")));
        assert_contains(load_content(&runtime, "tea"), &[&format!("ROUND-{round}")]);
        paths.iter().for_each(|path| fs::remove_file(directory.resolve_path(path)).unwrap());
    }
    let file_count = runtime.read(|db| db.count_files());
    assert!(file_count < 160, "{file_count} of 320 deleted files are retained");
}
