// Two runs side by side: what each cost, and which rows changed.
/** @import {ChangedSide, Child, Diff, Page, RowPage, Snapshot, UnreadableRun} from "./types.js" */
import { addressOf, addressWith, queryHere } from "./address.js";
import { get, getOfRun, Refusal } from "./api.js";
import { showOptions, showText } from "./controls.js";
import { html, show } from "./dom.js";
import { compact, count, dollars, duration, percent } from "./format.js";
import { branchLink, card, emptyState, failureNotice, notice, runBadge, table, tile } from "./parts.js";
import { rowsVersion, runFrame } from "./run_frame.js";
import { oneLine } from "./values.js";

const changesListed = 50;

/** @param {Snapshot[]} runs */
function figuresCard(runs) {
  /** @type {Record<string, (run: Snapshot) => Child>} */
  const figures = {
    Run: (run) => html("a", { class: "name", href: addressOf(run.run) }, run.run),
    Status: runBadge,
    Machine: (run) => run.machine,
    Provider: (run) => run.provider,
    Branches: (run) => count(run.branches.total),
    Failures: (run) => count(run.failures),
    Calls: (run) => count(run.calls),
    Tokens: (run) => compact(run.usage.input_tokens + run.usage.output_tokens),
    Spent: (run) => (run.cost_usd === undefined ? "unknown" : dollars(run.cost_usd)),
    Time: (run) => duration(run.seconds),
  };
  const lines = Object.entries(figures).map(([name, figure]) => [name, ...runs.map(figure)]);
  return card("Side by side", null, table({ "": "muted", A: "clipped half", B: "clipped half" }, lines));
}

/** @param {Diff} diff */
function countTiles({ changed, same, pending, only_a: onlyA, only_b: onlyB }) {
  const share = (/** @type {number} */ part) =>
    changed + same > 0 && `${percent(part / (changed + same))} of those compared`;
  return html(
    "dl",
    { class: "tiles" },
    tile("Changed", count(changed), share(changed)),
    tile("Same", count(same), share(same)),
    pending > 0 && tile("Not compared", count(pending), "unfinished in either run"),
    onlyA > 0 && tile("Only in A", count(onlyA)),
    onlyB > 0 && tile("Only in B", count(onlyB)),
  );
}

/** @param {Diff} diff */
function flipsCard({ flips }) {
  const label = (/** @type {string | null} */ text) =>
    text === null ? html("em", { class: "bad" }, "failed") : oneLine(text);
  const lines = flips.map((flip) => [label(flip.a), label(flip.b), count(flip.count)]);
  return (
    lines.length > 0 &&
    card("Commonest changes", null, table({ A: "clipped half", B: "clipped half", Rows: "number" }, lines))
  );
}

/**
 * @param {Diff} diff
 * @param {number} offset
 */
function changesCard({ a, b, changed, changes }, offset) {
  /** @type {(run: string, side: ChangedSide) => Child} */
  const cell = (run, { branch, output, error }) => [
    branchLink(run, branch),
    html("div", { class: error && "bad" }, oneLine(error ?? output)),
  ];
  const lines = changes.map((change) => [oneLine(change.item), cell(a.run, change.a), cell(b.run, change.b)]);
  const end = offset + changes.length;
  return (
    changed > 0 &&
    card(
      "Changed rows",
      [
        `${count(offset + 1)} to ${count(end)} of ${count(changed)}`,
        offset > 0 &&
          html("a", { href: addressWith({ offset: Math.max(0, offset - changesListed) || null }) }, "Previous"),
        end < changed && html("a", { href: addressWith({ offset: end }) }, "Next"),
      ],
      table({ Item: "value", A: "value", B: "value" }, lines),
    )
  );
}

/**
 * @param {Snapshot} run
 * @param {Snapshot} other
 * @param {Record<string, string | undefined>} query
 */
async function comparison(run, other, query) {
  const offset = Number(query.offset) || 0;
  try {
    /** @type {Diff} */
    const diff = await getOfRun(run.run, "diff", { ...query, offset, limit: changesListed });
    return [
      diff.warnings.map((warning) => notice("warning", warning)),
      countTiles(diff),
      html("div", { class: "pair" }, figuresCard([run, other]), flipsCard(diff)),
      changesCard(diff, offset),
    ];
  } catch (error) {
    if (!(error instanceof Refusal && error.status === 400)) throw error;
    return [failureNotice(error), figuresCard([run, other])];
  }
}

/**
 * @param {string} id
 * @returns {Page}
 */
export function comparePage(id) {
  const frame = runFrame(id, "compare");
  const [other, state] = ["with", "state"].map((name) => html("select", { name }));
  const key = html("input", { name: "key", placeholder: "their place", autocomplete: "off" });
  const part = html("input", { name: "field", placeholder: "all of the output", autocomplete: "off" });
  const form = html(
    "form",
    { class: "card fields in-line" },
    Object.entries({ "Compare with": other, "Fan-out": state, "Pair by": key, Field: part }).map(([text, control]) =>
      html("label", {}, text, control),
    ),
  );
  form.onchange = () => {
    const given = [...new FormData(form)].map(([name, text]) => [name, String(text).trim() || null]);
    location.hash = addressWith({ ...Object.fromEntries(given), offset: null });
  };
  const result = html("div", { class: "stack" });
  let shown = { address: "", rows: "" };

  async function refresh() {
    const run = await frame.refresh();
    const [address, query] = [location.hash, queryHere()];
    /** @type {[(Snapshot | UnreadableRun)[], RowPage]} */
    const [all, { states }] = await Promise.all([get("runs"), getOfRun(id, "rows", { limit: 0 })]);
    const others = all.flatMap((each) => (each.status === "unreadable" || each.run === id ? [] : [each]));
    const chosen = others.find((each) => each.run === query.with);
    showOptions(other, ["", ...others.map((each) => each.run)], chosen?.run ?? "");
    showOptions(state, ["", ...states], query.state ?? "");
    showText(key, query.key ?? "");
    showText(part, query.field ?? "");
    const rows = chosen ? rowsVersion(run) + rowsVersion(chosen) : "";
    if (address === shown.address && rows === shown.rows) return;
    result.ariaBusy = String(address !== shown.address);
    const nothing = emptyState(
      query.with ? "There is no such other run" : "Choose another run",
      "This page then shows what each cost, and which rows have another answer.",
    );
    show(result, chosen ? await comparison(run, chosen, query) : html("div", { class: "card" }, nothing));
    result.ariaBusy = "false";
    shown = { address, rows };
  }

  return { title: `Compare · ${id}`, element: html("div", { class: "stack" }, frame.element, form, result), refresh };
}
