/** @import { Comparison } from "../work/work.js" */
/** @import { ProjectCard } from "./project.js" */
import { find } from "../dom.js";

/** The ids of the lists that suggest values. */
const SUGGESTIONS = new Map([["environment", "environments"], ["dialect", "dialects"]]);

/** What differs between the two sides. They share the rest of the request. */
export class CompareCard {
  /** @type {Comparison | undefined} */
  part;
  #by = find("#compare-by", HTMLSelectElement);
  #from = find("#compare-from", HTMLInputElement);
  #to = find("#compare-to", HTMLInputElement);

  /**
   * @param {ProjectCard} project
   * @param {() => void} changed
   * @param {() => void} step
   */
  constructor(project, changed, step) {
    this.#by.addEventListener("change", () => {
      const by = this.#by.value;
      step();
      this.load(by ? { by, ...firstSides(by, project) } : undefined);
      changed();
    });
    for (const field of [this.#from, this.#to]) {
      field.addEventListener("change", () => {
        this.part = { by: this.#by.value, from: this.#from.value.trim(), to: this.#to.value.trim() };
        changed();
      });
    }
  }

  /** @param {Comparison | undefined} part */
  load(part) {
    this.part = part;
    this.#by.value = part?.by ?? "";
    this.#from.value = part?.from ?? "";
    this.#to.value = part?.to ?? "";
    for (const field of [this.#from, this.#to]) {
      field.hidden = !part;
      field.setAttribute("list", SUGGESTIONS.get(this.#by.value) ?? "");
    }
  }
}

/**
 * Both sides start as the request is, and the user changes one.
 * @param {string} by
 * @param {ProjectCard} project
 */
function firstSides(by, project) {
  if (by === "dialect") return { from: "helm3", to: "helm4" };
  const { environment, location } = project.part;
  const now = { environment: environment || "default", project: location, version: project.chosenChart?.version }[by];
  return { from: now ?? "", to: now ?? "" };
}
