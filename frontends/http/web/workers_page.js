/** @import {Page, Worker} from "./types.js" */
import { get } from "./api.js";
import { html, show } from "./dom.js";
import { count, counted, joined } from "./format.js";
import { addressOf, badge, emptyState, meter, pageHead, table } from "./parts.js";

const columns = { Worker: "", Status: "", "Slots in use": "wide", Supervises: "", Done: "number" };

/** @param {Worker} worker */
const row = ({ name, draining, slots, busy, runs, done }) => [
  html("span", { class: "name" }, name),
  draining ? badge("suspended", "draining") : busy > 0 ? badge("running", "working") : badge("pending", "idle"),
  html("div", { class: "with-bar" }, meter(slots, ["started", busy]), `${count(busy)} of ${count(slots)}`),
  html(
    "div",
    { class: "links" },
    runs.map((run) => html("a", { href: addressOf(run) }, run)),
  ),
  count(done),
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
      const total = (/** @type {"busy" | "slots"} */ field) =>
        count(workers.reduce((sum, each) => sum + each[field], 0));
      const usage = workers.length > 0 && `${total("busy")} of ${total("slots")} slots in use`;
      show(
        element,
        pageHead([], "Workers", joined(counted(workers.length, "worker"), usage)),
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
