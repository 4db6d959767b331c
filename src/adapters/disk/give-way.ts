import { setImmediate } from "node:timers/promises";

const LONGEST_TURN_MS = 8;
let turnStarted = 0;

/**
 * Synchronous file calls cost a fraction of asynchronous ones. A loop of them awaits this, so that other work goes on
 * and the signal can stop the loop.
 */
export async function giveWay(signal?: AbortSignal): Promise<void> {
  if (performance.now() - turnStarted >= LONGEST_TURN_MS) {
    await setImmediate();
    turnStarted = performance.now();
  }
  signal?.throwIfAborted();
}
