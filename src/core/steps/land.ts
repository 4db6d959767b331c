import * as z from "zod";
import { addChecks } from "../../checks/project-check.ts";
import { toOneLine } from "../../lib/text.ts";
import { closeIteration, countLanded, findOpenIteration, noteMove, noteRewrite, type Run } from "../run.ts";
import { defineNotes, type Step } from "../step.ts";
import { forgetVerdicts, type Task } from "../task.ts";
import { countDrift } from "./setback.ts";

export interface Landed {
  kind: "landed";
  commit?: string | undefined;
  /** The project's files are no longer just those that landed. */
  changedSince?: boolean;
}

export type LandResult =
  | Landed
  /** The files are no longer those that were checked. */
  | { kind: "drifted" }
  /** A commit hook changed the work into `tree`, so nothing was committed. */
  | { kind: "hook_rewrote"; tree: string }
  | { kind: "commit_rejected"; output: string };

export const landNotes = defineNotes("land", z.object({ hookRewrote: z.boolean().default(false) }));

export function onLanded(run: Run, task: Task, { commit, changedSince = false }: Landed): "landed" {
  const { base: before, tree: after } = task.files;
  if (task.slot !== undefined) noteMove(run, { kind: "landing", before, after, of: findOpenIteration(run, task)?.n });
  const gain = findOpenIteration(run, task)?.measured;
  if (run.metric && gain) run.metric = { ...run.metric, best: gain.value, bestTree: after };
  closeIteration(run, task, "passed", "");
  task.landing.landedAs = countLanded(run) + 1;
  task.commit = commit;
  run.projectChecks = addChecks(run.projectChecks, task.projectChecks ?? []);
  task.stale ||= changedSince;
  task.effort.setback = undefined;
  task.turn.reads = [];
  return "landed";
}

/** Makes the accepted change the project's, provided that the files are still those that were checked. */
export const land: Step<"land", LandResult> = {
  doing: "landing",
  onResult(run, task, result) {
    const { files, slot } = task;
    if (result.kind === "landed") return onLanded(run, task, result);
    if (result.kind === "drifted") {
      countDrift(run, task);
      return slot === undefined ? forgetVerdicts(task) : "projectChanged";
    }
    // The attempt to commit has put the branch back where the task began.
    if (slot === undefined) files.head = files.baseHead;
    if (result.kind === "commit_rejected") {
      const summary = `git refused the commit (${toOneLine(result.output, 160)})`;
      return { way: "rejected", setback: { outcome: "commit_rejected", summary, text: result.output } };
    }
    // The user's own formatter may rewrite locked tests.
    files.lockTree &&= result.tree;
    noteRewrite(run, task, result.tree);
    landNotes.set(task, { hookRewrote: true });
    return forgetVerdicts(task);
  },
};
