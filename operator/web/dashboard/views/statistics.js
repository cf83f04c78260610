/** Statistics: one measure over time and by any column. A search lands here, with its pods. */

import { spanning } from "../data/calendar.js";
import { chargeName, unitName } from "../data/catalog.js";
import { identityOf, sumBy, sumGroups } from "../data/groups.js";
import { byCurrency, measuresOf } from "../data/pivot.js";
import { choice, wordChoice } from "../parts/controls.js";
import { card, html, link } from "../parts/dom.js";
import { reportFile } from "../parts/download.js";
import {
  amount,
  figure,
  incompleteMark,
  nameIn,
  percent,
  swatch,
  tile,
  tiles,
  totalTile,
  unit,
} from "../parts/figures.js";
import { dimensionsOf } from "../parts/filters.js";
import { droppedNotice, emptyState, incompleteNotice, later, rangeText, scopeLine } from "../parts/notices.js";
import { table } from "../parts/table.js";
import { partsOf, periodOf, tracesOf, trend } from "../parts/trend.js";
import { GROUPS, selectionOf } from "../view.js";
import { say, sayBy } from "../words.js";
import { breakdown } from "./breakdown.js";

/** @typedef {import("../view.js").View} View */
/** @typedef {import("../data/groups.js").Sums} Sums */
/** @typedef {Omit<import("../parts/chart.js").Picture, "traces">} Picture */

/** @param {View} view */
export const files = (view) => ({
  csv: reportFile(view, [...selectionOf(view), sumBy(view.step, ...identityOf(view.by))], "csv"),
});

/** @param {View} view @param {Sums} sums @param {Picture} picture */
function headline(view, { rows, measure, whole, largest }, { incomplete, unitName }) {
  const [peak, most] = [...whole.values].reduce((a, b) => (b[1] > a[1] ? b : a));
  return tiles(
    totalTile(say("totalCost"), byCurrency(rows), incomplete.size > 0),
    measure.method && totalTile(say("totalUsage"), new Map([[unitName, whole.total]]), incomplete.size > 0),
    !largest.unit &&
      tile(
        {},
        say("largest"),
        [link(partsOf(view.by, largest.of), { class: "name" }, nameIn(view.by, largest.of))],
        say("shareOfTotal", percent(largest.total, whole.total), unitName),
      ),
    tile(
      {},
      say(`peak${view.step}`),
      [link(periodOf(view, peak), {}, amount(most, unitName))],
      peak,
      incomplete.has(peak) && incompleteMark(),
    ),
  );
}

/** The chart's figures.
 * @param {View} view @param {import("../data/pivot.js").Series[]} stacks @param {Picture} picture */
function periodTable(view, stacks, { periods, whole, incomplete, unitName }) {
  const column = (title, series, kind) => ({
    title,
    kind,
    cell: (period) => figure(series.values.get(period)),
    footer: figure(series.total),
  });
  return table(
    "periods",
    say(`per${view.step}`),
    [
      {
        title: say(view.step),
        footer: [say("total"), incomplete.size > 0 && incompleteMark()],
        cell: (period) => [
          link(periodOf(view, period), {}, html("time", {}, period)),
          incomplete.has(period) && incompleteMark(),
        ],
      },
      column([say("total"), unit(unitName)], whole, "number key"),
      ...tracesOf(view.by, stacks).map((trace) =>
        column(html("span", { class: "series" }, swatch(trace.colour), html("span", {}, trace.label)), trace, "number"),
      ),
    ],
    periods,
  );
}

/** @param {View} view @param {Sums} sums */
function controls(view, { rows, measure }) {
  const named = measuresOf(rows).map((each) => [
    each.key,
    each.method ? `${chargeName(each)} (${unitName(each)})` : `${say("cost")} (${each.unit})`,
  ]);
  return [
    wordChoice("by", [...GROUPS, ...dimensionsOf(view)], view, { sort: "" }),
    choice("measure", named, measure.key),
    wordChoice("step", ["day", "month"], view),
  ];
}

/** @param {View} view @param {import("../data/reading.js").Reading} reading */
export async function render(view, reading) {
  const selection = await reading.select(selectionOf(view));
  const { hours } = selection;
  const sums = await sumGroups(view, selection);
  const top = [scopeLine(rangeText(view), hours), incompleteNotice(hours), droppedNotice(sums.droppedHours)];
  if (!sums.rows.length) return [...top, emptyState(view)];

  const { measure, whole, stacks } = sums;
  const incomplete = new Set(hours.incompleteDays.map((day) => (view.step === "day" ? day : day.slice(0, 7))));
  const picture = {
    title: say(measure.method ? "usageOverTime" : "costOverTime"),
    whole,
    incomplete,
    periods: spanning([...whole.values.keys(), ...incomplete]),
    unitName: unitName(measure),
  };
  const tools = controls(view, sums);
  // Whoever searches is after the rows.
  const cards = [
    card(
      "trend",
      picture.title,
      view.search ? [] : tools,
      later(
        stacks.then((each) => trend(view, each, picture)),
        "tall",
      ),
    ),
    card("breakdown", sayBy(view.by), view.search ? tools : [], breakdown(view, sums, picture, selection)),
  ];
  return [
    ...top,
    headline(view, sums, picture),
    view.search ? cards.reverse() : cards,
    card("byPeriod", say(`per${view.step}`), [], later(stacks.then((each) => periodTable(view, each, picture)))),
  ];
}
