/** @import {Page, Worker} from "./types.js" */
import { addressOf } from "./address.js";
import { get } from "./api.js";
import { html, show } from "./dom.js";
import { count, counted, joined } from "./format.js";
import { badge, emptyState, meter, pageHead, table } from "./parts.js";

const columns = { Worker: "", Status: "", "Slots in use": "wide", Supervises: "", Done: "number" };

/** @param {Worker} worker */
function statusOf({ lost, draining, busy }) {
  if (lost) return badge("failed", "lost");
  if (draining) return badge("suspended", "draining");
  return busy > 0 ? badge("running", "working") : badge("pending", "idle");
}

/** @param {Worker} worker */
const row = (worker) => [
  html("span", { class: "name" }, worker.name),
  statusOf(worker),
  worker.lost
    ? `last seen at ${new Date(worker.seen ?? "").toLocaleTimeString()}`
    : html(
        "div",
        { class: "with-bar" },
        meter(worker.slots, ["started", worker.busy]),
        `${count(worker.busy)} of ${count(worker.slots)}`,
      ),
  html("div", { class: "links" }, !worker.lost && worker.runs.map((run) => html("a", { href: addressOf(run) }, run))),
  count(worker.done),
];

/** @returns {Page} */
export function workersPage() {
  const element = html("div", { class: "stack" });
  return {
    title: "Workers",
    element,
    async refresh() {
      /** @type {Worker[]} */
      const workers = await get("workers");
      const alive = workers.filter((each) => !each.lost);
      const lost = alive.length < workers.length && `${count(workers.length - alive.length)} lost`;
      const total = (/** @type {"busy" | "slots"} */ field) => count(alive.reduce((sum, each) => sum + each[field], 0));
      const usage = alive.length > 0 && `${total("busy")} of ${total("slots")} slots in use`;
      show(
        element,
        pageHead([], "Workers", joined(counted(alive.length, "worker"), lost, usage)),
        html(
          "div",
          { class: "card flush" },
          workers.length > 0
            ? table(columns, workers.map(row))
            : emptyState(
                "No workers",
                "A local run works in its own process. On a cluster, start a worker with ",
                html("code", {}, "mkfan worker --nats URL"),
                ".",
              ),
        ),
      );
    },
  };
}
