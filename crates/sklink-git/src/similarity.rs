//! Pairs deleted files with added files by the lines that they share.

use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

/// The minimum share of the smaller file's bytes that must occur in the other file.
const MIN_SIMILARITY: f32 = 0.4;
/// A line that occurs in more deleted files than this is boilerplate.
const MAX_LINE_FREQUENCY: usize = 16;

/// For each added file, the index of the deleted file that it continues. Files are `(path, text)`.
pub fn pair_renames(deleted: &[(&str, &str)], added: &[(&str, &str)]) -> Vec<Option<usize>> {
    let mut files_by_line: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
    let mut sizes = Vec::new();
    for (index, (_, text)) in deleted.iter().enumerate() {
        let lines = hash_lines(text);
        sizes.push(sum_lengths(&lines));
        lines.iter().for_each(|&(hash, _)| files_by_line.entry(hash).or_default().push(index));
    }
    let find_origin = |&(path, text): &(&str, &str)| {
        let lines = hash_lines(text);
        let mut shared_bytes: FxHashMap<usize, usize> = FxHashMap::default();
        for (hash, length) in &lines {
            let files = files_by_line.get(hash).filter(|files| files.len() <= MAX_LINE_FREQUENCY);
            files.into_iter().flatten().for_each(|&index| *shared_bytes.entry(index).or_default() += length);
        }
        let size = sum_lengths(&lines);
        let is_similar =
            |&(index, bytes): &(usize, usize)| bytes as f32 >= MIN_SIMILARITY * sizes[index].min(size) as f32;
        // A tie goes to the longest common path suffix.
        let count_suffix_bytes = |index: usize| {
            path.bytes().rev().zip(deleted[index].0.bytes().rev()).take_while(|(left, right)| left == right).count()
        };
        let candidates = shared_bytes.into_iter().filter(is_similar);
        candidates.max_by_key(|&(index, bytes)| (bytes, count_suffix_bytes(index), index)).map(|(index, _)| index)
    };
    added.iter().map(find_origin).collect()
}

/// The hash and length of each distinct non-empty line.
fn hash_lines(text: &str) -> FxHashSet<(u64, usize)> {
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    lines.map(|line| (xxh3_64(line.as_bytes()), line.len())).collect()
}

fn sum_lengths(lines: &FxHashSet<(u64, usize)>) -> usize {
    lines.iter().map(|(_, length)| length).sum()
}

/// Whether half of the larger text occurs in the other, which is git's default threshold for a rename.
pub(crate) fn is_mostly_equal(old: &str, new: &str) -> bool {
    let (old, new) = (hash_lines(old), hash_lines(new));
    2 * sum_lengths(&(&old & &new)) >= sum_lengths(&old).max(sum_lengths(&new))
}
