// Snapshots leave out a file over the size limit, unless holding it costs the run's record nothing.
import { join } from "node:path";
import { FILE_SIZE_LIMIT } from "../../lib/file-size.ts";
import { readText } from "../disk/files.ts";
import { fitsCommandLine } from "./names.ts";
import type { Git } from "./run.ts";
import type { Shadow } from "./shadow.ts";

/** The id and size of each large file in the commit that the run began on. The user's repository stores these. */
export async function listCommittedLargeFiles({ git, firstCommit }: Shadow): Promise<Map<string, number>> {
  const rows = firstCommit ? await git("no-index").list(["ls-tree", "-r", "-z", "--long", firstCommit]) : [];
  const fields = rows.map((row) => row.split(/\s+/, 4));
  return new Map(fields.flatMap(([, , id = "", size]) => (Number(size) > FILE_SIZE_LIMIT ? [[id, Number(size)]] : [])));
}

/** Gives a test of whether a file must stay out of the snapshots. `git` works in the file's working copy. */
export function openSizeLimit(shadow: Shadow, git: Git): (path: string, size: number) => Promise<boolean> {
  let committed: Map<string, number> | undefined;

  async function isInLfs(path: string): Promise<boolean> {
    if (!readText(join(shadow.folder, "config"))?.includes('[filter "lfs"]')) return false;
    return (await git.list(["check-attr", "-z", "--stdin", "filter"], { input: `${path}\0` }))[2] === "lfs";
  }

  return async (path, size) => {
    if (size <= FILE_SIZE_LIMIT || shadow.firstCommit === undefined || (await isInLfs(path))) return false;
    committed ??= await listCommittedLargeFiles(shadow);
    // Comparing sizes first saves reading the file at every snapshot.
    if (![...committed.values()].includes(size) || !fitsCommandLine(path)) return true;
    return !committed.has(await git.text(["hash-object", "--no-filters", "--", path]));
  };
}
