//! `sklink-forks.toml`: the copies that differ deliberately. Users commit this file.

use std::collections::BTreeMap;

use camino::Utf8Path;
use rustc_hash::FxHashSet;
use serde::Deserialize;
use sklink_project::Project;
use sklink_project::change::{Plan, PlanBuilder, SourceChange};
use sklink_syntax::value::KEEP_MARKER;
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, value};

use crate::error::Error;
use crate::finding::{Finding, Kind, Rule};
use crate::report::Report;

pub const ACCEPTED_FILE: &str = "sklink-forks.toml";
const VERSION: u32 = 1;
const HEADER: &str = "# Copies that differ on purpose, written by `sklink drift --accept`. Commit this file.\n\
                      # A fork is reported again when its source changes, or when its entry is deleted.\n";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct AcceptedForks {
    version: u32,
    #[serde(default, rename = "fork")]
    forks: Vec<Fork>,
    #[serde(skip)]
    text: Option<String>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Deserialize)]
struct Fork {
    copy: String,
    source: String,
    /// An excerpt of the source, for human readers only.
    #[serde(default)]
    text: String,
    copy_hash: String,
    source_hash: String,
}

impl AcceptedForks {
    pub(crate) fn load_forks(root: &Utf8Path) -> Result<Self, Error> {
        let invalid = |cause: &dyn std::fmt::Display| Error::Settings(format!("cannot read {ACCEPTED_FILE}: {cause}"));
        let text = match std::fs::read(root.join(ACCEPTED_FILE)) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(Self::default()),
            read => sklink_syntax::decode_text(&read.map_err(|error| invalid(&error))?).text,
        };
        match toml::from_str::<Self>(&text).map_err(|error| invalid(&error))? {
            accepted if accepted.version <= VERSION => Ok(Self { text: Some(text), ..accepted }),
            _ => Err(invalid(&"a newer sklink wrote it")),
        }
    }

    /// Removes the accepted copies from `rules` and returns their count.
    pub(crate) fn remove_accepted(&self, rules: &mut Vec<Rule>, root: &Utf8Path) -> usize {
        if self.forks.is_empty() {
            return 0;
        }
        let by_path: FxHashSet<(&str, &str)> =
            self.forks.iter().map(|fork| (&*fork.copy, &*fork.source_hash)).collect();
        let hashes = |fork: &'_ Fork| (fork.copy_hash.clone(), fork.source_hash.clone());
        // A copy in a renamed file is identified by its hashes.
        let moved: FxHashSet<_> =
            self.forks.iter().filter(|fork| !root.join(&fork.copy).exists()).map(hashes).collect();
        let pairs: FxHashSet<_> = self.forks.iter().map(hashes).collect();
        let mut count = 0;
        for Rule { kind, findings, .. } in rules.iter_mut() {
            let is_accepted = |finding: &mut Finding| {
                let (copy, source) = (format_hash(finding.copy.hash), format_hash(finding.source.hash));
                !finding.tracked
                    && (by_path.contains(&(&finding.copy.path, &source))
                        || moved.contains(&(copy.clone(), source.clone()))
                        // Without history, either side may be taken for the source.
                        || *kind == Kind::Diverged && pairs.contains(&(source, copy)))
            };
            count += findings.extract_if(.., is_accepted).count();
        }
        rules.retain(|rule| !rule.findings.is_empty());
        count
    }
}

