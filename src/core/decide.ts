import { chooseAction } from "./advance.ts";
import type { Action } from "./events.ts";
import { needsIteration, type Run } from "./run.ts";
import type { Task } from "./task.ts";

export const getActionId = (task: Task): string => `${task.id}#${task.serial}`;

export const getTaskId = (action: string): string => action.replace(/#\d+$/, "");

/** Everything that should be under way now: at most one action a task, and after a stop only checkpoints. */
export function decide(run: Run): Action[] {
  return run.tasks.flatMap((task) => {
    const kind = chooseAction(task);
    const lacksIteration = kind === "work" && needsIteration(run, task);
    const isDue = run.status === "running" ? !lacksIteration : kind === "checkpoint";
    return kind && isDue ? [{ id: getActionId(task), kind, task: task.id }] : [];
  });
}
