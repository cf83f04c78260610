/** The requests of one view. It knows when their answers are out of date, and hands on those that are not. */

import { request } from "./api.js";

/** @typedef {import("./api.js").Query} Query */
/** @typedef {import("./api.js").Row} Row */
/** @typedef {{cluster: string, item: string, method: string, phase: string, from: string, to: string,
 * message?: string}} Gap */
/** @typedef {{version: string, billedFrom?: string, billedUntil?: string, timeZones: string[], currencies: string[],
 * incompleteHours: number, incompleteDays: string[], gaps: Gap[], earlierGaps: number}} Hours */
/** @typedef {{rows: Row[], count: number, droppedHours: number}} Report `count` is of all pages. */
/** @typedef {{hours: Hours, report: (more: Query) => Promise<Report>}} Selection */
/** @typedef {{body: string, headers: Headers}} Answer */

export class Reading {
  began = new Date();
  #abandon = new AbortController();
  signal = this.#abandon.signal;
  /** @type {{path: string, query: Query, body: string}[]} */
  #watched = [];
  /** By version and question. @type {Map<string, Answer>} */
  #answers = new Map();
  /** Those of the view before, which serve if only the order, page or language has changed. */
  #inherited = new Map();
  /** @type {Set<Promise<unknown>>} */
  #underWay = new Set();

  stop() {
    this.#abandon.abort();
  }

  /** Stops this one, and gives the one that follows it. */
  next() {
    this.stop();
    const next = new Reading();
    next.#inherited = this.#answers;
    return next;
  }

  forget() {
    this.#answers = new Map();
  }

  /** @param {string} path @param {Query} query */
  #request(path, query) {
    const answer = request(path, query, this.signal);
    const over = answer.catch(() => {}).then(() => this.#underWay.delete(over));
    this.#underWay.add(over);
    return answer;
  }

  /** Waits until nothing is under way, and nothing has followed from the last answer. */
  async finished() {
    do {
      await Promise.all(this.#underWay);
      await new Promise((resume) => setTimeout(resume));
    } while (this.#underWay.size);
  }

  /** For a cheap answer that changes whenever the figures do. @param {string} path @param {Query} query */
  async watch(path, query) {
    const { body } = await this.#request(path, query);
    this.#watched.push({ path, query, body });
    return JSON.parse(body);
  }

  async isOutdated() {
    const differs = async ({ path, query, body }) => (await request(path, query, this.signal)).body !== body;
    return (await Promise.all(this.#watched.map(differs))).includes(true);
  }

  /** @param {string} path @param {Query} query @param {string} version Of all that the answer depends on. */
  async #answer(path, query, version) {
    const key = JSON.stringify([path, query, version]);
    const answer = this.#answers.get(key) ?? this.#inherited.get(key) ?? (await this.#request(path, query));
    this.#answers.set(key, answer);
    return answer;
  }

  /** For an answer that holds as long as those which are watched do. @param {string} path @param {Query} query */
  async ask(path, query) {
    const version = this.#watched.map(({ body }) => body).join();
    return JSON.parse((await this.#answer(path, query, version)).body);
  }

  /** The hours come first, so that one which is billed meanwhile is marked needlessly, rather than left out unmarked.
   * @param {Query} selection @returns {Promise<Selection>} */
  async select(selection) {
    const hours = await this.watch("hours", selection);
    const report = async (/** @type {Query} */ more) => {
      const { body, headers } = await this.#answer("report", [...selection, ...more], hours.version);
      const rows = JSON.parse(body);
      const count = Number(headers.get("X-Total-Rows") ?? rows.length);
      return { rows, count, droppedHours: Number(headers.get("X-Dropped-Hours")) };
    };
    return { hours, report };
  }
}
