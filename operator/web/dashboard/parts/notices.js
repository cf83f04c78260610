/** What stands beside figures that may be too low or too old, or in place of figures. */

import { ApiError, TIMED_OUT, TOO_LARGE, UNANSWERED } from "../data/api.js";
import { HOUR, hourText } from "../data/calendar.js";
import { chargeName } from "../data/catalog.js";
import { hasAccess, session } from "../data/session.js";
import { activeFilters, noFilters } from "../view.js";
import { say } from "../words.js";
import { html, link, restoreFocus } from "./dom.js";
import { name, note } from "./figures.js";

/** @typedef {import("../view.js").View} View */
/** @typedef {import("./dom.js").Child} Child */
/** @typedef {import("../data/reading.js").Hours} Hours */

/** @param {string} id A word. */
const refreshButton = (id) =>
  html("button", { id, type: "button", click: () => dispatchEvent(new Event("refresh")) }, say(id));

/** Says which days the figures are of, in which zone, and how far billing has come.
 * @param {string} period @param {Hours} hours */
export function scopeLine(period, { timeZones, billedUntil }) {
  return html(
    "p",
    { id: "scope" },
    html("b", {}, period),
    timeZones.length > 0 && html("span", {}, say(timeZones.length > 1 ? "inZones" : "inZone", timeZones.join(", "))),
    billedUntil &&
      html("span", {}, say("billedUntil"), " ", html("time", { datetime: billedUntil }, hourText(billedUntil)), " UTC"),
  );
}

/** @param {View} view */
export const rangeText = ({ from, through }) =>
  from && through
    ? from === through
      ? from
      : `${from} – ${through}`
    : from
      ? say("since", from)
      : through
        ? say("until", through)
        : say("allTime");

/** @param {import("../data/reading.js").Gap} gap */
function gapItem(gap) {
  const end = hourText(gap.to).slice(gap.to.startsWith(gap.from.slice(0, 10)) ? 11 : 0);
  const length = say("hours", (Date.parse(gap.to) - Date.parse(gap.from)) / HOUR);
  return html(
    "li",
    {},
    html("b", {}, name(gap.cluster), " · ", gap.item ? chargeName(gap) : say("everyItem")),
    " ",
    html("span", {}, `${hourText(gap.from)} – ${end} UTC · ${length} · ${say(gap.phase)}`),
    gap.message && note(gap.message),
  );
}

/** @param {Hours} hours */
export function incompleteNotice({ incompleteHours, gaps, earlierGaps }) {
  if (!incompleteHours) return false;
  const clusters = [...new Set(gaps.map((gap) => gap.cluster))].sort();
  const places = clusters.slice(0, 3).join(", ") + (clusters.length > 3 ? ", …" : "");
  return html(
    "details",
    { id: "incomplete", class: "notice" },
    html("summary", {}, say("incompleteHours", incompleteHours, places)),
    html("ul", {}, gaps.toReversed().map(gapItem), earlierGaps > 0 && html("li", {}, say("andEarlier", earlierGaps))),
  );
}

/** @param {number} hours */
export const droppedNotice = (hours) => hours > 0 && html("p", { class: "notice dropped" }, say("droppedHours", hours));

/** @param {string} text @param {Date} loaded */
export function staleNotice(text, loaded) {
  const time = loaded.toLocaleString(document.documentElement.lang, { dateStyle: "medium", timeStyle: "short" });
  return html("div", { class: "notice" }, html("p", {}, text, " ", say("loadedAt", time)), refreshButton("refresh"));
}

/** @param {string} kind A word, and the element's id. @param {string} hint @param {...Child} actions */
export function state(kind, hint, ...actions) {
  return html(
    "section",
    { id: kind, class: "card state" },
    html("h2", {}, say(kind)),
    html("p", {}, hint),
    html("div", { class: "tools" }, actions),
  );
}

/** Marks a state that lacking rights would cause too. @param {HTMLElement} node */
export function asEmpty(node) {
  node.classList.add("empty");
  return node;
}

/** @param {Child} child */
export const isEmptyState = (child) => child instanceof Element && child.classList.contains("empty");

/** @param {View} view */
export function emptyState(view) {
  const typed = ["pod", "workload", "name"].find((key) => view[key]);
  const action = (changes, word, ...values) => link(changes, { class: "button" }, say(word, ...values));
  return asEmpty(
    state(
      "empty",
      view.search ? say("emptySearchHint", view.search) : say("emptyHint"),
      typed && action({ [typed]: null, search: view[typed] }, "searchFor", view[typed]),
      (activeFilters(view).length > 0 || view.search) && action(noFilters(view), "clear"),
      (view.from || view.through) && action({ from: "", through: "" }, "allTime"),
    ),
  );
}

/** @param {View} view */
export function refusalState(view) {
  const { user } = session.caller;
  if (!hasAccess()) return state("noAccess", say("noAccessHint", user), refreshButton("retry"));
  return state("notYours", say("notYoursHint", user), link(noFilters(view), { class: "button" }, say("clear")));
}

/** @param {Error} error */
export function causeOf(error) {
  const word =
    error instanceof ApiError &&
    { [UNANSWERED]: "unreachable", [TIMED_OUT]: "hung", [TOO_LARGE]: "narrow" }[error.status];
  return word ? say(word) : error.message;
}

/** A fault of the page's own goes to the console too. @param {Error} error */
function reportIfOurs(error) {
  if (!(error instanceof ApiError) && error.name !== "AbortError") reportError(error);
}

/** @param {Error} error */
export function errorState(error) {
  reportIfOurs(error);
  return state("error", causeOf(error), refreshButton("retry"));
}

/** @param {string} className */
const skeleton = (className) =>
  html(
    "div",
    { class: `skeleton ${className}`, "aria-busy": "true" },
    html("span", { class: "unseen" }, say("loading")),
  );

export const loadingState = () =>
  html(
    "div",
    { id: "loading" },
    html(
      "div",
      { class: "tiles" },
      [1, 2, 3, 4].map(() => skeleton("card tile")),
    ),
    skeleton("card"),
  );

/** Holds the place of a part that the rest of the view does not wait for.
 * @param {Promise<Child>} content @param {string} className Of what stands in for it. */
export function later(content, className = "") {
  const node = skeleton(className);
  const failure = (/** @type {Error} */ error) => {
    reportIfOurs(error);
    const retry = refreshButton("retry");
    retry.removeAttribute("id");
    return html("div", { class: `${className} failed` }, html("p", { class: "failure" }, causeOf(error)), retry);
  };
  const place = html("div", { class: "place" }, node);
  content.catch(failure).then((child) => {
    place.replaceChildren(...html("div", {}, child).childNodes);
    restoreFocus();
  });
  return place;
}

/** For a card that has nothing to list. @param {string} text */
export const quietNote = (text) => html("p", { class: "nothing" }, text);
