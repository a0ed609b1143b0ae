//! The dependency graph between documents, used by `graph`, `why`, the report and the lints.

mod dependents;
mod mentions;
mod model;
mod requirements;

use sklink_syntax::{Include, Link};

pub use self::dependents::{Dependent, Subject};
pub use self::mentions::get_original;
pub use self::model::{Edge, EdgeKind, Graph, Node};
pub use self::requirements::Requirements;
use crate::external_path::ExternalPath;
use crate::linking::is_in_directive;
use crate::names::resolve_unique_document;
use crate::parse::get_content;
use crate::resources::get_markdown_page;
use crate::tracker::DependencyTracker;
use crate::{Database, Db, Document, File, FileRange, Layout, Library, NameStatus, Page, SkillSelector, paths};
use crate::{
    find_target, get_axis_catalogs, get_link_attributes, get_name_status, iter_pages, parse_front_matter,
    parse_outline, resolve_include, select_skills,
};

impl Graph {
    /// `outside` are further Markdown files to search for tracked copies.
    pub fn new(db: &Database, outside: &[File]) -> Self {
        let mut graph = Self::default();
        let documents = db.map_parallel(db.documents(), |db, &document| build_document_graph(db, document).clone());
        for part in
            documents.into_iter().chain(db.map_parallel(outside, |db, &file| build_external_file_graph(db, file)))
        {
            graph.nodes.extend(part.nodes);
            graph.edges.extend(part.edges);
            graph.broken_links += part.broken_links;
        }
        // Of a library, the graph has the documents that the project reaches.
        let (mut next_edge, mut reached) = (0, rustc_hash::FxHashSet::default());
        while let Some(edge) = graph.edges.get(next_edge) {
            next_edge += 1;
            if let Some(document) = edge.to.as_document().filter(|it| it.is_library(db) && reached.insert(*it)) {
                graph.nodes.push(Node::Document(document));
                graph.edges.extend_from_slice(&build_document_graph(db, document).edges);
            }
        }
        graph
    }
}

#[salsa::tracked]
fn build_document_graph(db: &dyn Db, document: Document) -> Graph {
    if matches!(get_name_status(db, document), NameStatus::DuplicateOf(_))
        && Library::get(db).layout(db) != Layout::Mirror
    {
        return Graph::default();
    }
    let mut builder = GraphBuilder::new(db, Node::Document(document));
    for page in iter_pages(db, document) {
        builder.add_directive_edges(page.file, Some(document));
        builder.add_reference_edges(document, page);
    }
    let file = document.entry(db);
    for binding in &get_link_attributes(db, document).bindings {
        if let (Some(to), Ok(front)) =
            (resolve_unique_document(db, &binding.target_catalog, Some(document)), parse_front_matter(db, file))
        {
            let at = FileRange { file, range: front.get_key_range("bindings") };
            builder.add_edge(EdgeKind::Binding, at, to, None, binding.target_axis.clone());
        }
    }
    builder.graph
}

fn build_external_file_graph(db: &dyn Db, file: File) -> Graph {
    let mut builder = GraphBuilder::new(db, Node::File(file));
    if get_content(db, file).contains("sklink:copy") {
        builder.add_directive_edges(file, None);
    }
    if builder.graph.edges.is_empty() {
        builder.graph.nodes.clear();
    }
    builder.graph
}

struct GraphBuilder<'a> {
    db: &'a dyn Db,
    from: Node,
    graph: Graph,
}

impl<'a> GraphBuilder<'a> {
    fn new(db: &'a dyn Db, from: Node) -> Self {
        Self { db, graph: Graph { nodes: vec![from.clone()], ..Graph::default() }, from }
    }

    fn add_edge(
        &mut self,
        kind: EdgeKind,
        at: FileRange,
        to: Document,
        part: Option<FileRange>,
        detail: Option<String>,
    ) {
        if kind.embeds_text() || self.from != Node::Document(to) {
            let edge = Edge::new(kind, self.from.clone(), at, Node::Document(to));
            self.graph.edges.push(Edge { target_range: part, detail, ..edge });
        }
    }

