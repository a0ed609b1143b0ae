// Renders the page below the search box, for one state.

/** @import { GraphNode, Report } from "./data.d.ts" */
/** @import { Child } from "./dom.js" */
/** @import { EdgeIndex } from "./layout.js" */
/** @import { Matches } from "./search.js" */
/** @import { State } from "./state.js" */
/** @typedef {{ report: Report, links: EdgeIndex, nodesByDegree: GraphNode[] }} PageData */
import { renderCostSection } from "./cost.js";
import { createHtml, createNote, createPagedList, createSection, formatCount, formatNumber } from "./dom.js";
import { renderDiagnosticsSection, renderDriftSection } from "./findings.js";
import { renderGraphSection, renderNodeSection } from "./graph.js";
import { getDegree } from "./layout.js";
import { searchReport, selectNodeFindings } from "./search.js";
import { renderSharingSection, renderTargetSection } from "./sharing.js";
import { formatHash, OVERVIEW_HASH } from "./state.js";

/** @type {(data: PageData, state: State) => HTMLElement[]} */
export function renderView(data, state) {
  const matches = state.q ? searchReport(data.report, data.nodesByDegree, state.q) : undefined;
  const overviewLink = createHtml("a", { href: OVERVIEW_HASH, class: "overview" }, ["← Show everything"]);
  const sections = matches ? renderSearchResults(data, matches) : renderSections(data, state);
  // The findings precede the names, so that the keyboard reaches them first.
  return [
    createHtml("main", {}, [formatHash(state) !== OVERVIEW_HASH && overviewLink, ...sections]),
    renderNameList(data, matches?.nodes ?? data.nodesByDegree, state),
  ];
}

/** @type {(data: PageData, state: State) => Child[]} */
function renderSections({ report, links, nodesByDegree }, { finding, focus }) {
  if (finding) {
    const rules = report.drift.rules.filter(({ id }) => id === finding);
    const diagnostics = report.diagnostics.filter(({ id }) => id === finding);
    if (rules.length > 0) return [renderDriftSection({ ...report.drift, unchecked: [], omitted: null }, rules)];
    if (diagnostics.length > 0) return [renderDiagnosticsSection(report.diagnostics, diagnostics)];
    return [renderMissing(`This report has no finding \`${finding}\`. Its text may have changed since.`)];
  }
  if (focus) {
    const node = report.graph.nodes.find(({ id }) => id === focus);
    if (!node) return [renderMissing(`This report has nothing named \`${focus}\`.`)];
    const { rules, diagnostics } = selectNodeFindings(report, node);
    return [
      renderNodeSection(report.graph, links, node),
      renderDriftSection(report.drift, rules),
      renderDiagnosticsSection(report.diagnostics, diagnostics),
      node.kind === "skill" && renderTargetSection(report.targets, node.id),
      node.kind === "skill" && renderCostSection(report.stats, (id) => id === node.id),
    ];
  }
  return [
    renderDriftSection(report.drift, report.drift.rules),
    renderDiagnosticsSection(report.diagnostics, report.diagnostics),
    renderGraphSection(report.graph, links),
    renderSharingSection(nodesByDegree, links),
    renderTargetSection(report.targets),
    renderCostSection(report.stats, () => true),
  ];
}

/** @type {(data: PageData, matches: Matches) => Child[]} */
function renderSearchResults({ report, links }, { nodes, rules, diagnostics }) {
  const ids = new Set(nodes.map(({ id }) => id));
  const counts = [formatCount(nodes.length, "name"), formatCount(rules.length + diagnostics.length, "finding")];
  return [
    createHtml("p", { role: "status" }, [`${counts.join(" and ")} match.`]),
    rules.length > 0 && renderDriftSection(report.drift, rules),
    diagnostics.length > 0 && renderDiagnosticsSection(report.diagnostics, diagnostics),
    renderSharingSection(nodes, links),
    nodes.some(({ kind }) => kind === "skill") && renderCostSection(report.stats, (id) => ids.has(id)),
  ];
}

/** @type {(message: string) => HTMLElement} */
const renderMissing = (message) => createSection("missing", ["Not found"], [createNote(message)]);

/** @type {(data: PageData, nodes: GraphNode[], state: State) => HTMLElement} */
function renderNameList({ links, nodesByDegree }, nodes, { q, focus }) {
  /** @type {(node: GraphNode) => HTMLElement} */
  const createEntry = ({ id, kind }) =>
    createHtml("a", { href: formatHash({ focus: id }), title: id, "aria-current": String(id === focus) }, [
      createHtml("span", { class: `dot node-${kind}` }),
      createHtml("span", { class: "name" }, [id]),
      getDegree(links, id) > 0 && createHtml("span", { class: "note" }, [formatNumber(getDegree(links, id))]),
    ]);
  return createHtml("aside", { id: "names", class: q ? "results" : "", "aria-label": "Names" }, [
    createNote(`${formatNumber(nodes.length)} of ${formatNumber(nodesByDegree.length)}, most linked first`),
    createPagedList(nodes, 100, createEntry),
  ]);
}
