// Chooses the page by the address, and keeps it fresh.
/** @import {Page} from "./types.js" */
import { hasToken, Refusal, useToken } from "./api.js";
import { branchPage } from "./branch_page.js";
import { html } from "./dom.js";
import { emptyState } from "./parts.js";
import { runPage } from "./run_page.js";
import { runsPage } from "./runs_page.js";
import { workersPage } from "./workers_page.js";

/** @type {(selector: string) => HTMLElement} */
const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
const main = find("main");
let visit = new AbortController();

/** @returns {Page} */
function pageHere() {
  const [section, run, ...branch] = location.hash.slice(2).split("/").map(decoded);
  if (section === "workers") return workersPage();
  if (!run) return runsPage();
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
 * Waits for the time to pass and the tab to be seen, or for the user to steer a run.
 * @param {number} ms
 */
async function rest(ms) {
  const over = new AbortController();
  await new Promise((resolve) => {
    setTimeout(() => document.hidden || resolve(null), ms);
    document.addEventListener("visibilitychange", resolve, { signal: over.signal });
    addEventListener("steered", resolve, { signal: over.signal });
  });
  over.abort();
}

/**
 * @param {Page} page
 * @param {AbortSignal} left
 */
async function follow(page, left) {
  while (!left.aborted) {
    const began = performance.now();
    const failure = await page.refresh().catch((/** @type {Error} */ error) => error);
    if (left.aborted) return;
    const refusal = failure instanceof Refusal ? failure : null;
    if (refusal?.status === 401) {
      main.replaceChildren(tokenForm());
      find("input").focus();
      return;
    }
    const isMissing = refusal?.status === 404;
    if (isMissing) main.replaceChildren(emptyState(refusal.message, refusal.hint));
    else if (!page.element.isConnected) main.replaceChildren(page.element);
    find("#trouble").textContent = failure && !isMissing ? `Not up to date: ${failure.message}` : "";
    // A busy server is asked less often.
    await rest(Math.min(10000, Math.max(1000, 3 * (performance.now() - began))));
  }
}

function open() {
  visit.abort();
  visit = new AbortController();
  const page = pageHere();
  document.title = `${page.title} · mkfan`;
  const section = location.hash === "#/workers" ? "#/workers" : "#/";
  for (const link of document.querySelectorAll(".masthead nav a")) {
    link.ariaCurrent = link.getAttribute("href") === section ? "page" : null;
  }
  main.replaceChildren(page.element);
  follow(page, visit.signal);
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
  open();
  scrollTo(0, 0);
  main.focus({ preventScroll: true });
});
setUpThemes();
open();
