// Room in a prompt is divided folder by folder, so that a folder with hundreds of files gets no more than one with two.
import { posix } from "node:path";
import { shareFairly } from "../../lib/fair-shares.ts";

interface File {
  path: string;
}

/** The files by their subfolder at this depth, and those that lie directly there by their extension. */
function groupByFolder<T extends File>(files: readonly T[], depth: number): T[][] {
  const groups = new Map<string, T[]>();
  for (const file of files) {
    const parts = file.path.split("/");
    const ownKey = depth === parts.length - 1 ? `*${posix.extname(file.path)}` : file.path;
    const key = depth < parts.length - 1 ? `${parts[depth]}/` : ownKey;
    const group = groups.get(key) ?? [];
    group.push(file);
    groups.set(key, group);
  }
  return [...groups.values()];
}

/** The files in an order that takes from each folder in turn, so that any first few hold some of every folder. */
export function interleaveFolders<T extends File>(files: readonly T[], depth = 0): T[] {
  if (files.length <= 1) return [...files];
  return groupByFolder(files, depth)
    .flatMap((group) => interleaveFolders(group, depth + 1).map((file, turn) => ({ file, turn })))
    .sort((a, b) => a.turn - b.turn)
    .map(({ file }) => file);
}

/** How much of the budget each path gets: all that it wants, or an equal part of what the modest ones leave. */
export function divideBudget(
  files: readonly (File & { wants: number })[],
  budget: number,
  depth = 0,
): [string, number][] {
  if (files.length <= 1) return files.map(({ path, wants }) => [path, Math.min(wants, budget)]);
  const groups = groupByFolder(files, depth);
  const wants = groups.map((group) => group.reduce((sum, { wants }) => sum + wants, 0));
  return shareFairly(wants, budget).flatMap((share, index) => divideBudget(groups[index] ?? [], share, depth + 1));
}
