/** The order and page of a table. A sort is a column's key, after a "-" if the largest come first. */

/** @typedef {import("../view.js").View} View */

export const PAGE = 50;

/** @param {string} sort */
export const sortKey = (sort) => sort.replace(/^-/, "");

/** The view's own, if the table has that column. @param {View} view @param {string[]} keys @param {string} usual */
export const sortOf = (view, keys, usual) => (keys.includes(sortKey(view.sort)) ? view.sort : usual);

/** Rows without a value come last either way.
 * @template T @param {T[]} rows @param {string} sort
 * @param {(row: T, key: string) => bigint | string | undefined} valueOf */
export function sorted(rows, sort, valueOf) {
  const [key, sign] = [sortKey(sort), sort.startsWith("-") ? -1 : 1];
  return rows.toSorted((left, right) => {
    const [a, b] = [valueOf(left, key), valueOf(right, key)];
    if (a === undefined || b === undefined) return Number(a === undefined) - Number(b === undefined);
    return sign * (Number(a > b) - Number(a < b));
  });
}

/** @template T @param {T[]} rows @param {View} view */
export const pageOf = (rows, view) => rows.slice(Number(view.offset), Number(view.offset) + PAGE);
