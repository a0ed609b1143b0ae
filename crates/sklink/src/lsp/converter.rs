//! Converts diagnostics and drift findings to the protocol's diagnostics.

use std::collections::HashMap;

use lsp_types::{self as lsp, DiagnosticRelatedInformation, DiagnosticSeverity};
use sklink_compiler::{Database, Db, Location, Severity};
use sklink_drift::{Level, PassageLocation};
use sklink_ide::{Problem, get_file_text};

use super::positions::LineIndex;
use super::uris::UriMap;
use crate::output::drift::annotations::create_annotation;

pub(super) struct Converter<'a> {
    uris: &'a UriMap,
    /// `None` if the project could not be opened.
    db: Option<&'a Database>,
    line_indexes: HashMap<String, LineIndex<'a>>,
}

impl<'a> Converter<'a> {
    pub(super) fn new(uris: &'a UriMap, db: Option<&'a Database>) -> Self {
        Self { uris, db, line_indexes: HashMap::new() }
    }

    /// Pairs each converted problem with its path.
    pub(super) fn convert_problems<'b>(
        mut self,
        problems: impl Iterator<Item = Problem<'b>>,
    ) -> impl Iterator<Item = (String, lsp::Diagnostic)> {
        problems.map(move |problem| (problem.get_path().to_owned(), self.convert_problem(problem)))
    }

    pub(super) fn convert_problem(&mut self, problem: Problem) -> lsp::Diagnostic {
        let (range, severity, code, message, related) = match problem {
            Problem::Diagnostic(diagnostic) => {
                let severity = match diagnostic.severity {
                    Severity::Error => DiagnosticSeverity::Error,
                    Severity::Warning => DiagnosticSeverity::Warning,
                };
                let related =
                    diagnostic.related.iter().map(|it| self.convert_related(&it.location, &it.message)).collect();
                (
                    self.convert_range(&diagnostic.location),
                    severity,
                    diagnostic.code.get_id(),
                    diagnostic.format_with_hints(),
                    related,
                )
            }
            Problem::Finding(rule, finding) => {
                let severity = match finding.level {
                    Level::Error => DiagnosticSeverity::Error,
                    Level::Warning => DiagnosticSeverity::Warning,
                    Level::Note => DiagnosticSeverity::Information,
                };
                let related = vec![self.convert_related(&to_location(&finding.source), "the source")];
                let message = create_annotation((rule, finding)).message;
                (self.convert_range(&to_location(&finding.copy)), severity, rule.kind.as_str(), message, related)
            }
        };
        lsp::Diagnostic {
            range,
            severity: Some(severity),
            code: Some(code.to_owned().into()),
            source: Some("sklink".to_owned()),
            message: message.into(),
            related_information: Some(related).filter(|related: &Vec<_>| !related.is_empty()),
            ..lsp::Diagnostic::default()
        }
    }

    fn convert_related(&mut self, location: &Location, message: &str) -> DiagnosticRelatedInformation {
        let location = lsp::Location::new(self.uris.to_uri(&location.path), self.convert_range(location));
        DiagnosticRelatedInformation::new(location, message.to_owned())
    }

    /// A location without a span covers whole lines.
    fn convert_range(&mut self, location: &Location) -> lsp::Range {
        let (Some((start, end)), Some(db)) = (location.span, self.db) else {
            let to_line_start = |line: usize| lsp::Position::new(line as u32, 0);
            return lsp::Range::new(
                to_line_start(location.start_line.saturating_sub(1)),
                to_line_start(location.end_line),
            );
        };
        let build_index = || LineIndex::new(get_file_text(db, db.intern_file(&location.path)));
        self.line_indexes.entry(location.path.clone()).or_insert_with(build_index).to_lsp_range(&(start..end))
    }
}

fn to_location(passage: &PassageLocation) -> Location {
    Location {
        path: passage.path.clone(),
        start_line: passage.start_line as usize,
        end_line: passage.end_line as usize,
        span: Some((passage.span.start, passage.span.end)),
    }
}
