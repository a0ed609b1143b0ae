//! Turns text into terms: stems for spaced scripts, character pairs for the others.

use std::borrow::Cow;
use std::cell::RefCell;

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::char::is_combining_mark;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfkc_quick};
use xxhash_rust::xxh3::xxh3_64;

use super::stop_words;

/// Stemming costs ten times a lookup, so each thread memoizes it in a direct-mapped table of this size.
const STEM_TABLE_SIZE: usize = 1 << 14;

/// The hash of a word, and the hash of its stem unless it is a stop word.
type StemEntry = (u64, Option<u64>);

thread_local! {
    static STEMS: RefCell<Box<[StemEntry]>> = RefCell::new(vec![(0, None); STEM_TABLE_SIZE].into());
}

/// A family of writing systems. Texts are compared with others of their own family.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Script {
    Alphabetic,
    Korean,
    Unspaced,
}

impl Script {
    pub(super) const COUNT: usize = 3;

    /// The dominant script of `text`. A syllable block or ideograph is weighted as several letters.
    pub(super) fn from_text(text: &str) -> Self {
        let mut weights = [0; Self::COUNT];
        for script in text.chars().filter_map(CharClass::from_char).map(CharClass::to_script) {
            weights[script as usize] += if script == Self::Alphabetic { 1 } else { 6 };
        }
        [Self::Unspaced, Self::Korean, Self::Alphabetic]
            .into_iter()
            .max_by_key(|&script| weights[script as usize])
            .unwrap_or(Self::Alphabetic)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum CharClass {
    Letter,
    Hangul,
    Han,
    Hiragana,
    /// Katakana, Thai, Lao, Burmese and Khmer: one character alone means nothing.
    Phonetic,
}

impl CharClass {
    fn from_char(c: char) -> Option<Self> {
        match c {
            '\0'..='\x7f' => c.is_ascii_alphanumeric().then_some(Self::Letter),
            '가'..='힣' => Some(Self::Hangul),
            '々' | '\u{3400}'..='\u{4dbf}' | '\u{4e00}'..='\u{9fff}' | '\u{20000}'..='\u{323af}' => Some(Self::Han),
            'ぁ'..='ゖ' => Some(Self::Hiragana),
            'ァ'..='ヺ' | 'ー' | '\u{e01}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' => {
                Some(Self::Phonetic)
            }
            '\u{fe00}'..='\u{fe0f}' => None,
            _ => (c.is_alphanumeric() || is_combining_mark(c)).then_some(Self::Letter),
        }
    }

    fn to_script(self) -> Script {
        match self {
            Self::Letter => Script::Alphabetic,
            Self::Hangul => Script::Korean,
            Self::Han | Self::Hiragana | Self::Phonetic => Script::Unspaced,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    /// Two words in a row, in either order.
    Phrase,
    /// A piece that may or may not be a word: one ideograph of several, or two hiragana.
    Fragment,
    /// The first syllable of a Korean word, which is all that 웃는 and 웃음 share.
    Initial,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Term {
    pub(super) hash: u64,
    pub(super) kind: Kind,
    pub(super) script: Script,
}

/// Calls `on_term` with each term of `text`, in order.
pub(super) fn for_each_term(text: &str, on_term: impl FnMut(Term)) {
    let text: Cow<str> = if text.is_ascii() || is_nfkc_quick(text.chars()) == IsNormalized::Yes {
        text.into()
    } else {
        text.nfkc().collect()
    };
    STEMS.with_borrow_mut(|stems| {
        let mut tokenizer = Tokenizer { on_term, stems, previous: None, script: Script::Alphabetic };
        let (mut start, mut current) = (0, None);
        for (offset, c) in text.char_indices().chain([(text.len(), ' ')]) {
            let class = CharClass::from_char(c);
            // `C++` and `C#` are not `C`.
            let names_language =
                matches!(c, '+' | '#') && matches!(&text[start..offset], "c" | "C" | "c+" | "C+" | "f" | "F");
            if class != current && !names_language {
                if let Some(class) = current {
                    tokenizer.tokenize_run(class, &text[start..offset]);
                }
                (start, current) = (offset, class);
            }
            if is_phrase_delimiter(c) {
                tokenizer.previous = None;
            }
        }
    });
}

fn is_phrase_delimiter(c: char) -> bool {
    matches!(c, ',' | ';' | ':' | '!' | '?' | '(' | ')' | '|' | '、' | '。')
}

struct Tokenizer<'a, F> {
    on_term: F,
    stems: &'a mut [StemEntry],
    previous: Option<u64>,
    script: Script,
}

impl<F: FnMut(Term)> Tokenizer<'_, F> {
    fn tokenize_run(&mut self, class: CharClass, run: &str) {
        self.script = class.to_script();
        match class {
            CharClass::Letter => self.hash_stem(run).into_iter().for_each(|stem| self.emit_word(stem)),
            CharClass::Hangul => self.tokenize_korean(run),
            CharClass::Han => {
                for piece in run.split(stop_words::CHINESE).filter(|piece| !piece.is_empty()) {
                    self.emit_bigrams(piece);
                    if piece.chars().nth(1).is_some() {
                        piece.split_inclusive(|_| true).for_each(|ideograph| self.emit_fragment(hash_text(ideograph)));
                    }
                }
            }
            // Hiragana is mostly grammar, so it is weak evidence.
            CharClass::Hiragana => iter_bigrams(run)
                .filter(|pair| !stop_words::is_stop_word(pair))
                .for_each(|pair| self.emit_fragment(hash_text(pair))),
            CharClass::Phonetic => self.emit_bigrams(run),
        }
    }

    fn tokenize_korean(&mut self, run: &str) {
        let stem = stop_words::strip_korean_ending(run);
        if stop_words::is_stop_word(run) || (stem.chars().count() > 1 && stop_words::is_stop_word(stem)) {
            return;
        }
        self.emit_bigrams(stem);
        if let Some(initial) = stem.chars().next() {
            (self.on_term)(Term { hash: initial.into(), kind: Kind::Initial, script: self.script });
        }
        // The last syllable may be no particle after all: 사과 is an apple, 준과 is "with Jun".
        if stem.chars().count() == 1 && run.chars().count() == 2 {
            self.emit_word(hash_text(run));
        }
    }

    fn emit_bigrams(&mut self, run: &str) {
        if run.chars().nth(1).is_none() {
            self.emit_word(hash_text(run));
        }
        iter_bigrams(run).for_each(|pair| self.emit_word(hash_text(pair)));
    }

    /// The hash of a word's stem, or nothing for a stop word.
    fn hash_stem(&mut self, word: &str) -> Option<u64> {
        let word_hash = hash_text(word);
        let entry = &mut self.stems[word_hash as usize % STEM_TABLE_SIZE];
        if entry.0 != word_hash {
            let is_accent = |c: &char| ('\u{300}'..='\u{36f}').contains(c);
            let plain: String = word.to_lowercase().nfd().filter(|c| !is_accent(c)).collect();
            let stem_hash = (!plain.is_empty() && !stop_words::is_stop_word(&plain))
                .then(|| hash_text(&Stemmer::create(Algorithm::English).stem(&plain)));
            *entry = (word_hash, stem_hash);
        }
        entry.1
    }

    fn emit_word(&mut self, hash: u64) {
        (self.on_term)(Term { hash, kind: Kind::Word, script: self.script });
        if let Some(previous) = self.previous.replace(hash) {
            let hash = previous.wrapping_add(hash);
            (self.on_term)(Term { hash, kind: Kind::Phrase, script: self.script });
        }
    }

    fn emit_fragment(&mut self, hash: u64) {
        (self.on_term)(Term { hash, kind: Kind::Fragment, script: self.script });
    }
}

/// Every two characters in a row.
fn iter_bigrams(run: &str) -> impl Iterator<Item = &str> {
    let starts = run.char_indices().map(|(offset, _)| offset);
    let ends = run.char_indices().skip(1).map(|(offset, c)| offset + c.len_utf8());
    starts.zip(ends).map(|(start, end)| &run[start..end])
}

fn hash_text(text: &str) -> u64 {
    xxh3_64(text.as_bytes())
}
