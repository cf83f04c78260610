/** Budgets: each against its amount, and one of them over time. */

import { HOUR, after, dayAt, midnight, spanning, today } from "../data/calendar.js";
import { catalog, conditionOf } from "../data/catalog.js";
import { grouped, parse, parseIfAny, round } from "../data/decimal.js";
import { pageOf, sortOf, sorted } from "../data/paging.js";
import { session } from "../data/session.js";
import { chart } from "../parts/chart.js";
import { card, html, link } from "../parts/dom.js";
import { amount, dash, name, note, share, valueText } from "../parts/figures.js";
import { asEmpty, later, quietNote, state } from "../parts/notices.js";
import { badges, budgetKey, budgetLink, hasFigures, isCurrent, meter, outlook, worstFirst } from "../parts/standing.js";
import { pager, table } from "../parts/table.js";
import { FILTERS, isDimension, where } from "../view.js";
import { say } from "../words.js";

/** @typedef {import("../view.js").View} View */
/** @typedef {import("../parts/standing.js").Budget} Budget */
/** @typedef {import("../data/reading.js").Reading} Reading */

/** How far from today the chart of a long grant reaches. */
const REACH_DAYS = 730;

/** The values that it covers, by filter. Outside the operator's namespace, it covers only its own.
 * @param {Budget} budget @returns {[string, string[]][]} */
function coverOf({ namespace, spec }) {
  const own = namespace === catalog.namespace ? {} : { cluster: [session.caller.cluster], namespace: [namespace] };
  return Object.entries({ ...spec.where, ...own, model: [spec.model] }).map(([column, values]) => [
    column === "label:modelName" ? "card" : column,
    values,
  ]);
}

/** @param {Budget} budget */
const coverText = (budget) =>
  coverOf(budget)
    .map(([key, values]) => `${say(key)}: ${values.map((value) => valueText(key, value)).join(", ")}`)
    .join(" · ");

/** @param {Budget} budget */
function daysOf({ spec, status }) {
  const timeZone = catalog.models.find((model) => model.name === spec.model)?.timeZone ?? "UTC";
  return {
    timeZone,
    from: dayAt(Date.parse(status.from), timeZone),
    through: dayAt(Date.parse(status.to) - 1, timeZone),
  };
}

/** A view has one value for each filter, so not every Budget can be shown as one. @param {Budget} budget */
function chargesLink(budget) {
  const { timeZone, from, through } = daysOf(budget);
  const fits = coverOf(budget).every(
    ([key, values]) => values.length === 1 && (FILTERS.includes(key) || isDimension(key)),
  );
  const filters = Object.fromEntries(coverOf(budget).map(([key, [value]]) => [key, value]));
  const wholeDays = [budget.status.from, budget.status.to].every(
    (moment) => dayAt(Date.parse(moment) - HOUR, timeZone) !== dayAt(Date.parse(moment), timeZone),
  );
  return (
    fits &&
    wholeDays &&
    link(
      { tab: "statistics", by: filters.namespace ? "workload" : "namespace", from, through, ...filters },
      {},
      say("itsCharges"),
    )
  );
}

/** A straight line from what is spent to the status's forecast.
 * @param {Budget} budget @param {string[]} days @param {number} start @param {string} timeZone */
function projection({ status }, days, start, timeZone) {
  const [spent, forecast, end] = [parse(status.spent), parse(status.forecast), Date.parse(status.to)];
  const endOf = (/** @type {string} */ day) => Math.min(midnight(after(day), timeZone), end);
  const gain = (/** @type {string} */ day) => ((forecast - spent) * BigInt(endOf(day) - start)) / BigInt(end - start);
  const ahead = end > start ? days.filter((day) => endOf(day) >= start) : [];
  return new Map(ahead.map((day) => [day, spent + round(gain(day), 6)]));
}

