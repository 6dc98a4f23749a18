// Asks the service whenever the request changes, and shows its newest answer.

import { explain, Refusal } from "./api.js";
import { offerCurl } from "./curl.js";
import { find, onClick } from "./dom.js";
import { Form } from "./request/form.js";
import { Legend } from "./request/legend.js";
import { labelledRequest, plainRequest } from "./request/wire.js";
import { Result } from "./result/result.js";

const TYPING_PAUSE_MS = 200;

const token = find("#token", HTMLInputElement);
const result = new Result();
const form = new Form(() => askAfter(TYPING_PAUSE_MS));
let asking = new AbortController();
let timer = 0;
let wasUnauthorized = false;

/** @param {number} delay */
function askAfter(delay) {
  asking.abort();
  asking = new AbortController();
  clearTimeout(timer);
  result.showBusy();
  timer = setTimeout(ask, delay, asking.signal);
}

/** @param {AbortSignal} signal */
async function ask(signal) {
  const legend = new Legend(form.cards());
  try {
    const explanation = await explain(labelledRequest(form, legend), token.value.trim(), signal);
    if (signal.aborted) return;
    // In this order, and not in that of drawing, the matches of a glob get their colours.
    for (const { name } of explanation.sources) legend.entry(name);
    legend.annotate(explanation.warnings, "warning");
    result.show(explanation, legend);
  } catch (error) {
    if (!signal.aborted) fail(error, legend);
  }
}

/**
 * @param {unknown} error
 * @param {Legend} legend
 */
function fail(error, legend) {
  const detail = error instanceof Error ? error.message : String(error);
  const problem = error instanceof Refusal ? error.problem : { code: "no_answer", detail };
  wasUnauthorized ||= problem.code === "unauthorized";
  legend.annotate(problem.violations ?? [problem], "error");
  result.showProblem(problem, legend);
}

token.addEventListener("change", () => askAfter(0));
onClick("#refresh", () => askAfter(0));
onClick("#copy-curl", () => {
  try {
    offerCurl(plainRequest(form), wasUnauthorized || token.value !== "");
  } catch (error) {
    fail(error, new Legend(form.cards()));
  }
});

form.showExample();
askAfter(0);
