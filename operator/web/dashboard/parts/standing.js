/** Where a Budget stands, as its status says. */

import { hourText } from "../data/calendar.js";
import { conditionOf } from "../data/catalog.js";
import { parse, parseIfAny } from "../data/decimal.js";
import { say } from "../words.js";
import { html, link } from "./dom.js";
import { badge, bar, figure, incompleteMark, name, note, unit } from "./figures.js";

/** @typedef {{namespace: string, name: string, generation: number, spec: Record<string, any>,
 * status?: Record<string, any>}} Budget */

/** Worst first, each with its tone. */
const STATES = {
  Exhausted: "bad",
  ForecastOverrun: "warning",
  ThresholdPassed: "warning",
  NoMatch: "warning",
  NoFigures: "plain",
  OnTrack: "good",
};

/** @param {Budget} budget */
export const budgetKey = (budget) => `${budget.namespace}/${budget.name}`;
/** @param {Budget} budget */
export const hasFigures = (budget) => budget.status?.spent !== undefined;
/** A status keeps its figures while they cannot be worked out again. @param {Budget} budget */
export const isCurrent = (budget) =>
  budget.status?.observedGeneration === budget.generation && conditionOf(budget.status, "Ready")?.status === "True";

/** @param {Budget} budget */
export function stateOf(budget) {
  const reason = conditionOf(budget.status, "WithinBudget")?.reason;
  return hasFigures(budget) && Object.hasOwn(STATES, reason) ? reason : "NoFigures";
}

/** @param {Budget[]} budgets */
export function worstFirst(budgets) {
  const rank = (/** @type {Budget} */ budget) => Object.keys(STATES).indexOf(stateOf(budget));
  const used = (/** @type {Budget} */ budget) => parseIfAny(budget.status?.percent) ?? 0n;
  return budgets.toSorted((a, b) => rank(a) - rank(b) || Number(used(b) - used(a)));
}

/** @param {Budget} budget */
export function badges(budget) {
  return html(
    "span",
    { class: "badges" },
    badge(STATES[stateOf(budget)], say(stateOf(budget))),
    budget.status?.blocked?.length > 0 && badge("bad", say("blocking")),
    hasFigures(budget) && !isCurrent(budget) && badge("warning", say("outOfDate")),
    budget.status?.incompleteHours > 0 && incompleteMark(),
  );
}

/** What is spent, and paler what will be, of the amount. @param {Budget} budget */
export function meter(budget) {
  if (!hasFigures(budget)) return false;
  const [spent, forecast, limit] = ["spent", "forecast", "amount"].map((key) => parse(budget.status[key]));
  const tone = STATES[stateOf(budget)];
  return bar(limit, [spent, tone], [forecast - spent, `${tone} expected`]);
}

/** @param {Budget} budget */
export function outlook(budget) {
  const { exhaustedAt } = budget.status ?? {};
  if (!hasFigures(budget) || stateOf(budget) === "NoMatch")
    return conditionOf(budget.status, "Ready")?.message ?? say("notAssessed");
  return exhaustedAt
    ? say(stateOf(budget) === "Exhausted" ? "ranOut" : "runsOut", hourText(exhaustedAt))
    : say("lasts");
}

/** @param {Budget} budget */
export const budgetLink = (budget) => link({ tab: "budgets", budget: budgetKey(budget) }, {}, name(budget.name));

/** In a few lines. @param {Budget} budget */
export function budgetItem(budget) {
  const { spent, amount, currency } = budget.status ?? {};
  return html(
    "li",
    {},
    html("div", { class: "between" }, html("b", {}, budgetLink(budget)), badges(budget)),
    meter(budget),
    html(
      "div",
      { class: "between" },
      note(outlook(budget)),
      hasFigures(budget) && html("span", {}, figure(parse(spent)), " / ", figure(parse(amount)), unit(currency)),
    ),
  );
}
