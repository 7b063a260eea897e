// The addresses of pages. What a page shows is in its address, so that Back, a reload and a link all keep it.

/** @typedef {Record<string, string | number | null | undefined>} Query */

/** @type {(run: string, branch?: string) => string} */
export const addressOf = (run, branch) =>
  `#/runs/${[run, ...(branch?.split("/") ?? [])].map(encodeURIComponent).join("/")}`;

/** @param {Query} fields */
export function queryText(fields) {
  const given = Object.entries(fields).flatMap(([name, value]) => (value == null ? [] : [[name, String(value)]]));
  return given.length > 0 ? `?${new URLSearchParams(given)}` : "";
}

/** @type {(tab: "rows" | "review" | "compare", run: string, fields?: Query) => string} */
export const tabAddress = (tab, run, fields = {}) => `#/${tab}/${encodeURIComponent(run)}${queryText(fields)}`;

/** The part of the address that chooses the page. */
export const pathHere = () => location.hash.split("?")[0] || "#/";

/** @returns {Record<string, string | undefined>} */
export const queryHere = () => Object.fromEntries(new URLSearchParams(location.hash.slice(pathHere().length)));

/**
 * This page's address with some fields changed. Null removes one.
 * @param {Query} changes
 */
export const addressWith = (changes) => pathHere() + queryText({ ...queryHere(), ...changes });

/** Has the page refreshed now. */
export const refreshSoon = () => dispatchEvent(new Event("outdated"));

/**
 * Notes in the address what the page shows already.
 * @param {Query} changes
 */
export function noteInAddress(changes) {
  if (addressWith(changes) !== location.hash) history.replaceState(history.state, "", addressWith(changes));
}

/**
 * Changes the address with no new step in the history, as each key of a search does.
 * @param {Query} changes
 */
export function amendAddress(changes) {
  noteInAddress(changes);
  refreshSoon();
}
