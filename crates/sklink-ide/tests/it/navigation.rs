use sklink_ide::{FileSpan, find_definitions, find_references, get_file_text, get_hover};
use sklink_project::Project;

use crate::support::{HOST, JOBS, LINKED_SKILLS, find_position, open_project};

fn slice_spans<'a>(project: &'a Project, spans: &[FileSpan]) -> Vec<(&'a str, &'a str)> {
    let db = project.db();
    spans.iter().map(|span| (span.file.path(db), &get_file_text(db, span.file)[span.range.clone()])).collect()
}

#[test]
fn section_and_fragment_resolve_to_one_heading() {
    let (_directory, project) = open_project(LINKED_SKILLS);
    for marked in ["section: Mem|ory", "#mem|ory"] {
        let position = find_position(&project, HOST, marked);
        assert_eq!(slice_spans(&project, &find_definitions(project.db(), position).unwrap()), [(JOBS, "## Memory")]);
        let references = find_references(&project, position, true);
        assert_eq!(slice_spans(&project, &references), [(HOST, "Memory"), (HOST, "memory"), (JOBS, "Memory")]);
    }
}

#[test]
fn hover_truncates_a_long_section_and_reports_it() {
    let (_directory, project) = open_project(&LINKED_SKILLS.replace("2 GB", &"한".repeat(5_000)));
    let markdown = get_hover(project.db(), find_position(&project, HOST, "include: jo|bs")).unwrap().markdown;
    assert!(markdown.starts_with("`skills/jobs/SKILL.md`, the first 8 KiB") && markdown.len() < 9_000);
}

#[test]
fn mention_leads_to_its_skill_and_is_a_reference() {
    let (_directory, project) =
        open_project(&format!("{LINKED_SKILLS}//- AGENTS.md\nQueue jobs with the **jobs** skill.\n"));
    let position = find_position(&project, "AGENTS.md", "**jo|bs");
    assert_eq!(find_definitions(project.db(), position).unwrap()[0].file.path(project.db()), JOBS);
    let references = find_references(&project, position, false);
    assert_eq!(slice_spans(&project, &references), [[(HOST, "jobs")].repeat(4), vec![("AGENTS.md", "jobs")]].concat());
    assert_eq!(find_definitions(project.db(), find_position(&project, "AGENTS.md", "Queue jo|bs")), None);
}
