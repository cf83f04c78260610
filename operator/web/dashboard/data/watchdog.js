/** Tells a report that takes long from an operator that hangs, by asking for something that takes no time. */

const PROBE_AFTER = 5000;
const PROBE_PATIENCE = 15_000;
const LONGEST_SILENCE = 180_000;

/** @type {Promise<boolean> | null} */
let probing = null;

/** All who ask at once share one probe. */
function isAlive() {
  if (probing) return probing;
  const patience = new AbortController();
  setTimeout(() => patience.abort(), PROBE_PATIENCE);
  const probe = fetch("healthz", { cache: "no-store", signal: patience.signal });
  return (probing = probe
    .then(
      () => true,
      () => false,
    )
    .finally(() => (probing = null)));
}

/** Calls `giveUp` unless it is fed or stopped in time. @param {() => void} giveUp */
export function watchdog(giveUp) {
  let timer = 0;
  const stop = () => {
    clearTimeout(timer);
    timer = 0;
  };
  const wait = (silence = 0) => {
    stop();
    const own = (timer = setTimeout(async () => {
      const hopeful = silence + PROBE_AFTER < LONGEST_SILENCE && (await isAlive());
      if (timer === own) hopeful ? wait(silence + PROBE_AFTER) : giveUp();
    }, PROBE_AFTER));
  };
  wait();
  return { feed: () => wait(), stop };
}
