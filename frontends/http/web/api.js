// The server's API. Addresses are relative, so that a proxy can put the dashboard under any path.

const tokenKey = "mkfan-token";

/** The server's reason for turning a request down. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {{message: string, hint?: string | null}} finding
   */
  constructor(status, { message, hint }) {
    super(message);
    this.status = status;
    this.hint = hint ?? "";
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
  if (hasToken()) headers.set("Authorization", `Bearer ${sessionStorage.getItem(tokenKey)}`);
  const reply = await fetch(`api/${path}`, { ...options, headers });
  if (reply.ok) return reply;
  const isOurs = reply.headers.get("Content-Type")?.startsWith("application/json");
  throw new Refusal(reply.status, isOurs ? (await reply.json()).diagnostics[0] : { message: `HTTP ${reply.status}` });
}

/** @type {<T>(path: string) => Promise<T>} */
export const get = async (path) => (await send(path, {})).json();

/** @type {<T>(run: string, part?: string, query?: Record<string, string>) => Promise<T>} */
export const getOfRun = async (run, part, query) => {
  const route = `runs/${encodeURIComponent(run)}${part ? `/${part}` : ""}`;
  const path = query ? `${route}?${new URLSearchParams(query)}` : route;
  return JSON.parse(await (await send(path, {})).text(), part === "trace" ? keepDigits : undefined);
};

/**
 * An `img` cannot send the token itself.
 * @type {(run: string, hash: string) => Promise<Blob>}
 */
export const getPicture = async (run, hash) =>
  (await send(`runs/${encodeURIComponent(run)}/picture?${new URLSearchParams({ hash })}`, {})).blob();

/**
 * @param {string} run
 * @param {string} action
 * @param {object} body
 */
export async function steer(run, action, body) {
  await send(`runs/${encodeURIComponent(run)}/${action}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });
  dispatchEvent(new Event("steered"));
}
