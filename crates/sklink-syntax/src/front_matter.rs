//! The YAML between the `---` lines at the top of a document.

use std::ops::Range;

use crate::field_span::find_field_spans;
use crate::text::{detect_line_ending, get_line_range, iter_lines};
use crate::yaml::{self, Value};
use crate::yaml_edit::{format_flow_value, rewrite_mapping};
use crate::yaml_repair::{self, Entry};
use crate::{Edit, SyntaxError, apply_outermost_edits};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FrontMatter {
    pub fields: Value,
    /// Constructs that some hosts reject or misparse, and that [`FrontMatter::to_portable`] corrects.
    pub repairs: Vec<SyntaxError>,
    bounds: Bounds,
    entries: Vec<(String, Entry)>,
    /// Relative to the YAML, as `entries` are.
    edits: Vec<Edit>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Bounds {
    opener: usize,
    yaml: Range<usize>,
    body: usize,
}

impl FrontMatter {
    pub fn parse_file(text: &str) -> Result<Self, SyntaxError> {
        let bounds = find_bounds(text)?;
        let (source, offset) = (&text[bounds.yaml.clone()], bounds.yaml.start);
        let parsed = yaml_repair::parse_with_repairs(source, &["description", "when_to_use"])
            .map_err(|error| error.with_offset(offset))?;
        if !matches!(parsed.value, Value::Map(_) | Value::Null) {
            return Err(SyntaxError::new(get_line_range(text, offset), "the front matter is not a YAML mapping")
                .with_hint("write `name: …` and `description: …`, with a space after each colon"));
        }

        let mut repairs = Vec::new();
        let mut edits = Vec::new();
        if bounds.opener > 0 {
            repairs.push(
                SyntaxError::new(get_line_range(text, 0), "lines above the front matter hide it from hosts")
                    .with_hint("start the file with `---`"),
            );
        }
        for fence in [get_line_range(text, bounds.opener), get_line_range(text, bounds.yaml.end)] {
            if &text[fence.clone()] != "---" {
                repairs.push(SyntaxError::new(fence, "some hosts need this line to be exactly `---`"));
            }
        }
        let mut needs_quotes = |entry: &Entry, edit, reason| {
            let error = SyntaxError::new(entry.value.clone(), format!("`{}` {reason}", &source[entry.key.clone()]));
            repairs.push(error.with_offset(offset).with_hint("put the value in double quotes"));
            edits.push(edit);
        };
        for (entry, edit) in parsed.quoted {
            needs_quotes(&entry, edit, "is not valid YAML without quotes, so some hosts skip this skill");
        }
        let named = |entry: Entry| entry.top_level.then(|| (source[entry.key.clone()].to_owned(), entry));
        let entries: Vec<_> = parsed.entries.into_iter().filter_map(named).collect();
        for (_, entry) in entries.iter().filter(|(key, _)| key == "name" || key == "description") {
            let source_value = &source[entry.value.clone()];
            if yaml::is_non_string_scalar(source_value) && !source_value.eq_ignore_ascii_case("null") {
                needs_quotes(
                    entry,
                    Edit::new(entry.value.clone(), yaml::quote_string(source_value)),
                    "is not a string in every YAML version",
                );
            }
        }
        Ok(Self { fields: parsed.value, repairs, bounds, entries, edits })
    }

    /// The offset at which a file's Markdown starts, whether or not its front matter is valid.
    pub fn find_body_start(text: &str) -> usize {
        // The two `---` lines may also be thematic breaks.
        let is_yaml = |yaml: &str| {
            yaml.trim().is_empty()
                || yaml.lines().any(|line| {
                    yaml_repair::get_key_length(line.trim_start_matches([' ', '"'])).is_some() || line.contains("\":")
                }) && !yaml.lines().any(|line| line.starts_with("```"))
        };
        find_bounds(text).ok().filter(|bounds| is_yaml(&text[bounds.yaml.clone()])).map_or(0, |bounds| bounds.body)
    }

    /// The range between the `---` lines of `text`, whether or not it is valid YAML.
    pub(crate) fn find_yaml_range(text: &str) -> Option<Range<usize>> {
        find_bounds(text).ok().map(|bounds| bounds.yaml)
    }

    /// The offset at which the front matter ends.
    pub fn get_end_offset(&self) -> usize {
        self.bounds.body
    }

    /// The range of the top-level `key` with its value, or of the opening line if `key` is absent.
    pub fn get_key_range(&self, key: &str) -> Range<usize> {
        let (opener, offset) = (self.bounds.opener, self.bounds.yaml.start);
        self.find_entry(key).map_or(opener..opener + 3, |entry| offset + entry.key.start..offset + entry.value.end)
    }

    fn find_entry(&self, key: &str) -> Option<&Entry> {
        self.entries.iter().find(|(name, _)| name == key).map(|(_, entry)| entry)
    }

    /// The front matter of `text` with its name set to `name`, in a form that every host parses. If edits cannot achieve
    /// that, the fields are serialized again, without comments and anchors.
    pub fn to_portable(&self, text: &str, name: &str) -> String {
        self.edit_in_place(text, name).unwrap_or_else(|| self.serialize_fields(text, name))
    }

    /// Returns the front matter of `text` with `replace` applied to every text in it but `name`. The rest is kept as it
    /// is written, unless the new texts need other quoting.
    pub fn replace_texts(mut self, text: &str, name: &str, replace: &dyn Fn(&str) -> String) -> String {
        self.fields.replace_texts(replace);
        let yaml = replace(&text[self.bounds.yaml.clone()]);
        if self.is_equivalent_yaml(&yaml, name) {
            self.add_delimiters(text, &yaml)
        } else {
            self.serialize_fields(text, name)
        }
    }

    fn serialize_fields(&self, text: &str, name: &str) -> String {
        let newline = detect_line_ending(text);
        let format_line = |(key, value): &(String, Value)| {
            let sentence = value.as_text().filter(|_| key == "description").map(yaml::quote_string);
            format!("{}: {}{newline}", yaml::format_scalar(key), sentence.unwrap_or_else(|| format_flow_value(value)))
        };
        let lines: String = iter_fields_except_name(&self.fields).map(format_line).collect();
        self.add_delimiters(text, &format!("name: {}{newline}{lines}", yaml::format_scalar(name)))
    }

    /// Like [`FrontMatter::to_portable`], for a source file: `None` unless every comment and every other field is kept
    /// as it is written.
    pub fn repair_source(&self, text: &str, name: &str) -> Option<String> {
        let source = &text[self.bounds.yaml.clone()];
        let quotes_a_comment = self.edits.iter().any(|edit| has_comment(&source[edit.range.clone()]));
        self.edit_in_place(text, name).filter(|_| !quotes_a_comment)
    }

    /// The front matter of `text` with `fields` in place of its own. Unchanged entries keep their bytes.
    pub fn replace_fields(&self, text: &str, fields: &Value) -> String {
        let Bounds { yaml, body, .. } = &self.bounds;
        let rewritten = rewrite_mapping(&text[yaml.clone()], &self.fields, fields, detect_line_ending(text));
        [&text[..yaml.start], &rewritten, &text[yaml.end..*body]].concat()
    }

    fn edit_in_place(&self, text: &str, name: &str) -> Option<String> {
        let is_named = self.fields.get_field("name").and_then(Value::as_text) == Some(name);
        if is_named && self.repairs.is_empty() {
            return Some(text[..self.get_end_offset()].to_owned());
        }
        let (source, scalar) = (&text[self.bounds.yaml.clone()], yaml::format_scalar(name));
        let apply_name_edit = |name_edit: Option<Edit>| {
            let mut edits = self.edits.clone();
            if let Some(name_edit) = name_edit {
                edits.retain(|edit| edit.range.end <= name_edit.range.start || name_edit.range.end <= edit.range.start);
                edits.push(name_edit);
            }
            Some(apply_outermost_edits(source, 0..source.len(), edits))
                .filter(|yaml| self.is_equivalent_yaml(yaml, name))
        };
        let yaml = if is_named {
            apply_name_edit(None)
        } else {
            // The value on the key's line, the entry with its continuation lines, or a new first line.
            let mut spans = find_field_spans(source, 0..source.len()).into_iter();
            let span = spans.find(|span| !span.nested && source[span.key.clone()] == *"name");
            let entry = self.find_entry("name").filter(|entry| !has_comment(&source[entry.value.clone()]));
            let candidates = [
                span.filter(|span| !span.value.is_empty()).map(|span| Edit::new(span.value, &scalar)),
                entry.map(|entry| Edit::new(entry.key.start..entry.value.end, format!("name: {scalar}"))),
                Some(Edit::new(0..0, format!("name: {scalar}{}", detect_line_ending(text)))),
            ];
            candidates.into_iter().flatten().find_map(|edit| apply_name_edit(Some(edit)))
        };
        Some(self.add_delimiters(text, &yaml?))
    }

    /// `yaml` between `---` lines, followed by the comments that precede the front matter of `text`.
    fn add_delimiters(&self, text: &str, yaml: &str) -> String {
        let newline = detect_line_ending(text);
        match text[..self.bounds.opener].trim() {
            "" => format!("---{newline}{yaml}---{newline}"),
            comment => format!("---{newline}{yaml}---{newline}{comment}{newline}"),
        }
    }

    /// Whether `yaml` needs no repair and parses to these fields, with `name` as the name.
    fn is_equivalent_yaml(&self, yaml: &str, name: &str) -> bool {
        let is_same = |(ours, theirs): (&(String, Value), &(String, Value))| {
            ours == theirs || ours.0 == theirs.0 && ours.1.as_text().is_some() && ours.1.as_text() == theirs.1.as_text()
        };
        Self::parse_file(&format!("---\n{yaml}---\n")).is_ok_and(|other| {
            other.repairs.is_empty()
                && other.fields.get_field("name").and_then(Value::as_text) == Some(name)
                && iter_fields_except_name(&other.fields).count() == iter_fields_except_name(&self.fields).count()
                && iter_fields_except_name(&self.fields).zip(iter_fields_except_name(&other.fields)).all(is_same)
        })
    }
}

fn has_comment(value: &str) -> bool {
    value.split_whitespace().any(|word| word.starts_with('#'))
}

fn iter_fields_except_name(fields: &Value) -> impl Iterator<Item = &(String, Value)> {
    fields.as_entries().iter().filter(|(key, _)| key != "name")
}

fn find_bounds(text: &str) -> Result<Bounds, SyntaxError> {
    let mut rest = text.trim_start();
    while let Some((_, after)) = rest.strip_prefix("<!--").and_then(|comment| comment.split_once("-->")) {
        rest = after.trim_start();
    }
    let opener = text.len() - rest.len();
    let mut lines = iter_lines(rest).map(|(start, line)| (opener + start, line));
    let Some((_, first)) = lines.next().filter(|(_, line)| line.trim_end() == "---" && line.ends_with('\n')) else {
        let error = SyntaxError::new(get_line_range(text, 0), "the file has no front matter");
        return Err(error.with_hint(if text.contains('\0') {
            "it looks like UTF-16 without a byte order mark; save it as UTF-8"
        } else if text.contains('\r') && !text.contains('\n') {
            "its lines end in a lone carriage return; save it with LF or CRLF line endings"
        } else {
            "start it with a `---` line, then `name:` and `description:`, then another `---` line"
        }));
    };
    match lines.find(|(_, line)| matches!(line.trim_end(), "---" | "...")) {
        Some((start, line)) => Ok(Bounds { opener, yaml: opener + first.len()..start, body: start + line.len() }),
        None => Err(SyntaxError::new(opener..opener + 3, "the front matter has no closing `---` line")
            .with_hint("add a line that contains only `---` after its last key")),
    }
}
