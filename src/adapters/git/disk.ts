// File operations on paths whose names need not be UTF-8.
import * as fs from "node:fs";
import { dirname } from "node:path";
import { FILE_SIZE_LIMIT } from "../../lib/file-size.ts";
import { ifExists, tolerate } from "../disk/files.ts";
import { decodeNames, toDiskPath } from "./names.ts";

/** Undefined for a file that is gone or that we may not read. An agent or a check could not use it either. */
const ifReachable = <T>(look: () => T): T | undefined =>
  tolerate(["ENOENT", "ENOTDIR", "EACCES", "EPERM", "ELOOP"], look);

/** Does not follow a symbolic link. */
export const readStats = (...parts: string[]): fs.Stats | undefined =>
  ifReachable(() => fs.lstatSync(toDiskPath(...parts), { throwIfNoEntry: false }));

export const isLarge = (...parts: string[]): boolean => (readStats(...parts)?.size ?? 0) > FILE_SIZE_LIMIT;

export const isReadable = (...parts: string[]): boolean =>
  ifReachable(() => fs.accessSync(toDiskPath(...parts), fs.constants.R_OK) ?? true) ?? false;

export const listNames = (...parts: string[]): string[] =>
  ifReachable(() => fs.readdirSync(toDiskPath(...parts), "buffer"))?.map(decodeNames) ?? [];

/** A file's bytes, or where a symbolic link points. Undefined for anything else. */
export function readContent(path: string): Buffer | undefined {
  const stats = readStats(path);
  if (stats?.isSymbolicLink()) return fs.readlinkSync(toDiskPath(path), "buffer");
  return stats?.isFile() ? ifReachable(() => fs.readFileSync(toDiskPath(path))) : undefined;
}

/**
 * The git folder that the folder's `.git` file names, as in a worktree or a submodule. Undefined if it has no such
 * file.
 */
export function readGitLink(folder: string): string | undefined {
  const text = readContent(`${folder}/.git`)?.toString("utf8") ?? "";
  return /^gitdir: (.*)/.exec(text)?.[1];
}

export function hasContent(path: string, content: Buffer | undefined): boolean {
  const stats = readStats(path);
  if (!content || (stats?.isFile() && stats.size !== content.length)) return false;
  return readContent(path)?.equals(content) === true;
}

/** The path with its links resolved. Undefined if it leads nowhere. */
export const findRealFile = (...parts: string[]): string | undefined =>
  ifExists(() => decodeNames(fs.realpathSync.native(toDiskPath(...parts), "buffer")));

/** A text that changes whenever the file is written or replaced. */
export const makeStamp = (stats: fs.Stats | undefined): string =>
  stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs}` : "none";

export const makeFolder = (...parts: string[]): void => void fs.mkdirSync(toDiskPath(...parts), { recursive: true });

export const remove = (...parts: string[]): void => fs.rmSync(toDiskPath(...parts), { recursive: true, force: true });

/** Puts a file or a symbolic link in the place of `to`, with its mode, time and owner. False if it cannot be read. */
export function copyEntry(from: string, to: string): boolean {
  const stats = readStats(from);
  if (!stats?.isFile() && !stats?.isSymbolicLink()) return false;
  makeFolder(dirname(to));
  remove(to);
  const copied = ifReachable(() => {
    if (stats.isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(toDiskPath(from), "buffer"), toDiskPath(to));
    else {
      fs.copyFileSync(toDiskPath(from), toDiskPath(to), fs.constants.COPYFILE_FICLONE);
      fs.utimesSync(toDiskPath(to), stats.atimeMs / 1000, stats.mtimeMs / 1000);
    }
    if (process.getuid?.() === 0) fs.lchownSync(toDiskPath(to), stats.uid, stats.gid);
    return true;
  });
  return copied ?? false;
}

/** Frees the path of a file that is too large to copy into the run record, and gives the file's new path. */
export function renameAside(path: string, number = 1): string {
  const aside = `${path}.set-aside-${number}`;
  if (readStats(aside)) return renameAside(path, number + 1);
  fs.renameSync(toDiskPath(path), toDiskPath(aside));
  return aside;
}

/** The files and symbolic links at or below `path`. */
export function listFilesAt(path: string): string[] {
  const stats = readStats(path);
  if (stats?.isDirectory()) return listNames(path).flatMap((name) => listFilesAt(`${path}/${name}`));
  return stats?.isFile() || stats?.isSymbolicLink() ? [path] : [];
}

/** A named pipe or a socket, which has no content that git or we could keep. */
export const isSpecial = (stats: Pick<fs.Stats, "isFIFO" | "isSocket"> | undefined): boolean =>
  Boolean(stats?.isFIFO() || stats?.isSocket());
