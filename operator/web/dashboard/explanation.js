/** One line, worked out. Every figure is the ledger's own; none is computed here. */

import { parse } from "./decimal.js";
import { html } from "./dom.js";
import { say } from "./words.js";

/** @typedef {import("./api.js").Row} Row */

/** @param {Row} line @returns {Record<string, string>} */
export const labelsOf = (line) => JSON.parse(line.labels || "{}");

/** @param {string} word @param {string} text @param {string | false} [note] */
function step(word, text, note) {
  return html("div", {}, html("dt", {}, say(word)), html("dd", {}, text, note && html("small", {}, note)));
}

/** @param {Row} line */
function metering(line) {
  const gauge = line.mean !== "";
  const raised = gauge && parse(line.minimumMinutes) > parse(line.minutesSeen);
  const minutes = say("minutes", raised ? line.minimumMinutes : line.minutesSeen);
  const usage = gauge ? `${line.mean} × ${minutes} ÷ ${say("minutes", 60)}` : line.sum;
  const divided = line.divisor === "1" ? usage : `${usage} ÷ ${line.divisor}`;
  const seen = say(gauge ? "gaugeSeen" : "increaseSeen", gauge ? line.mean : line.sum, line.minutesSeen);
  return [
    step("measured", seen, raised && say("minimumApplies", line.minimumMinutes)),
    step("quantity", `${divided} = ${line.quantity} ${line.unit}`, say("roundedTo", 9)),
  ];
}

/** @param {Row} line */
export function explanation(line) {
  const source = line.override ? say("overridePrice", line.override) : say("basePrice");
  const labels = Object.entries(labelsOf(line)).map((pair) => pair.join("="));
  return html("dl", { class: "explanation" },
    metering(line),
    step("price", `${line.price} ${line.currency} / ${line.unit}`, source),
    step("amount", `${line.quantity} × ${line.price} = ${line.amount} ${line.currency}`, say("roundedTo", 6)),
    step("labels", labels.join(", ") || say("none")),
    step("record", say("recordOf", line.model, line.cluster, line.revision), say(line.phase)));
}
