//! Classifies a difference by its effect on an agent that follows the text.

use serde::{Deserialize, Serialize};

/// The most serious category that differs, most serious first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Consequence {
    Number,
    Path,
    Command,
    Negation,
    Step,
    Wording,
    /// Only emphasis (capitals, backticks) or a link's leading `./` differs.
    None,
}

const NEGATIONS: [&str; 10] =
    ["not", "no", "never", "cannot", "without", "avoid", "unless", "nicht", "nunca", "jamais"];
/// Negations that are part of a word in English, Korean, Chinese and Japanese.
const NEGATION_AFFIXES: [&str; 13] =
    ["n't", "n’t", "않", "없", "금지", "마세요", "마라", "不", "禁", "勿", "无", "ない", "ません"];

impl Consequence {
    /// Compares two normalized texts. `is_code`: either is a code block. `has_other_steps`: their item counts differ.
    pub fn classify_change(old: &str, new: &str, is_code: bool, has_other_steps: bool) -> Self {
        if !has_other_steps && differs_in_emphasis_only(old, new) {
            Self::None
        } else if list_numbers(old) != list_numbers(new) {
            Self::Number
        } else if list_paths(old) != list_paths(new) {
            Self::Path
        } else if is_code || list_commands(old) != list_commands(new) {
            Self::Command
        } else if count_negations(old) != count_negations(new) {
            Self::Negation
        } else if has_other_steps {
            Self::Step
        } else {
            Self::Wording
        }
    }

    /// Whether an agent would act differently.
    pub fn is_substantial(self) -> bool {
        self < Self::Wording
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Number => "number",
            Self::Path => "path",
            Self::Command => "command",
            Self::Negation => "negation",
            Self::Step => "step",
            Self::Wording => "wording",
            Self::None => "none",
        }
    }
}

fn differs_in_emphasis_only(old: &str, new: &str) -> bool {
    // Case is significant in a flag, a variable or a file name.
    let is_name =
        |word: &str| word.starts_with(['-', '$']) || word.trim_end_matches('.').contains(['_', '.', '=', '`']);
    let strip_markup = |word: &str| word.replace('`', "").replace("(./", "(");
    let is_equivalent = |(a, b): (&str, &str)| {
        a == b || strip_markup(a) == strip_markup(b) || (!is_name(a) && a.to_lowercase() == b.to_lowercase())
    };
    old.split(' ').count() == new.split(' ').count() && old.split(' ').zip(new.split(' ')).all(is_equivalent)
}

fn list_numbers(text: &str) -> Vec<&str> {
    text.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty()).collect()
}

fn list_paths(text: &str) -> Vec<&str> {
    let words =
        text.split(|c: char| !c.is_alphanumeric() && !"/._-~".contains(c)).map(|word| word.trim_end_matches('.'));
    let has_extension = |word: &str| word.rsplit_once('.').is_some_and(|(_, end)| (2..=4).contains(&end.len()));
    let is_path =
        |word: &&str| word.starts_with('/') && word.len() > 1 || word.matches('/').count() > 1 || has_extension(word);
    collect_distinct(words.filter(is_path))
}

/// Returns the code spans, and the flags outside them.
fn list_commands(text: &str) -> Vec<&str> {
    let words = text.split('`').step_by(2).flat_map(|prose| prose.split(|c: char| !c.is_alphanumeric() && c != '-'));
    let is_flag = |word: &&str| word.strip_prefix("--").is_some_and(|name| name.starts_with(char::is_alphabetic));
    collect_distinct(text.split('`').skip(1).step_by(2).chain(words.filter(is_flag)))
}

fn collect_distinct<'a>(parts: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut parts: Vec<_> = parts.collect();
    parts.sort_unstable();
    parts.dedup();
    parts
}

fn count_negations(text: &str) -> usize {
    let words = text.split(|c: char| !c.is_alphabetic());
    let is_negation = |word: &&str| NEGATIONS.iter().any(|negation| word.eq_ignore_ascii_case(negation));
    words.filter(is_negation).count() + NEGATION_AFFIXES.iter().map(|affix| text.matches(affix).count()).sum::<usize>()
}
