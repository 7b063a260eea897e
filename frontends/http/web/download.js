// A button that saves a run's rows. It keeps its own state, so a refresh of the page leaves a download alone.
/** @import {Query} from "./address.js" */
import { getFile } from "./api.js";
import { html, show } from "./dom.js";
import { failureNotice } from "./parts.js";

class RowsDownload extends HTMLElement {
  #isBusy = false;

  connectedCallback() {
    if (!this.hasChildNodes()) this.#draw();
  }

  /** @param {unknown} [failure] */
  #draw(failure) {
    const text = this.#isBusy ? "Preparing…" : (this.getAttribute("text") ?? "");
    const control = html(
      "button",
      { type: "button", "aria-disabled": String(this.#isBusy), onclick: () => this.#save() },
      text,
    );
    show(this, control, failure !== undefined && failureNotice(failure));
  }

  async #save() {
    if (this.#isBusy) return;
    const [run, query] = [this.getAttribute("run") ?? "", JSON.parse(this.getAttribute("query") ?? "{}")];
    this.#isBusy = true;
    this.#draw();
    const failure = await getFile(run, "export", query).then(
      (content) => {
        const href = URL.createObjectURL(content);
        html("a", { href, download: `${run}.${query.format}` }).click();
        URL.revokeObjectURL(href);
      },
      (/** @type {unknown} */ error) => error,
    );
    this.#isBusy = false;
    this.#draw(failure);
  }
}
customElements.define("rows-download", RowsDownload);

/** @type {(text: string, run: string, query: Query) => HTMLElement} */
export function downloadButton(text, run, query) {
  const element = new RowsDownload();
  for (const [name, value] of Object.entries({ text, run, query: JSON.stringify(query), "data-key": text })) {
    element.setAttribute(name, value);
  }
  return element;
}
