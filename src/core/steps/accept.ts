import type { Exit } from "../step.ts";
import { enterStage, isAfterMerge, type Task } from "../task.ts";

/** The stage has passed every gate. Accepted code lands, after a merge if it is in a slot; tests are locked. */
export function accept(task: Task): Exit<"accept"> {
  const { files, effort, verdicts } = task;
  if (task.stage === "code") {
    if (isAfterMerge(task)) return "afterMerge";
    verdicts.accepted = true;
    return task.slot === undefined ? "inProject" : "inSlot";
  }
  if (task.stage === "tests") {
    files.lockTree = files.tree;
    effort.setback = undefined;
  }
  verdicts.findings = undefined;
  enterStage(task, "code");
  return "nextStage";
}
