/** Days as 2026-12-03 and months as 2026-12. They are dates in each model's zone, and so have none here. */

/** @param {number} year @param {number} month From 0; it and the day may overflow. @param {number} day */
const dayOf = (year, month, day) => new Date(Date.UTC(year, month, day)).toISOString().slice(0, 10);

/** The next day or month. Anything else comes back as it is, for the API to refuse. @param {string} period */
export function after(period) {
  if (!/^2\d{3}-\d\d(-\d\d)?$/.test(period)) return period;
  const [year, month, day] = period.split("-").map(Number);
  if (!dayOf(year, month - 1, day ?? 1).startsWith(period)) return period;
  return day === undefined ? dayOf(year, month, 1).slice(0, 7) : dayOf(year, month - 1, day + 1);
}

/** Those given, and all between them, in order. @param {string[]} periods */
export function spanning(periods) {
  const sorted = [...new Set(periods)].sort();
  const all = sorted.slice(0, 1);
  while (all.at(-1) < sorted.at(-1) && after(all.at(-1)) > all.at(-1)) all.push(after(all.at(-1)));
  return all;
}

/** Those that reach the present have no end, because a model's zone may be a day ahead of the browser's.
 * @returns {Record<string, {from: string, through: string}>} */
export function presets() {
  const today = new Date();
  const [year, month] = [today.getFullYear(), today.getMonth()];
  return {
    thisMonth: { from: dayOf(year, month, 1), through: "" },
    lastMonth: { from: dayOf(year, month - 1, 1), through: dayOf(year, month, 0) },
    thirtyDays: { from: dayOf(year, month, today.getDate() - 29), through: "" },
    thisYear: { from: dayOf(year, 0, 1), through: "" },
    allTime: { from: "", through: "" },
  };
}

/** @param {string} hour In RFC 3339. */
export const hourText = (hour) => hour.slice(0, 16).replace("T", " ");
