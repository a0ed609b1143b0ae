//! The token index of one file: its words by line, and a filter that rejects absent tokens without a scan.

use std::ops::Range;

use sklink_syntax::mention::find_occurrences;

use crate::text::filter::BloomFilter;
use crate::text::words::{Word, for_each_word, hash_phrase, hash_words};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct TokenIndex {
    words: Vec<Word>,
    /// The byte offset and the word index at which each line starts, followed by those of the end of the text.
    line_starts: Vec<(u32, u32)>,
    /// Contains each word and each bigram.
    filter: BloomFilter,
}

impl TokenIndex {
    pub(crate) fn new(text: &str) -> Self {
        let (mut words, mut line_starts, mut offset) = (Vec::with_capacity(text.len() / 6), Vec::new(), 0);
        for line in text.split_inclusive('\n') {
            line_starts.push((offset, words.len() as u32));
            for_each_word(line, |word| words.push(word));
            offset += line.len() as u32;
        }
        line_starts.push((offset, words.len() as u32));
        let mut filter = BloomFilter::with_capacity(2 * words.len());
        words.iter().copied().chain(words.windows(2).map(hash_phrase)).for_each(|key| filter.insert_key(key));
        words.shrink_to_fit();
        Self { words, line_starts, filter }
    }

    pub(crate) fn words(&self) -> &[Word] {
        &self.words
    }

    /// Returns false only if the file lacks the phrase for which [`list_filter_keys`] returned `keys`.
    pub(crate) fn may_contain(&self, keys: &[u32]) -> bool {
        keys.iter().all(|&key| self.filter.may_contain(key))
    }

    /// Returns the byte ranges of `token` in `text`, which must be the indexed text.
    pub(crate) fn find_token(&self, text: &str, token: &Token) -> Vec<Range<usize>> {
        if self.may_contain(&token.filter_keys) { find_occurrences(text, &token.text).collect() } else { Vec::new() }
    }

    /// Returns the 0-based line that contains the byte at `offset`.
    pub(crate) fn find_line_by_offset(&self, offset: usize) -> usize {
        let starts = &self.line_starts[..self.line_starts.len() - 1];
        starts.partition_point(|start| start.0 as usize <= offset).saturating_sub(1)
    }

    pub(crate) fn find_line_by_word(&self, word_index: usize) -> usize {
        self.line_starts.partition_point(|start| start.1 as usize <= word_index) - 1
    }

    /// Returns the words of the 0-based `lines`, clamped to the file.
    pub(crate) fn get_line_words(&self, lines: Range<usize>) -> &[Word] {
        let get_start = |line: usize| self.line_starts[line.min(self.line_starts.len() - 1)].1 as usize;
        &self.words[get_start(lines.start)..get_start(lines.end)]
    }

    pub(crate) fn get_line_offset(&self, line: usize) -> usize {
        self.line_starts[line].0 as usize
    }
}

/// A name, flag, path or value to look up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Token {
    pub(crate) text: String,
    pub(crate) filter_keys: Vec<u32>,
}

impl Token {
    pub(crate) fn new(text: &str) -> Self {
        Self { text: text.to_owned(), filter_keys: list_filter_keys(&hash_words(text)) }
    }
}

pub(crate) fn list_filter_keys(words: &[Word]) -> Vec<u32> {
    if words.len() == 1 { words.to_vec() } else { words.windows(2).map(hash_phrase).collect() }
}

/// Removes the quote markers and the list marker from the start of a trimmed line.
pub(crate) fn strip_line_marker(line: &str) -> &str {
    let line = line.trim_start_matches(['>', ' ']);
    let after_digits = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let markers: &[char] = if after_digits.len() < line.len() { &['.', ')'] } else { &['-', '*', '+'] };
    after_digits.strip_prefix(markers).filter(|rest| rest.starts_with(' ')).map_or(line, str::trim_start)
}
