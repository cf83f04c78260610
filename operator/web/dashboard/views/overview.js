/** Overview: one month, where it is heading, what has changed, and what needs someone's attention. */

import { DAY, after, daysOfMonth, hourText, monthText, spanning, thisMonth } from "../data/calendar.js";
import { abs, sum } from "../data/decimal.js";
import { measureOf } from "../data/groups.js";
import { byCurrency, measuresOf, pivot, stacksOf } from "../data/pivot.js";
import { seesIdle } from "../data/session.js";
import { closingItems, modelNotices } from "../parts/closing.js";
import { choice, wordChoice } from "../parts/controls.js";
import { card, html, link } from "../parts/dom.js";
import { IDLE, amount, amounts, bar, incompleteMark, nameIn, note, percent, tile, tiles } from "../parts/figures.js";
import { dimensionsOf } from "../parts/filters.js";
import { asEmpty, incompleteNotice, later, quietNote, scopeLine, state } from "../parts/notices.js";
import { budgetItem, isCurrent, stateOf, worstFirst } from "../parts/standing.js";
import { filtersOf, trend } from "../parts/trend.js";
import { LINE_COLUMNS, columnOf, where } from "../view.js";
import { say } from "../words.js";

/** @typedef {import("../view.js").View} View */
/** @typedef {import("../data/api.js").Row} Row */
/** @typedef {import("../data/reading.js").Reading} Reading */
/** @typedef {import("../data/reading.js").Hours} Hours */
/** @typedef {import("../data/pivot.js").Measure} Measure */
/** @typedef {{month: string, until?: string, rows: Row[], hours: Hours}} Before */

const GROUPINGS = ["namespace", "project", "cluster", "item", "card"];
const NAMED_MOVERS = 5;
const NAMED_BUDGETS = 4;
/** No forecast reads further back before its month. */
const PACE_DAYS = 15;

/** The month before, and of one that is under way only as much as has been billed of this one.
 * @param {View} view @param {Hours} hours @param {Reading} reading @returns {Promise<Before>} */
async function readBefore(view, hours, reading) {
  const month = after(view.month, -1);
  const length = Date.parse(view.month) - Date.parse(month);
  const until = view.month < thisMonth() ? undefined : new Date(Date.parse(hours.billedUntil) - length).toISOString();
  // The range begins a day early, because in the east a month begins before it does in UTC.
  const part = [["from", after(`${month}-01`, -1)], ["to", until], where("month", month)];
  const selection = await reading.select(until ? part : [["month", month]]);
  const { rows } = await selection.report([["by", columnOf(view.by)]]);
  return { month, until, rows, hours: selection.hours };
}

/** @param {Before} before */
const comparedWith = ({ month, until }) => say(until ? "againstSameDays" : "against", monthText(month));

/** @param {Before} before */
const nothingBefore = ({ month, until }) => say(until ? "nothingInSameDays" : "nothingBefore", monthText(month));

/** @param {Map<string, bigint>} totals @param {Hours} hours @param {Before} before */
function changeTile(totals, hours, before) {
  const earlier = byCurrency(before.rows);
  if (!earlier.size) return tile({ id: "change" }, say("change"), amounts(earlier), nothingBefore(before));
  const currencies = [...new Set([...totals.keys(), ...earlier.keys()])].sort();
  const values = currencies.map((currency) => {
    const [was, change] = [earlier.get(currency) ?? 0n, (totals.get(currency) ?? 0n) - (earlier.get(currency) ?? 0n)];
    const trend =
      was > 0n &&
      html("span", { class: `badge ${change > 0n ? "warning" : "good"}` }, change > 0n && "+", percent(change, was));
    return [amount(change, currency, "+"), " ", trend];
  });
  const beganLate = Date.parse(before.hours.billedFrom) > Date.parse(before.month) + DAY;
  return tile(
    { id: "change" },
    say("change"),
    values,
    comparedWith(before),
    hours.incompleteHours + before.hours.incompleteHours > 0 && incompleteMark(),
    beganLate && note(say("beganLate", hourText(before.hours.billedFrom))),
  );
}

/** Early in a month its pace is that of the last, so a correction there puts it out of date too.
 * @param {View} view @param {Reading} reading @returns {Promise<Row[]>} */
async function readForecasts(view, reading) {
  await reading.watch("hours", [["from", after(view.from, -PACE_DAYS)]]);
  return reading.ask("forecast", []);
}

/** @param {View} view @param {Row[]} forecasts @param {Hours} hours */
function forecastTile(view, forecasts, hours) {
  const own = forecasts.filter((row) => row.month === view.month);
  return tile(
    { id: "forecast" },
    say("forecastFor", daysOfMonth(view.month).through),
    amounts(byCurrency(own, "forecast")),
    say("forecastNote"),
    hours.incompleteHours > 0 && incompleteMark(),
  );
}

/** @param {Row[]} rows @param {Map<string, bigint>} totals @param {Hours} hours */
function idleTile(rows, totals, hours) {
  const idle = byCurrency(rows.filter((row) => row.project === IDLE));
  if (!idle.size && !seesIdle()) return false;
  const shares = [...idle].map(([currency, cost]) => percent(cost, totals.get(currency))).join(" · ");
  return tile(
    { id: "idleCost" },
    say("idleCost"),
    amounts(idle, (node) => link({ tab: "idle" }, {}, node)),
    idle.size ? say("ofTheCost", shares) : say("idleNotBilled"),
    hours.incompleteHours > 0 && incompleteMark(),
  );
}

