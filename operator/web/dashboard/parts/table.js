/** Tables that sort, page and open. Where one would not fit, the style sheet lays each row out as a block. */

import { PAGE, sortKey } from "../data/paging.js";
import { go } from "../view.js";
import { say } from "../words.js";
import { html, link } from "./dom.js";

/** @typedef {import("./dom.js").Child} Child */
/** @template T @typedef {object} Column
 * @property {Child} title
 * @property {(row: T) => Child} cell
 * @property {string} [key] To sort by.
 * @property {"number" | "number key" | "picture" | "action"} [kind] The key figure stays beside the row's name.
 * @property {Child} [footer] */

/** One that can be sorted by. @template T @param {string} key A word, which is its title.
 * @param {(row: T) => Child} cell @param {Column<T>["kind"]} [kind] @returns {Column<T>} */
export const column = (key, cell, kind) => ({ title: say(key), key, cell, kind });

/** Figures sort from the largest at first, and names from A. @param {string} id @param {Column<any>} column
 * @param {string | undefined} sort */
function heading(id, { title, key, kind = "" }, sort) {
  if (kind === "action") return html("td", { class: kind });
  if (!key || sort === undefined) return html("th", { scope: "col", class: kind }, title);
  const direction = sortKey(sort) === key && (sort === key ? "ascending" : "descending");
  const descends = direction ? direction === "ascending" : kind.startsWith("number");
  const click = () => go({ sort: descends ? `-${key}` : key });
  return html(
    "th",
    { scope: "col", class: `${kind} sortable`, "aria-sort": direction },
    html("button", { id: `${id}-by-${key}`, type: "button", click }, title),
  );
}

/** Each cell carries its column's title, for when the row is a block.
 * @param {Column<any>[]} columns @param {HTMLElement[]} headings @param {Child[]} contents */
function cells(columns, headings, contents) {
  return columns.map(({ kind }, index) =>
    index
      ? html("td", { class: kind, "data-title": headings[index].textContent }, contents[index])
      : html("th", { scope: "row" }, contents[index]),
  );
}

/** Makes the row's name a button, which shows more below it.
 * @param {HTMLTableRowElement} row @param {() => Child} more */
function makeOpenable(row, more) {
  const opener = html(
    "button",
    { class: "opener", type: "button", "aria-expanded": "false" },
    html("span", {}, [...row.cells[0].childNodes]),
  );
  row.cells[0].append(opener);
  row.className = "openable";
  row.addEventListener("click", ({ target }) => {
    if (!opener.contains(target) && (target.closest("a") || !getSelection().isCollapsed)) return;
    const open = opener.ariaExpanded === "true";
    opener.ariaExpanded = String(!open);
    if (open) row.nextElementSibling.remove();
    else row.after(html("tr", { class: "opened" }, html("td", { colspan: row.cells.length }, more())));
  });
}

/** @template T @param {string} id @param {string} label @param {Column<T>[]} columns @param {T[]} rows
 * @param {{sort?: string, opens?: (row: T) => Child}} options */
export function table(id, label, columns, rows, { sort, opens } = {}) {
  const headings = columns.map((column) => heading(id, column, sort));
  const body = rows.map((row) => {
    const node = html(
      "tr",
      {},
      cells(
        columns,
        headings,
        columns.map((column) => column.cell(row)),
      ),
    );
    if (opens) makeOpenable(node, () => opens(row));
    return node;
  });
  const footers = columns.map((column) => column.footer);
  const width = columns.length > 6 ? "wide" : columns.length > 4 ? "medium" : "narrow";
  return html(
    "div",
    { class: `frame ${width}`, tabindex: 0, role: "group", "aria-label": label },
    html(
      "table",
      { id: id || undefined },
      html("thead", {}, html("tr", {}, headings)),
      html("tbody", {}, body),
      footers.some(Boolean) && html("tfoot", {}, html("tr", {}, cells(columns, headings, footers))),
    ),
  );
}

/** Says how many rows there are, and leads to the other pages.
 * @param {import("../view.js").View} view @param {number} count */
export function pager(view, count) {
  const offset = Number(view.offset);
  const last = Math.max(0, Math.ceil(count / PAGE) - 1) * PAGE;
  const targets = {
    first: 0,
    previous: Math.min(Math.max(offset - PAGE, 0), last),
    next: Math.min(offset + PAGE, last),
  };
  const turn = ([id, target]) =>
    target === offset
      ? html("span", { class: "button", "aria-disabled": "true" }, say(id))
      : link({ offset: String(target) }, { id, class: "button" }, say(id));
  const paged = count > PAGE || offset > 0;
  const text =
    offset >= count && paged
      ? say("pastTheEnd", count)
      : paged
        ? say("range", offset + 1, Math.min(offset + PAGE, count), count)
        : say("rows", count);
  return html(
    "div",
    { class: "pager" },
    html("span", { id: "range" }, text),
    paged && Object.entries(targets).map(turn),
  );
}
