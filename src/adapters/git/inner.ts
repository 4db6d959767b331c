// Repositories inside the project. Their files are in the snapshots, but a commit of the project can hold only the
// commit that a submodule is at.
import { dirname, join } from "node:path";
import * as z from "zod";
import { openKeeper } from "../keep/keeper.ts";
import { judgeCommits, listCommitsSince } from "./authors.ts";
import { listFilesAt, readStats } from "./disk.ts";
import { withFolders } from "./names.ts";
import { type Repository, resolveName } from "./repository.ts";
import { readStored, writeStored } from "./stored.ts";
import { openInnerGit } from "./tracked.ts";
import type { GitWorkingCopy } from "./working-copy.ts";

export function openInnerRepositories(
  { git, top }: Repository,
  project: GitWorkingCopy,
  folder: string,
  origin: string,
) {
  const headsFile = join(folder, "inner-heads.json");
  const findInnerCommit = (root: string): Promise<string | undefined> => resolveName(openInnerGit(top, root));

  async function listSubmodules(): Promise<string[]> {
    if (!readStats(top, ".gitmodules")) return [];
    const keys = "^submodule\\..*\\.path$";
    const listed = await git.probe(["config", "-z", "--file", ".gitmodules", "--get-regexp", keys]);
    return (listed ?? "").split("\0").flatMap((entry) => entry.split("\n")[1] ?? []);
  }

  return {
    /** Gives a function from a path to the outermost submodule, or repository of the user's, that holds it. */
    async openRoots(): Promise<(path: string) => string | undefined> {
      const roots = new Set([...project.index.listInnerAtStart(), ...(await listSubmodules())]);
      return (path) =>
        roots.size > 0 ? withFolders(path).findLast((each) => each !== path && roots.has(each)) : undefined;
    },

    /** Whether a commit of the project can pass these changes inside `root` on to anyone who clones it. */
    async canRecord(root: string, changes: readonly { path: string; isNew: boolean }[]): Promise<boolean> {
      const recorded = await resolveName(git, `HEAD:${root}`);
      const isSubmodule = (await listSubmodules()).includes(root);
      if (!readStats(top, root, ".git"))
        return !isSubmodule && recorded !== undefined && listFilesAt(join(top, root)).length === 0;
      if (!isSubmodule) return false;
      const inner = openInnerGit(top, root);
      const status = await inner.list(["status", "--porcelain", "-z", "-uall", "--no-renames"]);
      const dirty = new Set(status.map((row) => `${root}/${row.slice(3)}`));
      if (changes.some(({ path }) => withFolders(path).some((each) => dirty.has(each)))) return false;
      if ((await findInnerCommit(root)) === recorded) return changes.every(({ isNew }) => isNew);
      return (await inner.text(["for-each-ref", "--count=1", "--contains=HEAD", "refs/remotes"])) !== "";
    },

    async noteHeads(): Promise<void> {
      const commits: Record<string, string> = {};
      for (const root of (await project.index.listTracked()).inner) commits[root] = (await findInnerCommit(root)) ?? "";
      writeStored(headsFile, { commits });
    },

    /**
     * Moves each inner repository back to the commit that was noted, unless the user has committed in it. A new
     * repository with no files left is saved.
     */
    async rewind(): Promise<void> {
      const commits = readStored({ commits: z.record(z.string(), z.string()) }, headsFile)?.commits;
      if (!commits) return;
      for (const root of (await project.index.listTracked()).inner) {
        const commit = commits[root];
        const inner = openInnerGit(top, root);
        const hasMoved = commit && commit !== (await findInnerCommit(root));
        if (hasMoved && (await listCommitsSince(inner, `${commit}\nHEAD`)).every(judgeCommits(folder)))
          await inner.text(["reset", "-q", commit, "--"]);
        const gitDir = `${top}/${root}/.git`;
        const files = commit === undefined ? listFilesAt(`${top}/${root}`) : [];
        if (files.length === 0 || files.some((file) => !file.startsWith(gitDir))) continue;
        const sources = new Map([[root, join(top, root)]]);
        await openKeeper(dirname(folder)).keepFiles("A repository that a given-up story made", sources, origin);
      }
    },
  };
}
