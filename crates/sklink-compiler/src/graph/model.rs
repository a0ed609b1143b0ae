//! The nodes and edges of the dependency graph.

use rustc_hash::FxHashSet;

use crate::{Db, Document, File, FileRange, find_owner, paths};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Graph {
    /// Documents in the order of their paths, then the other nodes in the order of their first edge.
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    /// The number of link blocks that are malformed or unresolved, which have no edge.
    pub broken_links: usize,
}

impl Graph {
    /// Appends `edges`, and those of their endpoints that are no nodes yet.
    pub fn add_edges(&mut self, edges: impl IntoIterator<Item = Edge>) {
        let first_index = self.edges.len();
        self.edges.extend(edges);
        let mut known_nodes: FxHashSet<_> = self.nodes.iter().collect();
        let endpoints = self.edges[first_index..].iter().flat_map(|edge| [&edge.from, &edge.to]);
        let new_nodes: Vec<_> = endpoints.filter(|node| known_nodes.insert(node)).cloned().collect();
        self.nodes.extend(new_nodes);
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Document(Document),
    /// A file or directory outside every document, such as `AGENTS.md` or the source of shared files.
    File(File),
    /// A key of `[values]`.
    Value(String),
}

impl Node {
    /// Returns the document that contains `path`, or else a node for `path` itself.
    pub fn from_path(db: &dyn Db, path: &str) -> Self {
        find_owner(db, path).map_or_else(|| Self::File(db.intern_file(path)), Self::Document)
    }

    pub fn as_document(&self) -> Option<Document> {
        if let Self::Document(document) = self { Some(*document) } else { None }
    }

    /// Returns a document's entry file, a file's own path, or the configuration file for a value.
    pub fn get_path<'db>(&self, db: &'db dyn Db) -> &'db str {
        match self {
            Self::Document(document) => document.get_path(db),
            Self::File(file) => file.path(db),
            Self::Value(_) => "sklink.toml",
        }
    }
}

/// A dependency of `from` on `to`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    pub kind: EdgeKind,
    pub from: Node,
    /// Where the link is written.
    pub source_range: FileRange,
    pub to: Node,
    /// The range that the link includes or references. `None` for whole files, or for the node as a whole.
    pub target_range: Option<FileRange>,
    /// The project paths of the files or directories that the link takes or names as a whole.
    pub target_paths: Vec<String>,
    /// The section, file or axis that it names.
    pub detail: Option<String>,
}

impl Edge {
    /// Creates an edge to the node `to` as a whole.
    pub fn new(kind: EdgeKind, from: Node, source_range: FileRange, to: Node) -> Self {
        Self { kind, from, source_range, to, target_range: None, target_paths: Vec::new(), detail: None }
    }

    /// Creates an edge to the file or directory at `path`, which may be inside a document.
    pub fn to_path(db: &dyn Db, kind: EdgeKind, from: Node, source_range: FileRange, path: &str) -> Self {
        let to = Node::from_path(db, path);
        let owner = to.as_document().filter(|owner| owner.get_path(db) != path);
        let detail = owner.and_then(|owner| paths::strip_directory(owner.get_directory(db), path));
        let detail = detail.filter(|inner_path| !inner_path.is_empty()).map(str::to_owned);
        Self { detail, target_paths: vec![path.to_owned()], ..Self::new(kind, from, source_range, to) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum EdgeKind {
    Call,
    Include,
    /// A tracked copy.
    Copy,
    /// To each candidate of a pick block.
    Pick,
    Binding,
    /// A path into another document.
    Reference,
    /// A skill's name used as a name.
    Mention,
    /// From a skill to the source of a `[[shared]]` entry that it receives.
    Shared,
    /// From what states a value to the value, and from the value to the file that defines it.
    Value,
    /// From a list block to each skill that it lists.
    List,
}

impl EdgeKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Call => "call",
            Self::Include => "include",
            Self::Copy => "copy",
            Self::Pick => "pick",
            Self::Binding => "binding",
            Self::Reference => "reference",
            Self::Mention => "mention",
            Self::Shared => "shared",
            Self::Value => "value",
            Self::List => "list",
        }
    }

    /// Whether the target's content becomes part of what links to it.
    pub fn embeds_text(self) -> bool {
        matches!(self, Self::Include | Self::Copy | Self::Pick | Self::Shared | Self::Value | Self::List)
    }
}

impl FileRange {
    pub(super) fn overlaps_range(&self, other: &Self) -> bool {
        self.file == other.file && self.range.start < other.range.end && other.range.start < self.range.end
    }
}
