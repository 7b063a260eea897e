// A question for a person, with what it is about. The form is made once, so that a refresh leaves what is being
// typed alone.
/** @import {Child, Question} from "./types.js" */
import { html, show } from "./dom.js";
import { field, notice } from "./parts.js";
import { readingBlock, textBlock } from "./values.js";

/** What has been typed and not sent, by its run and question, so that it survives a look at another page. */
const drafts = new Map();

export class AnswerForm {
  #run;
  /** @type {Question | null} */
  #asked = null;
  #question = html("div", { class: "stack" });
  #message = html("div", { role: "alert" });
  box = html("textarea", {
    name: "answer",
    rows: 2,
    dir: "auto",
    "aria-label": "Your answer",
    placeholder: "Your answer",
  });

  /**
   * @param {string} run
   * @param {string} verb
   * @param {Child} help
   * @param {(question: Question, answer: string) => unknown} take Given only what is not blank.
   */
  constructor(run, verb, help, take) {
    this.#run = run;
    const actions = html(
      "div",
      { class: "actions" },
      html("button", { class: "primary" }, verb),
      html("small", {}, help),
    );
    this.element = html("form", { class: "card question stack" }, this.#question, this.box, this.#message, actions);
    this.element.onsubmit = (event) => {
      event.preventDefault();
      if (this.box.value.trim() === "") return this.say(notice("error", "Write an answer first."));
      this.say();
      drafts.delete(this.#draftKey);
      if (this.#asked) take(this.#asked, this.box.value);
    };
    this.box.oninput = () => drafts.set(this.#draftKey, this.box.value);
    this.box.onkeydown = (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      this.element.requestSubmit();
    };
  }

  get #draftKey() {
    return `${this.#run} ${this.#asked?.question_id}`;
  }

  /** @param {Child[]} content */
  say(...content) {
    show(this.#message, content);
  }

  /**
   * What was typed for one question never becomes the answer to another.
   * @param {Question | null} question
   * @param {Child} [source] Where it comes from.
   */
  ask(question, source) {
    const isAnother = question && question.question_id !== this.#asked?.question_id;
    if (isAnother && this.box.value !== "") {
      this.say(
        notice(
          "warning",
          "This is another question now. What you wrote was not sent:",
          null,
          textBlock(this.box.value),
        ),
      );
    }
    this.element.hidden = !question;
    if (!question) return;
    this.#asked = question;
    if (isAnother) this.box.value = drafts.get(this.#draftKey) ?? "";
    show(
      this.#question,
      html("header", {}, html("h2", { dir: "auto" }, question.question || "A person has to decide."), source),
      html(
        "dl",
        { class: "exchange" },
        question.item != null && field("Item", readingBlock(question.item)),
        question.output != null && field("Output", readingBlock(question.output, "reply")),
      ),
    );
  }
}
