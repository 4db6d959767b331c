import { isByProduct } from "../../checks/by-products.ts";
import { glance } from "../../checks/judge.ts";
import { addChecks } from "../../checks/project-check.ts";
import { type Check, findFailed } from "../../checks/result.ts";
import { isEnough, judgeTask, listChecks } from "../../core/checks.ts";
import { type CheckResult, checkNotes } from "../../core/steps/check.ts";
import { without } from "../../core/task.ts";
import type { ActionContext } from "../context.ts";
import { detectChecks, findStarts, openChecker, runChecks } from "../run-checks.ts";
import { examineUnseen } from "../unseen.ts";
import { listPaths } from "../workspace.ts";
import { takeInWritesOn } from "../writes.ts";

/** Runs every check once on work that has not been handed in. Nothing follows from the results but what is said of them. */
export async function interim(context: ActionContext): Promise<CheckResult> {
  const { run, task, copy } = context;
  const checker = openChecker(context);
  const checks: Check[] = [];
  for (const wanted of listChecks(run, task)) {
    const starts = findStarts(run, wanted, task.files.base);
    checks.push(await glance(checker, { ...wanted, ...starts, tree: task.files.tree, where: "here" }));
  }
  const { tree, byProducts, changed } = await takeInWritesOn(context, copy, task.files.tree);
  return { kind: "checked", checks, tree, created: byProducts, rewrote: changed };
}

/** `overlay` are the local files that the work has written, which a run in a copy needs too. */
async function checkInProject(context: ActionContext, overlay: readonly string[]): Promise<CheckResult> {
  const { task, copy } = context;
  const notes = checkNotes.get(task);
  // If the files changed under the check twice, by its own doing or a person's, it runs where nobody else writes.
  const where = notes.inCopy ? "copy" : "here";
  const checks = await runChecks(context, { tree: task.files.tree, where, overlay });
  if (notes.inCopy) return { kind: "checked", checks, tree: task.files.tree, created: [], rewrote: [] };
  const { tree, byProducts, changed } = await takeInWritesOn(context, copy, task.files.tree);
  // A new file may be one that a person saved meanwhile, so the checks see it once.
  const doubtful = notes.rewrote.length === 0 ? byProducts.filter((path) => !isByProduct(path)) : [];
  return { kind: "checked", checks, tree, created: byProducts, rewrote: [...changed, ...doubtful] };
}

/** What a check writes in a slot is kept if it is the same each time. The rest would conflict with every other task. */
async function checkInSlot(context: ActionContext, overlay: readonly string[]): Promise<CheckResult> {
  const { task, workspace, copy } = context;
  const checks = await runChecks(context, { tree: task.files.tree, where: "here", overlay });
  const first = await takeInWritesOn(context, copy, task.files.tree);
  let tree = task.files.tree;
  if (first.changed.length > 0 && !findFailed(checks) && checkNotes.get(task).rewrote.length === 0) {
    await runChecks(context, { tree: first.tree, where: "here", overlay });
    const second = await takeInWritesOn(context, copy, first.tree);
    tree = await workspace.take(second.tree, task.files.tree, second.changed);
  }
  await copy.restore(tree);
  const rewrote = listPaths(await workspace.changes(task.files.tree, tree));
  return { kind: "checked", checks, tree, created: first.byProducts, rewrote };
}

async function checkInWorkingCopy(context: ActionContext, overlay: readonly string[]): Promise<CheckResult> {
  const { run, task } = context;
  if (listChecks(run, task).length === 0)
    return { kind: "checked", checks: [], tree: task.files.tree, created: [], rewrote: [] };
  return task.slot === undefined ? checkInProject(context, overlay) : checkInSlot(context, overlay);
}

async function checkClaim(context: ActionContext): Promise<CheckResult> {
  const { run, task, copy } = context;
  const written = await copy.localChanges();
  const result = await checkInWorkingCopy(context, written);
  const hasPassed = isEnough(run, judgeTask(run, task, result.checks));
  if (!hasPassed || result.rewrote.length > 0 || task.stage !== "code") return result;

  const { refusal, checks = result.checks, needed = [] } = await examineUnseen(context, written, result.checks);
  if (needed.length === 0) return { ...result, checks, refusal };
  await copy.setByProducts(without(copy.byProducts(), needed));
  return { ...result, tree: (await copy.snapshot()).tree, rewrote: needed };
}

/** Finds the project's checks again, and runs all. Their pass counts only if it rests on no file that the snapshot lacks. */
export async function check(context: ActionContext): Promise<CheckResult> {
  const { run, task } = context;
  const detected = await detectChecks(context, task.checks);
  const projectChecks = addChecks(task.projectChecks ?? run.projectChecks, detected);
  const result = await checkClaim({ ...context, task: { ...task, projectChecks } });
  return { ...result, projectChecks };
}
