//! Finds the names and paths in a file, and the symbols that they refer to.
//!
//! These are functions and not queries, so that a request leaves no memo keyed by its text.

use std::collections::BTreeSet;
use std::ops::Range;

use sklink_compiler::{Database, Db, Document, File, Kind, Mention, MentionKind, Target};
use sklink_compiler::{
    find_mentions, find_owner, find_target, get_link_attributes, index_anchors, iter_pages, parse_outline, paths,
};
use sklink_project::Project;
use sklink_syntax::{Directive, Link, Markdown, Reference, find_field_spans};

use crate::files::{FilePosition, get_file_text, is_page};
use crate::symbols::{Symbol, find_included_symbol, get_fields_range, resolve_document, resolve_include_in};

/// How a name is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// The `name` of a document, the title of a heading, or an axis of a catalog.
    Declaration,
    /// A YAML value, with its quotes.
    Value,
    /// A mention: a name in prose, or a document's directory in a path.
    Word,
    Path,
    /// The fragment of a link.
    Fragment,
}

#[derive(Clone, Debug)]
pub struct Occurrence {
    pub file: File,
    pub range: Range<usize>,
    pub symbol: Symbol,
    pub form: Form,
}

/// Returns the shortest occurrence that contains `offset`.
pub fn find_occurrence_at(db: &Database, FilePosition { file, offset }: FilePosition) -> Option<Occurrence> {
    let contains_offset = |occurrence: &Occurrence| (occurrence.range.start..=occurrence.range.end).contains(&offset);
    collect_occurrences(db, file).into_iter().filter(contains_offset).min_by_key(|occurrence| occurrence.range.len())
}

/// Searches every skill and catalog, and the project's other Markdown files.
pub fn search_occurrences(project: &Project, is_match: impl Fn(&Symbol) -> bool + Sync) -> Vec<Occurrence> {
    let db = project.db();
    let mut files: Vec<_> =
        db.documents().iter().flat_map(|&document| iter_pages(db, document)).map(|page| page.file).collect();
    files.extend(project.list_other_files().iter().filter(|path| is_page(path)).map(|path| db.intern_file(path)));
    let find_in_file = |db: &Database, &file: &File| {
        collect_occurrences(db, file).into_iter().filter(|occurrence| is_match(&occurrence.symbol)).collect()
    };
    db.map_parallel::<_, Vec<_>>(&files, find_in_file).concat()
}

fn find_document_file(db: &Database, document: Document, path_text: &str) -> Option<File> {
    match find_target(db, document, "", path_text)? {
        Target::Entry => Some(document.entry(db)),
        Target::File(resource) => Some(db.intern_file(&resource.path)),
        Target::Directory(..) => None,
    }
}

pub(crate) fn collect_occurrences(db: &Database, file: File) -> Vec<Occurrence> {
    let (text, outline, owner) = (get_file_text(db, file), parse_outline(db, file), find_owner(db, file.path(db)));
    let mut collector = OccurrenceCollector { db, file, text, outline, owner, occurrences: Vec::new() };
    owner
        .filter(|owner| owner.entry(db) == file)
        .into_iter()
        .for_each(|document| collector.visit_front_matter(document));
    for (index, heading) in outline.iter_sections() {
        collector.add_occurrence(heading.get_content_range(text), Symbol::Section(file, index), Form::Declaration);
    }
    outline.directives.iter().for_each(|directive| collector.visit_directive(directive));
    collector.visit_prose();
    collector.occurrences
}

struct OccurrenceCollector<'a> {
    db: &'a Database,
    file: File,
    text: &'a str,
    outline: &'a Markdown,
    owner: Option<Document>,
    occurrences: Vec<Occurrence>,
}

