// Layered graph layout: edges run from left to right.

/** @import { Edge } from "./data.d.ts" */

/**
 * @typedef {object} EdgeIndex The edges of each node.
 * @property {Map<string, Edge[]>} outgoing
 * @property {Map<string, Edge[]>} incoming
 *
 * @typedef {object} Box
 * @property {string} id Empty for a gap, through which arrows cross a column.
 * @property {number} column
 * @property {number} row
 *
 * @typedef {object} Layout
 * @property {{ boxes: Box[], hidden: number }[]} columns
 * @property {{ route: Box[], edge: Edge }[]} arrows Each route goes from column to column.
 */

/** With more linked nodes than this, the whole graph is unreadable, so one node's neighborhood is shown. */
export const MAX_OVERVIEW_NODES = 40;
const MAX_COLUMN_ROWS = 12;

/** @type {(edges: Edge[]) => EdgeIndex} */
export const indexEdges = (edges) => ({
  outgoing: Map.groupBy(edges, (edge) => edge.from),
  incoming: Map.groupBy(edges, (edge) => edge.to),
});

/** @type {(links: EdgeIndex, id: string) => number} */
export const getDegree = (links, id) => (links.outgoing.get(id)?.length ?? 0) + (links.incoming.get(id)?.length ?? 0);

/**
 * Every linked node, one column to the right of all that use it. A cycle is broken at its back edge.
 * @type {(links: EdgeIndex, ids: string[]) => Layout}
 */
export function layOutGraph(links, ids) {
  /** @type {Map<string, Box>} */
  const boxes = new Map();
  /** @type {(id: string) => number} */
  const assignColumn = (id) => {
    const known = boxes.get(id);
    if (known) return known.column;
    const box = { id, column: -1, row: 0 };
    boxes.set(id, box);
    box.column = 1 + Math.max(-1, ...(links.incoming.get(id) ?? []).map((edge) => assignColumn(edge.from)));
    return box.column;
  };
  for (const id of ids) assignColumn(id);

  const used = [...new Set([...boxes.values()].map((box) => box.column))].sort((a, b) => a - b);
  for (const box of boxes.values()) box.column = used.indexOf(box.column);

  // Arrows to one node share their gaps.
  /** @type {Map<string, Box>} */
  const gaps = new Map();
  const arrows = [...links.outgoing.values()].flat().flatMap((edge) => {
    const [from, to] = [boxes.get(edge.from), boxes.get(edge.to)];
    if (!from || !to || from === to) return [];
    const step = Math.sign(to.column - from.column);
    const between = Array.from({ length: Math.abs(to.column - from.column) - 1 }, (_, index) => {
      const column = from.column + step * (index + 1);
      const gap = gaps.get(`${column} ${to.id}`) ?? { id: "", column, row: 0 };
      gaps.set(`${column} ${to.id}`, gap);
      return gap;
    });
    return [{ route: [from, ...between, to], edge }];
  });
  const all = [...boxes.values(), ...gaps.values()];
  const columns = used.map((_, column) => all.filter((box) => box.column === column));
  reduceCrossings(columns, arrows);
  return { columns: columns.map((column) => ({ boxes: column, hidden: 0 })), arrows };
}

/**
 * Orders each column by the barycenter of its neighbors, sweeping right and left in turn.
 * @type {(columns: Box[][], arrows: Layout["arrows"]) => void}
 */
function reduceCrossings(columns, arrows) {
  const pairs = arrows.flatMap(({ route }) =>
    route.flatMap((box, index) =>
      [route[index - 1], route[index + 1]].flatMap((other) => (other ? [{ box, other }] : [])),
    ),
  );
  const neighbors = Map.groupBy(pairs, ({ box }) => box);
  for (const side of [-1, 1, -1, 1, -1]) {
    for (const column of side < 0 ? columns : columns.toReversed()) {
      /** @type {(box: Box) => number} */
      const computeBarycenter = (box) => {
        const adjacent = (neighbors.get(box) ?? []).filter(({ other }) => other.column === box.column + side);
        return adjacent.length > 0
          ? adjacent.reduce((sum, { other }) => sum + other.row, 0) / adjacent.length
          : box.row;
      };
      column.sort((a, b) => computeBarycenter(a) - computeBarycenter(b));
      for (const [index, box] of column.entries()) box.row = index - (column.length - 1) / 2;
    }
  }
}

/**
 * The nodes that depend on `id`, or that it depends on, grouped by their distance from it.
 * @type {(links: EdgeIndex, id: string, direction: keyof EdgeIndex) => string[][]}
 */
export function listNodesByDistance(links, id, direction) {
  const seen = new Set([id]);
  const levels = [];
  for (let level = [id]; level.length > 0; ) {
    const edges = level.flatMap((inner) => links[direction].get(inner) ?? []);
    level = [...new Set(edges.map((edge) => getNeighbor(edge, direction))).difference(seen)];
    for (const other of level) seen.add(other);
    if (level.length > 0) levels.push(level);
  }
  return levels;
}

/** @type {(edge: Edge, direction: keyof EdgeIndex) => string} */
export const getNeighbor = (edge, direction) => (direction === "outgoing" ? edge.to : edge.from);

/**
 * One node, with its dependents to the left and its dependencies to the right, to a depth of two. The outer columns
 * count every node that is not drawn, at any distance.
 * @type {(links: EdgeIndex, id: string) => Layout}
 */
export function layOutNeighborhood(links, id) {
  const center = { id, column: 0, row: 0 };
  /** @type {Layout} */
  const layout = { columns: [{ boxes: [center], hidden: 0 }], arrows: [] };
  for (const direction of /** @type {const} */ (["incoming", "outgoing"])) {
    const [direct = [], ...indirect] = listNodesByDistance(links, id, direction);
    const isRightwards = direction === "outgoing";
    let inner = [center];
    for (const ids of [direct, indirect.flat()].filter((level) => level.length > 0)) {
      const steps = inner.flatMap((box) => (links[direction].get(box.id) ?? []).map((edge) => ({ box, edge })));
      const reached = new Set(steps.map(({ edge }) => getNeighbor(edge, direction)));
      const drawn = ids.filter((other) => reached.has(other)).slice(0, MAX_COLUMN_ROWS);
      inner = drawn.map((other, row) => ({ id: other, column: 0, row }));
      for (const { box, edge } of steps) {
        const outer = inner.find((candidate) => candidate.id === getNeighbor(edge, direction));
        if (outer) layout.arrows.push({ route: isRightwards ? [box, outer] : [outer, box], edge });
      }
      layout.columns[isRightwards ? "push" : "unshift"]({ boxes: inner, hidden: ids.length - inner.length });
    }
  }
  for (const [index, { boxes }] of layout.columns.entries()) for (const box of boxes) box.column = index;
  return layout;
}
