import { listOwnChanges } from "../core/rewind.ts";
import { findLastLanded, type Run } from "../core/run.ts";
import { isActive } from "../core/task.ts";
import type { Total } from "../formats/total.ts";
import { type Comparisons, type History, listPaths } from "./workspace.ts";

/**
 * `tree`, without the files that only somebody else changed: between a backlog's stories, or beside a run's tries.
 * A loop's change is all that changed, since its reviewer and its pull request get all of it.
 */
export async function withoutOthersFiles(run: Run, workspace: Comparisons & History, tree: string): Promise<string> {
  const { base, tasks, policy } = run;
  const commit = findLastLanded(run)?.commit;
  const reached = new Set(["", base, ...tasks.map(({ files }) => files.tree)]);
  // Nobody else has changed anything if each task began where another ended.
  const isUnbroken = tasks.every(({ files }) => reached.has(files.base));
  const keepsWorkApart = policy.makesTries || (policy.ownsCheckout && commit !== undefined);
  if (!base || !keepsWorkApart || isUnbroken) return tree;
  const changed = listPaths(await workspace.changes(base, tree));
  const others = new Set(commit ? await workspace.uncommitted(tree, changed, `${commit}\nHEAD`) : changed);
  for (const { before, after } of listOwnChanges(run).reverse()) {
    if (others.size === 0) break;
    for (const path of listPaths(await workspace.changes(before, after))) others.delete(path);
  }
  return workspace.take(tree, base, [...others]);
}

/**
 * Parts the files of `last` into the work to merge, which ends at `tree`, and the edits of the task that was still at
 * work. A loop that has landed nothing has nothing to merge, so its change stays whole.
 */
export async function splitOffUnproven(
  run: Run,
  workspace: Comparisons,
  last: string,
): Promise<Pick<Total, "tree" | "unproven">> {
  const task = run.tasks.find((each) => isActive(each) && each.slot === undefined && each.files.base !== "");
  if (!task || (!run.policy.namesTasks && !findLastLanded(run))) return { tree: last };
  const from = task.files.base;
  // What a rewind took out of earlier tasks is no edit of this one.
  const to = run.undoneTree ? task.files.tree : last;
  const changes = await workspace.changes(from, to);
  return changes.length > 0 ? { tree: from, unproven: { task: task.id, from, to, changes } } : { tree: last };
}
