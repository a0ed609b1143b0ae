//! The fragments that links use to refer to headings.

use std::collections::HashMap;

use crate::Markdown;
use crate::name::to_anchor;

/// Assigns anchors to the headings of one page, in order, as GitHub does.
#[derive(Clone, Debug, Default)]
pub struct Slugger {
    /// Each assigned anchor, with the last suffix that was appended to it.
    suffixes: HashMap<String, usize>,
}

impl Slugger {
    /// The anchor of the next heading. A duplicate gets the first numeric suffix that makes it unique.
    pub fn next_anchor(&mut self, rendered_title: &str) -> String {
        let base = to_anchor(rendered_title);
        let mut anchor = base.clone();
        while self.suffixes.contains_key(&anchor) {
            let suffix = self.suffixes.entry(base.clone()).or_default();
            *suffix += 1;
            anchor = format!("{base}-{suffix}");
        }
        self.suffixes.insert(anchor.clone(), 0);
        anchor
    }
}

/// What a fragment refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AnchorTarget {
    /// An index in [`Markdown::headings`].
    Heading(usize),
    /// An HTML element, or a heading in a tracked copy.
    Other,
}

/// The anchors of one page.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AnchorIndex {
    exact: HashMap<String, AnchorTarget>,
    normalized: HashMap<String, AnchorTarget>,
}

impl AnchorIndex {
    pub fn new(outline: &Markdown) -> Self {
        let mut anchors = outline.assign_anchors();
        anchors.extend(outline.html_ids.iter().map(|id| (id.clone(), AnchorTarget::Other)));
        // Other renderers support `{#id}`, or keep a placeholder in the anchor.
        for (index, heading) in outline.headings.iter().enumerate() {
            let id = heading.title.split_once("{#").map(|(_, id)| id.trim_suffix('}').to_owned());
            let with_placeholders = heading.rendered_title.is_some().then(|| to_anchor(&heading.title));
            anchors.extend(id.into_iter().chain(with_placeholders).map(|id| (id, AnchorTarget::Heading(index))));
        }
        let mut index = Self::default();
        for (anchor, target) in anchors {
            index.normalized.entry(normalize_anchor(&anchor)).or_insert(target);
            index.exact.entry(anchor).or_insert(target);
        }
        index
    }

    /// The target of `fragment`. Without an exact match, letter case and punctuation are ignored: renderers differ in
    /// them, and an agent finds the heading either way.
    pub fn resolve_fragment(&self, fragment: &str) -> Option<AnchorTarget> {
        let normalized = || Some(normalize_anchor(fragment)).filter(|anchor| !anchor.is_empty());
        self.exact.get(fragment).or_else(|| self.normalized.get(&normalized()?)).copied()
    }

    /// The index in [`Markdown::headings`] of the target of `fragment`.
    pub fn find_heading(&self, fragment: &str) -> Option<usize> {
        match self.resolve_fragment(fragment)? {
            AnchorTarget::Heading(index) => Some(index),
            AnchorTarget::Other => None,
        }
    }

    /// Every anchor, in no particular order.
    pub fn iter_anchors(&self) -> impl Iterator<Item = &str> {
        self.exact.keys().map(String::as_str)
    }
}

fn normalize_anchor(anchor: &str) -> String {
    to_anchor(anchor).chars().filter(|c| c.is_alphanumeric()).collect()
}

impl Markdown {
    /// [`AnchorIndex::find_heading`], for a single lookup.
    pub fn find_heading_by_anchor(&self, fragment: &str) -> Option<usize> {
        AnchorIndex::new(self).find_heading(fragment)
    }

    /// The anchor of each of `headings`.
    pub fn get_heading_anchors(&self) -> Vec<String> {
        let anchors = self.assign_anchors().into_iter();
        anchors.filter(|(_, target)| *target != AnchorTarget::Other).map(|(anchor, _)| anchor).collect()
    }

    /// The anchor of every heading, in source order. Those in tracked copies count toward the suffixes.
    fn assign_anchors(&self) -> Vec<(String, AnchorTarget)> {
        let own = self.headings.iter().enumerate().map(|(index, heading)| (heading, AnchorTarget::Heading(index)));
        let mut all: Vec<_> = own.chain(self.copied_headings.iter().map(|it| (it, AnchorTarget::Other))).collect();
        all.sort_by_key(|(heading, _)| heading.range.start);
        let mut slugger = Slugger::default();
        all.into_iter().map(|(heading, target)| (slugger.next_anchor(heading.get_rendered_title()), target)).collect()
    }
}
