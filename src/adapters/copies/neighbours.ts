// A project may use a folder beside it, such as `../lib`. Each copy lies alone in a folder, which has room for those.
import { basename, dirname, join, posix } from "node:path";
import { listNames, readStats } from "../git/disk.ts";
import { locateFiles, takeInventory } from "../git/inventory.ts";
import type { Git } from "../git/run.ts";
import { placeLink } from "./mirror.ts";
import { provide, resolveVisible } from "./provide.ts";
import { SIDE_FOLDER } from "./side-folder.ts";

const LONGEST_LISTING = 16 << 20;

/** For a copy in which only checks run: a link to all that lies beside the original. */
export function linkNeighbours(from: string, to: string): void {
  const own = [basename(to), SIDE_FOLDER, ".git"];
  for (const name of listNames(dirname(from)))
    if (!own.includes(name)) placeLink(join(dirname(to), name), join(dirname(from), name));
}

/** The names beside the top to which relative paths in the tracked code and settings lead, now or in a commit. */
export async function listNamedNeighbours(
  git: Git,
  signal: AbortSignal | undefined,
  commit?: string,
): Promise<string[]> {
  const pattern = "(\\.\\./)+[[:alnum:]_@][[:alnum:]_@.-]*";
  const flags = ["--no-color", "--no-line-number", "--no-column", "-I", "-z", "-o", "-E"];
  const search = ["grep", ...flags, pattern, ...(commit ? [commit] : []), "--", ":(exclude)*.md"];
  const { stdout } = await git.attempt(search, { limit: LONGEST_LISTING, signal });
  const names = new Set<string>();
  for (const [, file = "", way = ""] of stdout.toString("utf8").matchAll(/([^\0]*)\0(.*)\n/g)) {
    const path = commit ? file.slice(commit.length + 1) : file;
    const name = /^\.\.\/([^./][^/]*)$/.exec(posix.join(posix.dirname(path), way))?.[1];
    if (name) names.add(name);
  }
  return [...names];
}

/**
 * For a copy in which an agent works: copies of the neighbours that the project names. `git` works in the copy. Gives
 * the moves of the project and of its neighbours, and the paths that were too large.
 */
export async function copyNeighbours(from: string, to: string, git: Git, signal?: AbortSignal) {
  const parent = dirname(from);
  const names = (await listNamedNeighbours(git, signal)).filter(
    (name) => name !== basename(to) && resolveVisible(join(parent, name)) && !readStats(dirname(to), name),
  );
  const moves = [{ from, to }, ...names.map((name) => ({ from: join(parent, name), to: join(dirname(to), name) }))];
  const { files, folders } = takeInventory(parent, names);
  const tooLarge = await provide({
    from: parent,
    to: dirname(to),
    moves,
    files: locateFiles(parent, files),
    folders,
    held: new Set(),
    mayLink: false,
    signal,
  });
  return { moves, tooLarge: tooLarge.map((path) => `../${path}`) };
}
