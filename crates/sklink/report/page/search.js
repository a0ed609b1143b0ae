// Selects the nodes and the findings that a search or a focus shows.

/** @import { Diagnostic, GraphNode, Report, Rule, SourceLocation } from "./data.d.ts" */
/** @typedef {{ nodes: GraphNode[], rules: Rule[], diagnostics: Diagnostic[] }} Matches */

/** @type {(text: string) => string} */
const foldCase = (text) => text.normalize("NFC").toLowerCase();

/** @type {(rule: Rule) => SourceLocation[]} */
const listLocations = (rule) => rule.variants.flatMap(({ source, copies }) => [source, ...copies]);

/** @type {(location: SourceLocation) => string} */
const formatLocation = ({ path, start_line, owner }) => `${path}:${start_line} ${owner ?? ""}`;

/** @type {(rule: Rule) => string} */
function formatRuleText(rule) {
  const texts = rule.variants.flatMap(({ reason, cause, copy_lines, source_lines }) => {
    const lines = [...copy_lines, ...source_lines].filter((line) => !line.context);
    return [reason, cause, ...lines.map((line) => line.segments.map(({ text }) => text).join(""))];
  });
  const locations = listLocations(rule).map(formatLocation);
  return [rule.id, rule.severity, rule.evidence, rule.headline, ...texts, ...locations].join("\n");
}

/** @type {(diagnostic: Diagnostic) => string} */
const formatDiagnosticText = ({ id, severity, message, hints, location }) =>
  [id, severity, message, ...hints, formatLocation(location)].join("\n");

/**
 * Returns what has every word of `query`. Nodes are ordered by an exact name, then other names, then descriptions.
 * @type {(report: Report, nodes: GraphNode[], query: string) => Matches}
 */
export function searchReport(report, nodes, query) {
  const phrase = foldCase(query).trim();
  const words = phrase.split(/\s+/);
  /** @type {(text: string) => boolean} */
  const hasAllWords = (text) => {
    const folded = foldCase(text);
    return words.every((word) => folded.includes(word));
  };
  const matchingNodes = nodes.filter((node) => hasAllWords(`${node.id} ${node.path} ${node.description}`));
  const byRank = Object.groupBy(matchingNodes, ({ id }) => Number(foldCase(id) !== phrase) + Number(!hasAllWords(id)));
  return {
    nodes: Object.values(byRank).flatMap((group) => group ?? []),
    rules: report.drift.rules.filter((rule) => hasAllWords(formatRuleText(rule))),
    diagnostics: report.diagnostics.filter((diagnostic) => hasAllWords(formatDiagnosticText(diagnostic))),
  };
}

/** @type {(report: Report, node: GraphNode) => Matches} */
export function selectNodeFindings(report, node) {
  /** @type {(location: SourceLocation) => boolean} */
  const isInNode = ({ owner, path }) => (owner ?? path) === node.id || path.startsWith(`${node.path}/`);
  return {
    nodes: [node],
    rules: report.drift.rules.filter((rule) => listLocations(rule).some(isInNode)),
    diagnostics: report.diagnostics.filter(({ location }) => isInNode(location)),
  };
}
