import { join } from "node:path";
import * as z from "zod";
import { isByProduct, isOutput } from "../../checks/by-products.ts";
import { holdsSecrets, mayHoldSecrets } from "../../lib/secret-files.ts";
import { findUndeclared, listInstalled } from "../dependencies/undeclared.ts";
import { copyEntry, findRealFile, hasContent, makeFolder, makeStamp, readContent, readStats } from "./disk.ts";
import type { FileIndex } from "./file-index.ts";
import {
  fileSchema,
  folderSchema,
  type Inventory,
  isEmptyFolder,
  type LocalFile,
  listUnexamined,
  takeInventory,
} from "./inventory.ts";
import { withFolders } from "./names.ts";
import { isNoise } from "./noise.ts";
import { readStored, writeStored } from "./stored.ts";

/** Bounds on the copies that are kept of the user's ignored files. */
const COPIES = { bytesEach: 1 << 20, bytesInAll: 32 << 20, count: 1000 };

/** OpenCode installs packages of its own, which no project declares. */
const listDependencyFolders = ({ folders }: Inventory): string[] =>
  [...folders].flatMap(([path, kind]) => (kind === "dependencies" && !path.includes(".opencode/") ? path : []));

/**
 * The files of a working copy that no snapshot holds: ignored ones, by-products of checks, and empty folders. Those
 * that were there before any agent worked are the user's. Paths are from the top.
 */
