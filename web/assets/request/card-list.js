/** @import { Card } from "./cards.js" */
import { button, element } from "../dom.js";

/**
 * Cards in an order that buttons and dragging change.
 * @template {Card} T
 */
export class CardList {
  /** @type {T[]} */
  cards = [];
  /** @type {T | undefined} */
  #dragged;
  #container;
  #adder;

  /**
   * @param {HTMLElement} container
   * @param {HTMLElement} adder It takes the focus when the last card goes.
   */
  constructor(container, adder) {
    this.#container = container;
    this.#adder = adder;
  }

  /** @param {T} card */
  add(card) {
    card.bar.prepend(this.#grip(card));
    card.bar.append(
      iconButton("↑", "Move up", () => this.#move(card, this.cards.indexOf(card) - 1)),
      iconButton("↓", "Move down", () => this.#move(card, this.cards.indexOf(card) + 1)),
      iconButton("×", "Remove", () => this.#remove(card)),
    );
    this.#acceptDrops(card);
    this.cards.push(card);
    this.#container.append(card.element);
    card.changed();
  }

  clear() {
    this.cards = [];
    this.#container.replaceChildren();
  }

  /** @param {T} card */
  #remove(card) {
    const index = this.cards.indexOf(card);
    card.changed();
    card.element.remove();
    this.cards.splice(index, 1);
    ((this.cards[index] ?? this.cards.at(-1))?.input ?? this.#adder).focus();
  }

  /**
   * @param {T} card
   * @param {number} index
   */
  #move(card, index) {
    if (!this.cards[index]) return;
    const focused = document.activeElement;
    this.cards.splice(this.cards.indexOf(card), 1);
    this.cards.splice(index, 0, card);
    this.#container.insertBefore(card.element, this.cards[index + 1]?.element ?? null);
    if (focused instanceof HTMLElement) focused.focus();
    card.changed();
  }

  /** @param {T} card */
  #grip(card) {
    const grip = Object.assign(element("span", "grip"), { draggable: true, title: "Drag to reorder" });
    grip.addEventListener("dragstart", ({ dataTransfer }) => {
      this.#dragged = card;
      dataTransfer?.setData("application/x-valuesd-card", "card");
      dataTransfer?.setDragImage(card.element, 12, 16);
    });
    grip.addEventListener("dragend", () => (this.#dragged = undefined));
    return grip;
  }

  /** @param {T} card */
  #acceptDrops(card) {
    const target = card.element;
    target.addEventListener("dragover", (event) => {
      if (!this.#dragged) return;
      event.preventDefault();
      target.classList.toggle("target", this.#dragged !== card);
    });
    target.addEventListener("dragleave", () => target.classList.remove("target"));
    target.addEventListener("drop", (event) => {
      if (!this.#dragged) return;
      event.preventDefault();
      target.classList.remove("target");
      this.#move(this.#dragged, this.cards.indexOf(card));
    });
  }
}

/**
 * @param {string} glyph
 * @param {string} title
 * @param {() => void} action
 */
function iconButton(glyph, title, action) {
  return Object.assign(button("quiet icon", action, glyph), { title, ariaLabel: title });
}
