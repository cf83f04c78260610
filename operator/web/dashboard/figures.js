/** How figures and names look. */

import { hourText } from "./calendar.js";
import { ONE, exact, grouped, round } from "./decimal.js";
import { html } from "./dom.js";
import { say } from "./words.js";

/** Holds the rounded and the exact text; the style sheet shows one. A small charge never reads as nothing.
 * @param {bigint | undefined} value Undefined if nothing was billed. */
export function figure(value) {
  if (value === undefined) return html("span", { class: "quiet" }, "–");
  const rounded = round(value, 2);
  return html("data", { value: exact(value), title: say("exactly", grouped(value)) },
    html("span", { class: "rounded" }, value && !rounded ? "<0.01" : grouped(rounded, 2)),
    html("span", { class: "exact" }, grouped(value, 2)));
}

/** @param {string} text */
export const unit = (text) => html("span", { class: "unit" }, ` ${text}`);

/** @param {bigint} part @param {bigint} whole */
export const percent = (part, whole) => (whole ? `${grouped(round((part * 100n * ONE) / whole, 1), 1)}%` : "–");

/** Isolated, so that right-to-left text in a name cannot reorder the figures beside it. @param {string} text */
export const name = (text, shown = text) => html("bdi", { class: !text && "quiet", title: text }, shown || say("none"));

/** Without the first part of a long DEVICE/NAMESPACE/POD, which would leave no room for the pod. @param {string} text */
export const shortName = (text) => name(text, text.replace(/^[^/]{30,}\//, "…/"));

/** @param {import("./pivot.js").Series} series @param {number} index Its place in the stack. */
export function seriesName(series, index) {
  const text = series.others ? say("other", series.others) : shortName(series.name);
  return html("span", { class: "series" }, html("i", { class: `swatch colour-${index}` }), text);
}

/** @param {string} label @param {import("./dom.js").Child[]} value @param {import("./dom.js").Child[]} note */
export function tile(label, value, note) {
  return html("div", { class: "card tile" },
    html("h2", {}, label), html("p", { class: "value" }, value), html("p", {}, note));
}

/** @param {string | null} moment */
export const billedUntilTile = (moment) => moment && tile(say("billedUntil"),
  [html("time", { datetime: moment }, hourText(moment)), unit("UTC")], [say("billedUntilNote")]);

/** @param {string} label @param {bigint} total @param {string} unitName @param {Node | false} mark */
export function totalTile(label, total, unitName, mark) {
  const node = tile(label, [figure(total), unit(unitName)], [say("exactly", grouped(total)), mark]);
  node.dataset.total = unitName;
  return node;
}
