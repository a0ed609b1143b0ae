use sklink_ide::{CandidateKind, get_completions, get_file_text};

use crate::support::{HOST, LINKED_SKILLS, find_position, open_project};

#[test]
fn completion_replaces_the_whole_value() {
    let (_directory, project) = open_project(LINKED_SKILLS);
    let position = find_position(&project, HOST, "section: Me|m");
    let completions = get_completions(project.db(), position).unwrap();
    assert_eq!(&get_file_text(project.db(), position.file)[completions.range], "Memory");
    let candidates: Vec<_> = completions.candidates.iter().map(|it| (&*it.label, it.kind)).collect();
    assert_eq!(candidates, [("Memory", CandidateKind::Section), ("Disk", CandidateKind::Section)]);
}

#[test]
fn completion_in_a_catalog_lists_the_axes_of_other_catalogs() {
    let (_directory, project) = open_project(
        "
        //- catalogs/neon.md
        ---
        description: Lamps.
        axis: [light]
        ---
        Text.
        //- catalogs/dusk.md
        ---
        description: Evening.
        axis: [li]
        ---
        Text.
        ",
    );
    let complete_at = |marked| get_completions(project.db(), find_position(&project, "catalogs/dusk.md", marked));
    let candidates = complete_at("[li|]").unwrap().candidates;
    assert_eq!(
        candidates.iter().map(|it| (&*it.label, it.documentation.as_deref())).collect::<Vec<_>>(),
        [("light", Some("neon"))]
    );
    assert_eq!(complete_at("Even|ing"), None);
}
