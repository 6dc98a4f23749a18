// One row of the merged YAML.

/** @import { Legend } from "../request/legend.js" */
/** @import { Row } from "./rows.js" */
import { element, tint } from "../dom.js";
import { placeText } from "./place.js";

/** No screen shows more of a line; the history has the whole value. */
const LONGEST = 500;
/** It stands for any value from a Secret, so two of them may differ. */
const MASK = "********";
/** The indentation with its dashes, and then a quoted or a plain key. */
const KEY = /^( *(?:- )*)((?:"(?:[^"\\]|\\.)*"|[^"].*?):(?= |$))?/;

/**
 * @param {Row} row
 * @param {Legend} legend
 * @param {string} query
 */
export function drawLine(row, legend, query) {
  const [winner, overridden] = row.history;
  const line = element("div", `line ${row.kind}`, element("span", "number", String(row.number ?? "")));
  line.append(element("span", "text", ...coloured(row, query)));
  if (winner && overridden && row.kind !== "block") {
    const [now, before] = [JSON.stringify(winner.value), JSON.stringify(overridden.value)];
    const isSame = now === before && winner.value !== MASK;
    line.append(element("span", "was", isSame ? "unchanged" : `was ${before.slice(0, LONGEST)}`));
  }
  if (row.warnings[0]) {
    line.classList.add("warned");
    line.append(element("span", "remark", row.warnings[0].detail));
  }
  if (!winner) return line;
  if (row.kind !== "block") line.append(element("span", "origin", element("bdi", "", placeText(winner, legend))));
  return tint(line, legend.entry(winner.source).colour);
}

/**
 * @param {Row} row
 * @param {string} query
 */
function coloured(row, query) {
  const text = row.text.slice(0, LONGEST);
  const [start = "", indent = "", key = ""] = (row.kind === "node" && KEY.exec(text)) || [];
  return [indent, element("span", "key", ...highlighted(key, query)), ...highlighted(text.slice(start.length), query)];
}

/**
 * @param {string} text
 * @param {string} query
 */
function highlighted(text, query) {
  if (!query) return [text];
  const parts = text.split(new RegExp(`(${query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`, "i"));
  return parts.map((part, i) => (i % 2 === 1 ? element("mark", "", part) : part));
}
