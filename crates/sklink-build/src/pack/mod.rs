//! Archives of skills for claude.ai, and the well-known index with archives of its own.

mod archive;
mod index;
mod skill;

use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use sklink_compiler::{BuildTarget, Code, Database, Diagnostic, Digest, Document, Host, Kind, Layout, Location};
use sklink_compiler::{
    apply_lint_levels, check_document, find_target_by_name, get_name, link_edition, list_targets, locate_key,
};
use sklink_project::{Config, Project};

pub use self::index::IndexEntry;
use self::index::{INDEX_DIRECTORY, INDEX_FILE, format_index};
use self::skill::{Editions, pack_skill};
use crate::options::Destination;
use crate::output::{ARCHIVES_SOURCE, Bundle, Output, OutputFile, Payload};
use crate::selection::{find_skills, select_documents};
use crate::{BuildOptions, BuildReport};

#[derive(Clone, Debug, Default)]
pub struct PackOptions {
    /// The output directory, relative to the project.
    pub out: Utf8PathBuf,
    /// The target whose skills are packed. Defaults to the only target for claude.ai, if there is one.
    pub target: Option<String>,
    /// Pack only these skills and their callees, and keep the other archives.
    pub only: Vec<String>,
    /// The names of skills to leave out.
    pub exclude: Vec<String>,
    /// As in [`BuildOptions`].
    pub force: bool,
    pub check: bool,
    pub on_lock_wait: Option<fn(&str)>,
}

#[derive(Debug, Default)]
pub struct PackReport {
    /// Each skill of the index, with the path of its upload archive. Empty after an error.
    pub skills: Vec<(IndexEntry, Option<String>)>,
    /// The fields `written`, `removed`, `outputs` and `diagnostics` are set.
    pub build: BuildReport,
}

/// The archives by their paths in the output.
type Archives = BTreeMap<String, Vec<u8>>;

/// Writes every archive and the index, or nothing if there is an error.
pub fn pack_project(project: &Project, options: &PackOptions) -> PackReport {
    let mut report = PackReport::default();
    if let Err(error) = run_phases(project, options, &mut report) {
        report.build.diagnostics.push(error);
    }
    report.build.diagnostics = project.finalize_diagnostics(std::mem::take(&mut report.build.diagnostics));
    report
}

fn run_phases(project: &Project, options: &PackOptions, report: &mut PackReport) -> Result<(), Diagnostic> {
    let real_path = project.resolve_output_directory(&options.out)?;
    let mut archives = create_archives(project, options, &mut report.build.diagnostics)?;
    apply_lint_levels(project.db(), &mut report.build.diagnostics);
    if project.finalize_diagnostics(report.build.diagnostics.clone()).iter().any(Diagnostic::is_error) {
        return Ok(());
    }
    let PackOptions { force, check, on_lock_wait, .. } = *options;
    let build_options = BuildOptions { force, check, on_lock_wait, ..BuildOptions::default() };
    let mut output = Output::open_directory(project, &real_path, &build_options, None)?;
    if !options.only.is_empty() {
        add_previous_archives(&output, &mut archives);
    }
    let indexed: Vec<_> = archives.iter().filter(|(path, _)| path.contains('/')).collect();
    let entries = project.db().map_parallel(&indexed, |_, (url, bytes)| IndexEntry::from_archive(url, bytes));
    let mut entries: Vec<_> = entries.into_iter().flatten().collect();
    entries.sort_by(|a, b| a.name.cmp(&b.name));
    archives.insert(INDEX_FILE.to_owned(), format_index(&entries));

    let files =
        archives.iter().map(|(name, bytes)| OutputFile { name, payload: Payload::Bytes(bytes), executable: false });
    let result =
        output.sync_bundle(&Bundle { directory: "", source: ARCHIVES_SOURCE, files: files.collect() }, project.disk());
    if result.problems.is_empty() {
        report.build.outputs.push(output.display_path.clone());
        let find_upload = |name: &str| Some(format!("{name}.zip")).filter(|path| archives.contains_key(path));
        report.skills = entries.into_iter().map(|entry| (entry.clone(), find_upload(&entry.name))).collect();
    }
    output.merge_sync_result("", result, &mut report.build);
    output.save_and_unlock().map(drop)
}

