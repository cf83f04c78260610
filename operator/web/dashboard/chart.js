/** A stacked bar chart, and a legend that reads out the period under the pointer. */

import { ONE, grouped, ratio } from "./decimal.js";
import { html, replace, svg } from "./dom.js";
import { figure, seriesName, unit } from "./figures.js";
import { incompleteMark } from "./notices.js";
import { say } from "./words.js";

/** @typedef {import("./pivot.js").Pivot} Pivot */

const HEIGHT = 290;
const TOP = 22;
const BASE = HEIGHT - 28;
const WIDEST_BAR = 64;
const LABEL_WIDTH = 62;
const DIGIT_WIDTH = 7;

/** Round values from 0 to at least `highest`. @param {bigint} highest */
function ticksUpTo(highest) {
  const power = 10n ** BigInt(String((highest || ONE) / 5n).length - 1);
  const step = [1n, 2n, 5n, 10n].map((factor) => factor * power).find((size) => size * 5n >= (highest || ONE));
  const ticks = [0n, step];
  while (ticks.at(-1) < highest) ticks.push(ticks.at(-1) + step);
  return ticks;
}

/** @param {Pivot} data @param {string} period @param {number} x @param {number} width
 * @param {(value: bigint) => number} yOf */
function stack(data, period, x, width, yOf) {
  let below = 0n;
  return data.stacks.map((series, index) => {
    const bottom = yOf(below);
    below += series.values.get(period) ?? 0n;
    const y = yOf(below);
    return y < bottom && svg("rect", { class: `bar colour-${index}`, x: x - width / 2, y, width, height: bottom - y });
  });
}

/** @param {Pivot} data @param {Set<string>} incomplete @param {number} width @param {(period: string) => void} point */
function draw(data, incomplete, width, point) {
  const ticks = ticksUpTo([...data.all.values.values()].reduce((a, b) => (a > b ? a : b), 0n));
  const yOf = (/** @type {bigint} */ value) => BASE - (BASE - TOP) * ratio(value, ticks.at(-1));
  const left = 12 + DIGIT_WIDTH * Math.max(...ticks.map((tick) => grouped(tick).length));
  const slot = (width - left) / data.periods.length;
  const grid = ticks.flatMap((tick) => [
    svg("line", { x1: left, x2: width, y1: yOf(tick), y2: yOf(tick) }),
    svg("text", { x: left - 8, y: yOf(tick) + 4, "text-anchor": "end" }, grouped(tick)),
  ]);
  const columns = data.periods.map((period, index) => {
    const x = left + slot * (index + 0.5);
    const labelled = index % Math.ceil(LABEL_WIDTH / slot) === 0 && x + LABEL_WIDTH / 3 < width;
    const label = period.length > "2026-12".length ? period.slice("2026-".length) : period;
    const top = yOf(data.all.values.get(period) ?? 0n);
    return svg("g", { pointerenter: () => point(period) },
      svg("rect", { class: "slot", x: x - slot / 2, y: 0, width: slot, height: BASE }),
      stack(data, period, x, Math.min(slot * 0.7, WIDEST_BAR), yOf),
      incomplete.has(period) && svg("path", { class: "gap", d: `M${x} ${top - 15}l5.5 10h-11z` }),
      labelled && svg("text", { x, y: BASE + 19, "text-anchor": "middle" }, label));
  });
  return svg("svg", { viewBox: `0 0 ${width} ${HEIGHT}`, height: HEIGHT }, grid, columns);
}

/** @param {Pivot} data @param {Set<string>} incomplete @param {string} unitName @param {string} [period] */
function legend(data, incomplete, unitName, period) {
  const valueOf = (series) => figure(period ? series.values.get(period) : series.total);
  const marked = period ? incomplete.has(period) : incomplete.size > 0;
  return [
    html("li", { class: "caption" }, period ?? say("wholePeriod"), marked && incompleteMark()),
    ...data.stacks.map((series, index) => html("li", {}, seriesName(series, index), valueOf(series))),
    html("li", { class: "sum" }, html("span", {}, say("total"), unit(unitName)), valueOf(data.all)),
  ];
}

/** @param {Pivot} data @param {Set<string>} incomplete Periods. @param {string} unitName @param {string} label */
export function chart(data, incomplete, unitName, label) {
  const key = html("ul", { class: "legend" }, legend(data, incomplete, unitName));
  const point = (/** @type {string=} */ period) => replace(key, legend(data, incomplete, unitName, period));
  const plot = html("div", { class: "plot", role: "img", "aria-label": label, pointerleave: () => point() });
  const observer = new ResizeObserver(() => {
    if (plot.isConnected) replace(plot, [draw(data, incomplete, plot.clientWidth, point)]);
    else observer.disconnect();
  });
  observer.observe(plot);
  return html("div", { class: "chart" }, plot, key);
}
