/** Asks for all that a view shows, with at most three requests under way. */

import { TOO_LARGE, incomplete, report } from "./api.js";
import { COLUMNS, filterQuery, rangeQuery } from "./view.js";

/** @typedef {import("./api.js").Row} Row */
/** @typedef {import("./api.js").Gap} Gap */
/** @typedef {{rows: Row[], next: string | null, billedUntil: string | null, totals: Row[], facets: Row[], gaps: Gap[],
 * dimensions: string[], tooLarge?: boolean}} Answers */

/** Not an error, because the facets are then needed to narrow the view. @param {import("./api.js").ApiError} error */
function refusal(error) {
  if (error.status !== TOO_LARGE) throw error;
  return { tooLarge: true };
}

/** The values that were billed in the period. Those of dimensions are asked for apart, as they may be too many.
 * @param {import("./view.js").View} view @param {AbortSignal} signal */
async function facetsOf(view, signal) {
  const by = (/** @type {string[]} */ columns) => report([...rangeQuery(view), ["by", columns.join()]], signal);
  const { rows, dimensions } = await by(Object.values(COLUMNS));
  const more = dimensions.length ? await by(dimensions).catch(refusal) : {};
  return { facets: rows.concat(more.rows ?? []), dimensions };
}

/** @param {import("./view.js").View} view @param {import("./api.js").Query} query The tab's own.
 * @param {AbortSignal} signal @returns {Promise<Answers>} */
export async function load(view, query, signal) {
  const selection = [...rangeQuery(view), ...filterQuery(view)];
  // First, so that an hour which is billed meanwhile is marked needlessly, rather than left out unmarked.
  const gaps = await incomplete(selection, signal);
  const [page, facets, totals] = await Promise.all([
    report(query, signal).catch(refusal),
    facetsOf(view, signal),
    view.tab === "details" ? report([...selection, ["by", "model"]], signal) : { rows: [] },
  ]);
  return { ...page, ...facets, gaps, totals: totals.rows };
}
