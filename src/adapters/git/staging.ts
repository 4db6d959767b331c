import { join } from "node:path";
import { readBytes, replaceFile } from "../disk/files.ts";
import { makeStamp, readStats } from "./disk.ts";
import { type Differences, isAbsent, isExecutable, parseDifferences, removeEntries, updateIndex } from "./entries.ts";
import { decodeNames, encodeNames } from "./names.ts";
import type { Repository } from "./repository.ts";
import { joinWithNul, splitAtNul } from "./run.ts";

type Staged = [path: string, entry: string][];

/** What is staged in the user's index. Paths are from the top. */
export function openStaging({ git, gitDir, top }: Repository, folder: string) {
  const file = join(folder, "staged");
  /** The state of the index file at the last note. */
  let notedAt: string | undefined;

  function readNoted(): Staged {
    const lines = splitAtNul(decodeNames(readBytes(file) ?? Buffer.of()));
    return lines.map((line) => [line.slice(line.indexOf("\t") + 1), line.slice(0, line.indexOf("\t"))]);
  }

  async function listStaged(): Promise<Staged> {
    const plain = ["--raw", "-z", "--no-abbrev", "--no-renames", "--no-relative", "--ignore-submodules=none"];
    const fields = await git.list(["diff", "--cached", ...plain, "--diff-filter=u"]);
    return [...parseDifferences(fields)].map(([path, { after }]) => [path, after]);
  }

  /** Records what is staged now. A path that the agent has edited keeps the version recorded before the edit. */
  async function note(edited: ReadonlySet<string>): Promise<void> {
    const stamp = makeStamp(readStats(gitDir, "index"));
    if (stamp === notedAt) return;
    notedAt = stamp;
    const all = [
      ...(await listStaged()).filter(([path]) => !edited.has(path)),
      ...readNoted().filter(([path]) => edited.has(path)),
    ];
    replaceFile(file, encodeNames(joinWithNul(all.map(([path, entry]) => `${entry}\t${path}`))), false);
  }

  /**
   * Stages the changed files from the disk, and gives the paths. A change in a submodule stages the submodule's commit.
   */
  async function stageChange(
    change: Differences,
    findRoot: (path: string) => string | undefined,
  ): Promise<Set<string>> {
    const paths = new Set([...change.keys()].map((path) => findRoot(path) ?? path));
    const isGone = (path: string): boolean => isAbsent(change.get(path)?.after) || !readStats(top, path);
    const gone = [...paths].filter(isGone);
    const present = [...paths].filter((path) => !isGone(path));
    await removeEntries(git, gone);
    await updateIndex(git, ["--add", "--replace", "--stdin"], present);
    // With `core.fileMode` off, git would commit a new script as one that cannot be run. But on some file systems
    // every file looks executable, even git's own HEAD.
    const scripts = present.filter(
      (path) => isExecutable(change.get(path)?.after) && !isExecutable(change.get(path)?.before),
    );
    if (!((readStats(gitDir, "HEAD")?.mode ?? 0) & 0o100)) await updateIndex(git, ["--chmod=+x", "--stdin"], scripts);
    return paths;
  }

  return { listStaged, readNoted, note, stageChange };
}
