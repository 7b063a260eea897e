// Rows as a table, with a column for each field of their items and outputs.
/** @import {Child, Row} from "./types.js" */
import { html } from "./dom.js";
import { count, isObject } from "./format.js";
import { badge, branchLink } from "./parts.js";
import { oneLine } from "./values.js";

const mostColumns = 12;

/**
 * The columns of one part of the rows. Values that are no objects, or have too many fields, share one.
 * @param {string} name
 * @param {unknown[]} values
 * @returns {{heading: string, cell: (value: unknown) => Child}[]}
 */
function columnsOf(name, values) {
  const present = values.filter((value) => value !== null);
  const keys = [...new Set(present.flatMap((value) => (isObject(value) ? Object.keys(value) : [])))];
  if (keys.length === 0 || keys.length > mostColumns || !present.every(isObject))
    return [{ heading: name, cell: oneLine }];
  return keys.map((key) => ({
    heading: key,
    cell: (value) => isObject(value) && Object.hasOwn(value, key) && oneLine(value[key]),
  }));
}

/**
 * @param {string} run
 * @param {string} state
 * @param {Row[]} rows
 */
export function rowsTable(run, state, rows) {
  const [items, outputs] = [
    rows.some((row) => row.item !== null)
      ? columnsOf(
          "Item",
          rows.map((row) => row.item),
        )
      : [],
    columnsOf(
      "Output",
      rows.map((row) => row.output),
    ),
  ];
  const line = (/** @type {Row} */ { index, element, status, agreement, item, output, error }) =>
    html(
      "tr",
      { "data-key": `${index} ${element}` },
      html("td", { class: "number" }, branchLink(run, `${state}/${index}`, count(index))),
      html("td", {}, badge(status), agreement && html("small", {}, agreement)),
      items.map(({ heading, cell }) => html("td", { class: "value", "data-heading": heading }, cell(item))),
      error === null
        ? outputs.map(({ heading, cell }) =>
            html("td", { class: "value output", "data-heading": heading }, cell(output)),
          )
        : html("td", { class: "value output bad", colspan: outputs.length }, oneLine(error)),
    );
  const headings = html(
    "tr",
    {},
    html("th", { class: "number" }, "Row"),
    html("th", {}, "Status"),
    items.map(({ heading }) => html("th", {}, heading)),
    outputs.map(({ heading }) => html("th", { class: "output" }, heading)),
  );
  return html(
    "div",
    { class: "scrolls" },
    html("table", { class: "rows" }, html("thead", {}, headings), html("tbody", {}, rows.map(line))),
  );
}
