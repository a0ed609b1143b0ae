//! Selects the subsections that can move, and verifies the change.

use std::collections::BTreeMap;

use sklink_compiler::{Db, File, get_axis_catalogs, get_link_attributes, get_name, locate_range, parse_outline, paths};
use sklink_project::Project;
use sklink_project::change::{Plan, Refusal, SourceChange};
use sklink_syntax::name::{format_name_list, suggest_names, to_slug};
use sklink_syntax::{Edit, detect_line_ending, yaml};

use super::catalogs::{Catalog, create_catalogs};
use super::entry_texts::{EntryTexts, link_entry_texts};
use super::links::LinkRewriter;
use crate::error::Error;
use crate::extract::{CatalogFactory, TextMove, check_compiled_text, reject_ignored_path};
use crate::section::Section;
use crate::source_index::{SourceFile, SourceIndex};

/// With fewer catalogs, a pick block has nothing to choose.
const MIN_CATALOG_COUNT: usize = 2;

#[derive(Clone, Debug, Default)]
pub struct SplitRequest {
    pub name: String,
    /// `None` splits the section of the document's title.
    pub section: Option<String>,
    /// Defaults to the section's title.
    pub axis: Option<String>,
    /// The titles of the subsections that stay in the skill.
    pub kept_titles: Vec<String>,
    /// The pick block's `top`, if it is not the default.
    pub top: Option<usize>,
    pub is_optional: bool,
}

#[derive(Debug)]
pub struct Split {
    /// Its refusals are the subsections that cannot move.
    pub plan: Plan,
    pub axis: String,
    pub catalogs: Vec<SplitCatalog>,
    /// The compiled `SKILL.md` before the change.
    pub text_before: String,
    /// The compiled `SKILL.md` of a build, in which the pick block is a menu.
    pub text_with_menu: String,
}

#[derive(Debug)]
pub struct SplitCatalog {
    pub name: String,
    pub path: String,
    pub description: String,
    /// The compiled `SKILL.md` of a request that selects this catalog.
    pub loaded_text: String,
}

/// Returns the request for the section whose heading contains `offset`, if it is in a `SKILL.md` and has subsections.
pub fn find_splittable_section(project: &Project, file: File, offset: usize) -> Option<SplitRequest> {
    let db = project.db();
    let (document, outline) = (db.find_document(file.path(db))?, parse_outline(db, file));
    let (index, _) = outline.iter_sections().find(|(_, it)| (it.range.start..=it.range.end).contains(&offset))?;
    outline.iter_subsections(index).nth(MIN_CATALOG_COUNT - 1)?;
    let (name, section) = (get_name(db, document).to_owned(), Some(outline.get_section_name(index)?));
    Some(SplitRequest { name, section, ..SplitRequest::default() })
}

