// The user's ignored files while an agent works in their checkout. Each gets a hard link in the run's record, which
// costs no space and outlasts `git clean`, so a file of any size can be put back as it last was. A link does
// not outlast a write, so the files that are too large for a lasting copy get one for as long as the run is going.
import { linkSync, renameSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isOutput } from "../../checks/by-products.ts";
import { holdsSecrets } from "../../lib/secret-files.ts";
import { digest } from "../../lib/text.ts";
import { tolerate } from "../disk/files.ts";
import { copyEntry, listNames, makeFolder, makeStamp, readStats, remove } from "../git/disk.ts";
import { toDiskPath, withFolders } from "../git/names.ts";
import type { GitWorkingCopy } from "../git/working-copy.ts";
import { openKeeper } from "./keeper.ts";
import { judgeRemade } from "./remade.ts";

const MOST_LINKS = 5000;
const MOST_COPIED_BYTES = 256 << 20;
const NO_ROOM = ["ENOSPC", "EDQUOT"];
const CANNOT_LINK = ["EXDEV", "EPERM", "EACCES", "EMLINK", "ENOTSUP", "ENOSYS", "ENOENT", "EEXIST", "EISDIR"];
/** A program removes these when it ends. A journal that came back alone could damage its database. */
const JOURNAL = /-(wal|journal)$/;
const TRANSIENT = /-(wal|journal|shm)$|\.(pid|sw[op]|tmp)$/;
/** File times advance in ticks of up to this length. */
const CLOCK_TICK_MS = 12;

const link = (from: string, to: string): boolean =>
  tolerate(CANNOT_LINK, () => linkSync(toDiskPath(from), toDiskPath(to)) ?? true) ?? false;

/** `isCheckout` is false for a copy, whose ignored files the user still has. Paths are from the top. */
export function watchUsersFiles(record: string, copy: GitWorkingCopy, isCheckout: boolean) {
  const { top, local } = copy;
  const links = join(record, "links");
  const locateLink = (path: string): string => join(links, digest(path));
  const locateLargeCopy = (path: string): string => `${locateLink(path)}.copy`;
  const findCopy = (path: string): string | undefined =>
    isCheckout && readStats(locateLink(path)) ? locateLink(path) : local.findCopy(path);
  const listWatched = (): string[] => local.listByWorth().slice(0, MOST_LINKS);
  /** The files that were missing before the latest turn, which therefore did not remove them. */
  let missingBefore = new Set<string>();

  /** Whether files were written in the folder too, as when a build or a database replaces its own. */
  const isInUse = (folder: string): boolean =>
    listNames(top, folder).some((name) => {
      const stats = readStats(top, folder, name);
      return stats?.isFile() && makeStamp(stats) !== local.getNoted().files.get(`${folder}/${name}`)?.stamp;
    });

  function findWiped(): string[] {
    const gone = new Set(listWatched().filter((path) => !readStats(top, path) && findCopy(path)));
    const inUse = new Set([...new Set([...gone].map(dirname))].filter(isInUse));
    const hasPlace = (path: string): boolean =>
      withFolders(path).every((each) => readStats(top, each)?.isDirectory() ?? true);
    return [...gone].filter(hasPlace).filter((path) => {
      if (holdsSecrets(path)) return true;
      if (missingBefore.has(path)) return false;
      if (TRANSIENT.test(path)) return JOURNAL.test(path) && gone.has(path.replace(JOURNAL, ""));
      return local.getNoted().files.get(path)?.loose || !inUse.has(dirname(path));
    });
  }

  function putBackOne(path: string): boolean {
    const source = findCopy(path) ?? "";
    const file = join(top, path);
    makeFolder(dirname(file));
    // A file that was only moved must not share its bytes with the one that comes back.
    const isOnlyName = source === locateLink(path) && readStats(source)?.nlink === 1;
    return (isOnlyName && link(source, file)) || copyEntry(source, file);
  }

  const putBack = (): string[] => findWiped().filter(putBackOne);

  /** The user's files that are gone or have other content, apart from output. */
  function findHarmed(): string[] {
    const isRemade = judgeRemade(record, top);
    return local.listByWorth().filter((path) => {
      if (TRANSIENT.test(path) || !local.isChanged(path)) return false;
      const stats = readStats(top, path);
      if (isOutput(path)) return !stats && !withFolders(path).some((each) => readStats(top, each));
      return !stats || !(isRemade(path, path, stats) || copy.index.listLarge().includes(path));
    });
  }

  /** Each copy appears by a rename, so that half of one is never taken for the original. */
  function copyLargeFiles(watched: readonly string[]): void {
    const notIgnored = new Set(copy.index.listLarge());
    const uncopied = watched.filter((path) => !local.findCopy(path) && !notIgnored.has(path));
    const draft = join(links, "draft");
    let room = MOST_COPIED_BYTES;
    for (const path of uncopied.filter((each) => !isOutput(each) && !TRANSIENT.test(each))) {
      const stats = readStats(top, path);
      if (!stats?.isFile() || stats.size > room) continue;
      room -= stats.size;
      if (tolerate(NO_ROOM, () => copyEntry(join(top, path), draft))) renameSync(draft, locateLargeCopy(path));
    }
    remove(draft);
  }

  /** A file with the content from before the harm, which may be moved away. */
  function findOriginal(path: string): string | undefined {
    const held = readStats(locateLink(path));
    const now = readStats(top, path);
    const copied = local.findCopy(path);
    if (held && !now) return locateLink(path);
    if (copied) return copyEntry(copied, locateLink(path)) ? locateLink(path) : undefined;
    if (readStats(locateLargeCopy(path))) return locateLargeCopy(path);
    return held && held.ino !== now?.ino ? locateLink(path) : undefined;
  }

  return {
    /** Call it before each turn. */
    watch(): void {
      const watched = listWatched();
      missingBefore = new Set(watched.filter((path) => !readStats(top, path)));
      if (!isCheckout || readStats(links)) return;
      makeFolder(links);
      for (const path of watched) if (readStats(top, path)?.isFile()) link(join(top, path), locateLink(path));
      copyLargeFiles(watched);
    },

    /** Brings back the files that the turn has removed, and says which. */
    putBack,

    /** For a run that stops: puts back what it can and says which, saves the other originals, and names the rest. */
    async settle(): Promise<string[]> {
      if (!isCheckout || !readStats(links)) return [];
      const restored = putBack();
      const keeper = openKeeper(record);
      const named = new Set(keeper.list().flatMap(({ what, paths }) => (what.startsWith("Your") ? paths : [])));
      const originals = new Map<string, string>();
      const lost = [...local.getNoted().folders].flatMap(([path, kind]) =>
        (kind === "large" || basename(path) === ".git") && !readStats(top, path) && !named.has(path) ? path : [],
      );
      for (const path of findHarmed().filter((each) => !named.has(each))) {
        const original = findOriginal(path);
        if (original) originals.set(path, original);
        else lost.push(path);
      }
      await keeper.keepFiles("Your ignored files as they were before the run", originals, top);
      keeper.nameLost("Your ignored files that were changed or removed, with no copy", lost, top);
      const hadLinks = listNames(links).length > 0;
      remove(links);
      // Removing a link changes its file's time, which must not read as an edit made after the stop.
      if (hadLinks) await sleep(CLOCK_TICK_MS);
      return restored;
    },
  };
}
