// What an agent can change in git itself, where no snapshot shows it. It is reported and not put back, since the user
// may have done it.
import { join } from "node:path";
import * as z from "zod";
import { readStats } from "./disk.ts";
import type { Repository } from "./repository.ts";
import { readStored, writeStored } from "./stored.ts";

const STATE = { stashes: z.array(z.string()), hooksPath: z.string() };
const getStateFile = (folder: string): string => join(folder, "git-state.json");

async function readGitState({ git }: Repository): Promise<{ stashes: string[]; hooksPath: string }> {
  const [stashes, hooksPath = "unset"] = await Promise.all([
    git.list(["stash", "list", "-z", "--format=%H"]),
    git.probe(["config", "core.hooksPath"]),
  ]);
  return { stashes, hooksPath };
}

/**
 * Records the stashes and the hooks' path. An existing record is replaced only with `anew`, which is for a run that was
 * closed properly: after a crash, the changes since that record may be the agent's.
 */
export async function noteGitState(repository: Repository, folder: string, anew: boolean): Promise<void> {
  if (anew || !readStats(getStateFile(folder))) writeStored(getStateFile(folder), await readGitState(repository));
}

/** One clause for each change. `inner` are the inner repositories that the run began with. */
export async function listGitChanges(repository: Repository, inner: string[], folder: string): Promise<string[]> {
  const now = await readGitState(repository);
  const { stashes, hooksPath } = readStored(STATE, getStateFile(folder)) ?? now;
  const dropped = stashes.filter((id) => !now.stashes.includes(id));
  const added = now.stashes.filter((id) => !stashes.includes(id));
  return [
    ...dropped.map((id) => `a stash was dropped (\`git stash apply ${id.slice(0, 12)}\` has it)`),
    ...added.map((id) => `a stash was made (\`git stash apply ${id.slice(0, 12)}\` has it)`),
    ...(hooksPath === now.hooksPath ? [] : [`core.hooksPath went from ${hooksPath} to ${now.hooksPath}`]),
    ...inner.filter((root) => !readStats(repository.top, root, ".git")).map((root) => `${root}/.git was removed`),
  ];
}
