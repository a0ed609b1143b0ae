//! The proposals of all kinds, and the change that adopts them.

use sklink_compiler::{Db, Globs, Kind, count_documents, paths};
use sklink_project::change::{SourceChange, VerifiedChange, check_writable};
use sklink_project::{Project, SharedEntry, add_shared_entries_to};
use sklink_syntax::detect_line_ending;

use super::counts::propose_skill_count;
use super::indexes::{SkillIndex, find_indexes};
use super::value_entry::ValueEntry;
use super::versions::propose_versions;
use crate::drift::{Options, detect_drift, detect_duplicates};
use crate::error::Error;
use crate::extract::{SharedProposal, TextMove, check_compiled_text, check_shared_copies, propose_shared_entries};
use crate::inputs::{Scope, is_generated};
use sklink_compiler::is_frozen_path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProposalKind {
    Shared,
    Value,
    List,
}

impl ProposalKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Shared => "shared",
            Self::Value => "value",
            Self::List => "list",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Proposal {
    pub kind: ProposalKind,
    /// One line that says what `sync` would keep current.
    pub summary: String,
    /// The files that are out of date now, which `sync --check` will report.
    pub stale_paths: Vec<String>,
    declaration: Declaration,
}

#[derive(Clone, Debug)]
enum Declaration {
    Shared(Vec<SharedEntry>),
    Value(ValueEntry),
    List(SkillIndex),
}

/// Returns what `project` repeats and does not declare yet.
pub fn find_proposals(project: &Project) -> Result<Vec<Proposal>, Error> {
    let (db, other_paths) = (project.db(), project.list_other_files());
    let excluded = Globs::compile(&project.config().drift.exclude).map_err(Error::Settings)?;
    let is_maintained = |path: &&str| !is_frozen_path(path, "") && !excluded.covers_path(path);
    let other_paths: Vec<_> = other_paths.iter().map(String::as_str).filter(is_maintained).collect();
    let is_readme = |path: &&str| {
        paths::get_file_name(path).to_ascii_lowercase().starts_with("readme")
            && paths::has_markdown_extension(path)
            && !is_generated(db, db.intern_file(path))
            && check_writable(project, path).is_ok()
    };
    let readme_paths: Vec<_> = other_paths.iter().copied().filter(is_readme).collect();

    let mut proposals = Vec::new();
    if detect_duplicates(project)?.duplicates.iter().any(|duplicate| !duplicate.kind.is_text()) {
        // History tells which files are stale.
        let report = detect_drift(project, &Options { scope: Scope::All, ..Options::default() })?;
        proposals.extend(propose_shared_entries(project, &report)?.into_iter().map(convert_shared));
    }
    let skill_count =
        propose_skill_count(project, &readme_paths, count_documents(db, "", Kind::Skill, "*").unwrap_or(0));
    proposals.extend(propose_versions(project, &other_paths).into_iter().chain(skill_count).map(convert_value));
    proposals.extend(find_indexes(project, &readme_paths).into_iter().map(convert_index));
    Ok(proposals)
}

fn convert_shared(SharedProposal { kind, entries, copy_count, .. }: SharedProposal) -> Proposal {
    let copies = if copy_count == 1 { "1 copy".to_owned() } else { format!("{copy_count} copies") };
    let summary = format!("{copies} of the {} {}", kind.as_str(), entries[0].source);
    Proposal { kind: ProposalKind::Shared, summary, stale_paths: Vec::new(), declaration: Declaration::Shared(entries) }
}

fn convert_value(entry: ValueEntry) -> Proposal {
    let (summary, stale_paths) = (entry.summary.clone(), entry.stale_paths.clone());
    Proposal { kind: ProposalKind::Value, summary, stale_paths, declaration: Declaration::Value(entry) }
}

fn convert_index(index: SkillIndex) -> Proposal {
    let summary = format!("the index of {} skills at {}:{}", index.row_count, index.path, index.line);
    let stale_paths = Vec::from_iter(index.is_stale.then(|| index.path.clone()));
    Proposal { kind: ProposalKind::List, summary, stale_paths, declaration: Declaration::List(index) }
}

/// Returns the change that declares `proposals`. It updates no stale file, and keeps every skill's compiled text.
pub fn plan_proposals(project: &Project, proposals: &[Proposal]) -> Result<VerifiedChange, Error> {
    let (mut change, mut entries) = (SourceChange::default(), Vec::new());
    let mut config = project.config().text().to_owned();
    let line_ending = detect_line_ending(project.config().text());
    for proposal in proposals {
        match &proposal.declaration {
            Declaration::Shared(shared) => entries.extend(shared.iter().cloned()),
            Declaration::List(index) => index.add_markers(project, &mut change),
            Declaration::Value(entry) => {
                let separator =
                    ["", "\n", "\n\n"][usize::from(!config.is_empty()) * (1 + usize::from(!config.ends_with('\n')))];
                config.push_str(&format!("{separator}{}", entry.format_toml()).replace('\n', line_ending));
            }
        }
    }
    add_shared_entries_to(project, &mut change, &config, &entries).map_err(|error| Error::Settings(error.message))?;
    Ok(change.verify_with_invariant(project, |before, after| {
        check_shared_copies(before, after).and_then(|()| check_compiled_text(before, after, TextMove::None))
    })?)
}
