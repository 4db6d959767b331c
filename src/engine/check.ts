import type { Result } from "../core/events.ts";
import { baselineCommands } from "../core/run.ts";
import type { Check } from "../core/task.ts";
import type { ActionContext } from "./context.ts";
import type { Change } from "./ports.ts";
import { readySlot } from "./slot.ts";

/** Runs the checks in order, up to the first that fails; the run's first look runs them all. */
export async function check({ run, task, workspace, shell, signal }: ActionContext): Promise<Result> {
  const baseline = task.step === "baseline";
  const options = { directory: workspace.directory(task.slot), timeoutMs: run.settings.verifyTimeout, signal };
  const checks: Check[] = [];
  for (const command of baseline ? baselineCommands(run) : task.checks) {
    const result = await shell(command, options);
    checks.push(result);
    if (signal.aborted || (result.verdict !== "passed" && !baseline)) break;
  }
  const untouched = { kind: "checked" as const, checks, tree: task.tree, created: [], rewrote: [] };
  if (checks.length === 0) return untouched;

  const { tree } = await workspace.snapshot(task.slot);
  if (task.slot !== undefined) {
    // Only the check writes in a slot, and its leavings would conflict with every other task's.
    await workspace.restore(task.tree, task.slot);
    return untouched;
  }
  const changes = await workspace.changes(task.tree, tree);
  // A file that the agent deleted for the check to make anew, such as a test's snapshot, is part of the work.
  const byAgent = changes.length > 0 ? await workspace.changes(task.base, task.tree) : [];
  const isNew = ({ path, status }: Change): boolean => status === "added" && !byAgent.some((old) => old.path === path);
  const paths = (created: boolean): string[] =>
    changes.filter((change) => isNew(change) === created).map(({ path }) => path);
  return { kind: "checked", checks, tree, created: paths(true), rewrote: paths(false) };
}

/** Takes back what a check rewrote, so that the files stay those that every other check has passed. */
async function undoRewrites({ task: { slot }, workspace, store }: ActionContext, tree: string): Promise<void> {
  const { tree: found } = await workspace.snapshot(slot);
  const rewritten = (await workspace.changes(tree, found)).filter(({ status }) => status !== "added");
  const mended = await workspace.take(
    found,
    tree,
    rewritten.map(({ path }) => path),
  );
  if (mended === found) return;
  // In the project itself, some of it may be a person's.
  if (slot === undefined) store.keep("edited/last-check.patch", await workspace.patch(mended, found));
  await workspace.restore(mended, slot);
}

/** Runs, on the final files, the checks that have passed only on earlier ones: in a slot, if the tasks' own ran there. */
export async function recheck(context: ActionContext): Promise<Result> {
  const { run, task, workspace, shell, signal } = context;
  const { tree } = await workspace.snapshot();
  if (task.slot !== undefined) await readySlot(context, task.slot, tree);
  const options = { directory: workspace.directory(task.slot), timeoutMs: run.settings.verifyTimeout, signal };
  const failing: string[] = [];
  for (const command of task.unproven ?? []) {
    if (signal.aborted) break;
    if ((await shell(command, options)).verdict !== "passed") failing.push(command);
    await undoRewrites(context, tree);
  }
  return { kind: "rechecked", failing };
}
