//! The shape of a value, which decides what `{}` matches in a pattern.

/// The labels of a prerelease. Any other word after a hyphen is not part of the version, as in `python:3.14-slim`.
const PRERELEASE_LABELS: [&str; 11] =
    ["alpha", "beta", "canary", "dev", "next", "nightly", "post", "preview", "pre", "rc", "snapshot"];
/// The punctuation inside any word token.
const WORD_PUNCTUATION: &str = "-_./";
/// The length in bytes past which no token is matched.
pub(super) const MAX_TOKEN_BYTES: usize = 2048;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ValueShape {
    /// `3.14` or `v1.2.3-rc.1`, with the label of its own prerelease.
    Version {
        label: String,
    },
    /// `26` or `1,000`.
    Integer,
    /// `8 GB` or `30s`.
    Quantity {
        unit: String,
    },
    /// `2026-01-31`.
    Date,
    /// `--force`.
    Flag,
    Boolean,
    /// A name, a path or a URL, with the punctuation and the digits that it has.
    Word {
        symbols: String,
    },
    /// Any other text. It needs a delimiter on each side.
    Text,
}

/// What a pattern has around its `{}`.
#[derive(Clone, Copy, Default)]
pub(super) struct TokenContext<'a> {
    /// The pattern has a quote on each side.
    pub(super) is_quoted: bool,
    /// The pattern assigns the token to a key or an option.
    pub(super) is_assigned: bool,
    /// The first word after the token, if the pattern has text on each side.
    pub(super) delimiter: Option<&'a str>,
}

impl ValueShape {
    pub fn from_value(value: &str) -> Self {
        let version = strip_version_prefix(value);
        let is_whole = |length: Option<usize>| length == Some(value.len());
        let number_length = measure_version_core(value).or_else(|| measure_integer(value)).unwrap_or(0);
        let unit = value[number_length..].trim_prefix(' ');
        if is_whole(measure_date(value)) {
            Self::Date
        } else if let Some(core_length) = measure_version_core(version)
            && measure_version(version, "", true) == Some(version.len())
        {
            let suffix = version[core_length..].trim_prefix('-');
            Self::Version { label: suffix[..count_bytes(suffix, |c| c.is_ascii_alphabetic())].to_owned() }
        } else if is_whole(measure_integer(value)) {
            Self::Integer
        } else if number_length > 0 && is_unit(unit) {
            Self::Quantity { unit: unit.to_owned() }
        } else if is_whole(measure_flag(value)) {
            Self::Flag
        } else if matches!(value, "true" | "false") {
            Self::Boolean
        } else if !value.contains(|c: char| c.is_whitespace() || "\"'`\\".contains(c))
            && value.ends_with(|c: char| c.is_alphanumeric() || c == '/')
        {
            Self::Word { symbols: value.chars().filter(|c| !c.is_alphabetic()).collect() }
        } else {
            Self::Text
        }
    }

    /// The shapes to try, in order, for a value that is not known yet.
    pub(super) fn list_source_shapes() -> [Self; 6] {
        let (version, word) = (Self::Version { label: String::new() }, Self::Word { symbols: String::new() });
        [Self::Date, version, Self::Integer, Self::Flag, word, Self::Text]
    }

    pub fn as_noun(&self) -> &'static str {
        match self {
            Self::Version { .. } => "a version",
            Self::Integer => "an integer",
            Self::Quantity { .. } => "a number with a unit",
            Self::Date => "a date",
            Self::Flag => "a flag",
            Self::Boolean => "`true` or `false`",
            Self::Word { .. } => "a word like the value",
            Self::Text => "text between two delimiters",
        }
    }

    pub(super) fn is_numeric(&self) -> bool {
        matches!(self, Self::Version { .. } | Self::Integer | Self::Quantity { .. } | Self::Date)
    }

    /// Returns the length of the token that `text` starts with.
    pub(super) fn measure_token(&self, text: &str, context: TokenContext) -> Option<usize> {
        let text = &text[..text.floor_char_boundary(MAX_TOKEN_BYTES)];
        match self {
            Self::Version { label } => measure_version(text, label, context.is_quoted),
            Self::Integer => measure_integer(text).filter(|_| measure_date(text).is_none()),
            Self::Quantity { unit } => {
                let number_length = measure_version_core(text).or_else(|| measure_integer(text))?;
                let rest = text[number_length..].trim_prefix([' ', '\u{a0}']);
                let found_unit = &rest[..count_bytes(rest, |c| c.is_ascii_alphabetic() || c == '%')];
                let may_differ = is_unit(found_unit) && (context.delimiter.is_some() || context.is_assigned);
                (found_unit == unit || may_differ).then_some(text.len() - rest.len() + found_unit.len())
            }
            Self::Date => measure_date(text),
            Self::Flag => measure_flag(text),
            Self::Boolean => ["true", "false"].into_iter().find(|word| text.starts_with(word)).map(str::len),
            Self::Word { symbols } => measure_word(text, symbols, context),
            Self::Text => {
                let (line, delimiter) = (text.lines().next()?, context.delimiter?);
                let is_unescaped = |&end: &usize| (end - line[..end].trim_end_matches('\\').len()).is_multiple_of(2);
                let end = line.match_indices(delimiter).map(|(end, _)| end).find(is_unescaped)?;
                Some(line[..end].trim_end().len()).filter(|&length| length > 0)
            }
        }
    }

    /// Returns the text that replaces `token`, or `None` if `token` agrees with `value`.
    pub(super) fn format_replacement(&self, token: &str, value: &str) -> Option<String> {
        let replacement = match self {
            Self::Version { .. } => {
                let value = strip_version_prefix(value);
                // `3.14.1` is a release of `3.14`.
                let is_more_precise = token
                    .strip_prefix(value)
                    .and_then(|rest| rest.strip_prefix('.'))
                    .is_some_and(|rest| measure_version_core(token) == Some(token.len()) && count_digits(rest) > 0);
                if is_more_precise { token } else { value }.to_owned()
            }
            Self::Integer if token.contains(',') && !value.contains(',') => {
                let groups = value.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
                groups.collect::<Vec<_>>().join(",")
            }
            _ => value.to_owned(),
        };
        (replacement != token).then_some(replacement)
    }
}

