// The question of a run's top machine.
/** @import {Snapshot} from "./types.js" */
import { refreshSoon } from "./address.js";
import { AnswerForm } from "./answer_form.js";
import { steer } from "./api.js";
import { html } from "./dom.js";
import { joined } from "./format.js";
import { failureNotice } from "./parts.js";

/** @param {string} id */
export function questionCard(id) {
  const form = new AnswerForm(
    id,
    "Answer and resume",
    "Enter sends it, and Shift+Enter starts a line.",
    async (question, answer) => {
      if (form.element.ariaBusy) return;
      form.element.ariaBusy = "true";
      try {
        await steer(id, "resume", { answer, question_id: question.question_id });
        form.box.value = "";
      } catch (error) {
        form.say(failureNotice(error));
        refreshSoon();
      }
      form.element.ariaBusy = null;
    },
  );
  form.ask(null);
  return {
    element: form.element,
    /** @param {Snapshot} run */
    update({ status, error, ask, question_id: questionId, about }) {
      const source = joined(
        about?.state && `about the state ${about.state}`,
        error === "cancelled" && "the run was cancelled, and an answer takes it up again",
      );
      const isAsked = status !== "running" && questionId !== undefined;
      form.ask(
        isAsked ? { question: ask ?? "", question_id: questionId, item: about?.item, output: about?.output } : null,
        html("small", {}, source),
      );
    },
  };
}
