// Lists the packages in node_modules or vendor, with the times of their code.
import type { Stats } from "node:fs";
import { posix } from "node:path";
import { entriesOf } from "../disk/files.ts";
import { giveWay, showsBirth, statOf, writtenAt } from "./disk.ts";
import type { TimedFile } from "./late-writes.ts";

export interface Package {
  name: string;
  /** Relative to node_modules or vendor. */
  path: string;
  /** Its code files. If none has changed since the given moment, only the latest one is listed. */
  files: TimedFile[];
}

const CODE = /^[^.].*\.(?:[cm]?[jt]sx?|json|php|go|rb|rs|py)$/;
/** Folders that programs write to as they run. */
const OUTPUT = /^(?:\..*|_*(?:cache|tmp|temp|logs?|generated)_*|__pycache__)$/;
/** The folders in which pnpm, Bun, Yarn and Deno keep the packages that they link to. */
const LINKED_STORE = /^\.(?:pnpm|bun|store|deno)$/;
const BACKDATED_MS = 1000;

const isScope = (name: string): boolean => name.startsWith("@");

function timedFiles(
  home: string,
  files: readonly [string, Stats][],
  sinceMs: number,
  hasBirthTimes: boolean,
): TimedFile[] {
  const born = (stats: Stats | undefined): number =>
    !stats ? 0 : hasBirthTimes ? stats.birthtimeMs : writtenAt(stats);
  const packageCreated = born(statOf(home));
  const folders = new Map<string, number>();
  return files.map(([path, stats]) => {
    const created = Math.max(born(stats), packageCreated);
    const written = Math.max(writtenAt(stats), created);
    const isPlain = stats.nlink === 1 && (stats.mode & 0o111) === 0;
    const isBackdated = hasBirthTimes && isPlain && stats.ctimeMs > Math.max(sinceMs, written + BACKDATED_MS);
    const folder = posix.dirname(path);
    // Without birth times, a folder's time moves whenever a file in it is replaced.
    if (!folders.has(folder) && hasBirthTimes && written > sinceMs)
      folders.set(folder, born(statOf(`${home}/${folder}`)));
    return { path, created, written, folderCreated: folders.get(folder) ?? 0, isBackdated };
  });
}

/**
 * Links are left alone: they lead to the project's own packages, or to those in a linked store.
 * In vendor, Composer and Go put each package two or more folders deep.
 */
export async function packagesIn(root: string, type: "node_modules" | "vendor", sinceMs: number): Promise<Package[]> {
  const packages: Package[] = [];
  const seesBirth = (path: string): boolean => [statOf(path) ?? []].flat().some(showsBirth);
  let hasBirthTimes = seesBirth(`${root}/.`);

  async function addAll(folder: string, isGroup: (name: string) => boolean, group = ""): Promise<void> {
    for (const { name } of entriesOf(`${root}/${folder}`).filter((entry) => entry.isDirectory())) {
      const path = folder + name;
      if (LINKED_STORE.test(path))
        for (const entry of entriesOf(`${root}/${path}`)) await addAll(`${path}/${entry.name}/node_modules/`, isGroup);
      else if (!group && isGroup(name)) await addAll(`${path}/`, isGroup, `${name}/`);
      else if (!name.startsWith(".")) await add(group + name, path);
    }
  }

  async function add(name: string, path: string): Promise<void> {
    const home = `${root}/${path}`;
    const files: [string, Stats][] = [];
    const folders = [""];
    for (const folder of folders) {
      await giveWay();
      for (const entry of entriesOf(`${home}/${folder}`)) {
        const inner = folder + entry.name;
        if (entry.isFile()) {
          const isCode = CODE.test(entry.name) || (folder === "bin/" && !entry.name.includes("."));
          const stats = isCode ? statOf(`${home}/${inner}`) : undefined;
          if (stats && files.push([inner, stats]) % 500 === 0) await giveWay();
        } else if (entry.name === "node_modules" && entry.isDirectory()) await addAll(`${path}/${inner}/`, isScope);
        else if (entry.isDirectory() && !OUTPUT.test(entry.name)) folders.push(`${inner}/`);
      }
    }
    if (files.length === 0) return;
    hasBirthTimes ||= files.some(([, stats]) => showsBirth(stats)) || seesBirth(home);
    const latest = files.reduce((one, other) => (other[1].ctimeMs > one[1].ctimeMs ? other : one));
    packages.push({
      name,
      path,
      files: timedFiles(home, latest[1].ctimeMs > sinceMs ? files : [latest], sinceMs, hasBirthTimes),
    });
  }

  await addAll("", type === "vendor" ? (name) => !name.startsWith(".") : isScope);
  return packages;
}
