// Gives a worktree, a slot or a scratch copy the files that no commit or snapshot holds, so that the project runs
// there.
import { basename, dirname, join, sep } from "node:path";
import { FILE_SIZE_LIMIT } from "../../lib/file-size.ts";
import { giveWay } from "../disk/give-way.ts";
import { isWithin } from "../disk/paths.ts";
import { findRealFile, makeFolder, readStats } from "../git/disk.ts";
import type { FolderKind } from "../git/inventory.ts";
import { withFolders } from "../git/names.ts";
import { leadsToHidden } from "../sandbox/confinement.ts";
import { cloneFolder } from "./clone.ts";
import { adaptClone, type MirrorOptions, measure, mirror, placeLink } from "./mirror.ts";
import { type FolderPair, isInstallersPathFile } from "./repoint.ts";

/** How much a copy gets of the user's files, apart from dependencies, and how much of Cargo's output. */
const ROOM = 1 << 30;
const ROOM_FOR_CARGO = 4 * ROOM;
/** Files that would answer for a check, or lead a tool back to the original. */
const NEVER_GIVEN = /^(\.git|\.\w+cache|CMakeCache\.txt)$/;

export interface Provision {
  /** The tops of the original and of the copy. Other paths are from there. */
  from: string;
  to: string;
  /** All the folders that have a copy, the top first. Paths into them lead into the copies. */
  moves: readonly FolderPair[];
  /** Each file to give, with the place of its content. Undefined stands for an empty folder. */
  files: ReadonlyMap<string, string | undefined>;
  folders: ReadonlyMap<string, FolderKind>;
  /** What the copy has from git. */
  held: ReadonlySet<string>;
  /** Paths in the dependencies to leave out. */
  omitted?: readonly string[];
  /** When git began to write the files of a copy that is new. */
  madeAt?: number | undefined;
  /**
   * Whether a link to the original may stand in for what is large or lies outside the project. That adds no risk where
   * only checks run, as they also run beside the original. An agent gets no link through which it could write.
   */
  mayLink: boolean;
  signal: AbortSignal | undefined;
}

export const isCargoOutput = (folder: string): boolean => readStats(folder, ".rustc_info.json") !== undefined;

/** Where a link leads, or the path itself. Undefined if that is nowhere, or is hidden from a sandboxed agent. */
export function resolveVisible(path: string): string | undefined {
  const real = findRealFile(path);
  return real && !leadsToHidden(path, real) ? real : undefined;
}

/** Whether the sandbox hides the file from the copy's agent. A folder that a link leads to may hold such files. */
const isHidden = ({ to, moves }: Provision, file: string): boolean =>
  !file.startsWith(`${moves[0]?.from}${sep}`) && leadsToHidden(to, file);

function makePlace({ to }: Provision, path: string): string {
  makeFolder(to, dirname(path));
  return join(to, path);
}

/** Dependencies are copied at any size, and never linked: a link would lead a workspace's packages to the original. */
async function copyDependencies(provision: Provision, path: string): Promise<void> {
  const { from, moves, omitted = [], signal } = provision;
  const real = resolveVisible(join(from, path));
  if (!real) return;
  const target = makePlace(provision, path);
  const omittedHere = new Set(omitted.map((each) => join(real, each.slice(path.length))));
  // A folder outside the project may hold hidden files, which must not be in the copy even for a moment.
  const isWhole = omitted.length === 0 && isWithin(moves[0]?.from ?? from, real);
  const isCloned = isWhole && (await cloneFolder(real, target, signal));
  const options: MirrorOptions = {
    moves: [{ from: real, to: target }, ...moves],
    holdsPaths: isInstallersPathFile,
    omits: (each) => omittedHere.has(each) || isHidden(provision, each),
    signal,
  };
  if (isCloned) await adaptClone(real, target, options);
  else await mirror(real, target, options);
}

/** Caches that tools keep among the dependencies. */
const TOOLS_CACHE = /^(\.cache|\.vite[\w-]*|__pycache__)$/;

/** Whether the path is, or would be, in the folder itself. An agent or the user may have linked it to any other. */
function liesIn(top: string, path: string): boolean {
  return !withFolders(path).some((each) => readStats(top, each)?.isSymbolicLink());
}

