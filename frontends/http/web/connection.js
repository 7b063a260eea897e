// Says when the page is not up to date. It asks the server apart from the page, whose own request may hang.
import { refreshSoon } from "./address.js";
import { abandonReads, probe, Refusal } from "./api.js";
import { html, show } from "./dom.js";
import { sentence } from "./format.js";

const banner = /** @type {HTMLElement} */ (document.querySelector("#trouble"));
const trouble = { server: "", page: "" };
/** @type {Date | null} */
let freshAt = null;

function draw() {
  const cause = trouble.server || trouble.page;
  document.body.classList.toggle("stale", cause !== "");
  const age = freshAt ? `What you see is from ${freshAt.toLocaleTimeString()}.` : "";
  show(banner, cause && [html("strong", {}, "Not up to date. "), `${sentence(cause)} ${age}`]);
}

/** Another page has nothing on show yet. */
export function reportVisit() {
  [trouble.page, freshAt] = ["", null];
  draw();
}

/** @param {Error | null} failure Of the page's latest refresh. */
export function reportRefresh(failure) {
  trouble.page = failure?.message ?? "";
  if (!failure) freshAt = new Date();
  draw();
}

async function serverTrouble() {
  if (await probe("healthz").catch((/** @type {Error} */ error) => error)) {
    abandonReads();
    return "mkfan serve does not answer";
  }
  return probe("readyz").then(
    () => "",
    (error) => (error instanceof Refusal ? error.message : "The store does not answer"),
  );
}

export async function watchServer() {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, 1000));
    if (document.hidden) continue;
    const before = trouble.server;
    trouble.server = await serverTrouble();
    if (before && !trouble.server) refreshSoon();
    draw();
  }
}
