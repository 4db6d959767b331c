import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";

/** Resolves a path from the project's folder. No shell has seen a slash command, so `~` is expanded here. */
export function resolveProjectPath(directory: string, path: string): string {
  const expanded = path.replace(/^~(?=[\\/]|$)/, () => homedir());
  return resolve(directory, expanded);
}

/** The path relative to the folder, with forward slashes. */
export const toPathFrom = (folder: string, path: string): string => relative(folder, path).split(sep).join("/");

/** Whether the path is the folder or lies in it. Links are not followed. */
export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}

/** The path with its links resolved, as far as it exists. */
export function toRealPath(path: string): string {
  if (existsSync(path)) return realpathSync(path);
  return dirname(path) === path ? path : join(toRealPath(dirname(path)), basename(path));
}

/** The path with its links resolved. Undefined if it leads nowhere, or through a folder that is closed to us. */
export const findRealPath = (path: string): string | undefined =>
  existsSync(path) ? realpathSync.native(path) : undefined;

/** The nearest folder further up in the same repository that holds such a file. */
export function findFolderAbove(folder: string, name: string, found?: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return found;
  const parent = dirname(folder);
  if (parent === folder) return undefined;
  return findFolderAbove(parent, name, found ?? (existsSync(join(parent, name)) ? parent : undefined));
}
