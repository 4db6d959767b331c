import type { GitWorkspace } from "../adapters/git/workspace.ts";
import { getCommit } from "../core/head.ts";
import type { Run } from "../core/run.ts";
import { union } from "../core/task.ts";
import { findNewDependencies } from "../engine/new-dependencies.ts";
import { splitOffUnproven, withoutOthersFiles } from "../engine/own-work.ts";
import { listPaths } from "../engine/workspace.ts";
import { TOTAL_VERSION, type Total, totalSchema } from "../formats/total.ts";
import { createPathMatcher } from "../lib/globs.ts";

/** What the snapshots say that a run has changed, up to `last`. It needs no lock. */
export async function sumSnapshots(run: Run, workspace: GitWorkspace, last: string): Promise<Total> {
  const tree = await withoutOthersFiles(run, workspace, last);
  const base = run.base ?? tree;
  const [changes, hasRemote] = await Promise.all([workspace.changes(base, tree), workspace.hasRemote()]);
  return totalSchema.parse({
    version: TOTAL_VERSION,
    tree,
    changes: await workspace.changesWithRenames(base, tree),
    hasRemote,
    ...(await findNewDependencies(workspace, base, tree, changes)),
    protectedChanged: listPaths(changes).filter(createPathMatcher(run.settings.protect)),
  });
}

/** What a run has changed, with the edits of an unfinished task apart from the work to merge. */
export async function sumInParts(run: Run, workspace: GitWorkspace, last: string): Promise<Total> {
  const { tree, unproven } = await splitOffUnproven(run, workspace, last);
  const total = await sumSnapshots(run, workspace, tree);
  if (!unproven) return total;
  const alsoProtected = listPaths(unproven.changes).filter(createPathMatcher(run.settings.protect));
  const changes = await workspace.changesWithRenames(unproven.from, unproven.to);
  return {
    ...total,
    unproven: { ...unproven, changes },
    protectedChanged: union(total.protectedChanged, alsoProtected),
  };
}

/** What a run has changed, including what no snapshot holds. The caller must hold the run's lock. */
export async function computeTotal(run: Run, workspace: GitWorkspace, tree: string): Promise<Total> {
  const total = await sumInParts(run, workspace, tree);
  const unfinished = run.tasks.find(({ id }) => id === total.unproven?.task);
  const parent = getCommit(unfinished?.files.baseHead ?? "");
  const last = parent && getCommit(await workspace.head());
  if (total.unproven && last !== parent) total.unproven.commits = { parent, last };
  return {
    ...total,
    byProducts: workspace.byProducts(),
    ignored: { paths: [], copies: "", unexamined: workspace.listUnexaminedFolders() },
    inGit: await workspace.listGitChanges(),
    large: { ...workspace.describeLargeFiles(), dropped: [] },
  };
}
