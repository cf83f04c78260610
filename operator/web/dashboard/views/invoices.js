/** Invoices: a month's, by payer, and one with each line explained. */

import { daysOfMonth, hourText, monthText } from "../data/calendar.js";
import { catalog, chargeName, unitName } from "../data/catalog.js";
import { exact, grouped, parse, sum } from "../data/decimal.js";
import { pageOf, sortOf, sorted } from "../data/paging.js";
import { closingItems } from "../parts/closing.js";
import { card, html, link } from "../parts/dom.js";
import { fileWord } from "../parts/download.js";
import { badge, incompleteMark, name, note, plainName, tile, tiles, unit } from "../parts/figures.js";
import { asEmpty, state } from "../parts/notices.js";
import { column, pager, table } from "../parts/table.js";
import { languageOf } from "../view.js";
import { say } from "../words.js";

/** @typedef {import("../view.js").View} View */
/** @typedef {import("../data/api.js").Row} Row */
/** @typedef {{model: string, month: string, payer: string, phase: string, number?: string, issuedAt?: string,
 * contract?: string, currency: string, total: string, incompleteHours: number, message?: string, lines: Row[]}}
 * Invoice */

/** @param {View} view */
function queryOf(view) {
  const keys = view.payer === null ? ["month"] : ["month", "model", "payer"];
  return keys.filter((key) => view[key] !== null).map((key) => [key, view[key]]);
}

/** The API cannot search, so there is no file of a search. @param {View} view */
export function files(view) {
  const stem = ["invoices", view.month, fileWord(view.payer ?? "")];
  const file = (format) => ({
    path: "invoices",
    query: [...queryOf(view), ["format", format], ["language", languageOf(view)]],
    stem,
    extension: format,
  });
  return view.search && view.payer === null ? {} : { csv: file("csv"), html: file("html") };
}

/** @param {string} text */
const placesOf = (text) => text.split(".")[1]?.length ?? 0;
/** An invoice has rounded its amounts itself, to its currency's minor unit.
 * @param {bigint} value @param {number} places */
const money = (value, places) => html("data", { value: exact(value) }, grouped(value, places));
/** @param {string} text */
const printed = (text) => money(parse(text), placesOf(text));

/** @param {Invoice} invoice */
const phase = (invoice) =>
  html(
    "span",
    { class: "badges" },
    badge(invoice.phase === "Issued" ? "good" : "plain", say(invoice.phase)),
    invoice.incompleteHours > 0 && incompleteMark(),
  );

/** The hourly lines of a Usage line. @param {Invoice} invoice @param {Row} line */
function usageLink(invoice, line) {
  const by = catalog.periods.find(({ model, month }) => model === invoice.model && month === invoice.month)?.by;
  if (!by || (invoice.payer.startsWith("__") && by !== "namespace")) return false;
  const { item, method, price } = line;
  const filters = { [by]: invoice.payer, model: invoice.model, item, method, price };
  const changes = {
    tab: "statistics",
    by: by === "namespace" ? "workload" : "namespace",
    ...daysOfMonth(invoice.month),
    ...filters,
  };
  return link(changes, { class: "screen-only" }, say("usageBehind"));
}

/** @param {Invoice} invoice @param {Row} line */
function lineText(invoice, line) {
  const subject = [line.name, line.item && chargeName(line), line.month && monthText(line.month)].filter(Boolean);
  return [
    html("b", {}, say(`line${line.type}`)),
    " ",
    html("bdi", {}, subject.join(" · ")),
    note(
      say(line.type === "Fee" && !line.formula ? "whyFixedFee" : `why${line.type}`),
      " ",
      line.type === "Usage" && usageLink(invoice, line),
    ),
    line.formula && note(html("code", {}, line.formula)),
    line.reason && note(html("bdi", {}, line.reason)),
  ];
}

