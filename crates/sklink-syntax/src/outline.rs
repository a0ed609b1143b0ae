//! The result of parsing a Markdown text.

use std::ops::Range;

use crate::tracked_copy::TrackedCopy;
use crate::{Code, Conditions, Edit, Heading, Link, Reference, SyntaxError};

/// The outline of a text. Every list is in source order, and ranges are byte ranges of the text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Markdown {
    /// Everything after the front matter.
    pub body: Range<usize>,
    /// Excludes those in tracked copies.
    pub headings: Vec<Heading>,
    /// The headings in tracked copies. They have anchors, but open no sections.
    pub copied_headings: Vec<Heading>,
    pub directives: Vec<Directive>,
    pub conditions: Conditions,
    pub references: Vec<Reference>,
    pub code: Vec<Code>,
    /// The code blocks that may contain commands, with their fences: those of a shell, and those without a language.
    pub(crate) shell_blocks: Vec<Range<usize>>,
    /// The values of `id` and `name` attributes, in lower case.
    pub html_ids: Vec<String>,
    /// HTML comments that start with `sklink:`, other than the markers of tracked copies.
    pub pragmas: Vec<Range<usize>>,
    pub footnote_uses: Vec<Footnote>,
    pub footnote_definitions: Vec<Footnote>,
    /// The hash of each name of each section, with the index of its heading, sorted.
    pub(crate) section_index: Vec<(u64, usize)>,
    /// Edits that write reference-style links inline and remove their definitions.
    pub(crate) inlining: Vec<Edit>,
    /// The terminator of a code block, comment or raw HTML block that is still open at the end of the text.
    pub(crate) missing_closer: Option<String>,
}

/// A link block, or a tracked copy from its opening marker to its closing one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Directive {
    pub range: Range<usize>,
    pub link: Result<Link, SyntaxError>,
    pub copy: Option<TrackedCopy>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Footnote {
    /// In lower case, since labels are case-insensitive.
    pub label: String,
    /// The `[^label]` of a use, or the whole of a definition.
    pub range: Range<usize>,
}

impl Markdown {
    /// The link block or tracked copy that contains `offset`.
    pub fn find_directive_at(&self, offset: usize) -> Option<&Directive> {
        let next = self.directives.partition_point(|directive| directive.range.end <= offset);
        self.directives.get(next).filter(|directive| directive.range.start <= offset)
    }
}
