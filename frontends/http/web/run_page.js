/** @import {Branch, Failure, Machine, Page, Point, Snapshot, Timeline} from "./types.js" */
import { getOfRun } from "./api.js";
import { BranchMapCard } from "./branch_map.js";
import { timeCharts } from "./charts.js";
import { diagram } from "./diagram.js";
import { html, show } from "./dom.js";
import { compact, count, counted, dollars, duration, joined, moment } from "./format.js";
import {
  branchLink,
  button,
  card,
  meter,
  notice,
  pageHead,
  progress,
  runBadge,
  table,
  textBlock,
  tile,
} from "./parts.js";
import { askToRetry, questionCard, runActions } from "./steering.js";
import { callCards, groupCard, stepsCard } from "./task_views.js";

/**
 * Branches a second: of late for a live run, and over all of one that has stopped.
 * @param {Snapshot} run
 * @param {Point[]} points
 */
function rateOf(run, points) {
  const recent = run.status === "running" ? points.slice(-20) : points;
  const seconds = (points.at(-1)?.seconds ?? 0) - (points.at(-recent.length - 1)?.seconds ?? 0);
  return seconds > 0 ? recent.reduce((sum, point) => sum + point.ok + point.failed, 0) / seconds : 0;
}

/**
 * @param {Snapshot} run
 * @param {Timeline} timeline
 */
function tiles(run, { points, complete }) {
  const { branches, limits, usage, cost_usd: cost, progress: stage } = run;
  const tokens = usage.input_tokens + usage.output_tokens;
  const rate = complete ? rateOf(run, points) : 0;
  const isLive = run.status === "running";
  const left = isLive && stage && rate > 0 && `about ${duration((stage.total - stage.done) / rate)} left`;
  const capMeter = (/** @type {number | null} */ cap, /** @type {number} */ used) =>
    cap !== null && meter(cap, ["started", used]);
  return html(
    "dl",
    { class: "tiles" },
    branches.total > 0 &&
      tile(
        "Branches",
        count(branches.ok + branches.failed),
        [
          `of ${count(branches.total)}`,
          branches.waiting ? ` · ${count(branches.waiting)} waiting` : "",
          run.failures > 0 && [" · ", html("span", { class: "bad" }, counted(run.failures, "failure"))],
        ],
        progress(branches),
      ),
    tile("Time", duration(run.seconds), joined(rate > 0 && `${compact(rate)}/s`, left)),
    tile(
      "Calls",
      count(run.calls),
      isLive && `${count(run.running)} running${limits.concurrency ? ` of at most ${count(limits.concurrency)}` : ""}`,
    ),
    tile(
      "Tokens",
      compact(tokens),
      limits.max_tokens === null
        ? joined(
            `${compact(usage.input_tokens)} in`,
            usage.cached_input_tokens !== undefined && `${compact(usage.cached_input_tokens)} of them cached`,
            `${compact(usage.output_tokens)} out`,
          )
        : `of a cap of ${compact(limits.max_tokens)}`,
      capMeter(limits.max_tokens, tokens),
    ),
    cost !== undefined &&
      tile(
        "Spent",
        dollars(cost),
        limits.max_cost_usd === null ? "no cap" : `of a cap of ${dollars(limits.max_cost_usd)}`,
        capMeter(limits.max_cost_usd, cost),
      ),
    savedTile(run),
  );
}

/** @param {Snapshot} run */
function savedTile({ savings = {} }) {
  const total = Object.values(savings).reduce((sum, usd) => sum + usd, 0);
  const parts = Object.entries(savings).map(([name, usd]) => usd > 0 && `${name.replace("_", " ")} ${dollars(usd)}`);
  return total > 0 && tile("Saved", dollars(total), joined(...parts));
}

/** @param {Snapshot} run */
const notices = (run) => [
  run.error && !run.reply_to && notice(run.status === "halt" ? "error" : "warning", run.error, run.hint),
  run.notes.map((note) => notice("info", note)),
  run.warnings.map((warning) => notice("warning", warning)),
];

