// The gate for all that is destroyed. What exists nowhere else is saved here first, and listed for the report.
// Each thing is listed before it is saved, and removed from its old place last, so a crash loses nothing.
import { renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { KEPT_VERSION, type Kept, keptSchema } from "../../formats/kept.ts";
import { getErrorCode, SetupError } from "../../lib/errors.ts";
import { listFolder, makePrivateFolder, PRIVATE_FILE, replaceFile } from "../disk/files.ts";
import { giveWay } from "../disk/give-way.ts";
import { copyEntry, listFilesAt, makeFolder, readStats, remove } from "../git/disk.ts";
import { toDiskPath } from "../git/names.ts";
import { openGit } from "../git/run.ts";
import { appendJsonLines, readJsonLines } from "../records/json-lines.ts";

export type Keeper = ReturnType<typeof openKeeper>;

/** Within one file system a move costs nothing, whatever the size. */
function move(from: string, to: string, draft: string): void {
  makeFolder(dirname(to));
  try {
    renameSync(toDiskPath(from), toDiskPath(to));
  } catch (error) {
    if (getErrorCode(error) !== "EXDEV") throw error;
    remove(draft);
    for (const file of listFilesAt(from))
      if (!copyEntry(file, draft + file.slice(from.length)))
        throw new SetupError(`${file} cannot be read, so it stays`);
    renameSync(draft, toDiskPath(to));
    remove(from);
  }
}

/** `record` is the run's folder. */
export function openKeeper(record: string) {
  const saved = join(record, "saved");
  const listFile = join(saved, "list.jsonl");

  function enter(entry: Omit<Kept, "version">): void {
    makePrivateFolder(saved);
    appendJsonLines(listFile, [{ version: KEPT_VERSION, ...entry }], PRIVATE_FILE);
  }

  /** The saved things that still exist. A crash may have cut the saving short, and the user may have deleted some. */
  function list(): Kept[] {
    const latest = new Map(readJsonLines(listFile, keptSchema).map((entry, line) => [entry.place || line, entry]));
    return [...latest.values()].flatMap((entry) => {
      if (entry.kind === "patch") return readStats(entry.place) ? entry : [];
      if (entry.kind !== "files") return entry;
      const paths = entry.paths.filter((path) => readStats(entry.place, path));
      return paths.length > 0 ? { ...entry, paths } : [];
    });
  }

  /** A free numbered path in the folder. Counting the entries would not do, as the user may have deleted some. */
  function chooseNextPlace(folder: string, suffix = ""): string {
    const last = Math.max(0, ...listFolder(folder).map((name) => Number.parseInt(name, 10) || 0));
    return join(folder, String(last + 1).padStart(4, "0") + suffix);
  }

  return {
    list,

    /** Moves files and folders into the record. `sources` gives the present place of each path. */
    async keepFiles(what: string, sources: ReadonlyMap<string, string>, into: string): Promise<void> {
      if (sources.size === 0) return;
      const place = chooseNextPlace(saved);
      makePrivateFolder(place);
      enter({ kind: "files", what, paths: [...sources.keys()], place, into });
      for (const [path, source] of sources) {
        await giveWay();
        move(source, join(place, path), `${place}.part`);
      }
    },

    /** Gives the patch's file. */
    keepPatch(what: string, patch: { name: string; paths: string[]; content: Uint8Array }, into: string): string {
      const folder = join(record, "patches");
      const place = chooseNextPlace(folder, `-${patch.name.replace(/[^\w.-]/g, "_").slice(0, 60)}.patch`);
      makePrivateFolder(folder);
      enter({ kind: "patch", what, paths: patch.paths, place, into });
      replaceFile(place, patch.content, true, PRIVATE_FILE);
      return place;
    },

    /** Gives the commit a ref in the repository at `into`. No push or branch list shows such a ref. */
    async keepCommit(what: string, commit: string, into: string): Promise<void> {
      const place = `refs/ralph/kept/${commit.slice(0, 12)}`;
      enter({ kind: "commit", what, paths: [], place, into });
      await openGit(into).text(["update-ref", place, commit]);
    },

    nameLost(what: string, paths: string[], into: string): void {
      if (paths.length > 0) enter({ kind: "lost", what, paths, place: "", into });
    },
  };
}
