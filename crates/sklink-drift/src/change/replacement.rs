//! Extracts the tokens that a change replaced: flags, paths, identifiers and quantities.

use std::ops::Range;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffTag, capture_diff_slices};
use sklink_syntax::mention::{classify_mention, expand_to_term, find_occurrences, is_in_code_span, is_term_char};

use crate::change::lines::LineEdit;
use crate::text::diff::count_common_ends;
use crate::text::words::WordSet;

/// Shorter tokens are equal by chance.
const MIN_TOKEN_BYTES: usize = 6;
/// A token is retired from a file if at most one in this many occurrences remains.
const RETIREMENT_RATIO: usize = 3;
/// A hunk with more terms on one side is a rewrite, in which no token corresponds to another.
const MAX_HUNK_TERMS: usize = 4;
const MIN_TOKEN_SIMILARITY: f32 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum TokenKind {
    /// A flag, a path, or a name whose spelling distinguishes it from prose.
    Identifier,
    /// Hyphenated words, which are a name only where the markup says so.
    Hyphenated,
    /// A number and the word after it, which identify a fact only in a similar context.
    Quantity,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Replacement {
    pub(crate) old: String,
    pub(crate) new: String,
    pub(crate) kind: TokenKind,
    /// Whether `new` is a token of the same kind, which can be substituted for `old` in any sentence.
    pub(crate) is_substitutable: bool,
}

impl Replacement {
    /// Whether the occurrence of the old token at `span` is in fact part of the new token, or of a longer name.
    pub(crate) fn is_current_at(&self, text: &str, span: Range<usize>) -> bool {
        let term = expand_to_term(text, span.clone());
        let is_inside_new = self.new.match_indices(&self.old).any(|(offset, _)| {
            span.start
                .checked_sub(offset)
                .and_then(|start| text.get(start..))
                .is_some_and(|it| it.starts_with(&self.new))
        });
        let has_other_prefix =
            term.start < span.start && (self.new.ends_with(&self.old) || self.old.starts_with(['/', '.']));
        let is_other_number = self.kind == TokenKind::Quantity && text[..span.start].ends_with(['.', ',']);
        is_inside_new || has_other_prefix || is_other_number
    }

    pub(crate) fn count_old_tokens(&self, text: &str) -> usize {
        find_occurrences(text, &self.old).filter(|span| !self.is_current_at(text, span.clone())).count()
    }
}

/// Returns each token that `edits` retired from the file, with the index of the first edit that replaced it.
pub(crate) fn extract_replacements(old_text: &str, new_text: &str, edits: &[LineEdit]) -> Vec<(Replacement, usize)> {
    let (mut seen, mut replacements) = (FxHashSet::default(), Vec::new());
    for (index, edit) in edits.iter().enumerate() {
        for replacement in diff_terms(&old_text[edit.old.clone()], &new_text[edit.new.clone()]) {
            if seen.insert(replacement.clone())
                && replacement.count_old_tokens(new_text) * RETIREMENT_RATIO <= replacement.count_old_tokens(old_text)
            {
                replacements.push((replacement, index));
            }
        }
    }
    replacements
}

fn diff_terms(old_line: &str, new_line: &str) -> Vec<Replacement> {
    let (old_terms, new_terms) = (split_terms(old_line), split_terms(new_line));
    let mut replacements = Vec::new();
    for operation in capture_diff_slices(Algorithm::Myers, &old_terms, &new_terms) {
        let (old_range, new_range) = (operation.old_range(), operation.new_range());
        if operation.tag() != DiffTag::Replace || old_range.len().max(new_range.len()) > MAX_HUNK_TERMS {
            continue;
        }
        let (old, new) = (&old_terms[old_range.clone()], &new_terms[new_range.clone()]);
        if is_number(old[0]) && is_number(new[0]) && old.len() == new.len() && old.len() <= 2 {
            let old = join_terms(old_line, old_terms.get(old_range.start..old_range.start + 2));
            let new = join_terms(new_line, new_terms.get(new_range.start..new_range.start + 2));
            let is_quantity = |text: &&str| {
                text.split_once(' ')
                    .is_some_and(|(number, unit)| is_number(number) && unit.starts_with(char::is_alphabetic))
            };
            let quantities = old.filter(is_quantity).zip(new.filter(is_quantity));
            replacements.extend(quantities.map(|(old, new)| create_replacement(old, new, TokenKind::Quantity, true)));
            continue;
        }
        let (old_tokens, new_tokens) = (select_tokens(old_line, old), select_tokens(new_line, new));
        if old_tokens.len() == new_tokens.len() {
            replacements.extend(old_tokens.into_iter().zip(new_tokens).filter_map(|(old, new)| {
                // A value that became a placeholder or a variable is still valid.
                narrow_replacement(old, new).filter(|_| find_delimiter(old_line, old) == find_delimiter(new_line, new))
            }));
        } else if let ([token], [_], []) = (&old_tokens[..], old, &new_tokens[..])
            && classify_token(token) == Some(TokenKind::Identifier)
            && !token.contains(['/', '.'])
        {
            let words = join_terms(new_line, Some(new));
            replacements.extend(words.map(|words| create_replacement(token, words, TokenKind::Identifier, false)));
        }
    }
    if replacements.is_empty() {
        replacements.extend(find_reworded_replacement(old_line, &old_terms, new_line, &new_terms));
    }
    replacements.retain(|replacement| replacement.count_old_tokens(new_line) == 0);
    replacements
}

/// In a reworded line, pairs the only removed token with the only added one, if both are flags or they share a word.
fn find_reworded_replacement(
    old_line: &str,
    old_terms: &[&str],
    new_line: &str,
    new_terms: &[&str],
) -> Option<Replacement> {
    let (mut removed, mut added) = (select_tokens(old_line, old_terms), select_tokens(new_line, new_terms));
    removed.retain(|token| !new_terms.contains(token));
    added.retain(|token| !old_terms.contains(token));
    let (&[old], &[new]) = (&removed[..], &added[..]) else { return None };
    let is_related = old.starts_with("--") && new.starts_with("--")
        || WordSet::from_words(old).compute_similarity(&WordSet::from_words(new)) >= MIN_TOKEN_SIMILARITY;
    narrow_replacement(old, new)
        .filter(|_| is_related && find_delimiter(old_line, old) == find_delimiter(new_line, new))
}

/// Returns the bracket or sigil just before `term`, which must be a part of `line`.
fn find_delimiter(line: &str, term: &str) -> Option<char> {
    line[..line.substr_range(term)?.start].chars().next_back().filter(|c| matches!(c, '<' | '{' | '$'))
}

fn create_replacement(old: &str, new: &str, kind: TokenKind, is_substitutable: bool) -> Replacement {
    Replacement { old: old.to_owned(), new: new.to_owned(), kind, is_substitutable }
}

fn split_terms(line: &str) -> Vec<&str> {
    let terms = line.split(|c: char| !is_term_char(c) && !(c.is_alphabetic() && c < '\u{0E00}'));
    terms.map(|term| term.trim_end_matches(['.', ':'])).filter(|term| term.contains(char::is_alphanumeric)).collect()
}

/// Returns the part of `line` from the first to the last of `terms`.
fn join_terms<'a>(line: &'a str, terms: Option<&[&str]>) -> Option<&'a str> {
    Some(&line[line.substr_range(terms?.first()?)?.start..line.substr_range(terms?.last()?)?.end])
}

