// Files as git's index and trees describe them.
import { type Git, joinWithNul } from "./run.ts";

/** "mode id", as `update-index --index-info` takes it. Mode 000000 means that there is no such file. */
export type Entry = string;
export const isAbsent = (entry: Entry = ""): boolean => entry.startsWith("000000");
export const isFile = (entry: Entry = ""): boolean => entry.startsWith("100");
export const isExecutable = (entry: Entry = ""): boolean => entry.startsWith("100755");
export const isSubmodule = (entry: Entry): boolean => entry.startsWith("160000");
export const getEntryId = (entry: Entry): string => entry.slice(7);
export const withId = (entry: Entry, id: string): Entry => entry.slice(0, 7) + id;

/** The paths that differ between two trees, with their entries in each. */
export type Differences = ReadonlyMap<string, { before: Entry; after: Entry }>;

/** Reads the output of a diff with `--raw -z` and no renames. */
export function parseDifferences(fields: readonly string[]): Differences {
  const found = new Map<string, { before: Entry; after: Entry }>();
  for (let at = 0; at < fields.length; at += 2) {
    const [oldMode, newMode, oldId, newId] = (fields[at] ?? "").slice(1).split(" ");
    found.set(fields[at + 1] ?? "", { before: `${oldMode} ${oldId}`, after: `${newMode} ${newId}` });
  }
  return found;
}

/** Runs `git update-index` on the lines, if there are any. */
export async function updateIndex(git: Git, flags: string[], lines: readonly string[]): Promise<void> {
  if (lines.length > 0) await git.text(["update-index", "-z", ...flags], { input: joinWithNul(lines) });
}

export function setEntries(git: Git, entries: Iterable<readonly [path: string, entry: Entry]>): Promise<void> {
  const lines = Array.from(entries, ([path, entry]) => `${entry}\t${path}`);
  return updateIndex(git, ["--index-info"], lines);
}

/** The last path goes first, because git shifts all later entries for each one that it removes. */
export const removeEntries = (git: Git, paths: readonly string[]): Promise<void> =>
  updateIndex(git, ["--force-remove", "--stdin"], paths.toReversed());

/** Writes the bytes to the object store as they are, and gives their id. */
export const storeBlob = (git: Git, input: Buffer): Promise<string> =>
  git.text(["hash-object", "-w", "--no-filters", "--stdin"], { input });
