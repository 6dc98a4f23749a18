/** @import { Explanation, Note, Problem } from "../api.js" */
/** @import { Row } from "./rows.js" */
import { counted, element, find } from "../dom.js";
import { Legend } from "../request/legend.js";
import { drawHistory, drawNotes } from "./details.js";
import { drawLine } from "./line.js";
import { Listbox } from "./listbox.js";
import { placeLink } from "./place.js";
import { Rows } from "./rows.js";

/** The merged values, with their filters and details. */
export class Result {
  #section = find("#result", HTMLElement);
  #box = find("#lines", HTMLElement);
  #failure = find("#failure", HTMLElement);
  #search = find("#search", HTMLInputElement);
  #onlyOverridden = find("#overridden", HTMLInputElement);
  #rows = new Rows({ lines: [], origins: {}, sources: [], warnings: [] });
  #legend = new Legend([]);
  /** @type {Set<Row>} */
  #matches = new Set();
  /** @type {Row | undefined} */
  #selected;
  /** @type {Listbox<Row>} */
  #list = new Listbox(this.#box, (row) => this.#draw(row), (row) => this.#showHistory(row));

  constructor() {
    for (const control of [this.#search, this.#onlyOverridden]) {
      control.addEventListener("input", () => {
        this.#box.scrollTop = 0;
        this.#filter();
      });
    }
    this.#search.addEventListener("keydown", (event) => {
      const [first] = this.#matches;
      if (!first || !["Enter", "ArrowDown"].includes(event.key)) return;
      event.preventDefault();
      this.#focus(first);
    });
    document.addEventListener("keydown", (event) => {
      const isTyping = event.target instanceof Element && event.target.matches("input, textarea, select");
      if (event.key !== "/" || isTyping) return;
      event.preventDefault();
      this.#search.focus();
      this.#search.select();
    });
  }

  showBusy() {
    this.#section.ariaBusy = "true";
  }

  /**
   * @param {Explanation} explanation
   * @param {Legend} legend
   */
  show(explanation, legend) {
    this.#rows = new Rows(explanation);
    this.#legend = legend;
    this.#failure.replaceChildren();
    this.#showHistory(this.#rows.nearest(this.#selected?.pointer ?? ""));
    this.#filter();
    this.#finish(explanation.warnings, "warning", legend);
  }

  /**
   * The last good values stay, dimmed, so that a half-typed line does not lose the user's place.
   * @param {Problem} problem
   * @param {Legend} legend
   */
  showProblem(problem, legend) {
    const detail = problem.code === "unauthorized" ? `${problem.detail}; enter it in the Token field` : problem.detail;
    const stale = this.#rows.all.length > 0 ? element("span", "hint", "Below is the last good answer.") : "";
    this.#failure.replaceChildren(placeLink(problem, legend), element("span", "", detail), stale);
    this.#finish(problem.violations ?? [problem], "error", legend);
  }

  /**
   * @param {Note[]} notes
   * @param {"warning" | "error"} severity
   * @param {Legend} legend
   */
  #finish(notes, severity, legend) {
    find("#notes-title", HTMLElement).textContent = notes.length > 0 ? counted(notes.length, severity) : "Warnings";
    find("#notes", HTMLElement).replaceChildren(...drawNotes(notes, severity, legend, (to) => this.#goTo(to)));
    this.#section.classList.toggle("stale", severity === "error");
    this.#section.ariaBusy = "false";
  }

  get #query() {
    return this.#search.value.trim().toLowerCase();
  }

  #filter() {
    const { matches, shown } = this.#rows.filter(this.#query, this.#onlyOverridden.checked);
    const total = counted(this.#rows.all.length, "line");
    const share = matches.size < this.#rows.all.length ? `${matches.size.toLocaleString("en")} of ` : "";
    this.#matches = matches;
    this.#list.show(shown, this.#selected);
    find("#count", HTMLElement).textContent = share + total;
  }

  /** @param {Row} row */
  #draw(row) {
    const line = drawLine(row, this.#legend, this.#query);
    line.classList.toggle("context", !this.#matches.has(row));
    return line;
  }

  /** @param {Row | undefined} row */
  #showHistory(row) {
    this.#selected = row;
    find("#history", HTMLElement).replaceChildren(...drawHistory(row, this.#rows, this.#legend));
  }

  /** @param {string} pointer */
  #goTo(pointer) {
    const row = this.#rows.nearest(pointer);
    if (!row) return;
    if (!this.#matches.has(row)) {
      this.#search.value = "";
      this.#onlyOverridden.checked = false;
      this.#filter();
    }
    this.#focus(row);
  }

  /** @param {Row} row */
  #focus(row) {
    this.#box.focus();
    this.#list.select(row);
  }
}
