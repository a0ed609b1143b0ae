//! What a name or a link refers to.

use std::ops::Range;

use sklink_compiler::{Database, Document, File, ResolvedInclude, find_owner, lookup_document, parse_outline};
use sklink_syntax::{Directive, Include, Link};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Symbol {
    Document(Document),
    /// A heading, by its index among the headings of the file.
    Section(File, usize),
    File(File),
    Axis(String),
}

/// Resolves `name` as it is written in `file`.
pub fn resolve_document(db: &Database, file: File, name: &str) -> Option<Document> {
    lookup_document(db, name, find_owner(db, file.path(db)))
}

/// Resolves `include` as it is written in `file`.
pub fn resolve_include_in<'a>(db: &'a Database, file: File, include: &'a Include) -> Option<ResolvedInclude<'a, 'a>> {
    sklink_compiler::resolve_include(db, resolve_document(db, file, &include.target)?, include)
}

/// Returns the section that `include` names or, if it names none that exists, its file.
pub(crate) fn find_included_symbol(db: &Database, file: File, include: &Include) -> Option<Symbol> {
    let source = resolve_include_in(db, file, include)?.page.file;
    let section = include.section.as_ref().and_then(|name| parse_outline(db, source).find_section(name).ok());
    Some(section.map_or(Symbol::File(source), |index| Symbol::Section(source, index)))
}

/// Returns the targets of a link block as a whole.
pub fn resolve_link_targets(db: &Database, file: File, link: &Link) -> Vec<Symbol> {
    match link {
        Link::Call(call) => Vec::from_iter(resolve_document(db, file, &call.target).map(Symbol::Document)),
        Link::Include(include) => Vec::from_iter(find_included_symbol(db, file, include)),
        Link::Pick(pick) => pick.axes.iter().cloned().map(Symbol::Axis).collect(),
        Link::List(list) => {
            let owner = sklink_compiler::find_owner(db, file.path(db));
            let skills =
                sklink_compiler::select_skills(db, &sklink_compiler::SkillSelector::new(db, list, file, owner));
            let documents = skills.into_iter().flatten().map(|skill| skill.document);
            documents.filter(|&document| Some(document) != owner).map(Symbol::Document).collect()
        }
    }
}

/// Returns the range of `directive` that contains its fields.
pub fn get_fields_range(directive: &Directive) -> Range<usize> {
    directive.copy.as_ref().map_or(&directive.range, |copy| &copy.opener).clone()
}