/// Records findings as deliberate. With no `ids`, all that are stale or diverged.
pub fn plan_acceptance(project: &Project, report: &Report, ids: &[String]) -> Result<Plan, Error> {
    let accepted = AcceptedForks::load_forks(project.root())?;
    let mut plan = PlanBuilder::default();
    let mut forks = Vec::new();
    for (rule, finding) in report.select_findings(ids, |rule, _| rule.kind != Kind::Duplicate)? {
        if finding.is_shared_file() {
            let reason = "a shared file follows its source; exclude the skill from its entry to keep it as a fork";
            plan.add_refusal(&finding.copy.path, finding.copy.start_line, reason);
            continue;
        } else if finding.tracked {
            let reason = "a tracked copy follows its source; remove its two markers to keep it as a fork";
            plan.add_refusal(&finding.copy.path, finding.copy.start_line, reason);
            continue;
        }
        if let Some(name) = &rule.value_name {
            let reason =
                format!("it restates the value `{name}`; to exempt the line, add a comment with `{KEEP_MARKER}`");
            plan.add_refusal(&finding.copy.path, finding.copy.start_line, reason);
            continue;
        }
        let (copy, source, text) = (finding.copy.path.clone(), finding.source.path.clone(), rule.excerpt.clone());
        forks.push(Fork {
            copy,
            source,
            text,
            copy_hash: format_hash(finding.copy.hash),
            source_hash: format_hash(finding.source.hash),
        });
    }
    let fork_count = forks.len();
    if !forks.is_empty() {
        let mut change = SourceChange::default();
        change.replace_file(ACCEPTED_FILE, add_entries(accepted.text.as_deref(), forks)?);
        plan.add_step(ACCEPTED_FILE, 1, fork_count, change);
    }
    Ok(plan.verify(project, |_, _| Ok(())))
}

/// Adds `forks` to the file `text`, and keeps its comments, extra keys, order and line endings.
fn add_entries(text: Option<&str>, mut forks: Vec<Fork>) -> Result<String, Error> {
    let create_error =
        |cause: &dyn std::fmt::Display| Error::Settings(format!("cannot update {ACCEPTED_FILE}: {cause}"));
    let text = text.map_or_else(|| format!("{HEADER}version = {VERSION}\n"), str::to_owned);
    let mut document: DocumentMut = text.replace("\r\n", "\n").parse().map_err(|error| create_error(&error))?;
    document.entry("version").or_insert(value(i64::from(VERSION)));
    let trailing_comments = document.trailing().as_str().unwrap_or_default().to_owned();
    let tables = document.entry("fork").or_insert(Item::ArrayOfTables(ArrayOfTables::new()));
    let tables =
        tables.as_array_of_tables_mut().ok_or_else(|| create_error(&"write each entry as a `[[fork]]` table"))?;

    let get_field = |table: &Table, key| table.get(key).and_then(Item::as_str).unwrap_or_default().to_owned();
    let get_identity = |table: &Table| ["copy", "source", "copy_hash"].map(|key| get_field(table, key));
    forks.sort();
    forks.dedup();
    let mut pending: BTreeMap<_, Vec<Fork>> = BTreeMap::new();
    for fork in forks {
        pending.entry([&fork.copy, &fork.source, &fork.copy_hash].map(String::clone)).or_default().push(fork);
    }
    // An entry for an earlier text of the same source is updated in place.
    for table in tables.iter_mut() {
        if let Some(fork) = pending.get_mut(&get_identity(table)).and_then(Vec::pop) {
            set_fields(table, fork);
        }
    }
    // Sorted entries keep concurrent additions on two branches from conflicting.
    let paths: Vec<String> = tables.iter().map(|table| get_field(table, "copy")).collect();
    let mut first_appended = None;
    for (inserted_count, fork) in pending.into_values().flatten().enumerate() {
        let index = paths.partition_point(|path| *path <= fork.copy) + inserted_count;
        first_appended = first_appended.or((index == tables.len()).then_some(index));
        let mut table = Table::new();
        set_fields(&mut table, fork);
        tables.insert(index, table);
    }
    // A comment at the end of the file stays below the entry that it followed.
    if let Some(table) = first_appended.and_then(|index| tables.get_mut(index)) {
        let comments = trailing_comments.trim_end();
        table.decor_mut().set_prefix(if comments.is_empty() { "\n".to_owned() } else { format!("{comments}\n\n") });
        document.set_trailing("");
    }
    Ok(document.to_string().replace('\n', sklink_syntax::detect_line_ending(&text)))
}

fn set_fields(table: &mut Table, fork: Fork) {
    let Fork { copy, source, text, copy_hash, source_hash } = fork;
    let fields =
        [("copy", copy), ("source", source), ("text", text), ("copy_hash", copy_hash), ("source_hash", source_hash)];
    for (key, text) in fields {
        let mut item = toml_edit::Value::from(text);
        if let Some(previous) = table.get(key).and_then(Item::as_value) {
            *item.decor_mut() = previous.decor().clone();
        }
        table[key] = Item::Value(item);
    }
}

fn format_hash(hash: u64) -> String {
    format!("{hash:016x}")
}
