/** What the page shows. The URL is its only store, so a view can be shared, reloaded and gone back to. */

import { after, daysOfMonth, isMonth, thisMonth } from "./data/calendar.js";

/** @typedef {Record<string, string | null>} View The keys of `defaults`, and any `dim:NAME`. A null filter is off;
 * "" is a value. */
/** @typedef {import("./data/api.js").Query} Query */

/** The filters whose values the API lists. */
export const LISTED = ["cluster", "project", "namespace", "item", "card", "model", "method"];
/** The columns that only lines have. Their values are too many to list, and summing by them reads every line. */
export const LINE_COLUMNS = ["workload", "pod", "node", "device", "name"];
export const GROUPS = [...LISTED, ...LINE_COLUMNS];
/** Only a link sets the price. */
export const FILTERS = [...GROUPS, "price"];
export const TABS = ["overview", "statistics", "details", "idle", "invoices", "budgets"];

const APPEARANCE = ["figures", "lang", "theme"];
const CHOICES = {
  tab: TABS,
  by: GROUPS,
  step: ["day", "month"],
  figures: ["rounded", "exact"],
  lang: ["en", "zh"],
  theme: ["auto", "light", "dark"],
};

/** Does it show a range of days, with filters? @param {string} tab */
export const isRanged = (tab) => ["statistics", "details", "idle"].includes(tab);
/** @param {string} tab */
export const isMonthly = (tab) => ["overview", "invoices"].includes(tab);
/** @param {string} key */
export const isDimension = (key) => /^dim:[A-Za-z][\w-]*$/.test(key);
/** The report's column for a way to group and filter. @param {string} key */
export const columnOf = (key) => (key === "card" ? "label:modelName" : key);
/** The keys of the filters that are on. @param {View} view */
export const activeFilters = (view) =>
  [...FILTERS, ...Object.keys(view).filter(isDimension)].filter((key) => view[key] !== null);
/** The changes that turn them off. @param {View} view */
export const noFilters = (view) => ({
  ...Object.fromEntries(activeFilters(view).map((key) => [key, null])),
  search: "",
});
/** @param {View} view */
export const languageOf = (view) => view.lang ?? (navigator.language.startsWith("zh") ? "zh" : "en");

/** @returns {View} */
function defaults() {
  return {
    tab: "overview",
    by: "namespace",
    step: "day",
    measure: "",
    from: "",
    through: "",
    month: thisMonth(),
    ...Object.fromEntries(FILTERS.map((key) => [key, null])),
    search: "",
    payer: null,
    budget: "",
    sort: "",
    offset: "0",
    figures: "rounded",
    lang: null,
    theme: "auto",
  };
}

/** @param {string} key @param {string} value */
function isAllowed(key, value) {
  if (key === "month") return isMonth(value);
  if (key === "offset") return /^\d{1,15}$/.test(value);
  return CHOICES[key]?.includes(value) ?? true;
}

/** It has both a month and a range of days, so that either kind of tab can follow it. @returns {View} */
export function currentView() {
  const view = defaults();
  const stated = new URLSearchParams(location.search);
  // Links of the first release name no tab for Statistics.
  if ([...stated.keys()].some((key) => ![...APPEARANCE, "month"].includes(key))) view.tab = "statistics";
  for (const [key, value] of stated) {
    if (isDimension(key === "by" ? value : key) || (Object.hasOwn(view, key) && isAllowed(key, value)))
      view[key] = value;
  }
  if (!isRanged(view.tab)) return { ...view, ...daysOfMonth(view.month) };
  if (!stated.has("from")) view.from = daysOfMonth(view.month).from;
  if (!stated.has("from") && !stated.has("through")) view.through = daysOfMonth(view.month).through;
  const month = view.from.slice(0, 7);
  return isMonth(month) && view.through.startsWith(month) ? { ...view, month } : view;
}

/** What another tab takes over. @param {View} view @param {string} tab @returns {View} */
function carried(view, tab) {
  if (tab === view.tab) return view;
  if (isRanged(tab) && isRanged(view.tab)) return { ...view, sort: "" };
  const kept = [...APPEARANCE, "from", "through", "month", "measure"].map((key) => [key, view[key]]);
  return { ...defaults(), ...Object.fromEntries(kept) };
}

/** Always states the period, so that a link still means the same next month. @param {View} changes */
export function address(changes) {
  const [usual, view] = [defaults(), currentView()];
  const next = { ...carried(view, changes.tab ?? view.tab), offset: "0", ...changes };
  const always = { tab: true, from: isRanged(next.tab), through: isRanged(next.tab), month: isMonthly(next.tab) };
  const stated = Object.entries(next).filter(([key, value]) => always[key] ?? value !== (usual[key] ?? null));
  return `?${new URLSearchParams(stated)}`;
}

/** Tells the page by the same event as the browser's Back does. @param {string} query */
export function visit(query) {
  if (query !== location.search) history.pushState(null, "", query);
  dispatchEvent(new PopStateEvent("popstate"));
}

/** @param {View} changes */
export const go = (changes) => visit(address(changes));

/** Changes the language, theme or figures, and nothing else. @param {string} key @param {string} value */
export function restyle(key, value) {
  const stated = new URLSearchParams(location.search);
  stated.set(key, value);
  visit(`?${stated}`);
}

/** Leaves nothing in the address of what was looked at. */
export function forgetView() {
  const kept = [...new URLSearchParams(location.search)].filter(([key]) => ["lang", "theme"].includes(key));
  history.replaceState(null, "", kept.length ? `?${new URLSearchParams(kept)}` : location.pathname);
}

/** @param {string} key @param {string} value @returns {[string, string]} */
export const where = (key, value) => ["where", `${columnOf(key)}=${value}`];

/** @param {View} view @returns {Query} */
export const rangeQuery = (view) =>
  Object.entries({ from: view.from, to: after(view.through) }).filter(([, day]) => day);

/** The charges that the view selects. @param {View} view @returns {Query} */
export function selectionOf(view) {
  const search = view.search ? [["search", view.search]] : [];
  return [...rangeQuery(view), ...activeFilters(view).map((key) => where(key, view[key])), ...search];
}
