/** The bar above the results: the period, the search, and a filter for every column. */

import { catalog } from "../data/catalog.js";
import {
  LINE_COLUMNS,
  LISTED,
  activeFilters,
  columnOf,
  currentView,
  isDimension,
  isMonthly,
  isRanged,
  noFilters,
} from "../view.js";
import { say } from "../words.js";
import { byId, html, link, replace } from "./dom.js";
import { dayField, listField, monthField, periodField, textField } from "./fields.js";
import { valueText } from "./figures.js";

/** @typedef {import("../view.js").View} View */
/** @typedef {import("./fields.js").Field} Field */

/** Those that have charges in the period, by column. Without them, values are typed.
 * @type {Record<string, string[]> | null} */
let values = null;
/** @type {{kind: string, fields: Field[]}} */
let bar = { kind: "", fields: [] };
let unfolded = false;

/** Those of the models, and any that only past hours or the view have. @param {View} view */
export function dimensionsOf(view) {
  const present = catalog.models.flatMap((model) => model.dimensions.map((name) => `dim:${name}`));
  return [
    ...new Set([...present, ...[...Object.keys(values ?? {}), ...activeFilters(view)].filter(isDimension)]),
  ].sort();
}

/** A search is for pods, unless a finer grouping is already shown. @param {string} search */
function searchChanges(search) {
  const { tab, by } = currentView();
  const regroups = search && (tab === "overview" || (tab === "statistics" && !LINE_COLUMNS.includes(by)));
  return regroups
    ? { search, tab: "statistics", by: "pod", sort: "" }
    : { search, ...(tab === "invoices" && { payer: null }) };
}

/** @param {string} key */
const isListed = (key) => values !== null && !LINE_COLUMNS.includes(key) && !values.truncated?.includes(columnOf(key));

/** @param {string} key @returns {Field} */
function columnField(key) {
  if (!isListed(key)) return textField(key, say(key === "workload" ? "kindAndName" : "exactName"));
  return listField(key, (view) => {
    const offered = new Set([...(values[columnOf(key)] ?? []), view[key] ?? null]);
    offered.delete(null);
    return [[null, say("all")], ...[...offered].map((value) => [value, valueText(key, value, view.item ?? "")])];
  });
}

/** The fields of all columns, which the button folds away. @returns {Field[]} */
function columnFields() {
  const panel = html("div", { id: "columns", hidden: !unfolded });
  const count = html("span", { class: "count" });
  const click = () => {
    panel.hidden = !(unfolded = !unfolded);
    button.ariaExpanded = String(unfolded);
  };
  const button = html(
    "button",
    { id: "unfold", type: "button", "aria-expanded": String(unfolded), "aria-controls": panel.id, click },
    say("filters"),
    count,
  );
  /** @type {Map<string, Field & {listed: boolean}>} */
  const fields = new Map();
  function follow(/** @type {View} */ view) {
    for (const key of [...LISTED, ...LINE_COLUMNS, ...dimensionsOf(view)]) {
      const old = fields.get(key);
      if (!old || (old.listed !== isListed(key) && !old.node.contains(document.activeElement))) {
        fields.set(key, { ...columnField(key), listed: isListed(key) });
        old ? old.node.replaceWith(fields.get(key).node) : panel.append(fields.get(key).node);
      }
      if (values || !fields.get(key).listed) fields.get(key).follow(view);
    }
  }
  return [
    { node: button, follow: (view) => (count.textContent = String(activeFilters(view).length || "")) },
    { node: panel, follow },
  ];
}

/** The filters that are on, each in full. @returns {Field} */
function chips() {
  const node = html("div", { id: "chips" });
  let shown = "";
  function follow(/** @type {View} */ view) {
    if (shown === location.search) return;
    shown = location.search;
    const chip = (/** @type {string} */ key) =>
      link(
        { [key]: null },
        { class: "chip" },
        html("span", { class: "unseen" }, say("remove")),
        html("span", {}, html("b", {}, say(key)), " ", html("bdi", {}, valueText(key, view[key], view.item ?? ""))),
      );
    const any = activeFilters(view).length > 0 || view.search !== "";
    replace(node, [activeFilters(view).map(chip), any && link(noFilters(view), { id: "clear" }, say("clear"))]);
  }
  return { node, follow };
}

/** @param {string} tab @returns {Field[]} */
function fieldsOf(tab) {
  const search = textField("search", say(tab === "invoices" ? "searchPayers" : "searchHint"), searchChanges);
  search.node.className = "search";
  if (isRanged(tab)) return [periodField(), dayField("from"), dayField("through"), search, ...columnFields(), chips()];
  return isMonthly(tab) ? [monthField(), search] : [];
}

/** @param {View | null} view Null hides the bar, and forgets what was typed in it. */
export function showFilters(view) {
  const kind = view ? `${isRanged(view.tab) || view.tab} ${document.documentElement.lang}` : "";
  if (kind !== bar.kind) {
    bar = { kind, fields: view ? fieldsOf(view.tab) : [] };
    replace(
      byId("filters"),
      bar.fields.map((field) => field.node),
    );
  }
  unfolded &&= view !== null;
  byId("filters").hidden = !bar.fields.length;
  for (const field of bar.fields) field.follow(view);
}

/** @param {Record<string, string[]> | null} answer */
export function offerValues(answer) {
  values = answer;
  for (const field of bar.fields) field.follow(currentView());
}
