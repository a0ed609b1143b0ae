//! The graph as text, for Graphviz and for Mermaid.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};
use sklink_compiler::EdgeKind;

use super::{Edge, Graph};

pub(crate) fn render_text(graph: &Graph) -> String {
    let mut outgoing = FxHashMap::<_, Vec<_>>::default();
    deduplicate_edges(&graph.edges).for_each(|edge| outgoing.entry(&edge.from).or_default().push(edge));
    let targets: FxHashSet<_> = graph.edges.iter().map(|edge| &edge.to).collect();
    let mut out = String::new();
    for node in graph.nodes.iter().filter(|node| outgoing.contains_key(&node.id) || !targets.contains(&node.id)) {
        let _ = writeln!(out, "{}{}", node.id, if node.kind == "catalog" { " (catalog)" } else { "" });
        for edge in outgoing.get(&node.id).into_iter().flatten() {
            let _ = writeln!(out, "  {}", edge.format_predicate());
        }
    }
    out
}

pub(crate) fn render_dot(graph: &Graph) -> String {
    let quoted = |text: &str| format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;"));
    let mut out = String::from("digraph skills {\n  rankdir=LR;\n");
    for node in &graph.nodes {
        let shape = match node.kind {
            "skill" => "box",
            "catalog" => "ellipse",
            "value" => "hexagon",
            _ => "note",
        };
        let _ = writeln!(out, "  {} [shape={shape}];", quoted(&node.id));
    }
    for edge in deduplicate_edges(&graph.edges) {
        let (from, to, style) =
            (quoted(&edge.from), quoted(&edge.to), if is_unconditional(edge) { "solid" } else { "dashed" });
        let _ = writeln!(out, "  {from} -> {to} [label={}, style={style}];", quoted(&format_label(edge)));
    }
    out + "}\n"
}

pub(crate) fn render_mermaid(graph: &Graph) -> String {
    // Names are only ever labels, since `end` and `graph` are keywords.
    let node_indices: FxHashMap<_, _> = graph.nodes.iter().zip(0..).map(|(node, index)| (&node.id, index)).collect();
    let escape =
        |c: char| if c.is_alphanumeric() || " -./".contains(c) { c.to_string() } else { format!("#{};", u32::from(c)) };
    let quoted = |text: &str| format!("\"{}\"", text.chars().map(escape).collect::<String>());
    let mut out = String::from("flowchart LR\n");
    for (index, node) in graph.nodes.iter().enumerate() {
        let (open, close) = match node.kind {
            "skill" => ("[", "]"),
            "catalog" => ("([", "])"),
            "value" => ("{{", "}}"),
            _ => ("[/", "/]"),
        };
        let _ = writeln!(out, "  n{index}{open}{}{close}", quoted(&node.id));
    }
    for edge in deduplicate_edges(&graph.edges) {
        if let (Some(from), Some(to)) = (node_indices.get(&edge.from), node_indices.get(&edge.to)) {
            let _ = writeln!(
                out,
                "  n{from} {}|{}| n{to}",
                if is_unconditional(edge) { "-->" } else { "-.->" },
                quoted(&format_label(edge))
            );
        }
    }
    out
}

/// Yields each repeated link once.
fn deduplicate_edges(edges: &[Edge]) -> impl Iterator<Item = &Edge> {
    let mut seen = FxHashSet::default();
    edges.iter().filter(move |edge| seen.insert((&edge.from, &edge.to, edge.kind, &edge.detail)))
}

/// Whether the link always takes effect.
fn is_unconditional(edge: &Edge) -> bool {
    !matches!(edge.kind, EdgeKind::Pick | EdgeKind::Binding | EdgeKind::Reference | EdgeKind::Mention)
}

fn format_label(edge: &Edge) -> String {
    edge.detail.iter().fold(edge.kind.as_str().to_owned(), |kind, detail| format!("{kind} {detail}"))
}
