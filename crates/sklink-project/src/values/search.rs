//! Finds the restatements of every value, and the settings that match nothing.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use sklink_compiler::{Database, Db, Diagnostic, File, FileRange, ResolvedValue, locate_range};
use sklink_syntax::value::{Restatement, ValueShape};

use super::definitions::resolve_project_value;
use super::files::{Candidate, list_candidates};
use super::matching::{FileMatches, Selector, match_file};
use crate::config::Config;
use crate::project::Project;
use crate::value_config::ValueRule;

/// The files to search for each value. It is valid until the configuration or the list of files changes, and any clone
/// of the project's database can run it.
#[derive(Debug, Default)]
pub struct ValueSearch {
    config: Config,
    values: Vec<SearchedValue>,
}

#[derive(Debug)]
struct SearchedValue {
    rule: ValueRule,
    /// In the order of their paths.
    files: Vec<(File, Arc<Selector>)>,
    /// The globs that match no file.
    errors: Vec<Diagnostic>,
}

#[derive(Debug, Default)]
pub struct ValueReport<'db> {
    /// By the value's name, and then by path.
    pub files: Vec<RestatingFile<'db>>,
    /// Invalid settings and unreadable files. If there are any, `files` may be incomplete.
    pub diagnostics: Vec<Diagnostic>,
}

/// The restatements of one value in one file.
#[derive(Clone, Copy, Debug)]
pub struct RestatingFile<'db> {
    pub name: &'db str,
    pub value: &'db ResolvedValue,
    pub file: File,
    pub restatements: &'db [Restatement],
    /// Why the stale restatements must not be replaced.
    pub refusal: Option<&'db str>,
    /// Whether `files` or `keys` selects the file, and not the default.
    pub is_named: bool,
}

impl ValueSearch {
    /// Walks the project, if it has a value with patterns or keys.
    pub fn new(project: &Project) -> Self {
        let rules = &project.last_scan.value_rules;
        let is_restated = rules.iter().any(|rule| !rule.patterns.is_empty() || !rule.keys.is_empty());
        let candidates = if is_restated { list_candidates(project) } else { Vec::new() };
        let values = rules.iter().map(|rule| SearchedValue::new(project, rule, &candidates)).collect();
        Self { config: project.config().clone(), values }
    }

    /// The files that the search reads, besides the sources of the values. A file may occur more than once.
    pub fn iter_files(&self) -> impl Iterator<Item = File> {
        self.values.iter().flat_map(|value| &value.files).map(|(file, _)| *file)
    }

    /// Must not be called from inside a query.
    pub fn find_restatements<'db>(&'db self, db: &'db Database) -> ValueReport<'db> {
        let mut report = ValueReport::default();
        for searched in &self.values {
            report.diagnostics.extend_from_slice(&searched.errors);
            match resolve_project_value(db, &self.config, &searched.rule.name) {
                Ok(value) => self.search_value(db, searched, value, &mut report),
                Err(error) => report.diagnostics.push(error),
            }
        }
        report.diagnostics.extend(self.find_conflicts(db, &report.files));
        report.diagnostics.sort();
        report.diagnostics.dedup();
        report
    }

    /// Returns where the value `name` is defined: in its source, or else in sklink.toml.
    pub fn locate_definition(&self, db: &dyn Db, name: &str, value: &ResolvedValue) -> FileRange {
        value.source.clone().unwrap_or_else(|| self.locate_setting(db, name))
    }

    pub(super) fn locate_setting(&self, db: &dyn Db, name: &str) -> FileRange {
        let origin_key = self.config.values.get(name).map_or_default(|value| value.get_origin_key());
        let (start, end) = self.config.locate_key(&["values", name, origin_key]).span.unwrap_or_default();
        FileRange { file: db.intern_file(Config::FILE), range: start..end }
    }

