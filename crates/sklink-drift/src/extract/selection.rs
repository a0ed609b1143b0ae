//! Which duplicates one run of `extract` takes.

use std::ops::Range;

use rustc_hash::FxHashMap;
use sklink_compiler::paths;
use sklink_project::change::PlanBuilder;

use crate::duplicates::Duplicate;
use crate::error::Error;
use crate::finding::{Kind, PassageLocation};
use crate::report::{Report, find_by_id};
use crate::text::words::for_each_word;

/// Without an id, the copies of a duplicate must repeat this many lines or this many words in all.
const MIN_REPEATED_LINES: usize = 10;
const MIN_REPEATED_WORDS: usize = 200;
/// Binary content counts as one word for this many bytes.
const BYTES_PER_WORD: usize = 6;

pub(super) struct SelectedDuplicate<'a> {
    pub(super) duplicate: &'a Duplicate,
    /// The preferred source, and the selected copies.
    pub(super) locations: Vec<PassageLocation>,
    /// Whether an id names it, in which case its size does not matter.
    pub(super) is_requested: bool,
}

/// Returns the duplicates that `ids` name, each as `ID` or `ID:PATH`, or all of them if `ids` is empty. The id of
/// another kind of finding becomes a refusal in `builder`.
pub(super) fn select_duplicates<'a>(
    report: &'a Report,
    ids: &[String],
    builder: &mut PlanBuilder,
) -> Result<Vec<SelectedDuplicate<'a>>, Error> {
    let other_rules = report.rules.iter().filter(|rule| rule.kind != Kind::Duplicate);
    let all_ids = report.duplicates.iter().map(|it| it.id.as_str()).chain(other_rules.clone().map(|it| it.id.as_str()));
    let mut requested_paths = FxHashMap::<&str, Vec<&str>>::default();
    for argument in ids {
        let (prefix, path) = argument.split_once(':').unwrap_or((argument, ""));
        let create_error = || Error::UnknownDuplicate(argument.clone());
        let (id, path) = (find_by_id(all_ids.clone(), prefix)?.ok_or_else(create_error)?, path.trim_end_matches('/'));
        if let Some(rule) = other_rules.clone().find(|rule| rule.id == id) {
            let reason = format!("only identical copies are extracted; run `sklink drift --fix {id}` first");
            builder.add_refusal(&rule.source.path, rule.source.start_line, reason);
            continue;
        }
        let mut copies = report.duplicates.iter().filter(|it| it.id == id).flat_map(|it| &it.locations[1..]);
        copies.find(|copy| is_in_path(copy, path)).ok_or_else(create_error)?;
        requested_paths.entry(id).or_default().push(path);
    }
    let select = |duplicate: &'a Duplicate| {
        let paths = if ids.is_empty() { &[""][..] } else { requested_paths.get(duplicate.id.as_str())? };
        let copies = duplicate.locations[1..].iter().filter(|copy| paths.iter().any(|path| is_in_path(copy, path)));
        let locations = duplicate.locations[..1].iter().chain(copies).cloned().collect();
        Some(SelectedDuplicate { duplicate, locations, is_requested: !ids.is_empty() })
    };
    Ok(report.duplicates.iter().filter_map(select).collect())
}

fn is_in_path(location: &PassageLocation, path: &str) -> bool {
    paths::strip_directory(path, &location.path).is_some()
}

/// The amount of content in one copy.
#[derive(Clone, Copy, Default)]
pub(super) struct Extent {
    line_count: usize,
    word_count: usize,
}

impl Extent {
    pub(super) fn add_text(mut self, text: &str) -> Self {
        self.line_count += text.lines().count();
        for_each_word(text, |_| self.word_count += 1);
        self
    }

    pub(super) fn add_binary(self, byte_count: usize) -> Self {
        Self { word_count: self.word_count + byte_count / BYTES_PER_WORD, ..self }
    }

    /// Whether `copy_count` copies, not counting the source, repeat enough to be extracted without an id.
    pub(super) fn is_large(self, copy_count: usize) -> bool {
        self.line_count * copy_count >= MIN_REPEATED_LINES || self.word_count * copy_count >= MIN_REPEATED_WORDS
    }
}

/// The byte ranges of each file that history shows to be stale, with the id of the finding.
pub(super) struct StaleRanges<'a>(FxHashMap<&'a str, Vec<(Range<usize>, &'a str)>>);

impl<'a> StaleRanges<'a> {
    pub(super) fn from_report(report: &'a Report) -> Self {
        let mut ranges = FxHashMap::<_, Vec<_>>::default();
        for (rule, finding) in report.iter_findings().filter(|(rule, _)| rule.kind == Kind::Stale) {
            ranges.entry(finding.copy.path.as_str()).or_default().push((finding.copy.span.clone(), rule.id.as_str()));
        }
        Self(ranges)
    }

    /// Fails with the reason for a refusal if `span` of the file at `path` is stale.
    pub(super) fn check_range(&self, path: &str, span: &Range<usize>) -> Result<(), String> {
        let mut ranges = self.0.get(path).into_iter().flatten();
        match ranges.find(|(range, _)| is_overlapping(range, span)) {
            Some((_, id)) => Err(format!("this text is stale; run `sklink drift --fix {id}` or `--accept {id}` first")),
            None => Ok(()),
        }
    }
}

pub(super) fn is_overlapping(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}
