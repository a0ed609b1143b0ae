//! Which queries a change executes again, and that a long-running search equals a fresh one.

use sklink_drift::{Drift, Options};
use sklink_project::{Changes, OpenOptions, Project};

use crate::fixture::{HistoryFixture, RULE, format_findings, format_rule};

/// The queries that read one file.
const PER_FILE_QUERIES: [&str; 8] = [
    "parse_passages",
    "index_tokens",
    "create_document",
    "diff_file",
    "find_committed_removals",
    "find_committed_sweeps",
    "find_broken_links",
    "match_declared_sketches",
];

/// Creates a history with a declared source, a copy, a renamed skill and an incomplete sweep.
fn create_fixture() -> HistoryFixture {
    let write_commands = |fixture: HistoryFixture, count, flag: &str| {
        (0..count)
            .for_each(|index| fixture.directory.write_skill(&format!("s{index}"), &format!("Run `shipit {flag}`.")));
        fixture
    };
    let files = [
        ("aa", RULE),
        ("bb", RULE),
        ("catalog", "Other."),
        ("video-core", "Encodes every clip twice."),
        ("cc", "Run `video-core`."),
    ];
    let fixture = write_commands(HistoryFixture::default(), 5, "--env-file").with_commit("Add", &files);
    let rename = [("video-core", ""), ("video-base", "Encodes every clip twice.")];
    write_commands(fixture, 4, "--config").with_commit("Rename", &rename)
}

fn search_project(drift: &mut Drift, project: &mut Project) -> Vec<String> {
    format_findings(&drift.refresh(project, &Options::default()).unwrap().find_drift(project.db()).unwrap())
}

#[test]
fn save_executes_per_file_queries_for_that_file_only() {
    let fixture = create_fixture();
    let options = OpenOptions { logs_executions: true, ..OpenOptions::default() };
    let (mut project, mut drift) = (Project::open_with(&fixture.get_root(), options).unwrap(), Drift::default());
    assert_eq!(search_project(&mut drift, &mut project).len(), 2);
    project.db().take_executions();
    search_project(&mut drift, &mut project);
    assert_eq!(project.db().take_executions(), Vec::<String>::new());

    for seconds in ["60", "90"] {
        project.set_buffer("skills/aa/SKILL.md", Some(sklink_fixture::format_document("aa", &format_rule(seconds))));
        assert_eq!(search_project(&mut drift, &mut project)[0], "warning copy bb:6 <- aa");
        let executions = project.db().take_executions();
        let count_executions = |query: &str| executions.iter().filter(|name| *name == query).count();
        assert_eq!(PER_FILE_QUERIES.map(count_executions), [1; 8], "{executions:?}");
        assert_eq!(["read_history", "match_files"].map(count_executions), [0; 2]);
    }
}

#[test]
fn long_running_search_equals_a_fresh_one() {
    let (mut fixture, mut random) = (create_fixture(), fastrand::Rng::with_seed(11));
    let (mut project, mut drift) = (Project::open(&fixture.get_root()).unwrap(), Drift::default());
    for step in 0..24 {
        let name = random.choice(["aa", "bb", "catalog", "video-core", "README.md"]).unwrap();
        let text = format_rule(&random.u8(30..33).to_string());
        let is_deleted = name == "video-core" && fixture.directory.has_path("skills/video-core");
        fixture = fixture.with_files(&[(name, if is_deleted { "" } else { &text })]);
        if random.bool() {
            fixture.directory.run_git(&["add", "--all"]);
            fixture.directory.run_git(&["commit", "--quiet", "--allow-empty", "--message", "Change"]);
        }
        let paths = [name.to_owned(), format!("skills/{name}/SKILL.md"), format!("catalogs/{name}.md")];
        let changed = paths.into_iter().filter(|path| fixture.directory.has_path(path) || is_deleted);
        project.apply_changes(&Changes::from_paths(changed)).unwrap();
        assert_eq!(search_project(&mut drift, &mut project), fixture.run_audit(), "step {step}");
    }
}

#[test]
fn write_cancels_a_search_and_the_next_search_is_complete() {
    let fixture = create_fixture();
    let (mut project, mut drift) = (Project::open(&fixture.get_root()).unwrap(), Drift::default());
    let (search, snapshot) = (drift.refresh(&mut project, &Options::default()).unwrap(), project.db().clone());
    let reader = std::thread::spawn(move || {
        let run_searches = std::panic::AssertUnwindSafe(|| while search.find_drift(&snapshot).is_ok() {});
        salsa::Cancelled::catch(run_searches).is_err()
    });
    project.set_buffer("skills/aa/SKILL.md", Some(sklink_fixture::format_document("aa", &format_rule("60"))));
    assert!(reader.join().unwrap());
    assert_eq!(search_project(&mut drift, &mut project), fixture.with_files(&[("aa", &format_rule("60"))]).run_audit());
}

#[test]
fn duplicates_hashes_only_files_whose_sizes_collide() {
    let assets = [
        ("skills/aa/a.bin", "same"),
        ("skills/bb/b.bin", "same"),
        ("skills/bb/c.bin", "size"),
        ("skills/bb/d.bin", "1"),
    ];
    let fixture = HistoryFixture::default().with_files(&[("aa", "One."), ("bb", "Another.")]).with_files(&assets);
    let options = OpenOptions { logs_executions: true, ..OpenOptions::default() };
    let project = Project::open_with(&fixture.get_root(), options).unwrap();
    assert_eq!(sklink_drift::detect_duplicates(&project).unwrap().duplicates.len(), 1);
    assert_eq!(project.db().take_executions().iter().filter(|query| *query == "get_digest").count(), 3);
}
