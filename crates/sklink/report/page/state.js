// The URL fragment is the page's whole state, so every view has a link.

/**
 * At most one of these is set: a search, a node or a finding would otherwise hide the others' results.
 * @typedef {{ q?: string, focus?: string, finding?: string }} State
 */

/** An empty fragment would make the browser scroll to the top. */
export const OVERVIEW_HASH = "#overview";

/** @type {(state: State) => string} */
export const formatHash = (state) =>
  Object.values(state).some(Boolean) ? `#${new URLSearchParams(state)}` : OVERVIEW_HASH;

/** @type {(hash: string) => State} */
export function parseHash(hash) {
  const parameters = new URLSearchParams(hash.slice(1));
  const key = ["finding", "focus", "q"].find((name) => parameters.get(name));
  return key ? { [key]: parameters.get(key) } : {};
}
