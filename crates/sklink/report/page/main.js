// The header, and navigation between views.

/** @import { Report } from "./data.d.ts" */
/** @typedef {{ elements: Element[], scrollOffsets: number[], focused: HTMLElement | undefined }} SavedView */
import { createHtml, formatCount, formatNumber, replaceContent } from "./dom.js";
import { getDegree, indexEdges } from "./layout.js";
import { searchReport } from "./search.js";
import { formatHash, OVERVIEW_HASH, parseHash } from "./state.js";
import { renderView } from "./view.js";

/** @type {Report} */
const report = JSON.parse(document.getElementById("data")?.textContent ?? "");
const searchInput = /** @type {HTMLInputElement} */ (document.getElementById("search"));
const container = /** @type {HTMLElement} */ (document.getElementById("view"));
const allLinks = indexEdges(report.graph.edges);
const nodesByDegree = report.graph.nodes.toSorted((a, b) => getDegree(allLinks, b.id) - getDegree(allLinks, a.id));

/**
 * The views that were left, by their fragment. Their elements are kept, with every list that was expanded.
 * @type {Map<string, SavedView>}
 */
const savedViews = new Map();
let currentHash = "";
/** @type {HTMLElement | undefined} */
let lastFocused;

const listScrollContainers = () => [document.documentElement, ...container.querySelectorAll("aside, .picture")];

function saveView() {
  const scrollOffsets = listScrollContainers().flatMap(({ scrollLeft, scrollTop }) => [scrollLeft, scrollTop]);
  savedViews.set(currentHash, { elements: [...container.children], scrollOffsets, focused: lastFocused });
}

/** @type {(saved: SavedView | undefined) => void} */
function showView(saved) {
  const state = parseHash(location.hash);
  currentHash = formatHash(state);
  container.replaceChildren(...(saved?.elements ?? renderView({ report, links: allLinks, nodesByDegree }, state)));
  if (searchInput.value !== (state.q ?? "")) searchInput.value = state.q ?? "";
  for (const picture of container.querySelectorAll(".picture")) {
    const offset = (picture.querySelector(".center")?.getBoundingClientRect().left ?? 0) - innerWidth / 3;
    picture.scrollLeft = offset;
  }
  for (const [index, element] of listScrollContainers().entries()) {
    if (saved) element.scrollTo(saved.scrollOffsets[2 * index] ?? 0, saved.scrollOffsets[2 * index + 1] ?? 0);
  }
}

/** Shows the view of a fragment that a link or the browser's history has set. */
function handleNavigation() {
  const hash = formatHash(parseHash(location.hash));
  if (hash === currentHash) return;
  saveView();
  // A new history entry has no state yet. A link to a skill opens it at its top, even if it was open before.
  const saved = history.state || hash === OVERVIEW_HASH ? savedViews.get(hash) : undefined;
  history.replaceState("visited", "");
  showView(saved);
  if (!saved) scrollTo(0, 0);
  (saved?.focused ?? container.querySelector("h2"))?.focus({ preventScroll: true });
}

function handleSearchInput() {
  const hash = formatHash({ q: searchInput.value });
  // One search is one history entry, however many keys it takes.
  if (parseHash(currentHash).q) {
    history.replaceState("visited", "", hash);
  } else {
    saveView();
    history.pushState("visited", "", hash);
  }
  showView(undefined);
}

function openBestMatch() {
  const { nodes, rules, diagnostics } = searchReport(report, nodesByDegree, searchInput.value);
  const [[node], [finding]] = [nodes, [...rules, ...diagnostics]];
  if (node) location.hash = formatHash({ focus: node.id });
  else if (finding) location.hash = formatHash({ finding: finding.id });
}

/** @type {(sectionId: string, figure: string, label: string, kind?: string) => HTMLElement} */
function createTile(sectionId, figure, label, kind = "") {
  const button = createHtml("button", { type: "button", class: kind }, [createHtml("b", {}, [`${figure} `]), label]);
  button.addEventListener("click", () => {
    if (currentHash !== OVERVIEW_HASH) {
      history.pushState(null, "", OVERVIEW_HASH);
      handleNavigation();
    }
    const heading = /** @type {HTMLElement} */ (document.querySelector(`#${sectionId} h2`));
    heading.scrollIntoView();
    heading.focus();
  });
  return button;
}

/** @type {(sectionId: string, count: number, noun: string, kind?: string) => HTMLElement} */
const createCountTile = (sectionId, count, noun, kind) =>
  createTile(sectionId, formatNumber(count), formatCount(count, noun).replace(/^\S+ /, ""), count > 0 ? kind : "");

/** A count of zero must not stand for a check that did not run. */
function createDriftTile() {
  const { rules, unchecked } = report.drift;
  if (unchecked.length === 0) return createCountTile("drift", rules.length, "drift finding", "error");
  if (rules.length === 0) return createTile("drift", "Drift", "not checked", "warning");
  return createTile("drift", `${formatNumber(rules.length)}+`, "drift findings, the rest not checked", "error");
}

const errorCount = report.diagnostics.filter(({ severity }) => severity === "error").length;
document.title = `${report.project}: sklink report`;
replaceContent("project", [report.project, createHtml("small", {}, ["sklink report"])]);
replaceContent("tiles", [
  createDriftTile(),
  createCountTile("diagnostics", errorCount, "error", "error"),
  createCountTile("diagnostics", report.diagnostics.length - errorCount, "warning"),
  createCountTile("graph", nodesByDegree.filter(({ kind }) => kind === "skill").length, "skill"),
  createCountTile("graph", report.graph.edges.length, "link"),
  createCountTile("cost", report.stats.total.listing, "listing token"),
]);
searchInput.addEventListener("input", handleSearchInput);
searchInput.addEventListener("keydown", ({ key }) => key === "Enter" && searchInput.value.trim() && openBestMatch());
// Safari does not focus a link that is clicked.
for (const type of ["focusin", "click"]) {
  addEventListener(type, ({ target }) => {
    const control = target instanceof Element && target.closest("a, button, input, [tabindex]");
    if (control) lastFocused = /** @type {HTMLElement} */ (control);
  });
}
addEventListener("hashchange", handleNavigation);
history.scrollRestoration = "manual";
history.replaceState("visited", "");
showView(undefined);