    fn add_directive_edges(&mut self, file: File, owner: Option<Document>) {
        let db = self.db;
        // Link blocks outside documents are never compiled, so only tracked copies have edges.
        for directive in parse_outline(db, file).directives.iter().filter(|it| owner.is_some() || it.copy.is_some()) {
            let at = FileRange { file, range: directive.range.clone() };
            let link = directive.link.as_ref().ok();
            match (link, link.and_then(|link| resolve_unique_document(db, link.get_target()?, owner))) {
                (Some(Link::Call(_)), Some(to)) => self.add_edge(EdgeKind::Call, at, to, None, None),
                (Some(Link::Include(include)), Some(to)) => {
                    let kind = if directive.copy.is_some() { EdgeKind::Copy } else { EdgeKind::Include };
                    let detail = match (&include.file, &include.section) {
                        (file, Some(section)) => Some(format!("{}#{section}", file.as_deref().unwrap_or_default())),
                        (file, None) => file.clone(),
                    };
                    self.add_edge(
                        kind,
                        at,
                        to,
                        resolve_include(db, to, include).and_then(|it| it.find_range_with_heading(db)),
                        detail,
                    );
                }
                (Some(Link::Pick(pick)), _) => {
                    let mut seen = rustc_hash::FxHashSet::from_iter(owner);
                    for axis in &pick.axes {
                        for &to in get_axis_catalogs(db, axis.clone()).iter().filter(|to| seen.insert(**to)) {
                            let part = resolve_include(db, to, &Include::default())
                                .and_then(|it| it.find_range_with_heading(db));
                            self.add_edge(EdgeKind::Pick, at.clone(), to, part, Some(axis.clone()));
                        }
                    }
                    self.graph.broken_links += usize::from(seen.len() == usize::from(owner.is_some()));
                }
                (Some(Link::List(list)), _) => {
                    let skills = select_skills(db, &SkillSelector::new(db, list, file, owner)).unwrap_or_default();
                    for to in skills.iter().map(|skill| skill.document).filter(|&to| Some(to) != owner) {
                        let range = 0..parse_outline(db, to.entry(db)).body.start;
                        self.add_edge(
                            EdgeKind::List,
                            at.clone(),
                            to,
                            Some(FileRange { file: to.entry(db), range }),
                            None,
                        );
                    }
                    self.graph.broken_links += usize::from(skills.is_empty() && !list.optional);
                }
                _ => self.graph.broken_links += 1,
            }
        }
    }

    fn add_reference_edges(&mut self, document: Document, page: Page) {
        let (db, file) = (self.db, page.file);
        let (text, outline) = (get_content(db, file), parse_outline(db, file));
        let links = outline.references.iter().map(|it| (it.range.clone(), it.decode_path(), it.decode_fragment()));
        let spans = outline.code.iter().filter(|code| text[code.range.clone()].contains("../"));
        let words =
            spans.flat_map(|code| code.iter_path_words(text)).map(|it| (it.range.clone(), text[it.range].into(), None));
        for (range, written, fragment) in
            links.chain(words).filter(|(range, ..)| !is_in_directive(outline, range.start))
        {
            let external_path = ExternalPath::new(db, document, page, &written);
            if let Some((to, inside)) =
                external_path.and_then(|external_path| external_path.resolve_sibling(&DependencyTracker::new(db, None)))
            {
                let target =
                    find_target(db, to, "", &inside).and_then(|target| Some(get_markdown_page(db, to, target)?.file));
                let part =
                    target.zip(fragment.as_deref()).and_then(|(file, fragment)| find_anchor_range(db, file, fragment));
                let path = paths::resolve_path(to.get_directory(db), &inside);
                let detail = (target != Some(to.entry(db)) && !matches!(&*inside, "" | ".")).then_some(inside);
                let edge =
                    Edge::new(EdgeKind::Reference, self.from.clone(), FileRange { file, range }, Node::Document(to));
                let target_paths = Vec::from_iter(detail.is_some().then_some(path));
                self.graph.edges.extend((to != document).then_some(Edge {
                    target_range: part,
                    target_paths,
                    detail,
                    ..edge
                }));
            }
        }
    }
}

/// The section that a link's fragment names.
fn find_anchor_range(db: &dyn Db, file: File, fragment: &str) -> Option<FileRange> {
    let outline = parse_outline(db, file);
    let index =
        crate::index_anchors(db, file).find_heading(fragment).filter(|index| !outline.headings[*index].nested)?;
    Some(FileRange { file, range: outline.get_section_range(index) })
}
