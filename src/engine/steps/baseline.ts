// The run's first look at the checks. Each is run where the work will be checked, or else in a scratch copy, which the
// proof needs. Where one shows less there than in the user's own checkout, the run does not start.
import { findWaysToCheckout } from "../../checks/canary.ts";
import { recordStart } from "../../checks/judge.ts";
import type { Check, CheckRun } from "../../checks/result.ts";
import type { WantedCheck } from "../../checks/standing.ts";
import { compareWithCheckout, type Mismatch, type RunCheck, type StartComparison } from "../../checks/start.ts";
import { takeInWrites } from "../../checks/writes.ts";
import { holdsToTests, listStartChecks } from "../../core/checks.ts";
import { findGoal } from "../../core/metric.ts";
import { type Run, usesSlots } from "../../core/run.ts";
import type { BaselineResult } from "../../core/steps/baseline.ts";
import { shortenCommand } from "../../lib/shell-line.ts";
import { listSome } from "../../lib/text.ts";
import type { ActionContext } from "../context.ts";
import { detectChecks, openChecker } from "../run-checks.ts";
import { makeSlotReady } from "../slot.ts";

const FIRST_SLOT = 0;

type Shell = ActionContext["testShell"];

type Place = "try" | "slot" | "worktree" | "scratch";

function choosePlace(run: Run): Place {
  if (usesSlots(run)) return run.policy.makesTries ? "try" : "slot";
  return run.worktree ? "worktree" : "scratch";
}

const GIVE_FILES = "If it needs uncommitted files, commit them. If it needs a step first, give that with --setup";
const PLACES: Record<Place, { name: string; remedy: string }> = {
  worktree: { name: "the run's worktree", remedy: `${GIVE_FILES}. Or work in place: --no-worktree` },
  try: { name: "the worktree in which tries are made", remedy: "If it needs a step first, give that with --setup" },
  slot: {
    name: "a worker's worktree",
    remedy: "If it needs a step first, give that with --setup. Or use --parallel 1",
  },
  scratch: {
    name: "a copy of the project, where the proof runs the original tests,",
    remedy: "Make it work from any folder, or do without that evidence: --known-failures",
  },
};

async function describeMismatch(context: ActionContext, result: CheckRun, mismatch: Mismatch): Promise<string> {
  const { command, excerpt, ledger } = result;
  const { cause, loss } = mismatch;
  if (cause === "unread-work")
    return `\`${shortenCommand(command, 80)}\` ${loss} in the sandbox. Ralph will not try it outside to learn why, as your checkout holds the work of the sandboxed run ${mismatch.runId}. Read that work and then make a commit of your own, or go on without knowing: --known-failures`;
  const output = [...(ledger?.tests.flatMap(({ message }) => message ?? []) ?? []), excerpt].join("\n");
  const lack = cause === "sandbox" && (await context.describeSandboxLack?.(command, output));
  const { name, remedy } = lack ? { name: "the sandbox", remedy: lack } : PLACES[choosePlace(context.run)];
  return `\`${shortenCommand(command, 80)}\` works in your checkout, but in ${name} it ${loss}. ${remedy}`;
}

interface Start {
  result: CheckRun;
  mismatch?: Mismatch | undefined;
}

/** One check, on the files as they were before the work. */
interface Trial {
  project: ActionContext;
  /** The context whose working copy the work will be checked in. */
  ours: ActionContext;
  tree: string;
  wanted: WantedCheck;
}

function attemptIn(context: ActionContext, { tree, wanted }: Trial, shell = context.testShell): RunCheck {
  return (options) => openChecker(context, shell).run({ ...options, tree, command: wanted.command, where: "here" });
}

function attemptInCheckout(trial: Trial): RunCheck {
  const { project, wanted } = trial;
  if (!project.run.worktree) return attemptIn(project, trial, project.unconfinedShell);
  return (options) => project.runInCheckout(wanted.command, options, project.signal);
}

/** Tests that pass in our place are no evidence if what they examine is the user's checkout. */
async function findBlindness({ project, ours, tree, wanted }: Trial, result: CheckRun): Promise<Mismatch | undefined> {
  if (wanted.kind !== "tests" || result.verdict !== "passed") return undefined;
  const ways = await findWaysToCheckout(openChecker(ours), tree, wanted.command, project.home);
  if (ways.length === 0) return undefined;
  return { cause: "copy", loss: `examines your checkout, whose path is in ${listSome(ways)}` };
}

