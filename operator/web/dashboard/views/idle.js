/** Idle and efficiency: what was allocated, what of that was used, and what nobody held. */

import { chargeName, unitName } from "../data/catalog.js";
import { ONE, parse, parseIfAny } from "../data/decimal.js";
import { identityOf, sumBy } from "../data/groups.js";
import { pageOf, sortOf, sorted } from "../data/paging.js";
import { byCurrency, keyOf } from "../data/pivot.js";
import { seesIdle } from "../data/session.js";
import { wordChoice } from "../parts/controls.js";
import { card, html, link } from "../parts/dom.js";
import { reportFile } from "../parts/download.js";
import {
  IDLE,
  amount,
  amounts,
  bar,
  dash,
  figure,
  incompleteMark,
  name,
  nameIn,
  note,
  percent,
  share,
  swatch,
  tile,
  tiles,
} from "../parts/figures.js";
import {
  droppedNotice,
  emptyState,
  incompleteNotice,
  later,
  quietNote,
  rangeText,
  scopeLine,
  state,
} from "../parts/notices.js";
import { column, pager, table } from "../parts/table.js";
import { filtersOf, partsOf } from "../parts/trend.js";
import { columnOf, selectionOf, where } from "../view.js";
import { say, sayBy } from "../words.js";

/** @typedef {import("../view.js").View} View */
/** @typedef {import("../data/api.js").Row} Row */
/** @typedef {import("../data/reading.js").Selection} Selection */
/** @typedef {{of: Row, allocated: bigint, cost: bigint, used?: bigint, efficiency?: bigint, wasted?: bigint,
 * idleQuantity?: bigint, idleCost?: bigint}} Use Of one method. What is not metered is absent. */

const EFFICIENCY = ["efficiency", "true"];
const FIGURES = ["allocated", "used", "idleQuantity", "efficiency", "idleCost", "wasted"];
const PLACES = ["node", "device"];
const NAMED_WASTERS = 10;

/** @param {View} view */
export const files = (view) => ({
  csv: reportFile(view, [...selectionOf(view), sumBy("cluster", "node", "card", "namespace"), EFFICIENCY], "csv"),
});

/** Values of one column are alternatives, so a filter on the project must not be widened by another.
 * @param {View} view @param {Selection} selection @param {string[]} by */
const idleRows = async (view, selection, by) =>
  (view.project ?? IDLE) === IDLE ? (await selection.report([by, where("project", IDLE)])).rows : [];

/** Idle lines have no reading, so the efficiency of all lines is that of the allocated ones.
 * @param {View} view @param {Selection} selection @param {string} key
 * @returns {Promise<{uses: Use[], all: Row[], idle: Row[], droppedHours: number}>} */
async function readUses(view, selection, key) {
  const by = sumBy(...identityOf(key));
  const [{ rows: all, droppedHours }, idle] = await Promise.all([
    selection.report([by, EFFICIENCY]),
    idleRows(view, selection, by),
  ]);
  const columns = [...by[1].split(","), "unit", "currency"];
  const idleOf = new Map(idle.map((row) => [keyOf(row, columns), row]));
  const metered = new Set([...idle, ...all.filter((row) => row.wasted)].map((row) => keyOf(row, ["item", "method"])));
  const uses = all
    .filter((row) => metered.has(keyOf(row, ["item", "method"])))
    .map((row) => {
      const unheld = idleOf.get(keyOf(row, columns));
      const [idleQuantity, idleCost] = [unheld?.quantity, unheld?.amount].map(parseIfAny);
      const [used, efficiency, wasted] = [row.used, row.efficiency, row.wasted].map(parseIfAny);
      const [allocated, cost] = [parse(row.quantity) - (idleQuantity ?? 0n), parse(row.amount) - (idleCost ?? 0n)];
      return { of: row, allocated, cost, used, efficiency, wasted, idleQuantity, idleCost };
    });
  return { uses, all, idle, droppedHours };
}

/** @param {bigint | undefined} value */
const efficiencyText = (value) => (value === undefined ? dash() : html("span", {}, percent(value, ONE)));

/** @param {string} id @param {string} key @param {Use[]} uses @param {string} sort */
function useTable(id, key, uses, sort) {
  const filters = ({ of }) => ({ ...filtersOf(key, of), item: of.item, method: of.method });
  const place = (of) => identityOf(key).flatMap((outer) => (outer === key ? [] : [" · ", name(of[outer])]));
  const number = (word, cell) => column(word, cell, "number");
  const quantity = (word) =>
    number(word, (use) => [figure(use[word]), use[word] !== undefined && note(unitName(use.of))]);
  const leading = (use, word, changes) =>
    use[word] === undefined ? dash() : link({ ...filters(use), ...changes }, {}, amount(use[word], use.of.currency));
  return table(
    id,
    sayBy(key),
    [
      {
        title: say(key),
        key: "group",
        cell: (use) => [
          link({ ...partsOf(key, use.of), ...filters(use) }, {}, nameIn(key, use.of)),
          note(chargeName(use.of), place(use.of)),
        ],
      },
      {
        title: say("whereTheCostWent"),
        kind: "picture",
        cell: ({ cost, wasted = 0n, idleCost = 0n }) =>
          bar(cost + idleCost, [cost - wasted, "good"], [wasted, "warning"], [idleCost, "unheld"]),
      },
      quantity("allocated"),
      quantity("used"),
      quantity("idleQuantity"),
      number("efficiency", (use) => efficiencyText(use.efficiency)),
      number("idleCost", (use) => leading(use, "idleCost", { tab: "details", project: IDLE })),
      number("wasted", (use) => leading(use, "wasted", {})),
    ],
    uses,
    { sort },
  );
}

