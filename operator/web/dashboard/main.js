/** Shows the view that the URL names, to whoever is signed in. */

import { token, whoami } from "./api.js";
import * as details from "./details.js";
import { byId, html, replace } from "./dom.js";
import { filterBar } from "./filters.js";
import { load } from "./load.js";
import { causeOf, incompleteNotice, state, tooLargeState } from "./notices.js";
import * as statistics from "./statistics.js";
import { currentView, go, link, noFilters } from "./view.js";
import { say, speak } from "./words.js";

/** @typedef {import("./view.js").View} View */

const TABS = { statistics, details };
const SLOW_MILLISECONDS = 2000;

/** @type {import("./api.js").Caller | null} */
let caller = null;
/** The last answers, which serve again if only the language, theme or measure changes.
 * @type {{question: string, answers: import("./load.js").Answers} | null} */
let kept = null;
let underWay = new AbortController();
let refused = false;
/** Without a token the API is asked all the same, until it refuses: a proxy may know the caller. */
let mayBeKnown = true;

const isKnown = () => token.get() !== null || mayBeKnown;

function callerText() {
  const sight = { everything: "everything", cluster: "onlyCluster", namespaces: "onlyNamespaces" }[caller.sees];
  const names = caller.charges?.join(", ");
  const text = names ? say("granted") : say(sight, caller.cluster);
  return [html("bdi", { title: caller.user }, caller.user), html("small", { title: names }, text)];
}

/** Do they see nothing but the namespaces that it lists? @param {import("./api.js").Caller} who */
const isTenant = (who) => who.sees === "namespaces" && who.charges?.length === 0;
const hasAccess = () => caller !== null && (!isTenant(caller) || caller.namespaces.length > 0);

/** Everything around the filters and results. @param {View} view */
function showFrame(view) {
  const signedIn = isKnown();
  speak(view.lang);
  Object.assign(document.documentElement.dataset, { theme: view.theme, figures: view.figures });
  document.title = `${say(signedIn ? view.tab : "signIn")} · ${say("product")}`;
  for (const key of ["lang", "theme"]) byId(key).value = view[key];
  byId("sign-in").hidden = signedIn;
  byId("sign-out").hidden = token.get() === null;
  byId("leave").hidden = token.get() !== null || caller === null;
  byId("tabs").hidden = byId("filters").hidden = !hasAccess();
  byId("refusal").textContent = refused ? say("refused") : "";
  replace(byId("user"), caller ? callerText() : []);
  replace(byId("tabs"), Object.keys(TABS).map((tab) =>
    link({ tab }, { id: tab, "aria-current": tab === view.tab && "page" }, say(tab))));
}

/** @param {View} view @param {AbortSignal} signal */
async function results(view, signal) {
  if (!isKnown()) return [];
  if (!byId("results").hasChildNodes()) replace(byId("results"), [state("loading", "")]);
  if (!hasAccess()) {
    const answer = await whoami(signal);
    signal.throwIfAborted();
    caller = answer;
    showFrame(view);
  }
  if (!hasAccess()) return [state("noAccess", say("noAccessHint", caller.user), retryButton())];
  if (isTenant(caller) && view.namespace !== null && !caller.namespaces.includes(view.namespace)) {
    // Asked again, because a right may have been granted since signing in.
    const now = await whoami(signal);
    if (isTenant(now) && !now.namespaces.includes(view.namespace)) {
      const clear = link(noFilters(view), { class: "button" }, say("clear"));
      return [state("notYours", say("notYoursHint", caller.user), clear)];
    }
  }
  if (view.through && view.through < view.from) {
    return [state("reversed", say("reversedHint", view.through, view.from))];
  }

  const query = TABS[view.tab].query(view);
  const question = JSON.stringify(query);
  const answers = kept?.question === question ? kept.answers : await load(view, query, signal);
  signal.throwIfAborted();
  kept = { question, answers };
  if (answers.tooLarge) return [tooLargeState(view)];
  return [incompleteNotice(answers.gaps), ...TABS[view.tab].render(view, answers)];
}

const retryButton = () => html("button", { id: "retry", type: "button", click: show }, say("retry"));

/** Read out by a screen reader: the warning, and then the total or the state. */
function announce() {
  const parts = byId("results").querySelectorAll("summary, [data-total] :is(h2, .value), .state :is(h2, p)");
  byId("announcement").textContent = [...parts].map((part) => part.innerText).join(". ");
}

/** @param {View} view */
const showFilters = (view) => replace(byId("filters"), hasAccess() ? filterBar(view, kept?.answers ?? {}) : []);

/** @param {View} view */
function showSlow(view) {
  if (!hasAccess()) return;
  byId("slow").textContent = say("slow");
  if (!byId("filters").hasChildNodes()) showFilters(view);
}

/** Abandons any earlier call, whose answer can then never reach the page. */
async function show() {
  underWay.abort();
  const { signal } = (underWay = new AbortController());
  const view = currentView();
  showFrame(view);
  byId("results").ariaBusy = "true";
  const slow = setTimeout(showSlow, SLOW_MILLISECONDS, view);
  const content = await results(view, signal).catch((error) => {
    if (error.status === 401 && !signal.aborted) {
      // A proxy's session has ended, and only a page load leads to its sign-in.
      if (caller && token.get() === null) location.reload();
      else signOut(token.get() !== null);
    }
    return [state("error", causeOf(error), retryButton())];
  });
  clearTimeout(slow);
  if (signal.aborted) return;
  byId("slow").textContent = "";
  showFilters(view);
  replace(byId("results"), content);
  byId("results").ariaBusy = "false";
  announce();
}

/** @param {boolean} byRefusal */
function signOut(byRefusal) {
  token.forget();
  [caller, kept, refused, mayBeKnown] = [null, null, byRefusal, false];
  show();
  byId("token").focus();
}

byId("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  token.set(byId("token").value);
  byId("token").value = "";
  if (!token.get()) return signOut(true);
  refused = false;
  show();
  byId("results").focus({ preventScroll: true });
});
byId("sign-out").addEventListener("click", () => signOut(false));
for (const key of ["lang", "theme"]) byId(key).addEventListener("change", () => go({ [key]: byId(key).value }));
addEventListener("popstate", show);
show();
