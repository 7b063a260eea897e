// Every node is made here. Text only ever becomes a text node, so nothing a model wrote can be markup.
/** @import {Child} from "./types.js" */

/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: never) => unknown)>} Fields */

/** The events that `show` hands on to a node that it keeps. */
const handlers = ["onclick", "onsubmit"];

/** @type {(children: Child[]) => Node[]} */
const nodesOf = (children) =>
  children.flatMap((child) => {
    if (Array.isArray(child)) return nodesOf(child);
    if (!child) return [];
    return typeof child === "string" ? document.createTextNode(child) : child;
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
 * Makes `children` the content of `parent`. It changes only what differs, so that the focus, a selection
 * and an opened `details` outlast a refresh.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function show(parent, ...children) {
  const present = [...parent.childNodes];
  const wanted = nodesOf(children);
  wanted.forEach((node, index) => {
    if (index < present.length) update(present[index], node);
    else parent.append(node);
  });
  for (const node of present.slice(wanted.length)) node.remove();
}

/**
 * @param {ChildNode} old
 * @param {Node} fresh
 */
function update(old, fresh) {
  if (old === fresh) return;
  if (old.nodeName !== fresh.nodeName) {
    old.replaceWith(fresh);
  } else if (old instanceof Element && fresh instanceof Element) {
    for (const name of old.getAttributeNames()) {
      if (name !== "open" && !fresh.hasAttribute(name)) old.removeAttribute(name);
    }
    for (const { name, value } of fresh.attributes) {
      if (old.getAttribute(name) !== value) old.setAttribute(name, value);
    }
    for (const name of handlers) Reflect.set(old, name, Reflect.get(fresh, name));
    show(old, [...fresh.childNodes]);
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
