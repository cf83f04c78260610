/** The table of groups in Statistics. A pod's row opens to what it held; any other leads to its parts. */

import { chargeName, unitName } from "../data/catalog.js";
import { parse } from "../data/decimal.js";
import { groupSort, identityOf, sumBy } from "../data/groups.js";
import { PAGE } from "../data/paging.js";
import { html, link } from "../parts/dom.js";
import { amount, bar, figure, incompleteMark, name, nameIn, note, percent, share, unit } from "../parts/figures.js";
import { later } from "../parts/notices.js";
import { pager, table } from "../parts/table.js";
import { filtersOf, partsOf } from "../parts/trend.js";
import { where } from "../view.js";
import { say, sayBy } from "../words.js";

/** @typedef {import("../view.js").View} View */
/** @typedef {import("../data/api.js").Row} Row */
/** @typedef {import("../data/reading.js").Selection} Selection */

/** @param {View} filters */
const linesLink = (filters) => link({ ...filters, tab: "details", sort: "" }, {}, say("lines"));

/** Each card or other resource of the pod, in every currency. @param {Row} pod @param {Selection} selection */
async function holdings(pod, selection) {
  const filters = filtersOf("pod", pod);
  const { rows, count } = await selection.report([
    ...Object.entries(filters).map(([key, value]) => where(key, value)),
    sumBy("name", "device", "node", "card"),
    ["sort", "-amount"],
    ["limit", String(PAGE)],
  ]);
  const own = (/** @type {Row} */ row) =>
    Object.fromEntries(["name", "device", "node", "item", "method"].map((key) => [key, row[key]]));
  return [
    table(
      "",
      say("holdings"),
      [
        {
          title: say("name"),
          cell: (row) => [name(row.device || row.name), row["label:modelName"] && note(nameIn("card", row))],
        },
        { title: say("node"), cell: (row) => name(row.node) },
        { title: say("item"), cell: chargeName },
        { title: say("quantity"), kind: "number", cell: (row) => amount(parse(row.quantity), unitName(row)) },
        { title: say("amount"), kind: "number key", cell: (row) => amount(parse(row.amount), row.currency) },
        { title: "", kind: "action", cell: (row) => linesLink({ ...filters, ...own(row) }) },
      ],
      rows,
    ),
    count > rows.length && html("p", { class: "nothing" }, link(partsOf("pod", pod), {}, say("allResources", count))),
  ];
}

/** @param {View} view @param {import("../data/groups.js").Sums} sums
 * @param {{unitName: string, incomplete: Set<string>}} picture @param {Selection} selection */
export function breakdown(view, { page, count, whole, largest }, { unitName, incomplete }, selection) {
  const { by } = view;
  const columns = [
    {
      title: say(by),
      key: by,
      footer: [say("total"), incomplete.size > 0 && incompleteMark()],
      cell: ({ of }) => (by === "pod" ? nameIn(by, of) : link(partsOf(by, of), {}, nameIn(by, of))),
    },
    ...identityOf(by)
      .slice(0, -1)
      .reverse()
      .map((key) => ({ title: say(key), key, cell: ({ of }) => nameIn(key, of) })),
    {
      title: say("share"),
      kind: "picture",
      cell: ({ total, unit }) => !unit && share(bar(largest.total, [total, "colour-0"]), percent(total, whole.total)),
    },
    {
      title: unitName,
      key: "amount",
      kind: "number key",
      footer: figure(whole.total),
      cell: (group) => [figure(group.total), group.unit && unit(group.unit)],
    },
    { title: "", kind: "action", cell: ({ of }) => linesLink(filtersOf(by, of)) },
  ];
  const opens = by === "pod" ? ({ of }) => later(holdings(of, selection)) : undefined;
  return [table("groups", sayBy(by), columns, page, { sort: groupSort(view), opens }), pager(view, count)];
}
