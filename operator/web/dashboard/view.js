/** What the page shows. The URL is its only store, so a view can be shared, reloaded and gone back to. */

import { after, presets } from "./calendar.js";
import { html } from "./dom.js";

/** @typedef {Record<string, string | null>} View The keys of `defaults`, and any `dim:NAME`. A null filter is off;
 * "" is a value. */

/** The report's column for each filter that is a list to choose from. */
export const COLUMNS = {
  cluster: "cluster",
  project: "project",
  namespace: "namespace",
  item: "item",
  card: "label:modelName",
};
/** The columns that only lines have. Their values are too many to list, and are typed. */
export const LINE_COLUMNS = ["workload", "pod", "node", "name"];
const FILTERS = [...Object.keys(COLUMNS), ...LINE_COLUMNS];

/** @param {string} key */
export const isDimension = (key) => /^dim:[A-Za-z][\w-]*$/.test(key);
/** The report's column for a way to group and filter. @param {string} key */
export const columnOf = (key) => COLUMNS[key] ?? key;
/** The keys of the filters that are on. @param {View} view */
export const activeFilters = (view) =>
  [...FILTERS, ...Object.keys(view).filter(isDimension)].filter((key) => view[key] !== null);
/** The changes that turn them off. @param {View} view */
export const noFilters = (view) => Object.fromEntries(activeFilters(view).map((key) => [key, null]));

export const CHOICES = {
  tab: ["statistics", "details"],
  by: FILTERS,
  step: ["day", "month"],
  figures: ["rounded", "exact"],
  lang: ["en", "zh"],
  theme: ["auto", "light", "dark"],
};

/** @returns {View} */
function defaults() {
  const lang = navigator.language.startsWith("zh") ? "zh" : "en";
  const appearance = { figures: "rounded", lang, theme: "auto" };
  const content = { tab: "statistics", by: "namespace", step: "day", measure: "", offset: "0" };
  const filters = Object.fromEntries(FILTERS.map((key) => [key, null]));
  return { ...content, ...presets().thisMonth, ...filters, ...appearance };
}

/** @returns {View} */
export function currentView() {
  const view = defaults();
  for (const [key, value] of new URLSearchParams(location.search)) {
    if (isDimension(key === "by" ? value : key)) view[key] = value;
    else if (Object.hasOwn(view, key) && (CHOICES[key]?.includes(value) ?? true)) view[key] = value;
  }
  return view;
}

/** Always states `from`, so that a link still means the same next month. @param {View} changes */
function address(changes) {
  const [usual, view] = [defaults(), currentView()];
  const keepsPage = Object.keys(changes).every((key) => ["figures", "lang", "theme"].includes(key));
  const entries = Object.entries({ ...view, offset: keepsPage ? view.offset : "0", ...changes });
  const stated = entries.filter(([key, value]) => key === "from" || value !== (usual[key] ?? null));
  return `?${new URLSearchParams(stated)}`;
}

/** Tells the page by the same event as the browser's Back does. @param {View} changes */
export function go(changes) {
  history.pushState(null, "", address(changes));
  dispatchEvent(new PopStateEvent("popstate"));
}

/** @param {View} changes @param {import("./dom.js").Attributes} attributes @param {...(Node | string)} content */
export function link(changes, attributes, ...content) {
  const click = (/** @type {MouseEvent} */ event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(changes);
  };
  return html("a", { href: address(changes), click, ...attributes }, content);
}

/** @param {View} view @returns {import("./api.js").Query} */
export function rangeQuery(view) {
  return Object.entries({ from: view.from, to: after(view.through) }).filter(([, day]) => day);
}

/** @param {View} view @returns {import("./api.js").Query} */
export function filterQuery(view) {
  return activeFilters(view).map((key) => ["where", `${columnOf(key)}=${view[key]}`]);
}
