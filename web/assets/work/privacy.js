// What of the work may stay in the browser's history, and what may stand in an address. The token is no part of it.

/** @import { ChartPart, Folder, LocationPart, TextPart, Work } from "./work.js" */
import { MASK } from "../api.js";
import { counted } from "../dom.js";
import { looksSecret, maskedFlag, withoutCredentials } from "./credentials.js";
import { isExampleFile } from "./example.js";
import { FLAG_KINDS, flagText } from "./flags.js";
import { asObject, located } from "./wire.js";

/**
 * All but secrets and credentials. The folder is kept apart, so it is only named here.
 * @param {Work} work
 */
export function forStorage(work) {
  return reduced(work, true);
}

/**
 * @param {Work} work
 * @param {boolean} withTexts
 * @returns {Work}
 */
export function forAddress(work, withTexts) {
  const shared = reduced(work, withTexts);
  const { archive, ...chart } = shared.chart;
  // A search can quote the text that is left out.
  const search = work.view.search.trim().toLowerCase();
  const occurrences = (/** @type {Work} */ { sources, flags }) =>
    JSON.stringify([sources, flags]).toLowerCase().split(search).length;
  const quotesLeftOut = search !== "" && occurrences(work) > occurrences(shared);
  const isKey = work.view.pointer.toLowerCase().replaceAll("/", ".").includes(search);
  return {
    ...shared,
    chart: { ...chart, isLeftOut: chart.isLeftOut || archive !== undefined },
    view: { ...work.view, search: quotesLeftOut && !isKey ? "" : work.view.search },
  };
}

/**
 * @param {Folder} folder
 * @returns {Folder}
 */
export function folderForStorage(folder) {
  const { kept = [], secret = [] } = Object.groupBy(Object.entries(folder.files), ([path, content]) =>
    looksSecret(path, typeof content === "string" ? content : "") ? "secret" : "kept",
  );
  return { ...folder, files: Object.fromEntries(kept), unsent: [...folder.unsent, ...secret.map(([path]) => path)] };
}

/**
 * Names what a link or a reload could not carry.
 * @param {Work} work
 */
export function leftOut({ project, folder, chart, sources, flags }) {
  const hasFiles = Object.keys(folder?.files ?? {}).length > 0;
  const unsent = hasFiles && folder?.unsent.length ? folder.unsent : undefined;
  return [
    folder && !hasFiles && `the folder ${folder.name}`,
    unsent && `${counted(unsent.length, "file")} of ${folder?.name} (${unsent[0]}${unsent.length > 1 ? ", …" : ""})`,
    project.isLeftOut && "the project's credentials",
    chart.isLeftOut && (/\.(tgz|tar\.gz)$/.test(chart.location) ? chart.location : "the chart's credentials"),
    ...sources.map((part) => part.isLeftOut && ("text" in part ? `the text of ${part.name}` : "a source's private part")),
    ...flags.map((flag) => flag.text.includes(MASK) && `the secret in ${flagText(flag)}`),
  ].filter((name) => typeof name === "string");
}

/**
 * @param {Work} work
 * @param {boolean} withTexts
 * @returns {Work}
 */
function reduced(work, withTexts) {
  const { compare, folder } = work;
  const plain = (/** @type {string} */ location) => plainLocation(location, withTexts);
  return {
    ...work,
    project: reducedLocation(work.project, withTexts),
    folder: folder && { ...folder, files: {}, remotes: [], unsent: [] },
    chart: reducedChart(work.chart, withTexts),
    sources: work.sources.map((part) => ("text" in part ? reducedText(part, withTexts) : reducedLocation(part, withTexts))),
    flags: work.flags.map(({ kind, text }) => {
      const holdsLocation = FLAG_KINDS.get(kind)?.isLocation && kind !== "env";
      return { kind, text: maskedFlag({ kind, text: holdsLocation ? plain(text) : text }) };
    }),
    compare: compare && { ...compare, from: plain(compare.from), to: plain(compare.to) },
  };
}

/**
 * @param {TextPart} part
 * @param {boolean} withTexts
 * @returns {TextPart}
 */
function reducedText(part, withTexts) {
  const mayGo = withTexts && !part.isSecret && !looksSecret(part.name, part.text);
  return mayGo || part.text === "" || isExampleFile(part) ? part : { ...part, text: "", isLeftOut: true };
}

/**
 * @param {ChartPart} chart
 * @param {boolean} withTexts
 */
function reducedChart(chart, withTexts) {
  const repo = withoutCredentials(chart.repo);
  return reducedLocation({ ...chart, repo, isLeftOut: chart.isLeftOut || repo !== chart.repo }, withTexts);
}

/**
 * @template {LocationPart} T
 * @param {T} part
 * @param {boolean} withTexts
 * @returns {T}
 */
function reducedLocation(part, withTexts) {
  const location = plainLocation(part.location, withTexts);
  return location === part.location ? part : { ...part, location, isLeftOut: true };
}

/**
 * @param {string} location
 * @param {boolean} withTexts A source's JSON object can hold its text.
 */
function plainLocation(location, withTexts) {
  if (!location.startsWith("{")) return withoutCredentials(location);
  let source;
  try {
    source = asObject(located(location));
  } catch {
    return "";
  }
  const isInline = source.content !== undefined || source.values !== undefined;
  if (isInline && (source.secret || !withTexts)) return "";
  const [url, repo] = [source.url, source.repo].map((text) => text && withoutCredentials(String(text)));
  const plain = JSON.stringify({ ...source, url, repo, headers: undefined });
  return plain === JSON.stringify(source) ? location : plain;
}
