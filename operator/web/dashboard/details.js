/** The Details tab: a page of lines, each of which opens to its explanation. */

import { hourText } from "./calendar.js";
import { downloadButton, exactSwitch } from "./controls.js";
import { grouped, parse } from "./decimal.js";
import { card, heading, html, numberCell, table } from "./dom.js";
import { explanation, labelsOf } from "./explanation.js";
import { billedUntilTile, figure, name, totalTile, unit } from "./figures.js";
import { emptyState, incompleteMark, state } from "./notices.js";
import { costByCurrency } from "./pivot.js";
import { filterQuery, go, link, rangeQuery } from "./view.js";
import { say } from "./words.js";

/** @typedef {import("./view.js").View} View */

const PAGE = 50;
const TEXT_COLUMNS = ["hour", "name", "namespace", "project", "item"];
const NUMBER_COLUMNS = ["quantity", "price", "amount"];

/** @param {View} view */
const allLines = (view) => [...rangeQuery(view), ...filterQuery(view), ["lines", "true"]];

/** @param {View} view */
export const query = (view) => [...allLines(view), ["limit", String(PAGE)], ["offset", view.offset]];

/** @param {Node} main @param {string | undefined} note */
const textCell = (main, note) => html("td", {}, main, note && html("small", {}, name(note)));

/** @param {import("./api.js").Row} line */
function lineRow(line) {
  const hour = hourText(line.hour);
  const label = say("explain", line.name, hour);
  const opener = html("button", { class: "opener", type: "button", "aria-expanded": "false", "aria-label": label },
    hour);
  const row = html("tr", { class: "line", click: toggle },
    html("td", {}, opener, line.phase !== "Billed" && incompleteMark()),
    textCell(name(line.name), labelsOf(line).modelName),
    textCell(name(line.namespace), line.cluster),
    textCell(name(line.project)),
    textCell(name(line.item), line.method),
    numberCell(figure(parse(line.quantity)), html("small", {}, line.unit)),
    numberCell(grouped(parse(line.price), 2)),
    numberCell(figure(parse(line.amount)), unit(line.currency)));

  function toggle(/** @type {MouseEvent} */ event) {
    if (event.target !== opener && !getSelection().isCollapsed) return;
    const open = opener.ariaExpanded === "true";
    opener.ariaExpanded = String(!open);
    if (open) row.nextElementSibling.remove();
    else row.after(html("tr", {}, html("td", { class: "opened", colspan: row.cells.length }, explanation(line))));
  }
  return row;
}

/** @param {number} offset @param {number} count @param {string | null} next */
function pager(offset, count, next) {
  const turn = (/** @type {string} */ target) => {
    go({ offset: target });
    scrollTo(0, 0);
  };
  const button = (/** @type {string} */ id, /** @type {string | null} */ target) =>
    html("button", { id, type: "button", disabled: target === null, click: () => turn(target) }, say(id));
  return html("div", { class: "pager" },
    html("span", { id: "range" }, say("range", offset + 1, offset + count)),
    button("first", offset ? "0" : null),
    button("previous", offset ? String(Math.max(offset - PAGE, 0)) : null),
    button("next", next));
}

/** @param {View} view @param {import("./load.js").Answers} answers */
export function render(view, { rows, next, totals, gaps, billedUntil }) {
  const offset = Number(view.offset);
  if (!rows.length && offset) {
    return [state("pastTheEnd", "", link({ offset: "0" }, { class: "button" }, say("first")))];
  }
  if (!rows.length) return [emptyState(view)];
  const incomplete = gaps.length > 0;
  const headings = [...TEXT_COLUMNS, ...NUMBER_COLUMNS].map((word) =>
    heading(say(word), NUMBER_COLUMNS.includes(word)));
  const tiles = costByCurrency(totals).map(([currency, total]) =>
    totalTile(say("totalCost"), total, currency, incomplete && incompleteMark()));
  const downloads = ["csv", "focus"].map((format) => downloadButton(view, allLines(view), format));
  return [
    html("div", { class: "tiles" }, tiles, billedUntilTile(billedUntil)),
    card(say("charges"), [exactSwitch(view), ...downloads],
      table("lines", say("charges"), headings, rows.map(lineRow)), pager(offset, rows.length, next)),
  ];
}
