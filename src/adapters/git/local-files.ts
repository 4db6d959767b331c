import { join } from "node:path";
import * as z from "zod";
import { isByProduct } from "../../checks/by-products.ts";
import { holdsSecrets, mayHoldSecrets } from "../../lib/secret-files.ts";
import { contentOf, copyEntry, hasContent, makeFolder, namesIn, realFile, remove, stampOf, statOf } from "./disk.ts";
import type { FileIndex } from "./file-index.ts";
import { withFolders } from "./names.ts";
import { isNoise, kindOfFolder } from "./noise.ts";
import { readStored, writeStored } from "./stored.ts";

/** An ignored folder with more entries than this is not looked into. */
const FOLDER_LIMIT = 20_000;
/** Bounds on the copies that are kept of the user's ignored files. */
const COPIES = { bytesEach: 1 << 20, bytesInAll: 32 << 20, count: 1000 };
const EMPTY_FOLDER = "empty folder";

/** A `loose` file is not in a folder that is ignored as a whole. `kept` means that there is a copy of it. */
const fileSchema = z.object({ stamp: z.string(), loose: z.boolean(), kept: z.boolean().default(false) });
/** Folders that are taken as a whole. */
const folderSchema = z.enum(["dependencies", "cache", "large"]);
type LocalFile = z.infer<typeof fileSchema>;
type Inventory = { files: Map<string, LocalFile>; folders: Map<string, z.infer<typeof folderSchema>> };

export const isEmptyFolder = ({ stamp }: LocalFile): boolean => stamp === EMPTY_FOLDER;

/** The folders with too many entries to look into. */
export const unexaminedIn = ({ folders }: Inventory): string[] =>
  [...folders].flatMap(([path, kind]) => (kind === "large" ? path : []));

/**
 * The files of a working copy that no snapshot holds: ignored ones, by-products of checks, and empty folders. Those
 * that were there before any agent worked are the user's. Paths are from the top.
 */
