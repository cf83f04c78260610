/** Groups over time, as stacked bars, and the links that lead from a group or a period to the next level down. */

import { daysOfMonth, isMonth } from "../data/calendar.js";
import { identityOf } from "../data/groups.js";
import { LINE_COLUMNS, columnOf, isDimension } from "../view.js";
import { say } from "../words.js";
import { chart } from "./chart.js";
import { link } from "./dom.js";
import { IDLE, name, nameIn, note } from "./figures.js";

/** @typedef {import("../view.js").View} View */
/** @typedef {import("../data/api.js").Row} Row */
/** @typedef {import("../data/pivot.js").Series} Series */

/** What a group is made of. A resource is made of lines. */
const PARTS = {
  model: "cluster",
  cluster: "project",
  project: "namespace",
  item: "namespace",
  method: "namespace",
  card: "namespace",
  namespace: "workload",
  workload: "pod",
  node: "pod",
  device: "pod",
  pod: "name",
};

/** Idle capacity has a namespace and a project of its own, and no workload or pod.
 * @param {string} by @param {Row} row */
const isIdle = (by, row) => row[["workload", "pod"].includes(by) ? "namespace" : by] === IDLE;

/** The filters that select a group. @param {string} by @param {Row} row @returns {View} */
export const filtersOf = (by, row) => Object.fromEntries(identityOf(by).map((key) => [key, row[columnOf(key)]]));

/** @param {string} by @param {Row} row @returns {View} */
export function partsOf(by, row) {
  const next = isIdle(by, row) ? "name" : isDimension(by) ? "namespace" : PARTS[by];
  return { ...filtersOf(by, row), sort: "", ...(next ? { tab: "statistics", by: next } : { tab: "details" }) };
}

/** A month opens to its days, and a day to its groups. @param {View} view @param {string} period @returns {View} */
export function periodOf(view, period) {
  const { from, through } = isMonth(period) ? daysOfMonth(period) : { from: period, through: period };
  const days = {
    from: from > view.from ? from : view.from,
    through: view.through && view.through < through ? view.through : through,
  };
  const isOneDay = view.from === period && view.through === period;
  return { ...days, tab: isOneDay ? "details" : "statistics", by: view.by, step: "day", measure: view.measure };
}

/** Its name, and where it is if that is needed to tell it from another.
 * @param {string} by @param {Series} series @param {Series[]} all */
function seriesName(by, series, all) {
  if (series.others) return say("other", series.others);
  if (isIdle(by, series.of) && !series.of[by])
    return link(partsOf(by, series.of), {}, name(IDLE), " ", note(name(series.of.cluster)));
  const column = columnOf(by);
  const twins = all.filter((other) => other !== series && other.of[column] === series.of[column]);
  const differing = identityOf(by).filter((key) => twins.some((twin) => twin.of[key] !== series.of[key]));
  const places = differing.filter((key) => key !== by && (LINE_COLUMNS.includes(by) || key === "item"));
  return [
    link(partsOf(by, series.of), {}, nameIn(by, series.of)),
    places.map((key) => [" ", note(name(series.of[key]))]),
  ];
}

/** Gives each its name and colour. Idle capacity and the rest are grey and on top, so that colour means somebody.
 * @param {string} by @param {Series[]} stacks */
export function tracesOf(by, stacks) {
  const grey = (/** @type {Series} */ series) => (series.others ? "rest" : isIdle(by, series.of) && "unheld");
  return [...stacks.filter((series) => !grey(series)), ...stacks.filter(grey)].map((series, index) => ({
    ...series,
    label: seriesName(by, series, stacks),
    colour: grey(series) || `colour-${index}`,
  }));
}

/** @param {View} view @param {Series[]} stacks
 * @param {Omit<import("./chart.js").Picture, "traces" | "opens">} picture */
export const trend = (view, stacks, picture) =>
  chart({ ...picture, traces: tracesOf(view.by, stacks), opens: (period) => periodOf(view, period) });
