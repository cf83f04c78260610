/** Exact decimals, as BigInt counts of 10^-18. */

const PLACES = 18;
export const ONE = 10n ** BigInt(PLACES);

/** @param {string} text @returns {bigint} */
export function parse(text) {
  const match = /^(-?\d+)(?:\.(\d{1,18}))?$/.exec(text);
  if (!match) throw new RangeError(`"${text}" is not a decimal`);
  return BigInt(match[1] + (match[2] ?? "").padEnd(PLACES, "0"));
}

/** @param {string | undefined} text Empty where there is no figure. */
export const parseIfAny = (text) => (text ? parse(text) : undefined);

/** @param {Iterable<bigint>} values */
export const sum = (values) => [...values].reduce((total, value) => total + value, 0n);

/** @param {bigint} value */
export const abs = (value) => (value < 0n ? -value : value);

/** Every digit, as the API writes it. @param {bigint} value @returns {string} */
export function exact(value) {
  if (value < 0n) return `-${exact(-value)}`;
  return `${value / ONE}.${String(value % ONE).padStart(PLACES, "0")}`.replace(/\.?0*$/, "");
}

/** Half to even, like the ledger. @param {bigint} value @param {number} places @returns {bigint} */
export function round(value, places) {
  if (value < 0n) return -round(-value, places);
  const step = 10n ** BigInt(PLACES - places);
  const steps = value / step;
  const twiceTheRest = (value % step) * 2n;
  const up = twiceTheRest > step || (twiceTheRest === step && steps % 2n === 1n);
  return (up ? steps + 1n : steps) * step;
}

/** With thousands separators, and at least `places` decimals. @param {bigint} value */
export function grouped(value, places = 0) {
  const [whole, digits = ""] = exact(abs(value)).split(".");
  const fraction = digits.padEnd(places, "0");
  return (value < 0n ? "−" : "") + BigInt(whole).toLocaleString("en") + (fraction && `.${fraction}`);
}

/** For drawing only. @param {bigint} part @param {bigint} whole */
export const ratio = (part, whole) => (whole ? Number(part) / Number(whole) : 0);
