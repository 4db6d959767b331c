// What a scratch copy gets besides its snapshot: the user's files as they were before any agent worked.
import { dirname, join } from "node:path";
import { giveWay } from "../disk/give-way.ts";
import { isLarge, listFilesAt, listNames, makeFolder, makeStamp, readStats, remove } from "../git/disk.ts";
import { type FolderKind, isEmptyFolder } from "../git/inventory.ts";
import { listHoldingFolders } from "../git/names.ts";
import type { GitWorkingCopy } from "../git/working-copy.ts";
import { mirror, placeLink } from "./mirror.ts";
import { isCargoOutput, type Provision } from "./provide.ts";

const isHostsOwn = (path: string): boolean => /(^|\/)\.opencode\/node_modules$/.test(path);

/** A file that has changed since it was noted, and of which no copy was kept, is left out. */
function locateNotedFiles({ top, local, index }: GitWorkingCopy): Map<string, string | undefined> {
  const files = new Map<string, string | undefined>();
  for (const [path, file] of local.getNoted().files) {
    const source = makeStamp(readStats(top, path)) === file.stamp ? join(top, path) : local.findCopy(path);
    if (source || isEmptyFolder(file)) files.set(path, source);
  }
  for (const path of index.listLarge())
    if (!local.isChanged(path) && readStats(top, path)) files.set(path, join(top, path));
  return files;
}

/** A copy for a review gets no dependencies and no large folders. */
export async function chooseForScratch(
  from: GitWorkingCopy,
  forCheck: boolean,
): Promise<Pick<Provision, "files" | "folders" | "omitted">> {
  const now = await from.local.scan();
  const isWanted = (path: string, kind: FolderKind): boolean =>
    forCheck ? kind !== "large" || from.local.getNoted().folders.has(path) : isHostsOwn(path);
  return {
    files: locateNotedFiles(from),
    folders: new Map([...now.folders].filter(([path, kind]) => isWanted(path, kind))),
    omitted: forCheck ? await from.local.findUndeclared(now) : [],
  };
}

/**
 * Removes from a used copy all that is outside its snapshot and will not be provided again. Cargo's output stays, as it
 * takes minutes to make and Cargo keeps it up to date.
 */
export async function clearScratch(copy: GitWorkingCopy, { files, folders, signal }: Provision): Promise<void> {
  const provided = new Set([...files].flatMap(([path, source]) => (source ? path : [])));
  for (const [path, kind] of folders) if (kind !== "cache") provided.add(path);
  const holders = listHoldingFolders(provided);
  async function clear(path: string): Promise<void> {
    await giveWay(signal);
    if (provided.has(path)) return;
    const isFolder = readStats(copy.top, path)?.isDirectory();
    if (isFolder && isCargoOutput(join(copy.top, path))) return;
    if (isFolder && holders.has(path)) for (const name of listNames(copy.top, path)) await clear(`${path}/${name}`);
    else remove(copy.top, path);
  }
  for (const listed of await copy.index.git.list(["ls-files", "-z", "--others", "--directory"]))
    await clear(listed.replace(/\/$/, ""));
}

/** Adds these files and folders as they are now. A large file gets a link, as the run record holds no copy of one. */
export async function addOverlay(from: string, to: string, paths: readonly string[], signal?: AbortSignal) {
  for (const path of paths) {
    if (readStats(from, path)?.isDirectory()) makeFolder(to, path);
    for (const file of listFilesAt(`${from}/${path}`)) {
      const target = to + file.slice(from.length);
      makeFolder(dirname(target));
      if (isLarge(file)) placeLink(target, file);
      else await mirror(file, target, { moves: [{ from, to }], holdsPaths: () => false, signal });
    }
  }
}
