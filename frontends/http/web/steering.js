// The buttons and forms that change a run. Whatever spends money or ends a run asks first.
/** @import {Child, Snapshot} from "./types.js" */
import { Refusal, steer } from "./api.js";
import { html, show } from "./dom.js";
import { counted } from "./format.js";
import { button, notice } from "./parts.js";

/** @typedef {"pause" | "cancel" | "tune" | "resume" | "retry"} Action */

/**
 * A form that posts its fields as one action, and shows the server's refusal in place.
 * @param {string} run
 * @param {string} action
 * @param {Child} content
 * @param {Child} buttons
 */
function actionForm(run, action, content, buttons) {
  const refusal = html("div", { role: "alert" });
  const force = html("input", { type: "checkbox", name: "force" });
  const forcing = html("label", { class: "check", hidden: true }, force, "Go ahead anyway (--force)");
  const fields = html("fieldset", {}, content, refusal, forcing, html("div", { class: "actions" }, buttons));
  const form = html("form", {}, fields);
  form.onsubmit = async (event) => {
    event.preventDefault();
    const given = [...new FormData(form)].filter(([name, text]) => text !== "" || name === "answer");
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    try {
      await steer(run, action, { ...Object.fromEntries(given), force: force.checked || undefined });
      form.closest("dialog")?.close();
      form.reset();
      show(refusal);
    } catch (error) {
      const hint = error instanceof Refusal ? error.hint : "";
      show(refusal, notice("error", error instanceof Error && error.message, hint));
      forcing.hidden &&= !hint.includes("--force");
    }
    form.ariaBusy = null;
  };
  return form;
}

/**
 * @param {string} run
 * @param {Action} action
 * @param {string} verb
 * @param {Child[]} content
 */
function ask(run, action, verb, ...content) {
  const dialog = html("dialog", { "aria-label": verb });
  dialog.onclose = () => dialog.remove();
  dialog.append(
    actionForm(
      run,
      action,
      [html("h2", {}, verb), content],
      [
        button("Back", () => dialog.close()),
        html("button", { class: action === "cancel" ? "danger" : "primary" }, verb),
      ],
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
}

/** @type {(label: string, name: string, now: number | null) => HTMLElement} */
const limitField = (label, name, now) =>
  html("label", {}, label, html("input", { name, placeholder: now ?? "not set", autocomplete: "off" }));

/** @param {Snapshot} run */
const limitFields = ({ limits, cost_usd: cost, error }) => [
  html(
    "div",
    { class: "fields" },
    error === "budget-exhausted" && limitField("Steps, or auto", "budget", null),
    cost !== undefined && limitField("Cap in dollars", "max_cost", limits.max_cost_usd),
    limitField("Cap in tokens", "max_tokens", limits.max_tokens),
    error === "too-many-failures" && limitField("Failures to tolerate", "max_failures", null),
    limitField("Calls in flight", "concurrency", limits.concurrency),
    limitField("Requests a minute", "rpm", limits.rpm),
  ),
  html("p", { class: "hint" }, "An empty field keeps its value. Caps count the whole run."),
];

/**
 * @param {Snapshot} run
 * @param {string} [cause] Retries only the branches whose error has this text.
 */
export function askToRetry(run, cause) {
  const which = cause
    ? "The branches that failed with this error are"
    : `${counted(run.failures, "failed branch", "failed branches")} will be`;
  ask(
    run.run,
    "retry",
    "Retry",
    html("p", {}, `${which} run again, and so is all that came after. The other branches are kept, and cost nothing.`),
    cause && [html("pre", {}, cause), html("input", { type: "hidden", name: "only", value: cause })],
    limitFields(run),
  );
}

/** @param {Snapshot} run */
export function runActions(run) {
  const isLive = run.status === "running";
  const resumes = !isLive && run.status !== "done" && !run.reply_to;
  /** @type {(action: Action, verb: string, text: string, withLimits?: boolean) => () => void} */
  const asking = (action, verb, text, withLimits) => () =>
    ask(run.run, action, verb, html("p", {}, text), withLimits && limitFields(run));
  const tune = asking("tune", "Tune", "The new limits apply to the calls that have not started.", true);
  const pause = asking("pause", "Pause", "The calls in flight land, and no new one starts until you resume.");
  const cancel = asking("cancel", "Cancel run", "The run halts once no call is in flight. What it paid for is kept.");
  const resume = asking("resume", "Resume", "The run goes on where it stopped.", true);
  return [
    isLive && [button("Tune", tune), button("Pause", pause)],
    (isLive || run.status === "suspended") && button("Cancel run", cancel, "danger"),
    !isLive && run.failures > 0 && button("Retry failures", () => askToRetry(run), resumes ? "" : "primary"),
    resumes && button("Resume", resume, "primary"),
  ];
}

/**
 * The form for a run's question. It is made once, so that a refresh leaves what is being typed alone.
 * @param {string} id
 */
export function questionCard(id) {
  const question = html("span", { class: "asked" });
  const form = actionForm(
    id,
    "resume",
    html("label", {}, question, html("textarea", { name: "answer", rows: 2, placeholder: "Your answer" })),
    html("button", { class: "primary" }, "Answer and resume"),
  );
  const element = html("section", { class: "card question", hidden: true }, form);
  return {
    element,
    /** @param {Snapshot} run */
    update(run) {
      element.hidden = run.status !== "suspended" || !run.reply_to;
      show(question, run.ask ?? "The run waits for a person.");
    },
  };
}
