/** Sums a report's rows by period and group. */

import { spanning } from "./calendar.js";
import { parse, sum } from "./decimal.js";

/** @typedef {import("./api.js").Row} Row */
/** @typedef {{key: string, unit: string, method?: string}} Measure What may be added up: one currency, or the usage
 * of one method in one unit. */
/** @typedef {{name: string, others?: number, values: Map<string, bigint>, total: bigint}} Series By period. */
/** @typedef {{periods: string[], groups: Series[], stacks: Series[], all: Series}} Pivot `groups` are largest first;
 * `stacks` are the same with the smallest merged. */

const NAMED_STACKS = 7;

/** @param {Row} row @returns {Measure[]} */
function measuresIn({ currency, item, method, unit }) {
  return [
    { key: `cost:${currency}`, unit: currency },
    { key: `usage:${item}/${method}/${unit}`, unit, method: `${item} / ${method}` },
  ];
}

/** Costs first. @param {Row[]} rows @returns {Measure[]} */
export function measuresOf(rows) {
  const found = new Map(rows.flatMap(measuresIn).map((measure) => [measure.key, measure]));
  return [...found.keys()].sort().map((key) => found.get(key));
}

/** @param {Map<string, bigint>} totals @param {string} key @param {bigint} value */
const add = (totals, key, value) => totals.set(key, (totals.get(key) ?? 0n) + value);

/** @param {Row[]} rows @returns {[string, bigint][]} */
export function costByCurrency(rows) {
  const totals = new Map();
  for (const row of rows) add(totals, row.currency, parse(row.amount));
  return [...totals.keys()].sort().map((currency) => [currency, totals.get(currency)]);
}

/** @param {Series[]} parts @returns {Series} */
function merge(parts) {
  const values = new Map();
  for (const part of parts) for (const [period, value] of part.values) add(values, period, value);
  return { name: "", others: parts.length, values, total: sum(values.values()) };
}

/** The first `count`, and then the rest as one. @param {Series[]} groups @param {number} count */
export function largestOf(groups, count) {
  return groups.length > count + 1 ? [...groups.slice(0, count), merge(groups.slice(count))] : groups;
}

/** @param {Row[]} rows @param {Measure} measure @param {string} step @param {string} column
 * @param {Iterable<string>} alsoShown Periods to show even if they have no row. @returns {Pivot} */
export function pivot(rows, measure, step, column, alsoShown) {
  const byName = new Map();
  for (const row of rows) {
    if (!measuresIn(row).some(({ key }) => key === measure.key)) continue;
    if (!byName.has(row[column])) byName.set(row[column], new Map());
    add(byName.get(row[column]), row[step], parse(measure.method ? row.quantity : row.amount));
  }
  const groups = [...byName].map(([name, values]) => ({ name, values, total: sum(values.values()) }));
  groups.sort((a, b) => Number(b.total - a.total) || a.name.localeCompare(b.name));
  const stacks = largestOf(groups, NAMED_STACKS);
  const all = merge(groups);
  return { periods: spanning([...all.values.keys(), ...alsoShown]), groups, stacks, all };
}
