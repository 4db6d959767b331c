import { isByProduct } from "../../checks/by-products.ts";
import { baselineCommands } from "../../core/steps/baseline.ts";
import { type CheckResult, checkNotes } from "../../core/steps/check.ts";
import { type Check, failedCheck, without } from "../../core/task.ts";
import type { TestRun } from "../../proof/project.ts";
import type { ActionContext } from "../context.ts";
import { copyForChecks, runChecks, UNPROVEN, withoutLedger } from "../run-checks.ts";
import { runIn } from "../run-in.ts";
import { examineUnseen } from "../unseen.ts";
import { pathsOf } from "../workspace.ts";
import { takeInWrites, takeInWritesOn } from "../writes.ts";

async function runEach(context: ActionContext, commands: readonly string[]) {
  const { workspace, clock, signal } = context;
  const [results, began]: [(Check & TestRun)[], number] = [[], clock.now()];
  for (const command of commands) if (!signal.aborted) results.push(await runIn(context, workspace, command));
  return { results, tookMs: clock.now() - began };
}

/** The run's first look runs every check. Whether the project needs what they make is judged once there is work. */
export async function baseline(context: ActionContext): Promise<CheckResult> {
  const { run, task, workspace, store, signal } = context;
  const { results, tookMs } = await runEach(context, baselineCommands(run));
  const { tree, byProducts, changed } = await takeInWrites(
    context,
    workspace,
    task.files.tree,
    async () => () => false,
  );
  await workspace.noteLocalFiles();
  await workspace.guard(run.settings.protect);
  if (!signal.aborted) for (const result of results) store.testRuns.remember(tree, result.command, result);
  return { kind: "checked", checks: results.map(withoutLedger), tree, created: byProducts, rewrote: changed, tookMs };
}

/** Runs every check once on work that has not been handed in. Nothing follows from the results but what is said of them. */
export async function measure(context: ActionContext): Promise<CheckResult> {
  const { task, workspace, store, signal } = context;
  const { results, tookMs } = await runEach(context, task.checks);
  const { tree, byProducts, changed } = await takeInWritesOn(context, workspace, task.files.tree);
  if (!signal.aborted) for (const result of results) store.testRuns.remember(UNPROVEN, result.command, result);
  return { kind: "checked", checks: results.map(withoutLedger), tree, created: byProducts, rewrote: changed, tookMs };
}

async function checkInProject(context: ActionContext): Promise<CheckResult> {
  const { task, workspace } = context;
  if (checkNotes.of(task).inCopy) {
    // The files changed under the check twice, by its own doing or a person's. In a copy, nobody else writes.
    const checks = await runChecks(context, await copyForChecks(context, task.files.tree), task.files.tree);
    return { kind: "checked", checks, tree: task.files.tree, created: [], rewrote: [] };
  }
  const checks = await runChecks(context, workspace, task.files.tree);
  const { tree, byProducts, changed } = await takeInWritesOn(context, workspace, task.files.tree);
  // A new file may be one that a person saved meanwhile, so the checks see it once.
  const doubtful = checkNotes.of(task).rewrote.length === 0 ? byProducts.filter((path) => !isByProduct(path)) : [];
  return { kind: "checked", checks, tree, created: byProducts, rewrote: [...changed, ...doubtful] };
}

/** What a check writes in a slot is kept if it is the same each time. The rest would conflict with every other task. */
async function checkInSlot(context: ActionContext): Promise<CheckResult> {
  const { task, workspace, copy } = context;
  const checks = await runChecks(context, copy, task.files.tree);
  const first = await takeInWritesOn(context, copy, task.files.tree);
  let tree = task.files.tree;
  if (first.changed.length > 0 && !failedCheck(checks) && checkNotes.of(task).rewrote.length === 0) {
    await runChecks(context, copy);
    const second = await takeInWritesOn(context, copy, first.tree);
    tree = await workspace.take(second.tree, task.files.tree, second.changed);
  }
  await copy.restore(tree);
  const rewrote = pathsOf(await workspace.changes(task.files.tree, tree));
  return { kind: "checked", checks, tree, created: first.byProducts, rewrote };
}

/** Runs the task's checks. Their pass counts only if it rests on no file that the snapshot lacks. */
export async function check(context: ActionContext): Promise<CheckResult> {
  const { task, copy, clock } = context;
  const written = await copy.localChanges();
  let result: CheckResult = { kind: "checked", checks: [], tree: task.files.tree, created: [], rewrote: [] };
  if (task.checks.length > 0) {
    const began = clock.now();
    result = await (task.slot === undefined ? checkInProject(context) : checkInSlot(context));
    result.tookMs = clock.now() - began;
  }
  if (failedCheck(result.checks) || result.rewrote.length > 0 || task.stage !== "code") return result;

  const { refusal, needed = [] } = await examineUnseen(context, written);
  if (needed.length === 0) return { ...result, refusal };
  await copy.setByProducts(without(copy.byProducts(), needed));
  return { ...result, tree: (await copy.snapshot()).tree, rewrote: needed };
}
