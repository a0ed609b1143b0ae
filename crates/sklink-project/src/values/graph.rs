//! The nodes and edges of values in the dependency graph.

use sklink_compiler::{Database, Document, Edge, EdgeKind, FileRange, Graph, Node, Page};
use sklink_compiler::{find_value_placeholders, iter_pages, resolve_value};

use super::search::ValueSearch;
use crate::project::Project;

impl Project {
    /// Adds an edge from each placeholder and restatement to its value, and from each value to its source.
    pub(crate) fn add_value_edges(&self, graph: &mut Graph) {
        let (db, names) = (self.db(), self.config().values.keys());
        if self.config().values.is_empty() {
            return;
        }
        graph.nodes.extend(names.clone().cloned().map(Node::Value));
        let search = ValueSearch::new(self);
        let documents: Vec<_> = graph.nodes.iter().filter_map(Node::as_document).collect();
        let mut edges = db.map_parallel(&documents, |db, &document| list_placeholder_edges(db, document)).concat();
        for file in search.find_restatements(db).files {
            let ranges = file.restatements.iter().map(|it| FileRange { file: file.file, range: it.range.clone() });
            let from = Node::from_path(db, file.file.path(db));
            let create_edge =
                |range| Edge::new(EdgeKind::Value, from.clone(), range, Node::Value(file.name.to_owned()));
            edges.extend(ranges.filter(|range| file.value.source.as_ref() != Some(range)).map(create_edge));
        }
        for name in names {
            if let Some(source) = resolve_value(db, String::new(), name.clone()).ok().and_then(|it| it.source.as_ref())
            {
                let (from, setting) = (Node::Value(name.clone()), search.locate_setting(db, name));
                edges.push(Edge::to_path(db, EdgeKind::Value, from, setting, source.file.path(db)));
            }
        }
        graph.add_edges(edges);
    }
}

fn list_placeholder_edges(db: &Database, document: Document) -> Vec<Edge> {
    let mut edges = Vec::new();
    for Page { file, .. } in iter_pages(db, document) {
        for (range, name, _) in find_value_placeholders(db, file).filter(|(.., scope)| scope.is_empty()) {
            let (from, to) = (Node::Document(document), Node::Value(name.to_owned()));
            edges.push(Edge::new(EdgeKind::Value, from, FileRange { file, range }, to));
        }
    }
    edges
}
