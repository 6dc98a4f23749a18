// A comparison as a sheet: each change with its origins, under its release.

/** @import { Change, Diff, Origin, ReleaseChange, ReleaseSide } from "../api.js" */
/** @import { Places } from "./place.js" */
/** @import { Item, Sheet } from "./sheet.js" */
import { counted, element, highlighted, tint } from "../dom.js";
import { drawStep, oneLine } from "./details.js";
import { heightOf, textColumns } from "./line.js";
import { placeLink, placeText } from "./place.js";

/** Of a changed text. The details have them all. */
const MOST_LINES = 12;

/** @typedef {{from: Places, to: Places}} Sides */
/** @typedef {{sign: string, text: string, place?: import("../api.js").Place}} Line */

/**
 * @param {Diff} diff
 * @param {Sides} sides
 * @returns {Sheet}
 */
export function changesSheet(diff, sides) {
  const settings = (diff.releases ?? []).flatMap((release) => release.settings ?? []);
  const marked = settings.map((change) => ({ ...change, key: `${change.key} (a setting)`, pointer: `#${change.pointer}` }));
  // A move shows once, at the item's new place.
  const changes = [...marked, ...diff.changes].filter(({ moved, change }) => !moved || change === "added");
  const byRelease = Map.groupBy(changes, (change) => change.release);
  const redeclared = Map.groupBy(diff.releases ?? [], (change) => change.release);
  const items = [...new Set([...redeclared.keys(), ...byRelease.keys()])].sort().flatMap((release) => {
    const heading = release === undefined ? undefined : releaseItem(release, redeclared.get(release) ?? [], sides);
    const own = (byRelease.get(release) ?? []).map((change) => ({ ...changeItem(change, sides), parent: heading }));
    return heading ? [heading, ...own] : own;
  });
  const releases = items.length - changes.length;
  return {
    items,
    nearest: (pointer) => items.find((one) => pointer !== "" && one.pointer.endsWith(pointer)),
    summary: counted(changes.length, "change") + (releases > 0 ? `, ${counted(releases, "release")}` : ""),
    emptyText: diff.errors?.length || diff.uncovered?.length ? "Nothing to show." : "No changes.",
    fileName: "changes.diff",
  };
}

/**
 * @param {string} release
 * @param {ReleaseChange[]} changes
 * @param {Sides} sides
 */
function releaseItem(release, changes, sides) {
  /** @type {(sign: string, side: ReleaseSide | undefined) => Line[]} */
  const lineOf = (sign, side) =>
    side ? [{ sign, text: `${side.release}: ${side.chart.name} ${side.chart.version ?? ""}${detailsOf(side)}`, place: side }] : [];
  const lines = changes.flatMap(({ from, to }) => [...lineOf("-", from), ...lineOf("+", to)]);
  const steps = () =>
    lines.map(({ sign, text, place = {} }) => {
      const role = element("span", "role", sign === "-" ? "from" : "to");
      return element("li", "", role, placeLink(place, sign === "-" ? sides.from : sides.to), element("pre", "value", text));
    });
  const event = changes[0]?.change === "changed" ? "" : (changes[0]?.change ?? "");
  const details = () => [element("p", "path", release), element("ol", "steps", ...steps())];
  return { ...item("release", `${release} ${event}`.trim(), lines, sides), pointer: release, path: release, details };
}

/**
 * @param {Change} change
 * @param {Sides} sides
 */
function changeItem(change, sides) {
  const { release = "", pointer, key, from, to, lines = [] } = change;
  const details = () => [
    element("p", "path", key),
    element("ol", "steps", ...(from ? drawStep("from", from, sides.from, true) : []), ...(to ? drawStep("to", to, sides.to) : [])),
    ...(change.varies ? [element("p", "hint", "Its random or time-dependent part is a sample.")] : []),
    ...(lines.length > 0 ? [element("pre", "value", lines.join("\n"))] : []),
  ];
  return { ...item("key", key, linesOf(change), sides), pointer: release + pointer, path: `${release} ${key}`, details };
}

/**
 * @param {Change} change
 * @returns {Line[]}
 */
function linesOf({ from, to, lines = [], moved, pointer }) {
  if (moved) return [{ sign: " ", text: `moved to index ${pointer.split("/").at(-1)}`, place: to }];
  /** @type {(sign: string, origin: Origin | undefined) => Line[]} */
  const lineOf = (sign, origin) =>
    origin ? [{ sign, text: lines.length > 0 ? "(text)" : oneLine(origin.value), place: origin }] : [];
  const differing = lines.filter((line) => /^[-+]/.test(line)).map((line) => ({ sign: line.charAt(0), text: `  ${line.slice(1)}` }));
  return [...lineOf("-", from), ...lineOf("+", to), ...differing];
}

/**
 * @param {string} kind
 * @param {string} title
 * @param {Line[]} lines
 * @param {Sides} sides
 * @returns {Pick<Item, "text" | "isNotable" | "draw" | "height">}
 */
function item(kind, title, lines, sides) {
  const more = { sign: " ", text: `… and ${counted(lines.length - MOST_LINES, "line")} more` };
  const shown = lines.length > MOST_LINES ? [...lines.slice(0, MOST_LINES), more] : lines;
  const { legend } = sides.to;
  /** @type {(line: Line, query: string, columns: number) => HTMLElement} */
  const drawLine = ({ sign, text, place }, query, columns) => {
    const value = element("span", "text", ...highlighted(text, query));
    value.style.width = `${textColumns(columns)}ch`;
    const origin = element("span", "origin", element("bdi", "", place ? placeText(place, legend) : ""));
    const line = element("div", { "-": "side old", "+": "side new" }[sign] ?? "side", element("span", "number", sign), value, origin);
    line.style.setProperty("--lines", String(heightOf(text, columns)));
    return tint(line, place?.source === undefined ? undefined : legend.entry(place.source).colour);
  };
  return {
    text: [title, ...lines.map(({ sign, text }) => `${sign} ${text}`)].join("\n"),
    isNotable: true,
    height: (columns) => shown.reduce((sum, { text }) => sum + heightOf(text, columns), 1),
    draw: (query, columns) => {
      const heading = element("div", kind, ...highlighted(title, query));
      return element("div", "change", heading, ...shown.map((line) => drawLine(line, query, columns)));
    },
  };
}

/** @param {{details?: Record<string, string>}} side */
function detailsOf({ details = {} }) {
  return Object.entries(details).map(([name, text]) => `, ${name} ${text}`).join("");
}
