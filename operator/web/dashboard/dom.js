/** Builds elements. A string becomes a text node, so nothing from the ledger is ever parsed as markup. */

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, unknown>} Attributes A function listens to the event of its name; false is left out. */

/** @template {Element} T @param {T} node @param {Attributes} attributes @param {(Child | Child[])[]} children */
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== false && value !== undefined) node.setAttribute(name, value === true ? "" : String(value));
  }
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

/** @param {string} tag @param {Attributes} attributes @param {...(Child | Child[])} children */
export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

/** @param {string} tag @param {Attributes} attributes @param {...(Child | Child[])} children */
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @param {string} id */
export const byId = (id) => document.getElementById(id);

/** Replaces the content. The focus stays on the element of the same id, or else on `parent`.
 * @param {HTMLElement} parent @param {Child[]} children */
export function replace(parent, children) {
  const focused = parent.contains(document.activeElement) && document.activeElement;
  parent.replaceChildren(...children.filter(Boolean));
  if (focused) byId(focused.id)?.focus({ preventScroll: true });
  if (focused && !parent.contains(document.activeElement)) parent.focus({ preventScroll: true });
}

/** A table in a frame that the keyboard can scroll.
 * @param {string} id @param {string} label @param {Node[]} headings @param {Node[]} rows @param {Node} [footer] */
export function table(id, label, headings, rows, footer) {
  return html("div", { class: "frame", tabindex: 0, role: "region", "aria-label": label },
    html("table", { id },
      html("thead", {}, html("tr", {}, headings)), html("tbody", {}, rows), footer && html("tfoot", {}, footer)));
}

/** @param {Child | Child[]} content */
export const heading = (content, numeric = false) => html("th", { scope: "col", class: numeric && "number" }, content);

/** @param {...Child} content */
export const numberCell = (...content) => html("td", { class: "number" }, content);

/** @param {string} title @param {Child[]} tools @param {...Child} content */
export function card(title, tools, ...content) {
  const top = html("div", { class: "top" }, html("h2", {}, title), html("div", { class: "tools" }, tools));
  return html("section", { class: "card" }, top, content);
}
