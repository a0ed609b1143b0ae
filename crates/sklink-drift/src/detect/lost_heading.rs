//! `removed-target`: a link points at a heading that its file no longer has.

use sklink_compiler::{Db, File, index_anchors, parse_outline, paths};
use sklink_git::ObjectId;
use sklink_syntax::{AnchorIndex, Markdown};

use crate::detect::candidate::{Candidate, RuleKey};
use crate::detect::context::{Cause, Context, Moment};
use crate::finding::{Evidence, Level, Repair};
use crate::history::work_tree::read_version;
use crate::inputs::{Inputs, get_text};
use crate::text::consequence::Consequence;
use crate::text::words::WordSet;

/// The only new heading that has this similarity to the lost one is its new title.
const MIN_TITLE_SIMILARITY: f32 = 0.6;

#[salsa::tracked]
fn index_version_anchors(db: &dyn Db, inputs: Inputs, blob: ObjectId) -> AnchorIndex {
    read_version(db, inputs, blob).map_or_default(|text| index_text_anchors(text))
}

fn index_text_anchors(text: &str) -> AnchorIndex {
    AnchorIndex::new(&Markdown::parse_file(text))
}

/// A link to an anchor that does not exist.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct BrokenLink {
    /// The byte range of the fragment.
    span: std::ops::Range<usize>,
    anchor: String,
    target: usize,
}

#[salsa::tracked(returns(deref))]
pub(crate) fn find_broken_links(db: &dyn Db, inputs: Inputs, file: File) -> Vec<BrokenLink> {
    let (context, text) = (Context::new(db, inputs), get_text(db, file));
    let from = &context.files.entries[context.files.indexes[&file]];
    if from.is_script || !text.contains(".md#") && !text.contains("](#") {
        return Vec::new();
    }
    let check_reference = |reference: &sklink_syntax::Reference| {
        let (anchor, path) = (reference.decode_fragment()?.into_owned(), reference.decode_path());
        let path =
            if path.is_empty() { from.path.clone() } else { paths::resolve_path(paths::get_parent(&from.path), &path) };
        let target = context.files.find_index(&path).filter(|&target| !context.files.entries[target].is_script)?;
        let start = reference.range.start + text[reference.range.clone()].find('#')? + 1;
        let is_broken = index_anchors(db, context.get_handle(target)).resolve_fragment(&anchor).is_none();
        is_broken.then_some(BrokenLink { span: start..reference.range.end, anchor, target })
    };
    parse_outline(db, file).references.iter().filter_map(check_reference).collect()
}

#[salsa::tracked(returns(deref))]
pub(crate) fn detect_removed_headings(db: &dyn Db, inputs: Inputs) -> Vec<Candidate> {
    let context = Context::new(db, inputs);
    let is_needed = inputs.git(db).is_some_and(|git| git.is_audit) || context.get_pending_change().is_some();
    let files = context.iter_active_files().take_while(|_| is_needed);
    let links = files
        .flat_map(|file| find_broken_links(db, inputs, context.get_handle(file)).iter().map(move |link| (file, link)));
    links.filter_map(|(file, link)| create_candidate(context, file, link)).collect()
}

/// Returns when the target of `link` lost its anchor, and its text just before that.
fn find_removal<'a>(context: Context<'a>, link: &BrokenLink) -> Option<(Moment, &'a str)> {
    let Context { db, inputs, .. } = context;
    let has_anchor = |anchors: &AnchorIndex| anchors.resolve_fragment(&link.anchor).is_some();
    let pending_diff = context.get_pending_change().and_then(|change| change.find_diff(link.target));
    if let Some(diff) = pending_diff.filter(|diff| has_anchor(&index_text_anchors(&diff.old_text))) {
        return Some((Moment::Pending, &diff.old_text));
    }
    inputs.git(db).filter(|git| git.is_audit)?;
    context.get_history().get_blob_changes(link.target).iter().find_map(|change| {
        let blob = change.old.filter(|&blob| has_anchor(index_version_anchors(db, inputs, blob)))?;
        Some((Moment::Committed(change.revision), read_version(db, inputs, blob).ok()?.as_str()))
    })
}

fn create_candidate(context: Context, file: usize, link: &BrokenLink) -> Option<Candidate> {
    let (moment, old_text) = find_removal(context, link)?;
    if !context.had_token_at(file, &format!("#{}", &context.get_text(file)[link.span.clone()]), moment) {
        return None;
    }
    let (path, outline) = (context.get_path(link.target), parse_outline(context.db, context.get_handle(link.target)));
    let (old_anchors, anchors) = (Markdown::parse_file(old_text).get_heading_anchors(), outline.get_heading_anchors());
    let old_words = WordSet::from_words(&link.anchor);
    let mut similar = (0..anchors.len()).filter(|&index| {
        !old_anchors.contains(&anchors[index])
            && WordSet::from_words(&anchors[index]).compute_similarity(&old_words) >= MIN_TITLE_SIMILARITY
    });
    let renamed = similar.next().filter(|_| similar.next().is_none());
    let heading = renamed.map(|index| &outline.headings[index]);

    let subject = format!("{path}#{}", link.anchor);
    let reason = match heading {
        Some(heading) => format!("The heading `#{}` was renamed to `{}`.", link.anchor, heading.title),
        None => format!("The heading `#{}` was removed from `{path}`.", link.anchor),
    };
    let source = context.locate_span(link.target, heading.map_or(0..0, |heading| heading.range.clone()), &link.anchor);
    let cause = Cause { source, commit: context.find_commit(moment, Some(link.target)), reason };
    let mut finding =
        context.create_token_finding(file, link.span.clone(), renamed.map_or("", |index| &anchors[index]), cause);
    (finding.level, finding.consequence) = (Level::Warning, Consequence::Path);
    if renamed.is_none() {
        finding.repair = Repair::Manual("no single heading replaces this one".to_owned());
    }
    let key = RuleKey::from_evidence(Evidence::RemovedTarget, &subject, moment == Moment::Pending);
    Some(Candidate { key, excerpt: subject, weight: 0.0, finding })
}
