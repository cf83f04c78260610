/** How far each model's months are closed, and what holds up the next. */

import { monthText } from "../data/calendar.js";
import { catalog, conditionOf } from "../data/catalog.js";
import { isWord, say } from "../words.js";
import { html, link } from "./dom.js";
import { badge, name, note } from "./figures.js";

/** @typedef {import("../data/catalog.js").Model} Model */

/** @param {import("../data/catalog.js").Condition} condition */
const reasonText = ({ reason }) => (isWord(`closing${reason}`) ? say(`closing${reason}`) : reason);

/** @param {Model} model */
function closingItem(model) {
  const condition = conditionOf(model, "Invoicing");
  const waits = condition.status !== "True";
  const open = catalog.periods.find((period) => period.model === model.name && !period.closed);
  return html(
    "li",
    {},
    html(
      "div",
      { class: "between" },
      html(
        "span",
        {},
        html("b", {}, name(model.name)),
        open && [" · ", link({ tab: "invoices", month: open.month, payer: null }, {}, monthText(open.month))],
      ),
      waits ? badge("warning", say("heldUp")) : badge("plain", say("Draft")),
    ),
    html("p", {}, reasonText(condition)),
    condition.message && note(condition.message),
  );
}

/** Those that are held up come first. Without invoicing there are none. */
export function closingItems(onlyHeldUp = false) {
  const isHeldUp = (/** @type {Model} */ model) => conditionOf(model, "Invoicing").status !== "True";
  const models = catalog.models.filter((model) => conditionOf(model, "Invoicing") && (!onlyHeldUp || isHeldUp(model)));
  return models.sort((a, b) => Number(isHeldUp(b)) - Number(isHeldUp(a))).map(closingItem);
}

/** For each model that does not bill as it should. */
export function modelNotices() {
  return catalog.models.map((model) => {
    const fault = ["Ready", "Billing"].map((type) => conditionOf(model, type)).find((each) => each?.status === "False");
    return (
      fault &&
      html(
        "p",
        { class: "notice stopped" },
        say("modelFault", model.name, fault.reason),
        fault.message && note(fault.message),
      )
    );
  });
}
