/** The sums behind Statistics: the whole by period, a page of groups, and the largest groups by period. */

import { LINE_COLUMNS, columnOf, where } from "../view.js";
import { parse } from "./decimal.js";
import { PAGE, pageOf, sortOf, sorted } from "./paging.js";
import { MOST_STACKS, isOf, keyOf, measuresOf, pivot, stacksOf } from "./pivot.js";

/** @typedef {import("../view.js").View} View */
/** @typedef {import("./api.js").Row} Row */
/** @typedef {import("./pivot.js").Series} Series */
/** @typedef {import("./pivot.js").Measure} Measure */
/** @typedef {import("./reading.js").Selection} Selection */
/** @typedef {{of: Row, total: bigint, unit?: string}} Group It has a unit only if that is not the measure's. */
/** @typedef {{rows: Row[], measure: Measure, whole: Series, largest: Group, page: Group[], count: number,
 * stacks: Promise<Series[]>, droppedHours: number}} Sums */

/** Where a name is unique. Pods of one name in two namespaces are two pods. */
const WITHIN = {
  workload: ["cluster", "namespace"],
  pod: ["cluster", "namespace"],
  name: ["cluster", "namespace"],
  node: ["cluster"],
  device: ["cluster", "node"],
  method: ["item"],
};

/** The keys that tell the groups apart, which end with `by` itself. @param {string} by */
export const identityOf = (by) => [...(WITHIN[by] ?? []), by];

/** @param {View} view */
export const groupSort = (view) => sortOf(view, [...identityOf(view.by), "amount"], "-amount");

/** Quantities come only with the method. @param {...string} keys @returns {string[]} */
export const sumBy = (...keys) => ["by", [...new Set([...keys, "item", "method"].map(columnOf))].join()];

/** @param {View} view @param {Row[]} rows */
export function measureOf(view, rows) {
  const measures = measuresOf(rows);
  return measures.find(({ key }) => key === view.measure) ?? measures[0];
}

/** One pass over the subtotals gives it all. @param {View} view @param {Selection} selection */
async function sumAccounts(view, selection) {
  const identity = identityOf(view.by);
  const { rows, droppedHours } = await selection.report([sumBy(view.step, ...identity)]);
  if (!rows.length) return { rows, droppedHours };
  const measure = measureOf(view, rows);
  const [whole] = pivot(rows, measure, view.step, []);
  const groups = pivot(rows, measure, view.step, identity.map(columnOf));
  const valueOf = (group, key) => (key === "amount" ? group.total : group.of[columnOf(key)]);
  const page = pageOf(sorted(groups, groupSort(view), valueOf), view);
  const stacks = Promise.resolve(stacksOf(groups, groups.length, whole));
  return { rows, measure, whole, largest: groups[0], page, count: groups.length, stacks, droppedHours };
}

/** Keeps a report to the rows of one measure, as far as conditions can. @param {Measure} measure @param {Row[]} rows */
function conditionsOf(measure, rows) {
  if (measure.method) return [where("item", measure.item), where("method", measure.method)];
  const models = new Set(rows.filter((row) => isOf(row, measure)).map((row) => row.model));
  return [...models].map((model) => where("model", model));
}

/** There may be millions of groups, so the API sorts them and gives a page. @param {View} view
 * @param {Selection} selection */
async function sumLines(view, selection) {
  const identity = identityOf(view.by);
  const totals = selection.report([sumBy(view.step, "model")]);
  const hasChoice = view.measure.startsWith("usage:") || selection.hours.currencies.length > 1;
  const known = hasChoice && measureOf(view, (await totals).rows);
  const conditions = known ? conditionsOf(known, (await totals).rows) : [];
  const figure = known?.method ? "quantity" : "amount";

  const groups = (/** @type {string} */ sort, /** @type {string} */ offset) =>
    selection.report([
      ...conditions,
      known?.method ? sumBy(...identity) : ["by", identity.join()],
      ["sort", sort.replace("amount", figure)],
      ["limit", String(PAGE)],
      ["offset", offset],
    ]);
  const first = groups("-amount", "0");
  const shown = groupSort(view) === "-amount" && view.offset === "0" ? first : groups(groupSort(view), view.offset);
  const [{ rows }, top, { rows: page, count, droppedHours }] = await Promise.all([totals, first, shown]);
  if (!rows.length) return { rows, droppedHours };

  const measure = measureOf(view, rows);
  const [whole] = pivot(rows, measure, view.step, []);
  const groupOf = (/** @type {Row} */ row) => ({
    of: row,
    total: parse(row[figure]),
    ...(!isOf(row, measure) && { unit: row.unit ?? row.currency }),
  });
  const largest = top.rows.filter((row) => isOf(row, measure)).slice(0, MOST_STACKS);
  const named = new Set(largest.map((row) => keyOf(row, identity)));
  const values = [...new Set(largest.map((row) => row[view.by]))].map((value) => where(view.by, value));
  const stacks = selection.report([...values, sumBy(view.step, ...identity)]).then((answer) => {
    const own = answer.rows.filter((row) => named.has(keyOf(row, identity)));
    return stacksOf(pivot(own, measure, view.step, identity), top.count, whole);
  });
  return {
    rows,
    measure,
    whole,
    largest: groupOf(largest[0] ?? top.rows[0]),
    page: page.map(groupOf),
    count,
    stacks,
    droppedHours,
  };
}

/** @param {View} view @param {Selection} selection @returns {Promise<Partial<Sums>>} All of it, if there are rows. */
export const sumGroups = (view, selection) =>
  (LINE_COLUMNS.includes(view.by) ? sumLines : sumAccounts)(view, selection);
