//! `sweep` and `fact`: a line still has a token that a change replaced elsewhere.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashSet;
use sklink_compiler::{Db, File, paths};
use sklink_syntax::mention::{classify_mention, expand_to_term, find_line_span, find_occurrences};

use crate::change::replacement::{Replacement, TokenKind, classify_token};
use crate::change::revision::Revision;
use crate::detect::candidate::{Candidate, RuleKey};
use crate::detect::context::{Cause, Context, Moment};
use crate::detect::targets::list_existing_targets;
use crate::finding::{Evidence, Repair};
use crate::history::commits::MIN_SWEEP_FILES;
use crate::inputs::Inputs;
use crate::text::tokens::Token;
use crate::veto::{describes_history, has_token_nearby, is_link_label, is_own_metadata};

/// A token that remains in more files than this is still in use.
const MAX_REMAINING_FILES: usize = 6;
/// The limit while the author can still decide to finish the replacement.
const MAX_PENDING_REMAINING_FILES: usize = 12;
/// A quantity is the same fact only if the two lines share this many long words.
const MIN_SHARED_CONTEXT_WORDS: usize = 2;
const MIN_CONTEXT_WORD_CHARS: usize = 5;

/// One replacement, and the files in which one change made it.
#[derive(Debug, PartialEq)]
pub(crate) struct ReplacedToken {
    replacement: Replacement,
    token: Token,
    edited_files: Vec<usize>,
    moment: Moment,
}

/// For each old token, returns the replacement that `revision` made in the most files.
fn group_replacements(context: Context, revision: &Revision, moment: Moment) -> Vec<ReplacedToken> {
    let mut files: BTreeMap<&Replacement, Vec<usize>> = BTreeMap::new();
    for (file, replacement) in
        revision.replacements.iter().filter(|(file, _)| context.files.entries[*file].is_compared())
    {
        files.entry(replacement).or_default().push(*file);
    }
    let files: Vec<_> = files.into_iter().collect();
    let select_replacement = |same_old: &[(&Replacement, Vec<usize>)]| {
        let (replacement, edited_files) = same_old.iter().max_by_key(|(_, files)| files.len())?;
        let is_substitutable = replacement.is_substitutable && same_old.len() == 1;
        let replacement = Replacement { is_substitutable, ..(*replacement).clone() };
        let mut edited_files = edited_files.clone();
        edited_files.sort_unstable();
        Some(ReplacedToken { token: Token::new(&replacement.old), replacement, edited_files, moment })
    };
    files.chunk_by(|a, b| a.0.old == b.0.old).filter_map(select_replacement).collect()
}

#[salsa::tracked(returns(deref))]
pub(crate) fn list_committed_sweeps(db: &dyn Db, inputs: Inputs) -> Vec<ReplacedToken> {
    let context = Context::new(db, inputs);
    let (mut sweeps, mut newer_tokens) = (Vec::new(), FxHashSet::default());
    for (index, revision) in context.get_history().revisions.iter().enumerate() {
        let is_sweep = |it: &ReplacedToken| {
            it.edited_files.len() >= MIN_SWEEP_FILES
                && it.replacement.kind != TokenKind::Quantity
                && it.replacement.is_substitutable
                && !newer_tokens.contains(it.replacement.old.as_str())
        };
        sweeps.extend(group_replacements(context, revision, Moment::Committed(index)).into_iter().filter(is_sweep));
        // A token that a later commit wrote again is valid again.
        newer_tokens.extend(revision.replacements.iter().map(|(_, replacement)| replacement.new.as_str()));
    }
    sweeps
}

/// The occurrences of one old token in one file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Occurrences {
    /// An index into the list of replaced tokens.
    token: usize,
    file: usize,
    spans: Vec<Range<usize>>,
}

#[salsa::tracked(returns(deref))]
pub(crate) fn find_committed_sweeps(db: &dyn Db, inputs: Inputs, file: File) -> Vec<Occurrences> {
    let context = Context::new(db, inputs);
    find_old_tokens(context, context.files.indexes[&file], list_committed_sweeps(db, inputs))
}

fn find_old_tokens(context: Context, file: usize, tokens: &[ReplacedToken]) -> Vec<Occurrences> {
    let (text, index) = (context.get_text(file), context.get_tokens(file));
    let find_spans = |(token, replaced): (usize, &ReplacedToken)| {
        let mut spans = index.find_token(text, &replaced.token);
        spans.retain(|span| {
            !replaced.replacement.is_current_at(text, span.clone()) && is_stale_use(context, file, span, replaced)
        });
        (!spans.is_empty()).then_some(Occurrences { token, file, spans })
    };
    tokens.iter().enumerate().filter_map(find_spans).collect()
}

fn is_stale_use(context: Context, file: usize, span: &Range<usize>, replaced: &ReplacedToken) -> bool {
    let (text, Replacement { old, kind, .. }) = (context.get_text(file), &replaced.replacement);
    let (line, term) = (&text[find_line_span(text, span.start)], &text[expand_to_term(text, span.clone())]);
    let existing = list_existing_targets(context.db, context.inputs);
    let has_same_meaning = match kind {
        TokenKind::Identifier => true,
        TokenKind::Hyphenated => {
            classify_token(term) == Some(TokenKind::Identifier)
                || context.is_in_code(file, span.start)
                || text[..span.start].ends_with("| ") && text[span.end..].starts_with(" |")
                || classify_mention(text, span.clone()).is_some()
        }
        TokenKind::Quantity => {
            replaced.edited_files.iter().any(|&source| is_same_fact(context, source, line, replaced))
        }
    };
    let is_qualifier = term.strip_prefix(old).is_some_and(|rest| rest.starts_with(':'));
    let exists = if is_qualifier {
        context.files.plugins.contains_key(old)
    } else {
        existing.has_name(old.trim_start_matches('/'))
    };
    // Each plugin has its own variables and fields, and each code block its own.
    let find_plugin = |file| context.files.find_plugin(context.get_path(file));
    let is_in_scope = is_qualifier
        || old.contains('/')
        || replaced.edited_files != [file]
            && (find_plugin(file).is_none()
                || replaced.moment == Moment::Pending
                || replaced.edited_files.iter().any(|&it| find_plugin(it) == find_plugin(file)));
    has_same_meaning
        && is_in_scope
        && !exists
        && !is_own_metadata(line)
        && !is_link_label(text, expand_to_term(text, span.clone()))
        && !(term.contains('/') && existing.resolves_from(context.get_path(file), term))
        && !describes_history(context.get_path(file), text, span.clone())
}

