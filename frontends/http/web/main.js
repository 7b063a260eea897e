// Chooses the page by the address, and keeps it fresh.
/** @import {Page} from "./types.js" */
import { pathHere, refreshSoon } from "./address.js";
import { hasToken, Refusal, useToken } from "./api.js";
import { branchPage } from "./branch_page.js";
import { comparePage } from "./compare_page.js";
import { reportRefresh, reportVisit, watchServer } from "./connection.js";
import { html } from "./dom.js";
import { sentence } from "./format.js";
import { emptyState } from "./parts.js";
import { ReviewPage } from "./review_page.js";
import { RowsPage } from "./rows_page.js";
import { runPage } from "./run_page.js";
import { runsPage } from "./runs_page.js";
import { workersPage } from "./workers_page.js";

/** @type {(selector: string) => HTMLElement} */
const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
const main = find("main");
let visit = { path: "", left: new AbortController() };
/** How far each page was scrolled when it was left, by its path. */
const scrolled = new Map();

/** @returns {Page} */
function pageHere() {
  const [section, run, ...branch] = pathHere().slice(2).split("/").map(decoded);
  if (section === "workers") return workersPage();
  if (!run) return runsPage();
  if (section === "rows") return new RowsPage(run);
  if (section === "review") return new ReviewPage(run);
  if (section === "compare") return comparePage(run);
  return branch.join("") ? branchPage(run, branch.join("/")) : runPage(run);
}

/** @param {string} part */
function decoded(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part; // The server then says that it knows no such name.
  }
}

function tokenForm() {
  const field = html("input", { type: "password", required: true, pattern: "[ -~]+", autocomplete: "off" });
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    useToken(field.value.trim());
    open();
  };
  return html(
    "form",
    { class: "card sign-in", onsubmit },
    html("h1", {}, "This server needs its token"),
    html(
      "p",
      {},
      "It is the value of ",
      html("code", {}, "MKFAN_SERVE_TOKEN"),
      ". This tab keeps it until you close it.",
    ),
    html("label", {}, "Token", field),
    hasToken() && html("p", { class: "bad", role: "alert" }, "That token was not accepted."),
    html("button", { class: "primary" }, "Continue"),
  );
}

/**
 * Resolves once the page is asked to refresh or comes into view, or after `rest` has been called and its time is up.
 * @param {AbortSignal} over
 */
function nextRefresh(over) {
  /** @type {(ms: number) => void} */
  let rest = () => {};
  const due = new Promise((resolve) => {
    rest = (ms) => setTimeout(() => document.hidden || resolve(null), ms);
    document.addEventListener("visibilitychange", resolve, { signal: over });
    addEventListener("outdated", resolve, { signal: over });
  });
  return { due, rest };
}

/**
 * @param {Page} page
 * @param {AbortSignal} left
 * @param {number} scrollTop
 */
async function follow(page, left, scrollTop) {
  for (let hasShown = false; !left.aborted; ) {
    const [began, over] = [performance.now(), new AbortController()];
    const { due, rest } = nextRefresh(over.signal); // Before the refresh, so that a request during it is not lost.
    const failure = await page.refresh().then(
      () => null,
      (/** @type {Error} */ error) => error,
    );
    if (left.aborted) return over.abort();
    const refusal = failure instanceof Refusal ? failure : null;
    if (refusal?.status === 401) {
      main.replaceChildren(tokenForm());
      find("input").focus();
      return over.abort();
    }
    const isMissing = refusal?.status === 404;
    if (failure && (isMissing || !hasShown)) main.replaceChildren(emptyState(sentence(failure.message), refusal?.hint));
    else if (!page.element.isConnected) main.replaceChildren(page.element);
    if (!failure && !hasShown && scrollTop > 0) scrollTo(0, scrollTop);
    hasShown ||= !failure;
    reportRefresh(isMissing ? null : failure);
    rest(Math.min(10000, Math.max(1000, 3 * (performance.now() - began)))); // A busy server is asked less often.
    await due;
    over.abort();
  }
}

function open() {
  visit.left.abort();
  scrolled.set(visit.path, scrollY);
  visit = { path: pathHere(), left: new AbortController() };
  const page = pageHere();
  document.title = `${page.title} · mkfan`;
  const section = visit.path === "#/workers" ? "#/workers" : "#/";
  for (const link of document.querySelectorAll(".masthead nav a")) {
    link.ariaCurrent = link.getAttribute("href") === section ? "page" : null;
  }
  main.replaceChildren(page.element);
  scrollTo(0, 0);
  reportVisit();
  // A step of the history that has been here before was reached by Back or Forward.
  follow(page, visit.left.signal, history.state ? (scrolled.get(visit.path) ?? 0) : 0);
}

function setUpThemes() {
  const themes = ["system", "light", "dark"];
  let theme = localStorage.getItem("mkfan-theme") ?? "system";
  const apply = () => {
    document.documentElement.dataset.theme = theme;
    find("#theme").textContent = `Theme: ${theme}`;
  };
  find("#theme").onclick = () => {
    theme = themes[(themes.indexOf(theme) + 1) % themes.length];
    localStorage.setItem("mkfan-theme", theme);
    apply();
  };
  apply();
}

addEventListener("hashchange", () => {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  if (pathHere() === visit.path) {
    refreshSoon();
  } else {
    open();
    main.focus({ preventScroll: true });
  }
  history.replaceState("visited", "");
});
history.scrollRestoration = "manual";
history.replaceState("visited", "");
setUpThemes();
open();
watchServer();
