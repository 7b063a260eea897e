// The live map of a fan-out's branches.
/** @import {BranchMap, Group} from "./types.js" */
/** @import {Tally} from "./map_grid.js" */
import { addressOf } from "./address.js";
import { getOfRun } from "./api.js";
import { showOptions } from "./controls.js";
import { html, onResize, show, svg } from "./dom.js";
import { count, joined } from "./format.js";
import { Grid, Spans, statuses } from "./map_grid.js";
import { button, card } from "./parts.js";

const names = {
  ok: "ok",
  failed: "failed",
  below: "with a failure below",
  waiting: "waiting",
  started: "in progress",
  pending: "pending",
};
const help =
  "Map of branches. Arrow keys move, Enter zooms in or opens, plus and minus zoom, N finds the next failure.";

/** @type {(tally: Tally) => [string, string][]} */
const partsOf = (tally) =>
  Object.entries(names).flatMap(([status, name]) => {
    const number = tally[/** @type {keyof Tally} */ (status)];
    return number > 0 ? [[status, `${count(number)} ${name}`]] : [];
  });

/**
 * Where the user left each task's map, for when they come back.
 * @type {Map<string, {path: string, grid: Grid, isPinned: boolean}>}
 */
const places = new Map();

export class BranchMapCard {
  #run;
  #place;
  /** @type {Group[]} */
  #groups = [];
  /** The group that was open at the last refresh. The map follows when that changes, unless it is pinned. */
  #leading = "";
  #wanted = "";
  #spans = new Spans([]);
  #layout = { left: 0, pitch: 1 };

