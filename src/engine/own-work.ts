import { ownChanges } from "../core/rewind.ts";
import { lastLanded, type Run } from "../core/run.ts";
import { type Comparisons, type History, pathsOf } from "./workspace.ts";

/**
 * `tree`, without the files that somebody else changed between a backlog's stories and that are in none of its commits.
 * A loop's change is all that changed, since its reviewer and its pull request get all of it.
 */
export async function withoutOthersFiles(run: Run, workspace: Comparisons & History, tree: string): Promise<string> {
  const { base, tasks } = run;
  const commit = lastLanded(run)?.commit;
  const reached = new Set(["", base, ...tasks.map(({ files }) => files.tree)]);
  if (!base || !commit || !run.policy.ownsCheckout || tasks.every(({ files }) => reached.has(files.base))) return tree;
  const changed = pathsOf(await workspace.changes(base, tree));
  const others = new Set(await workspace.uncommitted(tree, changed, `${commit}\nHEAD`));
  for (const { before, after } of ownChanges(run).reverse()) {
    if (others.size === 0) break;
    for (const path of pathsOf(await workspace.changes(before, after))) others.delete(path);
  }
  return workspace.take(tree, base, [...others]);
}
