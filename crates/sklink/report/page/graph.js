// The dependency graph, whole or around the node in focus.

/** @import { Edge, Graph, GraphNode } from "./data.d.ts" */
/** @import { EdgeIndex } from "./layout.js" */
/** @import { Child } from "./dom.js" */
import {
  createBadge,
  createFocusLink,
  createHtml,
  createNote,
  createPagedList,
  createSection,
  formatCount,
  formatNumber,
} from "./dom.js";
import { renderLayout } from "./drawing.js";
import {
  getDegree,
  getNeighbor,
  layOutGraph,
  layOutNeighborhood,
  listNodesByDistance,
  MAX_OVERVIEW_NODES,
} from "./layout.js";

/** @type {(graph: Graph) => Map<string, GraphNode>} */
const indexNodes = (graph) => new Map(graph.nodes.map((node) => [node.id, node]));

/** @type {(graph: Graph, links: EdgeIndex, focus: GraphNode) => HTMLElement} */
export function renderNodeSection(graph, links, focus) {
  const heading = [focus.id, createBadge(focus.kind, `node-${focus.kind}`)];
  return createSection("graph", heading, [
    createHtml("p", { class: "description" }, [focus.description]),
    createHtml("p", { class: "location" }, [focus.path]),
    getDegree(links, focus.id) > 0
      ? renderLayout(layOutNeighborhood(links, focus.id), indexNodes(graph), focus.id)
      : createNote("It links to nothing, and nothing links to it."),
    createHtml("div", { class: "halves" }, [
      renderNeighbors("Used by", links, focus.id, "incoming"),
      renderNeighbors("Uses", links, focus.id, "outgoing"),
    ]),
  ]);
}

/** @type {(graph: Graph, links: EdgeIndex) => HTMLElement} */
export function renderGraphSection(graph, links) {
  const linked = graph.nodes.map((node) => node.id).filter((id) => getDegree(links, id) > 0);
  const [mostLinked] = linked.toSorted((a, b) => getDegree(links, b) - getDegree(links, a));
  const fits = linked.length <= MAX_OVERVIEW_NODES;
  const unlinkedCount = graph.nodes.length - linked.length;
  const notes = [
    !mostLinked && "Nothing links to anything else yet. `sklink extract` turns repeated text into links.",
    !fits && `${formatNumber(linked.length)} are linked, too many to draw at once. This is the most linked one.`,
    mostLinked && "Search, or click a name, to focus on it.",
    mostLinked && unlinkedCount > 0 && `Not drawn: ${formatNumber(unlinkedCount)} without links.`,
    graph.broken_links > 0 && `Not drawn: ${formatCount(graph.broken_links, "broken link")}.`,
  ];
  const layout = mostLinked && (fits ? layOutGraph(links, linked) : layOutNeighborhood(links, mostLinked));
  const picture = layout && renderLayout(layout, indexNodes(graph), fits ? "" : mostLinked);
  return createSection("graph", ["Dependencies"], [createNote(notes.filter(Boolean).join(" ")), picture || null]);
}

/**
 * Lists every edge of `id` in one direction, and then every node that it reaches only through another.
 * @type {(title: string, links: EdgeIndex, id: string, direction: keyof EdgeIndex) => Child}
 */
function renderNeighbors(title, links, id, direction) {
  const edges = links[direction].get(id);
  if (!edges) return null;
  /** @type {(edge: Edge) => HTMLElement} */
  const createEdgeRow = (edge) =>
    createHtml("div", { class: "edge" }, [
      createBadge(edge.kind),
      createFocusLink(getNeighbor(edge, direction)),
      edge.detail && createHtml("span", { class: "note" }, [edge.detail]),
      createHtml("span", { class: "location" }, [`${edge.path}:${edge.line}`]),
    ]);
  const indirectIds = listNodesByDistance(links, id, direction).slice(1).flat();
  return createHtml("div", { class: direction }, [
    createHtml("h3", {}, [`${title} (${formatCount(edges.length, "link")})`]),
    createPagedList(edges, 8, createEdgeRow),
    indirectIds.length > 0 && createHtml("h3", {}, [`Through others (${formatNumber(indirectIds.length)})`]),
    createPagedList(indirectIds, 8, (other) => createHtml("div", { class: "indirect" }, [createFocusLink(other)])),
  ]);
}
