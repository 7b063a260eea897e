// Finds the page of rows that the address asks for.
/** @import {Query} from "./address.js" */
/** @import {Row, RowPage} from "./types.js" */
import { getOfRun } from "./api.js";

export const pageSize = 50;
/** Rows that one request looks through, so that a long search shows its progress and can be left. */
const stride = 100_000;

/** @type {(query: Record<string, string | undefined>) => Query} */
export const filterOf = ({ state, status, q, field, label }) => ({ state, status, q, field, label });

/**
 * Yields what is found so far, after each request. A page starts at the row `from`, or ends at `before`.
 * @param {string} run
 * @param {Record<string, string | undefined>} query
 * @returns {AsyncGenerator<RowPage & {searched: number, isFinal: boolean, hasEarlier: boolean, hasLater: boolean}>}
 */
export async function* searchRows(run, query) {
  const isBackward = query.before !== undefined;
  const start = Math.max(0, Math.floor(Number(query.before ?? query.from)) || 0);
  /** @type {Row[]} */
  let rows = [];
  for (let searched = 0; ; searched += stride) {
    const [from, to] = isBackward
      ? [Math.max(0, start - searched - stride), start - searched]
      : [start + searched, start + searched + stride];
    /** @type {RowPage} */
    const page = await getOfRun(run, "rows", {
      ...filterOf(query),
      from,
      to,
      limit: pageSize - rows.length,
      last: String(isBackward),
      brief: "true",
    });
    rows = isBackward ? [...page.rows, ...rows] : [...rows, ...page.rows];
    const isAtEnd = page.next === null && (isBackward ? from === 0 : to >= page.total);
    const isFinal = isAtEnd || page.next !== null || rows.length >= pageSize;
    const [hasEarlier, hasLater] = isBackward ? [!isAtEnd, start < page.total] : [start > 0, !isAtEnd];
    yield { ...page, rows, searched: searched + to - from, isFinal, hasEarlier, hasLater };
    if (isFinal) return;
  }
}
