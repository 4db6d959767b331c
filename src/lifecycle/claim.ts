import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { listFolder } from "../adapters/disk/files.ts";
import { toPathFrom } from "../adapters/disk/paths.ts";
import { isLocked, type Release, tryLock } from "../adapters/store/lock.ts";
import {
  getLockFolder,
  getProjectFolder,
  getRunFolder,
  hasWorktree,
  isLive,
  listLiveKeys,
} from "../adapters/store/runs.ts";
import { makeRunFolder } from "../adapters/store/store.ts";
import type { Run } from "../core/run.ts";
import { getErrorCode, NeedsCommand, SetupError } from "../lib/errors.ts";
import { digest } from "../lib/text.ts";
import { spell } from "../views/progress.ts";
import type { Host } from "./host.ts";

/** Runs `write`, and turns its failure into an error that names the folder and a remedy. */
function tryWriting<T>(folder: string, write: () => T): T {
  try {
    return write();
  } catch (error) {
    throw new SetupError(
      `The run record cannot be written in ${folder} (${getErrorCode(error)}). Free some space, repair the folder, or set XDG_STATE_HOME.`,
    );
  }
}

export const lock = (folder: string): Release | undefined => tryWriting(dirname(folder), () => tryLock(folder));

/**
 * Takes the run's locks. A session has one run at a time, and a run that commits or takes edits out must be the only
 * one in the working copy, whose root is `top`. A run in a worktree has that to itself.
 * Each side takes its lock before it looks for the other's, so two that start together cannot both go on.
 */
export function claim(
  run: Run,
  top: string,
  host: Pick<Host, "place" | "session">,
  hold: (release: Release) => void,
): void {
  const makeBusyError = (what: string): Error =>
    new NeedsCommand(`${what} Let it finish, or end it with `, { command: spell(host.place, "cancel") }, ".");
  const take = (folder: string, refusal: string): void => {
    const release = lock(folder);
    if (!release) throw makeBusyError(refusal);
    hold(release);
  };
  const locateLocks = (directory: string): string => join(getProjectFolder(directory), "locks");
  const sole = join(locateLocks(top), "project");
  const loops = join(locateLocks(top), "loops");
  const going = "That run is already going.";
  const taken = `Another Ralph run is working in ${top} or a folder of it.`;
  tryWriting(getRunFolder(run), () => makeRunFolder(run));
  if (host.session)
    take(join(locateLocks(run.directory), digest(host.session)), "A Ralph run is already going in this session.");
  if (run.worktree) {
    take(getLockFolder(run), going);
    const file = toPathFrom(run.worktree.top, run.file || run.directory);
    if (run.mode === "stories")
      take(
        join(locateLocks(run.directory), digest(file)),
        `Another Ralph run is working through ${file} in a worktree.`,
      );
  } else if (run.policy.ownsCheckout) {
    // Before the run's own lock, or the loser of two such runs would turn the winner away.
    take(sole, isLive(run) ? going : taken);
    take(getLockFolder(run), going);
    const hasOthers = listLiveKeys(run.directory).some((key) => key.id !== run.id && !hasWorktree(key));
    if (hasOthers || listFolder(loops).some((id) => isLocked(join(loops, id)))) throw makeBusyError(taken);
  } else {
    take(getLockFolder(run), going);
    hold(() => rmSync(join(loops, run.id), { recursive: true, force: true }));
    take(join(loops, run.id), going);
    if (isLocked(sole)) throw makeBusyError(taken);
  }
}
