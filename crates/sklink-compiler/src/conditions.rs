//! Resolution of a file's conditions. The result is a view: a [`File`] whose text lacks the markers and the inactive
//! branches, so that every query over a file also works on one edition of it.

use sklink_syntax::name::{format_name_list, suggest_names};

use crate::parse::{convert_syntax_error, get_content, locate_range};
use crate::{Code, Db, Diagnostic, Edition, File, iter_all_editions, list_condition_names, parse_outline};

/// What a file's conditions depend on. It contains no offsets, so most edits leave it unchanged.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct ConditionSummary {
    /// Sorted.
    pub(crate) names: Vec<String>,
    pub(crate) has_errors: bool,
}

#[salsa::tracked(returns(as_ref))]
pub(crate) fn summarize_conditions(db: &dyn Db, file: File) -> Option<ConditionSummary> {
    let conditions = &parse_outline(db, file).conditions;
    let mut names: Vec<_> = conditions.iter_names().map(|(name, _)| name.clone()).collect();
    names.sort_unstable();
    names.dedup();
    (!conditions.is_empty()).then(|| ConditionSummary { names, has_errors: !check_conditions(db, file).is_empty() })
}

/// Returns the view of `file` in which `is_match` decides each name, or `file` if it has no condition.
pub(crate) fn resolve_view(db: &dyn Db, file: File, is_match: impl Fn(&str) -> bool) -> File {
    summarize_conditions(db, file).map_or(file, |summary| {
        db.intern_view(file, summary.names.iter().filter(|name| is_match(name)).cloned().collect())
    })
}

/// Returns `file` as `edition` has it. Locations in the result refer to the text of `file`.
pub fn resolve_conditions(db: &dyn Db, file: File, edition: Edition) -> File {
    if parse_outline(db, file).conditions.is_empty() {
        return file;
    }
    resolve_view(db, file, |name| edition.matches_name(db, name))
}

/// Reports the malformed markers and the unknown names of `file`.
pub fn check_conditions(db: &dyn Db, file: File) -> Vec<Diagnostic> {
    let conditions = &parse_outline(db, file).conditions;
    if conditions.is_empty() {
        return Vec::new();
    }
    let known_names = list_condition_names(db);
    let unknown_names = conditions.iter_names().filter(|(name, _)| !known_names.contains(&name.as_str()));
    let name_errors = unknown_names.map(|(name, range)| {
        let hint = suggest_names(name, known_names.iter().copied())
            .unwrap_or_else(|| format!("the targets and hosts are {}", format_name_list(&known_names)));
        let location = locate_range(db, file, range.clone());
        Diagnostic::new(Code::InvalidCondition, location, format!("no target or host is named `{name}`"))
            .with_hint(hint)
    });
    let syntax_errors = conditions.errors.iter();
    syntax_errors
        .map(|error| convert_syntax_error(db, file, Code::InvalidCondition, error))
        .chain(name_errors)
        .collect()
}

/// Whether `edition` has the text at `offset` of `file`.
pub(crate) fn is_active_at(db: &dyn Db, file: File, offset: usize, edition: Edition) -> bool {
    if parse_outline(db, file).conditions.is_empty() {
        return true;
    }
    let inactive = list_inactive_ranges(db, file, edition);
    inactive[..inactive.partition_point(|(start, _)| *start <= offset)].last().is_none_or(|(_, end)| offset >= *end)
}

/// Whether no edition has the text at both `positions`, each a file and an offset. Such texts are alternatives.
pub fn are_exclusive_branches(db: &dyn Db, positions: [(File, usize); 2]) -> bool {
    let has_condition = |(file, _): &(File, usize)| get_content(db, *file).contains("sklink:if");
    let has_both = |edition| positions.iter().all(|&(file, offset)| is_active_at(db, file, offset, edition));
    positions.iter().all(has_condition) && !iter_all_editions(db).any(has_both)
}

/// Returns the start and the end of the outermost branches of `file` that `edition` lacks.
#[salsa::tracked(returns(deref))]
fn list_inactive_ranges(db: &dyn Db, file: File, edition: Edition) -> Vec<(usize, usize)> {
    let branches = parse_outline(db, file).conditions.evaluate_branches(&|name| edition.matches_name(db, name));
    let mut ranges: Vec<_> =
        branches.iter().filter(|it| !it.is_active).map(|it| (it.content.start, it.content.end)).collect();
    ranges.dedup_by(|inner, outer| inner.1 <= outer.1);
    ranges
}
