/** Who is signed in, and what they may see. */

import { request, token } from "./api.js";

/** @typedef {{user: string, cluster: string, sees: string, namespaces: string[], charges?: string[]}} Caller */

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
  session.caller = JSON.parse((await request("whoami", [], signal)).body);
}

/** Do they see nothing but the namespaces that `whoami` lists? */
const isTenant = () => session.caller.sees === "namespaces" && session.caller.charges?.length === 0;

export const hasAccess = () => !isTenant() || session.caller.namespaces.length > 0;

/** @param {string | null} namespace */
export const lacksNamespace = (namespace) =>
  namespace !== null && isTenant() && !session.caller.namespaces.includes(namespace);

/** Idle capacity belongs to no tenant. */
export const seesIdle = () => session.caller.sees !== "namespaces";
