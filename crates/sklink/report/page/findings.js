// Drift findings, and the diagnostics of `check`.

/** @import { Diagnostic, Drift, Rule, Variant } from "./data.d.ts" */
import {
  createBadge,
  createCommand,
  createHtml,
  createLocationLink,
  createNote,
  createPagedList,
  createSection,
  renderCodeSpans,
} from "./dom.js";
import { renderExcerpt } from "./excerpt.js";
import { formatHash } from "./state.js";

/** @type {(id: string) => HTMLElement} */
const createFindingLink = (id) =>
  createHtml("a", { class: "permalink", href: formatHash({ finding: id }), title: "Link to this finding" }, [id]);

/** @type {(drift: Drift, rules: Rule[]) => HTMLElement} */
export function renderDriftSection(drift, rules) {
  const emptyText = drift.rules.length > 0 ? "None here." : drift.unchecked.length === 0 && "None found.";
  return createSection(
    "drift",
    ["Drift"],
    [
      ...drift.unchecked.map((text) =>
        createHtml("p", {}, [createBadge("not checked", "warning"), " ", ...renderCodeSpans(`${text}.`)]),
      ),
      rules.length > 0 ? createPagedList(rules, 5, renderRuleCard) : emptyText && createNote(emptyText),
      drift.omitted && createNote(drift.omitted),
    ],
  );
}

/** @type {(rule: Rule) => HTMLElement} */
const renderRuleCard = (rule) =>
  createHtml("article", {}, [
    createHtml("h3", {}, [
      createBadge(rule.severity),
      rule.evidence && createBadge(rule.evidence, "evidence"),
      createHtml("span", {}, [rule.headline]),
      createFindingLink(rule.id),
    ]),
    createPagedList(rule.variants, 3, (variant) => renderVariant(variant, rule.directed)),
    createNote(`To resolve it, ${rule.hint}.`),
    createHtml("div", { class: "commands" }, rule.commands.map(createCommand)),
  ]);

/** @type {(variant: Variant, isDirected: boolean) => HTMLElement} */
function renderVariant({ source, copies, reason, cause, copy_lines, source_lines }, isDirected) {
  const isInSource = typeof source_lines[0]?.number === "number";
  const sourceLabel = isInSource || source_lines.length === 0 ? "Source" : "Expected, after";
  const [copyLabel, otherLabel] = isDirected ? ["In", sourceLabel] : ["One version", "Another version"];
  return createHtml("div", { class: "variant" }, [
    createHtml("p", { class: "reason" }, [...renderCodeSpans(reason), cause && ` Since ${cause}`]),
    createHtml("div", { class: "halves sides" }, [
      createHtml("div", { class: "copy-side" }, [
        createPagedList(copies, 3, (copy) => createHtml("div", {}, [`${copyLabel} `, createLocationLink(copy)])),
        copy_lines.length > 0 && renderExcerpt(copy_lines, isDirected ? "del" : "mark"),
      ]),
      createHtml("div", { class: "source-side" }, [
        createHtml("div", {}, [`${otherLabel} `, createLocationLink(source)]),
        source_lines.length > 0 && renderExcerpt(source_lines, isDirected ? "ins" : "mark"),
      ]),
    ]),
  ]);
}

/** @type {(all: Diagnostic[], shown: Diagnostic[]) => HTMLElement} */
export function renderDiagnosticsSection(all, shown) {
  /** @type {(diagnostic: Diagnostic) => HTMLElement} */
  const createRow = ({ id, code, severity, message, hints, commands, location }) =>
    createHtml("div", { class: "diagnostic" }, [
      createHtml("a", { href: formatHash({ finding: id }), title: "Link to this finding" }, [
        createBadge(code, severity),
      ]),
      createHtml("div", {}, [
        ...renderCodeSpans(message),
        createHtml("div", {}, [createLocationLink(location)]),
        ...hints.map(createNote),
        createHtml("div", { class: "commands" }, commands.map(createCommand)),
      ]),
    ]);
  const emptyText = all.length > 0 ? "None here." : "None found.";
  const content = shown.length > 0 ? createPagedList(shown, 10, createRow) : createNote(emptyText);
  return createSection("diagnostics", ["Errors and warnings"], [content]);
}
