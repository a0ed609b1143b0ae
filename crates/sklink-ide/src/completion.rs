//! Completion in link blocks, in markers, in placeholders, and in a catalog's front matter.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use sklink_compiler::{
    Database, Document, File, Kind, find_owner, get_description, get_link_attributes, get_name, iter_pages,
    list_condition_names, parse_front_matter, parse_outline,
};
use sklink_refactor::{FilePosition, get_file_text};
use sklink_refactor::{get_fields_range, resolve_document, resolve_include_in};
use sklink_syntax::name::format_name_list;
use sklink_syntax::{FieldSpan, Include, Link, find_field_spans, yaml};

use crate::placeholders::{Placeholder, find_partial_placeholder};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completions {
    /// The range that an accepted candidate replaces.
    pub range: Range<usize>,
    pub candidates: Vec<Candidate>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Candidate {
    pub label: String,
    /// The label as YAML.
    pub insert_text: String,
    pub kind: CandidateKind,
    pub documentation: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CandidateKind {
    Keyword,
    Document,
    File,
    Section,
    Axis,
}

/// Returns `None` if `position` is not at a key or a value that can be completed.
pub fn get_completions(db: &Database, FilePosition { file, offset }: FilePosition) -> Option<Completions> {
    let text = get_file_text(db, file);
    if let Some(completions) = complete_condition(db, text, offset) {
        return Some(completions);
    }
    if let Some((range, values)) = find_partial_placeholder(db, FilePosition { file, offset }) {
        let suffix = if text[range.end..].starts_with("}}") { "" } else { "}}" };
        let to_candidate = |value: Placeholder| Candidate {
            documentation: Some(value.describe_value(db)),
            ..Candidate::from_keyword(value.name, suffix)
        };
        return Some(Completions { range, candidates: values.into_iter().map(to_candidate).collect() });
    }
    let in_front_matter = offset < parse_outline(db, file).body.start;
    let fields_range = if in_front_matter {
        find_owner(db, file.path(db)).filter(|owner| owner.kind(db) == Kind::Catalog && owner.entry(db) == file)?;
        0..parse_outline(db, file).body.start
    } else {
        find_block_at(db, file, offset)?
    };
    let block = Block { db, file, text, fields: find_field_spans(text, fields_range) };

    let (range, mut candidates) = match block.find_value_at(offset) {
        Some((key, range)) if !in_front_matter || matches!(key, "axis" | "target_axis" | "target_catalog") => {
            (range, block.complete_values(key))
        }
        None if !in_front_matter => {
            (text[..offset].trim_end_matches(char::is_alphabetic).len()..offset, block.complete_keys())
        }
        _ => return None,
    };
    if text[..range.start].ends_with(':') {
        candidates.iter_mut().for_each(|candidate| candidate.insert_text.insert(0, ' '));
    }
    Some(Completions { range, candidates })
}

/// Completes the name at `offset` of `text`, if that is in the marker of a condition, which may be unclosed.
fn complete_condition(db: &Database, text: &str, offset: usize) -> Option<Completions> {
    let is_name_character = |c: char| c.is_alphanumeric() || "-_.".contains(c);
    let start = text[..offset].trim_end_matches(is_name_character).len();
    let (_, comment) = text[..start].rsplit('\n').next()?.rsplit_once("<!--")?;
    let written = comment.trim_start().strip_prefix("sklink:")?.trim_prefix("else ").strip_prefix("if ")?;
    (!written.contains("-->")).then_some(())?;
    let rest = text[offset..].split(|c| !is_name_character(c)).next()?;
    let end =
        offset + if text[offset + rest.len()..].starts_with('>') { rest.trim_suffix("--").len() } else { rest.len() };
    let mut names = list_condition_names(db);
    names.retain(|name| !written.split([' ', ',', '!']).any(|word| word == *name));
    names.extend(written.trim().is_empty().then_some("not"));
    Some(Completions {
        range: start..end,
        candidates: names.iter().map(|it| Candidate::from_keyword(it, "")).collect(),
    })
}

/// Returns the range of the fields of the block or marker at `offset`, which may be unclosed.
fn find_block_at(db: &Database, file: File, offset: usize) -> Option<Range<usize>> {
    let (text, directives) = (get_file_text(db, file), &parse_outline(db, file).directives);
    let range = get_fields_range(directives[..directives.partition_point(|it| it.range.start < offset)].last()?);
    let block_text = &text[range.clone()];
    let is_marker = block_text.starts_with("<!--");
    let is_closed = if is_marker { block_text.ends_with("-->") } else { block_text.ends_with(&block_text[..3]) };
    let is_inside = match text.get(range.end..offset) {
        Some(gap) => !is_closed && gap.trim().is_empty(),
        None => is_marker || text[offset..range.end].contains('\n') || !is_closed,
    };
    let is_past_opener = text[range.start..offset].contains(if is_marker { '{' } else { '\n' });
    (is_inside && is_past_opener).then(|| range.start..range.end.max(offset))
}

impl Candidate {
    fn from_text(label: &str, kind: CandidateKind, documentation: Option<String>) -> Self {
        Self { label: label.to_owned(), insert_text: yaml::format_scalar(label), kind, documentation }
    }

    fn from_keyword(label: &str, suffix: &str) -> Self {
        Self {
            label: label.to_owned(),
            insert_text: format!("{label}{suffix}"),
            kind: CandidateKind::Keyword,
            documentation: None,
        }
    }
}

struct Block<'a> {
    db: &'a Database,
    file: File,
    text: &'a str,
    fields: Vec<FieldSpan>,
}

impl<'a> Block<'a> {
    /// Returns the key whose value is at `offset`, and the range of that value to replace.
    fn find_value_at(&self, offset: usize) -> Option<(&'a str, Range<usize>)> {
        let (text, field) = (self.text, self.fields.iter().rfind(|field| field.key.end < offset)?);
        let key = &text[field.key.clone()];
        let is_item_edge = |c: char| c.is_whitespace() || matches!(c, '[' | ']' | ',' | ':' | '}');
        let start = text[..offset].trim_end_matches(|c| !is_item_edge(c)).len();
        let item = start..text[offset..].find(is_item_edge).map_or(text.len(), |at| offset + at);
        let is_in_list = field.value.is_empty() && text[..start].trim_end_matches(' ').ends_with('-');
        let is_in_value = text.get(field.value.end..offset).is_none_or(|gap| gap.bytes().all(|byte| byte == b' '));
        match key {
            "axis" | "columns" => (is_in_value || is_in_list).then_some((key, item)),
            _ => is_in_value.then(|| (key, field.value.start.min(offset)..field.value.end.max(offset))),
        }
    }

    fn get_field_value(&self, key: &str) -> Option<String> {
        let field = self.fields.iter().find(|field| !field.nested && self.text[field.key.clone()] == *key)?;
        Some(self.text[field.value.clone()].trim_matches(['"', '\'']).to_owned())
    }

    fn complete_keys(&self) -> Vec<Candidate> {
        let keys: Vec<_> = match Link::KINDS.iter().find(|(kind, _)| self.get_field_value(kind).is_some()) {
            Some((_, fields)) => {
                fields.iter().copied().chain(["note"]).filter(|key| self.get_field_value(key).is_none()).collect()
            }
            None => Link::KINDS.iter().map(|(kind, _)| *kind).collect(),
        };
        keys.into_iter().map(|key| Candidate::from_keyword(key, ": ")).collect()
    }

    fn complete_values(&self, key: &str) -> Vec<Candidate> {
        let keywords = |words: &[&str]| words.iter().map(|word| Candidate::from_keyword(word, "")).collect();
        match key {
            "call" => self.complete_names(Some(Kind::Skill)),
            "include" => self.complete_names(None),
            "target_catalog" => self.complete_names(Some(Kind::Catalog)),
            "file" => self.complete_files().unwrap_or_default(),
            "section" => self.complete_sections().unwrap_or_default(),
            "axis" | "target_axis" => self.complete_axes(),
            "list" | "exclude" => self.complete_globs(),
            "columns" => self.complete_front_matter_keys(""),
            "where" => self.complete_front_matter_keys(": "),
            "truncate" => keywords(&["sentence"]),
            "pick" => keywords(&["catalog"]),
            "as" => keywords(&["reference", "inline"]),
            "heading" | "optional" => keywords(&["true", "false"]),
            _ => Vec::new(),
        }
    }

    fn complete_names(&self, kind: Option<Kind>) -> Vec<Candidate> {
        let db = self.db;
        let to_candidate = |document: Document| {
            let (name_only, resolves) =
                (get_name(db, document), |name: &String| resolve_document(db, self.file, name) == Some(document));
            let qualified =
                || document.plugin(db).map(|plugin| format!("{}:{name_only}", plugin.name)).filter(resolves);
            let label = Some(name_only.to_owned()).filter(resolves).or_else(qualified)?;
            Some(Candidate::from_text(&label, CandidateKind::Document, Some(get_description(db, document).to_owned())))
        };
        db.documents()
            .iter()
            .chain(db.library_documents())
            .copied()
            .filter(|it| kind.is_none_or(|kind| it.kind(db) == kind))
            .filter_map(to_candidate)
            .collect()
    }

    /// Returns `*`, and a glob for each first word that several skills' names share.
    fn complete_globs(&self) -> Vec<Candidate> {
        let mut names_by_glob = BTreeMap::<_, BTreeSet<_>>::new();
        for name in self.iter_skills().map(|skill| get_name(self.db, skill)) {
            let prefix_glob = name.split_once('-').map(|(prefix, _)| format!("{prefix}-*"));
            for glob in prefix_glob.into_iter().chain(["*".to_owned()]) {
                names_by_glob.entry(glob).or_default().insert(name);
            }
        }
        let globs = names_by_glob.into_iter().filter(|(glob, names)| glob == "*" || names.len() > 1);
        globs
            .map(|(glob, names)| Candidate::from_text(&glob, CandidateKind::Document, Some(format_name_list(names))))
            .collect()
    }

    fn complete_front_matter_keys(&self, suffix: &str) -> Vec<Candidate> {
        let mut keys = BTreeSet::new();
        for front_matter in
            self.iter_skills().filter_map(|skill| parse_front_matter(self.db, skill.entry(self.db)).ok())
        {
            for (key, value) in front_matter.fields.as_entries() {
                keys.extend(value.as_entries().iter().map(|(inner_key, _)| format!("{key}.{inner_key}")));
                keys.extend(value.as_text_list().map(|_| key.clone()));
            }
        }
        keys.iter().map(|key| Candidate::from_keyword(key, suffix)).collect()
    }

    fn iter_skills(&self) -> impl Iterator<Item = Document> {
        self.db.documents().iter().copied().filter(|document| document.kind(self.db) == Kind::Skill)
    }

    fn complete_files(&self) -> Option<Vec<Candidate>> {
        let resources =
            iter_pages(self.db, resolve_document(self.db, self.file, &self.get_field_value("include")?)?).skip(1);
        Some(resources.map(|page| Candidate::from_text(page.name, CandidateKind::File, None)).collect())
    }

    fn complete_sections(&self) -> Option<Vec<Candidate>> {
        let include = Include {
            target: self.get_field_value("include")?,
            file: self.get_field_value("file"),
            ..Include::default()
        };
        let outline = parse_outline(self.db, resolve_include_in(self.db, self.file, &include)?.page.file);
        let mut counts = BTreeMap::<_, usize>::new();
        outline.iter_sections().for_each(|(_, heading)| *counts.entry(&heading.title).or_default() += 1);
        let names = outline.iter_sections().filter_map(|(index, heading)| match counts[&heading.title] {
            1 => Some(heading.title.clone()),
            _ => outline.get_section_name(index),
        });
        Some(names.map(|name| Candidate::from_text(&name, CandidateKind::Section, None)).collect())
    }

    fn complete_axes(&self) -> Vec<Candidate> {
        let mut catalogs = BTreeMap::<_, BTreeSet<_>>::new();
        for &document in self
            .db
            .documents()
            .iter()
            .chain(self.db.library_documents())
            .filter(|document| document.entry(self.db) != self.file)
        {
            for axis in &get_link_attributes(self.db, document).axes {
                catalogs.entry(axis).or_default().insert(get_name(self.db, document));
            }
        }
        let format_names = |names: BTreeSet<&str>| Some(Vec::from_iter(names).join(", "));
        catalogs
            .into_iter()
            .map(|(axis, names)| Candidate::from_text(axis, CandidateKind::Axis, format_names(names)))
            .collect()
    }
}
