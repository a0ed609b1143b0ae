//! The state of one Markdown output file while it is expanded.

use rustc_hash::{FxHashMap, FxHashSet};
use sklink_syntax::{Heading, Slugger};

use super::link_diagnostic::{LinkDiagnostic, LinkSite};
use crate::{Document, File, Page, paths};

#[derive(Default)]
pub(super) struct OutputPage {
    pub(super) path: String,
    /// The page is reachable only from a menu.
    pub(super) is_deferred: bool,
    /// The file, section and display name of each text being expanded, outermost first.
    pub(super) stack: Vec<(File, Option<String>, String)>,
    /// The text being expanded belongs to a tracked copy.
    pub(super) is_in_tracked_copy: bool,
    pub(super) labels: FxHashSet<String>,
    /// The label that each included footnote has in this page.
    pub(super) footnotes: FxHashMap<(File, String), String>,
    /// The source file of the heading at each anchor.
    pub(super) anchors: FxHashMap<String, File>,
    pub(super) last_anchor: Option<String>,
    pub(super) pending_links: Vec<PendingLink>,
    slugger: Slugger,
}

/// A link in included text to a heading outside that text. It resolves only if the page gets the heading otherwise.
pub(super) struct PendingLink {
    pub(super) file: File,
    pub(super) anchor: String,
    pub(super) trace: Vec<LinkSite>,
    /// Reported if it does not resolve.
    pub(super) diagnostic: LinkDiagnostic,
}

/// An output page that was compiled from the whole of `file`.
pub(super) struct RenumberedPage {
    pub(super) file: File,
    /// The output anchor of each heading of `file`.
    pub(super) anchors: Vec<String>,
}

impl OutputPage {
    pub(super) fn new(path: &str, is_deferred: bool) -> Self {
        Self { path: path.to_owned(), is_deferred, ..Self::default() }
    }

    pub(super) fn get_directory(&self) -> &str {
        paths::get_parent(&self.path)
    }

    /// Appends a `heading` of `file` and returns its anchor. Headings must be added in output order.
    pub(super) fn add_heading(&mut self, file: File, heading: &Heading) -> String {
        self.add_title(file, heading.get_rendered_title())
    }

    pub(super) fn add_title(&mut self, file: File, title: &str) -> String {
        let anchor = self.slugger.next_anchor(title);
        self.anchors.insert(anchor.clone(), file);
        self.last_anchor.insert(anchor).clone()
    }
}

/// The source of a text.
pub(super) struct Origin<'a> {
    pub(super) owner: Option<Document>,
    pub(super) page: Page<'a>,
    pub(super) section: Option<String>,
}
