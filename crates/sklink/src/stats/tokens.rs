//! Counting tokens.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

pub(crate) const TOKENIZER: &str = "o200k_base";

/// Longer text without whitespace is split, which may add a token but keeps the time linear.
const MAX_CHUNK_BYTES: usize = 16 << 10;

thread_local! {
    /// Most words repeat, and a lookup is much faster than tokenizing.
    static TOKEN_COUNT_CACHE: RefCell<FxHashMap<Box<str>, usize>> = RefCell::default();
}

/// Starts to load the tokenizer's tables while the caller reads the project.
pub(crate) fn preload_tokenizer() {
    std::thread::spawn(tiktoken_rs::o200k_base_singleton);
}

/// Returns the same count for LF and CRLF line endings.
pub(crate) fn count_tokens(text: &str) -> usize {
    TOKEN_COUNT_CACHE.with_borrow_mut(|cache| {
        let count = |chunk: &str| {
            cache.get(chunk).copied().unwrap_or_else(|| {
                let tokens = tiktoken_rs::o200k_base_singleton().count_ordinary(&chunk.replace("\r\n", "\n"));
                cache.insert(chunk.into(), tokens);
                tokens
            })
        };
        split_chunks(text).map(count).sum()
    })
}

/// Splits `text` at guaranteed token boundaries: after a word, and at the start of a non-blank line.
fn split_chunks(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (bytes, max_length) = (text.as_bytes(), text.floor_char_boundary(MAX_CHUNK_BYTES));
        let is_boundary = |&offset: &usize| match (bytes[offset - 1], bytes[offset]) {
            (b'\n', next) => next != b'/' && !text[offset..].trim_start_matches(' ').starts_with(char::is_whitespace),
            (last, next) if last.is_ascii_alphanumeric() => {
                next.is_ascii() && !next.is_ascii_alphanumeric() && next != b'\''
            }
            (_, next) => next == b' ' && !text[..offset].ends_with(char::is_whitespace),
        };
        let chunk;
        (chunk, text) = text.split_at((1..max_length).find(is_boundary).unwrap_or(max_length));
        (!chunk.is_empty()).then_some(chunk)
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn chunked_count_equals_tokenizer_count() {
        let parts = [
            " ", "  ", "\n", "\n\n", "\t", "/", "word", "Word", "'s", "12345", ".", "--", "한글", "漢字", "\u{a0}",
            "é", "🙂",
        ];
        let mut rng = fastrand::Rng::with_seed(6);
        for _ in 0..3000 {
            let text: String = (0..rng.usize(0..30)).map(|_| parts[rng.usize(..parts.len())]).collect();
            let expected = tiktoken_rs::o200k_base_singleton().count_ordinary(&text);
            assert_eq!(
                [super::count_tokens(&text), super::count_tokens(&text.replace('\n', "\r\n"))],
                [expected; 2],
                "{text:?}"
            );
        }
    }
}
