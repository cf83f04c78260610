/** Sums a report's rows by period and group. */

import { parse, sum } from "./decimal.js";

/** @typedef {import("./api.js").Row} Row */
/** @typedef {{key: string, unit: string, item?: string, method?: string}} Measure What may be added up: one currency,
 * or the usage of one method in one unit. */
/** @typedef {object} Series
 * @property {Row} of Its value in each column of the grouping.
 * @property {Map<string, bigint>} values By period.
 * @property {bigint} total
 * @property {number} [others] How many groups it stands for, if it is the rest. */

/** A chart has this many colours, of which the last may be the rest's. */
export const MOST_STACKS = 8;

/** @param {Row} row @returns {Measure[]} */
function measuresIn({ currency, item, method, unit }) {
  const usage = method === undefined ? [] : [{ key: `usage:${item}/${method}/${unit}`, unit, item, method }];
  return [{ key: `cost:${currency}`, unit: currency }, ...usage];
}

/** Costs first. @param {Row[]} rows @returns {Measure[]} */
export function measuresOf(rows) {
  const found = new Map(rows.flatMap(measuresIn).map((measure) => [measure.key, measure]));
  return [...found.keys()].sort().map((key) => found.get(key));
}

/** @param {Row} row @param {Measure} measure */
export const isOf = (row, measure) => measuresIn(row).some(({ key }) => key === measure.key);

/** @param {Map<string, bigint>} totals @param {string} key @param {bigint} value */
const add = (totals, key, value) => totals.set(key, (totals.get(key) ?? 0n) + value);

/** In order of currency. @param {Row[]} rows @returns {Map<string, bigint>} */
export function byCurrency(rows, column = "amount") {
  const totals = new Map();
  for (const row of rows) if (row[column]) add(totals, row.currency, parse(row[column]));
  return new Map([...totals.keys()].sort().map((currency) => [currency, totals.get(currency)]));
}

/** @param {Row} row @param {string[]} columns */
export const keyOf = (row, columns) => JSON.stringify(columns.map((column) => row[column]));

/** Largest first. Without columns there is one, of all the rows.
 * @param {Row[]} rows @param {Measure} measure @param {string} step @param {string[]} columns @returns {Series[]} */
export function pivot(rows, measure, step, columns) {
  const groups = new Map();
  for (const row of rows.filter((row) => isOf(row, measure))) {
    const key = keyOf(row, columns);
    if (!groups.has(key)) groups.set(key, { of: row, values: new Map() });
    add(groups.get(key).values, row[step], parse(measure.method ? row.quantity : row.amount));
  }
  const series = [...groups.keys()].sort().map((key) => groups.get(key));
  return series.map((one) => ({ ...one, total: sum(one.values.values()) })).sort((a, b) => Number(b.total - a.total));
}

/** The largest, and then what they leave of the whole.
 * @param {Series[]} largest In order. @param {number} count Of all groups. @param {Series} whole @returns {Series[]} */
export function stacksOf(largest, count, whole) {
  if (count <= MOST_STACKS) return largest;
  const named = largest.slice(0, MOST_STACKS - 1);
  const values = new Map(whole.values);
  for (const series of named) for (const [period, value] of series.values) add(values, period, -value);
  return [...named, { of: {}, others: count - named.length, values, total: sum(values.values()) }];
}
