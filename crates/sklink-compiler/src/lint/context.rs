//! The state that the lints of one document share.

use std::ops::Range;

use super::settings::{Level, Lints};
use crate::tracker::DependencyTracker;
use crate::{CheckResult, Code, Db, Diagnostic, Document, File, Host, Location, locate_range};

/// The maximum number of dead references per document that get a suggestion. Each suggestion scans every name.
const MAX_SUGGESTIONS: usize = 50;

pub(super) struct Lint<'a> {
    pub(super) db: &'a dyn Db,
    /// Every read of another document or of the project goes through it.
    pub(super) tracker: &'a DependencyTracker<'a>,
    pub(super) document: Document,
    pub(super) lints: &'a Lints,
    pub(super) checked: &'a mut CheckResult,
    pub(super) suggestion_count: usize,
}

impl Lint<'_> {
    pub(super) fn is_enabled(&self, code: Code) -> bool {
        self.lints.get_level(code) != Level::Off
    }

    /// Whether `host` loads the document. A selected host also loads the skills of plugins that are not built.
    pub(super) fn is_checked_for(&self, host: Host) -> bool {
        let is_plugin_skill = self.document.is_host_only(self.db) && self.document.plugin(self.db).is_some();
        self.tracker.is_loaded_by(host, self.document) || is_plugin_skill && self.tracker.get_hosts().contains(&host)
    }

    pub(super) fn try_reserve_suggestion(&mut self) -> bool {
        self.suggestion_count += 1;
        self.suggestion_count <= MAX_SUGGESTIONS
    }

    pub(super) fn create_diagnostic(
        &self,
        code: Code,
        file: File,
        range: Range<usize>,
        message: impl Into<String>,
    ) -> Diagnostic {
        Diagnostic::new(code, locate_range(self.db, file, range), message)
    }

    pub(super) fn create_key_diagnostic(&self, code: Code, key: &str, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(code, locate_key(self.db, self.document, key), message)
    }

    pub(super) fn report_diagnostic(&mut self, diagnostic: Diagnostic) {
        self.checked.diagnostics.push(diagnostic);
    }
}

/// The location of `key` in a document's front matter, or of the opening line if `key` is absent.
pub fn locate_key(db: &dyn Db, document: Document, key: &str) -> Location {
    let file = document.entry(db);
    crate::parse_front_matter(db, file)
        .map_or(Location::from_path(file.path(db)), |front| locate_range(db, file, front.get_key_range(key)))
}
