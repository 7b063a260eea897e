// The server's API. Addresses are relative, so that a proxy can put the dashboard under any path.
/** @import {Query} from "./address.js" */
import { queryText, refreshSoon } from "./address.js";

const tokenKey = "mkfan-token";
const probePatienceMs = 4000;
let reads = new AbortController();

/** The server's reason for turning a request down. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {{diagnostics: {message: string, hint?: string | null}[], controls?: string[]}} reply
   */
  constructor(status, { diagnostics: [{ message, hint }], controls = [] }) {
    super(message);
    this.status = status;
    this.hint = hint ?? "";
    /** Those of the page that the hint names. */
    this.controls = controls;
  }
}

/**
 * Keeps the token for as long as the tab is open.
 * @param {string} token
 */
export function useToken(token) {
  sessionStorage.setItem(tokenKey, token);
}

export const hasToken = () => sessionStorage.getItem(tokenKey) !== null;

/**
 * JSON may hold whole numbers that a double would round, such as the ids of rows.
 * @type {(key: string, value: unknown, context?: {source?: string}) => unknown}
 */
const keepDigits = (_key, value, context) =>
  Number.isInteger(value) && !Number.isSafeInteger(value) && context?.source
    ? Reflect.get(JSON, "rawJSON")(context.source)
    : value;

/**
 * @param {string} path
 * @param {RequestInit} options
 * @returns {Promise<Response>}
 */
async function send(path, options) {
  const headers = new Headers(options.headers);
  headers.set("Mkfan-Client", "dashboard"); // Hints then name the page's controls.
  if (hasToken()) headers.set("Authorization", `Bearer ${sessionStorage.getItem(tokenKey)}`);
  const reply = await fetch(path, { ...options, headers }).catch((cause) => {
    throw new Error("mkfan serve does not answer", { cause });
  });
  if (reply.ok) return reply;
  const isOurs = reply.headers.get("Content-Type")?.startsWith("application/json");
  throw new Refusal(reply.status, isOurs ? await reply.json() : { diagnostics: [{ message: `HTTP ${reply.status}` }] });
}

/** @type {(run: string, part?: string, query?: Query) => string} */
const routeOf = (run, part, query = {}) =>
  `api/runs/${encodeURIComponent(run)}${part ? `/${part}` : ""}${queryText(query)}`;

/** @type {<T>(path: "runs" | "workers") => Promise<T>} */
export const get = async (path) => (await send(`api/${path}`, { signal: reads.signal })).json();

/** @type {<T>(run: string, part?: string, query?: Query) => Promise<T>} */
export const getOfRun = async (run, part, query) => {
  const text = await (await send(routeOf(run, part, query), { signal: reads.signal })).text();
  return JSON.parse(text, /\d{16}/.test(text) ? keepDigits : undefined);
};

/**
 * Neither an `img` nor a link can send the token itself.
 * @type {(run: string, part: "picture" | "export", query: Query) => Promise<Blob>}
 */
export const getFile = async (run, part, query) => (await send(routeOf(run, part, query), {})).blob();

/** @param {"healthz" | "readyz"} path */
export async function probe(path) {
  await send(path, { signal: AbortSignal.timeout(probePatienceMs) });
}

/** A request to a server that has gone may never end, and the page would wait for it after the server is back. */
export function abandonReads() {
  reads.abort();
  reads = new AbortController();
}

/** @type {<T>(run: string, action: string, body: object) => Promise<T>} */
export const steer = async (run, action, body) => {
  const headers = { "Content-Type": "application/json" };
  const reply = await send(routeOf(run, action), { method: "POST", headers, body: JSON.stringify(body) });
  refreshSoon();
  return reply.json();
};
