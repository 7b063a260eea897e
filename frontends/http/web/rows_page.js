// A run's items and outputs, to search, to filter and to download.
/** @import {Query} from "./address.js" */
/** @import {Labels, Page, RowPage, Snapshot} from "./types.js" */
import { addressWith, amendAddress, queryHere, refreshSoon } from "./address.js";
import { getOfRun, Refusal } from "./api.js";
import { showOptions, showText } from "./controls.js";
import { html, show } from "./dom.js";
import { downloadButton } from "./download.js";
import { count, counted } from "./format.js";
import { labelCards } from "./label_spread.js";
import { emptyState, failureNotice } from "./parts.js";
import { filterOf, searchRows } from "./row_search.js";
import { rowsTable } from "./rows_table.js";
import { rowsVersion, runFrame } from "./run_frame.js";

const firstPage = { from: null, before: null };
const formats = { CSV: "csv", JSONL: "jsonl", Excel: "xlsx", Parquet: "parquet" };

/**
 * @param {Snapshot} run
 * @param {boolean} isOnlyFanOut The run's counts are then those of the table.
 */
function statusLinks({ branches }, isOnlyFanOut) {
  const { total, ok, failed, waiting = 0 } = branches;
  const counts = { all: total, ok, failed, waiting, pending: total - ok - failed - waiting };
  const chosen = queryHere().status ?? "all";
  return Object.entries(counts).map(
    ([status, number]) =>
      (status !== "waiting" || number > 0 || status === chosen) &&
      html(
        "a",
        {
          href: addressWith({ status: status === "all" ? null : status, ...firstPage }),
          "aria-current": status === chosen && "true",
          "data-key": status,
        },
        status,
        isOnlyFanOut && html("small", {}, count(number)),
      ),
  );
}

/** @param {RowPage & {hasEarlier: boolean, hasLater: boolean}} page */
function pagerLinks({ rows, total, hasEarlier, hasLater }) {
  const here = queryHere();
  const [first, last] = [rows.at(0)?.index, rows.at(-1)?.index];
  /** @type {(text: string, leads: boolean, place: Query) => HTMLElement} */
  const link = (text, leads, place) =>
    html(
      "a",
      { href: addressWith(leads ? { ...firstPage, ...place } : {}), "aria-disabled": String(!leads), "data-key": text },
      text,
    );
  return [
    link("First", hasEarlier, {}),
    link("Previous", hasEarlier, { before: first ?? here.from }),
    link("Next", hasLater, { from: last === undefined ? here.before : last + 1 }),
    link("Last", hasLater, { before: total }),
  ];
}

/** @implements {Page} */
export class RowsPage {
  #id;
  #frame;
  /** What the table and the labels were last read for. */
  #shown = { address: "", rows: "", labels: "" };
  /** @type {Labels} */
  #labels = { rows: 0, fields: [], complete: true };

