// Text that leaves the page.

import { element } from "./dom.js";

/**
 * @param {string} text
 * @returns {Promise<boolean>} Whether the browser allowed it.
 */
export async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // A page that is served over plain HTTP has only the older way.
    /** @param {ClipboardEvent} event */
    const fill = (event) => {
      event.stopPropagation();
      fillClipboard(event, text);
    };
    document.addEventListener("copy", fill, { capture: true });
    const isCopied = document.execCommand("copy");
    document.removeEventListener("copy", fill, { capture: true });
    return isCopied;
  }
}

/**
 * @param {ClipboardEvent} event
 * @param {string} text
 */
export function fillClipboard(event, text) {
  event.preventDefault();
  event.clipboardData?.setData("text/plain", text);
}

/**
 * @param {string} name
 * @param {string} text
 */
export function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(element("a", ""), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
