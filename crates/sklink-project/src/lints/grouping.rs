//! Warnings that share one cause.

use rustc_hash::FxHashMap;
use sklink_compiler::{Code, Diagnostic};

/// Where several warnings have one cause, keeps the first and appends the count of the others.
pub fn group_diagnostics(diagnostics: &mut Vec<Diagnostic>) {
    let cause = |diagnostic: &Diagnostic| {
        let has_shared_cause = matches!(diagnostic.code, Code::NeedsWholePlugin | Code::LiveInclude);
        has_shared_cause.then(|| (diagnostic.code, diagnostic.related.first().map(|related| related.location.clone())))
    };
    let mut others = FxHashMap::<_, usize>::default();
    diagnostics.retain(|it| {
        cause(it).is_none_or(|cause| *others.entry(cause).and_modify(|more| *more += 1).or_default() == 0)
    });
    for diagnostic in diagnostics {
        if let Some(more @ 1..) = cause(diagnostic).map(|cause| others[&cause]) {
            diagnostic.message += &format!(" (and {more} more like it)");
        }
    }
}
