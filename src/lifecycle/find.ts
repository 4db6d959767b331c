import { isLocked } from "../adapters/store/lock.ts";
import {
  findNearestProject,
  getRecoveryLockFolder,
  isClosed,
  isLive,
  listRunKeys,
  loadRun,
  RECENT_RUNS,
  type RunKey,
  readRun,
} from "../adapters/store/runs.ts";
import type { Run } from "../core/run.ts";
import { InputError } from "../lib/errors.ts";
import type { Host } from "./host.ts";

/** Loads a run. If the process that drove it has died, the run is closed first. */
export async function loadCurrentRun(key: RunKey): Promise<Run> {
  const run = loadRun(key);
  if (isClosed(run) || (isLive(key) && !isLocked(getRecoveryLockFolder(key)))) return run;
  const { recoverRun } = await import("./recover.ts");
  return recoverRun(key);
}

/**
 * The run that a command is about: the one named, else the session's own, else the live one, else the latest.
 * If that one cannot be read, this says so: an earlier run's ending must not pass for its own.
 */
export async function findRun(
  { directory, session }: Pick<Host, "directory" | "session">,
  id = "",
): Promise<Run | undefined> {
  const keys = listRunKeys(findNearestProject(directory));
  if (id) {
    const matches = keys.filter((key) => key.id.startsWith(id) || key.id.endsWith(id));
    const [match] = matches;
    if (match && matches.length === 1) return loadCurrentRun(match);
    throw new InputError(`${match ? "Several runs match" : "No run matches"} "${id}". \`ralph-loop runs\` lists them.`);
  }
  const locked = keys.filter(isLive);
  const live = locked.length === 1 ? locked : locked.filter((key) => readRun(key));
  const own = session
    ? [...live, ...keys.slice(0, RECENT_RUNS)].find((key) => readRun(key)?.session === session)
    : undefined;
  // The session's own run gives way to a live one only once it has ended for good.
  const prefersOwn = own && (isLive(own) || !loadRun(own).final || live.length === 0);
  const key = prefersOwn ? own : (live[0] ?? keys[0]);
  return key && loadCurrentRun(key);
}

export async function requireRun(host: Host, id?: string): Promise<Run> {
  const run = await findRun(host, id);
  if (!run)
    throw new InputError(`There is no Ralph run in ${host.directory}. Start one, or change to the project's folder.`);
  return run;
}