export function openLocalFiles(top: string, scope: string, folder: string, index: () => FileIndex) {
  const recordFile = join(folder, "local.json");
  const copyAt = (path: string): string => join(folder, "ignored", path);
  const shape = { files: z.record(z.string(), fileSchema), folders: z.record(z.string(), folderSchema) };
  const stored = readStored(shape, recordFile);
  const users: Inventory = {
    files: new Map(Object.entries(stored?.files ?? {})),
    folders: new Map(Object.entries(stored?.folders ?? {})),
  };
  let isNoted = stored !== undefined;

  /** Adds the files at or below the path to `found`. False once they are more than the limit. */
  function walk(path: string, loose: boolean, found: Inventory): boolean {
    const stats = statOf(top, path);
    if (!stats || index().isOwn(path)) return true;
    const mayBeFolder = stats.isDirectory() || (stats.isSymbolicLink() && namesIn(top, path).length > 0);
    const kind = mayBeFolder && (users.folders.get(path) ?? kindOfFolder(`${top}/${path}`, isNoted));
    if (kind) found.folders.set(path, kind);
    else if (stats.isDirectory()) {
      const names = namesIn(top, path);
      if (names.length === 0) found.files.set(path, { stamp: EMPTY_FOLDER, loose, kept: false });
      return names.every((name) => walk(`${path}/${name}`, false, found));
    } else if (stats.isFile() || stats.isSymbolicLink())
      found.files.set(path, { stamp: stampOf(stats), loose, kept: false });
    return found.files.size <= FOLDER_LIMIT;
  }

  async function scan(): Promise<Inventory> {
    const all: Inventory = { files: new Map(), folders: new Map() };
    for (const listed of await index().git.list(["ls-files", "-z", "--others", "--directory", "--", scope])) {
      const path = listed.replace(/\/$/, "");
      const found: Inventory = { files: new Map(), folders: new Map() };
      if (walk(path, true, found)) for (const [each, file] of found.files) all.files.set(each, file);
      else all.folders.set(path, "large");
      for (const [each, kind] of found.folders) all.folders.set(each, kind);
    }
    return all;
  }

  /** Secrets come first, then loose files, which a person usually wrote. An ignored folder is usually build output. */
  function keepCopies(paths: string[]): void {
    const rank = (path: string): number => (mayHoldSecrets(path) ? 0 : users.files.get(path)?.loose ? 1 : 2);
    let room = COPIES.bytesInAll;
    for (const path of paths.toSorted((a, b) => rank(a) - rank(b)).slice(0, COPIES.count)) {
      const [file, size] = [users.files.get(path), statOf(top, path)?.size ?? 0];
      if (!file || isNoise(path) || size > Math.min(COPIES.bytesEach, room)) continue;
      file.kept = copyEntry(join(top, path), copyAt(path));
      room -= size;
    }
  }

  /** Whether a person probably wrote the file: it holds secrets, or is loose and no log or the like. */
  const isPersonal = (path: string, { loose }: LocalFile): boolean =>
    mayHoldSecrets(path) || (loose && !isByProduct(path));
  const personal = (): string[] =>
    [...users.files].flatMap(([path, file]) => (file.kept && isPersonal(path, file) ? path : []));

  function isUsers(path: string): boolean {
    const file = users.files.get(path);
    return file ? !isEmptyFolder(file) : withFolders(path).some((each) => users.folders.has(each));
  }

  /** Whether the file is new, or differs from what was noted. */
  function isChanged(path: string): boolean {
    const file = users.files.get(path);
    if (!file) return !isUsers(path);
    if (stampOf(statOf(top, path)) === file.stamp) return false;
    return !file.kept || !hasContent(join(top, path), contentOf(copyAt(path)));
  }

  return {
    scan,
    isUsers,
    isChanged,
    /** The folder of the copies. */
    copies: copyAt(""),
    personal,
    /** The noted content of the personal files. Of a link to a secret file, the present content. */
    texts: () =>
      personal().map((path) => {
        const isLink = holdsSecrets(path) && statOf(copyAt(path))?.isSymbolicLink();
        return { path, text: contentOf((isLink && realFile(top, path)) || copyAt(path))?.toString("utf8") ?? "" };
      }),
    isNoted: () => isNoted,
    /** The user's files, as they were noted. */
    noted: () => users,
    copyOf: (path: string) => (users.files.get(path)?.kept ? copyAt(path) : undefined),

    /** Records the files that were changed at or after `since` as the user's, in their present state. */
    async note(since: number): Promise<void> {
      const now = await scan();
      const isTheirs = (path: string): boolean => (statOf(top, path)?.ctimeMs ?? 0) >= since;
      const byProducts = new Set(index().byProducts());
      for (const path of [...users.files.keys()].filter((each) => !now.files.has(each))) {
        // A missing secret was removed by a person, as we put back those that an agent removes. Any other file may
        // have been removed by an agent, so its copy stays.
        if (since > 0 && !holdsSecrets(path)) continue;
        users.files.delete(path);
        remove(copyAt(path));
      }
      const taken = [...now.files].filter(
        ([path, { stamp }]) => users.files.get(path)?.stamp !== stamp && !byProducts.has(path) && isTheirs(path),
      );
      for (const [path, file] of taken) users.files.set(path, file);
      for (const [path, kind] of now.folders) if (isTheirs(path)) users.folders.set(path, kind);
      keepCopies(taken.map(([path]) => path));
      writeStored(recordFile, { files: Object.fromEntries(users.files), folders: Object.fromEntries(users.folders) });
      isNoted = true;
    },

    /** The files that are new, or were written, since they were noted. */
    async changes(): Promise<string[]> {
      const now = await scan();
      const written = [...now.files].filter(([path, { stamp }]) => users.files.get(path)?.stamp !== stamp);
      // The scan would miss a large file in a folder that it takes for a cache.
      const paths = new Set([...written.map(([path]) => path), ...index().large()]);
      const changed = [...paths].filter((path) => !isNoise(path) && isChanged(path) && statOf(top, path));
      return [...changed, ...unexaminedIn(now).filter((path) => !users.folders.has(path))];
    },

    /** The personal files that are gone or have other content now. */
    losses: () => personal().filter(isChanged),

    /** Brings back the secret files that are gone, and says which. */
    putBackSecrets: () =>
      personal().filter((path) => holdsSecrets(path) && !statOf(top, path) && copyEntry(copyAt(path), join(top, path))),

    /** Runs `work`, and makes again the user's empty folders that it removed. */
    async keepingFolders(work: () => Promise<void>): Promise<void> {
      const there = [...users.files].filter(([path, file]) => isEmptyFolder(file) && statOf(top, path)?.isDirectory());
      await work();
      for (const [path] of there) if (!statOf(top, path)) makeFolder(top, path);
    },
  };
}
