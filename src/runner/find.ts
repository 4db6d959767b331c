import { isLive, loadRun, nearestProject, type RunKey, runKeys } from "../adapters/store/runs.ts";
import { InputError } from "../core/errors.ts";
import type { Run } from "../core/run.ts";
import type { Host } from "./host.ts";

/** The run as it really stands: one whose process has died is first recorded as crashed. */
export async function currentRun(key: RunKey): Promise<Run> {
  const run = loadRun(key);
  if (run.status !== "running" || isLive(key)) return run;
  const { settle } = await import("./settle.ts");
  return (await settle(key)) ?? loadRun(key);
}

/** How far back a session's own run is looked for. */
const RECENT_RUNS = 20;

/** The run that a command is about: the one named, else the session's own, else the live one, else the latest. */
export async function findRun(
  { directory, session }: Pick<Host, "directory" | "session">,
  id = "",
): Promise<Run | undefined> {
  const keys = runKeys(nearestProject(directory));
  if (id) {
    const matches = keys.filter((key) => key.id.startsWith(id) || key.id.endsWith(id));
    const [match] = matches;
    if (match && matches.length === 1) return currentRun(match);
    throw new InputError(`${match ? "Several runs match" : "No run matches"} "${id}". \`ralph-loop runs\` lists them.`);
  }
  const live = keys.filter(isLive);
  const own = session ? [...live, ...keys.slice(0, RECENT_RUNS)].find((key) => sessionOf(key) === session) : undefined;
  const key = own && (isLive(own) || !loadRun(own).final || live.length === 0) ? own : (live[0] ?? keys[0]);
  return key && currentRun(key);
}

function sessionOf(key: RunKey): string | undefined {
  try {
    return loadRun(key).session;
  } catch (error) {
    // One damaged record must not hide the others.
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

export async function requireRun(host: Host, id?: string): Promise<Run> {
  const run = await findRun(host, id);
  if (!run)
    throw new InputError(`There is no Ralph run in ${host.directory}. Start one, or change to the project's folder.`);
  return run;
}
