// Removes old runs, apart from what they saved.
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Run } from "../../core/run.ts";
import { isActive } from "../../core/task.ts";
import { totalSchema } from "../../formats/total.ts";
import { parseJson } from "../../lib/json.ts";
import { listFolder, readText } from "../disk/files.ts";
import { readStats } from "../git/disk.ts";
import { getRunFolder, getTotalFile, hasWorktree, isLive, listSavedRuns, type RunKey, readRun } from "../store/runs.ts";
import { openKeeper } from "./keeper.ts";

const KEPT_RUNS = 20;
const KEPT_MS = 14 * 24 * 3_600_000;
/** The folders of a record that may hold the only copy of something. */
const NEVER_PRUNED = ["saved", "patches", "edited", "kept"];

/** A paused run's checkpoints are the only place of its parallel workers' edits. */
const hasWorkInCheckpoints = (run: Run | undefined): boolean =>
  run?.final === false &&
  run.tasks.some((task) => isActive(task) && task.slot !== undefined && task.files.tree !== task.files.base);

/** The report of an earlier release names copies of ignored files that lie among its checkpoints. */
async function keepNamedCopies(key: RunKey): Promise<void> {
  const { paths = [], copies = "" } = parseJson(totalSchema, readText(getTotalFile(key)))?.ignored ?? {};
  const sources = new Map(paths.filter((path) => readStats(copies, path)).map((path) => [path, join(copies, path)]));
  await openKeeper(getRunFolder(key)).keepFiles("Your ignored files as they were", sources, key.directory);
}

/** Gives a note for the report if something stays. The record goes first, so that a crash leaves no damaged run. */
async function pruneRun(key: RunKey): Promise<string | undefined> {
  const folder = getRunFolder(key);
  await keepNamedCopies(key);
  const staying = NEVER_PRUNED.filter((name) => listFolder(join(folder, name)).length > 0);
  for (const name of ["journal.jsonl", "run.json", ...listFolder(folder)])
    if (!staying.includes(name) && name !== "report.txt") rmSync(join(folder, name), { recursive: true, force: true });
  if (staying.length > 0) return `The old run ${key.id} was pruned. What it saved stays in ${folder}`;
  rmSync(folder, { recursive: true, force: true });
  return undefined;
}

/** Prunes the runs that are neither among the project's newest 20 nor from the last 14 days. Gives notes on them. */
export async function pruneRuns(directory: string, now: number): Promise<string[]> {
  const notes: string[] = [];
  for (const key of listSavedRuns(directory).slice(KEPT_RUNS)) {
    if (now - key.savedAt <= KEPT_MS || isLive(key) || hasWorktree(key) || hasWorkInCheckpoints(readRun(key))) continue;
    const note = await pruneRun(key);
    if (note && key.savedAt > 0) notes.push(note);
  }
  return notes;
}
