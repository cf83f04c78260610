/** What stands beside figures that may be too low, or in place of figures. */

import { ApiError, TOO_LARGE } from "./api.js";
import { hourText } from "./calendar.js";
import { html } from "./dom.js";
import { filterQuery, link, noFilters } from "./view.js";
import { say } from "./words.js";

const LISTED_HOURS = 48;

export const incompleteMark = () => html("span", { class: "mark" }, say("incomplete"));

/** @param {import("./api.js").Gap[]} gaps */
export function incompleteNotice(gaps) {
  if (!gaps.length) return false;
  const listed = gaps.slice(-LISTED_HOURS).reverse();
  return html("details", { id: "incomplete" },
    html("summary", {}, say(gaps.length > 1 ? "incompleteHours" : "incompleteHour", gaps.length)),
    html("ul", {},
      listed.map((gap) => html("li", {}, `${hourText(gap.hour)} UTC · ${say(gap.phase)}`)),
      gaps.length > listed.length && html("li", {}, say("andEarlier", gaps.length - listed.length))));
}

/** @param {string} kind A word, and the element's id. @param {string} hint @param {...(Node | false)} actions */
export function state(kind, hint, ...actions) {
  return html("section", { id: kind, class: "card state" }, html("h2", {}, say(kind)), html("p", {}, hint), actions);
}

/** @param {import("./view.js").View} view */
export function emptyState(view) {
  const filtered = filterQuery(view).length > 0;
  return state("empty", say(view.name === null ? "emptyHint" : "emptyNameHint"),
    view.name !== null && link({ tab: "statistics", by: "name", name: null }, { class: "button" }, say("listNames")),
    filtered && link(noFilters(view), { class: "button" }, say("clear")),
    Boolean(view.from || view.through) && link({ from: "", through: "" }, { class: "button" }, say("allTime")));
}

/** @param {import("./view.js").View} view */
export function tooLargeState(view) {
  return state("tooLarge", say("narrow"),
    view.by !== "namespace" && link({ by: "namespace" }, { class: "button" }, say("byNamespace")));
}

/** @param {Error} error */
export function causeOf(error) {
  if (!(error instanceof ApiError)) return error.message;
  return { 0: say("unreachable"), [TOO_LARGE]: say("narrow") }[error.status] ?? error.message;
}
