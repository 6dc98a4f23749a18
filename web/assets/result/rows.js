// An explanation as rows, and the rows that a filter leaves.

/** @import { Explanation, Note, Origin } from "../api.js" */

/**
 * @typedef {object} Row
 * @property {string} text
 * @property {"node" | "block" | "removed"} kind A `block` row is part of the text of the node above it.
 * @property {number} [number] Its line in the merged YAML.
 * @property {string} pointer
 * @property {string} path The pointer in `set` syntax, more or less.
 * @property {Row} [parent]
 * @property {Origin[]} history Empty for a map or a list that has entries.
 * @property {Note[]} warnings
 */

export class Rows {
  /** @type {Row[]} */
  all = [];
  /** @type {Map<string, Row>} The row on which each node starts. */
  #starts = new Map();

  /** @param {Explanation} explanation */
  constructor({ lines, origins, warnings }) {
    /** @type {Row | undefined} */
    let node;
    for (const [index, { text, pointer: own }] of lines.entries()) {
      // A very long key has a line of its own, before one that starts with a colon.
      const next = lines[index + 1];
      const pointer = own ?? (next && /^ *:/.test(next.text) ? next.pointer : undefined);
      if (pointer === undefined && node) {
        this.all.push({ ...node, text, kind: "block", number: index + 1, parent: node, warnings: [] });
      } else {
        node = this.#addNode(text, pointer ?? "", origins[pointer ?? ""] ?? []);
        node.number = index + 1;
      }
    }
    for (const [pointer, history] of Object.entries(origins)) {
      if (this.#starts.has(pointer)) continue;
      const path = pathOf(pointer);
      /** @type {Row} */
      const row = { text: `# ${path} was removed`, kind: "removed", pointer, path, history, warnings: [] };
      this.all.push(row);
      this.#starts.set(pointer, row);
    }
    for (const warning of warnings) this.nearest(warning.pointer ?? "")?.warnings.push(warning);
  }

  /**
   * The row of a node, or else of the closest one above it.
   * @param {string} pointer
   */
  nearest(pointer) {
    let above = pointer;
    while (above && !this.#starts.has(above)) above = parentOf(above);
    return this.#starts.get(above);
  }

  /**
   * The rows that match, and those with the parents that say where they are.
   * @param {string} query In lower case.
   * @param {boolean} onlyOverridden
   */
  filter(query, onlyOverridden) {
    const matches = new Set(
      this.all.filter(({ text, path, history, kind }) => {
        if (onlyOverridden && history.length < 2 && kind !== "removed") return false;
        return text.toLowerCase().includes(query) || path.toLowerCase().includes(query);
      }),
    );
    const shown = new Set(matches);
    for (const match of matches) {
      for (let row = match.parent; row && !shown.has(row); row = row.parent) shown.add(row);
    }
    return { matches, shown: this.all.filter((row) => shown.has(row)) };
  }

  /**
   * @param {string} text
   * @param {string} pointer
   * @param {Origin[]} history
   */
  #addNode(text, pointer, history) {
    /** @type {Row} */
    const row = { text, kind: "node", pointer, path: pathOf(pointer), history, warnings: [] };
    row.parent = this.nearest(pointer);
    // A list item starts on the line of its first key.
    for (let own = pointer; own && !this.#starts.has(own); own = parentOf(own)) this.#starts.set(own, row);
    this.all.push(row);
    return row;
  }
}

/** @param {string} pointer */
function parentOf(pointer) {
  return pointer.slice(0, Math.max(0, pointer.lastIndexOf("/")));
}

/** @param {string} pointer */
export function pathOf(pointer) {
  const dotted = pointer.replace(/\/(\d+)(?=\/|$)/g, "[$1]").replaceAll("/", ".").replace(/^\./, "");
  return dotted.replaceAll("~1", "/").replaceAll("~0", "~");
}
