/** Controls that change the view, and the download button. */

import { csv } from "./api.js";
import { html } from "./dom.js";
import { causeOf } from "./notices.js";
import { activeFilters, go } from "./view.js";
import { say } from "./words.js";

/** @typedef {import("./view.js").View} View */

/** Short enough that no file system cuts off what follows. */
const FILTER_LETTERS = 50;

/** @param {string} word @param {HTMLElement} control */
export const field = (word, control) => html("label", {}, html("span", {}, say(word)), control);

/** @param {string} key Of the view, and a word. @param {[string | null, string][]} options Values and their texts.
 * @param {string | null} chosen @param {(value: string | null) => View} changes */
export function choice(key, options, chosen, changes = (value) => ({ [key]: value })) {
  const change = (/** @type {Event} */ event) => go(changes(options[event.target.selectedIndex][0]));
  const nodes = options.map(([value, text]) => html("option", { selected: value === chosen }, text));
  return field(key, html("select", { id: key, change }, nodes));
}

/** @param {View} view */
export function exactSwitch(view) {
  const checked = view.figures === "exact";
  const change = () => go({ figures: checked ? "rounded" : "exact" });
  return html("label", { class: "switch" },
    html("input", { id: "figures", type: "checkbox", checked, change }), say("exactFigures"));
}

/** @param {Blob} blob @param {string} download The file's name. */
function save(blob, download) {
  const href = URL.createObjectURL(blob);
  html("a", { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Says what the cells cannot: that the file is a selection, or lacks hours.
 * @param {View} view @param {string} format @param {boolean} incomplete */
function fileName(view, format, incomplete) {
  const values = activeFilters(view).map((key) => view[key] || "none");
  const filters = values.join("_").slice(0, FILTER_LETTERS).replace(/[^\p{L}\p{N}_]+/gu, "-");
  const parts = [format === "csv" ? view.tab : format, view.from, view.through, filters, incomplete && "incomplete"];
  return `${parts.filter(Boolean).join("_")}.csv`;
}

/** A plain link could not send the token.
 * @param {View} view @param {import("./api.js").Query} query @param {"csv" | "focus"} format */
export function downloadButton(view, query, format) {
  const id = format === "csv" ? "download" : "downloadFocus";
  const failure = html("span", { class: "failure", role: "alert" });
  const button = html("button", { id, type: "button", click }, say(id));
  async function click() {
    if (button.ariaDisabled) return;
    [button.ariaDisabled, button.textContent, failure.textContent] = ["true", say("downloading"), ""];
    try {
      const { blob, incomplete } = await csv(query, format);
      save(blob, fileName(view, format, incomplete));
    } catch (error) {
      failure.textContent = say("downloadFailed", causeOf(error));
    }
    [button.ariaDisabled, button.textContent] = [null, say(id)];
  }
  return html("span", {}, failure, button);
}
