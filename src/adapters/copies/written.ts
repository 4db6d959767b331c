// Tells what a command has written in a copy. A file's time of last change cannot be set back, so nothing is missed.
import { statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { listNames, readStats } from "../git/disk.ts";
import { findProgram, SYSTEM_FOLDERS } from "../process/find-program.ts";
import { createLauncher } from "../process/launcher.ts";

const LONGEST_LISTING = 4 << 20;
const SEARCH_LIMIT_MS = 60_000;

function touch(file: string): number {
  writeFileSync(file, "touched");
  return statSync(file).mtimeMs;
}

/** Resolves once the file system's clock, which moves in steps, has passed the mark. */
export async function setMark(mark: string): Promise<void> {
  const marked = touch(mark);
  while (touch(`${mark}.later`) === marked) await sleep(1);
}

/**
 * The files and folders in `folder` that have changed since the mark. Undefined if that cannot be told. `find` takes a
 * third of the time that Node needs for it.
 */
export async function listWrittenSince(folder: string, mark: string): Promise<string[] | undefined> {
  const find = findProgram("find", SYSTEM_FOLDERS);
  if (!find) return undefined;
  const options = { cwd: folder, timeoutMs: SEARCH_LIMIT_MS, limit: LONGEST_LISTING };
  const { code, stdout } = await createLauncher().run(find, [folder, "-cnewer", mark, "-print0"], options);
  const listing = stdout.toString("utf8");
  const isWhole = code === 0 && stdout.length <= LONGEST_LISTING && !listing.includes("\ufffd");
  return isWhole ? listing.split("\0").slice(0, -1) : undefined;
}

/** A text that changes if the folder is replaced, gets another mode, or gains or loses an entry. */
function describeFolder(folder: string): string {
  const stats = readStats(folder);
  return JSON.stringify([stats?.ino, stats?.mode, listNames(folder).sort()]);
}

/**
 * Remembers the folders that were written in, as they are when the copy is clean. Where they are the same again once
 * the written files are removed, a command has only added files, and nothing needs to be put back.
 */
export function rememberCleanFolders() {
  const known = new Map<string, string>();
  const listFolders = (written: readonly string[]): string[] => [
    ...new Set(written.map((path) => (readStats(path)?.isDirectory() ? path : dirname(path)))),
  ];
  return {
    forget: (): void => known.clear(),
    areClean: (written: readonly string[]): boolean =>
      listFolders(written).every((folder) => known.get(folder) === describeFolder(folder)),
    note(written: readonly string[]): void {
      for (const folder of listFolders(written)) known.set(folder, describeFolder(folder));
    },
  };
}
