// How often each label comes in each field of the outputs. A label is a link to its rows.
/** @import {Labels} from "./types.js" */
import { addressWith, queryHere } from "./address.js";
import { html } from "./dom.js";
import { count, counted, percent } from "./format.js";
import { card, meter } from "./parts.js";

const labelsInView = 6;

/** @param {Labels} spread */
export function labelCards({ rows, fields, complete }) {
  const chosen = queryHere();
  return fields.map(({ field, labels }) => {
    const lines = labels.map(({ label, count: number }) => {
      const isChosen = chosen.label === label && (chosen.field ?? "") === field;
      const filter = isChosen ? { field: null, label: null } : { field: field || null, label, status: null };
      return html(
        "a",
        {
          href: addressWith({ ...filter, from: null, before: null }),
          "aria-current": isChosen && "true",
          "data-key": label,
        },
        html("bdi", {}, label || html("em", {}, "empty")),
        meter(rows, ["started", number]),
        html("span", { class: "number" }, count(number)),
        html("small", { class: "number" }, percent(number / rows)),
      );
    });
    const rest = lines.slice(labelsInView);
    return card(
      html("bdi", {}, field || "Output"),
      `of ${complete ? "" : "the first "}${counted(rows, "ok row")}`,
      html("div", { class: "spread" }, lines.slice(0, labelsInView)),
      rest.length > 0 &&
        html("details", {}, html("summary", {}, `${count(rest.length)} more`), html("div", { class: "spread" }, rest)),
    );
  });
}
