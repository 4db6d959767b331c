import type { Event } from "../core/events.ts";
import type { Queue } from "../core/queue.ts";
import type { Run } from "../core/run.ts";
import type { Task } from "../core/task.ts";
import type { Ports } from "./ports.ts";

/** All that one action has to work with. `run` and `task` are as they were when it started. */
export interface ActionContext extends Ports {
  run: Run;
  task: Task;
  /** Aborts when the action is no longer wanted. Actions that move files or commit run to their end anyway. */
  signal: AbortSignal;
  emit(event: Event): void;
  /** Orders the use of the project's own working copy among parallel tasks. */
  inProject: Queue;
}

/** Has the mode undo what was done to its files. */
export function mend({ run, mode, emit }: ActionContext): void {
  const text = mode.mend?.(run);
  if (text) emit({ type: "warning", text });
}
