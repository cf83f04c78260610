/** Requests to the report API, and the token that they take. The token lasts as long as the browser's tab. */

import { watchdog } from "./watchdog.js";

/** @typedef {Record<string, string>} Row */
/** @typedef {string[][]} Query Names and values. */

const TOKEN_KEY = `slark-operator token ${new URL(".", location.href).pathname}`;
const TRIES_WHEN_BUSY = 4;
/** Of a browser's six connections to a host, one is left for a download and one for the watchdog. */
const MOST_AT_ONCE = 4;
export const [UNANSWERED, UNAUTHORIZED, TIMED_OUT, TOO_LARGE, BUSY] = [0, 401, 408, 422, 429];

export const token = {
  get: () => sessionStorage.getItem(TOKEN_KEY),
  set: (/** @type {string} */ text) => sessionStorage.setItem(TOKEN_KEY, text.replace(/^\s*Bearer\s|\s/gi, "")),
  forget: () => sessionStorage.removeItem(TOKEN_KEY),
};

export class ApiError extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message = "") {
    super(message);
    this.status = status;
  }
}

/** One try. It fails rather than give a part.
 * @param {URL} url @param {AbortSignal} signal @param {"text" | "blob"} form
 * @param {(bytes: number) => void} progress */
async function exchange(url, signal, form, progress) {
  const typed = token.get();
  if (typed !== null && !/^[!-~]+$/.test(typed)) throw new ApiError(UNAUTHORIZED);
  const headers = { Accept: "application/json", ...(typed && { Authorization: `Bearer ${typed}` }) };
  const silence = new AbortController();
  const dog = watchdog(() => silence.abort());
  let bytes = 0;
  const counter = new TransformStream({
    transform(chunk, stream) {
      dog.feed();
      progress((bytes += chunk.length));
      stream.enqueue(chunk);
    },
  });
  let response, body;
  try {
    response = await fetch(url, { headers, cache: "no-store", signal: AbortSignal.any([signal, silence.signal]) });
    const whole = new Response(response.body.pipeThrough(counter));
    body = await (response.ok ? whole[form]() : whole.json().catch(() => ({})));
  } catch {
    throw new ApiError(silence.signal.aborted ? TIMED_OUT : UNANSWERED);
  } finally {
    dog.stop();
  }
  if (!response.ok) throw new ApiError(response.status, body.error ?? `HTTP ${response.status}`);
  return { body, headers: response.headers };
}

/** A refused token is also told to the window, as the event "unauthorized".
 * @param {string} path @param {Query} query @param {AbortSignal} signal @param {"text" | "blob"} form
 * @param {(bytes: number) => void} progress @returns {Promise<{body: any, headers: Headers}>} */
export async function transfer(path, query, signal, form, progress = () => {}) {
  const url = new URL(`api/v1/${path}?${new URLSearchParams(query)}`, location.href);
  for (let tries = 1; ; tries++) {
    try {
      return await exchange(url, signal, form, progress).finally(() => signal.throwIfAborted());
    } catch (error) {
      if (error.status === UNAUTHORIZED) dispatchEvent(new Event("unauthorized"));
      if (error.status !== BUSY || tries === TRIES_WHEN_BUSY) throw error;
    }
    // Requests that this page has abandoned count against the caller until the operator notices.
    await new Promise((resume) => setTimeout(resume, tries * 1000));
  }
}

let underWay = 0;
/** @type {(() => void)[]} */
const waiting = [];

/** Waits for its turn. @param {string} path @param {Query} query @param {AbortSignal} signal
 * @returns {Promise<{body: string, headers: Headers}>} */
export async function request(path, query, signal) {
  if (++underWay > MOST_AT_ONCE) await new Promise((turn) => waiting.push(turn));
  try {
    return await transfer(path, query, signal, "text");
  } finally {
    underWay--;
    waiting.shift()?.();
  }
}
