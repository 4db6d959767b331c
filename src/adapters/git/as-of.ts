import { join } from "node:path";
import { statOf } from "./disk.ts";
import { type Entry, idOf, isAbsent, isFile, isSubmodule } from "./entries.ts";
import { fitsPathList, withFolders } from "./names.ts";
import { isNoise } from "./noise.ts";
import { resolveName } from "./repository.ts";
import { gitIn } from "./run.ts";
import type { Shadow } from "./shadow.ts";
import { innerGit } from "./tracked.ts";
import type { Trees } from "./trees.ts";
import type { WorkingCopy } from "./working-copy.ts";

/** The files that git would store just as the commit has them: they differ only by line ends or a filter. */
async function onlyConverted({ top }: Shadow, files: [path: string, committed: Entry][]): Promise<Set<string>> {
  const plain = files.filter(([path]) => fitsPathList(path));
  if (plain.length === 0) return new Set();
  const input = plain.map(([path]) => `${join(top, path)}\n`).join("");
  const ids = (await gitIn(top, {}, ["core.safecrlf=false"]).text(["hash-object", "--stdin-paths"], { input })).split(
    "\n",
  );
  return new Set(plain.flatMap(([path, committed], at) => (ids[at] === idOf(committed) ? path : [])));
}

async function hasMoved(top: string, path: string, recorded: Entry): Promise<boolean> {
  if (!statOf(top, path, ".git")) return false;
  const git = innerGit(top, path);
  return (
    (await resolveName(git)) !== idOf(recorded) || (await git.text(["status", "--porcelain"], { limit: 1 })) !== ""
  );
}

/**
 * The snapshot `now`, with what git counts as changed since the commit taken back. A snapshot holds the exact bytes
 * and the files of inner repositories, and a commit does not, so the two cannot be compared as they are.
 */
export async function asOf(shadow: Shadow, trees: Trees, project: WorkingCopy, commit: string, now: string) {
  const [all, { inner, marked }] = await Promise.all([trees.differences(commit, now), project.index.tracked()]);
  const links = [...all].filter(([, { before }]) => isSubmodule(before));
  const roots = new Set([...inner, ...links.map(([path]) => path)]);
  const large = new Set(project.index.large());
  // Such as a file outside a sparse checkout.
  const isLeftOut = (path: string): boolean =>
    marked.has(path) || large.has(path) || (isNoise(path) && Boolean(statOf(shadow.top, path)));
  const own = [...all].filter(
    ([path, { after }]) => !withFolders(path).some((each) => roots.has(each)) && !(isAbsent(after) && isLeftOut(path)),
  );
  const rewritten = own.filter(([, { before, after }]) => isFile(before) && isFile(after));
  const same = await onlyConverted(
    shadow,
    rewritten.map(([path, { before }]) => [path, before]),
  );
  const submodules: string[] = [];
  for (const [path, { before }] of links)
    if (await hasMoved(shadow.top, path, before)) submodules.push(shadow.fromTop(path));
  const edits = own.flatMap(([path, { before }]): [string, Entry][] => (same.has(path) ? [] : [[path, before]]));
  return { tree: await trees.edit(now, edits), submodules };
}
