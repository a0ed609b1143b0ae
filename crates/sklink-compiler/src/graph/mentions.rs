//! The edges of mentions. Neither `build` nor `check` computes them.

use rustc_hash::FxHashSet;

use super::model::{Edge, EdgeKind, Graph, Node};
use crate::frozen_paths::is_frozen_path;
use crate::{Database, Db, Document, File, FileRange, Mention, MentionKind, NameStatus};
use crate::{find_mentions, find_target, get_name_status, locate_range, parse_outline, paths};

impl Graph {
    /// Adds the mentions in the documents, and in `other_files`, which belong to no document.
    pub fn add_mentions(&mut self, db: &Database, other_files: &[File]) {
        let mut files = Vec::new();
        for &document in db.documents().iter().filter(|&&document| get_original(db, document) == document) {
            let resources = document.resources(db).iter().map(|resource| resource.path.as_str());
            let is_read = |path: &&str| {
                (paths::has_markdown_extension(path) || paths::has_script_extension(path))
                    && !is_frozen_path(path, document.get_directory(db))
            };
            let paths = [document.get_path(db)].into_iter().chain(resources.filter(is_read));
            files.extend(paths.map(|path| (Node::Document(document), db.intern_file(path))));
        }
        files.extend(other_files.iter().map(|&file| (Node::File(file), file)));
        let edges = db.map_parallel(&files, |db, (from, file)| create_mention_edges(db, from, *file));

        // A line has one edge to each node, and a path that the linker resolves has its edge already.
        let get_key = |edge: &Edge| {
            let FileRange { file, range } = edge.source_range.clone();
            (edge.from.clone(), file, locate_range(db, file, range).start_line, edge.to.clone())
        };
        let mut seen: FxHashSet<_> =
            self.edges.iter().filter(|it| it.kind == EdgeKind::Reference).map(get_key).collect();
        let mut edges = edges.concat();
        edges.sort_by_key(|edge| edge.kind);
        self.add_edges(edges.into_iter().filter(|edge| seen.insert(get_key(edge))));
    }
}

fn create_mention_edges(db: &dyn Db, from: &Node, file: File) -> Vec<Edge> {
    let is_markdown = paths::has_markdown_extension(file.path(db));
    let create_edge = |Mention { range, target, kind }: &Mention| {
        let (target, source_range) = (get_original(db, *target), FileRange { file, range: range.clone() });
        // The text of a tracked copy belongs to its source.
        if *from == Node::Document(target)
            || is_markdown && parse_outline(db, file).find_directive_at(range.start).is_some()
        {
            return None;
        }
        match kind {
            MentionKind::Directory(inner_path) => {
                let exists = !inner_path.is_empty() && find_target(db, target, "", inner_path).is_some();
                Some(if exists {
                    let path = paths::resolve_path(target.get_directory(db), inner_path);
                    Edge::to_path(db, EdgeKind::Reference, from.clone(), source_range, &path)
                } else {
                    Edge::new(EdgeKind::Reference, from.clone(), source_range, Node::Document(target))
                })
            }
            MentionKind::Skill | MentionKind::Invocation | MentionKind::Marked if is_markdown => {
                Some(Edge::new(EdgeKind::Mention, from.clone(), source_range, Node::Document(target)))
            }
            _ => None,
        }
    };
    find_mentions(db, file).iter().filter_map(create_edge).collect()
}

/// Returns the document of which `document` is a copy or a host's edition, or else `document`.
pub fn get_original(db: &dyn Db, document: Document) -> Document {
    match get_name_status(db, document) {
        NameStatus::DuplicateOf(original) | NameStatus::MirrorOf(original) => *original,
        NameStatus::Unique | NameStatus::ConflictsWith(_) => document,
    }
}
