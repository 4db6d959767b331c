// Loaded at a plugin's launch, so it imports no code.
import type { Live } from "./supervise.ts";

/** Keeps the run among those that a host drives, until it has stopped. */
export function track(runs: Set<Live>, live: Live): void {
  runs.add(live);
  void live.stopped.then(() => runs.delete(live));
}

/** For a host that is shutting down, and so does not wait long. */
export async function pauseAll(runs: readonly Live[], detail: string, limitMs = 10_000): Promise<void> {
  if (runs.length === 0) return;
  for (const { send } of runs) send({ type: "pause", reason: "interrupted", detail });
  const timeout = new Promise((resolve) => setTimeout(resolve, limitMs).unref());
  await Promise.race([Promise.all(runs.map(({ stopped }) => stopped)), timeout]);
}
