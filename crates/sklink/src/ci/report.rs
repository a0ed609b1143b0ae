//! The results of a command, independent of the CI service that reads them.

use std::collections::HashMap;

use sklink_compiler::Diagnostic;
use sklink_drift::Level;
use xxhash_rust::xxh3::xxh3_64;

/// A message attached to a line range of a file.
pub(crate) struct Annotation {
    pub(crate) check: Check,
    pub(crate) level: Level,
    pub(crate) message: String,
    pub(crate) location: Location,
    pub(crate) related: Vec<(Location, String)>,
    /// Identifies the annotation across runs, together with the check and the path. Contains no line number.
    pub(crate) identity: String,
}

/// The rule that produced an annotation.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Check {
    pub(crate) id: String,
    pub(crate) title: String,
    pub(crate) help: String,
}

#[derive(Clone, Debug)]
pub(crate) struct Location {
    pub(crate) path: String,
    pub(crate) start_line: usize,
    pub(crate) end_line: usize,
}

/// One command's results for a CI service.
pub(crate) struct Report {
    pub(crate) command: &'static str,
    pub(crate) annotations: Vec<Annotation>,
    /// Descriptions of the checks that were skipped.
    pub(crate) notices: Vec<String>,
}

impl Report {
    /// Pairs each annotation with a unique fingerprint, because CI services merge equal ones.
    ///
    /// Services store fingerprints, so the encoding is fixed: XXH3-64 of the check ID, the path and the identity, each
    /// as UTF-8 followed by the byte 0xFF; then `:` and the 1-based index among annotations with that hash.
    pub(super) fn assign_fingerprints(&self) -> impl Iterator<Item = (&Annotation, String)> {
        let mut occurrence_counts: HashMap<u64, usize> = HashMap::new();
        self.annotations.iter().map(move |annotation| {
            let Annotation { check, location, identity, .. } = annotation;
            let fields = [&check.id, &location.path, identity];
            let hash = xxh3_64(&Vec::from_iter(fields.into_iter().flat_map(|field| field.bytes().chain([0xff]))));
            let count = occurrence_counts.entry(hash).or_default();
            *count += 1;
            (annotation, format!("{hash:016x}:{count}"))
        })
    }
}

impl Annotation {
    /// Describes an `error` that stopped a command. Unless it is a diagnostic, its location is the project.
    pub(super) fn from_error(error: &anyhow::Error) -> Self {
        if let Some(diagnostic) = error.downcast_ref::<Diagnostic>() {
            return diagnostic.into();
        }
        Self {
            check: Check {
                id: "failure".to_owned(),
                title: "sklink stopped with an error".to_owned(),
                help: "The project was not checked. Fix the error, and run the command again.".to_owned(),
            },
            level: Level::Error,
            message: format!("{error:#}"),
            location: Location { path: ".".to_owned(), start_line: 1, end_line: 1 },
            related: Vec::new(),
            identity: String::new(),
        }
    }
}

impl From<&Diagnostic> for Annotation {
    fn from(diagnostic: &Diagnostic) -> Self {
        let Diagnostic { code, message, related, .. } = diagnostic;
        let location = |source: &sklink_compiler::Location| Location {
            path: source.path.clone(),
            start_line: source.start_line,
            end_line: source.end_line,
        };
        Self {
            check: Check {
                id: code.get_id().to_owned(),
                title: code.get_summary().to_owned(),
                help: code.get_explanation().to_owned(),
            },
            level: if diagnostic.is_error() { Level::Error } else { Level::Warning },
            message: diagnostic.format_with_hints(),
            location: location(&diagnostic.location),
            related: related.iter().map(|other| (location(&other.location), other.message.clone())).collect(),
            identity: message.clone(),
        }
    }
}

/// Truncates `text` to at most `max_chars` characters, including the ellipsis.
pub(crate) fn truncate_text(text: &str, max_chars: usize) -> String {
    match text.char_indices().nth(max_chars - 1).filter(|_| text.chars().count() > max_chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
