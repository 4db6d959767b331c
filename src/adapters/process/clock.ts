import { setTimeout as sleep } from "node:timers/promises";
import type { Clock } from "../../engine/ports.ts";

const STEP_MS = 500;
/** A step that takes longer than this has had the machine's sleep in it. */
const LONGEST_STEP_MS = 1500;

export const systemClock: Clock = {
  now: () => Date.now(),
  // The only rejection is the abort.
  sleep: (ms, signal) => sleep(Math.max(0, ms), undefined, { signal }).catch(() => undefined),

  async sleepAwake(ms, signal) {
    for (let left = ms; left > 0 && !signal.aborted; ) {
      const before = performance.now();
      await systemClock.sleep(Math.min(left, STEP_MS), signal);
      left -= Math.min(performance.now() - before, LONGEST_STEP_MS);
    }
  },
};