/** @param {Selection} selection */
async function wasters(selection) {
  const { rows } = await selection.report([
    sumBy(...identityOf("workload")),
    EFFICIENCY,
    ["sort", "-wasted"],
    ["limit", String(NAMED_WASTERS)],
  ]);
  const wasting = rows.filter((row) => parseIfAny(row.wasted));
  if (!wasting.length) return quietNote(say("noWaste"));
  return table(
    "wasters",
    say("mostWasteful"),
    [
      { title: say("workload"), cell: (row) => link(partsOf("workload", row), {}, name(row.workload)) },
      { title: say("namespace"), cell: (row) => [name(row.namespace), note(name(row.cluster))] },
      { title: say("item"), cell: chargeName },
      {
        title: say("efficiency"),
        kind: "picture",
        cell: ({ efficiency }) =>
          share(bar(ONE, [parseIfAny(efficiency) ?? 0n, "good"]), efficiencyText(parseIfAny(efficiency))),
      },
      { title: say("cost"), kind: "number", cell: (row) => amount(parse(row.amount), row.currency) },
      { title: say("wasted"), kind: "number key", cell: (row) => amount(parse(row.wasted), row.currency) },
    ],
    wasting,
  );
}

/** @param {Use[]} uses @param {Row[]} all @param {Row[]} idle @param {boolean} incomplete */
function headline(uses, all, idle, incomplete) {
  const metered = byCurrency(uses.map((use) => use.of));
  const [unheld, wasted] = [byCurrency(idle), byCurrency(all, "wasted")];
  const allocated = new Map([...metered].map(([currency, total]) => [currency, total - (unheld.get(currency) ?? 0n)]));
  const shares = (parts, wholes) =>
    [...parts].map(([currency, part]) => percent(part, wholes.get(currency))).join(" · ");
  const mark = () => incomplete && incompleteMark();
  return tiles(
    tile(
      { id: "allocatedCost", "data-total": true },
      say("allocatedCost"),
      amounts(allocated),
      say("allocatedNote"),
      mark(),
    ),
    tile(
      { id: "wastedCost" },
      say("wastedCost"),
      amounts(wasted),
      wasted.size ? say("ofAllocated", shares(wasted, allocated)) : say("noReadings"),
      mark(),
    ),
    (unheld.size > 0 || seesIdle()) &&
      tile(
        { id: "idleCost" },
        say("idleCost"),
        amounts(unheld),
        unheld.size ? say("ofCapacity", shares(unheld, metered)) : say("noIdleHere"),
        mark(),
      ),
  );
}

/** @param {View} view @param {import("../data/reading.js").Reading} reading */
export async function render(view, reading) {
  const selection = await reading.select(selectionOf(view));
  const { uses, all, idle, droppedHours } = await readUses(view, selection, "card");
  const top = [
    scopeLine(rangeText(view), selection.hours),
    incompleteNotice(selection.hours),
    droppedNotice(droppedHours),
  ];
  if (!all.length) return [...top, emptyState(view)];
  if (!uses.length) return [...top, state("notMetered", say("notMeteredHint"))];

  const sort = sortOf(view, ["group", ...FIGURES], idle.length ? "-idleCost" : "-wasted");
  const inOrder = (key, list) =>
    sorted(list, sort, (use, by) => (by === "group" ? use.of[columnOf(key)] : use[by]));
  const key = [
    ["good", "putToUse"],
    ["warning", "wasted"],
    ["unheld", "idleQuantity"],
  ].map(([colour, word]) => html("span", { class: "series" }, swatch(colour), say(word)));
  const by = PLACES.includes(view.by) ? view.by : PLACES[0];
  const places = readUses(view, selection, by).then((found) => [
    !droppedHours && droppedNotice(found.droppedHours),
    useTable("places", by, pageOf(inOrder(by, found.uses), view), sort),
    pager(view, found.uses.length),
  ]);
  return [
    ...top,
    headline(uses, all, idle, selection.hours.incompleteHours > 0),
    card(
      "byCard",
      sayBy("card"),
      key,
      useTable("cards", "card", inOrder("card", uses), sort),
      quietNote(say("efficiencyNote")),
    ),
    card("waste", say("mostWasteful"), [], later(wasters(selection))),
    card("byPlace", sayBy(by), [wordChoice("by", PLACES, { ...view, by })], later(places)),
  ];
}
