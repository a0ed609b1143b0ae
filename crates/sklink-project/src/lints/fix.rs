//! `check --fix`.

use rustc_hash::FxHashSet;
use sklink_compiler::{Code, Db, Diagnostic, read_text};
use sklink_syntax::Edit;

use crate::change::{Plan, PlanBuilder, Refusal, Rejection, SourceChange, check_writable};
use crate::file_system::FileKind;
use crate::project::Project;
use crate::shared::{append_lock_update, create_copy_update};
use crate::shared_lock::LOCK_FILE;

/// Plans the fixes that have one right answer. `diagnostics` are the project's, in order.
pub fn plan_lint_fixes(project: &Project, diagnostics: &[Diagnostic]) -> Plan {
    let mut builder = PlanBuilder::default();
    for (diagnostic, change) in collect_fixes(project, diagnostics) {
        builder.add_step(&diagnostic.location.path, diagnostic.location.start_line as u32, 1, change);
    }
    let mut plan = builder.verify(project, |_, _| Ok(()));
    if let Err(rejection) = append_copy_updates(project, &mut plan) {
        plan.refusals.push(Refusal { path: LOCK_FILE.to_owned(), line: 1, reason: rejection.to_string() });
    }
    plan
}

/// Adds to `plan` the updates of the shared copies whose source it fixes.
fn append_copy_updates(project: &Project, plan: &mut Plan) -> Result<(), Rejection> {
    let Some(fixed_project) = plan.change.get_changed_project() else { return Ok(()) };
    let fixed_paths: FxHashSet<_> = plan.change.list_paths().into_iter().collect();
    let mut builder = PlanBuilder::default();
    for file in fixed_project.list_shared_files().into_iter().filter(|file| fixed_paths.contains(&*file.source)) {
        match create_copy_update(fixed_project.db(), file) {
            Ok(update) => update.into_iter().for_each(|change| builder.add_step(&file.path, 1, 0, change)),
            Err(reason) => builder.add_refusal(&file.path, 1, reason),
        }
    }
    let updates = builder.verify(fixed_project, |_, _| Ok(()));
    let has_updates = !updates.change.is_empty();
    plan.append_plan(updates);
    if has_updates { append_lock_update(project, plan) } else { Ok(()) }
}

/// Counts the fixes that [`plan_lint_fixes`] would verify.
pub fn count_lint_fixes(project: &Project, diagnostics: &[Diagnostic]) -> usize {
    let fixes = collect_fixes(project, diagnostics);
    fixes.iter().filter(|(diagnostic, _)| check_writable(project, &diagnostic.location.path).is_ok()).count()
}

fn collect_fixes<'a>(project: &Project, diagnostics: &'a [Diagnostic]) -> Vec<(&'a Diagnostic, SourceChange)> {
    let (db, file_system) = (project.db(), project.file_system());
    let (mut fixes, mut real_paths) = (Vec::new(), FxHashSet::default());
    for diagnostics in diagnostics.chunk_by(|a, b| a.location.path == b.location.path) {
        let (path, fix_count) = (&diagnostics[0].location.path, fixes.len());
        let mut last_edit = None::<Edit>;
        for diagnostic in diagnostics {
            let Some(fix) = diagnostic.fixes.iter().find(|fix| fix.certain) else { continue };
            // A fix that overlaps an earlier one is left for the next run.
            let is_disjoint =
                |edit: Edit| last_edit.as_ref().is_none_or(|last| last.range.end <= edit.range.start || *last == edit);
            if fix.edits().all(is_disjoint) {
                last_edit = fix.edits().last().or(last_edit);
                let mut change = SourceChange::default();
                change.edit_file(path, fix.edits());
                fixes.push((diagnostic, change));
            }
        }
        // A byte order mark is not part of the text, so no edit removes it.
        if let Some(diagnostic) = diagnostics.iter().find(|diagnostic| diagnostic.code == Code::UnportableFile)
            && read_text(db, db.intern_file(path)).is_ok_and(|text| text.transcoded)
        {
            let mut change = SourceChange::default();
            change.convert_to_utf8(path);
            fixes.push((diagnostic, change));
        }
        // A name or a path that is right beside a symlink may be wrong beside its target.
        let absolute_path = project.root().join(path);
        let is_alias = fixes.len() > fix_count
            && (file_system
                .read_symlink_metadata(&absolute_path)
                .is_ok_and(|metadata| metadata.kind == FileKind::Symlink)
                || !real_paths.insert(file_system.canonicalize_path(&absolute_path).ok()));
        if is_alias {
            fixes.truncate(fix_count);
        }
    }
    fixes
}
