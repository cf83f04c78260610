/** The fields of the filter bar. Each is made once and then follows the view, but never while it is being typed in. */

import { after, monthText, presets, thisMonth } from "../data/calendar.js";
import { catalog } from "../data/catalog.js";
import { currentView, go } from "../view.js";
import { say } from "../words.js";
import { labelled } from "./controls.js";
import { html } from "./dom.js";

/** @typedef {import("../view.js").View} View */
/** @typedef {{node: HTMLElement, follow: (view: View) => void}} Field */

/** @param {string} key @param {(view: View) => [string | null, string][]} optionsOf Values and their texts.
 * @param {(view: View) => string | null} chosenOf @param {(value: string | null) => View} changesOf @returns {Field} */
export function listField(
  key,
  optionsOf,
  chosenOf = (view) => view[key] ?? null,
  changesOf = (value) => ({ [key]: value }),
) {
  let options = [];
  const select = html("select", { id: key, change: () => go(changesOf(options[select.selectedIndex][0])) });
  function follow(/** @type {View} */ view) {
    const fresh = optionsOf(view);
    if (JSON.stringify(fresh) !== JSON.stringify(options)) {
      select.replaceChildren(...(options = fresh).map(([, text]) => html("option", {}, text)));
    }
    select.selectedIndex = options.findIndex(([value]) => value === chosenOf(view));
  }
  return { node: labelled(key, select), follow };
}

/** It applies on Enter, or when the focus leaves.
 * @param {string} key @param {string} hint @param {(text: string) => View} changesOf @returns {Field} */
export function textField(key, hint, changesOf = (text) => ({ [key]: text || null })) {
  let applied = "";
  const apply = () => {
    if (input.value.trim() !== applied) go(changesOf((applied = input.value.trim())));
  };
  const input = html("input", {
    id: key,
    type: "search",
    placeholder: hint,
    autocomplete: "off",
    spellcheck: "false",
    change: apply,
    input: (event) => !input.value && !event.inputType && apply(),
  });
  function follow(/** @type {View} */ view) {
    if ((view[key] ?? "") !== applied) input.value = applied = view[key] ?? "";
  }
  return { node: labelled(key, input), follow };
}

/** A date input reports a change at each digit. So a typed date waits for Enter, or for the focus to leave.
 * @param {string} key @returns {Field} */
export function dayField(key) {
  let [typing, applied] = [false, ""];
  const complaint = html("small", { id: `${key}-complaint`, class: "failure", role: "alert" });
  function complain(/** @type {boolean} */ wrong) {
    complaint.textContent = wrong ? say("noSuchDay") : "";
    input.ariaInvalid = String(wrong);
  }
  function apply() {
    complain(!input.validity.valid);
    if (input.validity.valid && input.value !== applied) go({ [key]: (applied = input.value) });
  }
  const input = html("input", {
    id: key,
    type: "date",
    min: "2000-01-01",
    max: "2999-12-31",
    "aria-describedby": complaint.id,
    keydown: (event) => (event.key === "Enter" ? apply() : (typing = true)),
    pointerdown: () => (typing = false),
    change: () => typing || apply(),
    blur: () => document.activeElement !== input && input.isConnected && apply(),
  });
  function follow(/** @type {View} */ view) {
    if (view[key] === applied) return;
    input.value = applied = view[key];
    complain(false);
  }
  return { node: html("div", { class: "day" }, labelled(key, input), complaint), follow };
}

/** @returns {Field} */
export function periodField() {
  const presetOf = (view) =>
    Object.entries(presets()).find(([, { from, through }]) => from === view.from && through === view.through)?.[0];
  const options = (view) =>
    [...Object.keys(presets()), ...(presetOf(view) ? [] : ["custom"])].map((key) => [key, say(key)]);
  return listField(
    "period",
    options,
    (view) => presetOf(view) ?? "custom",
    (key) => presets()[key] ?? {},
  );
}

/** @returns {Field} */
export function monthField() {
  const options = (/** @type {View} */ view) => {
    const recent = Array.from({ length: 13 }, (_, back) => after(thisMonth(), -back));
    const months = new Set([...recent, view.month, ...catalog.periods.map((period) => period.month)]);
    return [...months]
      .sort()
      .reverse()
      .map((month) => [month, monthText(month)]);
  };
  const list = listField("month", options);
  const step = (id, count, sign) =>
    html(
      "button",
      { id, type: "button", "aria-label": say(id), click: () => go({ month: after(currentView().month, count) }) },
      sign,
    );
  const node = html("div", { class: "stepper" }, step("earlierMonth", -1, "‹"), list.node, step("laterMonth", 1, "›"));
  return { node, follow: list.follow };
}
