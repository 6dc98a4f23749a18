// One row of the merged YAML.

/** @import { Legend } from "../request/legend.js" */
/** @import { Row } from "./rows.js" */
import { MASK } from "../api.js";
import { element, highlighted, tint } from "../dom.js";
import { oneLine } from "./details.js";
import { placeText } from "./place.js";
import { subjectOf } from "./rows.js";

/** A long line wraps up to here. The history has the whole value. */
const MOST_LINES = 8;
const LONGEST = 2000;
/** The share of the width that the origin may take, and the columns of the number and the gaps. */
const ORIGIN_SHARE = 0.32;
const MARGIN_COLUMNS = 11;
/** The indentation with its dashes, and then a quoted or a plain key. */
const KEY = /^( *(?:- )*)((?:"(?:[^"\\]|\\.)*"|[^"].*?):(?= |$))?/;

/** @param {number} columns Of the whole list. */
export function textColumns(columns) {
  return Math.max(10, Math.floor(columns * (1 - ORIGIN_SHARE)) - MARGIN_COLUMNS);
}

/**
 * @param {string} text
 * @param {number} columns
 */
export function heightOf(text, columns) {
  return Math.min(Math.ceil(text.length / textColumns(columns)) || 1, MOST_LINES);
}

/**
 * @param {Row} row
 * @param {Legend} legend
 * @param {string} query
 * @param {number} columns
 */
export function drawLine(row, legend, query, columns) {
  const [winner, overridden] = row.history;
  const text = element("span", "text", ...coloured(row, query));
  const line = element("div", `line ${row.kind}`, element("span", "number", String(row.number ?? "")), text);
  if (heightOf(row.text, columns) > 1) {
    line.classList.add("long");
    text.style.width = `${textColumns(columns)}ch`;
  }
  if (winner && overridden && row.kind !== "block") {
    const before = oneLine(overridden.value);
    const isSame = oneLine(winner.value) === before && winner.value !== MASK;
    line.append(element("span", "was", isSame ? "unchanged" : `was ${before.slice(0, LONGEST)}`));
  }
  const note = row.notes.find((one) => subjectOf(one, row) === winner);
  if (note) {
    line.classList.add(note.severity === "error" ? "refused" : "warned");
    line.append(element("span", "remark", note.detail));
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
