// Numbers and values as people read them.

const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const cents = new Intl.NumberFormat("en", { style: "currency", currency: "USD" });
const belowCents = new Intl.NumberFormat("en", { style: "currency", currency: "USD", maximumSignificantDigits: 2 });

/** @type {(number: number) => string} */
export const count = (number) => whole.format(number);

/** @type {(number: number) => string} */
export const compact = (number) => short.format(number);

/** @type {(number: number, one: string, many?: string) => string} */
export const counted = (number, one, many = `${one}s`) => `${count(number)} ${number === 1 ? one : many}`;

/** @type {(usd: number) => string} */
export const dollars = (usd) => (usd > 0 && usd < 0.1 ? belowCents : cents).format(usd);

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds === 0) return "0s";
  if (seconds < 0.9995) return `${Math.round(seconds * 1000)}ms`;
  if (seconds < 10) return `${Number(seconds.toFixed(1))}s`;
  const rounded = Math.round(seconds);
  if (rounded < 60) return `${rounded}s`;
  if (rounded < 3600) return `${Math.floor(rounded / 60)}m ${rounded % 60}s`;
  return `${Math.floor(rounded / 3600)}h ${Math.floor((rounded % 3600) / 60)}m`;
}

/** @type {(iso: string) => string} */
export const moment = (iso) =>
  new Date(iso).toLocaleString(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });

/** @type {(iso: string) => string} */
export const timeOfDay = (iso) =>
  new Date(iso).toLocaleTimeString(undefined, {
    hour: "numeric",
    minute: "2-digit",
    second: "2-digit",
    fractionalSecondDigits: 3,
  });

/**
 * Never rounded to none or to all, unless it is.
 * @param {number} share
 */
export function percent(share) {
  if (share > 0 && share < 0.001) return "<0.1%";
  return `${Number((share < 1 ? Math.min(100 * share, 99.99) : 100).toFixed(share > 0.999 ? 2 : 1))}%`;
}

/**
 * The server words its causes as parts of a sentence.
 * @type {(text: string) => string}
 */
export const sentence = (text) => text.replace(/^(?!mkfan)./, (first) => first.toUpperCase()).replace(/[^.?!]$/, "$&.");

/** @type {(value: unknown) => value is Record<string, unknown>} */
export const isObject = (value) => value != null && Object.getPrototypeOf(value) === Object.prototype;

/** @type {(text: string) => boolean} */
export const hasRightToLeft = (text) =>
  /[\u0590-\u08ff\u200f\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u.test(text);

/**
 * A left-to-right mark keeps what follows a right-to-left part out of it.
 * @type {(...parts: (string | false | null | undefined)[]) => string}
 */
export const joined = (...parts) =>
  parts.flatMap((part) => (part ? [hasRightToLeft(part) ? `${part}\u200e` : part] : [])).join(" · ");

/**
 * The least of 1, 2, 5, 10, 20, … that is at least `number`.
 * @param {number} number Above 0.
 */
export function roundedUp(number) {
  const power = 10 ** Math.floor(Math.log10(number));
  return power * ([1, 2, 5].find((factor) => factor * power >= number) ?? 10);
}
