//! Restatements that disagree with their value: their findings, and the edits that update them.

use std::collections::BTreeMap;
use std::ops::Range;

use sklink_compiler::{Database, Db, Diagnostic, File, FileRange, hash_value, limits, locate_range, read_text};
use sklink_project::change::{Plan, PlanBuilder, SourceChange};
use sklink_project::{Project, RestatingFile, ValueReport, ValueSearch};
use sklink_syntax::Edit;
use sklink_syntax::value::Restatement;

use crate::finding::{Finding, Kind, Level, PassageLocation, Repair, Rule};
use crate::inputs::{get_text, is_generated};
use crate::text::consequence::Consequence;
use crate::text::diff::DiffSegment;

/// How much of its line a finding shows on each side of a token.
const CONTEXT_BYTES: usize = 120;

/// Returns the files that have a stale restatement. A generated file counts only if a setting names it.
fn find_stale_files<'db>(db: &'db Database, search: &'db ValueSearch) -> ValueReport<'db> {
    let mut report = search.find_restatements(db);
    report.files.retain(|it| iter_edits(it).next().is_some() && (it.is_named || !is_generated(db, it.file)));
    report
}

fn iter_edits(file: &RestatingFile) -> impl Iterator<Item = Edit> {
    file.restatements.iter().filter_map(Restatement::to_edit)
}

/// Returns one rule for each value with a stale restatement, and the errors of the settings.
pub(crate) fn detect_stale_values(db: &Database, search: &ValueSearch) -> (Vec<Rule>, Vec<Diagnostic>) {
    let ValueReport { files, diagnostics } = find_stale_files(db, search);
    let create_rule = |files: &[RestatingFile]| {
        let RestatingFile { name, value, .. } = files[0];
        let source = PassageLocation { declared: true, ..locate_token(db, search.locate_definition(db, name, value)) };
        let findings =
            files.iter().flat_map(|file| iter_edits(file).map(|edit| create_finding(db, file, edit, &source)));
        let rule = Rule::new(Kind::Stale, source.clone(), &format!("{name} = {}", value.text), findings.collect());
        Rule { value_name: Some(name.to_owned()), ..rule }
    };
    (files.chunk_by(|a, b| a.name == b.name).map(create_rule).collect(), diagnostics)
}

fn create_finding(db: &dyn Db, file: &RestatingFile, edit: Edit, source: &PassageLocation) -> Finding {
    let (text, Range { start, end }) = (get_text(db, file.file), edit.range.clone());
    let before = text[text.floor_char_boundary(start.saturating_sub(CONTEXT_BYTES))..start].rsplit('\n').next();
    let after = text[end..text.floor_char_boundary(end + CONTEXT_BYTES)].split('\n').next();
    let (before, token, after) =
        (before.unwrap_or_default().trim_start(), &text[start..end], after.unwrap_or_default().trim_end());
    let create_context = |text: &str| (!text.is_empty()).then(|| DiffSegment::Same(text.to_owned()));
    let change = [DiffSegment::Removed(token.to_owned()), DiffSegment::Added(edit.text.clone())];
    Finding {
        copy: locate_token(db, FileRange { file: file.file, range: edit.range }),
        source: source.clone(),
        level: Level::Error,
        reason: format!("The value `{}` is `{}`.", file.name, file.value.text),
        diff: create_context(before).into_iter().chain(change).chain(create_context(after)).collect(),
        consequence: Consequence::classify_change(token, &edit.text, false, false).min(Consequence::Wording),
        repair: file.refusal.map_or(Repair::Replace(edit.text), |reason| Repair::Manual(reason.to_owned())),
        commit: None,
        uncommitted: false,
        tracked: false,
    }
}

fn locate_token(db: &dyn Db, FileRange { file, range }: FileRange) -> PassageLocation {
    let lines = locate_range(db, file, range.clone());
    PassageLocation {
        path: lines.path,
        start_line: lines.start_line as u32,
        end_line: lines.end_line as u32,
        hash: hash_value(&get_text(db, file).get(range.clone())),
        span: range,
        declared: false,
    }
}

/// Plans the replacement of every stale restatement. With an invalid setting, the plan changes nothing.
pub(crate) fn plan_value_updates(project: &Project) -> Plan {
    let (db, search) = (project.db(), ValueSearch::new(project));
    let ValueReport { files, diagnostics } = find_stale_files(db, &search);
    if !diagnostics.is_empty() {
        return Plan { diagnostics, ..Plan::default() };
    }
    let (mut builder, mut edits_by_path) = (PlanBuilder::default(), BTreeMap::<_, Vec<_>>::new());
    let get_line = |file, edit: &Edit| locate_range(db, file, edit.range.clone()).start_line as u32;
    for file in &files {
        match file.refusal.zip(iter_edits(file).next()) {
            Some((reason, edit)) => builder.add_refusal(file.file.path(db), get_line(file.file, &edit), reason),
            None => edits_by_path.entry(file.file.path(db)).or_default().extend(iter_edits(file)),
        }
    }
    for (path, mut edits) in edits_by_path {
        edits.sort_by_key(|edit| edit.range.start);
        edits.dedup();
        let file = db.intern_file(path);
        let (line, edit_count) = (get_line(file, &edits[0]), edits.len());
        match create_change(db, file, edits) {
            Ok(change) => builder.add_step(path, line, edit_count, change),
            Err(reason) => builder.add_refusal(path, line, reason),
        }
    }
    builder.verify(project, |_, _| Ok(()))
}

/// Returns the change that applies the sorted `edits` to `file`. In a legacy encoding, it replaces the bytes of each token.
pub(crate) fn create_change(db: &dyn Db, file: File, edits: Vec<Edit>) -> Result<SourceChange, String> {
    let (path, mut change) = (file.path(db), SourceChange::default());
    let Some(decoded) = read_text(db, file).ok().filter(|decoded| decoded.invalid_at.is_some()) else {
        change.edit_file(path, edits);
        return Ok(change);
    };
    let mut bytes = db.source().read(path, limits::MAX_MARKDOWN_BYTES).map_err(|error| error.to_string())?;
    let is_ascii = |edit: &Edit| edit.text.is_ascii() && decoded.text[edit.range.clone()].is_ascii();
    if String::from_utf8_lossy(&bytes) != decoded.text || !edits.iter().all(is_ascii) {
        return Err("the file is not valid UTF-8, so only ASCII can be replaced in it; save it as UTF-8".to_owned());
    }
    // The offset of each chunk in the text and in the bytes. A replacement character stands for its invalid bytes.
    let mut chunk_offsets = vec![(0, 0)];
    for chunk in bytes.utf8_chunks() {
        let ((text_offset, byte_offset), length) = (chunk_offsets[chunk_offsets.len() - 1], chunk.valid().len());
        chunk_offsets
            .push((text_offset + length + '\u{fffd}'.len_utf8(), byte_offset + length + chunk.invalid().len()));
    }
    for Edit { range, text } in edits.into_iter().rev() {
        let (text_offset, byte_offset) = chunk_offsets[chunk_offsets.partition_point(|it| it.0 <= range.start) - 1];
        let start = byte_offset + (range.start - text_offset);
        bytes.splice(start..start + range.len(), text.into_bytes());
    }
    change.write_bytes(path, bytes);
    Ok(change)
}
