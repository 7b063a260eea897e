/** @import {Branch, Group, Machine, Page, Snapshot, Timeline} from "./types.js" */
import { tabAddress } from "./address.js";
import { getOfRun } from "./api.js";
import { BranchMapCard } from "./branch_map.js";
import { timeCharts } from "./charts.js";
import { diagram } from "./diagram.js";
import { html, show } from "./dom.js";
import { failuresCard } from "./failures_card.js";
import { compact, count, counted, dollars, duration, joined } from "./format.js";
import { badge, branchLink, card, meter, progress, table, tile } from "./parts.js";
import { questionCard } from "./question_card.js";
import { runFrame } from "./run_frame.js";
import { callCards, groupCard, stepsCard } from "./task_views.js";
import { agreementCard, batchesCard, savingsCard } from "./thrift_cards.js";
import { textBlock } from "./values.js";

const calleesMapped = 5;

/** @param {Snapshot} run */
function tiles(run) {
  const { branches, limits, usage, cost_usd: cost, progress: stage, rate, seconds_left: left } = run;
  const tokens = usage.input_tokens + usage.output_tokens;
  const isLive = run.status === "running";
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
    tile(
      "Time",
      duration(run.seconds),
      joined(rate !== null && `${compact(rate)}/s`, left !== null && `about ${duration(left)} left in ${stage?.state}`),
    ),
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
  );
}

/** @param {Snapshot} run */
const activityCard = ({ run, workers, slowest }) =>
  workers.length > 0 &&
  card(
    "Workers",
    null,
    table(
      { Worker: "clipped", Running: "number" },
      workers.map(({ name, running, lost }) => [name, lost ? badge("failed", "lost") : count(running)]),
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
  run.status === "done" &&
    card(
      "Result",
      run.branches.total > 0 && html("a", { href: tabAddress("rows", run.run) }, "See the rows"),
      textBlock(top.output),
    ),
  stepsCard(top),
  top.groups.map((group) => groupCard(run.run, group)),
  callCards(top),
];

/**
 * A task's groups, with those of the machines that it called last in place of the calls.
 * @param {Branch} task
 * @returns {Promise<Group[]>}
 */
async function groupsWithin({ run, groups }) {
  const calls = groups.filter((group) => group.kind === "call").slice(-calleesMapped);
  const parts = groups.map(async (group) =>
    calls.includes(group) ? groupsWithin(await getOfRun(run, "trace", { branch: group.path })) : [group],
  );
  return (await Promise.all(parts)).flat();
}

/**
 * @param {string} id
 * @returns {Page}
 */
export function runPage(id) {
  const [figures, machineSlot, thrift, trouble, rest] = ["stack", "machine", "pair", "split", "stack"].map((kind) =>
    html("div", { class: kind }),
  );
  const [frame, question, map] = [runFrame(id, "overview"), questionCard(id), new BranchMapCard(id, "")];
  const [charts, failures] = [timeCharts(id), failuresCard(id)];
  let shown = "";

  async function refresh() {
    const run = await frame.refresh();
    question.update(run);
    show(figures, tiles(run));
    show(thrift, batchesCard(run), savingsCard(run), agreementCard(run));
    show(trouble, await failures(run), activityCard(run));
    if (JSON.stringify(run) === shown) return;
    /** @type {[Branch, Machine, Timeline]} */
    const [top, machine, timeline] = await Promise.all([
      getOfRun(id, "trace"),
      getOfRun(id, "machine"),
      getOfRun(id, "timeline"),
    ]);
    await map.refresh(await groupsWithin(top));
    show(machineSlot, card("Machine", html("code", {}, top.machine.version), diagram(machine, top, run.status)));
    charts.update(run, timeline);
    show(rest, details(run, top));
    shown = timeline.complete ? JSON.stringify(run) : "";
  }

  return {
    title: id,
    element: html(
      "div",
      { class: "stack" },
      frame.element,
      question.element,
      figures,
      html("div", { class: "split" }, map.element, machineSlot),
      charts.element,
      trouble,
      thrift,
      rest,
    ),
    refresh,
  };
}
