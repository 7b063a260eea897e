// A picture of a call. The element fetches its own content, so a refresh of the page leaves it alone.
/** @import {Picture} from "./types.js" */
import { getFile } from "./api.js";
import { html } from "./dom.js";

class RunPicture extends HTMLElement {
  static observedAttributes = ["hash"];
  #image = html("img");

  constructor() {
    super();
    this.attachShadow({ mode: "open" }).append(this.#image);
    this.#image.style.cssText = "max-width: 100%; max-height: 24rem";
    this.#image.onload = () => URL.revokeObjectURL(this.#image.src);
  }

  connectedCallback() {
    void this.#load();
  }

  attributeChangedCallback() {
    if (this.isConnected) void this.#load();
  }

  async #load() {
    const hash = this.getAttribute("hash") ?? "";
    const content = await getFile(this.getAttribute("run") ?? "", "picture", { hash }).catch(() => null);
    if (hash !== this.getAttribute("hash")) return;
    this.#image.alt = content ? "The picture that was sent" : "The picture could not be loaded";
    if (content) this.#image.src = URL.createObjectURL(content);
  }
}
customElements.define("run-picture", RunPicture);

/** @type {(run: string, picture: Picture) => HTMLElement} */
export function pictureView(run, { path, width, height, hash }) {
  const image = new RunPicture();
  image.setAttribute("run", run);
  image.setAttribute("hash", hash);
  return html("div", {}, image, html("p", { class: "muted" }, `${path} (${width} × ${height})`));
}
