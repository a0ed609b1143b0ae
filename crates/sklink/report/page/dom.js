// DOM helpers. Strings only ever become text nodes or attribute values.

/** @import { SourceLocation } from "./data.d.ts" */
import { formatHash } from "./state.js";

/** @typedef {Node | string | null | false} Child */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 * @returns {T}
 */
function populateElement(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children) if (child) element.append(child);
  return element;
}

/** @type {(tag: string, attributes?: Record<string, string | number>, children?: Child[]) => HTMLElement} */
export const createHtml = (tag, attributes = {}, children = []) =>
  populateElement(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: Record<string, string | number>, children?: Child[]) => SVGElement} */
export const createSvg = (tag, attributes = {}, children = []) =>
  populateElement(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @type {(id: string, children: Child[]) => void} */
export function replaceContent(id, children) {
  document.getElementById(id)?.replaceChildren(...children.flatMap((child) => child || []));
}

/** @type {(value: number) => string} */
export const formatNumber = (value) => value.toLocaleString("en-US");

/** @type {(value: number, singular: string, plural?: string) => string} */
export const formatCount = (value, singular, plural = `${singular}s`) =>
  `${formatNumber(value)} ${value === 1 ? singular : plural}`;

/** @type {(id: string) => HTMLElement} */
export const createFocusLink = (id) => createHtml("a", { href: formatHash({ focus: id }) }, [id]);

/** @type {(text: string) => HTMLElement} */
export const createNote = (text) => createHtml("p", { class: "note" }, renderCodeSpans(text));

/** @type {(text: string, kind?: string) => HTMLElement} */
export const createBadge = (text, kind = text) => createHtml("span", { class: `badge ${kind}` }, [text]);

/** @type {(location: SourceLocation) => HTMLElement} */
export function createLocationLink({ path, start_line, owner }) {
  const text = `${path}:${start_line}`;
  return createHtml(
    owner ? "a" : "span",
    owner ? { class: "location", href: formatHash({ focus: owner }) } : { class: "location" },
    [text],
  );
}

/**
 * The heading can receive the keyboard focus when its view opens.
 * @type {(id: string, heading: Child[], children: Child[]) => HTMLElement}
 */
export const createSection = (id, heading, children) =>
  createHtml("section", { id }, [createHtml("h2", { tabindex: -1 }, heading), ...children]);

/** @type {(text: string) => Child[]} */
export const renderCodeSpans = (text) =>
  text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? createHtml("code", {}, [part]) : part));

/** @type {(command: string) => HTMLElement} */
export function createCommand(command) {
  const code = createHtml("code", {}, [command]);
  const button = createHtml("button", { type: "button", "aria-live": "polite", title: `Copy ${command}` }, ["Copy"]);
  button.addEventListener("click", async () => {
    // A page that is served over plain HTTP, or in a sandboxed frame, has no access to the clipboard.
    try {
      await navigator.clipboard.writeText(command);
      button.textContent = "Copied";
    } catch {
      getSelection()?.selectAllChildren(code);
      button.textContent = "Selected";
    }
  });
  button.addEventListener("blur", () => button.replaceChildren("Copy"));
  return createHtml("div", { class: "command" }, [code, button]);
}

/**
 * Renders `initialCount` of `items`, and more on request, so that a long list is rendered lazily.
 * @template T
 * @param {T[]} items
 * @param {number} initialCount
 * @param {(item: T) => Node} renderItem
 * @returns {HTMLElement}
 */
export function createPagedList(items, initialCount, renderItem) {
  const rows = createHtml("div", { class: "rows" });
  const moreButton = createHtml("button", { type: "button", class: "more" });
  /** @param {number} count */
  const appendRows = (count) => {
    const shown = rows.childElementCount;
    rows.append(...items.slice(shown, shown + count).map(renderItem));
    moreButton.hidden = rows.childElementCount === items.length;
    moreButton.textContent = `Show more (${formatNumber(items.length - rows.childElementCount)} left)`;
  };
  moreButton.addEventListener("click", () => {
    const shownCount = rows.childElementCount;
    appendRows(Math.max(50, shownCount));
    // The button moves below the new rows, or disappears.
    const firstRow = /** @type {HTMLElement} */ (rows.children[shownCount]);
    firstRow.tabIndex = Math.max(-1, firstRow.tabIndex);
    firstRow.focus({ preventScroll: true });
  });
  appendRows(initialCount);
  return createHtml("div", {}, [rows, moreButton]);
}
