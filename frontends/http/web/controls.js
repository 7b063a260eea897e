// Controls that are made once and filled at each refresh, so that they keep the focus and what is being typed.
import { html, show } from "./dom.js";

/**
 * @param {HTMLSelectElement} select
 * @param {string[]} options
 * @param {string} chosen
 */
export function showOptions(select, options, chosen) {
  show(
    select,
    options.map((value) => html("option", { value, "data-key": value }, value)),
  );
  if (select.value !== chosen) select.value = chosen;
}

/**
 * Fills an input from the address when that has changed, as by Back.
 * @param {HTMLInputElement} input
 * @param {string} text
 */
export function showText(input, text) {
  if (input.dataset.shown !== text && input.value.trim() !== text) input.value = text;
  input.dataset.shown = text;
}
