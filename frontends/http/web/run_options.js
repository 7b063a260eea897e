// The fields of the dialogs that steer a run. frontends/wording/page_phrases.cpp quotes their labels.
/** @import {Snapshot} from "./types.js" */
/** @import {Fields} from "./dom.js" */
import { html } from "./dom.js";

const whole = { type: "number", min: 1, step: 1 };

/**
 * @param {string} label
 * @param {string} terms The server's names for what this control offers.
 * @param {Fields} fields
 */
const input = (label, terms, fields) =>
  html("label", {}, label, html("input", { autocomplete: "off", "data-terms": terms, ...fields }));

/**
 * @param {string} label
 * @param {string} terms
 * @param {string} name
 * @param {Record<string, string | boolean>} options The value of each, by its text.
 */
const choice = (label, terms, name, options) =>
  html(
    "label",
    {},
    label,
    html(
      "select",
      { name, "data-terms": terms },
      html("option", { value: "" }, "as before"),
      Object.entries(options).map(([text, value]) => html("option", { value: JSON.stringify(value) }, text)),
    ),
  );

/** @param {Snapshot} run */
export const limitFields = ({ limits, cost_usd: cost }) => [
  html(
    "div",
    { class: "fields" },
    (cost !== undefined || limits.max_cost_usd !== null) &&
      input("Cap in dollars", "max-cost resume-with-cost", {
        name: "max_cost",
        type: "number",
        min: 0,
        step: "any",
        placeholder: limits.max_cost_usd ?? "not set",
      }),
    input("Cap in tokens", "max-tokens resume-with-tokens", {
      ...whole,
      name: "max_tokens",
      placeholder: limits.max_tokens ?? "not set",
    }),
    input("Calls in flight", "", { ...whole, name: "concurrency", placeholder: limits.concurrency ?? "not set" }),
    input("Requests a minute", "", { ...whole, name: "rpm", placeholder: limits.rpm ?? "not set" }),
    input("Failures to tolerate", "max-failures", {
      name: "max_failures",
      pattern: "\\d+|[\\d.]+%",
      title: "A count, or a share such as 5%",
      placeholder:
        limits.max_failures ?? (limits.max_failure_percent === null ? "not set" : `${limits.max_failure_percent}%`),
    }),
  ),
  html("p", { class: "hint" }, "An empty field keeps its value. Caps count the whole run."),
];

/**
 * For a run that goes on.
 * @param {Snapshot} run
 */
export const ruleFields = ({ error }) =>
  html(
    "details",
    { open: error === "budget-exhausted" },
    html("summary", {}, "More options"),
    html(
      "div",
      { class: "fields" },
      input("Steps", "budget budget-auto", { name: "budget", pattern: "auto|[1-9]\\d*", title: "A count, or auto" }),
      input("Characters of a value", "prompt-value-chars", { ...whole, min: 0, name: "prompt_value_chars" }),
      choice("Long results", "on-overflow-fold", "on_overflow", { fold: "fold", halt: "halt" }),
      choice("Empty replies", "on-empty-keep", "on_empty", { fail: "fail", keep: "keep" }),
      choice("No verdict", "judge-fallback", "judge_fallback", { "take otherwise": true }),
      choice("Batches", "batch batch-off", "batch", { on: true, off: false }),
    ),
    html(
      "label",
      { class: "check" },
      html("input", { type: "checkbox", name: "force", "data-terms": "force resume-by-force" }),
      "Go ahead anyway",
      html("small", {}, "It may repeat a tool's effect, or buy a call again."),
    ),
  );

/**
 * The fields that are filled in, as the API takes them.
 * @param {HTMLFormElement} form
 */
export const valuesOf = (form) =>
  Object.fromEntries(
    [...new FormData(form)]
      .filter(([, text]) => text !== "")
      .map(([name, text]) => {
        const control = /** @type {HTMLInputElement} */ (form.elements.namedItem(name));
        if (control.type === "number") return [name, control.valueAsNumber];
        return [name, control instanceof HTMLSelectElement ? JSON.parse(String(text)) : name === "force" || text];
      }),
  );

/**
 * A refusal's message, with the label of each field that it names.
 * @param {HTMLFormElement} form
 * @param {string} message
 */
export const withLabels = (form, message) =>
  message.replace(/'(\w+)'/g, (quoted, name) => {
    const label = form.querySelector(`label:has([name="${name}"])`)?.firstChild?.textContent;
    return label ? `“${label}”` : quoted;
  });

/**
 * Shows the first control that a refusal names, and gives it the focus.
 * @param {HTMLFormElement} form
 * @param {string[]} terms
 */
export function pointTo(form, terms) {
  const named = terms.map((term) => form.querySelector(`[data-terms~="${CSS.escape(term)}"]`)).find(Boolean);
  named?.closest("details")?.setAttribute("open", "");
  if (named instanceof HTMLElement) named.focus();
}
