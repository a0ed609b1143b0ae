//! What the text around a path says about it: whether an agent is to use a file of its skill, or something else is meant.

use std::ops::Range;

use rustc_hash::FxHashSet;
use sklink_syntax::find_markdown_samples;

use crate::parse::get_content;
use crate::{Db, File, paths};

/// The number of bytes before and after a path that are searched for context.
const CONTEXT_BYTES: usize = 240;
const EXAMPLE_PHRASES: [&str; 6] = ["e.g.", "such as", "for example", "for instance", "example:", "examples:"];
const CONDITION_PHRASES: [&str; 26] = [
    "when it exists",
    "when shipped",
    "when available",
    "not bundled",
    "upstream",
    "do not reference",
    "新規作成",
    "新建",
    "创建",
    "if present",
    "if it exists",
    "if exists",
    "if available",
    "when present",
    "` exists",
    "` is present",
    "not exist",
    "n't exist",
    "no longer",
    "was removed",
    "were removed",
    "| removed",
    "not yet",
    "not included",
    "coming soon",
    "(planned",
];
/// Phrases that place a command or a path in a directory other than the skill's.
const PROJECT_PHRASES: [&str; 14] = [
    "target's",
    "your project",
    "the project",
    "project root",
    "project's",
    "project directory",
    "user's",
    "repo",
    "repos",
    "repository",
    "codebase",
    "upstream",
    "checkout",
    "git clone",
];
/// Commands that develop or deploy a project.
const PROJECT_COMMANDS: [&str; 8] =
    ["pytest", "docker build", "docker-compose", "kubectl ", "helm ", "npm run", "npm test", "make test"];
const WRITING_VERBS: [&str; 21] = [
    "save",
    "saves",
    "saved",
    "write",
    "writes",
    "written",
    "create",
    "creates",
    "created",
    "store",
    "stored",
    "output",
    "generate",
    "generates",
    "generated",
    "add",
    "copy",
    "put",
    "produces",
    "touch",
    "tee",
];
/// The words that may stand between a writing verb and its object.
const OBJECT_PREFIXES: [&str; 13] =
    ["a", "an", "the", "new", "file", "script", "helper", "python", "shell", "called", "named", "at", "in"];
const READING_VERBS: [&str; 7] = ["see", "read", "refer", "consult", "follow", "load", "run"];
const USING_VERBS: [&str; 8] = ["use", "using", "execute", "invoke", "call", "via", "bundled", "included"];
const PLACEHOLDER_STEMS: [&str; 17] = [
    "file",
    "filename",
    "file-name",
    "name",
    "script",
    "script-name",
    "scriptname",
    "foo",
    "bar",
    "baz",
    "xxx",
    "xyz",
    "example",
    "something",
    "topic",
    "name-here",
    "whatever",
];
/// A page with this many occurrences of `SKILL.md` outside paths is about writing skills.
const MIN_ENTRY_MENTIONS: usize = 8;

pub(super) struct PathContext<'a> {
    pub(super) before: &'a str,
    pub(super) after: &'a str,
    /// The part of `before` on the path's line, in lower case and without emphasis.
    lead: String,
}

impl<'a> PathContext<'a> {
    pub(super) fn new(text: &'a str, range: &Range<usize>) -> Self {
        let before = &text[text.ceil_char_boundary(range.start.saturating_sub(CONTEXT_BYTES))..range.start];
        let after = &text[range.end..text.floor_char_boundary(range.end + CONTEXT_BYTES)];
        Self { before, after, lead: before.rsplit('\n').next().unwrap_or_default().to_lowercase().replace('*', "") }
    }

    /// Whether the last verb before the path tells the agent to read or run it.
    pub(super) fn is_read(&self) -> bool {
        let words = split_words(&self.lead);
        let find_last = |verbs: &[&str]| words.iter().rposition(|word| verbs.contains(word));
        find_last(&READING_VERBS) > find_last(&WRITING_VERBS)
    }

