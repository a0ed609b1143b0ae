//! Renders diagnostics with their source lines through codespan-reporting.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};

use anstyle::{AnsiColor, Reset, Style};
use camino::Utf8Path;
use codespan_reporting::diagnostic::{self as drawn, Label, LabelStyle, Severity};
use codespan_reporting::files::SimpleFiles;
use codespan_reporting::term::{self, WriteStyle};
use sklink_compiler::{Code, Diagnostic, Location};

/// A longer source line is omitted, because it would obscure the message.
const MAX_LINE_BYTES: usize = 2000;

/// One repeated warning, such as for a prefix on every name, must not obscure the others.
const MAX_WARNINGS_PER_CODE: usize = 20;

/// Like [`render_diagnostics`], but limited to `MAX_WARNINGS_PER_CODE`. Omitted warnings are counted.
pub(crate) fn render_limited_diagnostics(root: &Utf8Path, diagnostics: &[Diagnostic]) -> String {
    let mut counts = BTreeMap::<Code, usize>::new();
    let is_shown = |diagnostic: &&Diagnostic| {
        let count = counts.entry(diagnostic.code).or_default();
        *count += usize::from(!diagnostic.is_error());
        *count <= MAX_WARNINGS_PER_CODE
    };
    let mut text = render_diagnostics(root, diagnostics.iter().filter(is_shown));
    for (code, count) in counts.into_iter().filter(|(_, count)| *count > MAX_WARNINGS_PER_CODE) {
        let (id, more) = (code.get_id(), count - MAX_WARNINGS_PER_CODE);
        text += &format!("{more} more of {id}: {}. `sklink check --all` shows them.\n", code.get_summary());
    }
    text
}

/// The result contains ANSI styles.
pub(crate) fn render_diagnostics<'a>(
    root: &'a Utf8Path,
    diagnostics: impl IntoIterator<Item = &'a Diagnostic>,
) -> String {
    let mut sources = SourceCache { root, files: SimpleFiles::new(), ids: HashMap::new() };
    let (mut writer, config) = (AnsiWriter(Vec::new()), term::Config::default());
    for diagnostic in diagnostics {
        let severity = if diagnostic.is_error() { Severity::Error } else { Severity::Warning };
        let mut rendered = drawn::Diagnostic::new(severity)
            .with_code(diagnostic.code.get_id())
            .with_message(sanitize_text(&diagnostic.message));
        let related =
            diagnostic.related.iter().map(|other| (LabelStyle::Secondary, &other.location, other.message.as_str()));
        for (style, location, message) in [(LabelStyle::Primary, &diagnostic.location, "")].into_iter().chain(related) {
            match sources.create_label(style, location) {
                Some(label) => rendered.labels.push(label.with_message(sanitize_text(message))),
                None if location.path == "." || message.is_empty() && diagnostic.message.contains(&location.path) => {}
                None => {
                    let line = location.span.map(|_| format!(":{}", location.start_line)).unwrap_or_default();
                    let prefix = if message.is_empty() { "in" } else { &format!("{message}:") };
                    rendered.notes.push(sanitize_text(&format!("{prefix} {}{line}", location.path)).into_owned());
                }
            }
        }
        rendered.notes.extend(diagnostic.hints.iter().map(|hint| format!("hint: {}", sanitize_text(hint))));
        if term::emit_to_write_style(&mut writer, &config, &sources.files, &rendered).is_err() {
            writer.0.extend(format!("{}\n", sanitize_text(&diagnostic.to_string())).bytes());
        }
    }
    String::from_utf8_lossy(&writer.0).into_owned()
}

/// Replaces control characters in `text` with spaces, preserving byte offsets.
pub(crate) fn sanitize_text(text: &str) -> Cow<'_, str> {
    let commands = |c: char| c.is_control() && !matches!(c, '\n' | '\t');
    if !text.contains(commands) {
        return text.into();
    }
    let blanked = |c: char| if commands(c) { " ".repeat(c.len_utf8()) } else { c.to_string() };
    text.chars().map(blanked).collect::<String>().into()
}

struct SourceCache<'a> {
    root: &'a Utf8Path,
    files: SimpleFiles<String, String>,
    ids: HashMap<&'a str, Option<usize>>,
}

impl<'a> SourceCache<'a> {
    fn create_label(&mut self, style: LabelStyle, location: &'a Location) -> Option<Label<usize>> {
        let (start, end) = location.span?;
        let id = (*self.ids.entry(&location.path).or_insert_with(|| {
            let text = sklink_syntax::decode_text(&std::fs::read(self.root.join(&location.path)).ok()?).text;
            Some(self.files.add(sanitize_text(&location.path).into_owned(), sanitize_text(&text).into_owned()))
        }))?;
        // The file may have changed since it was checked.
        let text = self.files.get(id).ok()?.source();
        let end = start + text.get(start..end)?.trim_end().len();
        let lines =
            text[..start].rfind('\n').map_or(0, |at| at + 1)..text[end..].find('\n').map_or(text.len(), |at| end + at);
        text[lines].lines().all(|line| line.len() <= MAX_LINE_BYTES).then(|| Label::new(style, id, start..end))
    }
}

struct AnsiWriter(Vec<u8>);

impl AnsiWriter {
    fn set_style(&mut self, style: Style) -> io::Result<()> {
        write!(self.0, "{Reset}{style}")
    }
}

fn get_severity_style(severity: Severity) -> Style {
    if severity == Severity::Warning { AnsiColor::Yellow } else { AnsiColor::Red }.on_default()
}

const BORDER_STYLE: Style = AnsiColor::Blue.on_default();

impl Write for AnsiWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl WriteStyle for AnsiWriter {
    fn set_header(&mut self, severity: Severity) -> io::Result<()> {
        self.set_style(get_severity_style(severity).bold())
    }

    fn set_header_message(&mut self) -> io::Result<()> {
        self.set_style(Style::new().bold())
    }

    fn set_line_number(&mut self) -> io::Result<()> {
        self.set_style(BORDER_STYLE)
    }

    fn set_note_bullet(&mut self) -> io::Result<()> {
        self.set_style(BORDER_STYLE)
    }

    fn set_source_border(&mut self) -> io::Result<()> {
        self.set_style(BORDER_STYLE)
    }

    fn set_label(&mut self, severity: Severity, style: LabelStyle) -> io::Result<()> {
        self.set_style(if style == LabelStyle::Primary { get_severity_style(severity) } else { BORDER_STYLE })
    }

    fn reset(&mut self) -> io::Result<()> {
        self.set_style(Style::new())
    }
}
