// What stands below the merged YAML: one row's history, and the warnings or errors.

/** @import { Note, Origin } from "../api.js" */
/** @import { Legend } from "../request/legend.js" */
/** @import { Row, Rows } from "./rows.js" */
import { button, counted, element } from "../dom.js";
import { placeLink } from "./place.js";
import { pathOf } from "./rows.js";

const MOST_NOTES = 200;

/**
 * @param {Row | undefined} row
 * @param {Rows} rows
 * @param {Legend} legend
 */
export function drawHistory(row, rows, legend) {
  if (!row?.pointer) return [element("p", "hint", "Click a line, or use the arrow keys, to see who set it.")];
  const steps = row.history.map((origin, index) => {
    const role = index > 0 ? "overrides" : row.kind === "removed" ? "removed by" : "set by";
    const value = element("pre", index > 0 ? "value lost" : "value", valueText(origin));
    return element("li", "", element("span", "role", role), placeLink(origin, legend), value);
  });
  return [
    element("p", "path", row.path),
    element("ol", "steps", ...(steps.length > 0 ? steps : contributors(row, rows, legend))),
    ...row.warnings.slice(0, MOST_NOTES).map((warning) => element("p", "note warning", warning.detail)),
  ];
}

/**
 * Text is quoted, so that "1" and 1 differ, unless it has several lines.
 * @param {Origin} origin
 */
function valueText({ value }) {
  if (typeof value === "string" && value.trimEnd().includes("\n")) return value;
  const compact = JSON.stringify(value);
  return compact.length > 60 ? JSON.stringify(value, null, 2) : compact;
}

/**
 * Who set the values within a map or a list.
 * @param {Row} parent
 * @param {Rows} rows
 * @param {Legend} legend
 */
function contributors(parent, rows, legend) {
  const prefix = `${parent.pointer}/`;
  const within = rows.all.filter((row) => row.kind === "node" && row.pointer.startsWith(prefix));
  const winners = within.flatMap((row) => row.history[0] ?? []);
  return [...Map.groupBy(winners, (origin) => origin.source)].map(([source, won]) => {
    const share = element("span", "hint", counted(won.length, "value"));
    return element("li", "", element("span", "role", "set by"), placeLink({ source }, legend), share);
  });
}

/**
 * @param {Note[]} notes
 * @param {string} severity
 * @param {Legend} legend
 * @param {(pointer: string) => void} goTo
 */
export function drawNotes(notes, severity, legend, goTo) {
  if (notes.length === 0) return [element("p", "hint", "Nothing looks like a mistake.")];
  const drawn = notes.slice(0, MOST_NOTES).map((note) => {
    const { pointer, code, detail } = note;
    const path = pointer ? button("place", () => goTo(pointer), pathOf(pointer)) : "";
    const where = element("p", "where", placeLink(note, legend), path, element("span", "code", code));
    return element("div", `note ${severity}`, where, detail);
  });
  const unlisted = notes.length - drawn.length;
  return unlisted > 0 ? [...drawn, element("p", "hint", `and ${unlisted} more`)] : drawn;
}
