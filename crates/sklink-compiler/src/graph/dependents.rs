//! Transitive dependents of a node or of a part of it.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::model::{Edge, EdgeKind, Graph, Node};
use crate::{Db, FileRange, link_document, paths};

/// What a change affects.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Subject {
    Node(Node),
    /// A range of a file, such as a section.
    Range(FileRange),
    /// A file or directory, inside or outside a document.
    Path(String),
}

/// One edge on a dependency path to the subject.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dependent<'g> {
    pub edge: &'g Edge,
    /// The index of the next dependent on the path. `None` if the edge's target is the subject.
    pub parent_index: Option<usize>,
    /// Every edge on the path embeds text, so the subject's text is in this dependent's output.
    pub embeds_subject: bool,
}

/// The changed part of a node.
#[derive(Clone, Copy)]
enum Part<'a> {
    Whole,
    Range(&'a FileRange),
    Path(&'a str),
}

impl Graph {
    /// Returns each edge that depends on `subject` once, nearest first.
    ///
    /// An include counts only if its range overlaps the changed range, contains a dependent link, or emits the changed
    /// file as a resource. Calls count only for a whole node, since they never read a body.
    pub fn find_dependents(&self, db: &dyn Db, subject: &Subject) -> Vec<Dependent<'_>> {
        let mut unvisited_edges = FxHashMap::<&Node, Vec<&Edge>>::default();
        for edge in &self.edges {
            unvisited_edges.entry(&edge.to).or_default().push(edge);
        }
        let (owner, subject_part, subject_path) = match subject {
            Subject::Node(node) => (node.clone(), Part::Whole, None),
            Subject::Range(range) => {
                (Node::from_path(db, range.file.path(db)), Part::Range(range), Some(range.file.path(db)))
            }
            Subject::Path(path) => (Node::from_path(db, path), Part::Path(path), Some(path.as_str())),
        };
        let is_affected = |node: &&Node| {
            **node == owner
                || !matches!(node, Node::Value(_))
                    && subject_path.is_some_and(|path| are_paths_nested(path, node.get_path(db)))
        };
        let mut dependents = Vec::<Dependent>::new();
        let mut queue: VecDeque<_> =
            self.nodes.iter().filter(is_affected).map(|node| (node, subject_part, None::<usize>)).collect();
        while let Some((node, part, through)) = queue.pop_front() {
            let is_dependent = |edge: &mut &Edge| match part {
                Part::Whole => true,
                _ if edge.kind == EdgeKind::Call => matches!(subject_part, Part::Whole),
                _ if through.is_some() && !edge.kind.embeds_text() => false,
                Part::Range(range) => edge.depends_on_range(db, range),
                Part::Path(path) => edge.depends_on_path(db, path),
            };
            for edge in unvisited_edges.entry(node).or_default().extract_if(.., is_dependent) {
                let embeds_subject =
                    edge.kind.embeds_text() && through.is_none_or(|index| dependents[index].embeds_subject);
                if edge.kind.embeds_text() || edge.kind == EdgeKind::Call {
                    let is_value = matches!(edge.from, Node::Value(_));
                    let part = if is_value { Part::Whole } else { Part::Range(&edge.source_range) };
                    // Embedding edges go first, so that an edge reachable by both kinds of path counts as embedding.
                    let insert_index = if embeds_subject {
                        queue.partition_point(|(.., it)| it.is_none_or(|it| dependents[it].embeds_subject))
                    } else {
                        queue.len()
                    };
                    queue.insert(insert_index, (&edge.from, part, Some(dependents.len())));
                }
                dependents.push(Dependent { edge, parent_index: through, embeds_subject });
            }
        }
        dependents
    }
}

impl Edge {
    fn depends_on_range(&self, db: &dyn Db, changed: &FileRange) -> bool {
        let path = changed.file.path(db);
        match &self.target_range {
            Some(range) => range.overlaps_range(changed) || self.emits_resource(db, path),
            None => self.kind.embeds_text() && self.target_paths.iter().any(|target| are_paths_nested(target, path)),
        }
    }

    fn depends_on_path(&self, db: &dyn Db, changed: &str) -> bool {
        let range_path = self.target_range.as_ref().map(|range| range.file.path(db));
        self.target_paths.iter().map(String::as_str).chain(range_path).any(|target| are_paths_nested(target, changed))
            || self.emits_resource(db, changed)
    }

    fn emits_resource(&self, db: &dyn Db, path: &str) -> bool {
        matches!(self.kind, EdgeKind::Include | EdgeKind::Pick)
            && self.from.as_document().is_some_and(|from| {
                let mut sources = link_document(db, from).emitted_sources.iter();
                sources.any(|source| paths::strip_directory(path, source).is_some())
            })
    }
}

/// Whether one of the two paths is the other or its ancestor.
fn are_paths_nested(first: &str, second: &str) -> bool {
    paths::strip_directory(first, second).is_some() || paths::strip_directory(second, first).is_some()
}
