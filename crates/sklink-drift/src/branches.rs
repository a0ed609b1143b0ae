//! Passages in exclusive branches of conditions, which differ on purpose.

use sklink_compiler::{Db, are_exclusive_branches, paths};

use crate::finding::{Evidence, Finding, Rule};

/// Removes the findings that compare two passages that no edition has together. A replaced token or a removed target
/// is stale in any branch.
pub(crate) fn remove_alternatives(db: &dyn Db, rules: &mut Vec<Rule>) {
    let is_alternative = |finding: &Finding| {
        let sides = [&finding.copy, &finding.source];
        sides.iter().all(|side| !side.span.is_empty() && paths::has_markdown_extension(&side.path))
            && are_exclusive_branches(db, sides.map(|side| (db.intern_file(&side.path), side.span.start)))
    };
    rules.retain_mut(|rule| {
        if matches!(rule.evidence, None | Some(Evidence::Copy | Evidence::Declared)) {
            rule.findings.retain(|finding| !is_alternative(finding));
        }
        !rule.findings.is_empty()
    });
}