    fn search_value<'db>(
        &self,
        db: &'db Database,
        SearchedValue { rule, files, errors }: &'db SearchedValue,
        value: &'db ResolvedValue,
        report: &mut ValueReport<'db>,
    ) {
        db.map_parallel(files, |db, (file, selector)| _ = match_file(db, *file, selector.clone()));
        let mut all_matches: Vec<&FileMatches> = Vec::new();
        for (file, selector) in files {
            let matches = match match_file(db, *file, selector.clone()) {
                Ok(matches) => matches,
                Err(error) => {
                    let mut diagnostic = error.to_diagnostic(file.path(db));
                    diagnostic.hints = vec![format!("list it under `exclude` in `[values.{}]`", rule.name)];
                    report.diagnostics.push(diagnostic);
                    continue;
                }
            };
            all_matches.push(matches);
            if let (Some(message), Some((index, _))) = (&matches.syntax_error, selector.key_paths.first()) {
                let error = create_setting_error(&self.config, rule, "keys", *index, format!("cannot parse {message}"));
                report.diagnostics.push(error.with_hint("correct the file, or find the value with `patterns`"));
            }
            if !matches.restatements.is_empty() {
                let (restatements, refusal) = (&matches.restatements[..], matches.refusal.as_deref());
                let is_named = rule.files.is_some() || !selector.key_paths.is_empty();
                report.files.push(RestatingFile {
                    name: &rule.name,
                    value,
                    file: *file,
                    restatements,
                    refusal,
                    is_named,
                });
            }
        }
        // A glob without files, or a file that cannot be parsed, is the cause of whatever else does not match.
        if errors.is_empty() && all_matches.iter().all(|matches| matches.syntax_error.is_none()) {
            report.diagnostics.extend(self.check_unmatched_settings(db, rule, value, &all_matches));
        }
    }

    fn check_unmatched_settings(
        &self,
        db: &dyn Db,
        rule: &ValueRule,
        value: &ResolvedValue,
        all_matches: &[&FileMatches],
    ) -> Vec<Diagnostic> {
        let (settings, mut errors) = (&self.config.values[&rule.name], Vec::new());
        // A pattern may be meant for the source alone.
        let source_matches = value.source.as_ref().and_then(|source| {
            let selector = Selector { name: rule.name.clone(), patterns: rule.patterns.clone(), key_paths: Vec::new() };
            match_file(db, source.file, Arc::new(selector)).ok()
        });
        for (index, pattern) in settings.patterns.iter().enumerate() {
            if !all_matches.iter().chain(&source_matches).any(|matches| matches.pattern_indices.contains(&index)) {
                let shape = ValueShape::from_value(&value.text).as_noun();
                let files = if rule.files.is_some() { "`files`" } else { "skills, Markdown and plugin manifests" };
                errors.push(
                    create_setting_error(
                        &self.config,
                        rule,
                        "patterns",
                        index,
                        format!("the pattern `{pattern}` matches nothing"),
                    )
                    .with_hint(format!("the value is `{}`, so `{{}}` matches {shape}", value.text))
                    .with_hint(format!(
                        "it is searched in {files}; a changelog, a lock file or test data must be named in `files`"
                    )),
                );
            }
        }
        for (index, key) in settings.keys.iter().enumerate() {
            if !all_matches.iter().any(|matches| matches.key_indices.contains(&index)) {
                let error = create_setting_error(
                    &self.config,
                    rule,
                    "keys",
                    index,
                    format!("`{key}` matches no text or number"),
                );
                errors.push(error.with_hint("write the keys from the top of the file, as in `plugins.0.version`"));
            }
        }
        errors
    }

    /// Reports each pair of values that claim one token and disagree on it, since `sync` would alternate between them.
    fn find_conflicts(&self, db: &dyn Db, files: &[RestatingFile]) -> Vec<Diagnostic> {
        let mut by_file = FxHashMap::<File, Vec<(&str, &Restatement)>>::default();
        for file in files {
            by_file.entry(file.file).or_default().extend(file.restatements.iter().map(|it| (file.name, it)));
        }
        let mut locations = BTreeMap::new();
        for (file, mut claims) in by_file {
            claims.sort_by_key(|(_, restatement)| restatement.range.start);
            for [(first_name, first), (second_name, second)] in claims.array_windows() {
                let is_stale = first.replacement.is_some() || second.replacement.is_some();
                if second.range.start < first.range.end && is_stale && first != second {
                    let location = locate_range(db, file, second.range.clone());
                    let first_location = locations.entry((*first_name, *second_name)).or_insert(location.clone());
                    *first_location = location.min(first_location.clone());
                }
            }
        }
        let create_error = |((first, second), location): ((&str, &str), sklink_compiler::Location)| {
            let token = format!("{}:{}", location.path, location.start_line);
            self.config
                .create_error_at(
                    &["values", second, "patterns"],
                    format!("the values `{first}` and `{second}` both match {token}"),
                )
                .with_related(location, "they disagree on this token")
                .with_hint("make a pattern longer, or narrow it with `files` or `exclude`")
        };
        locations.into_iter().map(create_error).collect()
    }
}

impl SearchedValue {
    fn new(project: &Project, rule: &ValueRule, candidates: &[Candidate]) -> Self {
        // Symlinks can reach one file by several paths.
        let mut by_path = BTreeMap::<&str, (bool, Vec<usize>)>::new();
        for candidate in candidates {
            let key_indices = (0..rule.keys.len()).filter(|&index| candidate.is_selected_by(&rule.keys[index].0));
            let (is_searched, key_indices) = (candidate.is_searched(rule), key_indices.collect::<Vec<_>>());
            if is_searched || !key_indices.is_empty() {
                let entry = by_path.entry(&candidate.real_path).or_default();
                entry.0 |= is_searched;
                entry.1.extend(key_indices);
            }
        }
        let mut selectors = FxHashMap::default();
        let create_file = |(path, settings): (&str, (bool, Vec<usize>))| {
            let selector = selectors.entry(settings).or_insert_with_key(|(is_searched, key_indices)| {
                Arc::new(Selector {
                    name: rule.name.clone(),
                    patterns: if *is_searched { rule.patterns.clone() } else { Vec::new() },
                    key_paths: key_indices.iter().map(|&index| (index, rule.keys[index].1.clone())).collect(),
                })
            });
            (project.db().intern_file(path), Arc::clone(selector))
        };
        let file_globs = rule.files.iter().flatten().enumerate().map(|(index, glob)| ("files", index, glob));
        let key_globs = rule.keys.iter().enumerate().map(|(index, (glob, _))| ("keys", index, glob));
        let unmatched_globs =
            file_globs.chain(key_globs).filter(|(.., glob)| !candidates.iter().any(|it| it.is_selected_by(glob)));
        let errors = unmatched_globs.map(|(key, index, glob)| {
            create_setting_error(project.config(), rule, key, index, format!("`{}` matches no file", glob.text))
                .with_hint(
                    "write the glob from the project's root; `*` matches within one directory, and `**/` any depth",
                )
                .with_hint("ignored and excluded files, installed skills and libraries are never searched")
        });
        Self { rule: rule.clone(), files: by_path.into_iter().map(create_file).collect(), errors: errors.collect() }
    }
}

fn create_setting_error(config: &Config, rule: &ValueRule, key: &str, index: usize, message: String) -> Diagnostic {
    config.create_error_at(&["values", &rule.name, key, &index.to_string()], message)
}
