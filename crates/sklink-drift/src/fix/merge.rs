//! Three-way merge of words. The whitespace of the copy is preserved wherever its words are.

use std::ops::Range;

use similar::{MergeResolution, TextMerge};
use sklink_syntax::is_unspaced_script;

/// Each of these characters is a token.
const DELIMITERS: &str = "()[]{}<>\"`|“”";
/// Each of these is a token at the start or end of a word only, so that `1,000` and `3.12` merge as a whole.
const EDGE_PUNCTUATION: &str = "*_'‘’.,;:!?";

/// Applies the change from `old` to `new` to `copy`. None if the copy differs at or beside a changed word.
pub(super) fn merge_change(old: &str, new: &str, copy: &str) -> Option<String> {
    let [old, new, copy] = [old, new, copy].map(|text| Tokens::new(text, true));
    merge_tokens(&old, &new, &copy).map(|(text, _)| text)
}

/// Gives `copy` the words of `new`, and keeps its wrapping and emphasis. None if most of the words are new.
pub(super) fn update_words(copy: &str, new: &str) -> Option<String> {
    let [copy, new] = [copy, new].map(|text| Tokens::new(text, false));
    let (text, new_count) = merge_tokens(&copy, &new, &copy)?;
    (2 * new_count <= new.ranges.len()).then_some(text)
}

/// Returns the merged text, and the number of tokens that it takes from `new`.
fn merge_tokens(old: &Tokens, new: &Tokens, copy: &Tokens) -> Option<(String, usize)> {
    let [old_lines, new_lines, copy_lines] = [old, new, copy].map(Tokens::to_lines);
    let merge = TextMerge::from_lines(old_lines.as_str(), copy_lines.as_str(), new_lines.as_str());
    let (mut merged, mut new_count) = (String::new(), 0);
    for region in merge.regions() {
        let (own, incoming) = (region.ours_range(), region.theirs_range());
        match region.resolution() {
            MergeResolution::Conflict => return None,
            MergeResolution::Theirs if incoming.is_empty() => {}
            MergeResolution::Theirs => {
                let keeps_gap = !own.is_empty() && copy.is_spaced(own.start) == new.is_spaced(incoming.start);
                merged += if keeps_gap { copy.get_gap(own.start) } else { new.get_gap(incoming.start) };
                merged += &new.text[new.ranges[incoming.start].start..new.ranges[incoming.end - 1].end];
                new_count += incoming.len();
            }
            _ => merged += &copy.text[copy.get_gap_start(own.start)..copy.get_gap_start(own.end)],
        }
    }
    merged += &copy.text[copy.get_gap_start(copy.ranges.len())..];
    let indentation = &copy.text[1..copy.text.len() - copy.text[1..].trim_start().len()];
    Some((format!("{indentation}{}", merged.trim_start()), new_count))
}

struct Tokens {
    /// The text after one space, so that the first token equals the same token elsewhere.
    text: String,
    ranges: Vec<Range<usize>>,
}

impl Tokens {
    /// Unless `includes_emphasis`, an emphasis mark is part of the gap between two tokens.
    fn new(text: &str, includes_emphasis: bool) -> Self {
        let text = format!(" {text}");
        let mut tokens = Vec::new();
        for word in text.split_whitespace() {
            let is_delimiter = |c: char| DELIMITERS.contains(c) || is_unspaced_script(c);
            for piece in word.split_inclusive(is_delimiter) {
                let (piece, delimiter) = piece.split_at(piece.strip_suffix(is_delimiter).unwrap_or(piece).len());
                let is_punctuation = |c: char| EDGE_PUNCTUATION.contains(c);
                let (head, rest) = piece.split_at(piece.len() - piece.trim_start_matches(is_punctuation).len());
                let (core, tail) = rest.split_at(rest.trim_end_matches(is_punctuation).len());
                let parts =
                    head.split_inclusive(is_punctuation).chain([core]).chain(tail.split_inclusive(is_punctuation));
                let is_token = |part: &&str| includes_emphasis || *part == word || !matches!(*part, "*" | "_");
                tokens.extend(parts.chain([delimiter]).filter(|part| !part.is_empty()).filter(is_token));
            }
        }
        let ranges = tokens.into_iter().filter_map(|token| text.substr_range(token)).map(Into::into).collect();
        Self { text, ranges }
    }

    /// One line for each token, since [`TextMerge`] merges lines. A line starts with a space if its token follows one.
    fn to_lines(&self) -> String {
        let to_line = |index| [if self.is_spaced(index) { " " } else { "" }, self.get_token(index), "\n"];
        (0..self.ranges.len()).flat_map(to_line).collect()
    }

    fn get_token(&self, index: usize) -> &str {
        &self.text[self.ranges[index].clone()]
    }

    fn get_gap_start(&self, index: usize) -> usize {
        index.checked_sub(1).map_or(0, |previous| self.ranges[previous].end)
    }

    /// The text between the token at `index` and the previous one.
    fn get_gap(&self, index: usize) -> &str {
        &self.text[self.get_gap_start(index)..self.ranges[index].start]
    }

    fn is_spaced(&self, index: usize) -> bool {
        self.get_gap(index).contains(char::is_whitespace)
    }
}
