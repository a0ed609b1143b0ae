//! Merges the candidates of all detectors, groups them into rules, and ranks the rules.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;
use sklink_git::ObjectId;

use crate::detect::candidate::{Candidate, RuleKey};
use crate::finding::{Evidence, Kind, PassageLocation, Rule, hash_rule_key};
use crate::inputs::FileList;
use crate::passages::corpus::Corpus;

/// The id of a change-time rule has this many digits of its own hash, followed by those of the base commit.
const PENDING_HASH_DIGITS: usize = 8;
const BASE_DIGITS: usize = 6;
const RULES_PER_ROUND: usize = 3;

/// Returns the abbreviated base commit of the change-time rule that `selector` (`ID` or `ID:PATH`) names.
pub fn get_base_revision(selector: &str) -> Option<String> {
    let id = selector.split(':').next()?;
    let is_pending = id.len() == PENDING_HASH_DIGITS + BASE_DIGITS && id.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_pending.then(|| format!("{}^{{commit}}", &id[PENDING_HASH_DIGITS..]))
}

/// Disjoint byte ranges of several files.
#[derive(Default)]
struct SpanSet<'a>(FxHashMap<&'a str, BTreeMap<usize, usize>>);

impl<'a> SpanSet<'a> {
    fn overlaps_location(&self, location: &PassageLocation) -> bool {
        let Range { start, end } = location.span;
        self.0
            .get(&*location.path)
            .and_then(|spans| spans.range(..end).next_back())
            .is_some_and(|(_, &last)| start < last)
    }

    /// Returns false, and inserts nothing, if `location` overlaps a range of the set.
    fn insert_location(&mut self, location: &'a PassageLocation) -> bool {
        let is_disjoint = !self.overlaps_location(location);
        if is_disjoint {
            self.0.entry(&location.path).or_default().insert(location.span.start, location.span.end);
        }
        is_disjoint
    }
}

/// Keeps the most severe and most precise candidate for each stale range.
pub(crate) fn merge_candidates<'a>(
    files: &FileList,
    corpus: &Corpus,
    stale_values: &'a [Rule],
    mut candidates: Vec<&'a Candidate>,
) -> Vec<&'a Candidate> {
    // A stale restatement is reported once, and is no evidence against the lines that agree with its value.
    let mut restatements = SpanSet::default();
    stale_values.iter().flat_map(|rule| &rule.findings).for_each(|it| _ = restatements.insert_location(&it.copy));
    candidates.retain(|Candidate { finding, .. }| {
        !restatements.overlaps_location(&finding.copy) && !restatements.overlaps_location(&finding.source)
    });
    let mut diverged = SpanSet::default();
    for candidate in candidates.iter().filter(|it| it.key.kind == Kind::Diverged && it.finding.source.declared) {
        diverged.insert_location(&candidate.finding.copy);
    }
    let is_tracked = |location: &PassageLocation| {
        files
            .find_index(&location.path)
            .is_some_and(|file| corpus.get_document(file as u32).overlaps_tracked_copy(&location.span))
    };
    // An edit to a copy of a declared source is that copy's fault, and a tracked copy follows only its own source.
    candidates.retain(|Candidate { key, finding, .. }| {
        key.kind != Kind::Stale
            || key.evidence == Some(Evidence::Declared)
            || !diverged.overlaps_location(&finding.source)
                && !is_tracked(&finding.source)
                && !is_tracked(&finding.copy)
    });
    candidates.sort_by_key(|Candidate { key, finding, .. }| {
        (finding.level, key.evidence.is_none(), key.evidence, std::cmp::Reverse(finding.copy.span.len()))
    });
    let mut reported = SpanSet::default();
    // A list that lacks an entry can have a stale one too.
    candidates.retain(|&it| it.key.evidence == Some(Evidence::Inventory) || reported.insert_location(&it.finding.copy));
    candidates
}

pub(crate) fn group_candidates(candidates: &[&Candidate], base: Option<ObjectId>) -> Vec<Rule> {
    let mut groups: FxHashMap<&RuleKey, Vec<&Candidate>> = FxHashMap::default();
    candidates.iter().for_each(|candidate| groups.entry(&candidate.key).or_default().push(candidate));
    let create_rule = |(key, mut group): (&RuleKey, Vec<&Candidate>)| {
        group.sort_by_key(|it| (it.finding.level, &it.finding.copy.path, it.finding.copy.span.start));
        Rule {
            id: create_id(key, base),
            kind: key.kind,
            is_pending: key.is_pending,
            value_name: None,
            evidence: key.evidence,
            source: group[0].finding.source.clone(),
            excerpt: group[0].excerpt.clone(),
            weight: group.iter().map(|candidate| candidate.weight).fold(f32::MIN, f32::max),
            findings: group.iter().map(|candidate| candidate.finding.clone()).collect(),
        }
    };
    groups.into_iter().map(create_rule).collect()
}

fn create_id(key: &RuleKey, base: Option<ObjectId>) -> String {
    let is_passage = matches!(key.evidence, None | Some(Evidence::Declared | Evidence::Copy));
    let class = key.evidence.filter(|_| !is_passage).map_or(key.kind.as_str(), Evidence::as_str);
    let hash = format!("{:016x}", hash_rule_key(class, &key.subject));
    match base.filter(|_| key.is_pending) {
        Some(base) => [&hash[..PENDING_HASH_DIGITS], &base.to_string()[..BASE_DIGITS]].concat(),
        None => hash[..10].to_owned(),
    }
}

/// Sorts by severity, then the pending change before older ones, then by the precision of the evidence.
pub(crate) fn sort_rules(rules: &mut [Rule]) {
    let get_class = |rule: &Rule| {
        let is_wording = !rule.get_highest_consequence().is_substantial();
        (rule.get_highest_level(), !rule.is_pending, rule.evidence.is_none(), rule.evidence, rule.kind, is_wording)
    };
    rules.sort_by_cached_key(|rule| {
        let rank = (-f64::from(rule.weight) * 1000.0) as i64;
        (
            get_class(rule),
            rank,
            rule.get_highest_consequence(),
            rule.source.path.clone(),
            rule.source.span.start,
            rule.id.clone(),
        )
    });
    // After a few rules of one commit and class, the other classes come first, so that a large commit hides none.
    let mut counts: FxHashMap<_, usize> = FxHashMap::default();
    let mut rounds: FxHashMap<String, usize> = FxHashMap::default();
    for rule in rules.iter().filter(|rule| rule.kind == Kind::Stale) {
        let count = counts.entry((get_class(rule), rule.findings[0].commit.as_ref().map(|it| &it.id))).or_default();
        rounds.insert(rule.id.clone(), *count / RULES_PER_ROUND);
        *count += 1;
    }
    rules.sort_by_cached_key(|rule| {
        let (level, is_old, ..) = get_class(rule);
        (level, is_old, rule.kind != Kind::Stale, rounds.get(&rule.id).copied())
    });
}
