// A sandboxed run in place leaves code in the checkout that has only ever run in the sandbox. Until the user has
// taken that work over with a commit, nothing of the checkout may be run outside one.
import { isWithin } from "../adapters/disk/paths.ts";
import { findRepository, listUncommittedFiles, type Repository } from "../adapters/git/repository.ts";
import { isInOwnWorktree, listAllRunKeys, readRun } from "../adapters/store/runs.ts";
import { openTestRuns } from "../adapters/store/store.ts";
import type { UnreadWork } from "../checks/start.ts";
import { getCheckout } from "../core/checkout.ts";
import type { Run } from "../core/run.ts";
import { isConfined } from "../core/settings.ts";
import { readStoredTotal } from "../report/report.ts";

/** The user has committed since the run stopped, and each of its files is in such a commit or has no edits left. */
async function isTakenOver(earlier: Run, repository: Repository | undefined): Promise<boolean> {
  if (!repository) return false;
  const { git, prefix } = repository;
  const since = `--since=@${Math.floor(earlier.updatedAt / 1000) + 1}`;
  if (!(await git.probe(["rev-list", "-1", since, "HEAD"]))) return false;
  const committed = new Set(await git.list(["log", since, "--format=", "--name-only", "--no-renames", "-z"]));
  const waiting = new Set((await listUncommittedFiles(repository)).filter((path) => !committed.has(path)));
  const changes = readStoredTotal(earlier)?.changes;
  return changes ? !changes.some(({ path }) => waiting.has(prefix + path)) : waiting.size === 0;
}

/** The earliest run whose work in the checkout of `run` is still unread. Only its start saw the user's own files. */
export async function findUnreadWork(run: Run, command: string): Promise<UnreadWork | undefined> {
  const checkout = getCheckout(run);
  const top = (await findRepository(checkout))?.top ?? checkout;
  // A project's keys may all name the folder of one of its worktrees.
  const keys = listAllRunKeys().filter(({ directory }) => isWithin(top, directory) || isInOwnWorktree(directory));
  for (const key of keys.toReversed()) {
    const earlier = readRun(key);
    if (!earlier || earlier.worktree || earlier.id === run.id || !isWithin(top, earlier.directory)) continue;
    if (!isConfined(earlier.settings) || earlier.iterations.length === 0) continue;
    if (await isTakenOver(earlier, await findRepository(earlier.directory))) continue;
    const id = earlier.baseline?.find((check) => check.command === command)?.id;
    return { runId: earlier.id, start: id === undefined ? undefined : openTestRuns(earlier).load(id) };
  }
  return undefined;
}
