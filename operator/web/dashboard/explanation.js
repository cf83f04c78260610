/** One line, worked out. Every figure is the ledger's own; none is computed here. */

import { grouped, parse } from "./decimal.js";
import { html } from "./dom.js";
import { say } from "./words.js";

/** @typedef {import("./api.js").Row} Row */

/** @param {Row} line @returns {Record<string, string>} */
export const labelsOf = (line) => JSON.parse(line.labels || "{}");

/** @param {string} text */
const readable = (text) => grouped(parse(text));

/** @param {Record<string, string>} values */
const listed = (values) => Object.entries(values).map((pair) => pair.join("=")).join(", ");

/** @param {string} word @param {string} text @param {...(string | false)} notes */
function step(word, text, ...notes) {
  const small = notes.map((note) => note && html("small", {}, note));
  return html("div", {}, html("dt", {}, say(word)), html("dd", {}, text, small));
}

/** @param {Row} line */
function metering(line) {
  const gauge = line.mean !== "";
  const raised = gauge && parse(line.minimumMinutes) > parse(line.minutesSeen);
  const minutes = say("minutes", raised ? line.minimumMinutes : line.minutesSeen);
  const measured = readable(gauge ? line.mean : line.sum);
  const usage = gauge ? `${measured} × ${minutes} ÷ ${say("minutes", 60)}` : measured;
  const divided = line.divisor === "1" ? usage : `${usage} ÷ ${readable(line.divisor)}`;
  const seen = say(gauge ? "gaugeSeen" : "increaseSeen", measured, line.minutesSeen);
  return [
    step("measured", seen,
      line.divisor !== "1" && say("rawUnit"), raised && say("minimumApplies", line.minimumMinutes)),
    step("quantity", `${divided} = ${readable(line.quantity)} ${line.unit}`, say("roundedTo", 9)),
  ];
}

/** @param {Row} line */
export function explanation(line) {
  const source = line.override ? say("overridePrice", line.override) : say("basePrice");
  const [quantity, price, amount] = [line.quantity, line.price, line.amount].map(readable);
  return html("dl", { class: "explanation" },
    metering(line),
    step("price", `${price} ${line.currency} / ${line.unit}`, source),
    step("amount", `${quantity} × ${price} = ${amount} ${line.currency}`, say("roundedTo", 6)),
    step("labels", listed(labelsOf(line)) || say("none")),
    line.dimensions && step("dimensions", listed(JSON.parse(line.dimensions)) || say("none"), line.sources),
    ["workload", "pod", "node", "device"].filter((word) => line[word]).map((word) => step(word, line[word])),
    step("record", say("recordOf", line.model, line.cluster, line.revision), say(line.phase)));
}
