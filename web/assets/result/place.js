/** @import { Place } from "../api.js" */
/** @import { Legend } from "../request/legend.js" */
import { FlagCard } from "../request/cards.js";
import { button, element, tint } from "../dom.js";

/**
 * @param {Place} place
 * @param {Legend} legend
 */
export function placeText({ source, line }, legend) {
  if (source === undefined) return "";
  const { title, card } = legend.entry(source);
  return line && !(card instanceof FlagCard) ? `${title}:${line}` : title;
}

/**
 * A place in its source's colour. It leads to the line, if the page has the source.
 * @param {Place} place
 * @param {Legend} legend
 */
export function placeLink(place, legend) {
  if (place.source === undefined) return "";
  const [{ card, colour }, text] = [legend.entry(place.source), placeText(place, legend)];
  return tint(card ? button("place", () => card.focus(place.line), text) : element("span", "place", text), colour);
}
