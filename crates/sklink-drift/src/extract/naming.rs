//! Derives the name of a new catalog from its text and from the headings above its copies.

use rustc_hash::FxHashMap;
use sklink_syntax::name::{is_well_formed, to_slug};

const MAX_NAME_WORDS: usize = 4;
const MAX_NAME_CHARS: usize = 48;
/// Words that say nothing about a topic.
const STOP_WORDS: &str = "a all also always an and any are as at be before by can critical do does each every for from \
                          has have how if important in into is it its may must never no not note of on or our please \
                          should so that the their then these this to use using we what when which will with you your";
/// Headings that could stand above any text.
const GENERIC_HEADINGS: &str = "description details example examples instructions introduction notes overview phase \
                                purpose quick-start reference references resources step steps summary tips usage";

/// Returns at least one name for `text`, the best first. `headings` has the title above each copy.
pub(super) fn list_catalog_names(headings: &[&str], text: &str) -> Vec<String> {
    let mut counts = FxHashMap::<String, usize>::default();
    let names: Vec<_> = headings.iter().map(|heading| summarize_phrase(strip_numbering(heading))).collect();
    names.iter().for_each(|name| *counts.entry(name.clone()).or_default() += 1);
    let heading = names.iter().min_by_key(|name| std::cmp::Reverse(counts[*name])).cloned().unwrap_or_default();
    let is_specific = !GENERIC_HEADINGS.split(' ').any(|generic| generic == heading);
    let is_majority = 2 * counts.get(&heading).copied().unwrap_or(0) > headings.len();

    let first_line = text.lines().map(str::trim).find(|line| !line.starts_with("```") && !line.is_empty());
    let first_line =
        first_line.unwrap_or_default().trim_start_matches(|c: char| "->#.) ".contains(c) || c.is_ascii_digit());
    let label = first_line.strip_prefix("**").and_then(|rest| rest.split_once("**")).map(|(label, _)| label);
    let label = label.or_else(|| first_line.strip_suffix(':')).map(summarize_phrase).filter(|it| it.contains('-'));
    let opening = summarize_phrase(first_line);
    let qualified = heading.split('-').take(2).chain(opening.split('-').take(2)).collect::<Vec<_>>().join("-");
    let candidates = [
        (is_specific && is_majority).then(|| heading.clone()),
        label,
        is_specific.then(|| heading.clone()),
        Some(opening),
        Some(qualified),
        Some("shared-text".to_owned()),
    ];
    candidates.into_iter().flatten().filter(|name| is_well_formed(name)).collect()
}

/// Removes a prefix such as `2.1` or `Step 3:` from `heading`.
fn strip_numbering(heading: &str) -> &str {
    let is_numbering = |prefix: &str| prefix.split(' ').count() <= 2 && prefix.contains(|c: char| c.is_ascii_digit());
    let rest = heading.split_once([':', '—']).filter(|(prefix, _)| is_numbering(prefix.trim()));
    rest.map_or(heading, |(_, rest)| rest).trim_start_matches(|c: char| !c.is_alphabetic())
}

/// Joins the first significant words of `phrase`, up to its first parenthesis.
fn summarize_phrase(phrase: &str) -> String {
    let slug = to_slug(&phrase.split('(').next().unwrap_or_default().replace(['\'', '’'], ""));
    let mut words: Vec<_> = slug.split('-').filter(|word| !STOP_WORDS.split(' ').any(|stop| stop == *word)).collect();
    words.dedup();
    to_slug(&words[..words.len().min(MAX_NAME_WORDS)].join("-").chars().take(MAX_NAME_CHARS).collect::<String>())
}
