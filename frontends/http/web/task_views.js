// What the page of a run and the page of a branch both show of the task that they are about.
/** @import {Branch, Call, Child, Group, Request, Step} from "./types.js" */
import { html } from "./dom.js";
import { count, counted, duration, joined, timeOfDay } from "./format.js";
import { badge, branchLink, card, field, progress, progressText, table } from "./parts.js";
import { pictureView } from "./picture.js";
import { oneLine, textBlock } from "./values.js";

const mostSteps = 200;

/** @type {(run: string, request: Request) => Child[]} */
const requestFields = (run, { system, user, pictures = [], input }) => [
  system && field("System", html("details", {}, html("summary", {}, oneLine(system)), textBlock(system))),
  user !== undefined && field("User", textBlock(user)),
  pictures.map((picture) => field("Picture", pictureView(run, picture))),
  input !== undefined && field("Input", textBlock(input)),
];

/** @type {(request: Request) => string} */
const titleOf = ({ kind, name, state }) => `${kind}${name ? ` ${name}` : ""} in ${state}`;

/**
 * @param {string} run
 * @param {Call} call
 * @param {number} index
 */
function callCard(run, call, index) {
  const attempts = call.attempts.map(({ status, ms }) =>
    badge(
      status === 200 ? "ok" : status === 0 ? "pending" : "failed",
      joined(status > 0 && `HTTP ${status}`, duration(ms / 1000)),
    ),
  );
  const facts = joined(
    call.provider,
    call.model,
    counted(call.tokens, "token"),
    call.finish_reason,
    call.cached && "from the cache",
    call.worker,
    timeOfDay(call.started),
  );
  return card(
    [`Call ${index + 1}`, html("span", { class: "muted" }, titleOf(call))],
    facts,
    html(
      "dl",
      { class: "exchange" },
      requestFields(run, call),
      call.reasoning && field("Reasoning", textBlock(call.reasoning)),
      call.reply !== null && field("Reply", textBlock(call.reply, "reply")),
      call.error !== null && field(call.status === "refused" ? "Refused" : "Error", textBlock(call.error, "error")),
      call.cuts.length > 0 && field("Cut to fit", call.cuts.join(", ")),
      attempts.length > 0 && field("Attempts", html("div", { class: "links" }, attempts)),
    ),
  );
}

/** @param {Branch} task */
export const callCards = ({ run, calls, next }) => [
  calls.map((call, index) => callCard(run, call, index)),
  next &&
    card(
      ["Next call", html("span", { class: "muted" }, titleOf(next))],
      "no answer yet",
      html("dl", { class: "exchange" }, requestFields(run, next)),
    ),
];

/** @param {Step} step */
const stepRow = ({ state, gate, policy, to, output, cost }) => [
  html("span", { class: "name" }, state),
  [to && `→ ${to} `, policy !== "ok" && badge(to ? "suspended" : "failed", policy)],
  gate,
  html("span", { class: "code" }, oneLine(output)),
  cost && count(cost.input_tokens + cost.output_tokens),
];

/** @param {Branch} task */
export function stepsCard({ trace }) {
  const columns = { State: "", Went: "", When: "clipped", Output: "clipped", Tokens: "number" };
  const aside = trace.length > mostSteps && `the last ${mostSteps} of ${count(trace.length)}`;
  return trace.length > 0 && card("Steps", aside, table(columns, trace.slice(-mostSteps).map(stepRow)));
}

/**
 * @param {string} run
 * @param {Group} group
 */
export function groupCard(run, group) {
  const rows = group.branches.map(({ branch, status, output, error, tokens }) => [
    branchLink(run, branch),
    badge(status),
    html("span", { class: error ? "bad" : "code" }, oneLine(error ?? output)),
    count(tokens),
  ]);
  const kind = {
    call: "Call of a machine",
    branch: rows.length < group.total ? "First branches" : "Branches",
    fold: "Fold",
    trial: "Answers on trial",
  }[group.kind];
  return card(
    [kind, html("span", { class: "muted" }, group.path)],
    group.kind !== "call" && html("div", { class: "with-bar" }, progress(group), progressText(group)),
    table({ Branch: "", Status: "", Output: "clipped", Tokens: "number" }, rows),
  );
}
