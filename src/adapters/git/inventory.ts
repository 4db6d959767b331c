// Lists the files of a working copy that git does not hold.
import { join } from "node:path";
import * as z from "zod";
import { listNames, makeStamp, readStats } from "./disk.ts";
import { classifyFolder, isYarnInstall } from "./noise.ts";

/** An ignored folder with more entries than this is not looked into. */
const FOLDER_LIMIT = 20_000;
const EMPTY_FOLDER = "empty folder";

/** A `loose` file is not in a folder that is ignored as a whole. `kept` means that there is a copy of it. */
export const fileSchema = z.object({ stamp: z.string(), loose: z.boolean(), kept: z.boolean().default(false) });
/** Folders that are taken as a whole. */
export const folderSchema = z.enum(["dependencies", "cache", "large"]);
export type LocalFile = z.infer<typeof fileSchema>;
export type FolderKind = z.infer<typeof folderSchema>;
export type Inventory = { files: Map<string, LocalFile>; folders: Map<string, FolderKind> };

export const isEmptyFolder = ({ stamp }: LocalFile): boolean => stamp === EMPTY_FOLDER;

/** The folders with too many entries to look into. */
export const listUnexamined = ({ folders }: Inventory): string[] =>
  [...folders].flatMap(([path, kind]) => (kind === "large" ? path : []));

/** Each file with its place on the disk, and each empty folder with undefined. */
export const locateFiles = (top: string, files: Inventory["files"]): Map<string, string | undefined> =>
  new Map([...files].map(([path, file]) => [path, isEmptyFolder(file) ? undefined : join(top, path)]));

interface InventoryOptions {
  skips?(path: string): boolean;
  /** The kinds that folders had at the start. Any other folder is then new. */
  known?: Inventory["folders"] | undefined;
}

/** What is at or below the `listed` paths, which are from `top`. */
export function takeInventory(top: string, listed: readonly string[], options: InventoryOptions = {}): Inventory {
  const { skips, known } = options;

  /** Adds the files at or below the path to `found`. False once they are more than the limit. */
  function walk(path: string, loose: boolean, found: Inventory): boolean {
    const stats = readStats(top, path);
    if (!stats || skips?.(path)) return true;
    const mayBeFolder = stats.isDirectory() || (stats.isSymbolicLink() && listNames(top, path).length > 0);
    const kind = mayBeFolder && (known?.get(path) ?? classifyFolder(`${top}/${path}`, known !== undefined));
    if (isYarnInstall(path)) found.folders.set(path, "dependencies");
    else if (kind) found.folders.set(path, kind);
    else if (stats.isDirectory()) {
      const names = listNames(top, path);
      if (names.length === 0) found.files.set(path, { stamp: EMPTY_FOLDER, loose, kept: false });
      return names.every((name) => walk(`${path}/${name}`, false, found));
    } else if (stats.isFile() || stats.isSymbolicLink())
      found.files.set(path, { stamp: makeStamp(stats), loose, kept: false });
    return found.files.size <= FOLDER_LIMIT;
  }

  const all: Inventory = { files: new Map(), folders: new Map() };
  for (const path of listed.map((each) => each.replace(/\/$/, ""))) {
    const found: Inventory = { files: new Map(), folders: new Map() };
    if (walk(path, true, found)) {
      for (const [each, file] of found.files) all.files.set(each, file);
      for (const [each, kind] of found.folders) all.folders.set(each, kind);
    } else all.folders.set(path, "large");
  }
  return all;
}
