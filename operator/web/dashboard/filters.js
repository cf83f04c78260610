/** The bar of filters that both tabs share. */

import { presets } from "./calendar.js";
import { choice, field } from "./controls.js";
import { html } from "./dom.js";
import { COLUMNS, LINE_COLUMNS, activeFilters, columnOf, go, isDimension, link, noFilters } from "./view.js";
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
  const values = new Set(facets.map((row) => row[columnOf(key)]).filter((value) => value !== undefined));
  const chosen = view[key] ?? null;
  if (chosen !== null) values.add(chosen);
  const options = [...values].sort().map((value) => [value, value || say("none")]);
  return choice(key, [[null, say("all")], ...options], chosen);
}

/** The change waits until the focus has moved on, so that the redrawn bar can keep it there.
 * @param {View} view @param {string} key */
function nameField(view, key) {
  const change = () => setTimeout(go, 0, { [key]: input.value.trim() || null });
  const placeholder = view[key] === "" ? say("none") : say(key === "workload" ? "kindAndName" : "exactName");
  const input = html("input", { id: key, type: "search", value: view[key] ?? "", placeholder, change });
  return field(key, input);
}

/** @param {View} view @param {Partial<import("./load.js").Answers>} answers */
export function filterBar(view, { facets = [], dimensions = [] }) {
  const lists = new Set([...Object.keys(COLUMNS), ...dimensions, ...activeFilters(view).filter(isDimension)]);
  return [
    periodChoice(view),
    dayField(view, "from"),
    dayField(view, "through"),
    ...[...lists].map((key) => valueChoice(view, key, facets)),
    ...LINE_COLUMNS.map((key) => nameField(view, key)),
    activeFilters(view).length > 0 && link(noFilters(view), { id: "clear" }, say("clear")),
  ];
}
