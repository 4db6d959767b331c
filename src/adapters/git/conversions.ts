// Snapshots hold the bytes on disk. The user's git may store others: it converts line ends and runs filters.
import { join } from "node:path";
import { type Differences, type Entry, getEntryId, isFile, storeBlob, withId } from "./entries.ts";
import { fitsCommandLine, fitsPathList } from "./names.ts";
import { type Git, openGit } from "./run.ts";
import type { Shadow } from "./shadow.ts";
import type { Trees } from "./trees.ts";

/** Git with the user's settings and our object store, so that nothing is written to theirs. */
const openUsersGit = (shadow: Shadow, top = shadow.top): Git =>
  openGit(top, { GIT_OBJECT_DIRECTORY: shadow.objects }, ["core.safecrlf=false"]);

/** The entry as git would store it at the path. */
export async function toStoredEntry(shadow: Shadow, trees: Trees, path: string, entry: Entry): Promise<Entry> {
  if (!shadow.exact || !isFile(entry) || !fitsCommandLine(path)) return entry;
  const input = await trees.readEntry(entry);
  return withId(entry, await openUsersGit(shadow).text(["hash-object", "-w", `--path=${path}`, "--stdin"], { input }));
}

/** The entry of a commit as a checkout would write it at the path. */
export async function toCheckedOutEntry(shadow: Shadow, path: string, entry: Entry): Promise<Entry> {
  if (!shadow.exact || !isFile(entry) || !fitsCommandLine(path)) return entry;
  const git = openUsersGit(shadow);
  // Snapshots hold a file under Git LFS as its pointer, as a commit does.
  if ((await git.text(["check-attr", "filter", "--", path])).endsWith(": lfs")) return entry;
  const bytes = await git.bytes(["cat-file", "--filters", `--path=${path}`, getEntryId(entry)]);
  return withId(entry, await storeBlob(git, bytes));
}

/** Of these files in the working copy at `top`, those that a clone would get with other bytes, and their entries. */
export async function listClonedEntries(shadow: Shadow, top: string, files: Differences): Promise<[string, Entry][]> {
  const paths = [...files].filter(([path, { after }]) => isFile(after) && fitsPathList(path));
  if (!shadow.exact || paths.length === 0) return [];
  const git = openUsersGit(shadow, top);
  const input = paths.map(([path]) => `${join(top, path)}\n`).join("");
  const ids = (await git.text(["hash-object", "-w", "--stdin-paths"], { input })).split("\n");
  const converted: [string, Entry][] = [];
  for (const [at, [path, { before, after }]] of paths.entries()) {
    if (ids[at] === getEntryId(after)) continue;
    // Git leaves the line ends of a file alone that it already stores with CRLF.
    const staged = await git.text(["ls-files", "--eol", "--", `:(literal)${path}`]);
    if (isFile(before) && /^i\/(crlf|mixed)/.test(staged)) continue;
    const id = await storeBlob(git, await git.bytes(["cat-file", "--filters", `--path=${path}`, ids[at] ?? ""]));
    if (id !== getEntryId(after)) converted.push([path, withId(after, id)]);
  }
  return converted;
}
