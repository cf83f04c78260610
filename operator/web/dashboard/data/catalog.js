/** The models, items and invoiced months that the caller may know of. */

import { inLanguage } from "../words.js";
import { setToday } from "./calendar.js";

/** @typedef {{en: string, zh: string}} Translation */
/** @typedef {{type: string, status: string, reason: string, message?: string}} Condition */
/** @typedef {{name: string, currency: string, timeZone: string, today: string, dimensions: string[],
 * conditions: Condition[]}} Model */
/** @typedef {{name: string, displayName: Translation, unit: Translation}} Method */
/** @typedef {{name: string, displayName: Translation, methods: Method[]}} Item */
/** @typedef {{model: string, month: string, by: string, closed: boolean}} Period */
/** @typedef {{sees: string, granted: boolean, namespace: string, models: Model[], items: Item[],
 * periods: Period[]}} Catalog */

/** @type {Catalog} */
export const NO_CATALOG = { sees: "", granted: false, namespace: "", models: [], items: [], periods: [] };
export let catalog = NO_CATALOG;

/** @param {Catalog} answer */
export function useCatalog(answer) {
  catalog = answer;
  setToday(catalog.models.map((model) => model.today).sort()[0]);
}

/** @param {{conditions?: Condition[]} | undefined} holder @param {string} type */
export const conditionOf = (holder, type) => holder?.conditions?.find((condition) => condition.type === type);

/** @param {string} name */
const itemOf = (name) => catalog.items.find((item) => item.name === name);

/** @param {string} item */
export const itemName = (item) => inLanguage(itemOf(item)?.displayName) || item;

/** @param {string} item @param {string} method */
export const methodName = (item, method) =>
  inLanguage(itemOf(item)?.methods.find((each) => each.name === method)?.displayName) || method;

/** @param {{item?: string, method?: string}} row */
export const chargeName = ({ item = "", method = "" }) =>
  [itemName(item), methodName(item, method)].filter(Boolean).join(" · ");

/** The ledger has the English unit of the hour's own time. One that has changed since stays as it is.
 * @param {{item?: string, method?: string, unit?: string}} row */
export function unitName({ item = "", method, unit = "" }) {
  const found = itemOf(item)?.methods.find((each) => each.name === method && each.unit.en === unit);
  return inLanguage(found?.unit) || unit;
}
