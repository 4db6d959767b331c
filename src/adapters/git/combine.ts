// Merges two commits without a checkout. `git merge-tree` would do it, but only from git 2.38.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Repository } from "./repository.ts";
import { openGit, toLiteralPathspec } from "./run.ts";

interface Sides {
  base: string;
  ours: string;
  theirs: string;
}

/** The merged tree, or the files that conflict. In the `favoured` file, a conflict is settled by taking ours whole. */
export async function mergeTrees(
  { top }: Repository,
  { base, ours, theirs }: Sides,
  favoured: string,
): Promise<{ tree: string } | { conflicts: string[] }> {
  const folder = mkdtempSync(join(tmpdir(), "ralph-merge-"));
  const git = openGit(top, { GIT_INDEX_FILE: join(folder, "index") }, [
    "core.splitIndex=false",
    "core.fsmonitor=false",
  ]);
  const takeOurs = (path: string): Promise<string> => git.text(["reset", "-q", ours, "--", toLiteralPathspec(path)]);
  try {
    await git.text(["read-tree", "-i", "-m", "--aggressive", base, ours, theirs]);
    const unmerged = await git.list(["ls-files", "-z", "--unmerged"]);
    const conflicts: string[] = [];
    for (const path of new Set(unmerged.map((row) => row.slice(row.indexOf("\t") + 1)))) {
      await takeOurs(path);
      const input = await git.bytes([
        "diff-tree",
        "-p",
        "--binary",
        "--full-index",
        base,
        theirs,
        "--",
        toLiteralPathspec(path),
      ]);
      if ((await git.attempt(["apply", "--cached", "--3way", "--whitespace=nowarn"], { input })).code === 0) continue;
      if (path === favoured) await takeOurs(path);
      else conflicts.push(path);
    }
    return conflicts.length > 0 ? { conflicts } : { tree: await git.text(["write-tree"]) };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
