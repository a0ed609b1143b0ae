//! Go to definition, references and hover.

use std::ops::Range;

use sklink_compiler::{Database, Document, File, Kind, find_owner, get_description, get_link_attributes, get_name};
use sklink_compiler::{parse_front_matter, parse_outline, read_text};
use sklink_project::Project;
use sklink_refactor::{FilePosition, FileSpan, is_page};
use sklink_refactor::{Form, find_occurrence_at, search_occurrences};
use sklink_refactor::{Symbol, get_fields_range, resolve_include_in, resolve_link_targets};
use sklink_syntax::Link;

use crate::placeholders::find_placeholder_at;

/// The maximum length of the excerpt in a hover.
const MAX_HOVER_BYTES: usize = 8 << 10;
const MAX_HOVER_SKILLS: usize = 30;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hover {
    /// The range at the cursor that `markdown` describes.
    pub range: Range<usize>,
    pub markdown: String,
}

/// Returns `None` if there is no name or link block at `position`.
pub fn find_definitions(db: &Database, position: FilePosition) -> Option<Vec<FileSpan>> {
    if let Some(placeholder) = find_placeholder_at(db, position) {
        return Some(Vec::from_iter(placeholder.locate_definition(db)));
    }
    let symbols = match find_occurrence_at(db, position) {
        Some(occurrence) => vec![occurrence.symbol],
        None => resolve_link_targets(db, position.file, find_link_at(db, position)?.1),
    };
    let locate_key = |document: Document, key: &str| {
        let file = document.entry(db);
        FileSpan { file, range: parse_front_matter(db, file).map_or(0..0, |front| front.get_key_range(key)) }
    };
    let definitions = symbols.into_iter().flat_map(|symbol| match symbol {
        Symbol::Document(document) => vec![locate_key(document, "name")],
        Symbol::Section(file, index) => {
            vec![FileSpan { file, range: parse_outline(db, file).headings[index].range.clone() }]
        }
        Symbol::File(file) => vec![FileSpan { file, range: 0..0 }],
        Symbol::Axis(axis) => find_catalogs_on_axis(db, &axis).map(|catalog| locate_key(catalog, "axis")).collect(),
    });
    Some(definitions.collect())
}

/// Returns the references to the name at `position` or, if there is none, to the file's document.
pub fn find_references(project: &Project, position: FilePosition, includes_declaration: bool) -> Vec<FileSpan> {
    let (db, file) = (project.db(), position.file);
    let owner = find_owner(db, file.path(db)).filter(|owner| owner.entry(db) == file);
    let target =
        find_occurrence_at(db, position).map_or(owner.map_or(Symbol::File(file), Symbol::Document), |it| it.symbol);
    // A pick block links to each catalog on its axes.
    let axes = if let Symbol::Document(document) = target { &get_link_attributes(db, document).axes[..] } else { &[] };
    let mut occurrences = search_occurrences(project, |symbol| {
        *symbol == target || matches!(symbol, Symbol::Axis(axis) if axes.contains(axis))
    });
    occurrences.retain(|it| it.form != Form::Declaration || includes_declaration && it.symbol == target);
    occurrences.into_iter().map(|occurrence| FileSpan { file: occurrence.file, range: occurrence.range }).collect()
}

pub fn get_hover(db: &Database, position: FilePosition) -> Option<Hover> {
    if let Some(placeholder) = find_placeholder_at(db, position) {
        return Some(Hover { markdown: placeholder.describe_value(db), range: placeholder.range });
    }
    let occurrence = find_occurrence_at(db, position).filter(|occurrence| occurrence.form != Form::Declaration);
    let (range, markdown) = match (find_link_at(db, position), occurrence) {
        (Some((range, Link::Include(include))), _) => {
            let included = resolve_include_in(db, position.file, include)?.find_range(db)?;
            (range, format_excerpt(db, included.file, included.range)?)
        }
        (Some((range, link @ Link::List(_))), _) => {
            let format_item = |symbol| match symbol {
                Symbol::Document(it) => format!("- `{}`: {}\n", get_name(db, it), get_description(db, it)),
                _ => String::new(),
            };
            let mut items = resolve_link_targets(db, position.file, link).into_iter().map(format_item);
            let (count, listed) = (items.len(), items.by_ref().take(MAX_HOVER_SKILLS).collect::<String>());
            let omitted = if items.len() > 0 { format!("- and {} more\n", items.len()) } else { String::new() };
            (range, format!("**Listed skills: {count}**\n\n{listed}{omitted}"))
        }
        (_, Some(occurrence)) => (occurrence.range, describe_symbol(db, &occurrence.symbol)?),
        (Some((range, link)), None) => {
            let targets = resolve_link_targets(db, position.file, link);
            (range, targets.iter().map(|target| describe_symbol(db, target)).collect::<Option<Vec<_>>>()?.join("\n"))
        }
        (None, None) => return None,
    };
    (!markdown.is_empty()).then_some(Hover { range, markdown })
}

fn find_link_at(db: &Database, FilePosition { file, offset }: FilePosition) -> Option<(Range<usize>, &Link)> {
    let directive = parse_outline(db, file).find_directive_at(offset)?;
    Some((get_fields_range(directive), directive.link.as_ref().ok()?)).filter(|(range, _)| range.contains(&offset))
}

/// Not the compiler's query, which would keep an interned key for each axis that is typed.
fn find_catalogs_on_axis<'a>(db: &'a Database, axis: &'a String) -> impl Iterator<Item = Document> {
    let is_on_axis =
        move |it: &Document| it.kind(db) == Kind::Catalog && get_link_attributes(db, *it).axes.contains(axis);
    db.documents().iter().chain(db.library_documents()).copied().filter(is_on_axis)
}

fn describe_symbol(db: &Database, symbol: &Symbol) -> Option<String> {
    match *symbol {
        Symbol::Document(it) => {
            Some(format!("**{}** ({})\n\n{}", get_name(db, it), it.kind(db).as_noun(), get_description(db, it)))
        }
        Symbol::Section(file, index) => format_excerpt(db, file, parse_outline(db, file).get_section_range(index)),
        Symbol::File(file) if is_page(file.path(db)) => format_excerpt(db, file, parse_outline(db, file).body.clone()),
        Symbol::File(_) => None,
        Symbol::Axis(ref axis) => {
            let format_item = |catalog| format!("- `{}`: {}\n", get_name(db, catalog), get_description(db, catalog));
            Some(format!("**{axis}**\n\n{}", find_catalogs_on_axis(db, axis).map(format_item).collect::<String>()))
        }
    }
}

fn format_excerpt(db: &Database, file: File, range: Range<usize>) -> Option<String> {
    let text = parse_outline(db, file).extract_excerpt(&read_text(db, file).ok()?.text, range).text;
    let prefix = &text[..text.floor_char_boundary(MAX_HOVER_BYTES)];
    let truncation_note =
        if prefix.len() < text.len() { format!(", the first {} KiB", MAX_HOVER_BYTES >> 10) } else { String::new() };
    Some(format!("`{}`{truncation_note}\n\n---\n\n{prefix}", file.path(db)))
}