async function compare(trial: Trial, attempt: (shell: Shell) => RunCheck): Promise<StartComparison> {
  const { run, testShell, unconfinedShell } = trial.project;
  const comparison = await compareWithCheckout({
    ours: attempt(testShell),
    unconfined: unconfinedShell && attempt(unconfinedShell),
    checkout: attemptInCheckout(trial),
    findUnreadWork: () => trial.project.findUnreadWork(trial.wanted.command),
    timeoutMs: run.settings.verifyTimeout,
  });
  const mismatch = comparison.mismatch ?? (await findBlindness(trial, comparison.ours));
  return mismatch ? { ...comparison, mismatch } : comparison;
}

/** The claims will be checked in place, so that is where old failures and the check's own writes must be seen. */
async function rehearseInScratch(trial: Trial): Promise<Start> {
  const { project, tree, wanted } = trial;
  let hasWritten = false;
  const { ours, users, mismatch } = await compare(trial, (shell) => async (options) => {
    const { run, scratch } = await openChecker(project, shell).runInCopy({ ...options, tree, command: wanted.command });
    hasWritten = await scratch.hasWrites();
    return run;
  });
  if (mismatch && mismatch.cause !== "copy") return { result: ours, mismatch };
  if (users && !project.unconfinedShell && !mismatch) return { result: { ...users, withoutCi: ours.withoutCi } };
  if (!mismatch && !hasWritten) return { result: ours };
  const result = await attemptIn(project, trial)({ withoutCi: ours.withoutCi ?? false });
  return { result, mismatch };
}

async function runFirst(trial: Trial): Promise<Start> {
  const { project, wanted } = trial;
  const isInPlace = choosePlace(project.run) === "scratch";
  if (wanted.builds)
    return { result: await openChecker(trial.ours).run({ ...wanted, tree: trial.tree, where: "copy" }) };
  // Old failures of a linter are not compared, so its result must come from the folder that it will be run in.
  if (isInPlace && wanted.kind === "tests") return rehearseInScratch(trial);
  if (isInPlace && !project.unconfinedShell) return { result: await attemptIn(project, trial)({}) };
  const { ours, mismatch } = await compare(trial, (shell) => attemptIn(trial.ours, trial, shell));
  return { result: ours, mismatch };
}

/** The user may have chosen to do without the comparison, or without the scratch copy, which only the proof needs. */
function isTolerated(run: Run, { cause }: Mismatch): boolean {
  if (cause === "unread-work") return run.settings.knownFailures === true;
  return (
    cause === "copy" && choosePlace(run) === "scratch" && (run.settings.knownFailures === true || !holdsToTests(run))
  );
}

async function enterFirstSlot(context: ActionContext, tree: string): Promise<ActionContext> {
  const inSlot = { ...context, copy: context.workspace.openSlot(FIRST_SLOT) };
  await makeSlotReady(inSlot, FIRST_SLOT, tree);
  return inSlot;
}

async function checkStart(context: ActionContext): Promise<BaselineResult> {
  const { run, workspace } = context;
  const projectChecks = await detectChecks(context, run.settings.verify);
  const wanted = listStartChecks(run, projectChecks);
  if (wanted.length === 0) return { kind: "started", projectChecks, checks: [], warnings: [] };

  const { tree: before } = await workspace.snapshot();
  const isInSlot = usesSlots(run);
  const ours = isInSlot ? await enterFirstSlot(context, before) : context;
  const results = new Map<WantedCheck, CheckRun>();
  const warnings: string[] = [];
  for (const check of wanted) {
    const { result, mismatch } = await runFirst({ project: context, ours, tree: before, wanted: check });
    const detail = mismatch && (await describeMismatch(context, result, mismatch));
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

export async function baseline(context: ActionContext): Promise<BaselineResult> {
  const result = await checkStart(context);
  const goal = findGoal(context.run.settings);
  if (!goal || result.kind === "not_started") return result;
  const { measureStart } = await import("./measure.ts");
  const { tree } = await context.workspace.snapshot();
  const metric = await measureStart(await enterFirstSlot(context, tree), goal, tree);
  return typeof metric === "string" ? { kind: "not_started", detail: metric } : { ...result, metric };
}
