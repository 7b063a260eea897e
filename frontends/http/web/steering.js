// The buttons and dialogs that change a run. Whatever spends money or ends a run asks first.
/** @import {Child, Forecast, Snapshot} from "./types.js" */
import { getOfRun, Refusal, steer } from "./api.js";
import { html, show } from "./dom.js";
import { count, counted, dollars } from "./format.js";
import { button, failureNotice, notice } from "./parts.js";
import { limitFields, pointTo, ruleFields, valuesOf, withLabels } from "./run_options.js";

/** @typedef {"pause" | "cancel" | "tune" | "resume" | "retry"} Action */

/**
 * A dialog that posts its fields as one action, and shows the server's refusal in place.
 * @param {string} run
 * @param {Action} action
 * @param {string} verb
 * @param {Child[]} content
 * @returns {HTMLButtonElement} The one that confirms.
 */
function ask(run, action, verb, ...content) {
  const dialog = html("dialog", { "aria-label": verb });
  dialog.onclose = () => dialog.remove();
  const refusal = html("div", { role: "alert" });
  const confirm = html("button", { class: action === "cancel" ? "danger" : "primary" }, verb);
  const form = html(
    "form",
    {},
    html(
      "fieldset",
      {},
      html("h2", {}, verb, " ", html("span", { class: "muted" }, run)),
      content,
      refusal,
      html(
        "div",
        { class: "actions" },
        button("Back", () => dialog.close()),
        confirm,
      ),
    ),
  );
  form.onsubmit = async (event) => {
    event.preventDefault();
    const values = valuesOf(form);
    if (action === "tune" && Object.keys(values).length === 0)
      return show(refusal, notice("error", "Fill in a limit."));
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    try {
      await steer(run, action, values);
      dialog.close();
    } catch (error) {
      if (error instanceof Refusal) {
        error.message = withLabels(form, error.message);
        pointTo(form, error.controls);
      }
      show(refusal, failureNotice(error));
    }
    form.ariaBusy = null;
  };
  dialog.append(form);
  document.body.append(dialog);
  dialog.showModal();
  return confirm;
}

/** @param {Forecast} forecast */
const forecastText = ({ branches, calls, later_calls: later, cost_usd: cost }) => [
  html(
    "p",
    {},
    `Redoing ${counted(branches, "failed branch", "failed branches")} is expected to buy `,
    html("strong", {}, `about ${counted(calls, "call")}`),
    cost === null ? "." : `, for about ${dollars(cost)}.`,
  ),
  later > 0 && html("p", {}, `Of those, ${count(later)} are for later states that read what changes.`),
  html("p", { class: "hint" }, "A reply that is stored is not bought again."),
];

/**
 * @param {Snapshot} run
 * @param {string} [cause] Retries only the branches with this error or cause.
 */
export async function askToRetry(run, cause) {
  const forecast = html("div", { class: "forecast", "aria-live": "polite" }, "Counting the calls…");
  const confirm = ask(
    run.run,
    "retry",
    "Retry",
    forecast,
    cause && [html("pre", {}, cause), html("input", { type: "hidden", name: "cause", value: cause })],
    limitFields(run),
    ruleFields(run),
  );
  confirm.disabled = true;
  show(forecast, await getOfRun(run.run, "forecast", { cause }).then(forecastText, failureNotice));
  confirm.disabled = false;
}

/** @param {Snapshot} run */
function askToResume(run) {
  const isAnswered = run.error === "waiting" && !run.branches.waiting;
  const isPlain = isAnswered || !run.hint || ["paused", "cancelled", "interrupted"].includes(run.error ?? "");
  ask(
    run.run,
    "resume",
    "Resume",
    html("p", {}, "The run goes on where it stopped."),
    !isPlain && notice("warning", run.error, run.hint),
    limitFields(run),
    ruleFields(run),
  );
}

/** @param {Snapshot} run */
export function runActions(run) {
  const isLive = run.status === "running";
  const resumes = !isLive && run.status !== "done" && !run.reply_to;
  /** @type {(action: Action, verb: string, text: string, ...fields: Child[]) => unknown} */
  const asking = (action, verb, text, ...fields) => ask(run.run, action, verb, html("p", {}, text), fields);
  const tune = () =>
    asking("tune", "Tune", "The new limits apply to the calls that have not started.", limitFields(run));
  const ofBatches = (/** @type {string} */ text) => Boolean(run.batches?.length) && html("p", {}, text);
  const pause = () =>
    asking(
      "pause",
      "Pause",
      "The calls in flight land, and no new one starts until you resume.",
      ofBatches("Its open batches go on at the provider, and are billed."),
    );
  const cancel = () =>
    asking(
      "cancel",
      "Cancel run",
      "The run halts once no call is in flight. What it paid for is kept.",
      ofBatches("Its open batches are cancelled. Their finished lines are billed, and become rows if you resume."),
    );
  return [
    (isLive || Boolean(run.reply_to)) && button("Tune", tune),
    isLive && button("Pause", pause),
    (isLive || run.status === "suspended" || Boolean(run.batches?.length)) && button("Cancel run", cancel, "danger"),
    !isLive && run.failures > 0 && button("Retry failures", () => askToRetry(run), resumes ? "" : "primary"),
    resumes && button("Resume", () => askToResume(run), "primary"),
  ];
}
