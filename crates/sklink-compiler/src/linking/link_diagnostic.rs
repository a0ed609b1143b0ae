//! Linker diagnostics. They identify a link block without offsets, which are computed only for the report.

use crate::parse::locate_range;
use crate::tracker::DependencyTracker;
use crate::{Code, Db, Diagnostic, Document, File, Location, Severity};

/// A link block, identified by its index in an included text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct LinkSite {
    pub file: File,
    pub section: Option<String>,
    pub ordinal: usize,
}

impl LinkSite {
    pub fn get_location(&self, db: &dyn Db) -> Location {
        self.find_location(&DependencyTracker::new(db, None))
    }

    fn find_location(&self, tracker: &DependencyTracker) -> Location {
        let (db, (text, outline)) = (tracker.db, tracker.read_markdown(self.file));
        let start = outline.get_included_range(text, self.section.as_deref(), true).map_or(0, |range| range.start);
        let first = outline.directives.partition_point(|directive| directive.range.start < start);
        match outline.directives.get(first + self.ordinal) {
            Some(directive) => locate_range(db, self.file, directive.range.clone()),
            None => Location::from_path(self.file.path(db)),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LinkDiagnostic {
    pub code: Code,
    pub message: String,
    pub hints: Vec<String>,
    /// The include chain, from the document's own link block to the failing one.
    pub trace: Vec<LinkSite>,
    pub(super) unresolved: Option<Unresolved>,
}

/// An identifier that needs a spelling suggestion. That depends on every name, so it is deferred to the report.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Unresolved {
    Name(String),
    Axis(String),
}

impl LinkDiagnostic {
    pub(super) fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), hints: Vec::new(), trace: Vec::new(), unresolved: None }
    }

    pub(super) fn with_hint(mut self, hint: impl Into<Option<String>>) -> Self {
        self.hints.extend(hint.into());
        self
    }

    pub fn is_error(&self) -> bool {
        self.code.get_severity() == Severity::Error
    }

    /// Converts to a diagnostic of the linked `document`.
    pub fn to_diagnostic(&self, db: &dyn Db, document: Document) -> Diagnostic {
        self.to_file_diagnostic(&DependencyTracker::new(db, None), document.entry(db))
    }

    pub(crate) fn to_file_diagnostic(&self, tracker: &DependencyTracker, file: File) -> Diagnostic {
        let location = self
            .trace
            .first()
            .map_or_else(|| Location::from_path(file.path(tracker.db)), |site| site.find_location(tracker));
        let suggestion = self.unresolved.as_ref().and_then(|unresolved| match unresolved {
            Unresolved::Name(name) => tracker.suggest_name(name),
            Unresolved::Axis(axis) => tracker.suggest_axis(axis),
        });
        let mut diagnostic = Diagnostic::new(self.code, location, &self.message)
            .with_hints(suggestion)
            .with_hints(self.hints.iter().cloned());
        for (index, site) in self.trace.iter().enumerate().skip(1) {
            let is_last = index + 1 == self.trace.len();
            diagnostic = diagnostic.with_related(
                site.find_location(tracker),
                if is_last { "the included text fails here" } else { "through this link" },
            );
        }
        diagnostic
    }
}
