// Files, folders and text that arrive by picking, dropping or pasting.

/** @import { Service } from "../api.js" */
/** @import { Listed } from "./folder.js" */
/** @import { Form } from "./form.js" */
import { problemOf } from "../api.js";
import { find, isInField, onClick } from "../dom.js";
import { emptyWork, textPart } from "../work/work.js";
import { filesBelow, projectIn, readFolder } from "./folder.js";
import { addHelmLine, isHelmLine } from "./helm-line.js";
import { base64Of, textOf } from "./reading.js";

/** @typedef {[name: string, add: () => Promise<void>]} Arrival */

/**
 * @param {Form} form
 * @param {Service} service
 */
export function acceptInput(form, service) {
  acceptPicks(form);
  acceptDrops(form);
  document.addEventListener("paste", (event) => {
    const text = event.clipboardData?.getData("text/plain") ?? "";
    const files = [...(event.clipboardData?.files ?? [])];
    const flag = form.flags.cards.find((card) => card.input === event.target);
    if (isInField(event) && !(flag && isHelmLine(text))) return;
    event.preventDefault();
    if (files.length > 0) addAll(files.map((file) => fileArrival(file, form)));
    else if (isHelmLine(text)) addHelmLine(text, form, service, flag?.part.text === "" ? flag : undefined);
    // The focus stays out of its text, so that the next paste is a file of its own.
    else if (text) form.addSource(textPart("pasted.yaml", text)).element.focus();
  });
  find("#flags", HTMLElement).addEventListener("change", ({ target }) => {
    const flag = form.flags.cards.find((card) => card.input === target);
    if (flag && isHelmLine(flag.part.text)) addHelmLine(flag.part.text, form, service, flag);
  });
}

/** @param {Form} form */
function acceptPicks(form) {
  const files = find("#files", HTMLInputElement);
  const folder = find("#folder", HTMLInputElement);
  onClick("#add-files", () => files.click());
  onClick("#pick-folder", () => folder.click());
  for (const picker of [files, form.chart.picker]) {
    picker.addEventListener("change", () => addAll(take(picker).map((file) => fileArrival(file, form))));
  }
  folder.addEventListener("change", () => {
    const picked = take(folder);
    const [name = ""] = picked[0]?.webkitRelativePath.split("/") ?? [];
    /** @type {Listed[]} */
    const listed = picked.map((file) => [file.webkitRelativePath.slice(name.length + 1), file]);
    if (name) addAll([[name, () => addFolder(name, listed, form)]]);
  });
}

/** @param {HTMLInputElement} picker */
function take(picker) {
  const picked = [...(picker.files ?? [])];
  picker.value = "";
  return picked;
}

/** @param {Form} form */
function acceptDrops(form) {
  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.add("dropping");
  });
  document.addEventListener("dragleave", () => document.body.classList.remove("dropping"));
  document.addEventListener("drop", (event) => {
    document.body.classList.remove("dropping");
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    /** @type {(item: DataTransferItem) => Arrival[]} */
    const arrivalOf = (item) => {
      const entry = item.webkitGetAsEntry();
      if (entry?.isDirectory) return [[entry.name, async () => addFolder(entry.name, await filesBelow(entry), form)]];
      const file = item.getAsFile();
      return file ? [fileArrival(file, form)] : [];
    };
    addAll([...event.dataTransfer.items].flatMap(arrivalOf));
  });
}

/** @param {Arrival[]} arrivals */
async function addAll(arrivals) {
  /** @type {string[]} */
  const faults = [];
  for (const [name, add] of arrivals) {
    await add().catch((error) => faults.push(`${name} was not added: ${problemOf(error).detail}`));
  }
  const note = find("#file-fault", HTMLElement);
  note.textContent = faults.join("\n");
  if (faults.length > 0) note.scrollIntoView({ block: "nearest" });
}

/**
 * @param {File} file
 * @param {Form} form
 * @returns {Arrival}
 */
function fileArrival(file, form) {
  const add = async () => {
    if (/\.(tgz|tar\.gz)$/.test(file.name)) {
      form.chart.enter({ location: file.name, repo: "", version: "", archive: await base64Of(file) });
      return;
    }
    const text = await textOf(file);
    if (text === undefined) throw new Error("it is not UTF-8 or UTF-16 text; convert it");
    form.addSource({ ...textPart(file.name, text), isCopy: true });
  };
  return [file.name, add];
}

/**
 * @param {string} name
 * @param {Listed[]} listed
 * @param {Form} form
 */
async function addFolder(name, listed, form) {
  const folder = await readFolder(name, listed);
  const isChart = "Chart.yaml" in folder.files;
  const isAgain = form.project.folder?.name === name;
  form.step();
  form.leaveExample();
  if (isChart) form.chart.enter({ location: ".", repo: "", version: "" });
  const found = isChart ? emptyWork().project : projectIn(folder);
  form.project.load(isAgain ? form.project.part : found, folder);
}