/** @param {Invoice} invoice */
function sheet(invoice) {
  const fact = (word, value) => value && html("div", {}, html("dt", {}, say(word)), html("dd", {}, value));
  const plain = (text) => text && grouped(parse(text));
  return html(
    "article",
    { class: "card invoice" },
    html(
      "div",
      { class: "top" },
      html("h2", {}, say(invoice.phase === "Issued" ? "invoice" : "draftInvoice"), " ", invoice.number),
      phase(invoice),
    ),
    html(
      "dl",
      { class: "facts" },
      fact("payer", name(invoice.payer)),
      fact("month", monthText(invoice.month)),
      fact("issuedAt", invoice.issuedAt && `${hourText(invoice.issuedAt)} UTC`),
      fact("contract", invoice.contract),
      fact("model", invoice.model),
    ),
    invoice.phase !== "Issued" && html("p", { class: "nothing" }, say("draftNote")),
    invoice.incompleteHours > 0 && html("p", { class: "notice" }, say("invoiceIncomplete", invoice.incompleteHours)),
    invoice.message && html("p", { class: "notice" }, invoice.message),
    table(
      "",
      say("invoice"),
      [
        { title: say("charge"), cell: (line) => lineText(invoice, line), footer: say("total") },
        {
          title: say("quantity"),
          kind: "number",
          cell: (line) => line.quantity && [plain(line.quantity), line.unit && note(unitName(line))],
        },
        { title: say("price"), kind: "number", cell: (line) => plain(line.price) },
        {
          title: say("amount"),
          kind: "number key",
          cell: (line) => printed(line.amount),
          footer: [printed(invoice.total), unit(invoice.currency)],
        },
      ],
      invoice.lines,
    ),
  );
}

/** @param {string} word A phase. @param {Invoice[]} invoices */
function phaseTile(word, invoices) {
  const own = invoices.filter((invoice) => invoice.phase === word);
  const totals = [...Map.groupBy(own, (invoice) => invoice.currency)]
    .sort()
    .map(([currency, some]) =>
      html(
        "span",
        { class: "amount" },
        money(sum(some.map(({ total }) => parse(total))), placesOf(some[0].total)),
        unit(currency),
      ),
    );
  return (
    own.length > 0 &&
    tile(
      { id: word, "data-total": true },
      say(`total${word}`),
      totals,
      say("invoiceCount", own.length),
      own.some((invoice) => invoice.incompleteHours) && incompleteMark(),
    )
  );
}

/** @param {View} view @param {Invoice[]} invoices */
function list(view, invoices) {
  const columns = [
    column("payer", ({ payer, model }) => link({ payer, model }, {}, name(payer))),
    column("number", (invoice) => invoice.number),
    column("model", (invoice) => invoice.model),
    column("contract", (invoice) => invoice.contract),
    column("phase", phase),
    column("total", (invoice) => [printed(invoice.total), unit(invoice.currency)], "number key"),
  ];
  const sort = sortOf(
    view,
    columns.map(({ key }) => key),
    "-total",
  );
  const rows = sorted(invoices, sort, (invoice, key) => (key === "total" ? parse(invoice.total) : invoice[key]));
  return card(
    "payers",
    monthText(view.month),
    [],
    table("invoiceList", say("invoices"), columns, pageOf(rows, view), { sort }),
    pager(view, rows.length),
  );
}

/** @param {View} view */
function nothing(view) {
  const latest = catalog.periods.findLast(({ month }) => month !== view.month)?.month;
  const hint =
    view.search || view.payer !== null
      ? "noInvoiceOfPayer"
      : catalog.periods.length
        ? "noInvoicesHint"
        : "noInvoicingHint";
  return asEmpty(
    state(
      "noInvoices",
      say(hint, monthText(view.month)),
      (view.search || view.payer !== null) &&
        link({ search: "", payer: null }, { class: "button" }, say("allinvoices")),
      latest && link({ month: latest }, { class: "button" }, monthText(latest)),
    ),
  );
}

/** @param {View} view @param {import("../data/reading.js").Reading} reading */
export async function render(view, reading) {
  /** @type {Invoice[]} */
  const all = await reading.watch("invoices", queryOf(view));
  if (view.payer !== null && all.length) {
    return [html("p", { class: "screen-only" }, link({ payer: null }, {}, `‹ ${say("allinvoices")}`)), all.map(sheet)];
  }
  const sought = view.search.toLowerCase();
  const found = all.filter(({ payer, number = "" }) => `${plainName(payer)} ${number}`.toLowerCase().includes(sought));
  const heldUp = closingItems(true);
  const closing = heldUp.length > 0 && card("closing", say("closing"), [], html("ul", { class: "items" }, heldUp));
  if (!found.length) return [nothing(view), closing];
  return [tiles(phaseTile("Issued", found), phaseTile("Draft", found)), closing, list(view, found)];
}