  /** @type {HTMLSelectElement} */
  #chooser = html("select", { "aria-label": "Fan-out", onchange: () => this.#choose(this.#chooser.value) });
  #tools = html("div", { class: "actions" });
  #squares = svg("g");
  #cursor = svg("rect", { class: "cursor", rx: 4 });
  #picture = svg("svg", { tabindex: 0, role: "application", "aria-label": help }, this.#squares, this.#cursor);
  #scroller = html("input", { type: "range", "aria-label": "Scroll the map" });
  #legend = html("ul", { class: "legend" });
  #readout = html("p", { class: "readout", "aria-live": "polite" });
  #index = html("input", {
    type: "number",
    min: 0,
    required: true,
    placeholder: "Go to branch",
    "aria-label": "Go to branch",
  });

  /**
   * @param {string} run
   * @param {string} task
   */
  constructor(run, task) {
    this.#run = run;
    this.#place = places.get(addressOf(run, task)) ?? { path: "", grid: new Grid(), isPinned: false };
    places.set(addressOf(run, task), this.#place);
    // A map that was left alone is no place to come back to.
    if (this.#place.isPinned || this.#place.grid.isMoved) this.#wanted = this.#place.path;
    const onsubmit = (/** @type {Event} */ event) => {
      event.preventDefault();
      this.#open(this.#index.valueAsNumber);
    };
    this.element = card(
      ["Branches", this.#chooser],
      [this.#tools, html("form", { onsubmit }, this.#index)],
      html("div", { class: "map" }, this.#picture, this.#scroller),
      html("footer", {}, this.#legend, this.#readout),
    );
    this.element.hidden = true;
    this.#listen();
  }

  get #grid() {
    return this.#place.grid;
  }

  /** @param {Group[]} groups All that one task has opened. */
  async refresh(groups) {
    const isReturn = this.#groups.length === 0 && this.#wanted !== "";
    this.#groups = groups.filter((group) => group.kind !== "call" && group.total > 0);
    const paths = this.#groups.map((group) => group.path);
    const leading = this.#groups.findLast((group) => group.open)?.path ?? "";
    if (leading && leading !== this.#leading && !this.#place.isPinned && !isReturn) this.#wanted = leading;
    this.#leading = leading;
    const first = this.#groups.find((group) => group.kind === "branch") ?? this.#groups.at(0);
    if (!paths.includes(this.#wanted)) this.#wanted = leading || (first?.path ?? "");
    this.element.hidden = paths.length === 0;
    if (paths.length === 0) return;
    /** @type {BranchMap} */
    const map = await getOfRun(this.#run, "map", { group: this.#wanted });
    if (map.path !== this.#wanted) return;
    if (map.path !== this.#place.path) Object.assign(this.#place, { path: map.path, grid: new Grid() });
    this.#spans = new Spans(map.spans);
    this.#grid.total = map.total;
    this.#index.max = String(map.total - 1);
    showOptions(this.#chooser, paths, map.path);
    this.#chooser.disabled = paths.length === 1;
    this.#draw();
  }

  /** @param {string} path */
  #choose(path) {
    this.#wanted = path;
    this.#place.isPinned = path !== this.#leading;
    return this.refresh(this.#groups);
  }

  #listen() {
    onResize(this.#picture, () => this.#draw());
    this.#picture.onpointermove = (event) => this.#pointAt(event) && this.#drawCursor();
    this.#picture.onclick = (event) => this.#pointAt(event) && this.#enter();
    this.#picture.onkeydown = (event) => this.#press(event);
    this.#picture.onfocus = this.#picture.onblur = this.#picture.onpointerleave = () => this.#drawCursor();
    this.#picture.addEventListener("wheel", (event) => this.#turnWheel(event), { passive: false });
    this.#scroller.oninput = () => {
      this.#grid.topRow = this.#scroller.valueAsNumber;
      this.#draw();
    };
  }

  /** @param {MouseEvent} event */
  #pointAt(event) {
    const [grid, { left, pitch }, frame] = [this.#grid, this.#layout, this.#picture.getBoundingClientRect()];
    const column = Math.floor((event.clientX - frame.left - left) / pitch);
    const index = grid.first + Math.floor((event.clientY - frame.top) / pitch) * grid.perRow + column * grid.perSquare;
    const isOnSquare = column >= 0 && column < grid.columns && index >= grid.first && index < grid.end;
    if (isOnSquare) grid.moveTo(index);
    return isOnSquare;
  }

  /** @param {WheelEvent} event */
  #turnWheel(event) {
    const before = this.#grid.topRow;
    this.#grid.topRow = before + Math.sign(event.deltaY) * Math.ceil(Math.abs(event.deltaY) / 40);
    if (this.#grid.topRow === before) return; // The page scrolls instead.
    event.preventDefault();
    this.#pointAt(event);
    this.#draw();
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const grid = this.#grid;
    const move = (/** @type {number} */ branches) => () => grid.moveTo(grid.cursor + branches);
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      ArrowLeft: move(-grid.perSquare),
      ArrowRight: move(grid.perSquare),
      ArrowUp: move(-grid.perRow),
      ArrowDown: move(grid.perRow),
      PageUp: move(-grid.perRow * grid.rows),
      PageDown: move(grid.perRow * grid.rows),
      Home: move(-grid.total),
      End: move(grid.total),
      Enter: () => this.#enter(),
      Escape: () => this.#zoomBy(grid.total),
      "+": () => this.#zoomBy(0.4),
      "=": () => this.#zoomBy(0.4),
      "-": () => this.#zoomBy(2),
      n: () => this.#findFailure(),
    };
    const action = actions[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
    this.#draw();
  }

  /** @param {number} index */
  #open(index) {
    location.hash = addressOf(this.#run, `${this.#place.path}/${index}`);
  }

  #enter() {
    if (this.#grid.perSquare === 1) this.#open(this.#grid.cursor);
    else this.#grid.enter();
    this.#draw();
  }

  /** @param {number} factor */
  #zoomBy(factor) {
    this.#grid.zoom(this.#grid.perSquare * factor, this.#grid.cursor);
    this.#draw();
  }

  #findFailure() {
    const grid = this.#grid;
    const index = this.#spans.failureFrom(grid.perSquare === 1 ? grid.cursor + 1 : grid.squareOf(grid.cursor));
    if (index === null) return;
    if (grid.perSquare > 1 || index < grid.first || index >= grid.end) grid.zoom(1, index);
    grid.moveTo(index);
    this.#picture.focus();
    this.#draw();
  }

  #draw() {
    const grid = this.#grid;
    const width = this.#picture.getBoundingClientRect().width;
    if (width === 0 || grid.total === 0) return;
    const left = 12 + 7 * count(grid.total).length;
    grid.columns = width < 560 || grid.total <= 200 ? 25 : width < 1200 ? 50 : 100;
    this.#layout = { left, pitch: Math.min(30, Math.floor((width - left) / grid.columns)) };
    this.#picture.setAttribute("height", String(grid.rows * this.#layout.pitch));
    show(this.#squares, this.#paths(), this.#rowLabels());

    this.#scroller.max = String(grid.allRows - grid.rows);
    this.#scroller.valueAsNumber = grid.topRow;
    this.#scroller.disabled = grid.allRows === grid.rows;
    const all = this.#spans.tally(0, grid.total);
    const zoomButton = (/** @type {string} */ text, /** @type {number} */ factor, /** @type {boolean} */ atLimit) =>
      html(
        "button",
        { type: "button", "aria-disabled": String(atLimit), "data-key": text, onclick: () => this.#zoomBy(factor) },
        text,
      );
    show(
      this.#tools,
      grid.widest > 1 && [
        zoomButton("Zoom in", 0.4, grid.perSquare === 1),
        zoomButton("Show all", grid.total, grid.perSquare === grid.widest),
      ],
      this.#leading &&
        this.#leading !== this.#place.path &&
        button("Follow the run", () => this.#choose(this.#leading)),
      all.failed + all.below > 0 && button("Next failure", () => this.#findFailure()),
    );
    show(
      this.#legend,
      partsOf(all).map(([status, text]) => html("li", { class: status }, text)),
    );
    this.#drawCursor();
  }

  /**
   * The corner of the square that holds the branch `index`.
   * @param {number} index
   */
  #placeOf(index) {
    const { left, pitch } = this.#layout;
    const square = Math.floor((index - this.#grid.first) / this.#grid.perSquare);
    return { x: left + (square % this.#grid.columns) * pitch, y: Math.floor(square / this.#grid.columns) * pitch };
  }

  /** A square's failures are a spot on it, with their share of its area but never too small to see. */
  #paths() {
    const [grid, { pitch }] = [this.#grid, this.#layout];
    const outlines = { pending: "", ok: "", started: "", waiting: "", below: "", failed: "" };
    for (let first = grid.first; first < grid.end; first += grid.perSquare) {
      const size = Math.min(grid.perSquare, grid.total - first);
      const tally = this.#spans.tally(first, first + size);
      const { x, y } = this.#placeOf(first);
      const square = (/** @type {number} */ share) => {
        const side = Math.max(0.5, (pitch - 6) * Math.sqrt(share)); // The stroke adds 4, and rounds the corners.
        return `M${x + (pitch - side) / 2} ${y + (pitch - side) / 2}h${side}v${side}h${-side}z`;
      };
      outlines[tally.pending === size ? "pending" : tally.pending + tally.started > 0 ? "started" : "ok"] += square(1);
      if (tally.waiting > 0) outlines.waiting += square(tally.waiting / size);
      if (tally.failed + tally.below > 0) {
        outlines[tally.failed > 0 ? "failed" : "below"] += square((tally.failed + tally.below) / size);
      }
    }
    return Object.entries(outlines).map(([status, d]) => svg("path", { class: status, d }));
  }

  #rowLabels() {
    const [grid, { left, pitch }] = [this.#grid, this.#layout];
    return Array.from(
      { length: grid.rows },
      (_, row) =>
        (grid.topRow + row) % (pitch < 20 ? 4 : 1) === 0 &&
        svg("text", { x: left - 8, y: (row + 0.5) * pitch }, count(grid.first + row * grid.perRow)),
    );
  }

  #drawCursor() {
    const grid = this.#grid;
    const { x, y } = this.#placeOf(grid.cursor);
    const { pitch } = this.#layout;
    for (const [name, number] of Object.entries({ x, y, width: pitch, height: pitch })) {
      this.#cursor.setAttribute(name, String(number));
    }
    const first = grid.squareOf(grid.cursor);
    const last = Math.min(grid.total, first + grid.perSquare) - 1;
    const tally = this.#spans.tally(first, last + 1);
    if (!this.#picture.matches(":hover, :focus")) {
      show(
        this.#readout,
        grid.perSquare > 1
          ? `One square is ${count(grid.perSquare)} branches. Click one to zoom in.`
          : "Click a branch to open it.",
      );
    } else if (grid.perSquare === 1) {
      show(
        this.#readout,
        joined(`${this.#place.path}/${first}`, names[statuses.find((status) => tally[status] > 0) ?? "pending"]),
      );
    } else {
      show(this.#readout, joined(`${count(first)} to ${count(last)}`, ...partsOf(tally).map(([, text]) => text)));
    }
  }
}
