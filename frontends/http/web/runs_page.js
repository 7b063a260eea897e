/** @import {Child, Page, Snapshot, UnreadableRun} from "./types.js" */
import { addressOf, amendAddress, queryHere } from "./address.js";
import { get } from "./api.js";
import { showOptions, showText } from "./controls.js";
import { html, show } from "./dom.js";
import { compact, count, counted, dollars, duration, joined, moment } from "./format.js";
import { badge, emptyState, pageHead, progress, progressText, runBadge, standing, table } from "./parts.js";

const mostRows = 200;
const anyStatus = "Any status";
const columns = {
  Run: "",
  Status: "",
  Branches: "wide",
  Failures: "number",
  Tokens: "number",
  Cost: "number",
  Time: "number",
  Started: "number",
};

/**
 * @param {Snapshot | UnreadableRun} run
 * @returns {Child[]}
 */
function row(run) {
  if (run.status === "unreadable") return [run.run, badge("failed", run.status), run.error, "", "", "", "", ""];
  return [
    [html("a", { class: "name", href: addressOf(run.run) }, run.run), html("small", {}, run.machine)],
    [runBadge(run), run.status === "halt" && run.error !== "cancelled" && html("small", {}, run.error)],
    run.branches.total > 0 && html("div", { class: "with-bar" }, progress(run.branches), progressText(run.branches)),
    run.failures > 0 && html("span", { class: "bad" }, count(run.failures)),
    compact(run.usage.input_tokens + run.usage.output_tokens),
    run.cost_usd !== undefined && dollars(run.cost_usd),
    duration(run.seconds),
    moment(run.created),
  ];
}

/** @type {(run: Snapshot | UnreadableRun) => string} */
const statusText = (run) => (run.status === "unreadable" ? run.status : standing(run)[1]);

/**
 * @param {Snapshot | UnreadableRun} run
 * @param {Record<string, string | undefined>} query
 */
const matches = (run, { q = "", status }) =>
  (status === undefined || statusText(run) === status) &&
  joined(run.run, statusText(run), run.status, run.error, "machine" in run && run.machine)
    .toLowerCase()
    .includes(q.toLowerCase());

/** @returns {Page} */
export function runsPage() {
  /** @type {(Snapshot | UnreadableRun)[]} */
  let runs = [];
  const summary = html("span");
  const list = html("div", { class: "card flush" });
  const filter = html("input", { type: "search", placeholder: "Filter", "aria-label": "Filter the runs" });
  const statuses = html("select", { "aria-label": "Status" });
  filter.oninput = statuses.onchange = () => {
    amendAddress({ q: filter.value.trim() || null, status: statuses.value === anyStatus ? null : statuses.value });
    draw();
  };

  function draw() {
    const query = queryHere();
    const found = runs.filter((run) => matches(run, query));
    const live = runs.filter((run) => run.status === "running").length;
    const chosen = query.status ?? anyStatus;
    showText(filter, query.q ?? "");
    showOptions(statuses, [...new Set([anyStatus, ...runs.map(statusText).sort(), chosen])], chosen);
    show(
      summary,
      joined(
        counted(runs.length, "run"),
        live > 0 && `${count(live)} live`,
        found.length > mostRows && `showing the newest ${mostRows}`,
      ),
    );
    const nothing =
      runs.length > 0
        ? emptyState("No run matches", "The filter looks at ids, machines, statuses and errors.")
        : emptyState("No runs yet", "Start one with ", html("code", {}, "mkfan run MACHINE"), ", and it appears here.");
    show(list, found.length > 0 ? table(columns, found.slice(0, mostRows).map(row)) : nothing);
  }

  return {
    title: "Runs",
    element: html("div", { class: "stack" }, pageHead([], "Runs", summary, [filter, statuses]), list),
    async refresh() {
      runs = await get("runs");
      draw();
    },
  };
}
