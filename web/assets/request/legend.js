/** @import { Note } from "../api.js" */
/** @import { Card } from "./cards.js" */
import { LocationCard } from "./cards.js";

/** @typedef {{title: string, card?: Card, colour?: number}} Entry */

/** Leads from the labels in one answer back to the cards of its request. */
export class Legend {
  /** @type {Map<string, Entry>} */
  #entries = new Map();
  /** @type {Map<Card, string>} */
  #labels = new Map();
  /** @type {Set<Card>} */
  #matchedGlobs = new Set();
  /** @type {{card: Card, name: string} | undefined} */
  #chart;
  #cards;
  #freeColour;

  /** @param {Card[]} cards */
  constructor(cards) {
    this.#cards = cards;
    this.#freeColour = Math.max(-1, ...cards.flatMap((card) => card.colour ?? [])) + 1;
  }

  /**
   * Gives a card a label of its own. A number goes before the extension, which tells a template from a plain file.
   * @param {Card} card
   * @param {string} wanted
   */
  claim(card, wanted) {
    let label = wanted;
    for (let number = 2; this.#entries.has(label); number += 1) {
      label = wanted.replace(/(\.[^/]*)?$/, ` (${number})$&`);
    }
    this.#entries.set(label, { title: label, card, colour: card.colour });
    this.#labels.set(card, label);
    return label;
  }

  /**
   * The service labels a chart's files itself, each with the chart's name in it.
   * @param {Card} card
   * @param {string} name
   */
  claimChart(card, name) {
    const folder = name.replace(/\/+$/, "");
    const defaults = folder === "." ? "values.yaml" : `${folder}/values.yaml`;
    this.#chart = { card, name: folder };
    this.#entries.set(defaults, { title: defaults, card });
  }

  /** @param {string} label */
  entry(label) {
    const chart = this.#chart && label.includes(this.#chart.name) ? this.#chart.card : undefined;
    const entry = this.#entries.get(label) ?? this.#globMatch(label) ?? { title: label, card: chart };
    this.#entries.set(label, entry);
    return entry;
  }

  /**
   * Shows each card its label and its notes.
   * @param {Note[]} notes
   * @param {string} severity
   */
  annotate(notes, severity) {
    const byCard = Map.groupBy(notes, ({ source }) => source && this.entry(source).card);
    for (const card of this.#cards) {
      card.showLabel(this.#labels.get(card) ?? "");
      card.showNotes(byCard.get(card) ?? [], severity);
    }
  }

  /**
   * A glob's match is labelled `name (path)`. The first has the card's colour, and each other one its own.
   * @param {string} label
   * @returns {Entry | undefined}
   */
  #globMatch(label) {
    for (const [card, name] of this.#labels) {
      if (!(card instanceof LocationCard) || !label.startsWith(`${name} (`)) continue;
      const colour = this.#matchedGlobs.has(card) ? this.#freeColour++ : card.colour;
      this.#matchedGlobs.add(card);
      return { title: label.slice(name.length + 2, -1), card, colour };
    }
    return undefined;
  }
}
