// Every node is made here. Text only ever becomes a text node, so nothing a model wrote can be markup.
/** @import {Child} from "./types.js" */

/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: never) => unknown)>} Fields */

/** The events that `show` hands on to a node that it keeps. */
const handlers = ["onclick", "onsubmit"];

/**
 * The characters that set the direction of all that follows them are shown by name, and so set nothing.
 * @param {string} text
 */
const harmless = (text) =>
  text.replace(/[\u202a-\u202e\u2066-\u2069]/g, (each) => `‹U+${each.charCodeAt(0).toString(16).toUpperCase()}›`);

/** @type {(children: Child[]) => Node[]} */
const nodesOf = (children) =>
  children.flatMap((child) => {
    if (Array.isArray(child)) return nodesOf(child);
    if (!child) return [];
    return typeof child === "string" ? document.createTextNode(harmless(child)) : child;
  });

/** @type {<E extends Element>(element: E, fields: Fields, children: Child[]) => E} */
const filled = (element, fields, children) => {
  for (const [name, given] of Object.entries(fields)) {
    if (typeof given === "function") Reflect.set(element, name, given);
    else if (given !== false && given != null) element.setAttribute(name, given === true ? "" : String(given));
  }
  for (const node of nodesOf(children)) element.append(node);
  return element;
};

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Fields} fields
 * @param {Child[]} children
 */
export const html = (tag, fields = {}, ...children) => filled(document.createElement(tag), fields, children);

/**
 * @template {keyof SVGElementTagNameMap} T
 * @param {T} tag
 * @param {Fields} fields
 * @param {Child[]} children
 */
export const svg = (tag, fields = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), fields, children);

/**
 * Nodes of one key stand for each other, in order.
 * @param {Node} node
 */
const keyOf = (node) =>
  node instanceof Element
    ? `${node.nodeName} ${node.getAttribute("data-key") ?? node.getAttribute("href") ?? ""}`
    : node.nodeName;

/**
 * Makes `children` the content of `parent`. It changes only what differs, so that the focus, a selection
 * and an opened `details` outlast a refresh. Give a `data-key` to what may change places with its neighbours.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function show(parent, ...children) {
  const wanted = nodesOf(children);
  /** @type {Map<string, ChildNode[]>} */
  const spare = new Map();
  for (const node of parent.childNodes) {
    if (!spare.get(keyOf(node))?.push(node)) spare.set(keyOf(node), [node]);
  }
  const kept = wanted.map((fresh) => {
    const old = spare.get(keyOf(fresh))?.shift();
    if (old) update(old, fresh);
    return old ?? fresh;
  });
  for (const node of [...spare.values()].flat()) node.remove();
  let next = parent.firstChild;
  for (const node of kept) {
    // A node loses the focus when it is moved, so the others move round it.
    if (node === next || node.contains(document.activeElement)) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/**
 * @param {ChildNode} old
 * @param {Node} fresh
 */
function update(old, fresh) {
  if (old instanceof Element && fresh instanceof Element) {
    for (const name of old.getAttributeNames()) {
      if (name !== "open" && !fresh.hasAttribute(name)) old.removeAttribute(name);
    }
    for (const { name, value } of fresh.attributes) {
      if (old.getAttribute(name) !== value) old.setAttribute(name, value);
    }
    for (const name of handlers) Reflect.set(old, name, Reflect.get(fresh, name));
    if (!customElements.get(old.localName)) show(old, [...fresh.childNodes]); // Ours draw themselves.
  } else if (old.nodeValue !== fresh.nodeValue) {
    old.nodeValue = fresh.nodeValue;
  }
}

/**
 * Calls `draw` whenever the element's width changes, and when it first gets one.
 * @param {Element} element
 * @param {() => void} draw
 */
export function onResize(element, draw) {
  // Drawing changes the height, which an observer may not do within its own frame.
  new ResizeObserver(() => requestAnimationFrame(draw)).observe(element);
}
