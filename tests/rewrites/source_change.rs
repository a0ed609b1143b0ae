//! The verification of a change, through the library.

use sklink_project::Project;
use sklink_project::change::{PlanBuilder, Rejection, SourceChange};
use sklink_syntax::Edit;

use super::{format_empty_copy, read_sources};
use crate::support::{TestProject, format_document, format_link};

const ENTRY: &str = "skills/tea/SKILL.md";

fn open_project() -> (TestProject, Project) {
    let directory = TestProject::with_skills(&[("tea", "See [notes](notes.md)."), ("user", &format_link("call: tea"))]);
    directory.write_file("skills/tea/notes.md", "Notes.\n");
    directory.write_file("skills/tea/run.py", "print(1)\n");
    let project = Project::open(directory.get_root().as_path().try_into().unwrap()).unwrap();
    (directory, project)
}

fn create_change(build: impl FnOnce(&mut SourceChange)) -> SourceChange {
    let mut change = SourceChange::default();
    build(&mut change);
    change
}

fn append_text(directory: &TestProject, path: &str, text: &str) -> SourceChange {
    let end = directory.read_file(path).len();
    create_change(|change| change.edit_file(path, [Edit::new(end..end, text)]))
}

#[test]
fn verification_rejects_each_kind_of_unsafe_change() {
    let (directory, project) = open_project();
    for (change, reason) in [
        (create_change(|it| it.edit_file(ENTRY, [Edit::new(4..9, "a"), Edit::new(8..10, "b")])), "line 2 overlaps"),
        (create_change(|it| it.edit_file(ENTRY, [Edit::new(0..9999, "")])), "outside the text"),
        (append_text(&directory, ENTRY, "\n[a](missing.md)\n"), "would add W"),
        (append_text(&directory, "skills/tea/run.py", &format_empty_copy("include: tea")), "only in a Markdown file"),
        (create_change(|it| it.create_file("../outside.md", "")), "outside the project"),
        (create_change(|it| it.create_file(".git/config", "")), "outside the project"),
        (create_change(|it| it.create_file("skills/tea/notes.md", "Other.")), "already exists"),
        (create_change(|it| it.create_file("skills/new/SKILL.md", "No front matter.")), "would add E"),
        (create_change(|it| it.replace_file("sklink.toml", "layout = 3")), "would not open"),
        (create_change(|it| it.move_path("skills/tea/notes.md", "skills/tea/other.md")), "would add W"),
        (create_change(|it| it.move_path("skills/tea", "skills/user")), "already exists"),
        (create_change(|it| it.delete_file("skills/tea/notes.md")), "would add W"),
        (create_change(|it| it.copy_file("missing.txt", "skills/tea/a.txt")), "in missing.txt, file not found"),
        (create_change(|it| ["a", "a/b"].iter().for_each(|to| it.move_path("skills/tea/run.py", to))), "overlaps"),
    ] {
        let rejection = change.verify(&project).unwrap_err().to_string();
        assert!(rejection.contains(reason), "{rejection} lacks {reason}");
    }
}

#[test]
fn verified_change_writes_edits_new_files_and_a_move() {
    let (directory, project) = open_project();
    let change = create_change(|change| {
        change.replace_file(ENTRY, format_document("brew", "See [more](more/a.md)."));
        change.create_file("skills/tea/more/a.md", "More.\n");
        change.replace_file("skills/user/SKILL.md", format_document("user", &format_link("call: brew")));
        change.move_path("skills/tea", "skills/brew");
    });
    change.verify(&project).unwrap().write(&project).unwrap();
    assert_eq!(directory.read_file("skills/brew/more/a.md"), "More.\n");
    assert!(!directory.has_path("skills/tea"));
    directory.run_json(&["check", "--deny", "warnings"], 0);
}

#[cfg(unix)]
fn create_file_operations(change: &mut SourceChange) {
    change.copy_file("skills/tea/run.py", "skills/user/scripts/run.py");
    change.set_executable("skills/user/scripts/run.py", true);
    change.set_executable("skills/tea/run.py", true);
    change.write_bytes("skills/user/empty.txt", []);
    // A file replaces a directory, and a directory replaces a file.
    change.delete_file("skills/tea/old/deep/a.txt");
    change.write_bytes("skills/tea/old", *b"file\n");
    change.delete_file("skills/tea/data");
    change.write_bytes("skills/tea/data/b.txt", *b"b\n");
    change.replace_file("skills/tea/first.txt", "edited\n");
    change.move_path("skills/tea/first.txt", "skills/user/new/deep/first.txt");
    change.move_path("skills/tea/assets", "skills/user/assets");
}

