//! A new process compiles only an edit's dependents, and any sequence of edits gives the output of a clean build.

use camino::Utf8Path;
use fastrand::Rng;
use sklink_build::{BuildOptions, BuildReport, Builder};
use sklink_project::{Changes, Project};

use crate::support::{TestProject, format_document, format_link, get_codes, get_strings};

#[test]
fn new_process_compiles_dependents_and_reports_reasons() {
    let tree = TestProject::with_skills(&[
        ("rules", "## Memory\n\nKeep 3000 MiB free. See [this](absent.md)."),
        ("direct", &format_link("include: rules\nsection: Memory")),
        ("indirect", &format_link("include: direct")),
        ("caller", &format_link("call: rules")),
        ("plain", "Plain."),
    ]);
    let first = tree.run_json(&["build"], 0);
    tree.write_file("skills/plain/SKILL.md", tree.read_file("skills/plain/SKILL.md"));
    let second = tree.run_json(&["build"], 0);
    assert!(get_strings(&second["compiled"]).is_empty() && get_codes(&first).contains(&"W104"));
    assert_eq!(second["diagnostics"], first["diagnostics"]);

    tree.replace_text("skills/rules/SKILL.md", "3000", "4000");
    let reasons = "Compiled direct: the section `Memory` of skills/rules/SKILL.md changed\n\
                   Compiled indirect: the section `Memory` of skills/rules/SKILL.md changed\n\
                   Compiled rules: its own files changed\n";
    assert_eq!(tree.run_command(&["build", "--verbose"]).stderr, reasons);
}

#[test]
fn corrupt_record_causes_recompilation_without_writes() {
    let tree = TestProject::with_skills(&[("one", "First.")]);
    tree.run_json(&["build"], 0);
    let record = std::fs::read(tree.resolve_path(".sklink/build")).unwrap();
    let flipped: Vec<_> = record.iter().enumerate().map(|(at, byte)| byte ^ u8::from(at == 40)).collect();
    for damaged in [&record[..record.len() / 2], &flipped, &[]] {
        tree.write_file(".sklink/build", damaged);
        let reply = tree.run_json(&["build"], 0);
        assert_eq!((get_strings(&reply["compiled"]), get_strings(&reply["written"])), (vec!["one"], vec![]));
    }
}

/// Makes one random edit, and returns the path that it touched.
fn apply_random_edit(tree: &TestProject, rng: &mut Rng) -> String {
    let (own, other, word) = (rng.u8(0..6), rng.u8(0..6), rng.u8(0..3));
    let directory = format!("skills/{}s{own}", if rng.u8(0..8) == 0 { "group/" } else { "" });
    let block = format_link(&match rng.u8(0..7) {
        0 => format!("call: s{other}"),
        1 => format!("include: s{other}\nsection: Files"),
        2 => format!("include: s{other}\nsection: Rule\nas: reference"),
        3 => format!("include: s{other}\nfile: references/notes.md"),
        4 => format!("include: c{word}"),
        5 => "pick: catalog\naxis: [a0]\noptional: true".to_owned(),
        _ => format!("include: s{other}"),
    });
    let files = format!("Run `scripts/run.sh`. See [notes](references/notes.md#top) and [that](../s{other}/SKILL.md).");
    let body = format!(
        "## Rule\n\nRule {word}.\n\n## Files\n\n{files}\n\n## Links\n\n{}",
        if rng.bool() { &block } else { "None." }
    );
    let (path, text) = match rng.u8(0..12) {
        0 => (directory, None),
        1 => (format!("{directory}/{}", ["references", "scripts", "SKILL.md"][usize::from(word)]), None),
        2 => (format!("catalogs/c{word}.md"), None),
        3 | 4 => (
            format!("catalogs/c{word}.md"),
            Some(format!("---\ndescription: Take {own}.\naxis: [a{}]\n---\n\nText {other}.\n", other % 2)),
        ),
        5 => (
            format!("{directory}/scripts/{}.sh", if rng.bool() { "run" } else { "helper" }),
            Some(format!("echo {word}")),
        ),
        6 => (
            format!("{directory}/references/notes.md"),
            Some(format!(
                "# {}\n\nNote.\n\n{}",
                ["Top", "Other"][usize::from(other % 2)],
                if word == 0 { &block } else { "" }
            )),
        ),
        7 => (
            format!("{directory}/SKILL.md"),
            Some(format_document(&format!("s{}", if word == 0 { other } else { own }), &body).replace("Does", "Makes")),
        ),
        _ => (format!("{directory}/SKILL.md"), Some(format_document(&format!("s{own}"), &body))),
    };
    match text {
        Some(text) => tree.write_file(&path, text),
        None if tree.has_path(&path) => tree.remove_path(&path),
        None => {}
    }
    path
}

fn create_build_options(out: &str) -> BuildOptions {
    BuildOptions { out: vec![out.into()], ..BuildOptions::default() }
}

fn build_in_new_project(
    open: fn(&Utf8Path) -> Result<Project, sklink_compiler::Diagnostic>,
    root: &Utf8Path,
    out: &str,
) -> (Project, Builder, BuildReport) {
    let mut project = open(root).unwrap();
    let create_builder = if out == "remembered" { Builder::with_saved_record } else { Builder::new };
    let mut builder = create_builder(&mut project, create_build_options(out));
    let report = builder.build_project(&mut project);
    (project, builder, report)
}

#[test]
fn incremental_build_matches_clean_build() {
    let mut clean_builds = 0;
    for seed in 0..6 {
        let (tree, mut rng) = (TestProject::with_skills(&[("anchor", "Stays.")]), Rng::with_seed(seed));
        let root = &camino::Utf8PathBuf::try_from(tree.get_root()).unwrap();
        let (mut running, mut builder, _) = build_in_new_project(Project::open, root, "watched");
        for step in 0..50 {
            let mut touched: Vec<_> = (0..rng.u8(1..4)).map(|_| apply_random_edit(&tree, &mut rng)).collect();
            // Files with errors are removed every other step, so that errors do not accumulate.
            let errors = Project::open(root)
                .unwrap()
                .collect_diagnostics()
                .into_iter()
                .filter(|found| found.is_error() && step % 2 == 1);
            for path in errors.map(|error| error.location.path).filter(|path| tree.has_path(path)) {
                tree.remove_path(&path);
                touched.push(path);
            }
            running.apply_changes(&Changes::from_paths(touched)).unwrap();
            let watched = builder.build_project(&mut running);
            let (project, remembering, remembered) = build_in_new_project(Project::open_with_cache, root, "remembered");
            remembering.save_record(&project);
            let (.., fresh) = build_in_new_project(Project::open, root, "fresh");

            let is_clean = !fresh.diagnostics.iter().any(|diagnostic| diagnostic.is_error());
            clean_builds += usize::from(is_clean);
            for (out, report) in [("watched", watched), ("remembered", remembered)] {
                assert_eq!(report.diagnostics, fresh.diagnostics, "{out}, seed {seed}, step {step}");
                let (actual, expected) = (tree.read_files(out), tree.read_files("fresh"));
                let mut expected_files = expected.iter().filter(|(path, _)| !path.starts_with(".sklink"));
                assert!(
                    expected_files.all(|(path, bytes)| actual.get(path) == Some(bytes)),
                    "{out}, seed {seed}, step {step}"
                );
                assert!(!is_clean || actual == expected, "{out}, seed {seed}, step {step}");
            }
            tree.remove_path("fresh");
        }
    }
    assert!(clean_builds > 60, "only {clean_builds} builds were free of errors");
}
