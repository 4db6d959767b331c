import { chmodSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { readStats } from "./disk.ts";
import { listHoldingFolders, toDiskPath } from "./names.ts";
import { readStored, writeStored } from "./stored.ts";

/** The paths of each mode, which is written in octal. */
const RECORD = { modes: z.record(z.string(), z.array(z.string())) };
const PERMISSIONS = 0o7777;

function withExecutable(mode: number, executable: boolean | undefined): number {
  if (executable === undefined || executable === Boolean(mode & 0o100)) return mode;
  return executable ? mode | ((mode & 0o444) >> 2) : mode & ~0o111;
}

/** The permissions of the user's files and folders. Git keeps only whether a file is executable. */
export function openModes(top: string, folder: string) {
  const recordFile = join(folder, "modes.json");
  let loaded: Map<string, number> | undefined;

  /** Read on first use, as the record has an entry for every file of the project. */
  function readNoted(): Map<string, number> {
    if (loaded) return loaded;
    const groups = Object.entries(readStored(RECORD, recordFile)?.modes ?? {});
    loaded = new Map(groups.flatMap(([mode, paths]) => paths.map((path) => [path, Number.parseInt(mode, 8)])));
    return loaded;
  }

  function save(): void {
    const modes = Object.fromEntries(
      [...new Set(readNoted().values())].map((mode) => [mode.toString(8), [] as string[]]),
    );
    for (const [path, mode] of readNoted()) modes[mode.toString(8)]?.push(path);
    writeStored(recordFile, { modes });
  }

  /** Gives the path its noted mode, made executable or not if `executable` is given. */
  function apply(path: string, executable?: boolean): void {
    const mode = readNoted().get(path);
    const stats = readStats(top, path);
    if (mode === undefined || !stats || stats.isSymbolicLink() || stats.isDirectory() !== path.endsWith("/")) return;
    const wanted = withExecutable(mode, executable);
    if ((stats.mode & PERMISSIONS) !== wanted) chmodSync(toDiskPath(top, path), wanted);
  }

  return {
    apply,

    applyAll(): void {
      for (const path of readNoted().keys()) apply(path, Boolean((readStats(top, path)?.mode ?? 0) & 0o100));
    },

    /**
     * Notes the modes of the files and their folders. A mode that is noted already is replaced only if it was set at or
     * after `since`, or has become stricter.
     */
    note(files: ReadonlySet<string>, since: number): void {
      const paths = [...files, ...[...listHoldingFolders(files)].map((path) => `${path}/`)];
      let changed = false;
      for (const path of paths) {
        const old = readNoted().get(path);
        const stats = readStats(top, path);
        const mode = (stats?.mode ?? 0) & PERMISSIONS;
        if (!stats || stats.isSymbolicLink() || mode === old) continue;
        if (old !== undefined && stats.ctimeMs < since && (mode & ~old) !== 0) continue;
        readNoted().set(path, mode);
        changed = true;
      }
      if (changed) save();
    },
  };
}