export function openLocalFiles(top: string, scope: string, folder: string, index: () => FileIndex) {
  const recordFile = join(folder, "local.json");
  const locateCopy = (path: string): string => join(folder, "ignored", path);
  const shape = {
    files: z.record(z.string(), fileSchema),
    folders: z.record(z.string(), folderSchema),
    packages: z.record(z.string(), z.array(z.string())).optional(),
  };
  const stored = readStored(shape, recordFile);
  const users: Inventory = {
    files: new Map(Object.entries(stored?.files ?? {})),
    folders: new Map(Object.entries(stored?.folders ?? {})),
  };
  let isNoted = stored !== undefined;
  let ranked: string[] | undefined;

  /** The names of the packages in each folder of dependencies. A record of an earlier release has none. */
  let packages = stored?.packages;

  async function scan(): Promise<Inventory> {
    const listed = await index().git.list(["ls-files", "-z", "--others", "--directory", "--", scope]);
    return takeInventory(top, listed, { skips: index().isOwn, known: isNoted ? users.folders : undefined });
  }

  /** The paths of the packages that were installed since the note, and that the project does not declare. */
  const findUndeclaredPackages = async (now: Inventory): Promise<string[]> =>
    packages ? findUndeclared(top, listDependencyFolders(now), packages, await index().listFiles()) : [];

  /** Adds the packages that were installed at or after `since` to those that are known. */
  function notePackages(now: Inventory, since: number): Record<string, string[]> {
    const noted = { ...packages };
    for (const folder of listDependencyFolders(now)) {
      const added = listInstalled(top, folder).filter(
        ({ path }) => !packages || (readStats(top, path)?.ctimeMs ?? 0) >= since,
      );
      noted[folder] = [...new Set([...(noted[folder] ?? []), ...added.map(({ name }) => name)])];
    }
    return noted;
  }

  /** Secrets come first, then loose files, which a person usually wrote, and build output last. */
  function sortByWorth(paths: readonly string[]): string[] {
    const rank = (path: string): number => {
      if (mayHoldSecrets(path)) return 0;
      if (isOutput(path)) return 3;
      return users.files.get(path)?.loose ? 1 : 2;
    };
    const ranks = new Map(paths.filter((path) => !isNoise(path)).map((path) => [path, rank(path)]));
    return [...ranks].sort((a, b) => a[1] - b[1]).map(([path]) => path);
  }

  function keepCopies(paths: string[]): void {
    let room = COPIES.bytesInAll;
    for (const path of sortByWorth(paths).slice(0, COPIES.count)) {
      const file = users.files.get(path);
      const size = readStats(top, path)?.size ?? 0;
      if (!file || size > Math.min(COPIES.bytesEach, room)) continue;
      file.kept = copyEntry(join(top, path), locateCopy(path));
      room -= size;
    }
  }

  /** Whether a person probably wrote the file: it holds secrets, or is loose and no log or the like. */
  const isPersonal = (path: string, { loose }: LocalFile): boolean =>
    mayHoldSecrets(path) || (loose && !isByProduct(path));
  const listPersonal = (): string[] =>
    [...users.files].flatMap(([path, file]) => (file.kept && isPersonal(path, file) ? path : []));

  function isUsers(path: string): boolean {
    const file = users.files.get(path);
    return file ? !isEmptyFolder(file) : withFolders(path).some((each) => users.folders.has(each));
  }

  /** Whether the file is new, or differs from what was noted. */
  function isChanged(path: string): boolean {
    const file = users.files.get(path);
    if (!file) return !isUsers(path);
    if (makeStamp(readStats(top, path)) === file.stamp) return false;
    return !file.kept || !hasContent(join(top, path), readContent(locateCopy(path)));
  }

  return {
    scan,
    findUndeclared: findUndeclaredPackages,
    isUsers,
    isChanged,
    /** The user's files, the most valuable first. */
    listByWorth(): string[] {
      ranked ??= sortByWorth([...users.files].flatMap(([path, file]) => (isEmptyFolder(file) ? [] : path)));
      return ranked;
    },
    /** The noted content of the personal files. Of a link to a secret file, the present content. */
    readTexts: () =>
      listPersonal().map((path) => {
        const isLink = holdsSecrets(path) && readStats(locateCopy(path))?.isSymbolicLink();
        return {
          path,
          text: readContent((isLink && findRealFile(top, path)) || locateCopy(path))?.toString("utf8") ?? "",
        };
      }),
    isNoted: () => isNoted,
    /** The user's files, as they were noted. */
    getNoted: () => users,
    findCopy: (path: string) => (users.files.get(path)?.kept ? locateCopy(path) : undefined),

    /** Records the files that were changed at or after `since` as the user's, in their present state. */
    async note(since: number): Promise<void> {
      const now = await scan();
      const isTheirs = (path: string): boolean => (readStats(top, path)?.ctimeMs ?? 0) >= since;
      const byProducts = new Set(index().listByProducts());
      // What an agent removed was put back or saved when the run stopped, so the user has removed these.
      for (const path of users.files.keys()) if (!now.files.has(path)) users.files.delete(path);
      const taken = [...now.files].filter(
        ([path, { stamp }]) => users.files.get(path)?.stamp !== stamp && !byProducts.has(path) && isTheirs(path),
      );
      for (const [path, file] of taken) users.files.set(path, file);
      for (const [path, kind] of now.folders) if (isTheirs(path)) users.folders.set(path, kind);
      keepCopies(taken.map(([path]) => path));
      packages = notePackages(now, since);
      writeStored(recordFile, {
        files: Object.fromEntries(users.files),
        folders: Object.fromEntries(users.folders),
        packages,
      });
      isNoted = true;
      ranked = undefined;
    },

    /** The files that are new, or were written, since they were noted. */
    async listChanges(): Promise<string[]> {
      const now = await scan();
      const written = [...now.files].filter(([path, { stamp }]) => users.files.get(path)?.stamp !== stamp);
      // The scan would miss a large file in a folder that it takes for a cache.
      const paths = new Set([...written.map(([path]) => path), ...index().listLarge()]);
      const changed = [...paths].filter((path) => !isNoise(path) && isChanged(path) && readStats(top, path));
      const unexamined = listUnexamined(now).filter((path) => !users.folders.has(path));
      return [...changed, ...unexamined, ...(await findUndeclaredPackages(now))];
    },

    /** Runs `work`, and makes again the user's empty folders that it removed. */
    async keepFoldersDuring(work: () => Promise<void>): Promise<void> {
      const there = [...users.files].filter(
        ([path, file]) => isEmptyFolder(file) && readStats(top, path)?.isDirectory(),
      );
      await work();
      for (const [path] of there) if (!readStats(top, path)) makeFolder(top, path);
    },
  };
}
