// The context cost section.

/** @import { Stats, Tokens } from "./data.d.ts" */
import {
  createFocusLink,
  createHtml,
  createNote,
  createPagedList,
  createSection,
  formatCount,
  formatNumber,
} from "./dom.js";

/** @type {[keyof Tokens, string][]} */
const COST_COLUMNS = [
  ["listing", "Listing (always)"],
  ["body", "Body (once loaded)"],
  ["on_demand", "Files (on demand)"],
];

/** @type {(value: number, scale: number, kind: string, limit?: number) => HTMLElement} */
function createBar(value, scale, kind, limit = Number.POSITIVE_INFINITY) {
  /** @type {(part: number) => string} */
  const formatPercentage = (part) => `${(100 * part) / Math.max(1, scale)}%`;
  return createHtml("div", { class: "bar" }, [
    createHtml("span", { class: value > limit ? "figure over" : "figure" }, [formatNumber(value)]),
    createHtml("span", { class: "track" }, [
      createHtml("span", { class: `fill ${kind}`, style: `width: ${formatPercentage(value)}` }),
      limit <= scale && createHtml("span", { class: "limit", style: `left: ${formatPercentage(limit)}` }),
    ]),
  ]);
}

/** @type {(stats: Stats, isShown: (id: string) => boolean) => HTMLElement} */
export function renderCostSection(stats, isShown) {
  const skills = stats.skills.filter((skill) => isShown(skill.name));
  const scales = COST_COLUMNS.map(([part]) =>
    stats.skills.reduce((maximum, skill) => Math.max(maximum, skill[part]), 0),
  );
  /** @type {(skill: Stats["skills"][number]) => HTMLElement} */
  const createRow = (skill) =>
    createHtml("div", { class: "cost" }, [
      createFocusLink(skill.name),
      ...COST_COLUMNS.map(([part], index) =>
        createBar(skill[part], scales[index] ?? 0, part, part === "body" ? stats.body_limit : undefined),
      ),
    ]);
  const chart = createHtml("div", { class: "chart" });
  // The headers are not rendered again, so that they keep the keyboard focus.
  const headers = COST_COLUMNS.map(([part, title]) => {
    const button = createHtml("button", { type: "button", value: part }, [title]);
    button.addEventListener("click", () => sortRows(part));
    return button;
  });
  chart.append(createHtml("div", { class: "cost head" }, [createHtml("span"), ...headers]), createHtml("div"));
  /** @type {(order: keyof Tokens) => void} */
  const sortRows = (order) => {
    for (const button of headers) button.ariaPressed = String(button.getAttribute("value") === order);
    const sorted = skills.toSorted((a, b) => b[order] - a[order]);
    chart.lastChild?.replaceWith(createPagedList(sorted, 15, createRow));
  };
  sortRows("body");

  const scale = Math.max(...stats.hosts.flatMap(({ size, budget }) => [size, budget]));
  const hosts = stats.hosts.map(({ title, size, budget, unit }) =>
    createHtml("div", { class: "budget" }, [
      createHtml("span", {}, [title]),
      createBar(size, scale, "listing", budget),
      createHtml("span", { class: "note" }, [
        `${Math.round((100 * size) / budget)}% of ${formatNumber(budget)} ${unit}`,
      ]),
    ]),
  );
  const { repeated_passages: passages, repeated_tokens: tokens } = stats.extraction;
  return createSection(
    "cost",
    ["Context cost"],
    [
      createNote(
        `Tokens (${stats.tokenizer}) after linking. Hosts may cut a body past ${formatNumber(stats.body_limit)}.`,
      ),
      skills.length > 0 ? chart : createNote("No skill to show."),
      stats.left_out.length > 0 && createNote(`Left out for their errors: ${stats.left_out.join(", ")}.`),
      createHtml("h3", {}, ["The listing of all skills against each host's budget"]),
      ...hosts,
      passages > 0 &&
        createNote(
          `Copies of ${formatCount(passages, "passage")} repeat ${formatNumber(tokens)} tokens in the sources.`,
        ),
    ],
  );
}
