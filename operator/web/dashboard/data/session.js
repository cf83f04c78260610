/** Who is signed in, and what they may see. */

import { request, token } from "./api.js";
import { catalog } from "./catalog.js";

/** @typedef {{user: string, cluster: string, sees: string}} Caller */

export const session = {
  /** @type {Caller | null} */
  caller: null,
  /** Without a token the API is asked all the same, until it refuses: a proxy may know the caller. */
  mayBeKnown: true,
  /** The word for why the last token was given up, or "". */
  refusal: "",
};

export const isKnown = () => token.get() !== null || session.mayBeKnown;

/** @param {AbortSignal} signal */
export async function identify(signal) {
  session.caller = JSON.parse((await request("whoami", [["rights", "false"]], signal)).body);
}

export const hasAccess = () => catalog.sees !== "nothing";

/** Listing a caller's rights takes a review for each name, so it is done only to explain an empty namespace.
 * @param {string | null} namespace @param {AbortSignal} signal */
export async function lacksNamespace(namespace, signal) {
  if (namespace === null || catalog.sees !== "namespaces" || catalog.granted) return false;
  const { namespaces, charges } = JSON.parse((await request("whoami", [], signal)).body);
  return charges?.length === 0 && !namespaces.includes(namespace);
}

/** Idle capacity belongs to no tenant. */
export const seesIdle = () => ["everything", "cluster"].includes(catalog.sees);
