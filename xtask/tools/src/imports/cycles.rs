//! Finds cycles among the files of a crate.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

/// For each file, the files that it imports from, each with the names of the imported items.
pub(super) type ImportGraph = BTreeMap<String, BTreeMap<String, BTreeSet<String>>>;

/// Describes the shortest cycles that share no edge. The result is empty only if `graph` is acyclic.
pub(super) fn find_cycles(graph: &ImportGraph) -> Vec<String> {
    let edges = graph.iter().flat_map(|(from, targets)| targets.keys().map(move |to| (from, to)));
    let mut cycles: Vec<_> = edges.filter_map(|(from, to)| find_shortest_cycle(graph, from, to)).collect();
    cycles.sort_by_key(Vec::len);
    let (mut reported_edges, mut descriptions) = (BTreeSet::<&[&str; 2]>::new(), Vec::new());
    for cycle in &cycles {
        if cycle.array_windows::<2>().all(|edge| !reported_edges.contains(edge)) {
            reported_edges.extend(cycle.array_windows::<2>());
            let steps = cycle.array_windows().map(|&[from, to]| {
                format!(" -> {to} ({})", Vec::from_iter(graph[from][to].iter().map(String::as_str)).join(", "))
            });
            descriptions.push(format!("{}{}", cycle[0], steps.collect::<String>()));
        }
    }
    descriptions
}

/// Returns the shortest path that starts with the edge `from` to `to`, and ends at `from`.
fn find_shortest_cycle<'a>(graph: &'a ImportGraph, from: &'a str, to: &'a str) -> Option<Vec<&'a str>> {
    let (mut visited, mut queue) = (BTreeSet::from([to]), VecDeque::from([vec![from, to]]));
    while let Some(path) = queue.pop_front() {
        let last = *path.last()?;
        if last == from {
            return Some(path);
        }
        let targets = graph.get(last).into_iter().flat_map(BTreeMap::keys).map(String::as_str);
        queue.extend(targets.filter(|target| visited.insert(target)).map(|target| [&path[..], &[target]].concat()));
    }
    None
}
