/** Builds elements. A string becomes a text node, so nothing from the ledger is ever parsed as markup. */

import { address } from "../view.js";

/** @typedef {Node | string | false | null | undefined | Child[]} Child */
/** @typedef {Record<string, unknown>} Attributes A function listens to the event of its name; false is left out. */

/** @param {Child[]} children */
const present = (children) => children.flat(Infinity).filter(Boolean);

/** @param {string} tag @param {Attributes} attributes @param {...Child} children */
export function html(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== false && value !== undefined) node.setAttribute(name, value === true ? "" : String(value));
  }
  for (const child of present(children)) node.append(child);
  return node;
}

/** @param {string} id */
export const byId = (id) => document.getElementById(id);

/** The id that had the focus when its element was replaced, and where the focus waits until that is back. */
let lost = { id: "", at: null };

/** Gives the focus back, unless the reader has moved it since. */
export function restoreFocus() {
  if (document.activeElement === lost.at) byId(lost.id)?.focus({ preventScroll: true });
}

/** Replaces the content. The focus stays on the element of the same id, or else on `parent`.
 * @param {HTMLElement} parent @param {Child[]} children */
export function replace(parent, children) {
  const focused = parent.contains(document.activeElement) && document.activeElement;
  parent.replaceChildren(...present(children));
  if (!focused) return;
  (parent.hasAttribute("tabindex") ? parent : byId("results")).focus({ preventScroll: true });
  lost = { id: focused.id, at: document.activeElement };
  restoreFocus();
}

/** main.js follows it without loading the page.
 * @param {import("../view.js").View} changes @param {Attributes} attributes @param {...Child} content */
export const link = (changes, attributes, ...content) => html("a", { href: address(changes), ...attributes }, content);

/** @param {string} id @param {string} title @param {Child[]} tools @param {...Child} content */
export function card(id, title, tools, ...content) {
  const top = html("div", { class: "top" }, html("h2", {}, title), html("div", { class: "tools" }, tools));
  return html("section", { id, class: "card" }, top, content);
}
