// Files and text that arrive by picking, dropping or pasting.

import { find, onClick } from "../dom.js";

/** @typedef {{addText(name: string, text: string): void, addChart(name: string, base64: string): void}} Receiver */

/** @param {Receiver} receiver */
export function acceptFiles(receiver) {
  const picker = find("#files", HTMLInputElement);
  onClick("#add-files", () => picker.click());
  picker.addEventListener("change", () => {
    addFiles([...(picker.files ?? [])], receiver);
    picker.value = "";
  });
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
    addFiles([...event.dataTransfer.files], receiver);
  });
  document.addEventListener("paste", (event) => {
    const { target, clipboardData } = event;
    if (!clipboardData || (target instanceof Element && target.matches("input, textarea"))) return;
    event.preventDefault();
    const text = clipboardData.getData("text/plain");
    if (clipboardData.files.length > 0) addFiles([...clipboardData.files], receiver);
    else if (text) receiver.addText("pasted.yaml", text);
  });
}

/**
 * @param {File[]} files
 * @param {Receiver} receiver
 */
async function addFiles(files, receiver) {
  const faults = [];
  for (const file of files) {
    const fault = await addFile(file, receiver).catch(() => "it cannot be read; if it is a folder, add its files");
    if (fault) faults.push(`${file.name} was not added: ${fault}`);
  }
  find("#file-fault", HTMLElement).textContent = faults.join("\n");
}

/**
 * @param {File} file
 * @param {Receiver} receiver
 * @returns {Promise<string | void>} Why the file was refused.
 */
async function addFile(file, receiver) {
  if (/\.(tgz|tar\.gz)$/.test(file.name)) {
    const url = await read(file, "readAsDataURL");
    return receiver.addChart(file.name, url.slice(url.indexOf(",") + 1));
  }
  const text = await read(file, "readAsText");
  // The reader honours byte-order marks, and puts U+FFFD in place of bytes that it cannot decode.
  if (text.includes("\ufffd")) return "it is not UTF-8 or UTF-16 text; convert it";
  return receiver.addText(file.name, text);
}

/**
 * @param {File} file
 * @param {"readAsText" | "readAsDataURL"} method
 * @returns {Promise<string>}
 */
function read(file, method) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.addEventListener("load", () => resolve(String(reader.result)));
    reader.addEventListener("error", () => reject(reader.error));
    reader[method](file);
  });
}