pub fn plan_split(project: &Project, request: &SplitRequest) -> Result<Split, Error> {
    let sources = SourceIndex::from_project(project)?;
    let section = Section::find_by_name(&sources, &request.name, request.section.as_deref())?;
    let axis = resolve_axis(&section, request.axis.as_deref())?;
    let subsections = select_subsections(&section, &request.kept_titles)?;
    // By index in `subsections`.
    let mut reasons: BTreeMap<_, _> = subsections
        .iter()
        .enumerate()
        .filter_map(|(index, it)| Some((index, find_move_problem(&section, it)?)))
        .collect();
    loop {
        let (indices, moved): (Vec<_>, Vec<_>) =
            subsections.iter().enumerate().filter(|(index, _)| !reasons.contains_key(index)).unzip();
        let refusals = reasons.iter().map(|(&index, reason)| create_refusal(&subsections[index], reason)).collect();
        let refusals = require_alternatives(&section, moved.len(), request.top, refusals)?;
        let catalogs = create_catalogs(CatalogFactory::new(&sources), &moved, &axis)?;
        reject_ignored_path(&sources, &catalogs[0].path, &section.source_file.path)?;

        let entry_path = section.owner.get_path(sources.db);
        let change = create_change(&section, &catalogs, &axis, request);
        let result = change.verify_with_invariant(project, |before: &Project, after: &Project| {
            check_compiled_text(before, after, TextMove::Catalogs { entry_path })
        });
        let rejection = match result {
            Ok(change) => {
                let names: Vec<_> = catalogs.iter().map(|catalog| catalog.name.as_str()).collect();
                let after = change.get_changed_project().unwrap_or(project);
                let EntryTexts { before, with_menu, with_catalogs } =
                    link_entry_texts(project, after, entry_path, &names)?;
                let convert = |(Catalog { name, path, description, .. }, loaded_text)| SplitCatalog {
                    name,
                    path,
                    description,
                    loaded_text,
                };
                let plan = Plan { change, copy_count: catalogs.len(), refusals, ..Plan::default() };
                let catalogs = catalogs.into_iter().zip(with_catalogs).map(convert).collect();
                return Ok(Split { plan, axis, catalogs, text_before: before, text_with_menu: with_menu });
            }
            Err(rejection) => rejection,
        };
        // A subsection that has a finding of its own stays in the skill, and the others are verified again.
        let reason_count = reasons.len();
        for (&index, catalog) in indices.iter().zip(&catalogs) {
            reasons
                .extend(rejection.find_reason(&catalog.path).map(|reason| (index, format!("cannot move: {reason}"))));
        }
        if reasons.len() == reason_count {
            return Err(rejection.into());
        }
    }
}

fn resolve_axis(section: &Section, requested: Option<&str>) -> Result<String, Error> {
    let db = section.sources.db;
    let axis = requested.map_or_else(|| to_slug(section.title), str::to_owned);
    if !axis.contains(char::is_alphanumeric) || !axis.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c)) {
        return Err(Error::Extract(format!(
            "`{axis}` is not a valid axis; give `--axis` letters, digits, `-`, `_` and `.`"
        )));
    }
    match get_axis_catalogs(db, axis.clone())[..] {
        [] => Ok(axis),
        [first, ..] => Err(Error::Extract(format!(
            "{} has the axis `{axis}` already, so its pick blocks would offer the new catalogs too; choose another `--axis`",
            first.get_path(db)
        ))),
    }
}

/// Returns the subsections of `section`, without those that `kept_titles` name.
fn select_subsections<'a>(section: &Section<'a>, kept_titles: &[String]) -> Result<Vec<Section<'a>>, Error> {
    let mut subsections = section.list_subsections();
    let is_match = |subsection: &Section, title: &str| to_slug(subsection.title) == to_slug(title);
    if let Some(title) = kept_titles.iter().find(|title| !subsections.iter().any(|it| is_match(it, title))) {
        let titles = || subsections.iter().map(|subsection| subsection.title);
        let hint = suggest_names(title, titles()).unwrap_or_else(|| format!("it has {}", format_name_list(titles())));
        return Err(Error::Extract(format!("`{}` has no subsection `{title}`; {hint}", section.title)));
    }
    subsections.retain(|subsection| !kept_titles.iter().any(|title| is_match(subsection, title)));
    Ok(subsections)
}

/// Returns why `subsection` must stay in the skill, as a predicate of its title.
fn find_move_problem(section: &Section, subsection: &Section) -> Option<String> {
    let (file, params) = (subsection.source_file, &get_link_attributes(subsection.sources.db, subsection.owner).params);
    let text = &file.text[subsection.start..subsection.body.end];
    if let Some(reason) = subsection.find_content_problem() {
        Some(reason.to_owned())
    } else if section.outline.conditions.find_open_condition(section.start..subsection.start).is_some() {
        Some("is inside a condition, which a catalog would lose".to_owned())
    } else if file.declared.iter().any(|range| range.start < subsection.body.end && subsection.start < range.end) {
        Some("is included elsewhere, or is a declared source; change what names it first".to_owned())
    } else if let Some(syntax) = subsection.find_host_syntax() {
        Some(format!("contains {syntax}, which a host fills in only in SKILL.md"))
    } else {
        let key = params.keys().find(|key| text.contains(&format!("{{{{{key}}}}}")))?;
        Some(format!("uses the skill's parameter `{key}`, which a catalog does not get"))
    }
}

