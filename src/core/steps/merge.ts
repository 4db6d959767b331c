import { addChecks } from "../../checks/project-check.ts";
import { listSome } from "../../lib/text.ts";
import type { Step } from "../step.ts";
import { inheritChecks } from "../task.ts";

export interface Merged {
  kind: "merged";
  /** The project as it is now, and the task's work on top of it. */
  base: string;
  head: string;
  tree: string;
  conflicts: string[];
}

/** Brings what has landed since the task began into its slot. What comes of that must pass the gates again. */
export const merge: Step<"merge", Merged> = {
  doing: "landing",
  onResult(run, task, { base, head, tree, conflicts }) {
    const checked = task.checks.length;
    // Two tasks can pass alone and break each other, so those that landed meanwhile are checked again too.
    const newcomers = run.tasks.filter(({ landing }) => landing.landedAs > task.landing.landedBefore);
    inheritChecks(task, newcomers);
    if (base !== task.files.base) task.projectChecks = addChecks(run.projectChecks, task.projectChecks ?? []);
    const unchanged = base === task.files.base && task.checks.length === checked;
    task.files = { ...task.files, base, baseHead: head, tree, conflicts, lockTree: task.files.lockTree && tree };
    if (conflicts.length === 0) return unchanged ? "unchanged" : "combined";
    const summary = `merge conflict in ${listSome(conflicts)}`;
    return { way: "conflict", setback: { outcome: "conflict", summary, text: conflicts.join("\n") } };
  },
};
