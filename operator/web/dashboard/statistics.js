/** The Statistics tab: one measure over time, and by group. */

import { chart } from "./chart.js";
import { choice, downloadButton, exactSwitch } from "./controls.js";
import { ratio } from "./decimal.js";
import { card, heading, html, numberCell, svg, table } from "./dom.js";
import { billedUntilTile, figure, name, percent, seriesName, shortName, tile, totalTile, unit } from "./figures.js";
import { emptyState, incompleteMark } from "./notices.js";
import { costByCurrency, largestOf, measuresOf, pivot } from "./pivot.js";
import { CHOICES, columnOf, filterQuery, link, rangeQuery } from "./view.js";
import { say } from "./words.js";

/** @typedef {import("./view.js").View} View */
/** @typedef {import("./pivot.js").Pivot} Pivot */
/** @typedef {import("./pivot.js").Measure} Measure */
/** @typedef {{view: View, measure: Measure, data: Pivot, incomplete: Set<string>}} Scene */

const LISTED_GROUPS = 500;

/** Quantities come only with the method. @param {View} view */
export function query(view) {
  const columns = new Set([view.step, columnOf(view.by), "item", "method"]);
  return [...rangeQuery(view), ...filterQuery(view), ["by", [...columns].join()]];
}

/** @param {Scene} scene @param {import("./api.js").Row[]} rows @param {string | null} billedUntil */
function tiles({ view, measure, data, incomplete }, rows, billedUntil) {
  const mark = () => incomplete.size > 0 && incompleteMark();
  const [largest] = data.groups;
  const [peak, most] = [...data.all.values].reduce((a, b) => (b[1] > a[1] ? b : a));
  return html("div", { class: "tiles" },
    costByCurrency(rows).map(([currency, total]) => totalTile(say("totalCost"), total, currency, mark())),
    measure.method && totalTile(say("totalUsage"), data.all.total, measure.unit, mark()),
    billedUntilTile(billedUntil),
    tile(say("largest"), [shortName(largest.name)],
      [say("shareOfTotal", percent(largest.total, data.all.total), measure.unit)]),
    tile(say(`peak${view.step}`), [figure(most), unit(measure.unit)],
      [peak, incomplete.has(peak) && incompleteMark()]));
}

/** @param {Scene} scene @param {Measure[]} measures @param {string[]} dimensions */
function trend({ view, measure, data, incomplete }, measures, dimensions) {
  const named = measures.map((each) => [each.key, `${each.method ?? say("cost")} (${each.unit})`]);
  const worded = (/** @type {string} */ key, /** @type {string[]} */ more = []) =>
    choice(key, [...new Set([...CHOICES[key], ...more, view[key]])].map((value) => [value, say(value)]), view[key]);
  return card(say(measure.method ? "usageOverTime" : "costOverTime"),
    [choice("measure", named, measure.key), worded("by", dimensions), worded("step")],
    chart(data, incomplete, measure.unit, say("chart", say(`per${view.step}`))));
}

/** @param {Scene} scene */
function breakdown({ view, measure, data, incomplete }) {
  const rows = largestOf(data.groups, LISTED_GROUPS).map((group, index) => {
    const colour = Math.min(index, data.stacks.length - 1);
    const width = `${100 * ratio(group.total, data.all.total)}%`;
    const bar = svg("svg", { class: "share", "aria-hidden": "true" },
      svg("rect", { class: `colour-${colour}`, width, height: "100%" }));
    return html("tr", {},
      html("th", { scope: "row" }, group.others
        ? say("other", group.others)
        : link({ tab: "details", [view.by]: group.name }, {}, name(group.name))),
      numberCell(bar, html("span", { class: "percent" }, percent(group.total, data.all.total))),
      numberCell(figure(group.total)));
  });
  const headings = [heading(say(view.by)), heading(say("share"), true), heading(measure.unit, true)];
  const footer = html("tr", {}, totalHeading(incomplete, 2), numberCell(figure(data.all.total)));
  return card(say("breakdown"), [], table("groups", say("breakdown"), headings, rows, footer));
}

/** @param {Set<string>} incomplete @param {number} colspan */
function totalHeading(incomplete, colspan) {
  return html("th", { scope: "row", colspan }, say("total"), incomplete.size > 0 && incompleteMark());
}

/** The chart's figures. @param {Scene} scene */
function periods({ view, measure, data, incomplete }) {
  const columns = [data.all, ...data.stacks];
  const headings = [
    heading(say(view.step)),
    heading([say("total"), unit(measure.unit)], true),
    ...data.stacks.map((series, index) => heading(seriesName(series, index), true)),
  ];
  const rows = data.periods.map((period) => html("tr", {},
    html("th", { scope: "row" }, period, incomplete.has(period) && incompleteMark()),
    columns.map((series) => numberCell(figure(series.values.get(period))))));
  const footer = html("tr", {}, totalHeading(incomplete, 1), columns.map((series) => numberCell(figure(series.total))));
  const title = say(`per${view.step}`);
  const tools = [exactSwitch(view), downloadButton(view, query(view), "csv")];
  return card(title, tools, table("periods", title, headings, rows, footer));
}

/** @param {View} view @param {import("./load.js").Answers} answers */
export function render(view, { rows, gaps, billedUntil, dimensions }) {
  if (!rows.length) return [emptyState(view)];
  const measures = measuresOf(rows);
  const measure = measures.find(({ key }) => key === view.measure) ?? measures[0];
  const days = gaps.flatMap((gap) => gap.days);
  const incomplete = new Set(days.map((day) => (view.step === "day" ? day : day.slice(0, 7))));
  const scene = { view, measure, incomplete, data: pivot(rows, measure, view.step, columnOf(view.by), incomplete) };
  return [tiles(scene, rows, billedUntil), trend(scene, measures, dimensions), breakdown(scene), periods(scene)];
}