    /// Like [`Self::is_read`], for the weaker verbs such as "use".
    pub(super) fn is_used(&self) -> bool {
        self.is_read() || split_words(&self.lead).iter().rev().take(4).any(|word| USING_VERBS.contains(word))
    }

    /// Whether the path starts a list item, a table row or a heading, as in a list of a skill's files.
    pub(super) fn is_listed(&self) -> bool {
        self.lead.trim_start().starts_with(['-', '|', '#']) && !self.lead.contains(char::is_alphabetic)
    }

    pub(super) fn is_example(&self) -> bool {
        !self.is_read() && EXAMPLE_PHRASES.iter().any(|phrase| self.lead.contains(phrase))
    }

    /// Whether the path's line says that the file may be absent.
    pub(super) fn is_optional(&self) -> bool {
        let rest = self.after.lines().next().unwrap_or_default().to_lowercase();
        let (lead, rest) = (self.lead.rsplit(". ").next().unwrap_or_default(), rest.split(". ").next());
        CONDITION_PHRASES.iter().any(|phrase| lead.contains(phrase) || rest.is_some_and(|rest| rest.contains(phrase)))
    }

    /// Whether the words before the path give it an owner, as in "`deploy`'s", "its" or "`/ops:deploy`". The owner need
    /// not be a skill of this project.
    pub(super) fn follows_other_owner(&self) -> bool {
        let lead = self.before.trim_suffix('`').trim_end().to_lowercase().replace('’', "'").replace('*', "");
        let mut words =
            lead.rsplit(|c: char| c.is_whitespace() || c == '(').filter(|word| !matches!(*word, "" | "own"));
        let (last, previous) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
        let is_name = |word: &str| word.starts_with('`') && word.ends_with('`') && !word.contains('.');
        let item = lead.rsplit("\n\n").next().unwrap_or_default().rsplit("\n- ").next().unwrap_or_default();
        match last {
            _ if item.contains("-skill`") => true,
            "skill's" => !matches!(previous, "this" | "the" | "current"),
            "its" => true,
            "→" | "->" => is_name(previous),
            _ => last.ends_with("'s") || is_name(last) && last.contains(':') && self.lead.contains(last),
        }
    }

    /// Whether the line before a code block introduces it as output.
    pub(super) fn follows_output_label(&self) -> bool {
        let label = self.before.trim_end().rsplit('\n').next().unwrap_or_default().to_lowercase();
        matches!(split_words(&label)[..], [.., "output" | "prints" | "log" | "transcript"])
            && split_words(&label).iter().any(|word| matches!(*word, "example" | "sample" | "expected" | "prints"))
            || split_words(&label) == ["output"]
    }

    /// Whether the text since the last heading, or the rest of the path's line, speaks of another project.
    pub(super) fn mentions_project(&self) -> bool {
        let section = self.before.rsplit("\n##").next().unwrap_or_default();
        let text = format!("{section} {}", self.after.lines().next().unwrap_or_default()).to_lowercase();
        PROJECT_PHRASES.iter().any(|phrase| {
            text.match_indices(phrase).any(|(offset, _)| {
                // `--repo` and `owner/repo` are arguments of a command.
                !text[..offset].ends_with(|c: char| c.is_alphanumeric() || "-/<$_{".contains(c))
                    && !text[offset + phrase.len()..].starts_with(char::is_alphabetic)
            })
        })
    }
}

/// Whether `code` has a command that works on the user's project, like a list of that project's common commands.
pub(super) fn has_project_command(code: &str) -> bool {
    PROJECT_COMMANDS.iter().any(|command| code.contains(command))
}

/// Whether the file name of `path` stands for any file. A dotfile has settings or secrets that are created at run time.
pub(super) fn has_placeholder_name(path: &str) -> bool {
    let stem = paths::get_file_name(path).split('.').next().unwrap_or_default().to_lowercase().replace('_', "-");
    stem.is_empty()
        || matches!(paths::get_file_name(path), "X.md" | "X.py" | "X.sh")
        || PLACEHOLDER_STEMS.contains(&stem.as_str())
        || ["my-", "your-", "some-", "xxx", "yyyy"].iter().any(|prefix| stem.starts_with(prefix))
}

