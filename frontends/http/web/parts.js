// The small pieces that pages share.
/** @import {Child, Counts, Snapshot} from "./types.js" */
import { html, svg } from "./dom.js";
import { asText, count } from "./format.js";

/** @type {(run: string, branch?: string) => string} */
export const addressOf = (run, branch) =>
  `#/runs/${[run, ...(branch?.split("/") ?? [])].map(encodeURIComponent).join("/")}`;

/** @type {(run: string, branch: string, text?: string) => HTMLElement} */
export const branchLink = (run, branch, text = branch) =>
  html("a", { class: "code", href: addressOf(run, branch) }, text);

/** @type {(status: string, text?: string) => HTMLElement} */
export const badge = (status, text = status) => html("span", { class: "badge", "data-status": status }, text);

/** @param {Snapshot} run */
export function runBadge(run) {
  if (run.status === "done" && run.failures > 0) return badge("suspended", "done, with failures");
  if (run.status === "suspended" && run.reply_to) return badge("suspended", "needs an answer");
  if (["paused", "cancelled", "interrupted"].includes(run.error ?? "")) return badge(run.status, run.error ?? "");
  return badge(run.status, run.status === "halt" ? "halted" : run.status);
}

/**
 * A bar of shares, each with a class for its colour.
 * @param {number} total
 * @param {[string, number][]} parts
 */
export function meter(total, ...parts) {
  let start = 0;
  const bars = parts.map(([name, part]) => {
    const share = total > 0 && part > 0 ? Math.max(2, (100 * part) / total) : 0;
    const x = Math.max(0, Math.min(start, 100 - share));
    start += share;
    return svg("rect", { class: name, x: `${x}%`, width: `${share}%`, height: "100%" });
  });
  return svg("svg", { class: "meter", "aria-hidden": "true" }, bars);
}

/** @type {(counts: Counts) => SVGElement} */
export const progress = ({ total, ok, failed, waiting }) =>
  meter(total, ["ok", ok], ["failed", failed], ["waiting", waiting ?? 0]);

/** @type {(counts: Counts) => string} */
export const progressText = ({ total, ok, failed }) =>
  ok + failed === total ? count(total) : `${count(ok + failed)} of ${count(total)}`;

/** @type {(title: Child, aside: Child, ...body: Child[]) => HTMLElement} */
export const card = (title, aside, ...body) =>
  html(
    "section",
    { class: "card" },
    html("header", {}, html("h2", {}, title), html("div", { class: "aside" }, aside)),
    body,
  );

/** @type {(label: string, figure: string, detail?: Child, bar?: Child) => HTMLElement} */
export const tile = (label, figure, detail, bar) =>
  html(
    "div",
    { class: "tile" },
    html("dt", {}, label),
    html("dd", {}, html("strong", {}, figure), bar, html("small", {}, detail)),
  );

/** @type {(tone: "info" | "warning" | "error", message: Child, hint?: string | null) => HTMLElement} */
export const notice = (tone, message, hint) =>
  html("div", { class: `notice ${tone}` }, html("p", {}, message), hint && html("p", { class: "hint" }, hint));

/** @type {(title: string, ...text: Child[]) => HTMLElement} */
export const emptyState = (title, ...text) =>
  html("div", { class: "empty" }, html("h2", {}, title), html("p", {}, text));

/** @type {(text: string, onclick: () => unknown, kind?: string) => HTMLElement} */
export const button = (text, onclick, kind) => html("button", { type: "button", class: kind, onclick }, text);

/** @type {(value: unknown, tone?: string) => HTMLElement} */
export const textBlock = (value, tone) => html("pre", { class: tone }, asText(value) || html("em", {}, "empty"));

/**
 * @param {Record<string, string>} columns The class of each, by its heading.
 * @param {Child[][]} rows
 */
export function table(columns, rows) {
  const classes = Object.values(columns);
  const headings = Object.entries(columns).map(([name, kind]) => html("th", { class: kind }, name));
  const lines = rows.map((row) =>
    html(
      "tr",
      {},
      row.map((cell, at) => html("td", { class: classes[at] }, cell)),
    ),
  );
  return html(
    "div",
    { class: "scrolls" },
    html("table", {}, html("thead", {}, html("tr", {}, headings)), html("tbody", {}, lines)),
  );
}

/** @type {(above: Child[], title: Child, detail: Child, actions?: Child) => HTMLElement} */
export const pageHead = (above, title, detail, actions) =>
  html(
    "header",
    { class: "page-head" },
    html(
      "div",
      {},
      above.length > 0 && html("nav", { class: "crumbs", "aria-label": "Breadcrumb" }, above),
      html("h1", {}, title),
      html("p", {}, detail),
    ),
    html("div", { class: "actions" }, actions),
  );
