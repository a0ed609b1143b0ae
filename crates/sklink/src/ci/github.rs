//! Workflow commands, which GitHub Actions shows as annotations.

use sklink_drift::Level;

use super::{Annotation, Report, truncate_text};

const MAX_MESSAGE_CHARS: usize = 4000;

pub(super) fn format_workflow_commands(report: &Report) -> String {
    let mut lines = String::new();
    // GitHub shows at most ten annotations per level, so notices about skipped checks go first.
    for notice in &report.notices {
        lines += &format!("::warning title=sklink {}::{}\n", report.command, escape_data(notice));
    }
    for Annotation { check, level, message, location, .. } in &report.annotations {
        let command = if *level == Level::Note { "notice" } else { level.as_str() };
        let (file, title) =
            (escape_property(&location.path), escape_property(&format!("{}: {}", check.id, check.title)));
        let (line, end, message) =
            (location.start_line, location.end_line, escape_data(&truncate_text(message, MAX_MESSAGE_CHARS)));
        lines += &format!("::{command} file={file},line={line},endLine={end},title={title}::{message}\n");
    }
    lines
}

fn escape_data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn escape_property(text: &str) -> String {
    escape_data(text).replace(':', "%3A").replace(',', "%2C")
}
