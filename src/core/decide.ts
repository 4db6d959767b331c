import { chooseAction } from "./advance.ts";
import type { Action } from "./events.ts";
import { needsIteration, type Run } from "./run.ts";
import type { Task } from "./task.ts";

export const actionId = (task: Task): string => `${task.id}#${task.serial}`;

export const getTaskId = (action: string): string => action.replace(/#\d+$/, "");

/** Everything that should be under way now: at most one action a task, and after a stop only what tidies up. */
export function decide(run: Run): Action[] {
  return run.tasks.flatMap((task) => {
    const kind = chooseAction(task);
    const tidiesUp = kind === "checkpoint" || kind === "revert";
    const isDue = run.status === "running" ? !(kind === "work" && needsIteration(run, task)) : tidiesUp;
    return kind && isDue ? [{ id: actionId(task), kind, task: task.id }] : [];
  });
}
