import * as z from "zod";
import type { ProjectCheck } from "../../checks/project-check.ts";
import type { Check } from "../../checks/result.ts";
import { shortenCommand } from "../../lib/shell-line.ts";
import { listSome } from "../../lib/text.ts";
import { judgeTask } from "../checks.ts";
import { findOpenIteration, noteRewrite, type Run } from "../run.ts";
import { scoreChecks } from "../score.ts";
import { defineNotes, type Exit, type Step } from "../step.ts";
import { forgetVerdicts, isAfterMerge, LISTED_FILES, type Setback, type Task, union } from "../task.ts";
import { countDrift, withFingerprint } from "./setback.ts";

export interface CheckResult {
  kind: "checked";
  checks: Check[];
  /** The snapshot after the checks. */
  tree: string;
  /** The checks' by-products, which the snapshot leaves out. */
  created: string[];
  /** What changed while they ran, so that they must be run again. */
  rewrote: string[];
  /** The project's own checks, if they were looked for anew. */
  projectChecks?: ProjectCheck[];
  /** The checks pass, but on files that the snapshot lacks. */
  refusal?: Setback | undefined;
}

export const sumTimes = (checks: readonly Check[]): number => checks.reduce((sum, { tookMs }) => sum + tookMs, 0);

export const checkNotes = defineNotes(
  "check",
  z.object({
    /** What has changed while the checks ran. */
    rewrote: z.array(z.string()).default([]),
    /** Files changed during two runs of the checks in a row, so the next run is in a copy. */
    inCopy: z.boolean().default(false),
  }),
);

function failCheck(task: Task, { command, verdict, files, excerpt, fingerprint }: Check): Exit<"check"> {
  const how = verdict === "timeout" ? "timed out" : "failed";
  const where = files.length > 0 ? ` (${listSome(files, 2)})` : "";
  const summary = `\`${shortenCommand(command, 80)}\` ${how}${isAfterMerge(task) ? " after merging" : ""}${where}`;
  return { way: "failed", setback: { outcome: "check_failed", summary, text: excerpt, fingerprint } };
}

export const showsMissingCode = ({ standing, verdict }: Check): boolean => verdict === "failed" && standing !== "known";

/** New tests must fail. If their author insists on tests that pass, a judge rules whether the task is done already. */
function onNewTests({ settings: { review, requireTests } }: Run, task: Task, checks: readonly Check[]): Exit<"check"> {
  const notRun = checks.find(({ verdict }) => verdict === "timeout" || verdict === "missing");
  if (notRun) return failCheck(task, notRun);
  if (requireTests === false || checks.length === 0 || checks.some(showsMissingCode)) return "passed";
  if (review && task.effort.setback?.kind === "tests_pass") return "passed";
  const already = review ? " If the code does all of the task already, keep the tests and say so." : "";
  const text = `The check passes although you were to implement nothing. Write tests that fail until the task is done.${already}`;
  return {
    way: "failed",
    setback: { outcome: "refused", kind: "tests_pass", summary: "the new tests do not fail", text },
  };
}

/** Runs the task's checks. A pass counts only if the files did not change meanwhile. */
export const check: Step<"check", CheckResult> = {
  doing: "checking",
  onResult(run, task, result) {
    task.files.byProducts = union(task.files.byProducts, result.created);
    task.verdicts.lastChecks = result.checks;
    task.proof.flaky = union(task.proof.flaky, ...result.checks.map(({ flaky = [] }) => flaky)).slice(0, LISTED_FILES);
    task.projectChecks = result.projectChecks ?? task.projectChecks;
    const verdict = judgeTask(run, task, result.checks);
    noteRewrite(run, task, result.tree);
    if (result.checks.length > 0) run.checksTookMs = sumTimes(result.checks);
    const iteration = findOpenIteration(run, task);
    if (iteration && result.checks.length > 0) iteration.score = scoreChecks(result.checks);
    if (task.stage === "tests") return onNewTests(run, task, result.checks);
    if (verdict.kind === "failing") return failCheck(task, verdict.check);
    if (result.refusal) return { way: "failed", setback: withFingerprint(result.refusal) };
    // The proof may find why a check has fallen silent, so it comes first.
    if (result.rewrote.length === 0 && verdict.kind !== "incomplete")
      return verdict.kind === "unchecked" ? "unchecked" : "passed";

    const earlier = checkNotes.get(task).rewrote;
    const inCopy = earlier.length > 0;
    checkNotes.set(task, { inCopy, rewrote: union(earlier, result.rewrote).slice(0, LISTED_FILES) });
    if (inCopy || verdict.kind === "incomplete") countDrift(run, task);
    return forgetVerdicts(task);
  },
};
