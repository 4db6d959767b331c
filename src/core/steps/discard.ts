import { addOnce, noteMove, type Run } from "../run.ts";
import type { Step } from "../step.ts";
import type { Task } from "../task.ts";

export interface Discarded {
  kind: "discarded";
  patch?: string | undefined;
  /** The snapshot that the files went back to: the task's base, with what the user has committed since. */
  tree?: string;
}

export function onDiscarded(run: Run, task: Task, { patch, tree = task.files.base }: Discarded): "discarded" {
  if (task.slot === undefined) noteMove(run, { kind: "discard", before: task.files.tree, after: tree });
  task.patch = patch;
  task.stale = false;
  task.files.locked = [];
  task.turn.reads = [];
  if (task.withdrawn) {
    run.tasks = run.tasks.filter(({ id }) => id !== task.id);
    if (patch) addOnce(run.warnings, `${task.id} is ${task.cause}, so its edits were taken out. They are in ${patch}`);
  }
  return "discarded";
}

/** Saves a given-up task's edits as a patch, and takes them out of the project. */
export const discard: Step<"discard", Discarded> = { doing: "giving up", onResult: onDiscarded };
