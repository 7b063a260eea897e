// Answers on their way to the server. They outlive the page that took them, so what became of them shows on any page.
/** @import {RowQuestion, TakenAnswers} from "./types.js" */
import { steer } from "./api.js";
import { show } from "./dom.js";
import { counted } from "./format.js";
import { branchLink, button, notice } from "./parts.js";
import { textBlock } from "./values.js";

/** @typedef {{run: string, question: RowQuestion, answer: string}} Answer */

const usualDelayMs = 1000;
const element = /** @type {HTMLElement} */ (document.querySelector("#outbox"));
/** Each with whether it is late. @type {Map<Answer, boolean>} */
const unsent = new Map();
/** Each with the cause. @type {Map<Answer, string>} */
const refused = new Map();
let sending = Promise.resolve(true);

function draw() {
  const isLate = [...unsent.values()].includes(true);
  const refusals = [...refused].map(([given, cause]) =>
    notice("error", ["The answer to ", branchLink(given.run, given.question.branch), " was not taken."], cause, [
      textBlock(given.answer),
      button("Dismiss", () => refused.delete(given) && draw(), "link"),
    ]),
  );
  show(element, isLate && notice("warning", `${counted(unsent.size, "answer")} not sent yet.`), refusals);
}

/** @param {Answer} given */
async function post(given) {
  const { branch, question_id: id } = given.question;
  const cause = await steer(given.run, "review", { answers: [{ branch, question_id: id, answer: given.answer }] }).then(
    (/** @type {TakenAnswers} */ reply) => reply.refusals[0]?.message,
    (/** @type {Error} */ error) => error.message,
  );
  unsent.delete(given);
  if (cause !== undefined) refused.set(given, cause);
  draw();
  return cause === undefined;
}

/**
 * Resolves to whether the answer was taken.
 * @param {Answer} given
 */
export function sendAnswer(given) {
  for (const earlier of refused.keys()) {
    if (earlier.run === given.run && earlier.question.question_id === given.question.question_id)
      refused.delete(earlier);
  }
  unsent.set(given, false);
  setTimeout(() => unsent.has(given) && unsent.set(given, true) && draw(), usualDelayMs);
  draw();
  sending = sending.then(() => post(given));
  return sending;
}

/**
 * The ids of the questions whose answers are on their way.
 * @param {string} run
 */
export const unsentOf = (run) =>
  [...unsent.keys()].filter((each) => each.run === run).map((each) => each.question.question_id);

addEventListener("beforeunload", (event) => unsent.size > 0 && event.preventDefault());
