//! The compiler's graph with names and line numbers. These types are the JSON of `graph`.

pub(crate) mod formats;

use anyhow::{Result, bail};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Serialize, Serializer};
use sklink_compiler::{self as compiler, Database, Db, Document, EdgeKind, NameStatus, Resolved};
use sklink_compiler::{get_description, get_name, get_name_status, locate_range, lookup_link_target};
use sklink_syntax::name::suggest_names;

#[derive(Serialize)]
pub(crate) struct Graph {
    pub(crate) nodes: Vec<Node>,
    pub(crate) edges: Vec<Edge>,
    pub(crate) broken_links: usize,
}

#[derive(Serialize)]
pub(crate) struct Node {
    pub(crate) id: String,
    pub(crate) kind: &'static str,
    path: String,
    description: String,
}

#[derive(Serialize)]
pub(crate) struct Edge {
    pub(crate) from: String,
    pub(crate) to: String,
    #[serde(serialize_with = "serialize_edge_kind")]
    pub(crate) kind: EdgeKind,
    pub(crate) detail: Option<String>,
    pub(crate) path: String,
    pub(crate) line: usize,
}

/// A unique id for each document: its name, or `plugin:name` where that is shared, or else its path.
pub(crate) struct NodeIds(FxHashMap<Document, String>);

impl NodeIds {
    pub(crate) fn new(db: &Database) -> Self {
        // Resolving a name takes time linear in the documents that share it.
        let mut owners = FxHashMap::<String, Option<Document>>::default();
        let mut choose_id = |document: Document| {
            let name = get_name(db, document);
            let document = match get_name_status(db, document) {
                NameStatus::DuplicateOf(original) if compiler::check_document(db, document).redundant => *original,
                _ => document,
            };
            let qualified_name = document.plugin(db).map(|plugin| format!("{}:{name}", plugin.name));
            let is_unambiguous = |id: &String| {
                *owners.entry(id.clone()).or_insert_with(|| lookup_link_target(db, id, None).as_unique())
                    == Some(document)
            };
            let mut candidates = [name.to_owned()].into_iter().chain(qualified_name);
            candidates.find(is_unambiguous).unwrap_or_else(|| document.get_path(db).to_owned())
        };
        Self(
            db.documents()
                .iter()
                .chain(db.library_documents())
                .map(|&document| (document, choose_id(document)))
                .collect(),
        )
    }

    pub(crate) fn get_document_id(&self, db: &dyn Db, document: Document) -> String {
        self.0.get(&document).map_or(document.get_path(db), String::as_str).to_owned()
    }

    pub(crate) fn get_node_id(&self, db: &dyn Db, node: &compiler::Node) -> String {
        match node {
            compiler::Node::Document(document) => self.get_document_id(db, *document),
            compiler::Node::File(file) => file.path(db).to_owned(),
            compiler::Node::Value(name) => format!("values.{name}"),
        }
    }

    /// Resolves `query`, which is a document's name or the path of its entry file.
    pub(crate) fn find_document(&self, db: &dyn Db, query: &str) -> Result<Document> {
        match (db.find_document(query), lookup_link_target(db, query, None)) {
            (Some(document), _) | (_, Resolved::One(document)) => Ok(document),
            (_, Resolved::Several(all)) => {
                let ids: Vec<_> = all.iter().map(|document| self.get_document_id(db, *document)).collect();
                bail!("`{query}` names several documents; write one of {}", ids.join(", "))
            }
            (_, Resolved::Missing) => {
                let hint = suggest_names(query, self.0.values().map(String::as_str));
                bail!(
                    "no skill or catalog is named `{query}`; {}",
                    hint.as_deref().unwrap_or("`sklink list` shows the names")
                )
            }
        }
    }
}

impl Graph {
    pub(crate) fn new(db: &dyn Db, graph: &compiler::Graph, ids: &NodeIds) -> Self {
        let node = |node: &compiler::Node| Node {
            id: ids.get_node_id(db, node),
            kind: match node {
                compiler::Node::Document(document) => document.kind(db).as_noun(),
                compiler::Node::File(_) => "file",
                compiler::Node::Value(_) => "value",
            },
            path: node.get_path(db).to_owned(),
            description: match node {
                compiler::Node::Document(document) => get_description(db, *document).to_owned(),
                compiler::Node::File(_) => String::new(),
                compiler::Node::Value(name) => compiler::resolve_value(db, String::new(), name.clone())
                    .as_ref()
                    .map_or_default(|it| it.text.clone()),
            },
        };
        Self {
            nodes: graph.nodes.iter().map(node).collect(),
            edges: graph.edges.iter().map(|edge| Edge::new(db, edge, ids)).collect(),
            broken_links: graph.broken_links,
        }
    }

    /// Retains the node `id` and its transitive dependencies.
    pub(crate) fn retain_dependencies(&mut self, id: &str) {
        let mut dependencies = FxHashMap::<&str, Vec<&str>>::default();
        self.edges.iter().for_each(|edge| dependencies.entry(&edge.from).or_default().push(&edge.to));
        let (mut reachable, mut stack) = (FxHashSet::default(), vec![id]);
        while let Some(id) = stack.pop() {
            reachable.insert(id.to_owned());
            stack.extend(dependencies.remove(id).unwrap_or_default());
        }
        self.nodes.retain(|node| reachable.contains(&node.id));
        self.edges.retain(|edge| reachable.contains(&edge.from));
    }

    /// Removes the nodes without an edge, and returns their count.
    pub(crate) fn remove_unlinked_nodes(&mut self) -> usize {
        let linked: FxHashSet<_> = self.edges.iter().flat_map(|edge| [&edge.from, &edge.to]).collect();
        self.nodes.extract_if(.., |node| !linked.contains(&node.id)).count()
    }
}

impl Edge {
    pub(crate) fn new(db: &dyn Db, edge: &compiler::Edge, ids: &NodeIds) -> Self {
        let location = locate_range(db, edge.source_range.file, edge.source_range.range.clone());
        let (from, to) = (ids.get_node_id(db, &edge.from), ids.get_node_id(db, &edge.to));
        Self { from, to, kind: edge.kind, detail: edge.detail.clone(), path: location.path, line: location.start_line }
    }

    /// The end of a sentence that starts with `from`, such as "includes heavy-jobs#Memory".
    pub(crate) fn format_predicate(&self) -> String {
        let verb = match self.kind {
            EdgeKind::Call => "calls",
            EdgeKind::Include => "includes",
            EdgeKind::Copy => "copies",
            EdgeKind::Pick => "may pick",
            EdgeKind::Binding => "binds to",
            EdgeKind::Reference => "refers to",
            EdgeKind::Mention => "mentions",
            EdgeKind::Shared => "has a copy of",
            EdgeKind::Value if self.from.starts_with("values.") => "is read from",
            EdgeKind::Value => "states",
            EdgeKind::List => "lists",
        };
        match (&self.detail, &self.to) {
            (None, to) => format!("{verb} {to}"),
            (Some(axis), to) if matches!(self.kind, EdgeKind::Pick | EdgeKind::Binding) => {
                format!("{verb} {to} for {axis}")
            }
            (Some(section), to) if section.starts_with('#') => format!("{verb} {to}{section}"),
            (Some(file), to) => format!("{verb} {to}/{file}"),
        }
    }
}

fn serialize_edge_kind<S: Serializer>(kind: &EdgeKind, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(kind.as_str())
}
