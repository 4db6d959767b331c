import type { Live } from "../../runner/conduct.ts";

// What this process has under way. Hooks look here on every message, so this file imports no code.

/** OpenCode 2 may load our modules anew for each folder, a run's worktrees included, so what they share is global. */
export function processWide<T>(name: string, initial: T): T {
  const all: Record<symbol, T | undefined> = globalThis as Record<symbol, never>;
  const key = Symbol.for(`ralphproof.${name}`);
  all[key] ??= initial;
  return all[key];
}

export const liveRuns = processWide("runs", new Set<Live>());

/** Sessions whose next message is the answer to a question of ours. */
export const awaitedAnswers = processWide("answers", new Map<string, (text: string) => void>());

/** By run: the sessions at work for it, and the variables that mark their commands as the run's. */
export const workingSessions = processWide(
  "sessions",
  new Map<string, { sessions: string[]; mark: Record<string, string> }>(),
);

export function markFor(session: string | undefined): Record<string, string> | undefined {
  return [...workingSessions.values()].find(({ sessions }) => session !== undefined && sessions.includes(session))
    ?.mark;
}

/** A host that is shutting down does not wait long. */
const SHUTDOWN_MS = 3000;

/** Pauses the project's runs, when OpenCode closes it. */
export async function pauseRuns(directory: string): Promise<void> {
  const runs = [...liveRuns].filter(({ run }) => run.directory === directory);
  if (runs.length === 0) return;
  for (const { send } of runs) send({ type: "pause", reason: "interrupted", detail: "OpenCode closed the project" });
  const patience = new Promise((resolve) => setTimeout(resolve, SHUTDOWN_MS).unref());
  await Promise.race([Promise.all(runs.map(({ stopped }) => stopped)), patience]);
}
