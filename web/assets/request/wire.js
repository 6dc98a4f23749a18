// The form as a request's JSON.

/** @import { LocationCard } from "./cards.js" */
/** @import { Form } from "./form.js" */
/** @import { Legend } from "./legend.js" */
import { parseExactly, Refusal } from "../api.js";
import { TextCard } from "./cards.js";

/** @typedef {{name?: string, path?: string, url?: string, content?: unknown, format?: string}} Source */

/**
 * The request as a person would write it.
 * @param {Form} form
 */
export function plainRequest(form) {
  const flags = flagsByKind(form).map(([kind, cards]) => [kind, cards.map((card) => card.text)]);
  return {
    dialect: form.dialect.value,
    chart: form.chart.upload ?? (form.chart.location ? located(form.chart.location) : undefined),
    sources: filledSources(form).map(sourceOf),
    ...Object.fromEntries(flags),
  };
}

/**
 * The same request, with a name on each source that no other has. The names are entered in the legend.
 * @param {Form} form
 * @param {Legend} legend
 */
export function labelledRequest(form, legend) {
  const request = plainRequest(form);
  if (request.chart) legend.claimChart(form.chart, nameOf(asObject(request.chart)));
  for (const [kind, cards] of flagsByKind(form)) cards.forEach((card, i) => legend.claim(card, `${kind}[${i}]`));
  const sources = filledSources(form).map((card) => {
    const source = asObject(sourceOf(card));
    return { ...source, name: legend.claim(card, nameOf(source)) };
  });
  return { ...request, sources };
}

/** @param {Form} form */
function flagsByKind(form) {
  const filled = form.flags.cards.filter((card) => card.text !== "");
  return [...Map.groupBy(filled, (card) => card.kind.value)];
}

/** @param {Form} form */
function filledSources(form) {
  return form.sources.cards.filter((card) => card instanceof TextCard || card.location !== "");
}

/**
 * @param {TextCard | LocationCard} card
 * @returns {Source | string}
 */
function sourceOf(card) {
  if (!(card instanceof TextCard)) return located(card.location);
  const format = card.format.value === "yaml" ? undefined : card.format.value;
  return { name: card.input.value.trim() || undefined, format, content: card.editor.area.value };
}

/**
 * As on the command line, text that starts with a brace is a source's JSON object.
 * @param {string} text
 * @returns {Source | string}
 */
function located(text) {
  try {
    return text.startsWith("{") ? parseExactly(text) : text;
  } catch (error) {
    throw new Refusal({ code: "invalid_request", detail: `a location that starts with { must be JSON: ${error}` });
  }
}

/**
 * @param {Source | string} source
 * @returns {Source}
 */
function asObject(source) {
  if (typeof source !== "string") return source;
  return /^[a-z\d+]+:(\/\/|:)/i.test(source) ? { url: source } : { path: source };
}

/**
 * Of a URL it takes the last segment, which is short and holds no credential.
 * @param {Source} source
 */
function nameOf({ name, path, url }) {
  const segment = String(url ?? "").replace(/\/*([?#].*)?$/, "").split(/[/@]/).at(-1);
  return String(name || path || segment || "unnamed");
}
