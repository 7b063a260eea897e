// A run's failures by cause.
/** @import {Failure, Snapshot} from "./types.js" */
import { refreshSoon, tabAddress } from "./address.js";
import { getOfRun } from "./api.js";
import { html } from "./dom.js";
import { count, counted } from "./format.js";
import { branchLink, button, card } from "./parts.js";
import { askToRetry } from "./steering.js";

/** @param {string} id */
export function failuresCard(id) {
  /** The causes whose branches the user has asked to see more of. */
  const opened = new Set();
  /** @type {{version: string, causes: Failure[]}} */
  let named = { version: "", causes: [] };

  /**
   * @param {Snapshot} run
   * @param {Snapshot["failure_groups"][0]} group
   */
  function entry(run, { cause, count: number, hint, examples }) {
    const fetched = opened.has(cause) && named.causes.find((each) => each.cause === cause);
    const branches = fetched ? fetched.branches : examples;
    const open = () => opened.add(cause) && refreshSoon();
    const more = `and ${count(number - branches.length)} more`;
    const areRows = branches.every((branch) => branch.split("/").length === 2); // Rows has no nested branch.
    const rest = areRows
      ? html("a", { href: tabAddress("rows", id, { status: "failed" }) }, more)
      : html("span", {}, more);
    return html(
      "li",
      { "data-key": cause },
      html("strong", { class: "bad" }, count(number)),
      html(
        "div",
        {},
        html("p", {}, cause),
        hint && html("p", { class: "hint" }, hint),
        html(
          "div",
          { class: "links" },
          branches.map((branch) => branchLink(id, branch)),
          branches.length < number && (fetched ? rest : button("more…", open, "link")),
        ),
      ),
      run.status !== "running" && cause !== "other" && button("Retry these", () => askToRetry(run, cause)),
    );
  }

  /** @param {Snapshot} run */
  return async (run) => {
    const version = JSON.stringify(run.failure_groups);
    if (opened.size > 0 && version !== named.version) named = { version, causes: await getOfRun(id, "failures") };
    const entries = run.failure_groups.map((group) => entry(run, group));
    return (
      entries.length > 0 &&
      card("Failures", counted(entries.length, "cause"), html("ul", { class: "failures" }, entries))
    );
  };
}
