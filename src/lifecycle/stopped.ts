import type { GitWorkspace } from "../adapters/git/workspace.ts";
import { tryLock } from "../adapters/store/lock.ts";
import { getLockFolder, hasWorktree, listLiveKeys, loadRun } from "../adapters/store/runs.ts";
import type { Run } from "../core/run.ts";
import { InputError } from "../lib/errors.ts";
import { openLockedWorkspace } from "./open.ts";
import { openRunSandbox, type Sandbox } from "./sandbox.ts";

/** Holds the run's lock for a command that works on its files. Refused while any run works in those. */
export async function withStoppedRun<T>(
  found: Run,
  use: (run: Run, workspace: GitWorkspace) => Promise<T>,
): Promise<T> {
  const isBusy = !found.worktree && listLiveKeys(found.directory).some((key) => !hasWorktree(key));
  const release = isBusy ? undefined : tryLock(getLockFolder(found));
  if (!release) throw new InputError("A run is working in this folder. Stop it first with `ralph-loop pause`.");
  let sandbox: Sandbox | undefined;
  try {
    // With its worktree, all that the run's agent could write is gone.
    sandbox = found.worktree && !hasWorktree(found) ? undefined : await openRunSandbox(found);
    const workspace = await openLockedWorkspace(found);
    return await use(loadRun(found), workspace).finally(workspace.close);
  } finally {
    await Promise.resolve(sandbox?.close()).finally(release);
  }
}
