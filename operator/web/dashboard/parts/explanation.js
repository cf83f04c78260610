/** One line, worked out in words. Its quantity, price and amount are the ledger's own. */

import { chargeName, unitName } from "../data/catalog.js";
import { ONE, grouped, parse, round } from "../data/decimal.js";
import { say } from "../words.js";
import { html, link } from "./dom.js";
import { DROPPED, IDLE, name, note, percent, plainName } from "./figures.js";

/** @typedef {import("../data/api.js").Row} Row */
/** @typedef {import("./dom.js").Child} Child */

/** @param {Row} line @returns {Record<string, string>} */
export const labelsOf = (line) => JSON.parse(line.labels || "{}");
/** @param {Row} line @returns {Record<string, string>} */
const dimensionsOf = (line) => JSON.parse(line.dimensions || "{}");
/** @param {string} text */
const readable = (text) => grouped(parse(text));
/** @param {string} key */
const labelName = (key) => (key === "modelName" ? say("card") : key);

/** @param {string} title @param {Child} text @param {...Child} notes */
const entry = (title, text, ...notes) =>
  html(
    "div",
    {},
    html("dt", {}, title),
    html(
      "dd",
      {},
      text,
      notes.map((each) => each && note(each)),
    ),
  );

/** The reading in the unit that is priced. @param {Row} line */
function converted(line) {
  const raw = parse(line.mean || line.sum);
  const value = round((raw * ONE) / parse(line.divisor), 9);
  return { raw, text: (value * parse(line.divisor) === raw * ONE ? "" : "≈") + grouped(value) };
}

/** @param {Row} line */
function metering(line) {
  const [gauge, unit] = [line.mean !== "", unitName(line)];
  const quantity = `${readable(line.quantity)} ${unit}`;
  if (line.name === DROPPED || !(line.mean || line.sum)) return [entry(say("quantity"), quantity, say("sumOfDropped"))];
  if (line.namespace === IDLE) return [entry(say("quantity"), quantity, say("idleMeans"))];

  const { raw, text } = converted(line);
  const level = gauge ? (/^(.+?)(-hours?|·?小?时)$/.exec(unit)?.[1] ?? "") : unit;
  const reading = `${text} ${level}`.trim();
  const conversion =
    line.divisor !== "1" && say("conversion", grouped(raw), readable(line.divisor), level || say("oneUnit"));
  if (!gauge) return [entry(say("measured"), say("counted", reading), conversion), entry(say("quantity"), quantity)];
  const raised = parse(line.minimumMinutes) > parse(line.minutesSeen);
  const minutes = readable(raised ? line.minimumMinutes : line.minutesSeen);
  return [
    entry(say("measured"), say("held", reading, readable(line.minutesSeen)), conversion),
    entry(say("quantity"), say("prorated", reading, minutes, quantity), raised && say("minimumApplies", minutes)),
  ];
}

/** `override` names what matched, as in "overrides[0]: modelName=A100, day=Sat". A value may hold a comma, so the
 * line's own values are looked for in it.
 * @param {Row} line */
function priceReason(line) {
  if (!line.override) return say("basePrice");
  const facts = [
    ...Object.entries(labelsOf(line)).map(([key, value]) => [key, labelName(key), value]),
    ...Object.entries(dimensionsOf(line)).map(([key, value]) => [`dim:${key}`, key, value]),
    ...["cluster", "project", "namespace"].map((key) => [key, say(key), line[key]]),
  ];
  const matched = facts.filter(([key, , value]) => `${line.override},`.includes(` ${key}=${value},`));
  const [, day] = / day=(Mon|Tue|Wed|Thu|Fri|Sat|Sun)\b/.exec(line.override) ?? [];
  const [, start, end] = / hours=(\d\d)-(\d\d)/.exec(line.override) ?? [];
  const reasons = [
    ...matched.map(([, title, value]) => say("is", title, plainName(value))),
    ...(day ? [say(day)] : []),
    ...(start ? [say("betweenHours", start, end)] : []),
  ];
  const rule = Number(/\d+/.exec(line.override)[0]) + 1;
  return reasons.length ? say("specialPrice", reasons.join(say("comma")), rule) : say("specialPriceOfRule", rule);
}

/** `sources` is as in "team: sources[1] podLabel example.com/team, pool: sources[0] value". @param {Row} line */
function payers(line) {
  const sources = new Map(
    [...line.sources.matchAll(/([\w-]+): sources\[\d+\] (\w+) ?([^,]*)/g)].map(([, dimension, kind, key]) => [
      dimension,
      say(`from${kind}`, key),
    ]),
  );
  return Object.entries(dimensionsOf(line)).map(([key, value]) => entry(key, name(value), sources.get(key)));
}

/** @param {Row} line */
export function explanation(line) {
  const [quantity, price, amount] = [line.quantity, line.price, line.amount].map(readable);
  const [unit, dropped] = [unitName(line), line.name === DROPPED];
  const filter = (key) => line[key] && entry(say(key), link({ [key]: line[key] }, {}, name(line[key])));
  return html(
    "div",
    { class: "explanation" },
    html(
      "dl",
      { class: "steps" },
      metering(line),
      entry(say("price"), `${price} ${line.currency} / ${unit}`, priceReason(line)),
      entry(
        say("amount"),
        dropped ? `${amount} ${line.currency}` : `${quantity} × ${price} = ${amount} ${line.currency}`,
        !dropped && say("roundedTo", 6),
      ),
    ),
    html(
      "dl",
      { class: "facts" },
      entry(say("item"), chargeName(line)),
      ["cluster", "project", "workload", "pod", "node", "device"].map(filter),
      Object.entries(labelsOf(line)).map(([key, value]) => entry(labelName(key), name(value))),
      payers(line),
      line.efficiency &&
        entry(
          say("efficiency"),
          percent(parse(line.efficiency), ONE),
          say("usedAndWasted", `${readable(line.used)} ${unit}`, `${readable(line.wasted)} ${line.currency}`),
        ),
      entry(say("record"), say(line.phase), say("recordOf", line.model, line.revision)),
    ),
  );
}
