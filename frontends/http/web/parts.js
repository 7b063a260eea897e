// The small pieces that pages share.
/** @import {Child, Counts, Snapshot} from "./types.js" */
import { addressOf } from "./address.js";
import { Refusal } from "./api.js";
import { html, svg } from "./dom.js";
import { count } from "./format.js";

/** @type {(run: string, branch: string, text?: string) => HTMLElement} */
export const branchLink = (run, branch, text = branch) =>
  html("a", { class: "code", href: addressOf(run, branch) }, text);

/** @type {(status: string, text?: string) => HTMLElement} */
export const badge = (status, text = status) => html("span", { class: "badge", "data-status": status }, text);

/**
 * How a run stands, as the status whose colour it has and the words for it.
 * @param {Snapshot} run
 * @returns {[string, string]}
 */
export function standing({ status, error, failures, reply_to: replyTo, stalled, wait }) {
  if (status === "running") {
    if (stalled) return ["failed", "has no worker"];
    return wait ? ["waiting", "waits for the provider"] : [status, status];
  }
  if (status === "done" && failures > 0) return ["suspended", "done, with failures"];
  if (status === "suspended" && (replyTo || error === "waiting")) return [status, "needs an answer"];
  if (error && ["paused", "cancelled", "interrupted"].includes(error)) return [status, error];
  return [status, status === "halt" ? "halted" : status];
}

/** @param {Snapshot} run */
export const runBadge = (run) => badge(...standing(run));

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
export function card(title, aside, ...body) {
  const heading = html("h2", {}, title);
  return html(
    "section",
    { class: "card", "data-key": heading.textContent },
    html("header", {}, heading, html("div", { class: "aside" }, aside)),
    body,
  );
}

/** @type {(label: string, ...content: Child[]) => HTMLElement} */
export const field = (label, ...content) =>
  html("div", { "data-key": label }, html("dt", {}, label), html("dd", {}, content));

/** @type {(label: string, figure: string, detail?: Child, bar?: Child) => HTMLElement} */
export const tile = (label, figure, detail, bar) =>
  html(
    "div",
    { class: "tile" },
    html("dt", {}, label),
    html("dd", {}, html("strong", {}, figure), bar, html("small", {}, detail)),
  );

/** @type {(tone: "info" | "warning" | "error", message: Child, hint?: string | null, more?: Child) => HTMLElement} */
export const notice = (tone, message, hint, more) =>
  html(
    "div",
    { class: `notice ${tone}`, "data-key": `${tone} ${Boolean(more)}` },
    html("p", {}, message),
    hint && html("p", { class: "hint" }, hint),
    more,
  );

/** @type {(error: unknown) => HTMLElement} */
export const failureNotice = (error) =>
  notice("error", error instanceof Error && error.message, error instanceof Refusal ? error.hint : null);

/** @type {(title: string, ...text: Child[]) => HTMLElement} */
export const emptyState = (title, ...text) =>
  html("div", { class: "empty" }, html("h2", {}, title), html("p", {}, text));

/** @type {(text: string, onclick: () => unknown, kind?: string) => HTMLElement} */
export const button = (text, onclick, kind) =>
  html("button", { type: "button", class: kind, "data-key": text, onclick }, text);

/**
 * @param {Record<string, string>} columns The class of each, by its heading.
 * @param {Child[][]} rows A row is known across refreshes by the first link in it.
 */
export function table(columns, rows) {
  const classes = Object.values(columns);
  const headings = Object.entries(columns).map(([name, kind]) => html("th", { class: kind }, name));
  const lines = rows.map((row) => {
    const line = html(
      "tr",
      {},
      row.map((cell, at) => html("td", { class: classes[at] }, cell)),
    );
    line.dataset.key = line.querySelector("a")?.hash ?? "";
    return line;
  });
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