fn create_archives(
    project: &Project,
    options: &PackOptions,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Archives, Diagnostic> {
    let db = project.db();
    let editions = Editions::new(db, select_target(db, options.target.as_deref())?);
    let (requested, excluded) = (find_skills(db, &options.only)?, find_skills(db, &options.exclude)?);
    let is_available = |skill: &Document| editions.upload.includes_skill(db, *skill) && !excluded.contains(skill);
    if let Some(&skill) = requested.iter().find(|skill| !is_available(skill)) {
        let message = format!("`--only` names `{}`, which the target or `--exclude` leaves out", get_name(db, skill));
        return Err(Diagnostic::new(Code::MissingTarget, Location::from_path("."), message));
    }
    let destination = Destination { real_path: options.out.clone(), edition: editions.upload, layout: Layout::Flat };
    let mut skills = select_documents(db, &options.only, &[destination])?;
    skills.retain(|skill| skill.kind(db) == Kind::Skill && is_available(skill));
    if skills.is_empty() {
        return Err(project.create_no_skills_error());
    }
    let results = db.map_parallel(&skills, |db, &skill| {
        (!check_document(db, skill).redundant).then(|| pack_skill(db, skill, &editions, requested.contains(&skill)))
    });
    let (mut archives, mut owners) = (Archives::new(), BTreeMap::new());
    for (skill, packed) in skills.into_iter().zip(results).filter_map(|(skill, packed)| Some((skill, packed?))) {
        let name = get_name(db, skill);
        diagnostics.extend(packed.diagnostics);
        for &callee in link_edition(db, skill, editions.upload).calls.iter().filter(|callee| excluded.contains(callee))
        {
            let message = format!("the skill calls `{}`, which `--exclude` leaves out", get_name(db, callee));
            diagnostics.push(Diagnostic::new(Code::LeavesSkill, locate_key(db, skill, "name"), message));
        }
        archives.extend(packed.upload_archive.map(|bytes| (format!("{name}.zip"), bytes)));
        let Some(bytes) = packed.index_archive else { continue };
        let (path, owner) = (format!("{INDEX_DIRECTORY}/{name}.zip"), *owners.entry(name).or_insert(skill));
        if *archives.entry(path).or_insert_with(|| bytes.clone()) != bytes {
            let message = format!("{} differs, and would have the archive `{name}.zip` too", owner.get_path(db));
            let hint = "rename one, or pack a target whose `skills` selects one plugin";
            diagnostics
                .push(Diagnostic::new(Code::DuplicateName, locate_key(db, skill, "name"), message).with_hint(hint));
        }
    }
    Ok(archives)
}

fn select_target(db: &Database, name: Option<&str>) -> Result<Option<BuildTarget>, Diagnostic> {
    if let Some(name) = name {
        let create_error = |hint| Config::create_error(format!("no target is named `{name}`")).with_hint(hint);
        return find_target_by_name(db, name).map(Some).map_err(create_error);
    }
    match Vec::from_iter(list_targets(db).iter().filter(|target| target.spec(db).host == Some(Host::ClaudeAi)))[..] {
        [] => Ok(None),
        [&target] => Ok(Some(target)),
        _ => {
            Err(Config::create_error("several targets have the host `claude-ai`")
                .with_hint("choose one with `--target`"))
        }
    }
}

/// Adds the unedited archives of the other skills from `output`. An edited one becomes a conflict.
fn add_previous_archives(output: &Output, archives: &mut Archives) {
    let Some(entry) = output.get_entries().get("").filter(|entry| entry.source == ARCHIVES_SOURCE) else { return };
    let is_packed = |path: &str| {
        archives.contains_key(&format!("{INDEX_DIRECTORY}/{}", sklink_compiler::paths::get_file_name(path)))
    };
    let previous =
        entry.files.iter().filter(|(path, _)| *path != INDEX_FILE && !is_packed(path)).filter_map(|(path, hash)| {
            let bytes = std::fs::read(output.real_path.join(path)).ok()?;
            (Digest::from_bytes(&bytes).content == hash.0).then(|| (path.clone(), bytes))
        });
    archives.extend(previous.collect::<Vec<_>>());
}
