/** Shows the view that the URL names to whoever is signed in, and keeps it up to date. */

import { token } from "./data/api.js";
import { NO_CATALOG, useCatalog } from "./data/catalog.js";
import { Reading } from "./data/reading.js";
import { hasAccess, identify, isKnown, lacksNamespace, session } from "./data/session.js";
import { showFrame } from "./frame.js";
import { byId, html, replace } from "./parts/dom.js";
import { cancelDownload, download } from "./parts/download.js";
import { offerValues, showFilters } from "./parts/filters.js";
import { causeOf, errorState, isEmptyState, loadingState, refusalState, staleNotice, state } from "./parts/notices.js";
import { currentView, forgetView, isRanged, rangeQuery, restyle, visit } from "./view.js";
import * as budgets from "./views/budgets.js";
import * as details from "./views/details.js";
import * as idle from "./views/idle.js";
import * as invoices from "./views/invoices.js";
import * as overview from "./views/overview.js";
import * as statistics from "./views/statistics.js";
import { say } from "./words.js";

/** @typedef {import("./view.js").View} View */
/** @typedef {import("./parts/dom.js").Child} Child */
/** @typedef {object} Tab
 * @property {(view: View, reading: Reading) => Promise<Child[]>} render
 * @property {(view: View) => Record<string, import("./parts/download.js").File>} [files] By their formats. */

/** @type {Record<string, Tab>} */
const TABS = { overview, statistics, details, idle, invoices, budgets };
const SLOW_MILLISECONDS = 2000;
const CHECK_MILLISECONDS = 30_000;

/** That of the figures which are shown, or being loaded. */
let reading = new Reading();
let nextCheck = 0;

/** @param {View} view */
const filesOf = (view) => TABS[view.tab].files?.(view) ?? {};

/** Everything around the results. */
function showSurroundings() {
  const view = currentView();
  showFrame(view, Object.keys(filesOf(view)));
  showFilters(session.caller && (hasAccess() || view.tab === "invoices") ? view : null);
  return view;
}

/** @param {Reading} reading @returns {Promise<Child[]>} */
async function results(reading) {
  if (!session.caller) await identify(reading.signal);
  useCatalog(await reading.watch("catalog", []));
  // Only now is it known which month it is where the bills are made.
  const view = showSurroundings();
  if (view.through && view.through < view.from)
    return [state("reversed", say("reversedHint", view.through, view.from))];

  const content = await TABS[view.tab].render(view, reading);
  if (isRanged(view.tab)) {
    reading.ask("values", rangeQuery(view)).then(offerValues, () => reading.signal.aborted || offerValues(null));
  }
  // To the API, what a caller may not see does not exist. Only their present rights tell the two apart.
  if (!content.some(isEmptyState)) return content;
  return !hasAccess() || (await lacksNamespace(view.namespace, reading.signal)) ? [refusalState(view)] : content;
}

/** Read out by a screen reader: the warning, and then the total or the state. */
function announce() {
  const parts = byId("results").querySelectorAll(".notice summary, [data-total] :is(h2, .value), .state :is(h2, p)");
  byId("announcement").textContent = [...parts].map((part) => part.innerText).join(". ");
}

/** Abandons any earlier call, whose answers can then never reach the page. */
async function show() {
  const own = (reading = reading.next());
  const { tab } = showSurroundings();
  const area = byId("results");
  clearTimeout(nextCheck);
  replace(byId("slow"), []);
  if (area.dataset.tab !== tab || !session.caller) replace(area, isKnown() ? [loadingState()] : []);
  area.dataset.tab = tab;
  area.ariaBusy = "true";

  const slow = setTimeout(
    () => own === reading && replace(byId("slow"), [html("p", {}, say("slow"))]),
    SLOW_MILLISECONDS,
  );
  let failed = false;
  const content = !isKnown()
    ? []
    : await results(own).catch((error) => {
        failed = true;
        return [errorState(error)];
      });
  clearTimeout(slow);
  if (own !== reading) return;
  showSurroundings();
  for (const id of ["slow", "stale"]) replace(byId(id), []);
  replace(area, content);
  area.ariaBusy = "false";
  announce();
  if (failed || !isKnown()) return own.stop();
  // The ledger may have moved between one request and the next.
  await own.finished();
  check(own, false);
}

/** Would new figures take something away from under the reader? */
function isInUse() {
  const area = byId("results");
  const focused = area.contains(document.activeElement) && document.activeElement !== area;
  return focused || area.querySelector("[aria-expanded=true], details[open]") || !getSelection().isCollapsed;
}

/** Refreshes figures that are out of date, or says that they are. @param {Reading} own @param {boolean} mayRefresh */
async function check(own, mayRefresh) {
  if (own.signal.aborted || byId("results").ariaBusy === "true") return;
  let word = "";
  try {
    word = !document.hidden && (await own.isOutdated()) ? say("outdated") : "";
    if (word && mayRefresh && !isInUse() && own === reading) return show();
  } catch (error) {
    word = say("unchecked", causeOf(error));
  }
  if (own !== reading) return;
  const notice = word && staleNotice(word, own.began);
  if (!document.hidden && byId("stale").textContent !== (notice.textContent ?? "")) replace(byId("stale"), [notice]);
  clearTimeout(nextCheck);
  nextCheck = setTimeout(check, CHECK_MILLISECONDS, own, true);
}

function refresh() {
  reading.forget();
  show();
}

/** @param {string} refusal The word for why, or "". */
function endSession(refusal) {
  token.forget();
  Object.assign(session, { caller: null, mayBeKnown: false, refusal });
  useCatalog(NO_CATALOG);
  offerValues(null);
  refresh();
  byId("token").focus();
}

addEventListener("unauthorized", () => {
  // A proxy's session has ended, and only a page load leads to its sign-in.
  if (session.caller && token.get() === null) location.reload();
  else if (isKnown()) endSession(session.caller ? "expired" : token.get() === null ? "" : "refused");
});
byId("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  token.set(byId("token").value);
  byId("token").value = "";
  if (!token.get()) return endSession("refused");
  session.refusal = "";
  show();
  byId("results").focus({ preventScroll: true });
});
byId("sign-out").addEventListener("click", () => {
  cancelDownload();
  forgetView();
  endSession("");
});
byId("leave").addEventListener("click", cancelDownload);

for (const button of document.querySelectorAll("[data-format]")) {
  button.addEventListener("click", async () => {
    await download(filesOf(currentView())[button.dataset.format]);
    check(reading, true);
  });
}
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='?']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  visit(link.getAttribute("href"));
  scrollTo(0, 0);
});
for (const key of ["lang", "theme"]) byId(key).addEventListener("change", () => restyle(key, byId(key).value));
byId("figures").addEventListener("change", () => restyle("figures", byId("figures").checked ? "exact" : "rounded"));
byId("print").addEventListener("click", () => print());
byId("skip").addEventListener("click", () => byId("results").focus());
document.addEventListener("visibilitychange", () => check(reading, true));
// A canvas does not follow the style sheet by itself.
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", show);
addEventListener("refresh", refresh);
addEventListener("popstate", show);
show();
