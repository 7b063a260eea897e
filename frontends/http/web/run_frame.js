// What every tab of a run has: its name, how it stands, its buttons, and whatever its user must know.
/** @import {Child, RunFile, Snapshot} from "./types.js" */
import { addressOf, tabAddress } from "./address.js";
import { getOfRun } from "./api.js";
import { html, show } from "./dom.js";
import { downloadButton } from "./download.js";
import { count, joined, moment, sentence } from "./format.js";
import { notice, pageHead, runBadge } from "./parts.js";
import { runActions } from "./steering.js";

/** @typedef {"overview" | "rows" | "review" | "compare"} Tab */

/**
 * @param {Snapshot} run
 * @param {Tab} current
 */
function tabs({ run, branches }, current) {
  /** @type {(tab: Tab, ...text: Child[]) => HTMLElement} */
  const link = (tab, ...text) =>
    html(
      "a",
      { href: tab === "overview" ? addressOf(run) : tabAddress(tab, run), "aria-current": tab === current && "page" },
      text,
    );
  const waiting = branches.waiting ? html("span", { class: "tally" }, count(branches.waiting)) : null;
  return html(
    "nav",
    { class: "tabs", "aria-label": "Views of the run" },
    link("overview", "Overview"),
    link("rows", "Rows"),
    (waiting || current === "review") && link("review", "Review", waiting),
    link("compare", "Compare"),
  );
}

/**
 * A file of a live run is never current, which is worth saying but no warning.
 * @param {Snapshot} run
 * @param {RunFile} file
 */
function fileNotice(run, { option, path, host, status, error }) {
  if (status === "current") return null;
  const isLive = run.status === "running";
  const name = [`The ${option} `, html("code", {}, path), ` on ${host}`];
  const format = /\.(xlsx|parquet|csv)(\.gz)?$/i.exec(path)?.[1].toLowerCase() ?? "jsonl";
  const download = option === "output" && !isLive && downloadButton("Download the rows", run.run, { format });
  return status === "failed"
    ? notice("error", [name, " could not be written."], error, download)
    : notice(
        isLive ? "info" : "warning",
        [name, isLive ? " is not current while the run goes on." : " is not current."],
        null,
        download,
      );
}

/**
 * @param {Snapshot} run
 * @param {Tab} tab
 */
function notices(run, tab) {
  const { error, wait } = run;
  const isExplained = (run.reply_to && tab === "overview") || (error === "waiting" && tab === "review");
  return [
    error && !isExplained && notice(run.status === "halt" ? "error" : "warning", error, run.hint),
    wait && notice("warning", sentence(wait.cause), `Since ${new Date(wait.since).toLocaleTimeString()}.`),
    run.notes.map((note) => notice(run.stalled ? "error" : "info", sentence(note))),
    run.warnings.map((warning) => notice("warning", warning)),
  ];
}

/**
 * @param {string} id
 * @param {Tab} tab
 */
export function runFrame(id, tab) {
  const element = html("div", { class: "stack" });
  return {
    element,
    async refresh() {
      /** @type {[Snapshot, RunFile[]]} */
      const [run, files] = await Promise.all([getOfRun(id), getOfRun(id, "files")]);
      show(
        element,
        pageHead(
          [html("a", { href: "#/" }, "Runs")],
          [id, runBadge(run)],
          joined(run.machine, run.provider && `on ${run.provider}`, `started ${moment(run.created)}`),
          runActions(run),
        ),
        tabs(run, tab),
        notices(run, tab),
        files.map((file) => fileNotice(run, file)),
      );
      return run;
    },
  };
}

/**
 * Changes whenever the run's rows may have.
 * @param {Snapshot} run
 */
export const rowsVersion = ({ created, updated, status, branches, calls }) =>
  JSON.stringify([created, updated, status, branches, calls]);