fn select_tokens<'a>(line: &str, terms: &[&'a str]) -> Vec<&'a str> {
    let is_token = |term: &&str| match (classify_token(term), line.substr_range(term)) {
        (Some(TokenKind::Hyphenated), Some(span)) => {
            term.matches('-').count() > 1
                || is_in_code_span(line, span.start)
                || classify_mention(line, span.into()).is_some()
        }
        (kind, _) => kind.is_some(),
    };
    terms.iter().copied().filter(is_token).collect()
}

/// Reduces two paths or qualified names to the one segment in which they differ, if that segment is a token itself.
fn narrow_replacement(old: &str, new: &str) -> Option<Replacement> {
    let split_segments = |term| str::split(term, ['/', ':']).filter(|segment| !matches!(*segment, "" | "." | ".."));
    let (old_segments, new_segments): (Vec<_>, Vec<_>) = (split_segments(old).collect(), split_segments(new).collect());
    let (prefix, suffix) = count_common_ends(&old_segments, &new_segments);
    let differing =
        (&old_segments[prefix..old_segments.len() - suffix], &new_segments[prefix..new_segments.len() - suffix]);
    let (old, new) = match differing {
        ([], []) => return None,
        ([old], [new]) if classify_token(old).is_some() && classify_token(new).is_some() => (*old, *new),
        // The meaning of a relative path depends on the file that contains it.
        _ if [old, new].iter().any(|term| term.starts_with("../") || term.starts_with("./")) => return None,
        _ => (old, new),
    };
    let (old, new) = match (old.split_once('.'), new.split_once('.')) {
        (Some((old_object, old_field)), Some((new_object, new_field)))
            if old_object == new_object && !old.contains('/') && classify_token(old_field).is_some() =>
        {
            (old_field, new_field)
        }
        _ => (old, new),
    };
    Some(create_replacement(old, new, classify_token(old)?, true))
}

fn is_number(term: &str) -> bool {
    term.starts_with(|c: char| c.is_ascii_digit()) && term.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.')
}

pub(crate) fn classify_token(term: &str) -> Option<TokenKind> {
    let is_version_or_date = term.trim_start_matches(['v', 'V']).starts_with(|c: char| c.is_ascii_digit());
    // `content/` and `/plan` are ordinary words, and `-state.json` is the end of a name.
    let is_word = term.trim_matches('/').bytes().all(|byte| byte.is_ascii_lowercase());
    let is_fragment = term.starts_with('-') && !term.starts_with("--");
    if term.len() < MIN_TOKEN_BYTES || is_version_or_date || is_word || is_fragment {
        return None;
    }
    let bytes = term.as_bytes();
    let is_camel_case = bytes
        .array_windows()
        .any(|[a, b, c]| a.is_ascii_lowercase() && b.is_ascii_uppercase() && c.is_ascii_lowercase());
    let joins_words = |separator| {
        bytes.array_windows().any(|[a, b, c]| a.is_ascii_alphanumeric() && *b == separator && c.is_ascii_alphabetic())
    };
    // One slash between words is often "or".
    let is_path = term.starts_with(['/', '.', '~', '@'])
        || term.ends_with('/')
        || term.matches('/').count() > 1 && !term.contains(char::is_uppercase);
    if term.starts_with("--")
        || term.contains('_')
        || is_camel_case
        || is_path
        || joins_words(b'.')
        || joins_words(b':')
    {
        Some(TokenKind::Identifier)
    } else {
        joins_words(b'-').then_some(TokenKind::Hyphenated)
    }
}