/// Returns `text` without the `v` before a version.
pub(super) fn strip_version_prefix(text: &str) -> &str {
    text.strip_prefix(['v', 'V']).filter(|rest| measure_version_core(rest).is_some()).unwrap_or(text)
}

fn count_bytes(text: &str, predicate: impl Fn(char) -> bool) -> usize {
    text.len() - text.trim_start_matches(predicate).len()
}

fn count_digits(text: &str) -> usize {
    count_bytes(text, |c| c.is_ascii_digit())
}

fn is_unit(text: &str) -> bool {
    (1..=12).contains(&text.len()) && text.chars().all(|c| c.is_ascii_alphabetic() || c == '%')
}

fn measure_integer(text: &str) -> Option<usize> {
    let mut length = count_digits(text);
    if (1..=3).contains(&length) {
        while text[length..].strip_prefix(',').is_some_and(|rest| count_digits(rest) == 3) {
            length += 4;
        }
    }
    (length > 0).then_some(length)
}

fn measure_date(text: &str) -> Option<usize> {
    let is_expected =
        |(index, byte): (usize, &u8)| if matches!(index, 4 | 7) { *byte == b'-' } else { byte.is_ascii_digit() };
    text.as_bytes().get(..10)?.iter().enumerate().all(is_expected).then_some(10)
}

fn measure_flag(text: &str) -> Option<usize> {
    let name = text.strip_prefix('-')?.trim_prefix('-');
    let length = count_bytes(name, |c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'));
    name.starts_with(|c: char| c.is_ascii_alphabetic()).then_some(text.len() - name.len() + length)
}

/// Returns the end of the groups after `start` that each consist of a `separator` and characters that satisfy `predicate`.
fn skip_groups(text: &str, mut start: usize, separator: &[char], predicate: fn(char) -> bool) -> usize {
    while let Some(length @ 1..) = text[start..].strip_prefix(separator).map(|rest| count_bytes(rest, predicate)) {
        start += 1 + length;
    }
    start
}

/// Measures two or more numbers with dots between them.
fn measure_version_core(text: &str) -> Option<usize> {
    let first_length = count_digits(text);
    let length = skip_groups(text, first_length, &['.'], |c| c.is_ascii_digit());
    (0 < first_length && first_length < length).then_some(length)
}

/// Measures a version of SemVer or PEP 440. Its prerelease has a known label or `own_label`, unless it `has_any_label`.
fn measure_version(text: &str, own_label: &str, has_any_label: bool) -> Option<usize> {
    let mut length = measure_version_core(text)?;
    let is_alphanumeric = |c: char| c.is_ascii_alphanumeric();
    if has_any_label && text[length..].starts_with('-') {
        length = skip_groups(text, length, &['-', '.'], is_alphanumeric);
    }
    loop {
        let rest = text[length..].trim_prefix(['-', '.']);
        let (label, after_label) = rest.split_at(count_bytes(rest, |c| c.is_ascii_alphabetic()));
        let is_known = PRERELEASE_LABELS.iter().chain([&own_label]).any(|known| label.eq_ignore_ascii_case(known));
        let is_short = matches!(label, "a" | "b") && count_digits(after_label) > 0;
        if label.is_empty() || !is_known && !is_short {
            break;
        }
        let number_end = text.len() - after_label.len() + count_digits(after_label);
        length = skip_groups(text, number_end, &['.'], |c| c.is_ascii_digit());
    }
    if text[length..].strip_prefix('+').is_some_and(|rest| rest.starts_with(is_alphanumeric)) {
        length = skip_groups(text, length, &['+', '.', '-'], is_alphanumeric);
    }
    Some(length)
}

fn measure_word(text: &str, symbols: &str, context: TokenContext) -> Option<usize> {
    let is_inside = |c: char| c.is_alphanumeric() || WORD_PUNCTUATION.contains(c) || symbols.contains(c);
    let mut word = &text[..count_bytes(text, is_inside)];
    // A delimiter such as `.md` consists of the characters of a word.
    if let Some(end) = context.delimiter.filter(|it| it.starts_with(['-', '_', '.', '/'])).and_then(|it| word.rfind(it))
    {
        word = &word[..end];
    }
    let word = word.trim_end_matches(|c: char| !c.is_alphanumeric() && c != '/');
    // In prose, `Use {}` must not take "the" for a model's id, nor an id for a path.
    let is_alike = ['/', ':'].iter().all(|&symbol| word.contains(symbol) == symbols.contains(symbol))
        && (symbols.is_empty() || word.contains(|c: char| !c.is_alphabetic()))
        && (!symbols.contains(char::is_numeric) || symbols.contains('/') || word.contains(char::is_numeric));
    let is_word = word.contains(char::is_alphanumeric) && !word.starts_with('-');
    (is_word && (is_alike || context.is_quoted || context.is_assigned)).then_some(word.len())
}
