import { allowsKnownFailures } from "../core/checks.ts";
import { type Check, counts, type Task } from "../core/task.ts";
import { someOf } from "../lib/text.ts";
import { countsOf } from "../proof/names.ts";
import { runOn, type TestRun } from "../proof/project.ts";
import { failuresOf, type Judgement, judgeCheck, withCommonFailures } from "../proof/running/judge-check.ts";
import type { ActionContext } from "./context.ts";
import { projectOf } from "./proof.ts";
import { runIn } from "./run-in.ts";
import type { Folder, ScratchCopy } from "./workspace.ts";

const NAMED_TESTS = 30;
/** In place of a snapshot, this names a command's latest result that the proof must not use. The report's page shows it. */
export const UNPROVEN = "unproven";

/** What a run keeps of a check. The list of its tests is stored apart. */
export function withoutLedger({ ledger, ...check }: Check & TestRun): Check {
  return ledger ? { ...check, tests: countsOf([ledger]) } : check;
}

export function checkOf({ run, standing, knownFailures, newFailures, flaky }: Judgement<Check & TestRun>): Check {
  const check = { ...withoutLedger(run), flaky: flaky.slice(0, NAMED_TESTS) };
  if (standing === "known") return { ...check, excuse: standing, knownFailures: knownFailures.slice(0, NAMED_TESTS) };
  if (standing === "unproven") return { ...check, excuse: standing };
  const isHidden = standing === "failed" && run.verdict === "passed";
  if (!isHidden && (newFailures.length === 0 || knownFailures.length === 0)) return check;
  const lead = isHidden ? "The command exits with 0, but these tests failed" : "These tests did not fail at the start";
  return { ...check, verdict: "failed", excerpt: `${lead}: ${someOf(newFailures, NAMED_TESTS)}\n\n${check.excerpt}` };
}

export interface Standard {
  /** The task whose check it is, and the snapshot whose failures are known if the run began with them too. */
  owner?: Task | undefined;
  start: string;
  /** The snapshot that the folder holds, if the result is to be remembered for it. */
  remembersAs?: string | undefined;
}

/** Runs a check, again for tests that may be flaky, and says whether it counts. */
export async function runCheck(
  context: ActionContext,
  folder: Folder,
  command: string,
  { owner, start, remembersAs }: Standard,
): Promise<Check> {
  const { runs } = projectOf(context);
  const judgement = await judgeCheck({
    async run() {
      const result = await runIn(context, folder, command);
      context.signal.throwIfAborted();
      return result;
    },
    async start(now) {
      const own = await runOn(runs, start, command, now);
      const { base = start } = context.run;
      const isClean = own.verdict === "passed" && failuresOf(own).length === 0;
      // An earlier task, with other checks, may have broken what passed when the run began.
      return isClean || base === start ? own : withCommonFailures(await runOn(runs, base, command, now), own);
    },
    allowsKnownFailures: allowsKnownFailures(context.run, command, owner),
  });
  // Locked tests are the task. A failure that may be theirs is never excused.
  const isExcusable = !(owner?.testsFirst && judgement.standing === "unproven");
  const check = checkOf(isExcusable ? judgement : { ...judgement, standing: "failed" });
  if (remembersAs) runs.remember(counts(check) ? remembersAs : UNPROVEN, command, judgement.run);
  return check;
}

/** Runs the task's checks in order, up to the first that fails. */
export async function runChecks(context: ActionContext, folder: Folder, remembersAs?: string): Promise<Check[]> {
  const { task } = context;
  const checks: Check[] = [];
  for (const command of task.checks) {
    const check = await runCheck(context, folder, command, { owner: task, start: task.files.base, remembersAs });
    checks.push(check);
    if (!counts(check)) break;
  }
  return checks;
}

/** Worktrees are made one at a time, as they share the project's repository. */
export function copyForChecks(
  { copy, inProject }: ActionContext,
  tree: string,
  overlay?: readonly string[],
): Promise<ScratchCopy> {
  return inProject(() => copy.copyToScratch(tree, "check", { overlay }));
}
