//! Parses a fixture string.

use std::collections::BTreeMap;

use crate::markdown::format_document;

const DIRECTIVE_PREFIX: &str = "//- ";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fixture {
    /// Oldest first.
    pub commits: Vec<Commit>,
    /// The changes after the last commit.
    pub uncommitted: Vec<Change>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Commit {
    pub subject: String,
    pub changes: Vec<Change>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub path: String,
    /// `None` deletes `path`, and everything under it.
    pub entry: Option<Entry>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Entry {
    File { text: String, is_executable: bool },
    Symlink { target: String },
}

impl Fixture {
    /// Parses `text`, after removing the indentation of its first directive from every line.
    #[track_caller]
    pub fn parse(text: &str) -> Self {
        let mut lines = text.lines().skip_while(|line| line.trim().is_empty()).peekable();
        let indentation = lines.peek().map_or_default(|line| &line[..line.len() - line.trim_start().len()]);
        let mut lines = lines.map(|line| line.trim_prefix(indentation)).peekable();
        let mut fixture = Self::default();
        while let Some(line) = lines.next() {
            let Some(directive) = line.strip_prefix(DIRECTIVE_PREFIX) else {
                panic!("expected `{DIRECTIVE_PREFIX}` at the start of the fixture, found `{line}`")
            };
            let mut body: Vec<_> =
                std::iter::from_fn(|| lines.next_if(|line| !line.starts_with(DIRECTIVE_PREFIX))).collect();
            while body.pop_if(|line| line.trim().is_empty()).is_some() {}
            fixture = fixture.with_directive(directive.trim_end(), &body.join("\n"));
        }
        fixture
    }

    /// Adds a file, for content that a test computes.
    pub fn with_file(self, path: &str, text: impl Into<String>) -> Self {
        self.with_change(path, Some(Entry::File { text: text.into(), is_executable: false }))
    }

    /// Commits the uncommitted changes.
    pub fn with_commit(mut self, subject: &str) -> Self {
        self.commits.push(Commit { subject: subject.to_owned(), changes: std::mem::take(&mut self.uncommitted) });
        self
    }

    /// Returns the text of each file after all changes, by path. Panics on a symlink, which needs a disk.
    pub fn to_files(&self) -> BTreeMap<String, String> {
        let mut files = BTreeMap::<String, String>::new();
        for Change { path, entry } in self.commits.iter().flat_map(|commit| &commit.changes).chain(&self.uncommitted) {
            match entry {
                Some(Entry::File { text, .. }) => drop(files.insert(path.clone(), text.clone())),
                Some(Entry::Symlink { .. }) => panic!("{path} is a symlink; use a `TestDirectory`"),
                None => files.retain(|file, _| !std::path::Path::new(file).starts_with(path)),
            }
        }
        files
    }

    fn with_change(mut self, path: &str, entry: Option<Entry>) -> Self {
        self.uncommitted.push(Change { path: path.to_owned(), entry });
        self
    }

    #[track_caller]
    fn with_directive(self, directive: &str, body: &str) -> Self {
        let fixture = match (directive.split_once(' '), directive.split_once(" -> ")) {
            (Some(("commit", subject)), _) => self.with_commit(subject),
            (Some(("delete", path)), _) => self.with_change(path, None),
            (_, Some((path, target))) => self.with_change(path, Some(Entry::Symlink { target: target.to_owned() })),
            _ => {
                let (path, entry) = parse_file(directive, body);
                return self.with_change(&path, Some(entry));
            }
        };
        assert!(body.is_empty(), "`{directive}` takes no content, found `{body}`");
        fixture
    }
}

/// Parses `PATH [FLAG, ...]` or `skill NAME [FLAG, ...]`.
#[track_caller]
fn parse_file(directive: &str, body: &str) -> (String, Entry) {
    let (path, flags) = directive.strip_suffix(']').and_then(|rest| rest.rsplit_once(" [")).unwrap_or((directive, ""));
    let (path, mut text) = match path.strip_prefix("skill ") {
        Some(name) => (format!("skills/{name}/SKILL.md"), format_document(name, body)),
        None if body.is_empty() => (path.to_owned(), String::new()),
        None => (path.to_owned(), format!("{body}\n")),
    };
    let mut is_executable = false;
    for flag in flags.split_terminator(',').map(str::trim) {
        match flag {
            "executable" => is_executable = true,
            "bom" => text.insert(0, '\u{feff}'),
            "crlf" => text = text.replace('\n', "\r\n"),
            "no-final-newline" => text.truncate(text.trim_end_matches(['\r', '\n']).len()),
            _ => panic!("unknown flag `{flag}` in `{directive}`"),
        }
    }
    (path, Entry::File { text, is_executable })
}
