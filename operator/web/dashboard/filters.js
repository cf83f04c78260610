/** The bar of filters that both tabs share. */

import { presets } from "./calendar.js";
import { choice, field } from "./controls.js";
import { html } from "./dom.js";
import { COLUMNS, NO_FILTERS, filterQuery, go, link } from "./view.js";
import { say } from "./words.js";

/** @typedef {import("./view.js").View} View */
/** @typedef {import("./api.js").Row} Row */

/** @param {View} view */
function periodChoice(view) {
  const ranges = presets();
  const keys = Object.keys(ranges);
  const chosen = keys.find((key) => ranges[key].from === view.from && ranges[key].through === view.through);
  const options = (chosen ? keys : [...keys, "custom"]).map((key) => [key, say(key)]);
  return choice("period", options, chosen ?? "custom", (key) => ranges[key] ?? {});
}

/** A date input reports a change at each digit. So a typed date waits for Enter, or for the focus to leave.
 * @param {View} view @param {string} key */
function dayField(view, key) {
  let typing = false;
  let applied = view[key];
  const apply = () => {
    if (!input.isConnected || input.value === applied || !input.validity.valid) return;
    applied = input.value;
    go({ [key]: applied });
  };
  const input = html("input", {
    id: key, type: "date", value: view[key], min: "2000-01-01", max: "2999-12-31",
    keydown: (event) => (event.key === "Enter" ? apply() : (typing = true)),
    pointerdown: () => (typing = false),
    change: () => typing || apply(),
    blur: () => setTimeout(apply),
  });
  return field(key, input);
}

/** @param {View} view @param {string} key @param {Row[]} facets */
function valueChoice(view, key, facets) {
  const values = new Set(facets.map((row) => row[COLUMNS[key]]));
  if (view[key] !== null) values.add(view[key]);
  const options = [...values].sort().map((value) => [value, value || say("none")]);
  return choice(key, [[null, say("all")], ...options], view[key]);
}

/** The change waits until the focus has moved on, so that the redrawn bar can keep it there. @param {View} view */
function nameField(view) {
  const change = () => setTimeout(go, 0, { name: input.value.trim() || null });
  const input = html("input", {
    id: "name", type: "search", value: view.name ?? "", placeholder: say("exactName"), change,
  });
  return field("name", input);
}

/** @param {View} view @param {Row[]} facets The combinations of `COLUMNS` that were billed in the period. */
export function filterBar(view, facets) {
  return [
    periodChoice(view),
    dayField(view, "from"),
    dayField(view, "through"),
    ...Object.keys(COLUMNS).map((key) => valueChoice(view, key, facets)),
    nameField(view),
    filterQuery(view).length > 0 && link(NO_FILTERS, { id: "clear" }, say("clear")),
  ];
}
