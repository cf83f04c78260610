/** Small controls that change the view. */

import { go } from "../view.js";
import { say } from "../words.js";
import { html } from "./dom.js";

/** @typedef {import("../view.js").View} View */

/** @param {string} word @param {HTMLElement} control */
export const labelled = (word, control) => html("label", {}, html("span", {}, say(word)), control);

/** @param {string} key Of the view, and a word. @param {[string, string][]} options Values and their texts.
 * @param {string} chosen @param {View} more Other changes that come with it. */
export function choice(key, options, chosen, more = {}) {
  const change = (/** @type {Event} */ event) => go({ ...more, [key]: options[event.target.selectedIndex][0] });
  const nodes = options.map(([value, text]) => html("option", { selected: value === chosen }, text));
  return labelled(key, html("select", { id: key, change }, nodes));
}

/** Among words. @param {string} key @param {string[]} values @param {View} view @param {View} [more] */
export const wordChoice = (key, values, view, more) =>
  choice(
    key,
    [...new Set([...values, view[key]])].map((value) => [value, say(value)]),
    view[key],
    more,
  );
