/** Speaks the document's language. */

import { PHRASES } from "./phrases.js";

const isEnglish = () => document.documentElement.lang === "en";

/** @param {string} key */
export const isWord = (key) => Object.hasOwn(PHRASES, key);

/** A dimension has only its own name.
 * @param {string} key @param {...(string | number)} values For {0}, {1} and so on. */
export function say(key, ...values) {
  if (!isWord(key)) return key.replace(/^dim:/, "");
  const form = PHRASES[key][isEnglish() ? 0 : 1].split("|").at(values[0] === 1 ? 0 : -1);
  return form.replace(/\{(\d)\}/g, (_, index) => values[index].toLocaleString("en"));
}

/** The title of sums by a column. @param {string} key */
export const sayBy = (key) => say("byColumn", isWord(key) && isEnglish() ? say(key).toLowerCase() : say(key));

/** @param {{en: string, zh: string} | undefined} translation */
export const inLanguage = (translation) => translation?.[isEnglish() ? "en" : "zh"];

/** Sets the language, and the words of index.html. @param {string} lang */
export function speak(lang) {
  document.documentElement.lang = lang === "zh" ? "zh-CN" : "en";
  for (const node of document.querySelectorAll("[data-word]")) {
    if (node.textContent !== say(node.dataset.word)) node.textContent = say(node.dataset.word);
  }
  for (const node of document.querySelectorAll("[data-label]")) node.ariaLabel = say(node.dataset.label);
}
