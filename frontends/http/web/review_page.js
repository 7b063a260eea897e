// The queue of rows that wait for a person.
/** @import {Page, Questions, RowQuestion} from "./types.js" */
import { amendAddress, noteInAddress, queryHere } from "./address.js";
import { AnswerForm } from "./answer_form.js";
import { getOfRun } from "./api.js";
import { html, show } from "./dom.js";
import { count, counted } from "./format.js";
import { sendAnswer, unsentOf } from "./outbox.js";
import { branchLink, button, card, emptyState } from "./parts.js";
import { runFrame } from "./run_frame.js";
import { oneLine } from "./values.js";

const listed = 50;
const keys = "Enter sends it, and Shift+Enter starts a line. While the box is empty, ↑ and ↓ choose another row.";

/** @implements {Page} */
export class ReviewPage {
  #id;
  #frame;
  /** @type {Questions} */
  #known = { waiting: 0, questions: [] };
  #offset = 0;
  #isLive = false;
  /** The question in view, by its id, and the place in the list to show once that one has gone. */
  #chosen = { id: queryHere().question ?? "", place: 0 };
  /** The ids of the questions whose answers were taken. A live run may list them a moment longer. */
  #answered = new Set();
  #wantsFocus = true;

  #form;
  #queue = html("div", { class: "queue" });

  /** @param {string} id */
  constructor(id) {
    this.#id = id;
    this.#frame = runFrame(id, "review");
    this.#form = new AnswerForm(id, "Answer", keys, (question, answer) =>
      this.#answer(/** @type {RowQuestion} */ (question), answer),
    );
    this.title = `Review · ${id}`;
    this.element = html(
      "div",
      { class: "stack" },
      this.#frame.element,
      html("div", { class: "split" }, this.#form.element, this.#queue),
    );
    this.#form.ask(null);
    this.#form.box.addEventListener("keydown", (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (step && this.#form.box.value === "") this.#choose(this.#chosen.place + step);
    });
  }

  async refresh() {
    const run = await this.#frame.refresh();
    const offset = Number(queryHere().offset) || 0;
    this.#known = await getOfRun(this.#id, "review", { offset, limit: listed });
    [this.#offset, this.#isLive] = [offset, run.status === "running"];
    if (offset > 0 && this.#known.questions.length === 0) amendAddress({ offset: null });
    else this.#draw();
  }

  /** @returns {RowQuestion[]} */
  get #open() {
    const gone = new Set([...this.#answered, ...unsentOf(this.#id)]);
    return this.#known.questions.filter((each) => !gone.has(each.question_id));
  }

  /** @param {number} place In the list, or just outside it for its neighbours. */
  #choose(place) {
    const end = this.#offset + this.#known.questions.length;
    this.#wantsFocus = true;
    if (place < 0 && this.#offset > 0) {
      this.#chosen.place = Math.min(listed, this.#offset) - 1;
      amendAddress({ offset: Math.max(0, this.#offset - listed) || null });
    } else if (place >= this.#open.length && end < this.#known.waiting) {
      this.#chosen.place = 0;
      amendAddress({ offset: end });
    } else {
      this.#chosen = { id: "", place };
      this.#draw();
    }
  }

  /**
   * @param {RowQuestion} question
   * @param {string} answer
   */
  async #answer(question, answer) {
    const sent = sendAnswer({ run: this.#id, question, answer });
    this.#form.box.value = "";
    this.#wantsFocus = true;
    this.#draw();
    if (await sent) this.#answered.add(question.question_id);
    this.#draw();
  }

  #draw() {
    const open = this.#open;
    const kept = open.findIndex((each) => each.question_id === this.#chosen.id);
    const place = kept >= 0 ? kept : Math.max(0, Math.min(this.#chosen.place, open.length - 1));
    const question = open.at(place);
    this.#chosen = { id: question?.question_id ?? "", place };
    if (this.element.isConnected) noteInAddress({ question: question?.question_id });
    this.#form.ask(question ?? null, question && branchLink(this.#id, question.branch));
    const waiting = this.#known.waiting - (this.#known.questions.length - open.length);
    show(this.#queue, waiting > 0 ? this.#list(open, waiting) : this.#nothingWaits());
    if (question && this.#wantsFocus) {
      this.#wantsFocus = false;
      this.#form.box.focus({ preventScroll: true });
      const entry = this.#queue.querySelector("[aria-current]");
      if (entry instanceof HTMLElement) entry.closest("ul")?.scrollTo(0, entry.offsetTop - 120);
    }
  }

  /**
   * @param {RowQuestion[]} open
   * @param {number} waiting
   */
  #list(open, waiting) {
    const entries = open.map(({ branch, item, question_id: id }, place) =>
      html(
        "li",
        { "data-key": id },
        html(
          "button",
          {
            type: "button",
            tabindex: -1,
            "aria-current": id === this.#chosen.id && "true",
            onclick: () => this.#choose(place),
          },
          html("code", {}, branch),
          oneLine(item),
        ),
      ),
    );
    const later = waiting - this.#offset - open.length;
    return card(
      "Waiting",
      counted(waiting, "question"),
      html("ul", {}, entries),
      html(
        "footer",
        {},
        this.#offset > 0 && button(`${count(this.#offset)} earlier`, () => this.#choose(-1), "link"),
        later > 0 && button(`${count(later)} later`, () => this.#choose(open.length), "link"),
      ),
    );
  }

  #nothingWaits() {
    if (unsentOf(this.#id).length > 0) return html("div", { class: "card" }, emptyState("Sending the answers…"));
    const next = this.#isLive ? "Rows that ask appear here as the run goes on." : "";
    return html(
      "div",
      { class: "card" },
      emptyState(
        "No row waits for an answer",
        next || (this.#answered.size > 0 && "“Resume” goes on with the answers."),
      ),
    );
  }
}
