/** A chart with a legend that reads out one period: under the pointer, at a tap, or by the arrow keys. */

import { visit, address } from "../view.js";
import { say } from "../words.js";
import { html, link, replace } from "./dom.js";
import { figure, incompleteMark, swatch, unit } from "./figures.js";
import { plot } from "./plot.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {import("./plot.js").Trace & {label: Child, total?: bigint}} Trace */
/** @typedef {object} Picture
 * @property {string} title
 * @property {string[]} periods
 * @property {Trace[]} traces
 * @property {import("../data/pivot.js").Series} [whole] Their sum, if they have one.
 * @property {string} unitName
 * @property {Set<string>} incomplete Periods.
 * @property {(period: string) => import("../view.js").View} [opens] The view of one period. */

/** @param {Picture} picture */
function legend({ traces, whole, unitName, incomplete, opens }) {
  const caption = html("li", { class: "caption" });
  const entry = (series, className, ...label) => {
    const value = html("span", { class: "reading" });
    return { series, value, node: html("li", { class: className }, html("span", { class: "series" }, label), value) };
  };
  const entries = [
    ...traces.map((trace) => entry(trace, false, swatch(trace.colour), html("span", {}, trace.label))),
    ...(whole ? [entry(whole, "sum", html("span", {}, say("total"), unit(unitName)))] : []),
  ];
  /** @param {string | undefined} period */
  function read(period) {
    const marked = period ? incomplete.has(period) : incomplete.size > 0;
    const title = period && opens ? link(opens(period), {}, `${period} ›`) : (period ?? say("wholePeriod"));
    replace(caption, [html("span", {}, title, !whole && unit(unitName)), marked && incompleteMark()]);
    for (const { series, value } of entries)
      replace(value, [figure(period ? series.values.get(period) : series.total)]);
  }
  return {
    node: html(
      "ul",
      { class: "legend" },
      caption,
      entries.map(({ node }) => node),
    ),
    read,
  };
}

/** To a screen reader it is a slider over the periods, whose value is the legend. @param {Picture} picture */
export function chart(picture) {
  const { title, periods, traces, incomplete, opens } = picture;
  const key = legend(picture);
  const last = periods.length - 1;
  let [pinned, chosen] = [-1, -1];
  const box = html("div", {
    class: "plot",
    tabindex: 0,
    role: "slider",
    "aria-label": say("chart", title),
    "aria-valuemin": 0,
    "aria-valuemax": last,
    "aria-valuenow": 0,
    "aria-valuetext": say("wholePeriod"),
  });
  const { redraw, placeAt } = plot(box, periods, traces, incomplete, () => chosen);
  const within = (/** @type {number} */ place) => Math.max(0, Math.min(last, place));

  /** @param {number} place -1 for the whole. */
  function choose(place) {
    if (place === chosen) return;
    key.read(periods[(chosen = place)]);
    redraw();
  }
  /** @param {number} place */
  function pin(place) {
    choose((pinned = place));
    box.ariaValueNow = String(within(place));
    box.ariaValueText = [...key.node.children].map((item) => item.innerText.replace(/\s+/g, " ")).join("; ");
  }

  box.addEventListener("pointermove", (event) => event.pointerType === "mouse" && choose(within(placeAt(event))));
  box.addEventListener("pointerleave", () => choose(pinned));
  box.addEventListener("click", (event) => pin(within(placeAt(event)) === pinned ? -1 : within(placeAt(event))));
  box.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && opens && pinned >= 0) return visit(address(opens(periods[pinned])));
    const [back, on] = [pinned < 0 ? last : within(pinned - 1), within(pinned + 1)];
    const place = { ArrowLeft: back, ArrowDown: back, ArrowRight: on, ArrowUp: on, Home: 0, End: last, Escape: -1 }[
      event.key
    ];
    if (place === undefined || event.altKey) return;
    event.preventDefault();
    pin(place);
  });
  key.read(undefined);
  return html("div", { class: "chart" }, box, key.node);
}
