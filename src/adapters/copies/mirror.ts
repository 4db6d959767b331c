// Copies files and folders into another working copy, one file at a time, and skips what is already there.
import * as fs from "node:fs";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { pipeline } from "node:stream/promises";
import { tolerate } from "../disk/files.ts";
import { giveWay } from "../disk/give-way.ts";
import { listNames, makeFolder, readStats, remove } from "../git/disk.ts";
import { toDiskPath } from "../git/names.ts";
import { cloneOnMac } from "./clone.ts";
import { type FolderPair, movePath, repointFile } from "./repoint.ts";

/** A larger file is copied in pieces, so that the signal can stop the copying. */
const IN_ONE_PIECE = 32 << 20;
/** What an entry costs on a disk, however small it is. */
const BLOCK_SIZE = 4096;
const UNREADABLE = ["ENOENT", "EACCES", "EPERM"];

export interface MirrorOptions {
  /** Paths and links into these folders lead into their copies afterwards. The first move that holds a path applies. */
  moves: readonly FolderPair[];
  /** Whether a file may hold such paths. */
  holdsPaths(file: string): boolean;
  /** Whether to leave out a file or folder of the original. */
  omits?(path: string, stats: fs.Stats): boolean;
  /**
   * A time at which the original and the copy were alike. Only what the original has changed or lost since then is
   * carried over, and what the copy has gained stays.
   */
  since?: number | undefined;
  signal: AbortSignal | undefined;
}

/** The time of the last change to the inode shows an original that was replaced by one of the same size and date. */
const isUpToDate = (source: fs.Stats, target: fs.Stats): boolean =>
  source.mode === target.mode &&
  source.size === target.size &&
  Math.abs(source.mtimeMs - target.mtimeMs) < 1 &&
  source.ctimeMs <= target.ctimeMs;

/** Whether the copy has gained the entry since that time, or the original has not changed it. */
function staysAsItIs(source: fs.Stats | undefined, target: fs.Stats, since: number): boolean {
  if (!source) return target.ctimeMs > since;
  return source.ctimeMs <= since && !(source.isDirectory() && target.isDirectory());
}

async function copyLargeFile(from: string, to: string, mode: number, signal: AbortSignal | undefined): Promise<void> {
  if (await cloneOnMac(from, to, signal)) return;
  try {
    fs.copyFileSync(toDiskPath(from), toDiskPath(to), fs.constants.COPYFILE_FICLONE_FORCE);
  } catch {
    const reading = fs.createReadStream(toDiskPath(from), { highWaterMark: 1 << 20 });
    await pipeline(reading, fs.createWriteStream(toDiskPath(to), { mode }), signal ? { signal } : {}).catch((error) => {
      signal?.throwIfAborted();
      if (!UNREADABLE.includes(error.code)) throw error;
    });
  }
}

async function copyFile(from: string, to: string, source: fs.Stats, options: MirrorOptions): Promise<void> {
  const isLarge = source.size > IN_ONE_PIECE;
  if (isLarge) await copyLargeFile(from, to, source.mode, options.signal);
  tolerate(UNREADABLE, () => {
    if (!isLarge) fs.copyFileSync(toDiskPath(from), toDiskPath(to), fs.constants.COPYFILE_FICLONE);
    if (options.holdsPaths(to)) repointFile(to, source.size, options.moves);
    fs.utimesSync(toDiskPath(to), source.atimeMs / 1000, source.mtimeMs / 1000);
  });
}

/** Makes `path` a link with this text, unless it is one already. */
export function placeLink(path: string, text: string): void {
  if (readStats(path)?.isSymbolicLink() && fs.readlinkSync(toDiskPath(path)) === text) return;
  remove(path);
  fs.symlinkSync(text, toDiskPath(path), readStats(resolve(dirname(path), text))?.isDirectory() ? "junction" : "file");
}

function copyLink(from: string, to: string, moves: readonly FolderPair[]): void {
  const text = fs.readlinkSync(toDiskPath(from));
  const original = resolve(dirname(from), text);
  const moved = movePath(original, moves);
  // On Windows a link to a folder needs no privilege only if it is absolute.
  const isRelative = moved !== original && !isAbsolute(text) && process.platform !== "win32";
  placeLink(to, isRelative ? relative(dirname(to), moved) || "." : moved);
}

/** Makes `to` a copy of `from`, with the same times. The folder that holds `to` must exist. */
export async function mirror(from: string, to: string, options: MirrorOptions): Promise<void> {
  await giveWay(options.signal);
  const source = readStats(from);
  const target = readStats(to);
  const { since } = options;
  const isOmitted = source && options.omits?.(from, source);
  if (since !== undefined && target && (isOmitted || staysAsItIs(source, target, since))) return;
  if (!source || isOmitted) return remove(to);
  if (source.isSymbolicLink()) return copyLink(from, to, options.moves);
  if (source.isDirectory()) {
    if (target && !target.isDirectory()) remove(to);
    makeFolder(to);
    for (const name of new Set([...listNames(from), ...(target ? listNames(to) : [])]))
      await mirror(join(from, name), join(to, name), options);
    return;
  }
  if (target && isUpToDate(source, target)) return;
  if (target) remove(to);
  if (source.isFile()) await copyFile(from, to, source, options);
}

/** Makes a new clone of the folder `from` what `mirror` would have made, if nothing is to be omitted. */
export async function adaptClone(from: string, to: string, options: MirrorOptions): Promise<void> {
  await giveWay(options.signal);
  const { mode } = fs.lstatSync(toDiskPath(to));
  // A read-only folder could not be brought up to date later.
  if ((mode & 0o700) !== 0o700) fs.chmodSync(toDiskPath(to), mode | 0o700);
  const entries = fs.readdirSync(to, { withFileTypes: true });
  // Bun, on which OpenCode runs the plugin, cannot give such entries with their names as bytes.
  if (entries.some(({ name }) => name.includes("\ufffd"))) return mirror(from, to, options);
  for (const entry of entries) {
    const { name } = entry;
    const target = `${to}${sep}${name}`;
    if (entry.isDirectory()) await adaptClone(join(from, name), target, options);
    else if (!entry.isFile() || options.holdsPaths(target)) {
      remove(target);
      await mirror(join(from, name), target, options);
    }
  }
}

/** The bytes that a copy of the file or folder would take. Counting stops once they are over the limit. */
export async function measure(path: string, limit: number, options: MirrorOptions): Promise<number> {
  await giveWay(options.signal);
  const stats = readStats(path);
  if (!stats || options.omits?.(path, stats)) return 0;
  let size = Math.max(stats.size, BLOCK_SIZE);
  for (const name of stats.isDirectory() ? listNames(path) : [])
    if (size <= limit) size += await measure(join(path, name), limit - size, options);
  return size;
}