#[salsa::tracked(returns(copy))]
pub(super) fn is_about_skills(db: &dyn Db, file: File) -> bool {
    let text = get_content(db, file);
    let mut mentions = text.match_indices("SKILL.md").filter(|(offset, _)| !text[..*offset].ends_with('/'));
    mentions.nth(MIN_ENTRY_MENTIONS - 1).is_some()
}

/// Whether `file` has the agent clone a repository, to which its later paths may be relative.
#[salsa::tracked(returns(copy))]
pub(super) fn clones_repository(db: &dyn Db, file: File) -> bool {
    get_content(db, file).contains("git clone")
}

pub(super) fn is_in_sample(db: &dyn Db, file: File, offset: usize) -> bool {
    let samples = index_markdown_samples(db, file);
    samples.get(samples.partition_point(|sample| sample.end <= offset)).is_some_and(|sample| sample.start <= offset)
}

#[salsa::tracked(returns(deref))]
fn index_markdown_samples(db: &dyn Db, file: File) -> Vec<Range<usize>> {
    find_markdown_samples(get_content(db, file))
}

/// The names of the files that `file` has the agent create, or whose content it shows.
#[salsa::tracked]
pub(super) fn index_created_files(db: &dyn Db, file: File) -> FxHashSet<String> {
    let text = get_content(db, file);
    let words = text.split(|c: char| !(c.is_alphanumeric() || "_-./${}".contains(c)));
    let files =
        words.map(|word| word.trim_end_matches('.')).filter(|word| word.contains('.') || word.contains("scripts/"));
    let is_created = |path: &&str| text.substr_range(path).is_some_and(|range| is_created_at(text, range.into()));
    files.filter(is_created).map(|path| paths::get_file_name(path).to_owned()).collect()
}

fn is_created_at(text: &str, range: Range<usize>) -> bool {
    let context = PathContext::new(text, &range);
    let (lead, rest) = (context.lead.trim(), context.after.lines().next().unwrap_or_default());
    let words = split_words(lead);
    let mut before_object = words.iter().rev().skip_while(|word| OBJECT_PREFIXES.contains(word));
    let is_object = match before_object.next() {
        Some(&("to" | "as" | "into")) => !context.is_read() && words.iter().any(|word| WRITING_VERBS.contains(word)),
        // The object of "copy" is the source.
        Some(verb) => {
            WRITING_VERBS.contains(verb) && !matches!(*verb, "copy" | "output") && !lead.ends_with([':', '|', '[', '('])
        }
        None => false,
    };
    let operator = lead.trim_end_matches(['"', '\'']).trim_end();
    let is_redirected = !words.is_empty() && [" >", " >>", " -o", " --output"].iter().any(|it| operator.ends_with(it));
    let is_copied =
        ["cp ", "mv ", "ln "].iter().any(|command| lead.starts_with(command)) && !rest.contains(char::is_alphanumeric);

    let mut lines_above = context.before.lines().rev().skip(1);
    let is_header_comment = matches!(lead, "#" | "//" | "# file:" | "// file:")
        && lines_above.next().map(str::trim_start).is_some_and(|line| line.starts_with("#!") || is_source_fence(line));
    let next_line = context.after.lines().skip(1).map(str::trim).find(|line| !line.is_empty());
    let is_caption = words.len() <= 2
        && !context.is_used()
        && !rest.contains(char::is_alphanumeric)
        && next_line.is_some_and(is_source_fence);
    is_object || is_redirected || is_copied || is_header_comment || is_caption
}

/// Whether `line` opens a code block that has a language, and holds a file's content rather than commands.
fn is_source_fence(line: &str) -> bool {
    line.strip_prefix("```")
        .is_some_and(|info| !matches!(info.trim(), "" | "bash" | "sh" | "shell" | "console" | "text"))
}

fn split_words(text: &str) -> Vec<&str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect()
}
