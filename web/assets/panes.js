// A narrow window shows the request or the result, and a wide one both.

import { find, onClick } from "./dom.js";

const PANES = /** @type {const} */ (["request", "result"]);

/** @param {typeof PANES[number]} shown */
export function showPane(shown) {
  document.body.dataset.pane = shown;
  for (const pane of PANES) find(`#show-${pane}`, HTMLElement).ariaPressed = String(pane === shown);
}

for (const pane of PANES) onClick(`#show-${pane}`, () => showPane(pane));
