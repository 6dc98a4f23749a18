// All that the user has entered, as plain data. The form edits it; the address and the browser's history keep it.

/** @typedef {string | {base64: string}} Content */
/**
 * @typedef {object} Folder A dropped folder.
 * @property {string} id
 * @property {string} name
 * @property {Record<string, Content>} files By path from its top. There are none if it was left out.
 * @property {string[]} remotes The repositories that it is a clone of.
 * @property {string[]} unsent Files that the page had to leave out.
 */
/**
 * `isLeftOut` marks a part that a link or a reload could not carry whole.
 * @typedef {{name: string, format: string, text: string, isSecret?: boolean, isCopy?: boolean, isLeftOut?: boolean}} TextPart
 * @typedef {{location: string, isLeftOut?: boolean}} LocationPart
 * @typedef {LocationPart & {repo: string, version: string, archive?: string}} ChartPart
 * @typedef {LocationPart & {kind: string, environment: string, release: string, withChart: boolean}} ProjectPart
 * @typedef {{kind: string, text: string}} FlagPart
 */
/** @typedef {{by: string, from: string, to: string}} Comparison */
/** @typedef {{search: string, isNarrowed: boolean, pointer: string}} View */
/**
 * @typedef {object} Work
 * @property {ProjectPart} project
 * @property {Folder} [folder]
 * @property {ChartPart} chart
 * @property {(TextPart | LocationPart)[]} sources
 * @property {FlagPart[]} flags
 * @property {string} dialect
 * @property {Comparison} [compare]
 * @property {View} view
 */

/** @returns {Work} */
export function emptyWork() {
  return {
    project: { kind: "helmfile", location: "", environment: "", release: "", withChart: false },
    chart: { location: "", repo: "", version: "" },
    sources: [],
    flags: [],
    dialect: "helm4",
    view: { search: "", isNarrowed: false, pointer: "" },
  };
}

/**
 * The format that a file's name or location suggests.
 * @param {string} name
 */
export function formatOf(name) {
  return /(\.env|(^|\/)\.env\.[\w-]+)(\.gotmpl)?(\?.*)?$/i.test(name) && !/\.(ya?ml|json)$/i.test(name) ? "env" : "yaml";
}

/**
 * @param {string} name
 * @param {string} text
 * @returns {TextPart}
 */
export function textPart(name, text) {
  return { name, text, format: formatOf(name) };
}
