/** The header, the sign-in form and the title with its tools. They are changed in place, so no click is lost. */

import { token } from "./data/api.js";
import { catalog } from "./data/catalog.js";
import { hasAccess, isKnown, session } from "./data/session.js";
import { byId, html, replace } from "./parts/dom.js";
import { TABS, address, languageOf } from "./view.js";
import { say, speak } from "./words.js";

/** @param {import("./data/session.js").Caller} caller */
function callerText(caller) {
  const sights = {
    everything: "everything",
    cluster: "onlyCluster",
    namespaces: "onlyNamespaces",
    nothing: "nothingGranted",
  };
  const text = catalog.sees && say(catalog.granted ? "granted" : sights[catalog.sees], caller.cluster);
  const shortName = caller.user.replace(/^system:serviceaccount:/, "");
  return [html("bdi", { title: caller.user }, shortName), html("small", {}, text)];
}

/** @param {import("./view.js").View} view @param {string[]} formats In which it can be downloaded. */
export function showFrame(view, formats) {
  const { caller, refusal } = session;
  const title = say(isKnown() ? view.tab : "signIn");
  speak(languageOf(view));
  Object.assign(document.documentElement.dataset, { theme: view.theme, figures: view.figures });
  document.title = `${title} · ${say("product")}`;
  byId("title").textContent = title;
  byId("lang").value = languageOf(view);
  byId("theme").value = view.theme;
  byId("figures").checked = view.figures === "exact";
  byId("refusal").textContent = refusal && say(refusal);
  replace(byId("user"), caller ? callerText(caller) : []);

  const shown = {
    "sign-in": !isKnown(),
    "sign-out": token.get() !== null,
    leave: token.get() === null && caller,
    heading: isKnown(),
    skip: caller,
    tabs: caller,
    tools: caller && (hasAccess() || view.tab === "invoices"),
    exact: view.tab !== "invoices",
    print: formats.includes("html") && view.payer !== null,
  };
  for (const [id, visible] of Object.entries(shown)) byId(id).hidden = !visible;
  for (const button of document.querySelectorAll("[data-format]"))
    button.hidden = !formats.includes(button.dataset.format);
  for (const tab of TABS) {
    byId(tab).setAttribute("href", address({ tab, payer: null }));
    byId(tab).ariaCurrent = tab === view.tab ? "page" : null;
  }
}
