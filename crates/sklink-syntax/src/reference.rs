//! References from a text to files and to other skills.

use std::borrow::Cow;
use std::ops::Range;

use percent_encoding::percent_decode_str;

use crate::Edit;

/// The target of a link, an image, a link definition or an HTML `src` or `href`, unless it is a web address.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Reference {
    /// Where the target is written.
    pub range: Range<usize>,
    /// The target without Markdown's escapes.
    pub target: String,
}

impl Reference {
    pub(crate) fn from_local_target(range: Range<usize>, target: &str) -> Option<Self> {
        let has_scheme = target.split_once(':').is_some_and(|(scheme, _)| !scheme.contains(['/', '#', '?']));
        (!target.is_empty() && !has_scheme && !target.starts_with("//"))
            .then(|| Self { range, target: target.to_owned() })
    }

    /// The file part, with percent escapes decoded. Empty for a link within the page.
    pub fn decode_path(&self) -> Cow<'_, str> {
        percent_decode_str(&self.target[..self.target.len() - self.get_suffix().len()]).decode_utf8_lossy()
    }

    /// The query and the fragment, as written.
    pub fn get_suffix(&self) -> &str {
        self.target.find(['#', '?']).map_or_default(|offset| &self.target[offset..])
    }

    /// The range of the link's text in `text`, if that only repeats its path, in a code span or not.
    pub fn find_path_label(&self, text: &str) -> Option<Range<usize>> {
        let before = text[..self.range.start].strip_suffix("](")?.trim_suffix('`');
        let start =
            before.strip_suffix(&*self.decode_path()).filter(|rest| rest.trim_suffix('`').ends_with('['))?.len();
        Some(start..before.len())
    }

    /// The edits that make `path` the file part of this reference in `text`, and of a link text that repeats it.
    pub fn replace_path(&self, text: &str, path: &str) -> Vec<Edit> {
        let label = self.find_path_label(text).filter(|_| !path.contains(['[', ']', '`']));
        let target = Edit::new(self.range.clone(), encode_path(path) + &self.get_suffix().replace(' ', "%20"));
        label.map(|range| Edit::new(range, path)).into_iter().chain([target]).collect()
    }

    pub fn decode_fragment(&self) -> Option<Cow<'_, str>> {
        self.target.split_once('#').map(|(_, fragment)| percent_decode_str(fragment).decode_utf8_lossy())
    }
}

/// A file's path as the target of a link.
pub fn encode_path(path: &str) -> String {
    let escape = |c: char| match c {
        ' ' | '(' | ')' | '<' | '>' | '%' | '#' | '?' | '"' | '\'' | '\\' | '|' | '&' => {
            format!("%{:02X}", u32::from(c))
        }
        _ => c.to_string(),
    };
    path.chars().map(escape).collect()
}

/// The range of a link's target, given the offset `after` its `](` or `]:`.
pub(crate) fn find_target_range(text: &str, after: usize) -> Range<usize> {
    let rest = text[after..].trim_start();
    let start = text.len() - rest.len();
    if let Some(inside) = rest.strip_prefix('<') {
        return start + 1..start + 1 + inside.find('>').unwrap_or(0);
    }
    let (mut depth, mut escaped) = (0, false);
    let ends = |c: char| {
        if !std::mem::replace(&mut escaped, c == '\\') {
            depth += i32::from(c == '(') - i32::from(c == ')');
        }
        depth < 0 || c.is_ascii_whitespace()
    };
    start..start + rest.find(ends).unwrap_or(rest.len())
}

/// The quoted values of an attribute in the HTML at `range`.
pub(crate) fn find_attribute_values<'a>(
    text: &'a str,
    range: Range<usize>,
    attribute: &'a str,
) -> impl Iterator<Item = Range<usize>> + 'a {
    let html = &text[range.clone()];
    html.match_indices(attribute).filter_map(move |(at, _)| {
        let value =
            html[at + attribute.len()..].strip_prefix('=').filter(|_| html[..at].ends_with(char::is_whitespace))?;
        let quote = value.chars().next().filter(|c| matches!(c, '"' | '\''))?;
        let start = range.end - value.len() + 1;
        Some(start..start + value[1..].find(quote)?)
    })
}

/// The inside of a code span, or lines of a shell block.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Code {
    pub range: Range<usize>,
    pub is_span: bool,
}

/// A word of code or prose that may name a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PathWord {
    /// The path, without a leading `@`, `./` or skill directory variable.
    pub range: Range<usize>,
    /// The path follows a variable such as `${CLAUDE_SKILL_DIR}/`.
    pub from_skill_directory: bool,
    /// The word starts with `@`, with which a prompt attaches a file.
    pub is_attachment: bool,
}

impl PathWord {
    /// Parses `word`, a substring of `text`.
    pub(crate) fn from_word(text: &str, word: &str) -> Option<Self> {
        let is_skill_directory = |segment: &str| {
            let lower = segment.to_ascii_lowercase();
            segment.starts_with(['$', '{', '<']) && (lower.contains("skill") || lower.contains("basedir"))
        };
        let (is_attachment, word) = (word.starts_with('@'), word.trim_prefix('@'));
        let after_variable = word.split_once('/').filter(|(first, _)| is_skill_directory(first)).map(|(_, rest)| rest);
        let path = after_variable.unwrap_or(word.trim_start_matches(['<', '>', '@'])).trim_start_matches("./");
        let path = path.split(['#', ':']).next().filter(|path| !path.is_empty())?;
        Some(Self {
            range: text.substr_range(path)?.into(),
            from_skill_directory: after_variable.is_some(),
            is_attachment,
        })
    }
}

impl Code {
    pub fn iter_path_words<'a>(&self, text: &'a str) -> impl Iterator<Item = PathWord> + 'a {
        let code = &text[self.range.clone()];
        // Text that shows Markdown's link syntax is an example, not a path.
        let words = code.split(|c: char| c.is_whitespace()).filter(|word| !word.contains("]("));
        let words = words.flat_map(|word| word.split(['"', '\'', '`', '=', '(', ')', ';', '|', '&', ',']));
        // A span may be one path with spaces in it.
        let whole = (self.is_span && code.contains(' ') && !code.contains("](")).then_some(code);
        let mut previous = "";
        let may_be_path = move |word: &&'a str| {
            !word.is_empty() && (std::mem::replace(&mut previous, word) == "cd" || word.contains(['/', '.']))
        };
        whole.into_iter().chain(words).filter(may_be_path).filter_map(move |word| PathWord::from_word(text, word))
    }
}

/// Every `plugin:name` in a text, as the ranges of its two halves.
pub fn find_qualified_names(text: &str) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
    let in_name = |c: char| c.is_alphanumeric() || c == '-' || c == '_';
    memchr::memchr_iter(b':', text.as_bytes()).filter_map(move |colon| {
        let end = text.len() - text[colon + 1..].trim_start_matches(in_name).len();
        let start = text[..colon].trim_end_matches(in_name).len();
        let is_pattern = text[..end].ends_with('-') || text[end..].starts_with([':', '*', '/']);
        (start < colon && end > colon + 1 && !is_pattern).then_some((start..colon, colon + 1..end))
    })
}
