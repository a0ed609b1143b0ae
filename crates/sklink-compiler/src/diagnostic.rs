//! Diagnostics as plain values. The binary renders them.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use sklink_syntax::name::format_name_list;
use sklink_syntax::{Edit, LineIndex};

use crate::{Code, Severity};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Diagnostic {
    // The order of the fields is the order in which diagnostics are shown.
    pub location: Location,
    pub code: Code,
    pub severity: Severity,
    pub message: String,
    /// Secondary locations, such as the include chain that led to the error.
    pub related: Vec<Related>,
    pub hints: Vec<String>,
    /// Candidate fixes, the most likely first.
    pub fixes: Vec<Fix>,
    /// The [keys](crate::Edition::get_key) of the editions that have it. Empty if every edition does.
    pub editions: Vec<String>,
}

/// A change to the file of a diagnostic.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Fix {
    pub title: String,
    /// The fix is unambiguous, so `check --fix` applies it. Other fixes are suggestions.
    pub certain: bool,
    /// The start, the end and the new text of each edit.
    edits: Vec<(usize, usize, String)>,
}

impl Fix {
    pub fn new(title: impl Into<String>, certain: bool, edits: impl IntoIterator<Item = Edit>) -> Self {
        let edits = edits.into_iter().map(|edit| (edit.range.start, edit.range.end, edit.text)).collect();
        Self { title: title.into(), certain, edits }
    }

    /// Their ranges are bytes of the decoded text.
    pub fn edits(&self) -> impl Iterator<Item = Edit> {
        self.edits.iter().map(|(start, end, text)| Edit::new(*start..*end, text))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Location {
    pub path: String,
    /// Line numbers are 1-based, and `end_line` is inclusive.
    pub start_line: usize,
    pub end_line: usize,
    /// The byte range in the decoded text. `None` refers to the whole file.
    pub span: Option<(usize, usize)>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Related {
    pub location: Location,
    pub message: String,
}

impl Location {
    pub fn from_path(path: impl Into<String>) -> Self {
        Self { path: path.into(), start_line: 1, end_line: 1, span: None }
    }

    pub fn new(path: impl Into<String>, lines: &LineIndex, range: Range<usize>) -> Self {
        let (start_line, end_line) = lines.get_line_numbers(&range);
        Self { path: path.into(), start_line, end_line, span: Some((range.start, range.end)) }
    }
}

impl Diagnostic {
    pub fn new(code: Code, location: Location, message: impl Into<String>) -> Self {
        Self {
            location,
            code,
            severity: code.get_severity(),
            message: message.into(),
            related: Vec::new(),
            hints: Vec::new(),
            fixes: Vec::new(),
            editions: Vec::new(),
        }
    }

    pub fn with_hint(self, hint: impl Into<String>) -> Self {
        self.with_hints([hint.into()])
    }

    pub fn with_hints(mut self, hints: impl IntoIterator<Item = String>) -> Self {
        self.hints.extend(hints);
        self
    }

    pub fn with_related(mut self, location: Location, message: impl Into<String>) -> Self {
        self.related.push(Related { location, message: message.into() });
        self
    }

    pub fn with_fixes(mut self, fixes: impl IntoIterator<Item = Fix>) -> Self {
        self.fixes.extend(fixes);
        self
    }

    /// Limits it to the editions with `keys`, and names them in the message.
    pub fn name_editions(mut self, keys: Vec<String>) -> Self {
        let hosts: Vec<_> =
            keys.iter().filter_map(|key| key.strip_prefix('@')).filter(|host| !host.is_empty()).collect();
        let targets: Vec<_> = keys.iter().map(String::as_str).filter(|key| !key.starts_with('@')).collect();
        let (noun, names) = if targets.is_empty() { ("host", hosts) } else { ("target", targets) };
        self.message += &match names.len() {
            0 => " (without a target)".to_owned(),
            1 => format!(" ({noun} {})", format_name_list(names)),
            _ => format!(" ({noun}s {})", format_name_list(names)),
        };
        Self { editions: keys, ..self }
    }

    pub fn applies_to(&self, edition_key: &str) -> bool {
        self.editions.is_empty() || self.editions.iter().any(|key| key == edition_key)
    }

    /// Whether it prevents the edition with `edition_key` from being emitted, though others may be.
    pub fn breaks_edition(&self, edition_key: &str) -> bool {
        self.code.get_severity() == Severity::Error && self.editions.iter().any(|key| key == edition_key)
    }

    /// The message, and then each hint on a line of its own.
    pub fn format_with_hints(&self) -> String {
        self.hints.iter().fold(self.message.clone(), |text, hint| format!("{text}\nhint: {hint}"))
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl std::fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}:{}: {} {}", self.location.path, self.location.start_line, self.code.get_id(), self.message)?;
        self.hints.iter().try_for_each(|hint| write!(f, " ({hint})"))
    }
}

impl std::error::Error for Diagnostic {}
