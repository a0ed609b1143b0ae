//! Names of skills, catalogs and headings.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::HashMap;

use unicode_general_category::{GeneralCategory, get_general_category};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// The longest name that the Agent Skills specification allows, in characters.
pub const MAX_LENGTH: usize = 64;

/// `text` in Unicode NFC, so that decomposed file names on macOS compare equal to typed names.
pub fn to_nfc(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || unicode_normalization::is_nfc(text) { text.into() } else { text.nfc().collect() }
}

/// Lowercase or caseless letters and digits, with single hyphens between them.
pub fn is_well_formed(name: &str) -> bool {
    let is_allowed = |c: char| (c.is_alphanumeric() || is_combining_mark(c)) && !c.is_uppercase();
    name.chars().count() <= MAX_LENGTH && name.split('-').all(|word| !word.is_empty() && word.chars().all(is_allowed))
}

/// The well-formed name closest to `text`; empty if it has no letter or digit.
pub fn to_slug(text: &str) -> String {
    let lower = to_nfc(text).to_lowercase();
    let words: Vec<_> = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let slug: String = words.join("-").chars().take(MAX_LENGTH).collect();
    slug.trim_end_matches('-').to_owned()
}

/// The fragment by which GitHub links to a heading.
pub fn to_anchor(title: &str) -> String {
    let is_kept = |&c: &char| match get_general_category(c) {
        GeneralCategory::OtherNumber => false,
        GeneralCategory::ConnectorPunctuation => true,
        _ => c.is_alphanumeric() || is_combining_mark(c) || matches!(c, ' ' | '-'),
    };
    to_nfc(title).to_lowercase().chars().filter(is_kept).map(|c| if c == ' ' { '-' } else { c }).collect()
}

/// Up to three of `choices` that `query` may be a misspelling of, most similar first.
pub fn find_similar_names<'a>(query: &str, choices: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let query = fold_case(query);
    let similarity = |choice: &str| {
        let choice = fold_case(choice);
        let part = choice.len().min(query.len()) >= 3 && (choice.contains(&query) || query.contains(&choice));
        let (length, other) = (query.chars().count(), choice.chars().count());
        let longer = length.max(other).max(1);
        // Most choices are ruled out by their length alone.
        let distance = if 2 * length.abs_diff(other) > longer { longer } else { strsim::osa_distance(&query, &choice) };
        (1.0 - distance as f64 / longer as f64).max(if part { 0.6 } else { 0.0 })
    };
    let mut close: Vec<_> =
        choices.into_iter().map(|choice| (similarity(choice), choice)).filter(|(score, _)| *score >= 0.55).collect();
    close.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    close.dedup_by_key(|(_, choice)| *choice);
    close.into_iter().take(3).map(|(_, choice)| choice).collect()
}

/// Names in backticks, separated by commas.
pub fn format_name_list<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    names.into_iter().map(|name| format!("`{}`", name.as_ref())).collect::<Vec<_>>().join(", ")
}

/// A hint with the result of [`find_similar_names`], or with all `choices` if none is similar and there are at most 12.
pub fn suggest_names<'a>(query: &str, choices: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let mut choices: Vec<_> = choices.into_iter().collect();
    let near = find_similar_names(query, choices.iter().copied());
    if !near.is_empty() {
        return Some(format!("did you mean {}?", format_name_list(near)));
    }
    choices.sort_unstable();
    choices.dedup();
    (1..=12).contains(&choices.len()).then(|| format!("the choices are {}", format_name_list(choices)))
}

/// A set of names in which the cost of a similarity search does not grow with the size of the set.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NameIndex {
    /// Sorted and unique.
    names: Vec<String>,
    /// The indices of the names that contain each trigram. Empty if there are at most `MAX_CANDIDATES` names.
    postings: HashMap<[char; 3], Vec<usize>>,
}

impl NameIndex {
    /// The number of names whose edit distance is computed for one query.
    const MAX_CANDIDATES: usize = 32;
    /// The number of postings that are read for one query, starting with its rarest trigram.
    const MAX_POSTINGS: usize = 512;

    pub fn new<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let mut names: Vec<_> = names.into_iter().map(str::to_owned).collect();
        names.sort_unstable();
        names.dedup();
        let mut postings = HashMap::<_, Vec<_>>::new();
        for (index, name) in names.iter().enumerate().filter(|_| names.len() > Self::MAX_CANDIDATES) {
            collect_trigrams(name).into_iter().for_each(|trigram| postings.entry(trigram).or_default().push(index));
        }
        Self { names, postings }
    }

    /// Like [`find_similar_names`], among the names that share the most trigrams with `query`.
    pub fn find_similar_names(&self, query: &str) -> Vec<&str> {
        if self.postings.is_empty() {
            return find_similar_names(query, self.names.iter().map(String::as_str));
        }
        let mut postings: Vec<_> = collect_trigrams(query).iter().filter_map(|it| self.postings.get(it)).collect();
        postings.sort_by_key(|indices| indices.len());
        let mut hits: Vec<_> = postings.into_iter().flatten().copied().take(Self::MAX_POSTINGS).collect();
        hits.sort_unstable();
        let mut candidates: Vec<_> = hits.chunk_by(|a, b| a == b).collect();
        candidates.sort_by_key(|hits| Reverse(hits.len()));
        find_similar_names(query, candidates.iter().take(Self::MAX_CANDIDATES).map(|hits| self.names[hits[0]].as_str()))
    }

    /// Like [`suggest_names`].
    pub fn suggest_names(&self, query: &str) -> Option<String> {
        if self.postings.is_empty() {
            return suggest_names(query, self.names.iter().map(String::as_str));
        }
        suggest_names(query, self.find_similar_names(query))
    }
}

/// The distinct trigrams of `name`, which is padded so that its first and last characters start and end one.
fn collect_trigrams(name: &str) -> Vec<[char; 3]> {
    let padded: Vec<_> = format!("  {}  ", fold_case(name)).chars().collect();
    let mut trigrams: Vec<_> = padded.array_windows().copied().collect();
    trigrams.sort_unstable();
    trigrams.dedup();
    trigrams
}

/// The prefix of `text` that similarity is computed on, in lower case.
fn fold_case(text: &str) -> String {
    text.chars().take(2 * MAX_LENGTH).flat_map(char::to_lowercase).collect()
}
