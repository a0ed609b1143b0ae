//! Words as hashes: lowercase, without punctuation, in any script.

use sklink_syntax::is_unspaced_script;

pub(crate) type Word = u32;

const FNV_OFFSET_BASIS: u32 = 0x811c_9dc5;

/// Maps each ASCII letter or digit to its lowercase form, and every other byte to 0.
const ASCII_LETTERS: [u8; 256] = {
    let (mut table, mut byte) = ([0; 256], 0_u8);
    while byte < 128 {
        table[byte as usize] = if byte.is_ascii_alphanumeric() { byte.to_ascii_lowercase() } else { 0 };
        byte += 1;
    }
    table
};

fn mix_hash(hash: u32, value: u32) -> u32 {
    (hash ^ value).wrapping_mul(0x0100_0193)
}

/// Calls `visit` for every word. In a script without spaces, each character is a word.
pub(crate) fn for_each_word(text: &str, mut visit: impl FnMut(Word)) {
    let (bytes, mut offset, mut word) = (text.as_bytes(), 0, FNV_OFFSET_BASIS);
    loop {
        while let Some(&letter @ 1..) = bytes.get(offset).map(|&byte| &ASCII_LETTERS[usize::from(byte)]) {
            (word, offset) = (mix_hash(word, letter.into()), offset + 1);
        }
        let next = text[offset..].chars().next();
        match next.filter(|c| !c.is_ascii() && c.is_alphanumeric()) {
            Some(c) if !is_unspaced_script(c) => {
                word = c.to_lowercase().fold(word, |word, c| mix_hash(word, c.into()));
                offset += c.len_utf8();
                continue;
            }
            Some(c) if word == FNV_OFFSET_BASIS => (word, offset) = (mix_hash(word, c.into()), offset + c.len_utf8()),
            Some(_) => {}
            None => offset += next.map_or(0, char::len_utf8),
        }
        if word != FNV_OFFSET_BASIS {
            visit(std::mem::replace(&mut word, FNV_OFFSET_BASIS));
        }
        if next.is_none() {
            return;
        }
    }
}

pub(crate) fn hash_words(text: &str) -> Vec<Word> {
    let mut words = Vec::with_capacity(text.len() / 5);
    for_each_word(text, |word| words.push(word));
    words
}

/// Returns one uniformly distributed hash for consecutive words.
pub(crate) fn hash_phrase(words: &[Word]) -> u32 {
    let mix = |hash: u64, &word| (hash.rotate_left(23) ^ u64::from(word)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (words.iter().fold(1, mix) >> 32) as u32
}

/// A sorted set of word or phrase hashes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct WordSet(Vec<u32>);

impl WordSet {
    pub(crate) fn new(mut members: Vec<u32>) -> Self {
        members.sort_unstable();
        members.dedup();
        Self(members)
    }

    pub(crate) fn from_words(text: &str) -> Self {
        Self::new(hash_words(text))
    }

    pub(crate) fn from_bigrams(text: &str) -> Self {
        Self::new(hash_words(text).windows(2).map(hash_phrase).collect())
    }

    pub(crate) fn from_trigrams(words: &[Word]) -> Self {
        Self::new(words.windows(3).map(hash_phrase).collect())
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = u32> + Clone {
        self.0.iter().copied()
    }

    pub(crate) fn contains(&self, member: u32) -> bool {
        self.0.binary_search(&member).is_ok()
    }

    pub(crate) fn subtract_set(&self, other: &Self) -> Self {
        Self(self.iter().filter(|&member| !other.contains(member)).collect())
    }

    pub(crate) fn count_shared(&self, other: &Self) -> usize {
        let (mut left, mut right, mut shared_count) = (0, 0, 0);
        while let (Some(a), Some(b)) = (self.0.get(left), other.0.get(right)) {
            shared_count += usize::from(a == b);
            left += usize::from(a <= b);
            right += usize::from(a >= b);
        }
        shared_count
    }

    /// Returns the Dice coefficient: 0 for disjoint sets, 1 for equal sets.
    pub(crate) fn compute_similarity(&self, other: &Self) -> f32 {
        (2 * self.count_shared(other)) as f32 / (self.len() + other.len()).max(1) as f32
    }

    /// Returns the fraction of this set that is in `other`.
    pub(crate) fn compute_containment(&self, other: &Self) -> f32 {
        self.count_shared(other) as f32 / self.len().max(1) as f32
    }
}

/// Returns the index pairs `(old, new)` whose similarity is at least `min_similarity`, most similar first.
pub(crate) fn list_similar_pairs(
    old: &[(usize, &WordSet)],
    new: &[(usize, &WordSet)],
    min_similarity: f32,
) -> Vec<(usize, usize)> {
    /// A word in more sets than this does not distinguish them.
    const MAX_POSTING_COUNT: usize = 48;
    let mut postings: Vec<_> =
        new.iter().enumerate().flat_map(|(slot, (_, words))| words.iter().map(move |word| (word, slot))).collect();
    postings.sort_unstable();
    let (mut pairs, mut shared_counts, mut slots) = (Vec::new(), vec![0; new.len()], Vec::new());
    for &(old_index, old_words) in old {
        let mut frequent_count = 0;
        for word in old_words.iter() {
            let rest = &postings[postings.partition_point(|posting| posting.0 < word)..];
            let matches = &rest[..rest.partition_point(|posting| posting.0 == word)];
            if matches.len() > MAX_POSTING_COUNT {
                frequent_count += 1;
                continue;
            }
            for &(_, slot) in matches {
                slots.extend((shared_counts[slot] == 0).then_some(slot));
                shared_counts[slot] += 1;
            }
        }
        for slot in slots.drain(..) {
            let (new_index, new_words) = new[slot];
            let max_shared_count = std::mem::take(&mut shared_counts[slot]) + frequent_count;
            if (2 * max_shared_count) as f32 >= min_similarity * (old_words.len() + new_words.len()) as f32 {
                pairs.push((old_words.compute_similarity(new_words), old_index, new_index));
            }
        }
    }
    pairs.retain(|pair| pair.0 >= min_similarity);
    pairs.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then((a.1, a.2).cmp(&(b.1, b.2))));
    pairs.into_iter().map(|(_, old, new)| (old, new)).collect()
}
