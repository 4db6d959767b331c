// An agent's host reads instructions and settings from the folder that it works in, where the worker can write them.
import { isBookkeeping } from "../formats/host-files.ts";
import type { ActionContext } from "./context.ts";
import { listPaths } from "./workspace.ts";

/**
 * Gives a test of whether a host that works in `directory` takes instructions or settings from a path. `paths` are the
 * snapshot's. What the `changed` ones name is not followed, or the worker could make any file count as a setting.
 */
export type FindHostFiles = (copy: {
  directory: string;
  paths: readonly string[];
  changed: ReadonlySet<string>;
}) => Promise<(path: string) => boolean>;

interface ReviewCopy {
  directory: string;
  /** The files that are there as they were when the run began, though they have changed since. */
  restored: string[];
}

/** Where the reviewer works: in place, unless a file that steers its host has changed since the run began. */
export async function prepareReviewCopy(
  context: Pick<ActionContext, "run" | "task" | "workspace" | "copy" | "findHostFiles">,
): Promise<ReviewCopy> {
  const { run, task, workspace, copy, findHostFiles } = context;
  const start = run.base ?? task.files.base;
  const [changes, local, paths] = await Promise.all([
    workspace.changes(start, task.files.tree),
    copy.localChanges(),
    workspace.paths(task.files.tree),
  ]);
  const changed = new Set([...listPaths(changes), ...local].filter((path) => !isBookkeeping(path)));
  const place: ReviewCopy = { directory: copy.directory, restored: [] };
  // A file that is put back can name others that have changed too, so the search goes on in the copy.
  while (changed.size > 0) {
    const found = [...changed].filter(await findHostFiles({ directory: place.directory, paths, changed }));
    if (found.length === 0) break;
    for (const path of found) changed.delete(path);
    place.restored = [...place.restored, ...found];
    const tree = await workspace.take(task.files.tree, start, place.restored);
    place.directory = (await copy.copyToScratch(tree, "review")).directory;
  }
  return place;
}
