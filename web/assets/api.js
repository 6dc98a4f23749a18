/** @typedef {{source?: string, line?: number, column?: number, pointer?: string}} Place */
/** @typedef {Place & {code: string, detail: string}} Note A warning, a violation or an error. */
/** @typedef {Note & {violations?: Note[]}} Problem */
/** @typedef {Place & {source: string, value: unknown}} Origin */
/**
 * @typedef {object} Explanation
 * @property {{text: string, pointer?: string}[]} lines
 * @property {Record<string, Origin[]>} origins
 * @property {{name: string}[]} sources
 * @property {Note[]} warnings
 */

/** A request that has no answer. */
export class Refusal extends Error {
  /** @param {Problem} problem */
  constructor(problem) {
    super(problem.detail);
    this.problem = problem;
  }
}

/**
 * Parses JSON so that `JSON.stringify` writes integers above 2^53 back with every digit.
 * @param {string} text
 */
export function parseExactly(text) {
  return JSON.parse(text, /\d{16}/.test(text) ? keepDigits : undefined);
}

/**
 * @param {string} _key
 * @param {unknown} value
 * @param {{source: string}} [context]
 */
function keepDigits(_key, value, context) {
  if (typeof value !== "number" || Math.abs(value) <= Number.MAX_SAFE_INTEGER) return value;
  if (!context || !("rawJSON" in JSON) || typeof JSON.rawJSON !== "function") {
    throw new Error("this browser rounds integers above 2^53; use a newer one");
  }
  return JSON.rawJSON(context.source);
}

/**
 * A route beside the page, which a proxy may serve below a prefix.
 * @param {string} route
 */
export function urlOf(route) {
  return new URL(route, location.origin + location.pathname).href;
}

/**
 * @param {object} request
 * @param {string} token
 * @param {AbortSignal} signal
 * @returns {Promise<Explanation>}
 */
export async function explain(request, token, signal) {
  if (/[^ -~]/.test(token)) {
    throw new Refusal({ code: "unauthorized", detail: "the token has a character that is not ASCII; paste it again" });
  }
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  const sent = fetch(urlOf("explain?lines=true"), { method: "POST", headers, body: JSON.stringify(request), signal });
  const reply = await sent.catch(() => {
    throw new Error("the service does not answer; check that it runs, and press Refresh");
  });
  const type = reply.headers.get("Content-Type") ?? "";
  if (type.startsWith("application/problem+json")) throw new Refusal(await reply.json());
  if (!reply.ok || !type.startsWith("application/json")) {
    throw new Error(`the reply (HTTP ${reply.status}) is not from valuesd; check the proxy in front of it`);
  }
  return parseExactly(await reply.text());
}
