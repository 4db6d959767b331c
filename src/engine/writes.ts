// What a check or a commit hook has done to the files. It is part of the work, or a by-product that no gate sees.
import { belongsToProject, namesOf } from "../checks/by-products.ts";
import type { ActionContext } from "./context.ts";
import { pathsOf, type WorkingCopy } from "./workspace.ts";

interface Writes {
  /** The snapshot afterwards. */
  tree: string;
  /** The paths in which it differs from the one before. */
  changed: string[];
  /** The new by-products. */
  byProducts: string[];
}

/** Takes the snapshot after a program ran on the files of `before`. `isWork` says which new files belong in it. */
export async function takeInWrites(
  { workspace }: ActionContext,
  copy: WorkingCopy,
  before: string,
  isWork: (paths: string[]) => Promise<(path: string) => boolean>,
): Promise<Writes> {
  const { tree: found } = await copy.snapshot();
  const added = (await workspace.changes(before, found)).flatMap(({ path, status }) =>
    status === "added" ? path : [],
  );
  // Earlier by-products are judged again, as the work may have come to need one.
  const earlier = copy.byProducts();
  const candidates = [...new Set([...earlier, ...added])];
  const belongs = candidates.length > 0 ? await isWork(candidates) : () => false;
  const leftOut = candidates.filter((path) => !belongs(path));
  const byProducts = added.filter((path) => !belongs(path));
  const same = byProducts.length === 0 && leftOut.length === earlier.length;
  if (!same) await copy.setByProducts(leftOut);
  const tree = same ? found : (await copy.snapshot()).tree;
  return { tree, byProducts, changed: pathsOf(await workspace.changes(before, tree)) };
}

/** Like `takeInWrites`, for a program that ran on the task's work. */
export function takeInWritesOn(context: ActionContext, copy: WorkingCopy, before: string): Promise<Writes> {
  const { run, task, workspace } = context;
  return takeInWrites(context, copy, before, async (paths) => {
    const [mentioned, byAgent] = await Promise.all([
      workspace.mentioned(before, paths.flatMap(namesOf)),
      workspace.changes(task.files.base, before),
    ]);
    // A file that the agent deleted for the check to make anew, such as a test's snapshot, is part of the work.
    const deleted = new Set(byAgent.map(({ path }) => path));
    // No commit can hold what a check has made in a submodule.
    const added = paths.map((path) => ({ path, status: "added" as const }));
    const inner = new Set(run.settings.commit ? await copy.outOfCommitsReach(added) : []);
    return (path) => deleted.has(path) || (belongsToProject(path, mentioned) && !inner.has(path));
  });
}
