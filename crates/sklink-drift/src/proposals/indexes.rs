//! Finds the tables and lists of skills in a README that a `list` block reproduces.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use sklink_compiler::{
    Db, Document, File, Kind, NameStatus, expand_tracked_copies, get_description, get_name, get_name_status,
    parse_front_matter, parse_outline, paths,
};
use sklink_project::Project;
use sklink_project::change::{PlanBuilder, SourceChange};
use sklink_syntax::tracked_copy::{CLOSE, OPEN, hash_text};
use sklink_syntax::{
    Edit, PassageKind, Passages, Truncation, detect_line_ending, encode_path, escape_inline_text, yaml,
};

use crate::inputs::{get_text, parse_passages};
use crate::tracked::needs_blank_line_before_marker;

/// One row in this many may differ from what the front matter says. More would be text of its own.
const STALE_ROW_DIVISOR: usize = 4;
const TRUNCATION_LENGTHS: [usize; 8] = [60, 80, 100, 120, 150, 160, 200, 250];

#[derive(Clone, Debug)]
pub(super) struct SkillIndex {
    pub(super) path: String,
    pub(super) line: u32,
    pub(super) row_count: usize,
    /// Whether a row is missing, or differs from the front matter.
    pub(super) is_stale: bool,
    /// The fields of its marker, without the hash.
    pub(super) fields: String,
    span: Range<usize>,
    /// What stands between its markers.
    text: String,
}

impl SkillIndex {
    pub(super) fn add_markers(&self, project: &Project, change: &mut SourceChange) {
        let blank_line = if needs_blank_line_before_marker(&self.text) { "\n" } else { "" };
        // The hash is that of the text as it stands, so outdated rows count as stale and not as edited.
        let marker =
            format!("{OPEN} {{{}, hash: \"{}\"}} -->", self.fields.replace("-->", "-\\x2d>"), hash_text(&self.text));
        let line_ending = detect_line_ending(get_text(project.db(), project.db().intern_file(&self.path)));
        let text = format!("{marker}\n{}\n{blank_line}{CLOSE}", self.text).replace('\n', line_ending);
        change.edit_file(&self.path, [Edit::new(self.span.clone(), text)]);
    }
}

pub(super) fn find_indexes(project: &Project, readme_paths: &[&str]) -> Vec<SkillIndex> {
    let (db, mut skills) = (project.db(), FxHashMap::<&str, Vec<Document>>::default());
    for &skill in db.documents().iter().filter(|document| document.kind(db) == Kind::Skill) {
        if matches!(get_name_status(db, skill), NameStatus::Unique | NameStatus::ConflictsWith(_)) {
            skills.entry(get_name(db, skill)).or_default().push(skill);
        }
    }
    let readmes = readme_paths.iter().map(|path| Readme { db, file: db.intern_file(path), skills: &skills });
    let candidates: Vec<_> = readmes.flat_map(|readme| readme.list_candidates()).collect();

    // The linker decides: each candidate is expanded in an overlay, and compared with the existing rows.
    let mut builder = PlanBuilder::default();
    for candidate in &candidates {
        let mut change = SourceChange::default();
        candidate.add_markers(project, &mut change);
        builder.add_step(&candidate.path, candidate.line, 1, change);
    }
    let plan = builder.verify(project, |_, _| Ok(()));
    let Some(overlay) = plan.change.get_changed_project() else { return Vec::new() };
    let accepted = candidates.into_iter().enumerate().filter(|(index, _)| plan.accepted_steps.contains(index));
    accepted.filter_map(|(_, candidate)| compare_with_expansion(overlay.db(), candidate)).collect()
}

fn compare_with_expansion(db: &dyn Db, index: SkillIndex) -> Option<SkillIndex> {
    let (file, hash) = (db.intern_file(&index.path), Some(hash_text(&index.text)));
    let has_hash =
        |at: usize| parse_outline(db, file).directives[at].copy.as_ref().is_some_and(|it| it.text_hash == hash);
    let expansion = expand_tracked_copies(db, file).iter().find(|copy| has_hash(copy.directive))?.text.as_ref().ok()?;
    let [actual, expected] = [&index.text, expansion].map(|text| {
        let passages = Passages::parse_file(&format!("\n{text}"));
        passages.as_slice().iter().filter(|it| it.parent().is_some()).map(|it| it.hash).collect::<FxHashSet<_>>()
    });
    let stale_count = actual.difference(&expected).count().max(expected.difference(&actual).count());
    let is_stale = stale_count > 0;
    // Rows that differ only in order or markup are rewritten now, so that `sync --check` passes.
    let text = if is_stale || Some(hash_text(expansion)) == hash { index.text.clone() } else { expansion.clone() };
    (stale_count <= (index.row_count / STALE_ROW_DIVISOR).max(1)).then_some(SkillIndex { is_stale, text, ..index })
}

