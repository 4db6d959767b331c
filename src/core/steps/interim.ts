import * as z from "zod";
import { checkSchema } from "../../checks/result.ts";
import { listChecks } from "../checks.ts";
import type { Iteration, Run } from "../run.ts";
import { scoreChecks } from "../score.ts";
import { defineNotes, type Step } from "../step.ts";
import { type Task, union } from "../task.ts";
import { type CheckResult, sumTimes } from "./check.ts";

/** Without --check-every, the checks run after a turn that took at least this many times as long as they do. */
const TURN_PER_CHECK = 10;

export const interimNotes = defineNotes("interim", z.object({ checks: z.array(checkSchema).default([]) }));

const hasChanged = ({ stat }: Iteration): boolean => Boolean(stat?.files);

function isDue(run: Run, task: Task): boolean {
  const { settings, policy, iterations, checksTookMs = Number.POSITIVE_INFINITY } = run;
  const last = iterations.at(-1);
  // Where ending a turn hands the work in, every attempt is checked anyway.
  if (!policy.needsPromise || listChecks(run, task).length === 0 || !last || !hasChanged(last)) return false;
  if (last.outcome !== "continued" && last.outcome !== "timeout") return false;
  if (settings.checkEvery === undefined) return checksTookMs * TURN_PER_CHECK < run.updatedAt - last.startedAt;
  const unchecked = iterations.slice(iterations.findLastIndex(({ score }) => score !== undefined) + 1);
  return settings.checkEvery > 0 && unchecked.filter(hasChanged).length >= settings.checkEvery;
}

/** Runs the checks on work that goes on, to tell the worker and to find the best iteration. It is no gate. */
export const interim: Step<"interim", CheckResult> = {
  doing: "checking",
  isSkipped: (run, task) => !isDue(run, task),
  onResult(run, task, { checks, tree, created }) {
    const { files } = task;
    const last = run.iterations.at(-1);
    // After a pause the files may no longer be the iteration's.
    if (last?.after === files.tree) {
      last.score = scoreChecks(checks);
      if (tree !== files.tree) last.rewrites.push({ before: files.tree, after: tree });
    }
    files.tree = tree;
    files.byProducts = union(files.byProducts, created);
    task.verdicts.lastChecks = checks;
    run.checksTookMs = sumTimes(checks);
    interimNotes.set(task, { checks });
    return "checked";
  },
};
