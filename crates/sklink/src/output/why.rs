//! The reply of `why`, as JSON and as text.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use rustc_hash::FxHashMap;
use serde::Serialize;
use sklink_compiler::EdgeKind;

use super::format_count;
use crate::graph::Edge;

/// Deeper links are not indented further. Each line names both of its ends.
const MAX_INDENT_DEPTH: usize = 12;
/// Beyond this many lines, the dependents are listed by name only.
const MAX_LINE_COUNT: usize = 30;
const LINE_WIDTH: usize = 100;

#[derive(Serialize)]
pub(crate) struct Reply {
    pub(crate) subject: String,
    pub(crate) dependents: BTreeSet<String>,
    pub(crate) links: Vec<Link>,
    /// One edge to each skill that must be installed with the subject.
    pub(crate) requires: Vec<Edge>,
    /// One edge to each other skill that the subject names.
    pub(crate) mentions: Vec<Edge>,
}

#[derive(Serialize)]
pub(crate) struct Link {
    #[serde(flatten)]
    pub(crate) edge: Edge,
    /// The index of the link that this one depends through.
    pub(crate) through: Option<usize>,
    pub(crate) gets_text: bool,
}

impl Reply {
    /// `shows_all` disables merging and the limit on lines.
    pub(crate) fn format_text(&self, shows_all: bool) -> String {
        let mut text = self.format_tree(shows_all);
        let is_abridged = !shows_all && text.lines().count() > MAX_LINE_COUNT;
        if is_abridged {
            text = self.format_groups();
        }
        let embedding_links =
            self.links.iter().filter(|link| link.gets_text && self.dependents.contains(&link.edge.from));
        let embedding_count = embedding_links.map(|link| &link.edge.from).collect::<BTreeSet<_>>().len();
        let (subject, dependents) = (&self.subject, format_count(self.dependents.len(), "dependent"));
        let _ = match embedding_count {
            _ if self.dependents.is_empty() => write!(text, "Nothing depends on {subject}."),
            0 => write!(text, "{subject} has {dependents}."),
            _ => write!(text, "{subject} has {dependents}, {embedding_count} of them with its text."),
        };
        text += if is_abridged { " `--all` prints each link with its line.\n" } else { "\n" };
        for (title, edges) in [("Install with it", &self.requires), ("It also mentions", &self.mentions)] {
            if shows_all && !edges.is_empty() {
                let _ = writeln!(text, "{title}:");
                edges.iter().for_each(|edge| text += &format!("  {}\n", format_edge(edge, 0)));
            } else if !edges.is_empty() {
                text += &format_names(title, &edges.iter().map(|edge| edge.to.as_str()).collect());
            }
        }
        text
    }

    /// Indents each link under the link that it depends through. Repeated links share a line, unless `shows_all`.
    fn format_tree(&self, shows_all: bool) -> String {
        let (mut children, mut roots) = (vec![Vec::new(); self.links.len()], Vec::new());
        let (mut first_indices, mut repeat_counts) = (FxHashMap::default(), vec![0; self.links.len()]);
        for (index, Link { edge, through, gets_text }) in self.links.iter().enumerate() {
            let is_leaf = !gets_text && edge.kind != EdgeKind::Call;
            let first_index = *first_indices.entry((&edge.from, edge.kind, &edge.to, through)).or_insert(index);
            match through {
                _ if is_leaf && !shows_all && first_index != index => repeat_counts[first_index] += 1,
                Some(through) => children[*through].push(index),
                None => roots.push(index),
            }
        }
        let (mut text, mut stack) = (String::new(), Vec::from_iter(roots.into_iter().rev().map(|index| (index, 0))));
        while let Some((index, depth)) = stack.pop() {
            let indent = "  ".repeat(MAX_INDENT_DEPTH.min(depth));
            let _ = writeln!(text, "{indent}{}", format_edge(&self.links[index].edge, repeat_counts[index]));
            stack.extend(children[index].iter().rev().map(|&index| (index, depth + 1)));
        }
        text
    }

    /// Names each dependent once, under its strongest kind of link.
    fn format_groups(&self) -> String {
        let mut keys = BTreeMap::new();
        for link in self.links.iter().filter(|link| self.dependents.contains(&link.edge.from)) {
            let key = (!link.gets_text, link.through.is_some(), link.edge.kind);
            keys.entry(link.edge.from.as_str()).and_modify(|strongest| *strongest = key.min(*strongest)).or_insert(key);
        }
        let mut groups = BTreeMap::<_, BTreeSet<_>>::new();
        keys.into_iter().for_each(|(name, key)| _ = groups.entry(key).or_default().insert(name));
        let format_group = |(&(_, is_indirect, kind), names): (&(bool, bool, EdgeKind), &BTreeSet<_>)| {
            let title = format!("By {}{} ({})", if is_indirect { "indirect " } else { "" }, kind.as_str(), names.len());
            format_names(&title, names)
        };
        groups.iter().map(format_group).collect()
    }
}

fn format_edge(edge: &Edge, repeat_count: usize) -> String {
    let repeats = if repeat_count == 0 { String::new() } else { format!(", and {repeat_count} more") };
    format!("{} {}  ({}:{}{repeats})", edge.from, edge.format_predicate(), edge.path, edge.line)
}

/// Formats `title: a, b, c`, wrapped and indented.
fn format_names(title: &str, names: &BTreeSet<&str>) -> String {
    let mut lines = vec![format!("{title}:")];
    for name in names {
        match lines.last_mut() {
            Some(line) if line.len() + name.len() + 2 <= LINE_WIDTH => *line += &format!(" {name},"),
            _ => lines.push(format!("  {name},")),
        }
    }
    format!("{}\n", lines.join("\n").trim_suffix(','))
}