fn create_refusal(subsection: &Section, reason: &str) -> Refusal {
    let location = locate_range(subsection.sources.db, subsection.source_file.file, subsection.start..subsection.start);
    let reason = format!("`{}` {reason}", subsection.title);
    Refusal { path: subsection.source_file.path.clone(), line: location.start_line as u32, reason }
}

/// Fails, with the reasons in `refusals`, unless a pick block has more catalogs than slots.
fn require_alternatives(
    section: &Section,
    catalog_count: usize,
    top: Option<usize>,
    refusals: Vec<Refusal>,
) -> Result<Vec<Refusal>, Error> {
    let min_count = MIN_CATALOG_COUNT.max(top.unwrap_or_default().saturating_add(1));
    if catalog_count >= min_count {
        return Ok(refusals);
    }
    let summary =
        format!("a split needs {min_count} subsections that can move, and `{}` has {catalog_count}", section.title);
    let details = refusals.iter().map(|Refusal { path, line, reason }| format!("\n  {path}:{line}: {reason}"));
    let hint =
        if refusals.is_empty() { "; `sklink extract --section` moves one section into a reference file" } else { "" };
    Err(Error::Extract(summary + hint + &details.collect::<String>()))
}

fn create_change(section: &Section, catalogs: &[Catalog], axis: &str, request: &SplitRequest) -> SourceChange {
    let (text, rewriter) = (section.source_file.text, LinkRewriter::new(section, catalogs));
    let convert_line_endings = |new_text: String| new_text.replace('\n', detect_line_ending(text));
    let mut change = SourceChange::default();
    for (index, catalog) in catalogs.iter().enumerate() {
        let excerpt = section.outline.extract_excerpt(text, catalog.section.start..catalog.section.body.end);
        let catalog_text = catalog.format_file(axis, &excerpt, rewriter.create_catalog_edits(index, &excerpt));
        change.create_file(&catalog.path, convert_line_endings(catalog_text));
    }

    let top = request.top.map_or_default(|top| format!("top: {top}\n"));
    let optional = if request.is_optional { "optional: true\n" } else { "" };
    let block = format!("```link\npick: catalog\naxis: [{}]\n{top}{optional}```", yaml::format_scalar(axis));
    // Below a subsection that stays, the block would become a part of it, or of its condition.
    let first_start = section.list_subsections()[0].start;
    let first_start = section.outline.conditions.find_open_condition(section.start..first_start).unwrap_or(first_start);
    let mut edits = Vec::new();
    if catalogs[0].section.start != first_start {
        edits.push(Edit::new(first_start..first_start, convert_line_endings(format!("{block}\n\n"))));
    }
    for Catalog { section: moved, .. } in catalogs {
        edits.push(if moved.start == first_start {
            Edit::new(moved.start..moved.body.end, convert_line_endings(block.clone()))
        } else {
            Edit::new(text[..moved.start].trim_end().len()..moved.body.end, "")
        });
    }
    change.edit_file(&section.source_file.path, edits);

    let may_link = |file: &&SourceFile| {
        let names_skill = || file.text.contains(paths::get_file_name(&section.source_file.path));
        paths::has_markdown_extension(&file.path) && (file.file == section.source_file.file || names_skill())
    };
    for source_file in section.sources.files.iter().filter(may_link) {
        let edits = rewriter.create_redirect_edits(source_file);
        if !edits.is_empty() {
            change.edit_file(&source_file.path, edits);
        }
    }
    change
}
