/** How figures and names look. */

import { itemName, methodName } from "../data/catalog.js";
import { ONE, exact, grouped, ratio, round } from "../data/decimal.js";
import { columnOf } from "../view.js";
import { say } from "../words.js";
import { html } from "./dom.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {import("../data/api.js").Row} Row */

export const IDLE = "__idle__";
export const DROPPED = "__dropped__";
/** The words for the values that the operator itself gives. */
const STAND_INS = new Map([
  ["", "none"],
  [IDLE, "idleCapacity"],
  ["__unattributed__", "unattributed"],
  [DROPPED, "notKept"],
]);

export const dash = () => html("span", { class: "quiet" }, "–");

/** Holds the rounded and the exact text; the style sheet shows one. A small charge never reads as nothing.
 * @param {bigint | undefined} value Undefined if there is none.
 * @param {string} plus What a positive one begins with. */
export function figure(value, plus = "") {
  if (value === undefined) return dash();
  const [rounded, sign] = [round(value, 2), value > 0n ? plus : ""];
  const tiny = value > 0n ? `${sign}<0.01` : "−<0.01";
  return html(
    "data",
    { value: exact(value), title: say("exactly", grouped(value)) },
    html("span", { class: "rounded" }, value && !rounded ? tiny : sign + grouped(rounded, 2)),
    html("span", { class: "exact" }, sign + grouped(value, 2)),
  );
}

/** @param {string} text */
export const unit = (text) => [" ", html("span", { class: "unit" }, text)];

/** @param {bigint | undefined} value @param {string} unitName */
export const amount = (value, unitName, plus = "") =>
  html("span", { class: "amount" }, figure(value, plus), value !== undefined && unit(unitName));

/** @param {bigint} part @param {bigint} whole */
export function percent(part, whole) {
  if (!whole) return "–";
  const rounded = round((part * 100n * ONE) / whole, 1);
  return part && !rounded ? `${part < 0n ? "−" : ""}<0.1%` : `${grouped(rounded, 1)}%`;
}

/** @param {string} value */
export const plainName = (value) => (STAND_INS.has(value) ? say(STAND_INS.get(value)) : value);

/** @param {string} key A filter. @param {string} value @param {string} item Whose method it may be. */
export const valueText = (key, value, item = "") =>
  (key === "item" ? itemName(value) : key === "method" ? methodName(item, value) : "") || plainName(value);

/** Lets a line break after a slash, before it breaks within a word. @param {string} text */
const breakable = (text) => text.split(/(?<=\/)/).map((part, index) => [index > 0 && html("wbr"), part]);

/** Isolated, so that right-to-left text in a name cannot reorder the figures beside it. @param {string} value */
export const name = (value, text = plainName(value)) =>
  html("bdi", { class: STAND_INS.has(value) && "stand-in", title: text !== value && value }, breakable(text));

/** @param {string} key A filter. @param {Row} row */
export const nameIn = (key, row) => name(row[columnOf(key)], valueText(key, row[columnOf(key)], row.item));

/** @param {...Child} content */
export const note = (...content) => html("small", {}, content);

/** @param {string} tone @param {string} text */
export const badge = (tone, text) => html("span", { class: `badge ${tone}` }, text);

export const incompleteMark = () => html("span", { class: "badge warning mark" }, say("incomplete"));

/** Parts of a whole, side by side. The figures stand beside it.
 * @param {bigint} whole @param {...[bigint, string]} parts Each with the class of its colour. */
export function bar(whole, ...parts) {
  return html(
    "span",
    { class: "bar", "aria-hidden": "true" },
    parts.map(([value, colour]) => {
      const part = html("i", { class: colour });
      part.style.width = `${100 * Math.max(0, Math.min(1, ratio(value, whole)))}%`;
      return part;
    }),
  );
}

/** A bar with its percentage beside it. @param {Child} picture @param {Child} text */
export const share = (picture, text) =>
  html("span", { class: "share" }, picture, html("span", { class: "percent" }, text));

/** @param {string} colour A class. */
export const swatch = (colour) => html("i", { class: `swatch ${colour}` });

/** @param {import("./dom.js").Attributes} attributes @param {string} label @param {Child[]} values One to a line.
 * @param {...Child} notes */
export function tile(attributes, label, values, ...notes) {
  return html(
    "div",
    { class: "card tile", ...attributes },
    html("h2", {}, label),
    values.map((value) => html("p", { class: "value" }, value)),
    html("p", {}, notes),
  );
}

/** A figure for each currency, which are never added up.
 * @param {Map<string, bigint>} totals @param {(node: Node) => Node} wrap */
export const amounts = (totals, wrap = (node) => node, plus = "") =>
  totals.size ? [...totals].map(([currency, total]) => wrap(amount(total, currency, plus))) : [dash()];

/** @param {string} label @param {Map<string, bigint>} totals @param {boolean} incomplete */
export const totalTile = (label, totals, incomplete) =>
  tile(
    { "data-total": true },
    label,
    amounts(totals),
    say("exactly", [...totals.values()].map((total) => grouped(total)).join(" · ")),
    incomplete && incompleteMark(),
  );

/** @param {...Child} content */
export const tiles = (...content) => html("div", { class: "tiles" }, content);
