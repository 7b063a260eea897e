// The arithmetic of the branch map. Branches lie in index order, and a square stands for 1, 2, 5, 10, … of
// them, so the number of squares stays the same whatever the size of the run.
import { roundedUp } from "./format.js";

/** In the order of the API's numbers. */
export const statuses = /** @type {const} */ (["pending", "ok", "failed", "started", "below", "waiting"]);

/** @typedef {Record<typeof statuses[number], number>} Tally */

const mostRows = 20;

/** The status of each branch, kept in the API's run-length form. */
export class Spans {
  /** @param {number[]} pairs A status and a count, again and again. */
  constructor(pairs) {
    this.kinds = new Uint8Array(pairs.length / 2);
    this.ends = new Float64Array(pairs.length / 2);
    this.total = 0;
    for (let at = 0; at < this.ends.length; at++) {
      this.kinds[at] = pairs[2 * at];
      this.ends[at] = this.total += pairs[2 * at + 1];
    }
  }

  /** @param {number} index */
  #spanOf(index) {
    let [low, high] = [0, this.ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.ends[middle] <= index) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /**
   * Counts the branches from `from` up to but without `to`.
   * @param {number} from
   * @param {number} to
   * @returns {Tally}
   */
  tally(from, to) {
    const counts = [0, 0, 0, 0, 0, 0];
    for (let at = this.#spanOf(from); from < to && at < this.ends.length; from = this.ends[at++]) {
      counts[this.kinds[at]] += Math.min(to, this.ends[at]) - from;
    }
    const [pending, ok, failed, started, below, waiting] = counts;
    return { pending, ok, failed, started, below, waiting };
  }

  /**
   * The first branch from `index` on that failed or has a failure below it, going round at the end.
   * @param {number} index
   */
  failureFrom(index) {
    const first = this.#spanOf(index);
    for (let step = 0; step < this.ends.length; step++) {
      const at = (first + step) % this.ends.length;
      if (["failed", "below"].includes(statuses[this.kinds[at]])) {
        return step === 0 && index < this.total ? index : (this.ends[at - 1] ?? 0);
      }
    }
    return null;
  }
}

/** Which branches are in view, and which one the cursor is on. */
export class Grid {
  total = 0;
  columns = 50;
  cursor = 0;
  #zoom = Infinity;
  #topRow = 0;

  /** The branches to a square at which all are in view. */
  get widest() {
    return roundedUp(Math.max(1, this.total / (this.columns * mostRows)));
  }

  /** Whether the user has zoomed, or moved the cursor. */
  get isMoved() {
    return this.perSquare < this.widest || this.cursor > 0;
  }

  get perSquare() {
    return Math.min(this.#zoom, this.widest);
  }

  get perRow() {
    return this.perSquare * this.columns;
  }

  get allRows() {
    return Math.ceil(this.total / this.perRow);
  }

  get rows() {
    return Math.min(mostRows, this.allRows);
  }

  get topRow() {
    return Math.max(0, Math.min(this.#topRow, this.allRows - this.rows));
  }

  set topRow(row) {
    this.#topRow = row;
  }

  /** The first branch in view. */
  get first() {
    return this.topRow * this.perRow;
  }

  /** One past the last branch in view. */
  get end() {
    return Math.min(this.total, this.first + this.rows * this.perRow);
  }

  /**
   * The first branch of the square that holds `index`.
   * @param {number} index
   */
  squareOf(index) {
    return index - (index % this.perSquare);
  }

  /**
   * Moves the cursor, and scrolls no further than it must.
   * @param {number} index
   */
  moveTo(index) {
    this.cursor = Math.max(0, Math.min(index, this.total - 1));
    const row = Math.floor(this.cursor / this.perRow);
    this.topRow = Math.max(Math.min(this.topRow, row), row - this.rows + 1);
  }

  /**
   * Zooms with the branch `index` in the middle.
   * @param {number} perSquare At least.
   * @param {number} index
   */
  zoom(perSquare, index) {
    this.#zoom = roundedUp(Math.max(1, perSquare));
    this.topRow = Math.floor(index / this.perRow) - mostRows / 2;
  }

  /** Zooms as far as it can with all the branches of the cursor's square in view. */
  enter() {
    const [first, size] = [this.squareOf(this.cursor), this.perSquare];
    this.zoom(size / (this.columns * mostRows), first + size / 2);
    this.moveTo(first);
  }
}
