/** Details: a page of lines, each of which opens to its arithmetic. */

import { hourText } from "../data/calendar.js";
import { itemName, methodName, unitName } from "../data/catalog.js";
import { grouped, parse } from "../data/decimal.js";
import { PAGE, sortKey, sortOf } from "../data/paging.js";
import { byCurrency } from "../data/pivot.js";
import { choice } from "../parts/controls.js";
import { card, html } from "../parts/dom.js";
import { reportFile } from "../parts/download.js";
import { explanation, labelsOf } from "../parts/explanation.js";
import { amount, figure, incompleteMark, name, note, tile, tiles, totalTile } from "../parts/figures.js";
import { droppedNotice, emptyState, incompleteNotice, rangeText, scopeLine } from "../parts/notices.js";
import { column, pager, table } from "../parts/table.js";
import { selectionOf } from "../view.js";
import { say } from "../words.js";

/** @typedef {import("../view.js").View} View */

const FIGURES = ["quantity", "price", "amount"];
const SORTS = [
  "hour",
  ...FIGURES,
  "name",
  "pod",
  "workload",
  "node",
  "device",
  "namespace",
  "project",
  "cluster",
  "item",
  "method",
];

/** Lines come oldest first without being sorted. @param {View} view */
function linesOf(view) {
  const sort = sortOf(view, SORTS, "hour");
  return [["lines", "true"], ...(sort === "hour" ? [] : [["sort", sort]])];
}

/** A file has the ledger's own order, as it may be far too long to sort. @param {View} view */
export function files(view) {
  const query = [...selectionOf(view), ["lines", "true"]];
  return { csv: reportFile(view, query, "csv"), focus: reportFile(view, query, "focus") };
}

/** @param {string} main @param {string | undefined} more */
const twoNames = (main, more) => [name(main), more && note(name(more))];

const columns = () => [
  column("hour", (line) => [
    html("time", { datetime: line.hour }, hourText(line.hour)),
    line.phase !== "Billed" && incompleteMark(),
  ]),
  column("name", (line) => twoNames(line.name, labelsOf(line).modelName)),
  column("pod", (line) => twoNames(line.pod, line.workload)),
  column("namespace", (line) => twoNames(line.namespace, line.cluster)),
  column("item", (line) => [itemName(line.item), note(methodName(line.item, line.method))]),
  column("quantity", (line) => [figure(parse(line.quantity)), note(unitName(line))], "number"),
  column("price", (line) => grouped(parse(line.price), 2), "number"),
  column("amount", (line) => amount(parse(line.amount), line.currency), "number key"),
];

/** For the columns that have no heading of their own, too. @param {string} sort */
function sortChoice(sort) {
  const first = (/** @type {string} */ key) => (key === sortKey(sort) ? sort : FIGURES.includes(key) ? `-${key}` : key);
  return choice(
    "sort",
    SORTS.map((key) => [first(key), say(key)]),
    sort,
  );
}

/** @param {View} view @param {import("../data/reading.js").Reading} reading */
export async function render(view, reading) {
  const { hours, report } = await reading.select(selectionOf(view));
  const [lines, totals] = await Promise.all([
    report([...linesOf(view), ["efficiency", "true"], ["limit", String(PAGE)], ["offset", view.offset]]),
    report([["by", "model"]]),
  ]);
  const top = [scopeLine(rangeText(view), hours), incompleteNotice(hours), droppedNotice(lines.droppedHours)];
  if (!totals.rows.length) return [...top, emptyState(view)];
  const sort = sortOf(view, SORTS, "hour");
  return [
    ...top,
    tiles(
      totalTile(say("totalCost"), byCurrency(totals.rows), hours.incompleteHours > 0),
      tile({}, say("lineCount"), [lines.count.toLocaleString("en")], say("lineMeans")),
    ),
    card(
      "charges",
      say("charges"),
      [sortChoice(sort)],
      table("lines", say("charges"), columns(), lines.rows, { sort, opens: explanation }),
      pager(view, lines.count),
    ),
  ];
}
