// Users' and models' values, as a page shows them.
/** @import {Child} from "./types.js" */
import { html } from "./dom.js";
import { hasRightToLeft, isObject } from "./format.js";

/**
 * Text as it is, and all else as JSON, in which a right-to-left string keeps to its own place.
 * @param {unknown} value
 * @param {number} indent
 * @returns {Child}
 */
function valueText(value, indent) {
  if (typeof value === "string") return value;
  const json = JSON.stringify(value, null, indent);
  if (!hasRightToLeft(json)) return json;
  return json
    .split(/"([^"\\]*(?:\\.[^"\\]*)*)"/)
    .map((part, at) => (at % 2 ? ['"', html("bdi", {}, part), '"'] : part));
}

/** @type {(value: unknown, tone?: string) => HTMLElement} */
export const textBlock = (value, tone) => html("pre", { class: tone }, valueText(value, 2) || html("em", {}, "empty"));

/**
 * For reading rather than for copying: an object's texts have their line breaks, and no escapes.
 * @param {unknown} value
 * @param {string} [tone]
 */
export function readingBlock(value, tone = "") {
  if (!isObject(value) || Object.keys(value).length === 0) return textBlock(value, tone);
  const entries = Object.entries(value).map(([key, inner]) => [
    html("dt", {}, key),
    html("dd", { dir: "auto" }, valueText(inner, 2)),
  ]);
  return html("dl", { class: `reading ${tone}` }, entries);
}

/**
 * A value for a cell of a table, which shows as much as fits.
 * @param {unknown} value
 * @returns {Child}
 */
export function oneLine(value) {
  if (value == null) return null;
  const part = (/** @type {unknown} */ each) =>
    html("bdi", {}, valueText(typeof each === "string" ? each.slice(0, 1000) : each, 0));
  if (!isObject(value)) return part(value);
  const entries = Object.entries(value).map(([key, inner]) => [
    html("span", { class: "muted" }, key),
    " ",
    part(inner),
    " ",
  ]);
  return html("bdi", { dir: "ltr" }, entries.length > 0 ? entries : "{}");
}
