// The parts of a request. Each tells of a change with an `edit` event, which bubbles.

/** @import { Note } from "../api.js" */
import { button, counted, element, find, tint } from "../dom.js";
import { Editor } from "./editor.js";

const MOST_NOTES = 3;
const MOST_MARKS = 1000;

export class Card {
  /** @type {number | undefined} */
  colour;
  #label = element("span", "label");
  #notes = element("div", "notes");

  /** @param {string} template */
  constructor(template) {
    this.element = find(".card", HTMLElement, document.importNode(find(template, HTMLTemplateElement).content, true));
    this.bar = find(".bar", HTMLElement, this.element);
    this.input = find("input", HTMLInputElement, this.element);
    this.input.after(this.#label);
    this.element.append(this.#notes);
    tint(this.element, undefined);
  }

  changed() {
    this.element.dispatchEvent(new Event("edit", { bubbles: true }));
  }

  /** @param {string} label What the result calls this card. */
  showLabel(label) {
    this.#label.textContent = label === this.input.value.trim() ? "" : label;
  }

  /**
   * @param {Note[]} notes
   * @param {string} severity
   */
  showNotes(notes, severity) {
    const shown = notes.slice(0, MOST_NOTES).map(({ line, detail }) => {
      const place = line && this instanceof TextCard ? `Line ${line}: ` : "";
      return button(`note ${severity}`, () => this.focus(line), place, detail);
    });
    const more = notes.length > MOST_NOTES ? [element("p", "note", counted(notes.length, severity), " in all")] : [];
    this.#notes.replaceChildren(...shown, ...more);
  }

  /** @param {number} [_line] */
  focus(_line) {
    this.input.focus();
  }
}

/** A file that is typed, pasted or dropped. */
export class TextCard extends Card {
  /**
   * @param {string} name
   * @param {string} text
   */
  constructor(name, text) {
    super("#text-card");
    this.input.value = name;
    this.format = find("select", HTMLSelectElement, this.element);
    this.format.value = name.endsWith(".env") ? "env" : "yaml";
    this.editor = new Editor(this.element, text);
    this.element.addEventListener("input", () => this.changed());
  }

  /**
   * @override
   * @param {Note[]} notes
   * @param {string} severity
   */
  showNotes(notes, severity) {
    super.showNotes(notes, severity);
    this.editor.mark([...new Set(notes.flatMap((note) => note.line ?? []))].slice(0, MOST_MARKS), severity);
  }

  /**
   * @override
   * @param {number} [line]
   */
  focus(line) {
    if (line) this.editor.select(line);
    else this.editor.area.focus();
  }
}

/** Something that the service reads. It counts once it is entered, since half a URL names another host. */
export class LocationCard extends Card {
  location = "";

  constructor(template = "#location-card") {
    super(template);
    this.input.addEventListener("change", () => this.enter(this.input.value));
  }

  /** @param {string} location */
  enter(location) {
    this.input.value = this.location = location.trim();
    this.changed();
  }
}

export class ChartCard extends LocationCard {
  /** @type {{name: string, content: {base64: string}} | undefined} */
  #upload;

  constructor() {
    super("#chart-card");
  }

  /** The dropped archive, for as long as the field holds its name. */
  get upload() {
    return this.#upload?.name === this.location ? this.#upload : undefined;
  }

  /**
   * @param {string} name
   * @param {string} base64
   */
  enterArchive(name, base64) {
    this.#upload = { name: name.trim(), content: { base64 } };
    this.enter(name);
  }

  clear() {
    this.#upload = undefined;
    this.enter("");
  }
}

export class FlagCard extends Card {
  /** @param {string} text */
  constructor(text) {
    super("#flag-card");
    this.kind = find("select", HTMLSelectElement, this.element);
    this.input.value = this.text = text;
    // `setFile` holds a location.
    this.input.addEventListener("input", () => this.kind.value !== "setFile" && this.#enter());
    this.element.addEventListener("change", (event) => {
      if (event.target === this.kind || this.text !== this.input.value) this.#enter();
    });
  }

  #enter() {
    this.text = this.input.value;
    this.changed();
  }
}
