import type { Action, ActionKind } from "./events.ts";
import { openIteration, type Run } from "./run.ts";
import type { Task } from "./task.ts";

export const actionId = (task: Task): string => `${task.id}#${task.serial}`;

function nextKind(run: Run, task: Task): ActionKind | undefined {
  const { step } = task;
  // A slot does not outlast a stop, so it must be made again first.
  if (step === "checkpoint" && !(task.stale && task.slot !== undefined)) return step;
  if (run.status !== "running") return undefined;
  if (task.unproven?.length) return "recheck";
  if (step === "waiting" || step === "done" || step === "failed" || step === "blocked") return undefined;
  if (task.stale) return "prepare";
  if (task.retry?.until !== undefined) return "wait";
  if (step === "work" && task.stage === "code" && !openIteration(run, task)) return undefined;
  return step === "queued" ? undefined : step;
}

/** Everything that should be under way now: at most one action a task. */
export function decide(run: Run): Action[] {
  return run.tasks.flatMap((task) => {
    const kind = nextKind(run, task);
    return kind ? [{ id: actionId(task), kind, task: task.id }] : [];
  });
}
