// What a run does to spend less: its savings, its open batches, and its agreement.
/** @import {Snapshot} from "./types.js" */
import { html } from "./dom.js";
import { count, counted, dollars, joined, moment, percent } from "./format.js";
import { badge, card, meter, table } from "./parts.js";
import { oneLine } from "./values.js";

const savingNames = {
  cache: "Cached replies",
  pack: "Packs, estimated",
  prefix_cache: "Prefix cache",
  batch: "Batches",
};
const classesInView = 10;

/** @param {Snapshot} run */
export function savingsCard({ savings, cost_usd: cost = 0 }) {
  const total = Object.values(savings ?? {}).reduce((sum, usd) => sum + usd, 0);
  if (!savings || total <= 0) return null;
  const lines = Object.entries(savingNames).flatMap(([saving, name]) =>
    savings[saving] ? [[name, meter(cost + total, ["ok", savings[saving]]), dollars(savings[saving])]] : [],
  );
  return card(
    "Savings",
    `${dollars(total)} of the ${dollars(cost + total)} that it would have cost`,
    table({ By: "", Share: "wide", Saved: "number" }, lines),
  );
}

/** @param {Snapshot} run */
export function batchesCard({ batches = [], parked = 0 }) {
  const lines = batches.map(({ id, provider, model, status, lines: size, finished, created }) => [
    [html("code", {}, id ?? "no id yet"), html("small", {}, joined(provider, model))],
    badge(status === "lost" ? "failed" : "running", status),
    html("div", { class: "with-bar" }, meter(size, ["started", finished]), `${count(finished)} of ${count(size)}`),
    moment(created),
  ]);
  return (
    lines.length > 0 &&
    card(
      "Open batches",
      parked > 0 && `${counted(parked, "call")} waiting`,
      table({ Batch: "", Status: "", Lines: "wide", Created: "number" }, lines),
    )
  );
}

/** @param {Snapshot} run */
export function agreementCard({ agreement, status }) {
  if (!agreement) return null;
  const { state, target, sampled, accepted, escalated, classes } = agreement;
  const promise =
    sampled === 0
      ? "No sample has been compared, so no cheap answer is accepted."
      : `With 95% confidence, at least ${percent(target)} of the rows of ${state} ` +
        (status === "done" ? "have" : "will have") +
        " the answer of its own tier. That says nothing of whether they are true, or of any one class.";
  const weakest = Object.entries(classes).sort(([, a], [, b]) => a.agreed / a.sampled - b.agreed / b.sampled);
  const lines = weakest
    .slice(0, classesInView)
    .map(([name, each]) => [
      oneLine(name),
      `${count(each.agreed)} of ${count(each.sampled)}`,
      percent(each.agreed / each.sampled),
    ]);
  return card(
    "Agreement",
    sampled > 0 && joined(`${count(accepted)} accepted`, `${count(sampled)} sampled`, `${count(escalated)} escalated`),
    html("p", { class: "hint" }, promise),
    lines.length > 0 &&
      table(
        {
          [lines.length < weakest.length ? "Weakest classes of the sample" : "Class in the sample"]: "clipped",
          "Cheap answers that agreed": "number",
          Share: "number",
        },
        lines,
      ),
  );
}
