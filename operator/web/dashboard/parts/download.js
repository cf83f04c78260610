/** Saves a file from the API, whole or not at all. A plain link could not send the token. */

import { UNAUTHORIZED, transfer } from "../data/api.js";
import { activeFilters } from "../view.js";
import { say } from "../words.js";
import { byId, html, replace } from "./dom.js";
import { causeOf } from "./notices.js";

/** @typedef {{path: string, query: import("../data/api.js").Query, stem: string[], extension: string}} File */

/** Short enough that no file system cuts off what follows. */
const FILTER_LETTERS = 50;

/** @type {AbortController | null} */
let underWay = null;

/** @param {string} text */
export const fileWord = (text) => text.slice(0, FILTER_LETTERS).replace(/[^\p{L}\p{N}_]+/gu, "-");

/** Its name says what the cells cannot: that the file is a selection.
 * @param {import("../view.js").View} view @param {import("../data/api.js").Query} query @param {"csv" | "focus"} format
 * @returns {File} */
export function reportFile(view, query, format) {
  const filters = [...activeFilters(view).map((key) => view[key] || "none"), view.search].filter(Boolean).join("_");
  const stem = [format === "csv" ? view.tab : format, view.from, view.through, fileWord(filters)];
  return { path: "report", query: [...query, ["format", format]], stem, extension: "csv" };
}

/** @param {Blob} blob @param {string} download The file's name. */
function save(blob, download) {
  const href = URL.createObjectURL(blob);
  html("a", { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {...import("./dom.js").Child} content */
const tell = (...content) => replace(byId("transfer"), content);
/** @param {string} word @param {() => void} click */
const button = (word, click) => html("button", { id: word, type: "button", click }, say(word));

/** @param {AbortController | null} controller */
function setUnderWay(controller) {
  underWay = controller;
  for (const node of document.querySelectorAll("[data-format]")) node.ariaDisabled = controller && "true";
}

export function cancelDownload() {
  underWay?.abort();
  setUnderWay(null);
  tell();
}

/** @param {File} file */
export async function download(file) {
  if (underWay) return;
  setUnderWay(new AbortController());
  const { signal } = underWay;
  const size = html("span", { "aria-hidden": "true" });
  tell(html("p", {}, say("downloading"), size), button("cancel", cancelDownload));
  try {
    const progress = (/** @type {number} */ bytes) => (size.textContent = ` ${(bytes / 1e6).toFixed(1)} MB`);
    const { body, headers } = await transfer(file.path, file.query, signal, "blob", progress);
    const incomplete = Number(headers.get("X-Incomplete-Hours")) > 0 && "incomplete";
    save(body, `${[...file.stem, incomplete].filter(Boolean).join("_")}.${file.extension}`);
    tell();
  } catch (error) {
    if (signal.aborted) return;
    const cause = error.status === UNAUTHORIZED ? say("signInToDownload") : causeOf(error);
    tell(
      html("p", { class: "failure" }, say("downloadFailed", cause)),
      error.status !== UNAUTHORIZED && button("downloadAgain", () => download(file)),
      button("dismiss", cancelDownload),
    );
  }
  setUnderWay(null);
}
