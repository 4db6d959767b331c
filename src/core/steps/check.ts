import * as z from "zod";
import { fenced, oneLine, someOf } from "../../lib/text.ts";
import { noteRewrite, openIteration, type Run } from "../run.ts";
import { scoreOf } from "../score.ts";
import { type Exit, type Step, stepNotes } from "../step.ts";
import {
  type Check,
  failedCheck,
  forgetVerdicts,
  LISTED_FILES,
  passesNoTest,
  type Setback,
  type Task,
  union,
} from "../task.ts";
import { countDrift, refusal } from "./setback.ts";

export interface CheckResult {
  kind: "checked";
  checks: Check[];
  /** The snapshot after the checks. */
  tree: string;
  /** Their by-products, which it leaves out. */
  created: string[];
  /** What changed while they ran, so that they must be run again. */
  rewrote: string[];
  tookMs?: number;
  /** They pass, but on files that the snapshot lacks. */
  refusal?: Setback | undefined;
}

export const checkNotes = stepNotes(
  "check",
  z.object({
    /** What has changed while the checks ran. */
    rewrote: z.array(z.string()).default([]),
    /** Files changed during two runs of the checks in a row, so the next run is in a copy. */
    inCopy: z.boolean().default(false),
  }),
);

function failure(task: Task, { command, verdict, files, excerpt, fingerprint }: Check): Exit<"check"> {
  const how = verdict === "timeout" ? "timed out" : "failed";
  const where = files.length > 0 ? ` (${someOf(files, 2)})` : "";
  const summary = `\`${oneLine(command, 80)}\` ${how}${task.verdicts.accepted ? " after merging" : ""}${where}`;
  return { way: "failed", setback: { outcome: "check_failed", summary, text: excerpt, fingerprint } };
}

/** New tests must fail. If their author insists on tests that pass, a judge rules whether the task is done already. */
function onNewTests({ settings: { review, requireTests } }: Run, task: Task, failed: Check | undefined): Exit<"check"> {
  if (failed) return failed.verdict === "failed" ? "passed" : failure(task, failed);
  if (requireTests === false || task.checks.length === 0) return "passed";
  if (review && task.effort.setback?.kind === "tests_pass") return "passed";
  const already = review ? " If the code does all of the task already, keep the tests and say so." : "";
  const text = `The check passes although you were to implement nothing. Write tests that fail until the task is done.${already}`;
  return {
    way: "failed",
    setback: { outcome: "refused", kind: "tests_pass", summary: "the new tests do not fail", text },
  };
}

export const USE_TOOLS = "Code in a reply is not in the project: write it to the files with your tools.";

/**
 * With no file changed and no test passing, nothing but a reviewer's word would speak for "done", and a weak model gives
 * that for code that is only in the reply. A user who passes `--known-failures` has chosen to accept it.
 */
function withoutEvidence({ settings }: Run, { files }: Task, checks: readonly Check[]): Setback | undefined {
  const [first] = checks;
  if (!first || settings.knownFailures || files.changed.length > 0 || !checks.every(passesNoTest)) return undefined;
  return {
    outcome: "refused",
    summary: "no file changed, and no test passes",
    text: `No file has changed, and no test passes. ${USE_TOOLS}\n${fenced(first.excerpt, 3000)}`,
  };
}

/** Runs the task's checks. A pass counts only if the files did not change meanwhile. */
export const check: Step<"check", CheckResult> = {
  doing: "checking",
  onResult(run, task, result) {
    task.files.byProducts = union(task.files.byProducts, result.created);
    task.verdicts.lastChecks = result.checks;
    task.proof.flaky = union(task.proof.flaky, ...result.checks.map(({ flaky = [] }) => flaky)).slice(0, LISTED_FILES);
    noteRewrite(run, task, result.tree);
    run.checksTookMs = result.tookMs ?? run.checksTookMs;
    const iteration = openIteration(run, task);
    if (iteration && result.checks.length > 0) iteration.score = scoreOf(result.checks);
    const failed = failedCheck(result.checks);
    if (task.stage === "tests") return onNewTests(run, task, failed);
    if (failed) return failure(task, failed);
    const refused = result.refusal ?? withoutEvidence(run, task, result.checks);
    if (refused) return { way: "failed", setback: refusal(refused) };
    if (result.rewrote.length === 0) return "passed";

    const earlier = checkNotes.of(task).rewrote;
    const inCopy = earlier.length > 0;
    checkNotes.set(task, { inCopy, rewrote: union(earlier, result.rewrote).slice(0, LISTED_FILES) });
    if (inCopy) countDrift(run, task);
    return forgetVerdicts(task);
  },
};
