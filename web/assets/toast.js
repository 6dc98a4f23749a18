// One short message at a time, which may offer to undo what it tells of.

import { button, element, find, iconButton, isInField } from "./dom.js";

/** A message that offers to undo, or has several lines, stays until it is closed. */
const SHOWN_MS = 7000;

const box = find("#toast", HTMLElement);
/** @type {(() => void)[]} What Undo does, the newest last. */
let undos = [];
let timer = 0;

/**
 * @param {string} message
 * @param {() => void} [undo]
 */
export function tell(message, undo) {
  undos = undo ? [...undos, undo] : [];
  show(message);
  if (!undo && !message.includes("\n")) timer = setTimeout(dismiss, SHOWN_MS);
}

export function dismiss() {
  undos = [];
  box.replaceChildren();
}

/** @param {string} message */
function show(message) {
  clearTimeout(timer);
  const offer = undos.length > 0 ? button("undo", undoLast, "Undo") : "";
  box.replaceChildren(element("p", "", message), offer, iconButton("×", "Close", dismiss));
}

function undoLast() {
  undos.pop()?.();
  if (undos.length > 0) show("Undone. The step before it can be undone too.");
  else dismiss();
}

document.addEventListener("keydown", (event) => {
  if (event.key !== "z" || !(event.ctrlKey || event.metaKey) || isInField(event) || undos.length === 0) return;
  event.preventDefault();
  undoLast();
});