/**
 * @param {Snapshot} run
 * @param {Failure[]} named More branches of each cause, once the user has asked for them.
 * @param {() => unknown} nameMore
 */
function failuresCard(run, named, nameMore) {
  const rows = run.failure_groups.map(({ cause, count: number, hint, examples }) => {
    const fetched = named.find((each) => each.cause === cause && each.count === number);
    const branches = fetched?.branches ?? examples;
    return html(
      "li",
      {},
      html("strong", { class: "bad" }, count(number)),
      html(
        "div",
        {},
        html("p", {}, cause),
        hint && html("p", { class: "hint" }, hint),
        html(
          "div",
          { class: "links" },
          branches.map((branch) => branchLink(run.run, branch)),
          branches.length < number &&
            (fetched ? `and ${count(number - branches.length)} more` : button("more…", nameMore, "link")),
        ),
      ),
      run.status !== "running" && cause !== "other" && button("Retry these", () => askToRetry(run, cause)),
    );
  });
  return rows.length > 0 && card("Failures", counted(rows.length, "cause"), html("ul", { class: "failures" }, rows));
}

/** @param {Snapshot} run */
const activityCard = ({ run, workers, slowest }) =>
  workers.length > 0 &&
  card(
    "Workers",
    null,
    table(
      { Worker: "clipped", Running: "number" },
      workers.map(({ name, running }) => [name, count(running)]),
    ),
    slowest.length > 0 &&
      table(
        { "Slowest branches": "", On: "clipped", For: "number" },
        slowest.map(({ branch, worker, seconds }) => [
          branch ? branchLink(run, branch) : "top machine",
          worker,
          duration(seconds),
        ]),
      ),
  );

/**
 * @param {Snapshot} run
 * @param {Branch} top
 */
const details = (run, top) => [
  run.status === "done" && card("Result", html("code", {}, `mkfan result ${run.run}`), textBlock(top.output)),
  stepsCard(top),
  top.groups.filter((group) => group.kind !== "fold").map((group) => groupCard(run.run, group)),
  callCards(top),
];

/**
 * @param {string} id
 * @returns {Page}
 */
export function runPage(id) {
  const [head, machineSlot, trouble, rest] = ["stack", "machine", "split", "stack"].map((kind) =>
    html("div", { class: kind }),
  );
  const figures = html("div");
  const [question, map, charts] = [questionCard(id), new BranchMapCard(id), timeCharts(id)];
  /** @type {Failure[]} */
  let named = [];
  let shown = "";

  async function nameMore() {
    named = await getOfRun(id, "failures");
    shown = "";
    await refresh();
  }

  async function refresh() {
    /** @type {Snapshot} */
    const run = await getOfRun(id);
    if (JSON.stringify(run) === shown) return;
    /** @type {[Branch, Machine, Timeline]} */
    const [top, machine, timeline] = await Promise.all([
      getOfRun(id, "trace"),
      getOfRun(id, "machine"),
      getOfRun(id, "timeline"),
    ]);
    await map.refresh(top.groups);
    show(
      head,
      pageHead(
        [html("a", { href: "#/" }, "Runs")],
        [id, runBadge(run)],
        joined(run.machine, run.provider && `on ${run.provider}`, `started ${moment(run.created)}`),
        runActions(run),
      ),
      notices(run),
    );
    question.update(run);
    show(figures, tiles(run, timeline));
    show(machineSlot, card("Machine", html("code", {}, top.machine.version), diagram(machine, top, run.status)));
    charts.update(run, timeline);
    show(trouble, failuresCard(run, named, nameMore), activityCard(run));
    show(rest, details(run, top));
    shown = timeline.complete ? JSON.stringify(run) : "";
  }

  return {
    title: id,
    element: html(
      "div",
      { class: "stack" },
      head,
      question.element,
      figures,
      html("div", { class: "split" }, map.element, machineSlot),
      charts.element,
      trouble,
      rest,
    ),
    refresh,
  };
}