/// Whether `line` names the skill of `source`, or shares its subject with the line that was edited there.
fn is_same_fact(context: Context, source: usize, line: &str, replaced: &ReplacedToken) -> bool {
    fn list_context_words(line: &str) -> FxHashSet<&str> {
        line.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() >= MIN_CONTEXT_WORD_CHARS).collect()
    }
    let (skill, old) = (paths::get_file_name(&context.files.entries[source].owner), &replaced.replacement.old);
    let Some(old_text) = context.read_text_at(source, replaced.moment) else { return false };
    let words = &list_context_words(line) - &list_context_words(old);
    let shares_subject = |span: Range<usize>| {
        list_context_words(&old_text[find_line_span(old_text, span.start)]).intersection(&words).count()
            >= MIN_SHARED_CONTEXT_WORDS
    };
    find_occurrences(line, skill).next().is_some() || find_occurrences(old_text, old).any(shares_subject)
}

#[salsa::tracked(returns(deref))]
pub(crate) fn detect_replaced_tokens(db: &dyn Db, inputs: Inputs) -> Vec<Candidate> {
    let (context, mut candidates) = (Context::new(db, inputs), Vec::new());
    let pending =
        context.get_pending_change().map_or_default(|it| group_replacements(context, &it.revision, Moment::Pending));
    if !pending.is_empty() {
        let occurrences = context.iter_active_files().flat_map(|file| find_old_tokens(context, file, &pending));
        candidates.extend(create_candidates(context, &pending, occurrences.collect()));
    }
    let sweeps = list_committed_sweeps(db, inputs);
    if !sweeps.is_empty() {
        let handles = context.iter_active_files().map(|file| context.get_handle(file));
        let occurrences = handles.flat_map(|file| find_committed_sweeps(db, inputs, file)).cloned();
        candidates.extend(create_candidates(context, sweeps, occurrences.collect()));
    }
    candidates
}

fn create_candidates(context: Context, tokens: &[ReplacedToken], mut occurrences: Vec<Occurrences>) -> Vec<Candidate> {
    occurrences.sort_by_key(|it| it.token);
    let by_token = occurrences.chunk_by(|a, b| a.token == b.token);
    by_token.filter_map(|remaining| report_token(context, &tokens[remaining[0].token], remaining)).flatten().collect()
}

/// Returns None if the old token is still in use, or the new one no longer is.
fn report_token(context: Context, replaced: &ReplacedToken, remaining: &[Occurrences]) -> Option<Vec<Candidate>> {
    let ReplacedToken { replacement: Replacement { old, new, is_substitutable, .. }, edited_files, moment, .. } =
        replaced;
    let (is_pending, edited_count) = (*moment == Moment::Pending, edited_files.len());
    let max_files =
        if is_pending { MAX_PENDING_REMAINING_FILES.max(edited_count) } else { MAX_REMAINING_FILES.min(edited_count) };
    let is_written_again = |it: &Occurrences| {
        let count_tokens = |text| replaced.replacement.count_old_tokens(text);
        context.read_text_at(it.file, *moment).map_or(0, count_tokens) < count_tokens(context.get_text(it.file))
    };
    if remaining.len() > max_files || remaining.iter().any(is_written_again) {
        return None;
    }
    let mut sources = edited_files.iter().filter(|&&file| context.is_active(file));
    let (source_file, source_span) =
        sources.find_map(|&file| Some((file, find_occurrences(context.get_text(file), new).next()?)))?;
    let (evidence, scope) = match edited_count {
        MIN_SWEEP_FILES.. => (Evidence::Sweep, format!("{edited_count} files")),
        _ => (Evidence::Fact, format!("`{}`", context.get_path(source_file))),
    };
    let subject = format!("{old} → {new}");
    let cause = Cause {
        source: context.locate_span(source_file, source_span, &subject),
        commit: context.find_commit(*moment, Some(source_file)),
        reason: format!("The change replaced `{old}` with `{new}` in {scope}, but not here."),
    };
    let key = RuleKey::from_evidence(evidence, &subject, is_pending);
    let mut candidates = Vec::new();
    for Occurrences { file, spans, .. } in remaining {
        for span in spans.iter().filter(|span| {
            find_occurrences(old, new).next().is_some() || !has_token_nearby(context.get_text(*file), span.start, new)
        }) {
            let mut finding = context.create_token_finding(*file, span.clone(), new, cause.clone());
            if !is_substitutable {
                finding.repair = Repair::Manual(format!("the change has no single replacement for `{old}`"));
            }
            let weight = edited_count as f32 / (edited_count + remaining.len()) as f32;
            candidates.push(Candidate { key: key.clone(), excerpt: subject.clone(), weight, finding });
        }
    }
    Some(candidates)
}
