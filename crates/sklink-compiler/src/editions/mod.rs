//! One edition of a skill: its linked files, adapted to a target.
//!
//! Linking is memoized and shared between editions. Adaptation is a scan of the result, which a build repeats instead
//! of keeping one copy of each text per target.

mod adaptation;
mod fields;
mod host_paths;
mod page;
mod replacement;

use std::borrow::Cow;

use sklink_syntax::FrontMatter;

use self::adaptation::adapt_files;
pub(crate) use self::adaptation::{Adaptation, get_page_text};
pub use self::page::PageRenderer;
use crate::tracker::DependencyTracker;
use crate::{BuildTarget, Content, Db, Document, Edition, Linked, Request};
use crate::{get_selected_edition, link_edition, link_request};

/// The files of one edition of a skill.
pub struct Rendered<'db> {
    pub linked: &'db Linked,
    pub(crate) adaptation: Adaptation,
}

impl<'db> Rendered<'db> {
    pub(crate) fn new(tracker: &DependencyTracker<'db>, skill: Document, edition: Edition) -> Self {
        let linked = link_edition(tracker.db, skill, edition);
        Self { linked, adaptation: adapt_files(tracker, skill, edition, linked) }
    }

    /// Returns each file with its path in the skill, sorted by path.
    pub fn list_files(&self) -> Vec<(&str, &Content)> {
        let changed = &self.adaptation.changed_files;
        let unchanged = self.linked.files.iter().filter(|(path, _)| !changed.contains_key(*path));
        let mut files: Vec<_> = unchanged.chain(changed).map(|(path, content)| (path.as_str(), content)).collect();
        files.sort_by_key(|(path, _)| *path);
        files
    }

    pub(crate) fn get_entry_text(&self, db: &'db dyn Db) -> &str {
        let content = self.adaptation.changed_files.get(Linked::ENTRY).or(self.linked.files.get(Linked::ENTRY));
        content.and_then(|content| get_page_text(db, content)).unwrap_or_default()
    }

    pub fn parse_front_matter(&self, db: &'db dyn Db, skill: Document) -> Option<Cow<'db, FrontMatter>> {
        adaptation::parse_entry_front_matter(db, skill, self.get_entry_text(db))
    }
}

/// Returns the files of `skill` in `edition`. They are incomplete if the skill is broken for it.
pub fn render_skill(db: &dyn Db, skill: Document, edition: Edition) -> Rendered<'_> {
    Rendered::new(&DependencyTracker::new(db, Some(skill)), skill, edition)
}

/// Links `skill` for the selected edition, with no intent and no pins.
pub fn link_selected(db: &dyn Db, skill: Document) -> &Linked {
    match get_selected_edition(db) {
        Edition::Target(target) => link_and_adapt(db, skill, target),
        edition => link_edition(db, skill, edition),
    }
}

/// Links `skill` for the selected edition and one request. The result is not memoized.
pub fn link_selected_request(db: &dyn Db, skill: Document, request: Request) -> Linked {
    let edition = get_selected_edition(db);
    apply_adaptation(db, skill, edition, link_request(db, skill, edition, request))
}

#[salsa::tracked]
fn link_and_adapt(db: &dyn Db, skill: Document, target: BuildTarget) -> Linked {
    let edition = Edition::Target(target);
    apply_adaptation(db, skill, edition, link_edition(db, skill, edition).clone())
}

fn apply_adaptation(db: &dyn Db, skill: Document, edition: Edition, mut linked: Linked) -> Linked {
    let adaptation = adapt_files(&DependencyTracker::new(db, Some(skill)), skill, edition, &linked);
    linked.files.extend(adaptation.changed_files);
    linked
}
