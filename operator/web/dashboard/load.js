/** Asks for all that a view shows, with at most three requests under way. */

import { TOO_LARGE, incomplete, report } from "./api.js";
import { COLUMNS, filterQuery, rangeQuery } from "./view.js";

/** @typedef {import("./api.js").Row} Row */
/** @typedef {import("./api.js").Gap} Gap */
/** @typedef {{rows: Row[], next: string | null, billedUntil: string | null, totals: Row[], facets: Row[], gaps: Gap[],
 * tooLarge?: boolean}} Answers */

/** Not an error, because the facets are then needed to narrow the view. @param {import("./api.js").ApiError} error */
function refusal(error) {
  if (error.status !== TOO_LARGE) throw error;
  return { tooLarge: true };
}

/** @param {import("./view.js").View} view @param {import("./api.js").Query} query The tab's own.
 * @param {AbortSignal} signal @returns {Promise<Answers>} */
export async function load(view, query, signal) {
  const selection = [...rangeQuery(view), ...filterQuery(view)];
  // First, so that an hour which is billed meanwhile is marked needlessly, rather than left out unmarked.
  const gaps = await incomplete(selection, signal);
  const [page, facets, totals] = await Promise.all([
    report(query, signal).catch(refusal),
    report([...rangeQuery(view), ["by", Object.values(COLUMNS).join()]], signal),
    view.tab === "details" ? report([...selection, ["by", "model"]], signal) : { rows: [] },
  ]);
  return { ...page, gaps, facets: facets.rows, totals: totals.rows };
}
