//! Splits Markdown into passages: the units that drift detection compares.

mod reader;

use std::ops::Range;

/// What kind of block a passage is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PassageKind {
    /// Not compared by itself; it gives the context of adjacent passages.
    Heading,
    /// A paragraph, a list item, a comment or a line of tags. They compare equal when their words do.
    Prose,
    List,
    Table,
    Row,
    Code,
}

/// A paragraph, list, table or code block, or an item of one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Passage {
    pub kind: PassageKind,
    /// Equal for passages that differ only in wrapping, emphasis and list markers.
    pub hash: u64,
    /// The first line, counted from 1.
    pub start_line: u32,
    /// The last line, included.
    pub end_line: u32,
    span: Range<u32>,
    words: Range<u32>,
    parent: Option<u32>,
    /// The index after this passage's last descendant.
    after: u32,
}

impl Passage {
    /// Its bytes in the file. An item's span starts after the list marker.
    pub fn span(&self) -> Range<usize> {
        self.span.start as usize..self.span.end as usize
    }

    /// The index of the list, item or table that contains it.
    pub fn parent(&self) -> Option<usize> {
        self.parent.map(|index| index as usize)
    }
}

/// The passages of one file in reading order, each container before what it contains.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Passages {
    words: String,
    all: Vec<Passage>,
    has_links: bool,
}

impl Passages {
    pub fn as_slice(&self) -> &[Passage] {
        &self.all
    }

    /// Whether the file contains a link block or a tracked copy's marker.
    pub fn has_links(&self) -> bool {
        self.has_links
    }

    /// The text of the whole file without wrapping, emphasis and list markers.
    pub fn get_all_words(&self) -> &str {
        &self.words
    }

    /// The text of one passage without wrapping, emphasis and list markers.
    pub fn get_words(&self, index: usize) -> &str {
        self.get_words_between(index, index)
    }

    /// The same for the passages from `first` to `last`, both included.
    pub fn get_words_between(&self, first: usize, last: usize) -> &str {
        &self.words[self.all[first].words.start as usize..self.all[last].words.end as usize]
    }

    /// The indices of everything inside a passage, at any depth.
    pub fn get_descendants(&self, index: usize) -> Range<usize> {
        index + 1..self.all[index].after as usize
    }

    /// The items or rows directly inside a passage.
    pub fn iter_children(&self, index: usize) -> impl Iterator<Item = usize> {
        let first = self.get_descendants(index).next();
        std::iter::successors(first, |&child| self.get_next_sibling(child))
    }

    /// The containers around a passage, innermost first.
    pub fn iter_ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.all[index].parent(), |&parent| self.all[parent].parent())
    }

    pub fn get_next_sibling(&self, index: usize) -> Option<usize> {
        let next = self.all[index].after as usize;
        (self.all.get(next)?.parent == self.all[index].parent).then_some(next)
    }

    pub fn get_previous_sibling(&self, index: usize) -> Option<usize> {
        let before = index.checked_sub(1)?;
        let parent = self.all[index].parent;
        std::iter::once(before).chain(self.iter_ancestors(before)).find(|&other| self.all[other].parent == parent)
    }
}

/// Whether a character belongs to a script that puts no spaces between words.
pub fn is_unspaced_script(c: char) -> bool {
    matches!(c,
        '\u{0E00}'..='\u{0EFF}' // Thai, Lao
        | '\u{1000}'..='\u{109F}' // Myanmar
        | '\u{1780}'..='\u{17FF}' // Khmer
        | '\u{3000}'..='\u{30FF}' // CJK punctuation, kana
        | '\u{3400}'..='\u{9FFF}' // ideographs
        | '\u{F900}'..='\u{FAFF}'
        | '\u{FF00}'..='\u{FF9F}' // full-width forms
        | '\u{20000}'..='\u{323AF}')
}
