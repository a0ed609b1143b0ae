//! `declared` and `copy`: a passage equals an earlier text of another, or differs from its declared source.

use rayon::prelude::*;
use sklink_compiler::Db;

use crate::detect::candidate::{Candidate, RuleKey};
use crate::detect::context::Context;
use crate::finding::{Evidence, Finding, Kind, Level, PassageLocation, Repair, create_excerpt};
use crate::inputs::{Inputs, Scope};
use crate::passages::corpus::{Corpus, PassageRange, build_corpus};
use crate::passages::diverged::{find_diverged_pairs, list_all_similar, list_similar_to_declared};
use crate::passages::extent::resolve_extents;
use crate::passages::lineage::Lineage;
use crate::passages::pair::{Pair, Verdict};
use crate::passages::stale::find_stale_pairs;
use crate::text::consequence::Consequence;
use crate::text::diff::{count_common_ends, diff_words};
use crate::text::words::WordSet;

/// In a longer list or table, a finding points at the items that differ.
const MAX_LINE_COUNT: u32 = 20;
/// Below this similarity, the words of two texts do not show that one became the other.
const MIN_PAIRING_SIMILARITY: f32 = 0.35;

#[derive(Debug, Default, PartialEq)]
pub(crate) struct CopyDetection {
    pub(crate) candidates: Vec<Candidate>,
    pub(crate) deliberate_count: usize,
    pub(crate) doubtful_count: usize,
}

#[salsa::tracked]
pub(crate) fn detect_copies(db: &dyn Db, inputs: Inputs) -> CopyDetection {
    let (corpus, scope) = (build_corpus(db, inputs), inputs.scope(db));
    let lineage = Lineage::new(corpus, Context::new(db, inputs).list_revisions());
    db.unwind_if_revision_cancelled();
    let mut pairs = find_stale_pairs(corpus, &lineage);
    let similar_texts = match scope {
        Scope::All => list_all_similar(corpus),
        Scope::Usual if !corpus.declared.is_empty() => list_similar_to_declared(db, inputs, corpus),
        _ => Vec::new(),
    };
    db.unwind_if_revision_cancelled();
    pairs.extend(find_diverged_pairs(corpus, &lineage, &pairs, &similar_texts));

    let mut pairs = resolve_extents(corpus, pairs);
    let deliberate_count = pairs.extract_if(.., |pair| pair.verdict == Verdict::Deliberate).count();
    let doubtful_count = pairs.extract_if(.., |pair| scope != Scope::All && pair.verdict == Verdict::Doubtful).count();
    db.unwind_if_revision_cancelled();
    let candidates = pairs.par_iter().filter_map(|pair| create_candidate(corpus, &lineage, pair)).collect();
    CopyDetection { candidates, deliberate_count, doubtful_count }
}

fn create_candidate(corpus: &Corpus, lineage: &Lineage, pair: &Pair) -> Option<Candidate> {
    let consequence = Some(pair.classify_change(corpus)).filter(|&it| it != Consequence::None)?;
    let (old, new) = (corpus.get_text(pair.copy), corpus.get_text(pair.source));
    let revision = pair.revision.map(|revision| lineage.revisions[revision]);
    let source = locate_difference(corpus, pair.source, pair.copy);
    let evidence = match pair.kind {
        _ if source.declared => Some(Evidence::Declared),
        Kind::Stale => Some(Evidence::Copy),
        _ => None,
    };
    let is_pending = evidence == Some(Evidence::Copy) && revision.is_some_and(|revision| revision.is_pending);
    // The author of a pending change decides once for each file that it edited.
    let subject = if is_pending { format!("{} {}", pair.level.as_str(), source.path).into() } else { new.into() };
    let reason = match (pair.kind, source.declared, pair.edited_skill_count) {
        (Kind::Stale, true, _) => "The passage equals an earlier text of its declared source.".to_owned(),
        (Kind::Stale, false, ..2) => "The passage equals the text that the source had before the change.".to_owned(),
        (Kind::Stale, false, count) => format!("The same passage was changed in {count} skills, but not in this one."),
        (_, true, _) => "The passage nearly equals its declared source.".to_owned(),
        _ => "The passages are nearly equal, and no history explains the difference.".to_owned(),
    };
    let repair = if pair.kind == Kind::Stale {
        let similarity = WordSet::from_words(old).compute_similarity(&WordSet::from_words(new));
        Repair::CopySource { is_paired_by_position: similarity < MIN_PAIRING_SIMILARITY }
    } else {
        Repair::Manual("the copy has edits of its own".to_owned())
    };
    let finding = Finding {
        copy: locate_difference(corpus, pair.copy, pair.source),
        source,
        level: pair.level,
        reason,
        diff: diff_words(old, new),
        consequence,
        repair,
        commit: revision.and_then(|revision| revision.commit.clone()),
        uncommitted: revision.is_some_and(|revision| revision.commit.is_none()),
        tracked: false,
    };
    let is_doubtful = pair.level == Level::Note && pair.verdict == Verdict::Doubtful;
    Some(Candidate {
        key: RuleKey { kind: pair.kind, evidence, subject, is_pending },
        excerpt: create_excerpt(new),
        weight: pair.weight - 3.0 * f32::from(is_doubtful),
        finding,
    })
}

/// Returns the location of `range`. In a long list or table, its lines are those of the items that differ from `other`.
fn locate_difference(corpus: &Corpus, range: PassageRange, other: PassageRange) -> PassageLocation {
    let mut location = corpus.locate_range(range);
    let items: Vec<_> = corpus.iter_children(range.first).collect();
    if location.end_line - location.start_line >= MAX_LINE_COUNT && !items.is_empty() && range.first.index == range.last
    {
        let [hashes, other_hashes] = [range, other]
            .map(|range| corpus.iter_children(range.first).map(|item| corpus.get_hash(item)).collect::<Vec<_>>());
        let (prefix, suffix) = count_common_ends(&hashes, &other_hashes);
        // If the other side only has more items, this is the item before the insertion.
        let last = (items.len() - suffix).saturating_sub(1);
        location.start_line = corpus.get_passage(items[prefix.min(last)]).start_line;
        location.end_line = corpus.get_passage(items[last]).end_line;
    }
    location
}