impl OccurrenceCollector<'_> {
    fn add_occurrence(&mut self, range: Range<usize>, symbol: impl Into<Option<Symbol>>, form: Form) {
        self.occurrences.extend(symbol.into().map(|symbol| Occurrence { file: self.file, range, symbol, form }));
    }

    fn visit_front_matter(&mut self, document: Document) {
        let end = self.outline.body.start;
        for field in find_field_spans(self.text, 0..end) {
            let value = self.text[field.value.clone()].trim_matches(['"', '\'']);
            match (&self.text[field.key], document.kind(self.db)) {
                ("name", _) if !field.nested => {
                    self.add_occurrence(field.value, Symbol::Document(document), Form::Declaration)
                }
                ("axis", Kind::Catalog) => self.visit_axes(
                    &get_link_attributes(self.db, document).axes,
                    field.value.start..end,
                    Form::Declaration,
                ),
                ("target_axis", Kind::Catalog) => {
                    self.add_occurrence(field.value, Symbol::Axis(value.to_owned()), Form::Value)
                }
                ("target_catalog", Kind::Catalog) => {
                    self.add_occurrence(
                        field.value,
                        resolve_document(self.db, self.file, value).map(Symbol::Document),
                        Form::Value,
                    );
                }
                _ => {}
            }
        }
    }

    fn visit_directive(&mut self, directive: &Directive) {
        let (db, Ok(link)) = (self.db, &directive.link) else { return };
        let search_range = get_fields_range(directive);
        for field in find_field_spans(self.text, search_range.clone()).into_iter().filter(|field| !field.nested) {
            let symbol = match (&self.text[field.key], link) {
                ("call" | "include", _) => {
                    link.get_target().and_then(|name| resolve_document(db, self.file, name)).map(Symbol::Document)
                }
                ("file", Link::Include(include)) => {
                    resolve_include_in(db, self.file, include).map(|resolved| Symbol::File(resolved.page.file))
                }
                ("section", Link::Include(include)) => {
                    find_included_symbol(db, self.file, include).filter(|symbol| matches!(symbol, Symbol::Section(..)))
                }
                ("axis", Link::Pick(pick)) => {
                    self.visit_axes(&pick.axes, field.value.start..search_range.end, Form::Value);
                    None
                }
                _ => None,
            };
            self.add_occurrence(field.value, symbol, Form::Value);
        }
    }

    /// Finds `axes` in order, which works for both block and flow lists.
    fn visit_axes(&mut self, axes: &[String], mut search_range: Range<usize>, form: Form) {
        for axis in axes {
            let Some(start) = self.text[search_range.clone()].find(axis).map(|at| search_range.start + at) else {
                continue;
            };
            search_range.start = start + axis.len();
            self.add_occurrence(start..search_range.start, Symbol::Axis(axis.clone()), form);
        }
    }

    /// Skips the text of tracked copies, which `sync` updates from their sources.
    fn visit_prose(&mut self) {
        let (db, outline) = (self.db, self.outline);
        let is_outside_directives = |range: &Range<usize>| outline.find_directive_at(range.start).is_none();
        for reference in outline.references.iter().filter(|reference| is_outside_directives(&reference.range)) {
            self.visit_reference(reference);
        }
        // A name in a link block or in front matter is an occurrence already.
        let is_field = |it: &&Occurrence| it.form == Form::Value || matches!(it.symbol, Symbol::Document(_));
        let fields: BTreeSet<_> =
            self.occurrences.iter().filter(is_field).map(|it| (it.range.start, it.range.end)).collect();
        for Mention { range, target, kind } in find_mentions(db, self.file) {
            let is_in_field = fields.range(..(range.end, 0)).next_back().is_some_and(|&(_, end)| end >= range.end);
            if *kind != MentionKind::Url && !is_in_field && is_outside_directives(range) {
                self.add_occurrence(range.clone(), Symbol::Document(*target), Form::Word);
            }
        }
    }

    fn visit_reference(&mut self, reference: &Reference) {
        let (db, range, path) = (self.db, reference.range.clone(), reference.decode_path());
        let path_end = self.text[range.clone()].find('#').map_or(range.end, |at| range.start + at);
        let sibling_path = paths::resolve_path(paths::get_parent(self.file.path(db)), &path);
        let file = match self
            .resolve_candidate_paths(&path)
            .find_map(|candidate| Some((find_owner(db, &candidate)?, candidate)))
        {
            _ if path.is_empty() => Some(self.file),
            Some((owner, candidate)) => {
                find_document_file(db, owner, &paths::make_relative(owner.get_directory(db), &candidate))
            }
            None => None,
        };
        let in_owner = || self.owner.and_then(|owner| find_document_file(db, owner, &path));
        let outside_documents =
            || (is_page(&sibling_path) && db.source().exists(&sibling_path)).then(|| db.intern_file(&sibling_path));
        let Some(file) = file.or_else(in_owner).or_else(outside_documents) else { return };
        self.add_occurrence(range.start..path_end, (!path.is_empty()).then_some(Symbol::File(file)), Form::Path);
        if let Some(fragment) = reference.decode_fragment().filter(|_| is_page(file.path(db)) && path_end < range.end) {
            let index = index_anchors(db, file).find_heading(&fragment);
            self.add_occurrence(
                path_end + 1..range.end,
                index.map(|index| Symbol::Section(file, index)),
                Form::Fragment,
            );
        }
    }

    /// Resolves a path against each base that authors use: the file, its document and the project.
    fn resolve_candidate_paths<'b>(&'b self, path_text: &'b str) -> impl Iterator<Item = String> + 'b {
        let bases = [
            Some(paths::get_parent(self.file.path(self.db))),
            self.owner.map(|owner| owner.get_directory(self.db)),
            Some(""),
        ];
        bases.into_iter().flatten().map(move |base| paths::resolve_path(base, path_text))
    }
}
