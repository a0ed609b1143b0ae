//! Quick fixes: those of a diagnostic, and `drift --fix` for one finding.

use sklink_compiler::Fix;
use sklink_drift::Repair;
use sklink_project::change::SourceChange;
use sklink_project::{Project, add_move_fixes, confirm_name_fixes};

use crate::diagnostics::Problem;

pub struct QuickFix {
    pub title: String,
    /// Whether it is the only correct fix.
    pub is_preferred: bool,
    /// Not verified yet.
    pub change: SourceChange,
}

pub fn list_quick_fixes(project: &Project, problem: Problem) -> Vec<QuickFix> {
    match problem {
        Problem::Diagnostic(diagnostic) => {
            let to_quick_fix = |fix: &Fix| {
                let mut change = SourceChange::default();
                change.edit_file(&diagnostic.location.path, fix.edits());
                QuickFix { title: fix.title.clone(), is_preferred: fix.certain, change }
            };
            let mut diagnostics = [diagnostic.clone()];
            confirm_name_fixes(project, &mut diagnostics);
            if let Err(error) = add_move_fixes(project, &mut diagnostics) {
                tracing::warn!("cannot read git's history for a quick fix: {error}");
            }
            diagnostics[0].fixes.iter().map(to_quick_fix).collect()
        }
        Problem::Finding(rule, finding) => {
            let title = match &finding.repair {
                Repair::Replace(text) if !text.is_empty() && !text.contains('\n') => format!("Change to `{text}`"),
                _ => format!("Update this copy from {}:{}", finding.source.path, finding.source.start_line),
            };
            let change = sklink_drift::create_fix(project, rule, finding).ok();
            Vec::from_iter(change.map(|change| QuickFix { title, is_preferred: finding.source.declared, change }))
        }
    }
}
