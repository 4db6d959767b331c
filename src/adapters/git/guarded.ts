import { basename, dirname, join } from "node:path";
import * as z from "zod";
import { SetupError } from "../../lib/errors.ts";
import { digest, listSome } from "../../lib/text.ts";
import { toPathFrom } from "../disk/paths.ts";
import {
  copyEntry,
  findRealFile,
  isLarge,
  listFilesAt,
  makeStamp,
  readContent,
  readStats,
  remove,
  renameAside,
} from "./disk.ts";
import { readStored, writeStored } from "./stored.ts";

/** `file` is the real path, which a link may put outside the project. A file without a `state` must stay absent. */
const entrySchema = z.object({ path: z.string(), file: z.string(), state: z.string().optional() });
type GuardedFile = z.infer<typeof entrySchema>;

function readFileState(file: string): string | undefined {
  const stats = readStats(file);
  return stats && `${makeStamp(stats)} ${stats.ctimeMs}`;
}

/** Protected files that an agent could not put back with git, so that we do it from copies. Paths are from the top. */
export function openGuarded(top: string, folder: string) {
  const recordFile = join(folder, "guarded.json");
  const locateCopy = ({ file }: GuardedFile): string => join(folder, "guarded", digest(file));
  let entries = readStored({ entries: z.array(entrySchema) }, recordFile)?.entries ?? [];

  function listEntriesAt(path: string): GuardedFile[] {
    const file = join(findRealFile(top, dirname(path)) ?? join(top, dirname(path)), basename(path));
    const real = findRealFile(top, path);
    const own = readStats(file)?.isDirectory() ? [] : [{ path, file }];
    const behind = real ? listFilesAt(real).filter((each) => each !== own[0]?.file) : [];
    const toProjectPath = (each: string): string => toPathFrom(top, join(top, path, toPathFrom(real ?? "", each)));
    return [...own, ...behind.map((each) => ({ path: toProjectPath(each), file: each }))];
  }

  /** False if the file cannot be read. A large file gets no copy, so a change is noticed but cannot be put back. */
  function keepCopy(entry: GuardedFile): boolean {
    remove(locateCopy(entry));
    return isLarge(entry.file) || copyEntry(entry.file, locateCopy(entry));
  }

  function isChanged(entry: GuardedFile): boolean {
    if (readFileState(entry.file) === entry.state) return false;
    if (!entry.state) return !readStats(entry.file)?.isDirectory();
    const now = isLarge(entry.file) ? undefined : readContent(entry.file);
    const kept = readContent(locateCopy(entry));
    return !now || !kept?.equals(now) || readStats(entry.file)?.mode !== readStats(locateCopy(entry))?.mode;
  }

  function putBackOne(entry: GuardedFile): boolean {
    if (entry.state && !readStats(locateCopy(entry))) return false;
    if (isLarge(entry.file)) renameAside(entry.file);
    if (entry.state) return copyEntry(locateCopy(entry), entry.file);
    remove(entry.file);
    return true;
  }

  return {
    /** From now on guards these files and folders, as they are, with whatever their symbolic links lead to. */
    guard(paths: readonly string[]): void {
      const earlier = new Map(entries.map(({ file, state }) => [file, state]));
      const distinct = new Map(paths.flatMap(listEntriesAt).map((entry) => [entry.file, entry]));
      entries = [...distinct.values()]
        .map((entry) => ({ ...entry, state: readFileState(entry.file) }))
        .filter((entry) => !entry.state || entry.state === earlier.get(entry.file) || keepCopy(entry));
      writeStored(recordFile, { entries });
    },

    /** Gives the files that were changed, each with the content that it was `found` with, unless gone or large. */
    putBack(): { path: string; found: Buffer | undefined }[] {
      const changed = entries.filter(isChanged);
      const found = changed.map(({ path, file }) => ({ path, found: isLarge(file) ? undefined : readContent(file) }));
      const lost = changed.filter((entry) => !putBackOne(entry)).map(({ path }) => path);
      if (lost.length === 0) return found;
      throw new SetupError(`${listSome(lost)} is protected and was changed, and no copy can be put back. Restore it`);
    },
  };
}
