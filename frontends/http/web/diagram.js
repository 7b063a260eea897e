// A machine as a column of states. A gate to the next state goes straight down, one that skips ahead bends
// to the right and one that goes back to the left, so no line ever crosses a state.
/** @import {Branch, Machine, State} from "./types.js" */
import { html, svg } from "./dom.js";
import { count } from "./format.js";

const box = { width: 196, height: 48, endHeight: 28, pitch: 78 };
const lane = 15;
const end = "END";

/** @typedef {{from: number, to: number, conditions: string[], taken: number, lane: number}} Edge */

/**
 * Names the states so that most gates lead downwards: the reverse of the order in which a search leaves them.
 * @param {Machine} machine
 */
function inOrder({ entry, states }) {
  const unseen = new Map(states.map((state) => [state.name, state]));
  /** @type {string[]} */
  const order = [];
  const visit = (/** @type {string} */ name) => {
    const state = unseen.get(name);
    if (!state) return;
    unseen.delete(name);
    for (const gate of [...state.gates].reverse()) visit(gate.to ?? end);
    order.unshift(name);
  };
  visit(entry);
  return [...order, ...unseen.keys(), end];
}

/**
 * @param {Machine} machine
 * @param {string[]} order
 * @param {Branch} task
 */
function edgesOf(machine, order, task) {
  /** @type {Edge[]} */
  const edges = machine.states.flatMap(({ name, gates }) =>
    [...new Set(gates.map((gate) => gate.to))]
      .filter((to) => to !== null)
      .map((to) => ({
        from: order.indexOf(name),
        to: order.indexOf(to),
        conditions: gates.filter((gate) => gate.to === to).map((gate) => `${gate.when} → ${to} (${gate.policy})`),
        taken: task.trace.filter((step) => step.state === name && step.to === to).length,
        lane: 0,
      })),
  );
  // Short bends get the inner lanes. Those to the left are negative.
  const bends = edges
    .filter(({ from, to }) => to !== from + 1)
    .sort((a, b) => Math.abs(a.to - a.from) - Math.abs(b.to - b.from));
  for (const edge of bends) {
    const meets = (/** @type {Edge} */ other) =>
      other !== edge &&
      other.lane === edge.lane &&
      Math.min(other.from, other.to) <= Math.max(edge.from, edge.to) &&
      Math.min(edge.from, edge.to) <= Math.max(other.from, other.to);
    do edge.lane += edge.to > edge.from ? 1 : -1;
    while (bends.some(meets));
  }
  return edges.sort((a, b) => a.taken - b.taken);
}

/** @type {(row: number) => number} */
const middleOf = (row) => row * box.pitch + box.height / 2;

/**
 * @param {Edge} edge
 * @param {number} endRow
 */
function arrow(edge, endRow) {
  const isEnd = edge.to === endRow;
  const side = Math.sign(edge.lane);
  let line, tip;
  let label = { x: 8, y: middleOf(edge.from) + box.pitch / 2 };
  if (side === 0) {
    const bottom = middleOf(edge.to) - (isEnd ? box.endHeight : box.height) / 2;
    line = `M0 ${middleOf(edge.from) + box.height / 2}V${bottom - 6}`;
    tip = `M0 ${bottom - 1}l-4 -7h8z`;
  } else {
    const top = middleOf(edge.from) + 9;
    const bottom = middleOf(edge.to) - (isEnd ? 0 : 9);
    const turn = 7 * Math.sign(bottom - top);
    const outer = side * (box.width / 2 + 8) + edge.lane * lane;
    const target = side * (isEnd ? 34 : box.width / 2);
    line =
      `M${(side * box.width) / 2} ${top}H${outer - side * 7}q${side * 7} 0 ${side * 7} ${turn}` +
      `V${bottom - turn}q0 ${turn} ${-side * 7} ${turn}H${target + side * 6}`;
    tip = `M${target + side} ${bottom}l${side * 7} -4v8z`;
    label = { x: outer + side * 4, y: (top + bottom) / 2 };
  }
  return svg(
    "g",
    { class: edge.taken > 0 ? "edge taken" : "edge" },
    svg("title", {}, edge.conditions.join("\n")),
    svg("path", { class: "line", d: line }),
    svg("path", { class: "tip", d: tip }),
    edge.taken > 1 && svg("text", { ...label, "text-anchor": side < 0 ? "end" : "start" }, `×${edge.taken}`),
  );
}

/** @param {State} state */
function describe({ kind, target, over, sample }) {
  const work = { generative: "model", call: `calls ${target}`, tool: `tool ${target}` }[kind];
  return over ? `${work} over ${over}` : sample > 0 ? `${work} × ${count(sample)}` : work;
}

/** @type {(text: string, most: number) => string} */
const fitted = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

/**
 * @param {State | undefined} state Nothing for the end.
 * @param {number} row
 * @param {string} standing
 */
function node(state, row, standing) {
  const [width, height] = state ? [box.width, box.height] : [68, box.endHeight];
  return svg(
    "g",
    { class: "node", "data-status": standing, transform: `translate(0 ${middleOf(row)})` },
    state &&
      svg(
        "title",
        {},
        [
          `${state.name}: ${describe(state)}`,
          ...state.gates.map((gate) => `${gate.when} → ${gate.to ?? gate.policy}`),
        ].join("\n"),
      ),
    state &&
      (state.over || state.sample > 0) &&
      svg("rect", { x: 6 - width / 2, y: -4 - height / 2, width: width - 12, height, rx: 8 }),
    svg("rect", { x: -width / 2, y: -height / 2, width, height, rx: state ? 8 : height / 2 }),
    svg("text", { class: "name", y: state ? -8 : 0 }, fitted(state?.name ?? end, 22)),
    state && svg("text", { y: 10 }, fitted(describe(state), 30)),
  );
}

/**
 * @param {Machine} machine
 * @param {Branch} task The one that runs it.
 * @param {string} status That of the state where the task stands.
 */
export function diagram(machine, task, status) {
  const order = inOrder(machine);
  const edges = edgesOf(machine, order, task);
  const visited = new Set(task.trace.flatMap((step) => [step.state, step.to]));
  const here = visited.has(end) ? null : (task.at ?? task.trace.at(-1)?.state);
  const half = box.width / 2 + 2 + Math.max(0, ...edges.map((edge) => edge.lane && Math.abs(edge.lane) * lane + 32));
  const height = middleOf(order.length - 1) + box.endHeight / 2 + 8;
  const path = [...task.trace.map((step) => step.state), here ?? end].join(", ");
  return html(
    "div",
    { class: "diagram" },
    svg(
      "svg",
      {
        viewBox: `${-half} -6 ${2 * half} ${height}`,
        width: 2 * half,
        role: "img",
        "aria-label": `Path taken: ${path}`,
      },
      edges.map((edge) => arrow(edge, order.length - 1)),
      order.map((name, row) =>
        node(
          machine.states.find((state) => state.name === name),
          row,
          name === here ? status : visited.has(name) ? "ok" : "pending",
        ),
      ),
    ),
  );
}