/**
 * Carries the installed dependencies from one working copy to another that has some already. With `since`, only what
 * has been installed or removed since then.
 */
export async function carryDependencies(
  provision: Pick<Provision, "from" | "to" | "moves" | "folders" | "omitted" | "signal">,
  since: number | undefined,
): Promise<void> {
  const { from, to, moves, folders, omitted = [], signal } = provision;
  const omittedHere = new Set(omitted.map((path) => join(from, path)));
  const options: MirrorOptions = {
    moves,
    holdsPaths: isInstallersPathFile,
    omits: (path) => omittedHere.has(path) || TOOLS_CACHE.test(basename(path)),
    since,
    signal,
  };
  for (const [path, kind] of folders) {
    if (kind !== "dependencies" || !liesIn(from, path) || !liesIn(to, path)) continue;
    makeFolder(to, dirname(path));
    await mirror(join(from, path), join(to, path), options);
  }
}

/**
 * Saves Cargo from building the dependencies again. Cargo takes an artifact for fresh if it is newer than its sources,
 * so a copy gets only artifacts that are older than all of its files, and gets them once.
 */
async function seedCargoOutput(provision: Provision, path: string): Promise<void> {
  const { from, madeAt, signal } = provision;
  const real = resolveVisible(join(from, path));
  if (!real || madeAt === undefined) return;
  const options: MirrorOptions = {
    moves: [],
    holdsPaths: () => false,
    omits: (each, stats) =>
      isHidden(provision, each) || (stats.isDirectory() ? basename(each) === "incremental" : stats.mtimeMs >= madeAt),
    signal,
  };
  const size = await measure(real, ROOM_FOR_CARGO, options);
  if (size <= ROOM_FOR_CARGO) await mirror(real, makePlace(provision, path), options);
}

/** Copies the smallest files first. Gives the paths for which there was no room. */
async function copyUsersFiles(provision: Provision, files: ReadonlyMap<string, string>): Promise<string[]> {
  const { moves, mayLink, signal } = provision;
  const options: MirrorOptions = {
    moves,
    // A path as short as /app could as well be part of a URL.
    holdsPaths: (file) => moves.every(({ from }) => from.split(sep).length > 2) || isInstallersPathFile(file),
    omits: (path) => NEVER_GIVEN.test(basename(path)) || (!mayLink && isHidden(provision, path)),
    signal,
  };
  const measured: { path: string; source: string; size: number }[] = [];
  for (const [path, file] of files) {
    const real = readStats(file)?.isSymbolicLink() && findRealFile(file);
    const leadsOut = real && !moves.some(({ from }) => isWithin(from, real));
    const source = leadsOut && !mayLink ? resolveVisible(file) : file;
    if (source) measured.push({ path, source, size: await measure(source, ROOM, options) });
  }
  const tooLarge: string[] = [];
  let room = ROOM;
  for (const { path, source, size } of measured.sort((a, b) => a.size - b.size)) {
    await giveWay(signal);
    if (size <= room && !(mayLink && size > FILE_SIZE_LIMIT)) {
      room -= size;
      await mirror(source, makePlace(provision, path), options);
    } else if (mayLink) placeLink(makePlace(provision, path), source);
    else tooLarge.push(path);
  }
  return tooLarge;
}

/** Gives all the files and folders but the caches. Says which were too large to give. */
export async function provide(provision: Provision): Promise<string[]> {
  const { from, to, held, mayLink } = provision;
  const isFree = (path: string): boolean => !withFolders(path).some((each) => held.has(each));
  const files = new Map<string, string>();
  for (const [path, source] of provision.files) {
    if (!isFree(path)) continue;
    if (source) files.set(path, source);
    else makeFolder(to, path);
  }
  for (const [path, kind] of provision.folders) {
    if (!isFree(path)) continue;
    if (kind === "dependencies") await copyDependencies(provision, path);
    else if (isCargoOutput(join(from, path))) await seedCargoOutput(provision, path);
    else if (kind === "large" && mayLink) placeLink(makePlace(provision, path), join(from, path));
    else if (kind === "large") files.set(path, join(from, path));
  }
  return copyUsersFiles(provision, files);
}
