import { WORKER_VARIABLE } from "../../adapters/process/worker.ts";
import type { Live } from "../../lifecycle/supervise.ts";
import { shareInProcess } from "../process-wide.ts";

// What this process has under way. Hooks look here on every message, so this file imports next to nothing.

export const liveRuns = shareInProcess("runs", new Set<Live>());

/** Sessions whose next message is the answer to a question of ours. */
export const awaitedAnswers = shareInProcess("answers", new Map<string, (text: string) => void>());

/** By run: the sessions at work for it, and the variables that mark their commands as the run's. */
export const workingSessions = shareInProcess(
  "sessions",
  new Map<string, { sessions: string[]; mark: Record<string, string> }>(),
);

export function findSessionMark(session = ""): Record<string, string> | undefined {
  return [...workingSessions.values()].find(({ sessions }) => sessions.includes(session))?.mark;
}

/** Whether the session works for a run: one of this process's, or the one that started this OpenCode. */
export const isWorker = (session: string): boolean => Boolean(findSessionMark(session) ?? process.env[WORKER_VARIABLE]);
