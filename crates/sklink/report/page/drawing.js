// Draws a layout as SVG.

/** @import { GraphNode } from "./data.d.ts" */
/** @import { Box, Layout } from "./layout.js" */
/** @typedef {{ x: number, y: number, width: number }} Position The middle of a box's left edge, and its width. */
import { createBadge, createHtml, createSvg, formatNumber } from "./dom.js";
import { formatHash } from "./state.js";

const SIZE = {
  box: 24,
  row: 31,
  gapRow: 12,
  gutter: 44,
  charWidth: 6.8,
  padding: 18,
  maxLabelChars: 26,
  overflowLabel: 90,
};
/** A wider image scrolls, since smaller text would be illegible. */
const MIN_SCALE = 0.8;

/** @type {(id: string) => string} */
const truncateLabel = (id) =>
  [...id].length > SIZE.maxLabelChars ? `${[...id].slice(0, SIZE.maxLabelChars - 1).join("")}…` : id;

/**
 * Characters from U+1100 (Hangul) on are about twice as wide.
 * @type {(text: string) => number}
 */
const estimateTextWidth = (text) =>
  [...text].reduce((sum, char) => sum + (char < "\u1100" ? 1 : 1.9) * SIZE.charWidth, 0);

/** @type {(columns: Layout["columns"]) => { positions: Map<Box, Position>, overflowLabels: SVGElement[], width: number, height: number }} */
function computePositions(columns) {
  /** @type {(box: Box) => number} */
  const getRowHeight = (box) => (box.id ? SIZE.row : SIZE.gapRow);
  const heights = columns.map(({ boxes, hidden }) =>
    boxes.reduce((sum, box) => sum + getRowHeight(box), Math.sign(hidden) * SIZE.row),
  );
  const height = Math.max(...heights);
  /** @type {Map<Box, Position>} */
  const positions = new Map();
  /** @type {SVGElement[]} */
  const overflowLabels = [];
  let x = 2;
  for (const [index, { boxes, hidden }] of columns.entries()) {
    const width =
      SIZE.padding +
      Math.max(hidden > 0 ? SIZE.overflowLabel : 0, ...boxes.map((box) => estimateTextWidth(truncateLabel(box.id))));
    let y = (height - (heights[index] ?? 0)) / 2;
    for (const box of boxes) {
      positions.set(box, { x, y: y + getRowHeight(box) / 2, width });
      y += getRowHeight(box);
    }
    if (hidden > 0)
      overflowLabels.push(
        createSvg("text", { x: x + width / 2, y: y + 18, class: "rest" }, [`and ${formatNumber(hidden)} more`]),
      );
    x += width + SIZE.gutter;
  }
  return { positions, overflowLabels, width: x - SIZE.gutter + 2, height };
}

/** @type {(route: Position[]) => string} */
function formatCurve(route) {
  const steps = route.flatMap((to, index) => {
    const from = route[index - 1];
    if (!from) return [];
    const [x1, x2] = to.x > from.x ? [from.x + from.width, to.x] : [from.x, to.x + to.width];
    const middle = (x1 + x2) / 2;
    return [`${index === 1 ? "M" : "L"}${x1},${from.y} C${middle},${from.y} ${middle},${to.y} ${x2},${to.y}`];
  });
  return steps.join(" ");
}

/** @type {(layout: Layout, nodes: Map<string, GraphNode>, center: string) => HTMLElement} */
export function renderLayout({ columns, arrows }, nodes, center) {
  const { positions, overflowLabels, width, height } = computePositions(columns);
  // One skill may mention another on many lines.
  const distinct = new Map(arrows.map((arrow) => [`${arrow.edge.from}\n${arrow.edge.to}\n${arrow.edge.kind}`, arrow]));
  const paths = [...distinct.values()].map(({ route, edge }) => {
    const d = formatCurve(route.flatMap((box) => positions.get(box) ?? []));
    const title = createSvg("title", {}, [`${edge.from} → ${edge.to}: ${edge.kind} ${edge.detail ?? ""}`]);
    return { edge, path: createSvg("path", { d, class: `arrow ${edge.kind}`, "marker-end": "url(#tip)" }, [title]) };
  });
  /** @type {(id: string) => void} */
  const highlightEdges = (id) => {
    for (const { edge, path } of paths) path.classList.toggle("faint", id !== "" && edge.from !== id && edge.to !== id);
  };
  const placed = [...positions].flatMap(([{ id }, position]) =>
    [nodes.get(id) ?? []].flat().map((node) => ({ node, ...position })),
  );
  const boxes = placed.map(({ node: { id, kind, description }, x, y, width }) => {
    const link = createSvg(
      "a",
      { href: formatHash({ focus: id }), class: `box node-${kind} ${id === center ? "center" : ""}` },
      [
        createSvg("title", {}, [`${id}\n${description}`]),
        createSvg("rect", { x, y: y - SIZE.box / 2, width, height: SIZE.box, rx: kind === "catalog" ? 12 : 4 }),
        createSvg("text", { x: x + width / 2, y: y + 4 }, [truncateLabel(id)]),
      ],
    );
    for (const type of ["mouseenter", "focus"]) link.addEventListener(type, () => highlightEdges(id));
    for (const type of ["mouseleave", "blur"]) link.addEventListener(type, () => highlightEdges(""));
    return link;
  });
  const arrowhead = createSvg(
    "marker",
    { id: "tip", markerWidth: 6, markerHeight: 6, refX: 5, refY: 2.5, orient: "auto" },
    [createSvg("path", { d: "M0,0 L5,2.5 L0,5 z" })],
  );
  const frame = { width, viewBox: `0 0 ${width} ${height}`, style: `min-width: ${width * MIN_SCALE}px` };
  const image = createSvg("svg", frame, [arrowhead, ...paths.map(({ path }) => path), ...boxes, ...overflowLabels]);
  const nodeKinds = [...new Set(placed.map(({ node }) => node.kind))].sort();
  const edgeKinds = [...new Set(arrows.map(({ edge }) => edge.kind))].sort();
  const legend = [
    ...nodeKinds.map((kind) => createBadge(kind, `node-${kind}`)),
    ...edgeKinds.map((kind) => createBadge(kind)),
  ];
  return createHtml("div", {}, [
    createHtml("div", { class: "picture" }, [image]),
    createHtml("p", { class: "legend" }, legend),
  ]);
}
