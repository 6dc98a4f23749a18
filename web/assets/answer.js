// What the service says to the work: values, changes, or why there are none.

/** @import { Note, Problem, Request, Service } from "./api.js" */
/** @import { Form } from "./request/form.js" */
/** @import { Places } from "./result/place.js" */
/** @import { Sheet } from "./result/sheet.js" */
/** @import { Comparison, Work } from "./work/work.js" */
import { problemOf } from "./api.js";
import { Legend } from "./request/legend.js";
import { changesSheet } from "./result/changes.js";
import { emptySheet } from "./result/sheet.js";
import { valuesSheet } from "./result/values.js";
import { viewFile } from "./result/viewer.js";
import { chartLocation, diffRequest, sidesOf } from "./work/sides.js";
import { chartOf, requestOf } from "./work/wire.js";

/**
 * @typedef {object} Answer
 * @property {Sheet} [sheet] Without one, the last stays on show.
 * @property {Problem} [problem]
 * @property {Note[]} errors
 * @property {Note[]} warnings
 * @property {Places} places
 */
/** @typedef {{service: Service, signal: AbortSignal, placesIn: (request: Request) => Places}} Asking */

/**
 * @param {Work} work
 * @param {Form} form
 * @param {Service} service
 * @param {AbortSignal} signal
 * @returns {Promise<Answer>}
 */
export async function answer(work, form, service, signal) {
  const legend = new Legend(form.cards());
  /** @type {Asking["placesIn"]} */
  const placesIn = (request) => ({
    legend,
    open: (source, line) => viewFile(legend.entry(source).title, line, service.source(request, source)),
  });
  let places = placesIn({});
  try {
    const request = requestOf(work, legend.claimAll(form));
    places = placesIn(request);
    const listing = form.project.list(request);
    const { project, compare } = work;
    if (compare?.by === "version" && !request.chart && project.release) {
      await listing;
      const chart = form.project.chosenChart && chartLocation(form.project.chosenChart);
      request.chart = chart && chartOf({ ...chart, version: "" });
    }
    if (compare && (compare.from || compare.to)) return await changes(request, compare, { service, signal, placesIn });
    if (project.kind === "manifests" && project.location && !project.release && (await listing) > 1) {
      return { sheet: emptySheet("Choose a release."), errors: [], warnings: [], places };
    }
    return await values(request, { service, signal, placesIn });
  } catch (error) {
    const problem = problemOf(error);
    return { problem, errors: problem.violations ?? [problem], warnings: problem.warnings ?? [], places };
  }
}

/**
 * Values that break a schema are still shown, since the cause is among them.
 * @param {Request} request
 * @param {Asking} asking
 * @returns {Promise<Answer>}
 */
async function values(request, { service, signal, placesIn }) {
  let problem;
  let explanation;
  try {
    explanation = await service.explain(request, signal);
  } catch (error) {
    problem = problemOf(error);
    if (problem.code !== "schema_violation") throw error;
    explanation = await service.explain({ ...request, schema: undefined, skipSchemaValidation: true }, signal);
  }
  const places = placesIn(request);
  const errors = problem?.violations ?? [];
  return { sheet: valuesSheet(explanation, errors, places), problem, errors, warnings: explanation.warnings, places };
}

/**
 * @param {Request} request
 * @param {Comparison} comparison
 * @param {Asking} asking
 * @returns {Promise<Answer>}
 */
async function changes(request, comparison, { service, signal, placesIn }) {
  const sides = sidesOf(request, comparison);
  const diff = await service.diff(diffRequest(sides), signal);
  const places = { from: placesIn(sides.from), to: placesIn(sides.to) };
  const errors = (diff.errors ?? []).map(({ release, side, error }) => ({
    ...error,
    detail: `${release ?? "A part of the project"} is not compared, since the "${side}" side fails: ${error.detail}`,
  }));
  const problem = errors.length > 0 ? { code: "incomplete", detail: "The comparison is incomplete." } : undefined;
  const uncovered = (diff.uncovered ?? []).map((file) => ({ code: "uncovered", detail: `${file} has changed, and was not compared.` }));
  const warnings = [...uncovered, ...(diff.warnings ?? [])];
  return { sheet: changesSheet(diff, places), problem, errors, warnings, places: places.to };
}
