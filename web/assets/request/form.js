/** @import { Card } from "./cards.js" */
import { find, onClick, tint } from "../dom.js";
import { CardList } from "./card-list.js";
import { ChartCard, FlagCard, LocationCard, TextCard } from "./cards.js";
import { EXAMPLE } from "./example.js";
import { acceptFiles } from "./intake.js";

/** The request as the user edits it. */
export class Form {
  dialect = find("#dialect", HTMLSelectElement);
  chart = new ChartCard();
  /** @type {CardList<TextCard | LocationCard>} */
  sources = new CardList(find("#sources", HTMLElement), find("#add-text", HTMLElement));
  /** @type {CardList<FlagCard>} */
  flags = new CardList(find("#flags", HTMLElement), find("#add-flag", HTMLElement));
  #isEdited = false;

  /** @param {() => void} changed */
  constructor(changed) {
    find("#chart", HTMLElement).append(this.chart.element);
    find("#request", HTMLElement).addEventListener("edit", () => {
      this.#isEdited = true;
      changed();
    });
    this.dialect.addEventListener("change", changed);
    onClick("#add-text", () => this.addText("values.yaml", ""));
    onClick("#add-location", () => this.#add(this.sources, new LocationCard()).focus());
    onClick("#add-flag", () => this.#add(this.flags, new FlagCard("")).focus());
    onClick("#example", () => this.showExample());
    onClick("#clear", () => this.#replace({ files: {}, flags: [] }));
    acceptFiles(this);
  }

  /** @returns {Card[]} */
  cards() {
    return [this.chart, ...this.sources.cards, ...this.flags.cards];
  }

  /**
   * @param {string} name
   * @param {string} text
   */
  addText(name, text) {
    const card = this.#add(this.sources, new TextCard(name, text));
    card.editor.area.setSelectionRange(0, 0);
    card.focus();
  }

  /**
   * @param {string} name
   * @param {string} base64
   */
  addChart(name, base64) {
    this.chart.enterArchive(name, base64);
  }

  showExample() {
    this.#replace(EXAMPLE);
  }

  /** @param {{files: Record<string, string>, flags: string[]}} request */
  #replace({ files, flags }) {
    if (this.#isEdited && !confirm("Discard your sources and flags?")) return;
    this.chart.clear();
    this.sources.clear();
    this.flags.clear();
    find("#file-fault", HTMLElement).textContent = "";
    for (const [name, text] of Object.entries(files)) this.#add(this.sources, new TextCard(name, text));
    for (const text of flags) this.#add(this.flags, new FlagCard(text));
    this.#isEdited = false;
  }

  /**
   * A card keeps its colour wherever it moves.
   * @template {Card} T
   * @template {T} U
   * @param {CardList<T>} list
   * @param {U} card
   */
  #add(list, card) {
    const taken = new Set(this.cards().map((other) => other.colour));
    for (card.colour = 0; taken.has(card.colour); ) card.colour += 1;
    tint(card.element, card.colour);
    list.add(card);
    return card;
  }
}
