import type { Result } from "../core/events.ts";
import type { Check } from "../core/task.ts";
import type { ActionContext } from "./context.ts";

/** Runs the checks in order, up to the first that fails; the run's first look runs them all. */
export async function check({ run, task, workspace, shell, signal }: ActionContext): Promise<Result> {
  const baseline = task.step === "baseline";
  const options = { directory: workspace.directory(task.slot), timeoutMs: run.settings.verifyTimeout, signal };
  const checks: Check[] = [];
  for (const command of baseline ? run.settings.verify : task.checks) {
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
  const paths = (created: boolean): string[] =>
    changes.filter(({ status }) => (status === "added") === created).map(({ path }) => path);
  return { kind: "checked", checks, tree, created: paths(true), rewrote: paths(false) };
}