/** The groups whose cost has moved most, and then the rest, so that they add up to the change.
 * @param {View} view @param {Measure} measure @param {Row[]} rows @param {Before} before */
function movers(view, measure, rows, before) {
  if (!before.rows.length) return quietNote(nothingBefore(before));
  const column = columnOf(view.by);
  const negated = before.rows.map((row) => ({ ...row, amount: `-${row.amount}` }));
  const moved = pivot([...rows, ...negated], measure, "day", [column])
    .filter(({ total }) => total)
    .sort((a, b) => Number(abs(b.total) - abs(a.total)));
  if (!moved.length) return quietNote(say("noChange"));
  const rest = moved.length > NAMED_MOVERS + 1 ? moved.splice(NAMED_MOVERS) : [];
  const both = { tab: "statistics", by: view.by, from: `${before.month}-01`, measure: measure.key };
  const entries = [
    ...moved.map(({ of, total }) => [link({ ...both, ...filtersOf(view.by, of) }, {}, nameIn(view.by, of)), total]),
    ...(rest.length ? [[say("other", rest.length), sum(rest.map(({ total }) => total))]] : []),
  ];
  const most = entries.reduce((highest, [, change]) => (abs(change) > highest ? abs(change) : highest), 0n);
  return [
    html(
      "ul",
      { class: "movers" },
      entries.map(([label, change]) =>
        html(
          "li",
          {},
          html("span", {}, label),
          bar(most, [abs(change), change > 0n ? "warning" : "good"]),
          amount(change, measure.unit, "+"),
        ),
      ),
    ),
    quietNote(comparedWith(before)),
  ];
}

/** @param {import("../parts/standing.js").Budget[]} budgets */
function budgetsAtRisk(budgets) {
  const atRisk = worstFirst(budgets).filter((budget) => stateOf(budget) !== "OnTrack" || !isCurrent(budget));
  if (!atRisk.length) return quietNote(budgets.length ? say("allOnTrack", budgets.length) : say("noBudgets"));
  return [
    html("ul", { class: "items" }, atRisk.slice(0, NAMED_BUDGETS).map(budgetItem)),
    atRisk.length > NAMED_BUDGETS && quietNote(say("moreAtRisk", atRisk.length - NAMED_BUDGETS)),
  ];
}

/** What holds whichever month is shown. @param {Reading} reading */
function presentCards(reading) {
  const closing = closingItems();
  const more = (tab) => [link({ tab }, {}, say(`all${tab}`))];
  return [
    card("atRisk", say("budgetsAtRisk"), more("budgets"), later(reading.watch("budgets", []).then(budgetsAtRisk))),
    closing.length > 0 && card("closing", say("closing"), more("invoices"), html("ul", { class: "items" }, closing)),
  ];
}

/** @param {View} asked @param {Reading} reading */
export async function render(asked, reading) {
  // Nothing here may wait for every line to be read.
  const view = { ...asked, by: LINE_COLUMNS.includes(asked.by) || asked.by === "method" ? "namespace" : asked.by };
  const { hours, report } = await reading.select([["month", view.month]]);
  const { rows } = await report([["by", [...new Set(["day", columnOf(view.by), "project"])].join()]]);
  const top = [scopeLine(monthText(view.month), hours), modelNotices(), incompleteNotice(hours)];
  if (!rows.length) {
    const back = link({ month: after(view.month, -1) }, { class: "button" }, say("earlierMonth"));
    return [
      ...top,
      asEmpty(state("empty", say("emptyMonthHint"), back)),
      html("div", { class: "cards" }, presentCards(reading)),
    ];
  }

  const [totals, measure, measures] = [byCurrency(rows), measureOf(view, rows), measuresOf(rows)];
  const [whole] = pivot(rows, measure, "day", []);
  const groups = pivot(rows, measure, "day", [columnOf(view.by)]);
  const isOver = view.month < thisMonth();
  const before = readBefore(view, hours, reading);
  const picture = {
    title: say("costByDay"),
    periods: spanning([view.from, view.through]),
    whole,
    unitName: measure.unit,
    incomplete: new Set(hours.incompleteDays),
  };
  return [
    ...top,
    tiles(
      tile(
        { "data-total": true },
        say(isOver ? "totalCost" : "monthSoFar"),
        amounts(totals, (node) => link({ tab: "statistics", by: view.by }, {}, node)),
        say("beforeContracts"),
        hours.incompleteHours > 0 && incompleteMark(),
      ),
      !isOver &&
        later(
          readForecasts(view, reading).then((answer) => forecastTile(view, answer, hours)),
          "card tile",
        ),
      later(
        before.then((answer) => changeTile(totals, hours, answer)),
        "card tile",
      ),
      idleTile(rows, totals, hours),
    ),
    card(
      "trend",
      picture.title,
      [
        measures.length > 1 &&
          choice(
            "measure",
            measures.map(({ key, unit }) => [key, unit]),
            measure.key,
          ),
        wordChoice("by", [...GROUPINGS, ...dimensionsOf(view)], view),
      ],
      trend({ ...view, measure: measure.key }, stacksOf(groups, groups.length, whole), picture),
    ),
    html(
      "div",
      { class: "cards" },
      card("movers", say("whatChanged"), [], later(before.then((answer) => movers(view, measure, rows, answer)))),
      presentCards(reading),
    ),
  ];
}
