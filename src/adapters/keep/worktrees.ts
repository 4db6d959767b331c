// Empties and removes a worktree: the run's own, or a parallel worker's. Each lies alone in a folder, its holder.
import { basename, dirname, join, resolve } from "node:path";
import { SIDE_FOLDER } from "../copies/side-folder.ts";
import { giveWay } from "../disk/give-way.ts";
import { findAbandoned } from "../git/authors.ts";
import { hasContent, isLarge, listFilesAt, listNames, readContent, readGitLink, readStats } from "../git/disk.ts";
import { classifyFolder, isLinkedWorktree, isNoise, isYarnInstall } from "../git/noise.ts";
import { type Git, openGit } from "../git/run.ts";
import { openInnerGit } from "../git/tracked.ts";
import type { GitWorkingCopy } from "../git/working-copy.ts";
import { openKeeper } from "./keeper.ts";
import { judgeRemade } from "./remade.ts";
import { throwAway } from "./trash.ts";

/** This file is written once the worktree is filled, so a file that changed later was changed by the work. */
export const getReadyFile = (holder: string): string => join(holder, "ready");

/** Whether the file is as the worktree got it, or as the user has it at `original`. */
export function isGiven(holder: string, file: string, original: string): boolean {
  const changedAt = readStats(file)?.ctimeMs ?? 0;
  const madeAt = readStats(holder)?.birthtimeMs ?? 0;
  if (madeAt <= changedAt && changedAt <= (readStats(getReadyFile(holder))?.ctimeMs ?? 0)) return true;
  return !isLarge(original) && hasContent(file, readContent(original));
}

/** The git folder of the repository at `folder`, if that has commits of its own that no remote has. */
async function findUnpushed(folder: string): Promise<string | undefined> {
  const link = readGitLink(folder);
  const gitDir = resolve(folder, link ?? ".git");
  // A clone that we made borrows all its objects. A link is followed only to a submodule of a worktree.
  if (link && !/[\\/]worktrees[\\/][^\\/]+[\\/]modules[\\/]/.test(gitDir)) return undefined;
  if (listFilesAt(join(gitDir, "objects")).every((file) => basename(file) === "alternates")) return undefined;
  const { code, stdout } = await openInnerGit(folder, ".").attempt(["rev-list", "-1", "--all", "--not", "--remotes"]);
  return code !== 0 || stdout.length > 0 ? gitDir : undefined;
}

interface UniqueSearch {
  /** The folder that `roots` are in, and the user's folder that it stands for. */
  from: string;
  into: string;
  roots: readonly string[];
  skips(path: string): boolean;
}

/** What is at or below the roots, is new or changed, and cannot be made again. Gives each path with its place. */
async function findUnique(record: string, holder: string, search: UniqueSearch): Promise<Map<string, string>> {
  const { from, into } = search;
  const isRemade = judgeRemade(record, from);
  const unique = new Map<string, string>();

  async function walk(path: string, root: string): Promise<void> {
    await giveWay();
    const file = join(from, path);
    const stats = readStats(file);
    if (!stats || isNoise(path) || isYarnInstall(path) || search.skips(path)) return;
    if (basename(path) === ".git") {
      const gitDir = isRemade(path, root, stats) ? undefined : await findUnpushed(dirname(file));
      if (gitDir) unique.set(path, gitDir);
    } else if (stats.isDirectory()) {
      if (classifyFolder(file, true) && !isLinkedWorktree(file)) return;
      for (const name of listNames(file)) await walk(`${path}/${name}`, root);
    } else if (stats.isFile() || stats.isSymbolicLink()) {
      if (!isRemade(path, root, stats) && !isGiven(holder, file, join(into, path))) unique.set(path, file);
    }
  }

  for (const root of search.roots) await walk(root, root);
  return unique;
}

/**
 * Saves what only the worktree has, apart from the files of its latest snapshot: ignored and large files, inner
 * repositories, what was written beside it, and commits on no branch. `origin` is the top of the user's checkout.
 */
export async function rescueWorktree(
  record: string,
  copy: GitWorkingCopy,
  origin: string,
  name: string,
): Promise<void> {
  const { top, index, local } = copy;
  const holder = dirname(top);
  const keeper = openKeeper(record);
  const others = await index.git.list(["ls-files", "-z", "--others", "--directory"]);
  const inner = (await index.listTracked()).inner.map((root) => `${root}/.git`);
  const inside: UniqueSearch = {
    from: top,
    into: origin,
    roots: [...others.map((path) => path.replace(/\/$/, "")), ...inner],
    skips: (path) => index.isOwn(path) || local.getNoted().folders.get(path) === "dependencies",
  };
  const beside: UniqueSearch = {
    from: holder,
    into: dirname(origin),
    roots: listNames(holder),
    skips: (path) => [top, getReadyFile(holder), join(holder, SIDE_FOLDER)].includes(join(holder, path)),
  };
  await keeper.keepFiles(`Files from ${name}`, await findUnique(record, holder, inside), inside.into);
  await keeper.keepFiles(`Files from beside ${name}`, await findUnique(record, holder, beside), beside.into);
  for (const { commit, subject } of readStats(top, ".git") ? await findAbandoned(openGit(top)) : [])
    await keeper.keepCommit(`The commit "${subject}", on no branch in ${name}`, commit, origin);
}

/** Removes a holder that has been rescued, or in which no agent has worked. `git` lists the `tops` as worktrees. */
export async function removeHolder(holder: string, git: Git | undefined, tops: readonly string[]): Promise<void> {
  await throwAway(holder);
  // Git refuses a folder that is no worktree, or a half-made one.
  for (const top of tops) await git?.attempt(["worktree", "remove", "--force", "--force", top]);
}
