import { element } from "../dom.js";

/** In pixels. The style sheet takes it from here. */
const ROW_HEIGHT = 22;
const SPARE_ROWS = 12;

/**
 * A list with one selected item. Only the items in view are drawn, so its length costs nothing.
 * @template T
 */
export class Listbox {
  /** @type {T[]} */
  #items = [];
  /** @type {Map<number, HTMLElement>} */
  #drawn = new Map();
  #selected = -1;
  #canvas = element("div", "canvas");
  #box;
  #draw;
  #onSelect;

  /**
   * @param {HTMLElement} box
   * @param {(item: T) => HTMLElement} draw
   * @param {(item: T) => void} onSelect
   */
  constructor(box, draw, onSelect) {
    this.#box = box;
    this.#draw = draw;
    this.#onSelect = onSelect;
    box.style.setProperty("--row", `${ROW_HEIGHT}px`);
    box.append(this.#canvas);
    box.addEventListener("scroll", () => this.#paint());
    box.addEventListener("keydown", (event) => this.#onKey(event));
    new ResizeObserver(() => this.#paint()).observe(box);
  }

  /**
   * @param {T[]} items
   * @param {T | undefined} selected
   */
  show(items, selected) {
    this.#items = items;
    this.#selected = selected ? items.indexOf(selected) : -1;
    this.#drawn.clear();
    this.#canvas.replaceChildren();
    this.#canvas.style.height = `${items.length * ROW_HEIGHT}px`;
    this.#paint();
  }

  /** @param {T} item */
  select(item) {
    this.#select(this.#items.indexOf(item));
  }

  /** @param {number} wanted */
  #select(wanted) {
    const index = Math.min(Math.max(wanted, 0), this.#items.length - 1);
    const item = this.#items[index];
    if (!item) return;
    this.#selected = index;
    this.#onSelect(item);
    const top = this.#canvas.offsetTop + index * ROW_HEIGHT;
    const lowest = top + 2 * ROW_HEIGHT - this.#box.clientHeight;
    this.#box.scrollTop = Math.min(Math.max(this.#box.scrollTop, lowest), top - ROW_HEIGHT);
    this.#paint();
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const page = Math.floor(this.#box.clientHeight / ROW_HEIGHT) - 1;
    /** @type {Record<string, number>} */
    const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity };
    const step = steps[event.key];
    if (step === undefined) return;
    event.preventDefault();
    this.#select(this.#selected + step);
  }

  #paint() {
    const { scrollTop, clientHeight } = this.#box;
    const first = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT) - SPARE_ROWS);
    const end = Math.ceil((scrollTop + clientHeight) / ROW_HEIGHT) + SPARE_ROWS;
    for (const [index, row] of this.#drawn) {
      if (index >= first && index < end) continue;
      row.remove();
      this.#drawn.delete(index);
    }
    /** @type {HTMLElement | undefined} */
    let previous;
    for (const [offset, item] of this.#items.slice(first, end).entries()) {
      previous = this.#drawn.get(first + offset) ?? this.#insert(item, first + offset, previous);
      previous.ariaSelected = String(first + offset === this.#selected);
    }
    this.#box.setAttribute("aria-activedescendant", this.#drawn.get(this.#selected)?.id ?? "");
  }

  /**
   * @param {T} item
   * @param {number} index
   * @param {HTMLElement | undefined} previous
   */
  #insert(item, index, previous) {
    const row = this.#draw(item);
    const position = { ariaPosInSet: String(index + 1), ariaSetSize: String(this.#items.length) };
    Object.assign(row, { id: `${this.#box.id}-${index}`, role: "option", ...position });
    row.style.top = `${index * ROW_HEIGHT}px`;
    row.addEventListener("click", () => this.#select(index));
    if (previous) previous.after(row);
    else this.#canvas.prepend(row);
    this.#drawn.set(index, row);
    return row;
  }
}
