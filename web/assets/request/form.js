/** @import { Service } from "../api.js" */
/** @import { FlagPart, LocationPart, TextPart, Work } from "../work/work.js" */
/** @import { Card } from "./cards.js" */
import { find, onClick, tint } from "../dom.js";
import { isExample } from "../work/example.js";
import { textPart } from "../work/work.js";
import { CardList } from "./card-list.js";
import { ChartCard, FlagCard, LocationCard, TextCard } from "./cards.js";
import { CompareCard } from "./compare.js";
import { ProjectCard } from "./project.js";

/** The request as the user edits it. */
export class Form {
  dialect = find("#dialect", HTMLSelectElement);
  chart = new ChartCard();
  /** @type {CardList<TextCard | LocationCard>} */
  sources = new CardList(find("#sources", HTMLElement), find("#add-text", HTMLElement));
  /** @type {CardList<FlagCard>} */
  flags = new CardList(find("#flags", HTMLElement), find("#add-flag", HTMLElement));
  #compare;

  /**
   * @param {Service} service
   * @param {() => void} changed
   * @param {() => void} step It comes before a change that Back should undo.
   */
  constructor(service, changed, step) {
    this.step = step;
    this.project = new ProjectCard(service, changed, step);
    find("#project-location", HTMLElement).addEventListener("change", () => this.leaveExample());
    this.#compare = new CompareCard(this.project, changed, step);
    find("#chart", HTMLElement).append(this.chart.element);
    find("#request", HTMLElement).addEventListener("edit", changed);
    this.dialect.addEventListener("change", changed);
    onClick("#add-text", () => this.addSource(textPart("values.yaml", "")).focus());
    onClick("#add-location", () => this.addSource({ location: "" }).focus());
    onClick("#add-flag", () => this.addFlag({ kind: "set", text: "" }).focus());
  }

  /** @returns {Omit<Work, "view">} */
  get work() {
    return {
      project: this.project.part,
      folder: this.project.folder,
      chart: this.chart.part,
      sources: this.sources.cards.map((card) => card.part),
      flags: this.flags.cards.map((card) => card.part),
      dialect: this.dialect.value,
      compare: this.#compare.part,
    };
  }

  /** @param {Work} work */
  load({ project, folder, chart, sources, flags, dialect, compare }) {
    this.project.load(project, folder);
    this.#compare.load(compare);
    this.chart.enter(chart);
    this.dialect.value = dialect;
    this.sources.clear();
    this.flags.clear();
    find("#file-fault", HTMLElement).textContent = "";
    for (const part of sources) this.addSource(part);
    for (const part of flags) this.addFlag(part);
  }

  /** The example's values must not end up on top of the user's own project or chart. */
  leaveExample() {
    const { sources, flags } = this.work;
    if (!isExample(sources, flags)) return;
    this.sources.clear();
    this.flags.clear();
  }

  /** @returns {Card[]} */
  cards() {
    return [this.chart, ...this.sources.cards, ...this.flags.cards];
  }

  /** @param {TextPart | LocationPart} part */
  addSource(part) {
    return this.#add(this.sources, "text" in part ? new TextCard(part) : new LocationCard(part));
  }

  /** @param {FlagPart} part */
  addFlag(part) {
    return this.#add(this.flags, new FlagCard(part));
  }

  /**
   * A card keeps its colour wherever it moves.
   * @template {Card} T
   * @param {CardList<T>} list
   * @param {T} card
   */
  #add(list, card) {
    const taken = new Set(this.cards().map((other) => other.colour));
    for (card.colour = 0; taken.has(card.colour); ) card.colour += 1;
    tint(card.element, card.colour);
    list.add(card);
    return card;
  }
}