struct Readme<'a> {
    db: &'a dyn Db,
    file: File,
    skills: &'a FxHashMap<&'a str, Vec<Document>>,
}

impl Readme<'_> {
    fn get_directory(&self) -> &str {
        paths::get_parent(self.file.path(self.db))
    }

    fn list_candidates(&self) -> Vec<SkillIndex> {
        let (text, outline) = (get_text(self.db, self.file), parse_outline(self.db, self.file));
        let blocks = parse_passages(self.db, self.file).as_slice().iter().filter(|block| {
            matches!(block.kind, PassageKind::List | PassageKind::Table)
                && (block.span().start == 0 || text[..block.span().start].ends_with('\n'))
                && outline.find_directive_at(block.span().start).is_none()
        });
        let candidates = blocks.filter_map(|block| {
            let block_text = text[block.span()].replace("\r\n", "\n");
            let (fields, row_count) = self.infer_fields(&block_text, block.kind == PassageKind::Table)?;
            let (path, line) = (self.file.path(self.db).to_owned(), block.start_line);
            Some(SkillIndex { path, line, row_count, is_stale: false, fields, span: block.span(), text: block_text })
        });
        candidates.collect()
    }

    /// Returns the fields of the `list` block that is closest to `block`, and the number of its rows.
    fn infer_fields(&self, block: &str, is_table: bool) -> Option<(String, usize)> {
        let normalize = |line: &str| if is_table { split_cells(line).join("\0") } else { line.trim_end().to_owned() };
        let lines: Vec<_> = block.lines().skip(if is_table { 2 } else { 0 }).map(normalize).collect();
        let rows: Vec<_> = lines.iter().filter_map(|line| Some((line.as_str(), self.find_skill(line)?))).collect();
        let is_most = |count: usize| count > 1 && lines.len() - count <= (lines.len() / STALE_ROW_DIVISOR).max(1);
        // `sync` would delete a row that names no skill of the project.
        (rows.len() == lines.len()).then_some(())?;

        let truncations = [None, Some(Truncation::FirstSentence)].into_iter();
        let layouts =
            truncations.chain(TRUNCATION_LENGTHS.map(|it| Some(Truncation::Characters(it)))).filter_map(|truncation| {
                let mut counts = BTreeMap::<String, usize>::new();
                rows.iter().for_each(|&(line, skill)| {
                    *counts.entry(self.create_template(line, skill, truncation)).or_default() += 1
                });
                let (template, count) = counts.into_iter().max_by_key(|(_, count)| *count)?;
                Some((count, template, truncation))
            });
        let (_, template, truncation) =
            layouts.min_by_key(|(count, ..)| Reverse(*count)).filter(|(count, ..)| is_most(*count))?;

        let mut fields = self.infer_selection(&rows.iter().map(|(_, skill)| *skill).collect())?;
        fields.push(if is_table {
            let columns =
                split_cells(block.lines().next()?).into_iter().zip(template.split('\0')).map(|(header, cell)| {
                    let cell =
                        if cell == "{description}" { "description".to_owned() } else { yaml::quote_string(cell) };
                    format!("{}: {cell}", yaml::format_scalar(&header))
                });
            format!("columns: {{{}}}", Vec::from_iter(columns).join(", "))
        } else {
            format!("row: {}", yaml::quote_string(&template))
        });
        fields.extend(truncation.map(|truncation| match truncation {
            Truncation::Characters(limit) => format!("truncate: {limit}"),
            Truncation::FirstSentence => "truncate: sentence".to_owned(),
        }));
        Some((fields.join(", "), lines.len()))
    }

    /// Returns the first skill that `line` names. Of several with one name, it is the one that `line` links to, or
    /// else the one below the README.
    fn find_skill(&self, line: &str) -> Option<Document> {
        let named = split_names(line).find_map(|word| self.skills.get(word))?;
        let is_below =
            |skill: &&Document| paths::strip_directory(self.get_directory(), skill.get_path(self.db)).is_some();
        let is_linked = |skill: &&Document| {
            line.contains(&format!("({}/", paths::make_relative(self.get_directory(), skill.get_directory(self.db))))
        };
        named.iter().find(is_linked).or_else(|| named.iter().find(is_below)).or(named.first()).copied()
    }

    /// Replaces the fields of `skill` in `line` with their placeholders.
    fn create_template(&self, line: &str, skill: Document, truncation: Option<Truncation>) -> String {
        let description = get_description(self.db, skill).split_whitespace().collect::<Vec<_>>().join(" ");
        let description = truncation.map(|truncation| truncation.truncate_text(&description)).unwrap_or(description);
        let format_path = |path| encode_path(&paths::make_relative(self.get_directory(), path));
        let replacements = [
            (escape_inline_text(&description), "{description}"),
            (description, "{description}"),
            (format_path(skill.get_path(self.db)), "{path}"),
            (format_path(skill.get_directory(self.db)), "{directory}"),
        ];
        let name = get_name(self.db, skill);
        let replacements = replacements.iter().filter(|(text, _)| !text.is_empty() && text != name);
        let line = replacements.fold(line.to_owned(), |line, (text, placeholder)| line.replacen(text, placeholder, 1));
        let replace_name = |part: &str| match part.trim_end_matches(|c| !is_name_character(c)) {
            word if word == name && !part.ends_with('}') => format!("{{name}}{}", &part[word.len()..]),
            _ => part.to_owned(),
        };
        let line: String = line.split_inclusive(|c| !is_name_character(c)).map(replace_name).collect();
        let cells = line
            .split('\0')
            .map(|cell| self.find_field_key(skill, cell).map_or_else(|| cell.to_owned(), |key| format!("{{{key}}}")));
        Vec::from_iter(cells).join("\0")
    }

    /// Returns the front matter key of `skill`, at the top level or under `metadata`, whose value is `text`.
    fn find_field_key(&self, skill: Document, text: &str) -> Option<String> {
        let fields = &parse_front_matter(self.db, skill.entry(self.db)).ok()?.fields;
        [("", Some(fields)), ("metadata.", fields.get_field("metadata"))].into_iter().find_map(|(prefix, fields)| {
            let (key, _) = fields?.as_entries().iter().find(|(_, value)| value.as_text() == Some(text))?;
            Some(format!("{prefix}{key}"))
        })
    }

    /// Returns the `list` and `directory` fields that select `listed`, and at most skills that the README lacks.
    fn infer_selection(&self, listed: &BTreeSet<Document>) -> Option<Vec<String>> {
        let (db, first) = (self.db, *listed.first()?);
        let is_inside =
            |directory: &str, skill: &Document| paths::strip_directory(directory, skill.get_directory(db)).is_some();
        let directory = paths::iter_ancestors(first.get_directory(db))
            .find(|it| listed.iter().all(|skill| is_inside(it, skill)))?;
        let first_name = get_name(db, first);
        let prefixes = first_name.rmatch_indices('-').map(|(at, _)| &first_name[..=at]);
        let prefix = prefixes
            .into_iter()
            .find(|it| listed.iter().all(|&skill| get_name(db, skill).starts_with(it)))
            .unwrap_or("");
        // A skill that another table lists was left out of this one on purpose.
        let mentioned: FxHashSet<_> = split_names(get_text(db, self.file)).collect();
        let is_complete = |&(directory, prefix): &(&str, &str)| {
            let selected = self
                .skills
                .values()
                .flatten()
                .filter(|it| is_inside(directory, it) && get_name(db, **it).starts_with(prefix));
            let missing: Vec<_> = selected.filter(|skill| !listed.contains(skill)).collect();
            missing.len() <= (listed.len() / STALE_ROW_DIVISOR).max(usize::from(prefix.is_empty()))
                && missing.iter().all(|&&skill| !mentioned.contains(get_name(db, skill)))
        };
        let has_all = |&(directory, prefix): &(&str, &str)| {
            self.skills
                .values()
                .flatten()
                .all(|it| listed.contains(it) || !is_inside(directory, it) || !get_name(db, *it).starts_with(prefix))
        };
        let choices = [("", ""), (directory, ""), ("", prefix), (directory, prefix)];
        let (directory, prefix) =
            choices.into_iter().find(has_all).or_else(|| choices.into_iter().find(is_complete))?;
        let directory = (!directory.is_empty()).then(|| paths::make_relative(self.get_directory(), directory));
        let directory = directory.map(|directory| format!("directory: {}", yaml::format_scalar(&directory)));
        Some(std::iter::once(format!("list: {}", yaml::quote_string(&format!("{prefix}*")))).chain(directory).collect())
    }
}

fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || c == '-'
}

fn split_names(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_name_character(c)).filter(|word| !word.is_empty())
}

/// Returns the trimmed cells of a table row, with their pipes unescaped.
fn split_cells(row: &str) -> Vec<String> {
    let row = row.trim().replace("\\|", "\0");
    row.trim_prefix('|').trim_suffix('|').split('|').map(|cell| cell.trim().replace('\0', "|")).collect()
}
