// The request's fields that the form offers as flags.

/**
 * @typedef {object} FlagKind
 * @property {string} flag As on the command line.
 * @property {string} group
 * @property {"list" | "one" | "map" | "switch"} shape
 * @property {string} hint
 * @property {boolean} [isLocation] Half a URL names another host, so such a flag counts only once it is entered.
 * @property {boolean} [takesObject] Text that starts with a brace is JSON.
 */

const VALUES = "Values";
const PROJECT = "Project";
const MERGING = "Merging and checks";

/** @type {Map<string, FlagKind>} By field. */
export const FLAG_KINDS = new Map([
  ["set", { flag: "--set", group: VALUES, shape: "list", hint: "key=value, or paste a Helm line" }],
  ["setString", { flag: "--set-string", group: VALUES, shape: "list", hint: "key=text" }],
  ["setJson", { flag: "--set-json", group: VALUES, shape: "list", hint: 'key=["a","b"]' }],
  ["setFile", { flag: "--set-file", group: VALUES, shape: "list", hint: "key=path, then Enter", isLocation: true }],
  ["setLiteral", { flag: "--set-literal", group: VALUES, shape: "list", hint: "key=text" }],
  ["stateValuesSet", { flag: "--state-values-set", group: PROJECT, shape: "list", hint: "key=value" }],
  ["stateValuesSetString", { flag: "--state-values-set-string", group: PROJECT, shape: "list", hint: "key=text" }],
  [
    "stateValuesFile",
    { flag: "--state-values-file", group: PROJECT, shape: "list", hint: "a path", isLocation: true, takesObject: true },
  ],
  ["selector", { flag: "--selector", group: PROJECT, shape: "list", hint: "tier=web" }],
  ["namespace", { flag: "--namespace", group: PROJECT, shape: "one", hint: "a name" }],
  ["environment", { flag: "--environment", group: PROJECT, shape: "one", hint: "for templates without a helmfile" }],
  ["env", { flag: "--env", group: PROJECT, shape: "map", hint: "NAME=VALUE, then Enter", isLocation: true }],
  ["repositoryRoot", { flag: "--repository-root", group: PROJECT, shape: "one", hint: "a path", isLocation: true }],
  ["localSources", { flag: "--local-sources", group: PROJECT, shape: "list", hint: "URL=PATH", isLocation: true }],
  ["cluster", { flag: "--cluster", group: PROJECT, shape: "switch", hint: "reads what the manifests lack" }],
  ["lists", { flag: "--lists", group: MERGING, shape: "list", hint: '{"path":"args","merge":"append"}', takesObject: true }],
  ["mergeStrategy", { flag: "--merge-strategy", group: MERGING, shape: "one", hint: "override or fallback" }],
  ["missingFileHandler", { flag: "--missing-file-handler", group: MERGING, shape: "one", hint: "Error, Warn or Info" }],
  ["reuseValues", { flag: "--reuse-values", group: MERGING, shape: "one", hint: "helm://NAMESPACE/NAME", isLocation: true }],
  ["view", { flag: "--view", group: MERGING, shape: "one", hint: "computed, overrides, own or supplied" }],
  ["schema", { flag: "--schema", group: MERGING, shape: "one", hint: "a location", isLocation: true, takesObject: true }],
  ["skipSchemaValidation", { flag: "--skip-schema-validation", group: MERGING, shape: "switch", hint: "" }],
  ["ignoreWarnings", { flag: "--ignore-warning", group: MERGING, shape: "list", hint: "a warning's code" }],
]);

/** @param {{kind: string, text: string}} part */
export function flagText({ kind, text }) {
  return `${FLAG_KINDS.get(kind)?.flag} ${text}`.trim();
}

/**
 * A flag without its text is not yet part of the request.
 * @param {{kind: string, text: string}} part
 */
export function isFilled({ kind, text }) {
  return text !== "" || FLAG_KINDS.get(kind)?.shape === "switch";
}
