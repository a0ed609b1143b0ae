//! A range of a file as a self-contained text.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::{Edit, Markdown, SectionError, apply_outermost_edits};

/// It stores no offset in its file, so it compares equal when other parts of the file change.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Excerpt {
    /// With LF line endings, reference-style links written inline, and the footnotes that it uses at its end.
    pub text: String,
    pub outline: Markdown,
}

impl Excerpt {
    pub fn new(text: String) -> Self {
        Self { outline: Markdown::parse_body(&text, 0), text }
    }
}

impl Markdown {
    /// The range that an include selects: `section`, or the whole body if it is `None`. The section's heading, or the
    /// document's title, is included only if `heading` is true.
    pub fn get_included_range(
        &self,
        text: &str,
        section: Option<&str>,
        heading: bool,
    ) -> Result<Range<usize>, SectionError> {
        let (own, whole) = match section {
            Some(name) => self.find_section(name).map(|index| (Some(index), self.get_section_range(index)))?,
            None => (self.find_title(text), self.body.clone()),
        };
        Ok(own.filter(|_| !heading).map_or(whole.start, |index| self.headings[index].range.end)..whole.end)
    }

    /// The text at `range`, with the link and footnote definitions that it uses.
    pub fn extract_excerpt(&self, text: &str, range: Range<usize>) -> Excerpt {
        let removed = slice_by_range(&self.footnote_definitions, &range, |note| &note.range);
        let mut result = self.extract_text(text, &range, removed.iter().map(|note| Edit::new(note.range.clone(), "")));
        if let Some(closer) = self.missing_closer.as_ref().filter(|_| range.end == self.body.end) {
            result = format!("{result}\n{closer}");
        }

        let definitions: HashMap<_, _> =
            self.footnote_definitions.iter().rev().map(|note| (&note.label, &note.range)).collect();
        let mut pending_uses: Vec<_> = slice_by_range(&self.footnote_uses, &range, |note| &note.range).iter().collect();
        let (mut next, mut seen) = (0, HashSet::new());
        pending_uses.retain(|used| {
            let at = removed.partition_point(|note| note.range.end <= used.range.start);
            removed.get(at).is_none_or(|note| note.range.start > used.range.start)
        });
        while let Some(used) = pending_uses.get(next) {
            next += 1;
            if let Some(definition) = definitions.get(&used.label).filter(|_| seen.insert(&used.label)) {
                result.extend(["\n\n", &self.extract_text(text, definition, [])]);
                pending_uses.extend(slice_by_range(&self.footnote_uses, definition, |note| &note.range));
            }
        }
        Excerpt::new(result)
    }

    fn extract_text(&self, text: &str, range: &Range<usize>, removals: impl IntoIterator<Item = Edit>) -> String {
        // The text of a tracked copy must keep matching its hash.
        let in_copy = |edit: &&Edit| self.find_directive_at(edit.range.start).is_some();
        let removals: Vec<_> = removals.into_iter().collect();
        let edits = slice_by_range(&self.inlining, range, |edit| &edit.range)
            .iter()
            .chain(&removals)
            .filter(|edit| !in_copy(edit));
        let edited = apply_outermost_edits(text, range.clone(), edits.cloned().collect()).replace("\r\n", "\n");
        let blank_lines = edited[..edited.len() - edited.trim_start().len()].rfind('\n').map_or(0, |at| at + 1);
        edited[blank_lines..].trim_end().to_owned()
    }
}

/// The items, which are in order, that start in `range`.
fn slice_by_range<'a, T>(items: &'a [T], range: &Range<usize>, get_range: impl Fn(&T) -> &Range<usize>) -> &'a [T] {
    let before = |offset| items.partition_point(|item| get_range(item).start < offset);
    &items[before(range.start)..before(range.end)]
}
