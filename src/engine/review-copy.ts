// An agent's host reads instructions and settings from the folder that it works in, where the worker can write them.
import { isBookkeeping } from "../formats/host-files.ts";
import type { ActionContext } from "./context.ts";
import { pathsOf } from "./workspace.ts";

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
export async function reviewCopy({ run, task, workspace, findHostFiles }: ActionContext): Promise<ReviewCopy> {
  const start = run.base ?? task.files.base;
  const [changes, local, paths] = await Promise.all([
    workspace.changes(start, task.files.tree),
    workspace.localChanges(task.slot),
    workspace.paths(task.files.tree),
  ]);
  const changed = new Set([...pathsOf(changes), ...local].filter((path) => !isBookkeeping(path)));
  const copy: ReviewCopy = { directory: workspace.directory(task.slot), restored: [] };
  // A file that is put back can name others that have changed too, so the search goes on in the copy.
  while (changed.size > 0) {
    const found = [...changed].filter(await findHostFiles({ directory: copy.directory, paths, changed }));
    if (found.length === 0) break;
    for (const path of found) changed.delete(path);
    copy.restored = [...copy.restored, ...found];
    const tree = await workspace.take(task.files.tree, start, copy.restored);
    copy.directory = await workspace.scratchCopy(task.slot, tree, "review");
  }
  return copy;
}
