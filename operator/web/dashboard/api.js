/** The report API, and the token that it takes. The token lasts as long as the browser's tab. */

import { LINE_COLUMNS } from "./view.js";

/** @typedef {Record<string, string>} Row */
/** @typedef {{hour: string, days: string[], phase: string}} Gap */
/** @typedef {{user: string, cluster: string, sees: string, namespaces: string[], charges?: string[]}} Caller */
/** @typedef {string[][]} Query Names and values. */

const TOKEN_KEY = `slark-operator token ${new URL(".", location.href).pathname}`;
const TRIES_WHEN_BUSY = 4;
const MOST_LINES = "500000";
export const TOO_LARGE = 422;

export const token = {
  get: () => sessionStorage.getItem(TOKEN_KEY),
  set: (/** @type {string} */ text) => sessionStorage.setItem(TOKEN_KEY, text.replace(/^\s*Bearer\s|\s/gi, "")),
  forget: () => sessionStorage.removeItem(TOKEN_KEY),
};

export class ApiError extends Error {
  /** @param {number} status 0 if no whole answer came. @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @param {Error} error @returns {never} */
function unanswered(error) {
  throw new ApiError(0, error.message);
}

/** @param {string} path @param {Query} query @param {AbortSignal} [signal] @returns {Promise<Response>} */
async function request(path, query, signal) {
  const typed = token.get();
  if (typed !== null && !/^[!-~]+$/.test(typed)) throw new ApiError(401, "this is not a token");
  const url = new URL(`api/v1/${path}`, location.href);
  url.search = new URLSearchParams(query).toString();
  const options = { headers: typed ? { Authorization: `Bearer ${typed}` } : {}, cache: "no-store", signal };
  for (let tries = 1; ; tries++) {
    const response = await fetch(url, options).catch(unanswered);
    if (response.ok) return response;
    const body = await response.json().catch(() => ({}));
    if (response.status !== 429 || tries === TRIES_WHEN_BUSY) {
      throw new ApiError(response.status, body.error ?? `HTTP ${response.status}`);
    }
    // Requests that this page has abandoned count against the caller until the operator notices.
    await new Promise((resume) => setTimeout(resume, tries * 1000));
  }
}

/** @param {Response} response */
const json = (response) => response.json().catch(unanswered);

/** @param {AbortSignal} signal @returns {Promise<Caller>} */
export const whoami = (signal) => request("whoami", [], signal).then(json);

/** @param {Query} query @param {AbortSignal} signal @returns {Promise<Gap[]>} */
export const incomplete = (query, signal) => request("incomplete", query, signal).then(json);

/** @param {Query} query @param {AbortSignal} [signal]
 * @returns {Promise<{rows: Row[], next: string | null, billedUntil: string | null, dimensions: string[]}>} */
export async function report(query, signal) {
  await checkSize(query, signal);
  const response = await request("report", query, signal);
  const [next, billedUntil] = ["X-Next-Offset", "X-Billed-Until"].map((name) => response.headers.get(name));
  const dimensions = response.headers.get("X-Dimensions")?.split(",").sort().map((name) => `dim:${name}`) ?? [];
  return { rows: await json(response), next, billedUntil, dimensions };
}

/** Refuses, as the API refuses too many sums, a query that would read too many lines to wait for. It is quick, because
 * the API passes over the lines before an offset unread. @param {Query} query @param {AbortSignal} [signal] */
async function checkSize(query, signal) {
  const { by = "", lines, limit } = Object.fromEntries(query);
  if (limit || !(lines || by.split(",").some((column) => LINE_COLUMNS.includes(column)))) return;
  const selection = query.filter(([name]) => ["from", "to", "where"].includes(name));
  const { rows } = await report([...selection, ["lines", "true"], ["limit", "1"], ["offset", MOST_LINES]], signal);
  if (rows.length) throw new ApiError(TOO_LARGE, `more than ${MOST_LINES} lines`);
}

/** Fails rather than give a part. @param {Query} query @param {string} format
 * @returns {Promise<{blob: Blob, incomplete: boolean}>} */
export async function csv(query, format) {
  await checkSize(query);
  const response = await request("report", [...query, ["format", format]]);
  const incomplete = response.headers.get("X-Incomplete-Hours") !== "0";
  return { blob: await response.blob().catch(unanswered), incomplete };
}
