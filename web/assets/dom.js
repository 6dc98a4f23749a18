// Elements are built here from nodes and strings, never from markup, so text stays text.

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} [within]
 * @returns {T}
 */
export function find(selector, type, within = document) {
  const found = within.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`the page lacks ${selector}`);
  return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/**
 * @param {string} className
 * @param {(event: MouseEvent) => void} action
 * @param {...(Node | string)} children
 */
export function button(className, action, ...children) {
  const made = element("button", className, ...children);
  made.addEventListener("click", action);
  return made;
}

/**
 * @param {string} selector
 * @param {() => void} action
 */
export function onClick(selector, action) {
  find(selector, HTMLButtonElement).addEventListener("click", action);
}

/**
 * @param {string} glyph
 * @param {string} title
 * @param {(event: MouseEvent) => void} action
 */
export function iconButton(glyph, title, action) {
  return Object.assign(button("quiet icon", action, glyph), { title, ariaLabel: title });
}

/**
 * Whether an event belongs to a field, which has its own use for keys and for the clipboard.
 * @param {Event} event
 */
export function isInField({ target }) {
  return target instanceof Element && target.matches("input:not([type=checkbox]), textarea, select");
}

/**
 * Text, with a mark on each place where it has the query.
 * @param {string} text
 * @param {string} query
 */
export function highlighted(text, query) {
  if (!query) return [text];
  const parts = text.split(new RegExp(`(${query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`, "i"));
  return parts.map((part, i) => (i % 2 === 1 ? element("mark", "", part) : part));
}

const HUES = [250, 150, 315, 55, 195, 10, 110, 285];

/**
 * Gives an element the colour of a source. Without one it is grey, as a chart's defaults are.
 * @template {HTMLElement} T
 * @param {T} target
 * @param {number | undefined} colour
 */
export function tint(target, colour) {
  target.classList.add("tinted");
  target.classList.toggle("grey", colour === undefined);
  // Steps of the golden angle never come back to a hue.
  if (colour !== undefined) target.style.setProperty("--hue", String(HUES[colour] ?? (colour * 137.5) % 360));
  return target;
}

/**
 * @param {number} number
 * @param {string} noun
 */
export function counted(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}
