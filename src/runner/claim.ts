import { dirname, join } from "node:path";
import { isLocked, type Release, tryLock } from "../adapters/store/lock.ts";
import { isLive, liveKeys, lockFolder, projectFolder } from "../adapters/store/runs.ts";
import { codeOf, InputError, SetupError } from "../core/errors.ts";
import type { Run } from "../core/run.ts";
import { digest } from "../core/text.ts";
import { spell } from "../views/progress.ts";
import type { Host } from "./host.ts";

/** `tryLock`, with a folder that cannot be written put into words. */
export function lock(folder: string): Release | undefined {
  try {
    return tryLock(folder);
  } catch (error) {
    throw new SetupError(
      `The run record cannot be written in ${dirname(folder)} (${codeOf(error)}). Free some space, mend the folder, or set XDG_STATE_HOME.`,
    );
  }
}

/**
 * One run a session; and a run that commits or takes edits out has the project to itself. Each side takes its lock
 * before it looks for the other's, so two that start together cannot both go on.
 */
export function claim(run: Run, host: Pick<Host, "place" | "session">, hold: (release: Release) => void): void {
  const busy = (what: string): InputError =>
    new InputError(`${what} Let it finish, or end it with ${spell(host.place, "cancel")}.`);
  const take = (folder: string, refusal: string): void => {
    const release = lock(folder);
    if (!release) throw busy(refusal);
    hold(release);
  };
  const locks = join(projectFolder(run.directory), "locks");
  const [going, taken] = ["That run is already going.", "Another Ralph run is working in this folder."];
  const exclusive = run.policy.stuck === "give_up";
  if (host.session) take(join(locks, digest(host.session)), "A Ralph run is already going in this session.");
  // Before the run's own lock, or the loser of two such runs would turn the winner away.
  if (exclusive) take(join(locks, "project"), isLive(run) ? going : taken);
  take(lockFolder(run), going);
  const crowded = exclusive
    ? liveKeys(run.directory).some(({ id }) => id !== run.id)
    : isLocked(join(locks, "project"));
  if (crowded) throw busy(taken);
}
