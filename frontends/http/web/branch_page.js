/** @import {Branch, Machine, Page, Snapshot} from "./types.js" */
import { addressOf } from "./address.js";
import { getOfRun, Refusal } from "./api.js";
import { BranchMapCard } from "./branch_map.js";
import { diagram } from "./diagram.js";
import { html, show } from "./dom.js";
import { count, counted, duration, joined, moment } from "./format.js";
import { badge, button, card, notice, pageHead } from "./parts.js";
import { askToRetry } from "./steering.js";
import { callCards, groupCard, stepsCard } from "./task_views.js";
import { textBlock } from "./values.js";

/**
 * Links to the run and to each branch that this one is inside.
 * @param {Branch} task
 */
function crumbs({ run, branch }) {
  const outer = [...branch.matchAll(/\/\d+(?=\/)/g)].map((found) => branch.slice(0, found.index + found[0].length));
  return [
    html("a", { href: "#/" }, "Runs"),
    html("a", { href: addressOf(run) }, run),
    outer.map((name) => html("a", { href: addressOf(run, name) }, name)),
  ];
}

/**
 * @param {Snapshot} run
 * @param {Branch} task
 */
function head(run, task) {
  const { name, version, current } = task.callee ?? task.machine;
  const facts = joined(
    `${name} ${version ?? ""}${current ? "" : " (an earlier version)"}`,
    counted(task.tokens, "token"),
    task.worker && `${duration(task.ms / 1000)} on ${task.worker}`,
    task.started && moment(task.started),
  );
  const { error } = task;
  const canRetry = error && task.status === "failed" && task.kind === "branch" && run.status !== "running";
  return pageHead(
    crumbs(task),
    [task.branch || "Top machine", badge(task.status)],
    facts,
    canRetry && button("Retry", () => askToRetry(run, error), "primary"),
  );
}

/** @param {Branch} task */
const endsOf = ({ rows, bytes, item, kind, status, output }) => [
  rows && card("Rows covered", null, html("p", {}, `${count(rows.from)} to ${count(rows.to)}`)),
  bytes && card("Bytes covered", null, html("p", {}, `${count(bytes.from)} to ${count(bytes.to)}`)),
  kind === "branch" && item !== null && card("Item", null, textBlock(item)),
  ["ok", "done"].includes(status) && card("Output", null, textBlock(output)),
];

/**
 * @param {string} id
 * @param {string} name
 * @returns {Page}
 */
export function branchPage(id, name) {
  const [top, machineSlot, rest] = ["stack", "machine", "stack"].map((kind) => html("div", { class: kind }));
  const map = new BranchMapCard(id, name);
  let shown = "";
  return {
    title: `${name} · ${id}`,
    element: html("div", { class: "stack" }, top, html("div", { class: "split" }, map.element, machineSlot), rest),
    async refresh() {
      /** @type {Snapshot} */
      const run = await getOfRun(id);
      if (JSON.stringify(run) === shown) return;
      /** @type {Branch} */
      const task = await getOfRun(id, "trace", { branch: name }).catch((/** @type {Error} */ error) => {
        const isRewound = shown && run.status === "running" && error instanceof Refusal && error.status === 404;
        throw isRewound ? new Error("the run was rewound, and has not reached this branch again") : error;
      });
      /** @type {Machine | undefined} */
      const machine = task.callee && (await getOfRun(id, "machine", { name: task.callee.name }));
      await map.refresh(task.groups);
      show(
        top,
        head(run, task),
        task.error && notice("error", task.error, task.hint),
        html("div", { class: "pair" }, endsOf(task)),
      );
      show(
        machineSlot,
        machine &&
          card("Machine", machine.name, diagram(machine, task, task.status === "pending" ? run.status : task.status)),
      );
      show(
        rest,
        stepsCard(task),
        callCards(task),
        task.groups.map((group) => groupCard(id, group)),
      );
      shown = JSON.stringify(run);
    },
  };
}
