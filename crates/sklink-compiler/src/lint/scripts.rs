//! Scripts and configuration files that do not work as they are saved.

use super::context::Lint;
use crate::{Code, File, ReadError, Resource, Text, paths, read_text};

const SHELL_EXTENSIONS: [&str; 4] = ["sh", "bash", "zsh", "ksh"];
const OTHER_EXTENSIONS: [&str; 18] = [
    "py", "js", "mjs", "cjs", "ts", "rb", "pl", "php", "lua", "ps1", "bat", "cmd", "fish", "sql", "json", "yaml",
    "yml", "toml",
];

impl Lint<'_> {
    pub(super) fn check_scripts(&mut self) {
        for resource in self.document.resources(self.db).iter().filter(|resource| is_checked_script(resource)) {
            let file = self.db.intern_file(&resource.path);
            match read_text(self.db, file) {
                Ok(decoded) => {
                    let is_run_directly = get_extension(resource).is_none_or(|it| SHELL_EXTENSIONS.contains(&it));
                    self.check_conflict_markers(file, false);
                    self.check_script_encoding(resource, file, decoded, is_run_directly);
                }
                Err(error @ ReadError::Failed(_)) => self.report_diagnostic(error.to_diagnostic(&resource.path)),
                Err(ReadError::TooLarge) => {}
            }
        }
    }

    /// `is_run_directly` is false for a script that is usually passed to its interpreter, as in `python tool.py`.
    fn check_script_encoding(&mut self, resource: &Resource, file: File, decoded: &Text, is_run_directly: bool) {
        let (text, first_line) = (&decoded.text, decoded.text.lines().next().unwrap_or_default());
        let has_shebang = first_line.starts_with("#!");
        let is_shell_script = SHELL_EXTENSIONS.iter().any(|shell| {
            let words = || first_line.split(['/', ' ']).filter(|_| has_shebang);
            resource.name.rsplit('.').take(1).chain(words()).any(|word| word == *shell)
        });
        if decoded.invalid_at.is_some() || !(is_shell_script || has_shebang && (is_run_directly || resource.executable))
        {
            return;
        }
        // A shell takes the carriage return of any line as part of a word. For other scripts only the shebang matters.
        let crlf_offset = text.find("\r\n").filter(|offset| is_shell_script || *offset == first_line.len());
        let (range, cause, hint) = match crlf_offset {
            Some(end) => (
                text[..end].rfind('\n').map_or(0, |offset| offset + 1)..end,
                "CRLF line endings",
                "save it with LF line endings, and give it the attribute `eol=lf` in .gitattributes",
            ),
            None if decoded.transcoded => (0..first_line.len(), "a byte order mark", "save it as UTF-8 without one"),
            None => return,
        };
        let message = format!("`{}` has {cause}, so it fails on Linux and macOS", resource.name);
        self.report_diagnostic(self.create_diagnostic(Code::UnportableScript, file, range, message).with_hint(hint));
    }
}

pub(super) fn is_checked_script(resource: &Resource) -> bool {
    match get_extension(resource) {
        Some(extension) => SHELL_EXTENSIONS.contains(&extension) || OTHER_EXTENSIONS.contains(&extension),
        None => resource.executable || resource.name.starts_with("scripts/"),
    }
}

fn get_extension(resource: &Resource) -> Option<&str> {
    paths::get_file_name(&resource.name).rsplit_once('.').map(|(_, extension)| extension)
}
