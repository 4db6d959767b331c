// A command that fails while others run may only have lost a port or a lock to them. So it is run again, alone.
import type { Shared, Sharing } from "./ports.ts";

/** An agent may begin a command during the first of them. */
const MOST_RERUNS = 2;

/** For a caller that has the machine to itself anyway. */
export const UNSHARED: Sharing = {
  clashing: new Set(),
  runBeside: async (work) => ({ result: await work(), wasAlone: true }),
  runAlone: async (work) => ({ result: await work(), wasAlone: true }),
};

/** Gives `first`, unless it failed beside other commands: then the result of `runAlone`. */
export async function confirmAlone<T>(
  first: Shared<T>,
  hasFailed: (result: T) => boolean,
  runAlone: () => Promise<Shared<T>>,
): Promise<T> {
  let last = first;
  for (let reruns = 0; reruns < MOST_RERUNS && !last.wasAlone && hasFailed(last.result); reruns++)
    last = await runAlone();
  return last.result;
}

/** For work that can simply be done again. */
export async function runConfirming<T>(
  { sharing, signal }: { sharing: Sharing; signal: AbortSignal },
  work: () => Promise<T>,
  hasFailed: (result: T) => boolean,
): Promise<T> {
  const isWorthRepeating = (result: T): boolean => hasFailed(result) && !signal.aborted;
  return confirmAlone(await sharing.runBeside(work), isWorthRepeating, () => sharing.runAlone(work, signal));
}