/** @param {Budget} budget @param {Reading} reading */
async function history(budget, reading) {
  const { status } = budget;
  const conditions = coverOf(budget).flatMap(([key, values]) => values.map((value) => where(key, value)));
  const { hours, report } = await reading.select([["from", status.from], ["to", status.to], ...conditions]);
  const rows = (await report([["by", "day"]])).rows.filter((row) => row.currency === status.currency);
  const { timeZone, from, through } = daysOf(budget);
  const first = from < after(today(), -REACH_DAYS) ? (rows[0]?.day ?? from) : from;
  const days = spanning([first, [through, after([first, today()].sort()[1], REACH_DAYS)].sort()[0]]);

  const billed = Date.parse(hours.billedUntil ?? status.from);
  const daily = new Map(rows.map((row) => [row.day, parse(row.amount)]));
  let total = 0n;
  const spent = new Map(
    days.filter((day) => day <= dayAt(billed - 1, timeZone)).map((day) => [day, (total += daily.get(day) ?? 0n)]),
  );
  const limit = parse(status.amount);
  const traces = [
    { label: say("spent"), values: spent, total, colour: "colour-0", shape: "area" },
    {
      label: say("forecast"),
      values: projection(budget, days, billed, timeZone),
      total: parse(status.forecast),
      colour: "colour-2",
      shape: "dashed",
    },
    {
      label: say("budgetAmount"),
      values: new Map(days.map((day) => [day, limit])),
      total: limit,
      colour: "bad",
      shape: "line",
    },
  ];
  return [
    total !== parse(status.spent) &&
      html("p", { class: "notice" }, say("differsFromStatus", grouped(total), grouped(parse(status.spent)))),
    chart({
      title: budget.name,
      periods: days,
      traces,
      unitName: status.currency,
      incomplete: new Set(hours.incompleteDays),
    }),
    quietNote(`${from} – ${through} · ${say("inZone", timeZone)} · ${coverText(budget)}`),
  ];
}

/** @param {Budget} budget @param {Reading} reading */
function chosenCard(budget, reading) {
  const why = conditionOf(budget.status, "Ready")?.message;
  const drawable = hasFigures(budget) && isCurrent(budget);
  return card(
    "chosen",
    budget.name,
    [badges(budget), drawable && chargesLink(budget)],
    drawable ? later(history(budget, reading), "tall") : quietNote(why || say("notAssessed")),
  );
}

/** @param {View} view @param {Budget[]} budgets */
function list(view, budgets) {
  const money = (key, word, kind = "number") => ({
    title: say(word),
    key,
    kind,
    cell: ({ status }) => amount(parseIfAny(status?.[key]), status?.currency),
  });
  const used = (/** @type {Budget} */ budget) =>
    hasFigures(budget) ? share(meter(budget), `${grouped(parse(budget.status.percent), 2)}%`) : dash();
  const columns = [
    { title: say("budget"), key: "name", cell: (budget) => [budgetLink(budget), note(name(budget.namespace))] },
    { title: say("phase"), cell: (budget) => [badges(budget), note(outlook(budget))] },
    { title: say("spentShare"), key: "percent", kind: "picture", cell: used },
    money("spent", "spent", "number key"),
    money("forecast", "forecast"),
    money("amount", "budgetAmount"),
  ];
  const sort = sortOf(
    view,
    columns.map(({ key }) => key),
    "",
  );
  const valueOf = (budget, key) => (key === "name" ? budget.name : parseIfAny(budget.status?.[key]));
  const rows = sort ? sorted(budgets, sort, valueOf) : budgets;
  return card(
    "allBudgets",
    say("allbudgets"),
    [],
    table("budgetList", say("budgets"), columns, pageOf(rows, view), { sort }),
    pager(view, rows.length),
  );
}

/** @param {View} view @param {Reading} reading */
export async function render(view, reading) {
  const budgets = worstFirst(await reading.watch("budgets", []));
  if (!budgets.length) return [asEmpty(state("noBudgets", say("noBudgetsHint")))];
  const chosen = view.budget ? budgets.find((budget) => budgetKey(budget) === view.budget) : budgets[0];
  return [
    chosen ? chosenCard(chosen, reading) : html("p", { class: "notice" }, say("noSuchBudget", view.budget)),
    list(view, budgets),
  ];
}
