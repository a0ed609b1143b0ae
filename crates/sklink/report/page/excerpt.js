// The lines of a finding, with its changed words marked.

/** @import { Line } from "./data.d.ts" */
/** @import { Child } from "./dom.js" */
import { createHtml } from "./dom.js";

/** The number of unchanged characters that stay visible beside a change, so that a narrow window reaches it. */
const CONTEXT_CHAR_COUNT = 70;

/** @type {(hiddenText: string) => HTMLElement} */
function createEllipsis(hiddenText) {
  const button = createHtml("button", { type: "button", class: "ellipsis", "aria-label": "Show the whole line" }, [
    "…",
  ]);
  button.addEventListener("click", () => {
    const text = createHtml("span", { tabindex: -1 }, [hiddenText]);
    button.replaceWith(text);
    text.focus({ preventScroll: true });
  });
  return button;
}

/** @type {(line: Line, tag: string) => Child[]} */
const renderSegments = ({ segments }, tag) =>
  segments.flatMap(({ text, changed }, index) => {
    if (changed) return [createHtml(tag, {}, [text.trimEnd()]), text.slice(text.trimEnd().length)];
    const chars = [...text];
    const headEnd = index > 0 || segments.length === 1 ? CONTEXT_CHAR_COUNT : 0;
    const tailStart = chars.length - (index < segments.length - 1 ? CONTEXT_CHAR_COUNT : 0);
    if (tailStart - headEnd < CONTEXT_CHAR_COUNT) return [text];
    const [head, hidden, tail] = [chars.slice(0, headEnd), chars.slice(headEnd, tailStart), chars.slice(tailStart)];
    return [head.join(""), createEllipsis(hidden.join("")), tail.join("")];
  });

/**
 * `tag` is the element that marks a changed word.
 * @type {(lines: Line[], tag: "del" | "ins" | "mark") => HTMLElement}
 */
export function renderExcerpt(lines, tag) {
  const rows = lines.flatMap((line, index) => {
    const skippedCount = (line.number ?? 0) - (lines[index - 1]?.number ?? Number.NaN) - 1;
    const attributes = { class: line.context ? "line context" : "line", "data-number": line.number ?? "" };
    return [
      skippedCount > 0 &&
        createHtml("div", { class: "line context gap" }, [createHtml("i", {}, [`${skippedCount} more`])]),
      createHtml("div", attributes, [createHtml("span", {}, renderSegments(line, tag))]),
    ];
  });
  return createHtml("div", { class: "excerpt" }, rows);
}
