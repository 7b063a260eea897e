/** @import {Child, Page, Snapshot, UnreadableRun} from "./types.js" */
import { get } from "./api.js";
import { html, show } from "./dom.js";
import { compact, count, counted, dollars, duration, joined, moment } from "./format.js";
import { addressOf, badge, emptyState, pageHead, progress, progressText, runBadge, table } from "./parts.js";

const mostRows = 200;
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

/** @returns {Page} */
export function runsPage() {
  /** @type {(Snapshot | UnreadableRun)[]} */
  let runs = [];
  const summary = html("span");
  const list = html("div", { class: "card flush" });
  const filter = html("input", {
    type: "search",
    placeholder: "Filter",
    "aria-label": "Filter the runs",
    oninput: draw,
  });

  function draw() {
    const wanted = filter.value.trim().toLowerCase();
    const found = runs.filter((run) =>
      joined(run.run, run.status, run.error, "machine" in run && run.machine)
        .toLowerCase()
        .includes(wanted),
    );
    const live = runs.filter((run) => run.status === "running").length;
    show(
      summary,
      joined(
        counted(runs.length, "run"),
        live > 0 && `${count(live)} running`,
        found.length > mostRows && `showing the newest ${mostRows}`,
      ),
    );
    if (found.length > 0) show(list, table(columns, found.slice(0, mostRows).map(row)));
    else if (runs.length > 0)
      show(list, emptyState("No run matches", "The filter looks at ids, machines, statuses and errors."));
    else
      show(
        list,
        emptyState("No runs yet", "Start one with ", html("code", {}, "mkfan run MACHINE"), ", and it appears here."),
      );
  }

  return {
    title: "Runs",
    element: html("div", { class: "stack" }, pageHead([], "Runs", summary, filter), list),
    async refresh() {
      runs = await get("runs");
      draw();
    },
  };
}
