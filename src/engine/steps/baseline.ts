// The run's first look at the checks. Each is run where the work will be checked, or else in a scratch copy, which the
// proof needs. Where one shows less there than in the user's own checkout, the run does not start.
import { findWaysToCheckout } from "../../checks/canary.ts";
import { recordStart } from "../../checks/judge.ts";
import type { Check, CheckRun } from "../../checks/result.ts";
import type { WantedCheck } from "../../checks/standing.ts";
import { type Attempt, compareWithCheckout, type Mismatch } from "../../checks/start.ts";
import { takeInWrites } from "../../checks/writes.ts";
import { holdsToTests, listStartChecks } from "../../core/checks.ts";
import type { Run } from "../../core/run.ts";
import type { BaselineResult } from "../../core/steps/baseline.ts";
import { oneLine, someOf } from "../../lib/text.ts";
import type { ActionContext } from "../context.ts";
import { detectChecks, openChecker } from "../run-checks.ts";
import { readySlot } from "../slot.ts";

const FIRST_SLOT = 0;

type Place = "slot" | "worktree" | "scratch";

function choosePlace({ settings, worktree }: Run): Place {
  if (settings.parallel > 1) return "slot";
  return worktree ? "worktree" : "scratch";
}

const GIVE_FILES = "If it needs uncommitted files, commit them. If it needs a step first, give that with --setup";
const PLACES: Record<Place | "sandbox", { name: string; remedy: string }> = {
  sandbox: {
    name: "the sandbox",
    remedy: "Allow the path that it needs with --sandbox-allow PATH, or go without: --sandbox danger-full-access",
  },
  worktree: { name: "the run's worktree", remedy: `${GIVE_FILES}. Or work in place: --no-worktree` },
  slot: {
    name: "a worker's worktree",
    remedy: "If it needs a step first, give that with --setup. Or use --parallel 1",
  },
  scratch: {
    name: "a copy of the project, where the proof runs the original tests,",
    remedy: "Make it work from any folder, or do without that evidence: --known-failures",
  },
};

function describeMismatch(run: Run, command: string, { cause, loss }: Mismatch): string {
  const { name, remedy } = PLACES[cause === "sandbox" ? cause : choosePlace(run)];
  return `\`${oneLine(command, 80)}\` works in your checkout, but in ${name} it ${loss}. ${remedy}`;
}

interface Start {
  result: CheckRun;
  mismatch?: Mismatch | undefined;
}

/** `ours` is the context whose working copy the work will be checked in. */
async function runFirst(
  project: ActionContext,
  ours: ActionContext,
  tree: string,
  wanted: WantedCheck,
): Promise<Start> {
  const { run, testShell, unconfinedShell, home, signal } = project;
  const { command, kind } = wanted;
  const isInPlace = choosePlace(run) === "scratch";
  const runHere =
    (context: ActionContext, shell = testShell): Attempt =>
    (options) =>
      openChecker(context, shell).run({ ...options, tree, command, where: "here" });
  // Old failures of a linter are not compared, so its result must come from the folder that it will be run in.
  const needsCopy = isInPlace && kind === "tests";
  if (isInPlace && !needsCopy && !unconfinedShell) return { result: await runHere(project)({}) };

  let hasWritten = false;
  const runInScratch =
    (shell = testShell): Attempt =>
    async (options) => {
      const { run: result, scratch } = await openChecker(ours, shell).runInCopy({ ...options, tree, command });
      hasWritten = await scratch.hasWrites();
      return result;
    };
  const runOurs = (shell = testShell): Attempt => (needsCopy ? runInScratch(shell) : runHere(ours, shell));
  const comparison = await compareWithCheckout({
    ours: runOurs(),
    unconfined: unconfinedShell && runOurs(unconfinedShell),
    checkout: run.worktree
      ? (options) => project.runInCheckout(command, options, signal)
      : runHere(project, unconfinedShell),
    timeoutMs: run.settings.verifyTimeout,
  });
  const { ours: result, users } = comparison;
  let { mismatch } = comparison;
  if (!mismatch && kind === "tests" && result.verdict === "passed") {
    const ways = await findWaysToCheckout(openChecker(ours), tree, command, home);
    if (ways.length > 0) mismatch = { cause: "copy", loss: `examines your checkout, whose path is in ${someOf(ways)}` };
  }
  if (!needsCopy || mismatch?.cause === "sandbox") return { result, mismatch };
  // The claims will be checked in place, so that is where old failures and the check's own writes must be seen.
  if (users && !unconfinedShell && !mismatch) return { result: { ...users, withoutCi: result.withoutCi } };
  const isEnough = !mismatch && !hasWritten;
  return { result: isEnough ? result : await runHere(project)({ withoutCi: result.withoutCi ?? false }), mismatch };
}

/** Only the proof needs the scratch copy, and the user may have chosen to do without what it shows. */
function isTolerated(run: Run, { cause }: Mismatch): boolean {
  return (
    cause === "copy" && choosePlace(run) === "scratch" && (run.settings.knownFailures === true || !holdsToTests(run))
  );
}

export async function baseline(context: ActionContext): Promise<BaselineResult> {
  const { run, workspace } = context;
  const projectChecks = await detectChecks(context, run.settings.verify);
  const wanted = listStartChecks(run, projectChecks);
  if (wanted.length === 0) return { kind: "started", projectChecks, checks: [], warnings: [] };

  const { tree: before } = await workspace.snapshot();
  const isInSlot = choosePlace(run) === "slot";
  const ours = isInSlot ? { ...context, copy: workspace.openSlot(FIRST_SLOT) } : context;
  if (isInSlot) await readySlot(ours, FIRST_SLOT, before);
  const results = new Map<WantedCheck, CheckRun>();
  const warnings: string[] = [];
  for (const check of wanted) {
    const { result, mismatch } = await runFirst(context, ours, before, check);
    const detail = mismatch && describeMismatch(run, check.command, mismatch);
    if (mismatch && detail && !isTolerated(run, mismatch)) return { kind: "not_started", detail };
    if (detail) warnings.push(`${detail}.`);
    results.set(check, result);
  }

  // Whether the project needs what the checks make is judged once there is work.
  const { tree } = await takeInWrites({ copy: workspace, snapshots: workspace }, before);
  await workspace.noteLocalFiles();
  if (isInSlot) {
    await takeInWrites({ copy: ours.copy, snapshots: workspace }, before);
    await ours.copy.noteLocalFiles();
  }
  const checker = openChecker(context);
  const checks: Check[] = [];
  for (const [check, result] of results) checks.push(await recordStart(checker, check, { ...result, tree }));
  return { kind: "started", projectChecks, checks, warnings };
}
