/** Days as 2026-12-03 and months as 2026-12. They are dates in each model's zone, and so have none here. */

export const HOUR = 3_600_000;
export const DAY = 24 * HOUR;

/** @type {string | undefined} */
let modelsToday;

/** @param {string | undefined} day Where the bills are made. Without it, the browser's date stands in. */
export const setToday = (day) => (modelsToday = day);
/** @param {number | Date} moment @param {string} [timeZone] */
const wallClock = (moment, timeZone) => new Date(moment).toLocaleString("sv", { timeZone });
/** @param {number | Date} moment @param {string} [timeZone] */
export const dayAt = (moment, timeZone) => wallClock(moment, timeZone).slice(0, 10);
export const today = () => modelsToday ?? dayAt(Date.now());
export const thisMonth = () => today().slice(0, 7);

/** @param {string} text */
export const isMonth = (text) => /^2\d{3}-(0[1-9]|1[0-2])$/.test(text);

/** @param {number} year @param {number} month From 0; it and the day may overflow. @param {number} day */
const dayOf = (year, month, day) => new Date(Date.UTC(year, month, day)).toISOString().slice(0, 10);

/** That many days or months later. Anything else comes back as it is, for the API to refuse. @param {string} period */
export function after(period, count = 1) {
  if (!/^2\d{3}-\d\d(-\d\d)?$/.test(period)) return period;
  const [year, month, day] = period.split("-").map(Number);
  if (!dayOf(year, month - 1, day ?? 1).startsWith(period)) return period;
  return day === undefined ? dayOf(year, month - 1 + count, 1).slice(0, 7) : dayOf(year, month - 1, day + count);
}

/** @param {string} month */
export const daysOfMonth = (month) => ({ from: `${month}-01`, through: after(`${after(month)}-01`, -1) });

/** The moment at which the day begins. @param {string} day @param {string} timeZone */
export function midnight(day, timeZone) {
  const inUtc = Date.parse(day);
  return 2 * inUtc - Date.parse(`${wallClock(inUtc, timeZone).replace(" ", "T")}Z`);
}

/** Those given, and all between them, in order. @param {string[]} periods */
export function spanning(periods) {
  const sorted = [...new Set(periods)].sort();
  const all = sorted.slice(0, 1);
  while (all.at(-1) < sorted.at(-1) && after(all.at(-1)) > all.at(-1)) all.push(after(all.at(-1)));
  return all;
}

/** @returns {Record<string, {from: string, through: string}>} */
export function presets() {
  const year = today().slice(0, 4);
  return {
    thisMonth: daysOfMonth(thisMonth()),
    lastMonth: daysOfMonth(after(thisMonth(), -1)),
    sevenDays: { from: after(today(), -6), through: today() },
    thirtyDays: { from: after(today(), -29), through: today() },
    thisYear: { from: `${year}-01-01`, through: `${year}-12-31` },
    allTime: { from: "", through: "" },
  };
}

/** @param {string} hour In RFC 3339. */
export const hourText = (hour) => hour.slice(0, 16).replace("T", " ");

/** In the document's language. @param {string} month */
export const monthText = (month) =>
  new Date(month).toLocaleDateString(document.documentElement.lang, {
    year: "numeric",
    month: "long",
    timeZone: "UTC",
  });
