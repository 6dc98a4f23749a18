import { urlOf } from "./api.js";
import { find } from "./dom.js";

/**
 * Shows the request as a command for a POSIX shell, and copies it.
 * @param {object} request
 * @param {boolean} needsToken
 */
export async function offerCurl(request, needsToken) {
  const [text, status] = [find("#curl", HTMLTextAreaElement), find("#curl-status", HTMLElement)];
  text.value = command(request, needsToken);
  status.textContent = "";
  find("#curl-dialog", HTMLDialogElement).showModal();
  try {
    await navigator.clipboard.writeText(text.value);
    status.textContent = "copied";
  } catch {
    // A page that is served over plain HTTP has no clipboard.
    text.focus();
    text.select();
    status.textContent = "press Ctrl+C or ⌘C to copy it";
  }
}

/**
 * The body is a quoted here-document: the shell expands nothing in it, and no limit on arguments applies.
 * No line of JSON can be the bare word that ends it.
 * @param {object} request
 * @param {boolean} needsToken
 */
function command(request, needsToken) {
  const words = [
    `curl --fail-with-body --globoff '${urlOf("merge?output=yaml").replaceAll("'", "'\\''")}'`,
    ...(needsToken ? ['-H "Authorization: Bearer $VALUESD_TOKEN"'] : []),
    "-H 'Content-Type: application/json' --data-binary @- <<'JSON'",
  ];
  // JSON leaves these control characters as they are, and a terminal would act on them.
  const body = JSON.stringify(request, null, 2).replace(/[\x7f-\x9f]/g, (c) => `\\u00${c.charCodeAt(0).toString(16)}`);
  return `${words.join(" \\\n  ")}\n${body}\nJSON\n`;
}
