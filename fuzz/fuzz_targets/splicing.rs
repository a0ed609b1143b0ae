//! Linking removes every link block and keeps the host's sections, and its incremental result equals a clean one.
//!
//! The input is the bodies of the skills `host`, `a` and the catalog `b`, with form feeds between them.
#![no_main]

use std::sync::Arc;

use sklink_compiler::{
    Content, Database, DocumentSpec, Kind, Linked, MemorySource, check_document, link_document, read_text,
};
use sklink_fuzz::assert_within;
use sklink_syntax::{Markdown, find_code_blocks};

const DOCUMENTS: [(&str, &str, Kind); 3] = [
    ("skills/host/SKILL.md", "host", Kind::Skill),
    ("skills/a/SKILL.md", "a", Kind::Skill),
    ("catalogs/b.md", "b", Kind::Catalog),
];

fn format_document(name: &str, body: &str) -> String {
    let params = if name == "host" { "" } else { "params: {key: value}\n" };
    format!("---\nname: {name}\ndescription: A text.\naxis: [x]\n{params}---\n{body}")
}

fn write_documents(source: &MemorySource, bodies: &[&str]) {
    for ((path, name, _), body) in DOCUMENTS.iter().zip(bodies.iter().chain(std::iter::repeat(&"Text."))) {
        source.insert(*path, format_document(name, body).into_bytes());
    }
}

fn open_database(source: &Arc<MemorySource>) -> Database {
    let mut db = Database::new(source.clone());
    let spec = |(entry, name, kind): (&str, &str, Kind)| DocumentSpec {
        kind,
        entry: entry.to_owned(),
        default_name: name.to_owned(),
        ..DocumentSpec::default()
    };
    db.set_documents(DOCUMENTS.map(spec).into());
    db
}

fn get_host_document(db: &Database) -> sklink_compiler::Document {
    sklink_compiler::Db::find_document(db, DOCUMENTS[0].0).expect("the host is a document")
}

libfuzzer_sys::fuzz_target!(|input: &str| {
    let bodies: Vec<_> = input.splitn(3, '\u{c}').collect();
    let source = Arc::new(MemorySource::default());
    write_documents(&source, &bodies[..1]);
    let mut edited = open_database(&source);
    check_document(&edited, get_host_document(&edited));
    write_documents(&source, &bodies);
    DOCUMENTS[1..].iter().for_each(|(path, ..)| edited.invalidate_file(path));

    let db = open_database(&source);
    let (checked, linked) = (check_document(&db, get_host_document(&db)), link_document(&db, get_host_document(&db)));
    assert_eq!(check_document(&edited, get_host_document(&edited)), checked);
    assert_eq!(link_document(&edited, get_host_document(&edited)).files, linked.files);
    for location in checked.diagnostics.iter().map(|diagnostic| &diagnostic.location) {
        let (start, end) = location.span.unwrap_or_default();
        let file = sklink_compiler::Db::intern_file(&db, &location.path);
        assert_within(&read_text(&db, file).expect("the file exists").text, &(start..end));
    }
    if checked.broken {
        return;
    }

    let written = format_document("host", bodies[0]);
    let before = Markdown::parse_file(&written);
    let Content::Text(compiled) = &linked.files[Linked::ENTRY] else {
        return assert_eq!(before.directives, [], "a skill with links was copied");
    };
    // Included text that starts with indented code is Markdown once it follows a line of tags.
    let starts_with_code =
        |body: &&str| find_code_blocks(body).first().is_some_and(|it| body[..it.start].trim().is_empty());
    if input.contains('<') && bodies[1..].iter().any(starts_with_code) {
        return;
    }
    let after = Markdown::parse_file(compiled);
    assert_eq!(after.directives, [], "{compiled:?} still has a link block");
    let mut kept = after.iter_sections().map(|(_, heading)| &compiled[heading.range.clone()]);
    for own in before.iter_sections().map(|(_, heading)| &written[heading.range.clone()]) {
        assert!(kept.any(|heading| heading == own), "{compiled:?} lost the heading {own:?}");
    }
});
