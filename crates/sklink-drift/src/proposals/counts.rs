//! Finds the statements of the number of skills in the project's README.

use std::collections::BTreeSet;
use std::ops::Range;

use sklink_compiler::{Db, Globs, paths};
use sklink_project::Project;
use sklink_syntax::value::{ValuePattern, ValueShape};

use super::value_entry::ValueEntry;
use crate::inputs::get_text;

const NAME: &str = "skill_count";
/// The number of words, such as "production-ready", that may stand between the number and "skills".
const MAX_ADJECTIVES: usize = 2;
/// A total that differs from the count by more than one part in this many counts something else.
const STALE_TOTAL_DIVISOR: usize = 6;
/// Next to one of these words, a number of skills is a change, a limit or a subset, and not the total.
const PARTIAL_WORDS: &str = "add added adds any first initial last least load max maximum minimum more most need needs new \
                             only other per removed renames than to top under use";

pub(super) fn propose_skill_count(project: &Project, readme_paths: &[&str], skill_count: usize) -> Option<ValueEntry> {
    let values = &project.config().values;
    let is_declared =
        values.contains_key(NAME) || values.values().any(|value| value.count.as_deref() == Some("skills"));
    (!is_declared && skill_count > 1).then_some(())?;
    let root_paths = readme_paths.iter().copied().filter(|path| paths::get_parent(path).is_empty());
    let texts = root_paths.map(|path| (path, get_text(project.db(), project.db().intern_file(path))));
    let files: Vec<_> = texts
        .map(|(path, text)| (path, text, find_totals(text, skill_count)))
        .filter(|(.., totals)| !totals.is_empty())
        .collect();

    // A pattern is right if everything that it matches is a total.
    let is_exact = |pattern: &String| {
        ValuePattern::parse(pattern).is_ok_and(|pattern| {
            let mut matches = files.iter().flat_map(|(_, text, totals)| {
                let tokens = pattern.find_tokens(text, &ValueShape::Integer, true).into_iter();
                tokens.map(|token| totals.iter().any(|total| total.token == token))
            });
            matches.next() == Some(true) && matches.all(|is_total| is_total)
        })
    };
    let (mut patterns, mut matched_paths, mut stale_paths) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    for (path, _, totals) in &files {
        for total in totals {
            if let Some(pattern) =
                total.patterns.iter().find(|pattern| patterns.contains(*pattern) || is_exact(pattern))
            {
                patterns.insert(pattern.clone());
                matched_paths.insert((*path).to_owned());
                stale_paths.extend(total.is_stale.then(|| (*path).to_owned()));
            }
        }
    }
    let summary =
        format!("the number of skills, {skill_count}, in {}", Vec::from_iter(matched_paths.clone()).join(", "));
    (!patterns.is_empty()).then(|| ValueEntry {
        name: NAME.to_owned(),
        origin: ("count", "skills".to_owned()),
        lists: vec![
            ("patterns", Vec::from_iter(patterns)),
            ("files", matched_paths.iter().map(|it| Globs::escape_text(it)).collect()),
        ],
        summary,
        stale_paths: Vec::from_iter(stale_paths),
    })
}

/// A number that states how many skills the project has.
struct Total {
    token: Range<usize>,
    /// The patterns that match it, shortest first.
    patterns: Vec<String>,
    is_stale: bool,
}

fn find_totals(text: &str, skill_count: usize) -> Vec<Total> {
    let find_in_line = |line| {
        let line: &str = line;
        let numbers = line.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
        numbers.filter_map(move |digits| {
            let (range, number) = (line.substr_range(digits)?, digits.parse::<usize>().ok()?);
            let (before, after) = (&line[..range.start], &line[range.end..]);
            let (patterns, is_explicit) = match_badge(before, after).or_else(|| match_phrase(before, after))?;
            let token = text.substr_range(digits)?.into();
            Some((number, is_explicit, Total { token, patterns, is_stale: number != skill_count }))
        })
    };
    let statements: Vec<_> = text.lines().flat_map(find_in_line).collect();
    // An outdated total is recognized by one explicit statement, and the others have the same number.
    let is_near = |number: &usize| number.abs_diff(skill_count) <= (skill_count / STALE_TOTAL_DIVISOR).max(1);
    let explicit_numbers = statements.iter().filter(|(_, is_explicit, _)| *is_explicit).map(|(number, ..)| *number);
    let numbers: BTreeSet<_> = explicit_numbers.filter(is_near).chain([skill_count]).collect();
    statements.into_iter().filter(|(number, ..)| numbers.contains(number)).map(|(.., total)| total).collect()
}

/// Matches the number of a badge such as `badge/skills-134-green`. It always states the total.
fn match_badge(before: &str, after: &str) -> Option<(Vec<String>, bool)> {
    let label = &before[before.rfind("badge/")?..];
    (label.eq_ignore_ascii_case("badge/skills-") && after.starts_with('-'))
        .then(|| (vec![format!("{label}{{}}-")], true))
}

/// Matches the number of a phrase such as "all 12 review skills". Also returns whether it says that it is the total.
fn match_phrase(before: &str, after: &str) -> Option<(Vec<String>, bool)> {
    let is_word_character = |c: char| c.is_alphabetic() || c == '-';
    let words: Vec<_> =
        after.trim_start_matches(['*', '`']).strip_prefix(' ')?.split(' ').take(MAX_ADJECTIVES + 1).collect();
    let noun_index = words.iter().position(|word| {
        word.split(|c| !is_word_character(c)).next().is_some_and(|it| it.eq_ignore_ascii_case("skills"))
    })?;
    let adjectives = &words[..noun_index];
    let previous_word = before
        .trim_end_matches(['*', '`'])
        .strip_suffix(' ')
        .and_then(|it| it.rsplit(|c| !is_word_character(c)).next());
    let previous_word = previous_word.filter(|word| !word.is_empty());
    let is_partial = |word: &&str| PARTIAL_WORDS.split(' ').any(|partial| word.eq_ignore_ascii_case(partial));
    let is_plain = |word: &&str| !word.is_empty() && word.chars().all(is_word_character) && !is_partial(word);
    (adjectives.iter().all(is_plain) && previous_word.iter().all(is_plain)).then_some(())?;

    let phrase = ["{}"]
        .iter()
        .chain(adjectives)
        .chain([&&words[noun_index][.."skills".len()]])
        .copied()
        .collect::<Vec<_>>()
        .join(" ");
    let longer = previous_word.map(|word| format!("{word} {phrase}"));
    let is_explicit = adjectives.is_empty() && previous_word.is_some_and(|word| word.eq_ignore_ascii_case("all"));
    Some((std::iter::once(phrase).chain(longer).collect(), is_explicit))
}
