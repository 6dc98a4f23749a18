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
 * @param {() => void} action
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