#[cfg(unix)]
#[test]
fn file_operations_give_one_result_in_the_overlay_on_disk_and_as_a_patch() {
    let create_directory = || {
        let (directory, _) = open_project();
        for name in ["old/deep/a.txt", "data", "first.txt", "assets/a b.txt"] {
            directory.write_file(&format!("skills/tea/{name}"), format!("{name}\n"));
        }
        directory
    };
    let list_resources = |project: &Project| -> Vec<_> {
        project.db().documents().iter().flat_map(|document| document.resources(project.db()).to_vec()).collect()
    };
    let open = |directory: &TestProject| Project::open(directory.get_root().as_path().try_into().unwrap()).unwrap();
    let (written, patched) = (create_directory(), create_directory());
    let project = open(&written);
    let change = create_change(create_file_operations).verify(&project).unwrap();
    let expected = list_resources(change.get_changed_project().unwrap());
    assert_eq!(expected.iter().filter(|resource| resource.executable).count(), 2);
    change.write(&project).unwrap();
    assert_eq!(list_resources(&open(&written)), expected);
    assert_eq!(written.read_file("skills/user/new/deep/first.txt"), "edited\n");

    patched.run_git(&["init", "-q"]);
    patched.write_file(".git/change.patch", change.format_diff());
    patched.run_git(&["apply", ".git/change.patch"]);
    assert_eq!((read_sources(&patched), list_resources(&open(&patched))), (read_sources(&written), expected));
}

#[test]
fn failed_move_restores_deleted_files_and_earlier_moves() {
    let (directory, _) = open_project();
    directory.write_file("skills/tea/old/image.bin", [0, 255, 13, 10]);
    directory.write_file("skills/tea/first.txt", "First.");
    let project = Project::open(directory.get_root().as_path().try_into().unwrap()).unwrap();
    let change = create_change(|change| {
        change.copy_file("skills/tea/old/image.bin", "skills/user/assets/image.bin");
        change.delete_file("skills/tea/old/image.bin");
        change.move_path("skills/tea/first.txt", "skills/user/new/first.txt");
        change.move_path("skills/tea/run.py", "skills/user/run.py");
    });
    let change = change.verify(&project).unwrap();
    assert!(change.format_diff().contains("Binary files /dev/null and b/skills/user/assets/image.bin differ"));
    directory.write_file("skills/user/run.py", "Created after verification.");
    let before = read_sources(&directory);
    assert_eq!(change.write(&project).unwrap_err().path, "skills/tea/run.py");
    assert_eq!(read_sources(&directory), before);
    assert!(!directory.has_path("skills/user/assets") && !directory.has_path("skills/user/new"));
}

#[test]
fn plan_rejects_exactly_the_steps_that_fail() {
    let (directory, project) = open_project();
    let mut builder = PlanBuilder::default();
    for index in 0..12 {
        let text = match index {
            3 | 10 => format!("\n[dead](missing-{index}.md)\n"),
            6 => "\nForbidden.\n".to_owned(),
            _ => format!("\nLine {index}.\n"),
        };
        builder.add_step(ENTRY, index, 1, append_text(&directory, ENTRY, &text));
    }
    let plan = builder.verify(&project, |_, after| {
        let bytes = after.file_system().read_file(&after.root().join(ENTRY)).unwrap();
        (!String::from_utf8_lossy_owned(bytes).contains("Forbidden")).ok_or(Rejection::new("other.md", "forbidden"))
    });
    let mut refused_lines: Vec<_> = plan.refusals.iter().map(|refusal| refusal.line).collect();
    refused_lines.sort_unstable();
    assert_eq!((refused_lines, plan.copy_count), (vec![3, 6, 10], 9));
    assert_eq!(plan.change.files[0].after.matches("Line").count(), 9);
}

#[test]
fn failed_write_changes_no_file() {
    let (directory, project) = open_project();
    let mut change = append_text(&directory, ENTRY, "\nMore.\n");
    change.merge(append_text(&directory, "skills/user/SKILL.md", "\nMore.\n"));
    change.create_file("skills/tea/new.md", "New.\n");
    change.move_path("skills/tea/run.py", "skills/user/run.py");
    let change = change.verify(&project).unwrap();

    // The move is the last step, and fails after the files were written.
    directory.write_file("skills/user/run.py/blocker", "");
    let before = read_sources(&directory);
    assert_eq!(change.write(&project).unwrap_err().path, "skills/tea/run.py");
    assert_eq!(read_sources(&directory), before);

    directory.remove_path("skills/user/run.py");
    directory.write_skill("user", "Edited meanwhile.");
    let before = read_sources(&directory);
    assert!(change.write(&project).unwrap_err().to_string().contains("changed after sklink read it"));
    assert_eq!(read_sources(&directory), before);
}