  #search = html("input", {
    type: "search",
    dir: "auto",
    placeholder: "Search",
    "aria-label": "Search items, outputs and errors",
  });
  #state = html("select", { "aria-label": "Fan-out", hidden: true });
  #index = html("input", {
    type: "number",
    min: 0,
    required: true,
    placeholder: "Go to row",
    "aria-label": "Go to row",
  });
  #statuses = html("nav", { class: "choices", "aria-label": "Status" });
  #downloads = html("div", { class: "actions" });
  #spread = html("div", { class: "labels" });
  #table = html("div");
  #extent = html("p", { class: "muted", "aria-live": "polite" });
  #pager = html("nav", { class: "choices", "aria-label": "Pages of rows" });

  /** @param {string} id */
  constructor(id) {
    this.#id = id;
    this.#frame = runFrame(id, "rows");
    this.title = `Rows · ${id}`;
    this.#search.oninput = () => amendAddress({ q: this.#search.value.trim() || null, ...firstPage });
    this.#state.onchange = () =>
      (location.hash = addressWith({ state: this.#state.value, field: null, label: null, ...firstPage }));
    const onsubmit = (/** @type {Event} */ event) => {
      event.preventDefault();
      location.hash = addressWith({ ...firstPage, from: this.#index.value });
    };
    this.element = html(
      "div",
      { class: "stack" },
      this.#frame.element,
      this.#spread,
      html(
        "section",
        { class: "card flush" },
        html(
          "header",
          {},
          html("div", { class: "actions" }, this.#state, this.#search, this.#statuses),
          this.#downloads,
        ),
        this.#table,
        html(
          "footer",
          {},
          this.#extent,
          html("div", { class: "actions" }, html("form", { onsubmit }, this.#index), this.#pager),
        ),
      ),
    );
  }

  async refresh() {
    const run = await this.#frame.refresh();
    try {
      await this.#refreshRows(run);
      await this.#refreshLabels(run);
    } catch (error) {
      if (!(error instanceof Refusal && error.status === 400)) throw error;
      show(this.#table, failureNotice(error));
      this.#shown.rows = "";
    }
  }

  /** @param {Snapshot} run */
  async #refreshRows(run) {
    const [address, query] = [location.hash, queryHere()];
    const isNewSearch = address !== this.#shown.address;
    if (!isNewSearch && rowsVersion(run) === this.#shown.rows) return;
    showText(this.#search, query.q ?? "");
    this.#table.ariaBusy = String(isNewSearch);
    for await (const page of searchRows(this.#id, query)) {
      if (location.hash !== address) return;
      if (page.isFinal) this.#draw(run, page);
      else if (isNewSearch) show(this.#extent, `Searched ${count(page.searched)} of ${counted(page.total, "row")}…`);
    }
    this.#table.ariaBusy = "false";
    Object.assign(this.#shown, { address, rows: rowsVersion(run) });
  }

  /** @param {Snapshot} run */
  async #refreshLabels(run) {
    const { state } = queryHere();
    const version = `${state} ${rowsVersion(run)}`;
    if (version !== this.#shown.labels) {
      this.#labels = await getOfRun(this.#id, "labels", { state });
      if (this.#labels.complete) this.#shown.labels = version;
      else refreshSoon();
    }
    show(this.#spread, labelCards(this.#labels));
  }

  /**
   * @param {Snapshot} run
   * @param {RowPage & {hasEarlier: boolean, hasLater: boolean}} page
   */
  #draw(run, page) {
    const { rows, total, state, states } = page;
    const query = queryHere();
    const isFiltered = (query.q ?? query.status ?? query.label) !== undefined;
    showOptions(this.#state, states, state ?? "");
    this.#state.hidden = states.length < 2;
    this.#index.max = String(total - 1);
    show(
      this.#statuses,
      statusLinks(run, states.length === 1),
      query.label !== undefined &&
        html(
          "a",
          {
            href: addressWith({ field: null, label: null, ...firstPage }),
            "aria-current": "true",
            title: "Show every label",
          },
          html("bdi", {}, query.label || "empty"),
          "×",
        ),
    );
    show(
      this.#downloads,
      state !== null && [
        html("small", {}, isFiltered ? "Download all that match" : "Download"),
        Object.entries(formats).map(([name, format]) => downloadButton(name, this.#id, { ...filterOf(query), format })),
      ],
    );
    const nothing =
      state === null
        ? emptyState("No rows", "The run has reached no fan-out.")
        : emptyState(
            page.hasEarlier || page.hasLater ? "No further row" : "No row matches",
            isFiltered && "A search looks at the values of items and outputs, and at errors.",
          );
    show(this.#table, state !== null && rows.length > 0 ? rowsTable(this.#id, state, rows) : nothing);
    const extent = rows.length > 0 && `${count(rows[0].index)} to ${count(rows[rows.length - 1].index)}`;
    show(
      this.#extent,
      extent &&
        `${isFiltered ? `${counted(rows.length, "match", "matches")} in rows` : "Rows"} ${extent}, of ${count(total)}`,
    );
    show(this.#pager, pagerLinks(page));
  }
}
