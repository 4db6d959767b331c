import { isOnlyChecking } from "../merging.ts";
import type { Step } from "../step.ts";
import { forgetVerdicts, isPastInspection, type TaskFiles } from "../task.ts";
import { type Discarded, onDiscarded } from "./discard.ts";
import { type Landed, onLanded } from "./land.ts";

export interface Prepared
  extends Pick<TaskFiles, "base" | "tree" | "baseHead" | "head">,
    Partial<Pick<TaskFiles, "lockTree" | "committed" | "buried">> {
  kind: "prepared";
  /** The packages that the task had installed went with its slot, when the run stopped. */
  hasLostPackages?: boolean;
}

/**
 * Finds out which files a task starts from. It is done again after every stop, wherever the task is, and may then find
 * that the task was committed or taken out just before a crash.
 */
export const prepare: Step<"prepare", Prepared | Landed | Discarded> = {
  doing: "starting",
  onResult(run, task, result) {
    if (result.kind === "landed") return onLanded(run, task, result);
    if (result.kind === "discarded") return onDiscarded(run, task, result);
    const { base, tree, baseHead, head, lockTree = task.files.lockTree } = result;
    const { committed = task.files.committed, buried = task.files.buried } = result;
    const moved = tree !== task.files.tree;
    task.files = { ...task.files, base, tree, baseHead, head, lockTree, committed, buried };
    task.stale = false;
    if (result.hasLostPackages) task.effort.spareAttempts++;
    task.projectChecks ??= run.projectChecks;
    run.base ??= base;
    run.firstHead ??= baseHead;
    if (task.step === "prepare") return isOnlyChecking(run, task) ? "onlyToCheck" : "ready";
    return moved && task.stage !== "diagnosis" && isPastInspection(task) ? forgetVerdicts(task) : undefined;
  },
};
