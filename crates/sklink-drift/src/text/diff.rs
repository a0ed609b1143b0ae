//! The words that differ between two passages.

use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffTag, capture_diff_slices};
use sklink_syntax::is_unspaced_script;

/// A segment of a word diff. `Same` and `Removed` segments concatenate to the old text, `Same` and `Added` to the new.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum DiffSegment {
    Same(String),
    Removed(String),
    Added(String),
}

/// If both sides have more differing words than this, the whole range is shown as replaced.
pub(crate) const MAX_DIFF_WORDS: usize = 4000;
/// A shorter unchanged range between two changes is merged into them.
const MIN_UNCHANGED_BYTES: usize = 12;

/// Compares two texts whose words are separated by single spaces.
pub fn diff_words(old: &str, new: &str) -> Vec<DiffSegment> {
    let (old, new) = (format!("{old} "), format!("{new} "));
    let (old, new) = (split_words(&old), split_words(&new));
    let (prefix, suffix) = count_common_ends(&old, &new);
    let (old_middle, new_middle) = (&old[prefix..old.len() - suffix], &new[prefix..new.len() - suffix]);

    let mut builder = DiffBuilder::default();
    builder.push_unchanged(old[..prefix].concat());
    if old_middle.len().min(new_middle.len()) > MAX_DIFF_WORDS {
        builder.push_change(old_middle, new_middle);
    } else {
        for operation in capture_diff_slices(Algorithm::Myers, old_middle, new_middle) {
            let (before, after) = (&old_middle[operation.old_range()], &new_middle[operation.new_range()]);
            let length: usize = before.iter().map(|word| word.len()).sum();
            if operation.tag() == DiffTag::Equal && length >= MIN_UNCHANGED_BYTES {
                builder.push_unchanged(before.concat());
            } else {
                builder.push_change(before, after);
            }
        }
    }
    builder.push_unchanged(old[old.len() - suffix..].concat());
    builder.segments
}

/// Returns the lengths of the common prefix and of the common suffix that does not overlap it.
pub(crate) fn count_common_ends<T: PartialEq>(old: &[T], new: &[T]) -> (usize, usize) {
    let prefix = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    (prefix, old[prefix..].iter().rev().zip(new[prefix..].iter().rev()).take_while(|(a, b)| a == b).count())
}

/// Each word includes the space that follows it.
fn split_words(text: &str) -> Vec<&str> {
    text.split_inclusive(|c| c == ' ' || is_unspaced_script(c)).collect()
}

#[derive(Default)]
struct DiffBuilder {
    segments: Vec<DiffSegment>,
    removed: String,
    added: String,
}

impl DiffBuilder {
    fn push_change(&mut self, removed: &[&str], added: &[&str]) {
        self.removed.extend(removed.iter().copied());
        self.added.extend(added.iter().copied());
    }

    fn push_unchanged(&mut self, text: String) {
        let take_text = |text: &mut String| Some(std::mem::take(text)).filter(|text| !text.trim().is_empty());
        self.segments.extend(take_text(&mut self.removed).map(DiffSegment::Removed));
        self.segments.extend(take_text(&mut self.added).map(DiffSegment::Added));
        self.segments.extend((!text.is_empty()).then_some(DiffSegment::Same(text)));
    }
}
