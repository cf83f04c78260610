/** Draws on a canvas with Chart.js. Its floating-point values place marks and label the axis, and nothing else. */

import { ONE, ratio } from "../data/decimal.js";
import { html } from "./dom.js";

/** @typedef {{values: Map<string, bigint>, colour: string, shape?: "area" | "dashed" | "line"}} Trace Without a shape
 * it is a stack of the bars. `colour` is a class. */

/** The colour that the style sheet gives this class in the present theme. @param {string} className */
function resolve(className) {
  const probe = document.body.appendChild(html("i", { class: `probe ${className}` }));
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

/** @param {Trace} trace @param {string[]} periods */
function dataset({ values, colour, shape }, periods) {
  const data = periods.map((period) => (values.has(period) ? ratio(values.get(period), ONE) : null));
  const paint = resolve(colour);
  if (!shape) return { type: "bar", data, backgroundColor: paint, maxBarThickness: 56, categoryPercentage: 0.86 };
  return {
    type: "line",
    data,
    borderColor: paint,
    borderWidth: shape === "line" ? 1.5 : 2.5,
    pointRadius: values.size > 1 ? 0 : 3,
    borderDash: shape === "dashed" ? [5, 5] : [],
    fill: shape === "area",
    backgroundColor: paint.replace("rgb", "rgba").replace(")", ", 0.14)"),
  };
}

/** Shades the chosen period, and puts a triangle over those that are incomplete.
 * @param {number[]} marked @param {() => number} chosen */
function marks(marked, chosen) {
  const [shade, warning] = [resolve("grid"), resolve("gap")];
  return {
    id: "marks",
    beforeDatasetsDraw({ ctx, chartArea: { top, height, width }, scales: { x }, data }) {
      const slot = width / data.labels.length;
      ctx.fillStyle = shade;
      if (chosen() >= 0) ctx.fillRect(x.getPixelForValue(chosen()) - slot / 2, top, slot, height);
      ctx.fillStyle = warning;
      for (const index of marked) ctx.fill(new Path2D(`M${x.getPixelForValue(index)} ${top - 13}l5 9h-10z`));
    },
  };
}

/** @param {string[]} periods @param {boolean} stacked */
function options(periods, stacked) {
  const ticks = { color: resolve("axis"), font: { family: getComputedStyle(document.body).fontFamily, size: 12 } };
  const short = (_, index) => periods[index].replace(/^\d{4}-(?=\d\d-)/, "");
  return {
    animation: false,
    events: [],
    maintainAspectRatio: false,
    locale: "en",
    layout: { padding: { top: 16 } },
    plugins: { legend: { display: false }, tooltip: { enabled: false } },
    scales: {
      x: {
        stacked,
        offset: true,
        grid: { display: false, borderColor: resolve("grid") },
        ticks: { ...ticks, maxRotation: 0, autoSkipPadding: 24, callback: short },
      },
      y: {
        stacked,
        beginAtZero: true,
        grid: { color: resolve("grid"), drawBorder: false, tickLength: 0 },
        ticks: { ...ticks, maxTicksLimit: 6, padding: 8, format: { notation: "compact", maximumSignificantDigits: 4 } },
      },
    },
  };
}

/** Draws into `box` for as long as that is in the page.
 * @param {HTMLElement} box @param {string[]} periods @param {Trace[]} traces @param {Set<string>} incomplete
 * @param {() => number} chosen The place of a period, or -1. */
export function plot(box, periods, traces, incomplete, chosen) {
  const canvas = box.appendChild(html("canvas", { "aria-hidden": "true" }));
  const marked = periods.flatMap((period, index) => (incomplete.has(period) ? [index] : []));
  let drawing = null;
  const observer = new ResizeObserver(() => {
    if (!box.isConnected) {
      observer.disconnect();
      return drawing?.destroy();
    }
    drawing ??= new Chart(canvas, {
      data: { labels: periods, datasets: traces.map((trace) => dataset(trace, periods)) },
      options: options(periods, !traces[0]?.shape),
      plugins: [marks(marked, chosen)],
    });
  });
  observer.observe(box);
  return {
    redraw: () => drawing?.draw(),
    /** The place of the period under the pointer. @param {PointerEvent} event */
    placeAt: (event) => drawing?.scales.x.getValueForPixel(event.clientX - canvas.getBoundingClientRect().left) ?? 0,
  };
}
