import { existsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import * as z from "zod";
import type { Run } from "../../core/run.ts";
import { parseRecord, RECORD_VERSION } from "../../formats/run-record.ts";
import { InputError } from "../../lib/errors.ts";
import { parseJson } from "../../lib/json.ts";
import { digest } from "../../lib/text.ts";
import { ifExists, ifReadable, listFolder, readText } from "../disk/files.ts";
import { getFormerStateFolder, getStateFolder } from "../disk/folders.ts";
import { isLocked } from "./lock.ts";

/** How far back a session's own run is looked for. */
export const RECENT_RUNS = 20;

/** Enough to find a run's folder. */
export type RunKey = Pick<Run, "directory" | "id">;

/** A folder in a run's own worktree tells by its path whose it is. */
const IN_WORKTREE = /[\\/]projects[\\/]([0-9a-f]+)[\\/]worktrees[\\/]\d{8}-\d{6}-[0-9a-f]{4}[\\/]/;
export const isInOwnWorktree = (directory: string): boolean => IN_WORKTREE.test(directory);

/** A project that has runs in the former state folder goes on using it, so that those runs are still found. */
export function getProjectFolder(directory: string): string {
  const name = IN_WORKTREE.exec(directory)?.[1] ?? digest(directory);
  const locateUnder = (state: string): string => join(state, "projects", name);
  const usual = locateUnder(getStateFolder());
  const former = locateUnder(getFormerStateFolder());
  return usual !== former && existsSync(former) ? former : usual;
}

export const getRunFolder = ({ directory, id }: RunKey): string => join(getProjectFolder(directory), "runs", id);
/** A run's worktree lies outside its record, since the record is pruned and a sandbox hides it. */
export const getWorktreeFolder = ({ directory, id }: RunKey): string =>
  join(getProjectFolder(directory), "worktrees", id);
export const hasWorktree = (key: RunKey): boolean => existsSync(getWorktreeFolder(key));
export const getLogFile = (key: RunKey): string => join(getRunFolder(key), "output.log");
export const getRecordFile = (key: RunKey): string => join(getRunFolder(key), "run.json");
export const getJournalFile = (key: RunKey): string => join(getRunFolder(key), "journal.jsonl");
export const getReportFile = (key: RunKey): string => join(getRunFolder(key), "report.txt");
export const getTotalFile = (key: RunKey): string => join(getRunFolder(key), "total.json");
export const getEventLogFile = (key: RunKey): string => join(getRunFolder(key), "events.jsonl");
export const getLockFolder = (key: RunKey): string => join(getRunFolder(key), "lock");
/** Held, besides the run's lock, by whoever cleans up after a process that died. */
export const getRecoveryLockFolder = (key: RunKey): string => join(getLockFolder(key), "settling");

/** Some process is driving the run. */
export const isLive = (key: RunKey): boolean => isLocked(getLockFolder(key));

/** The run has stopped and all that follows is done. Its report is written last, and removed when it goes on. */
export const isClosed = (run: Run): boolean => run.status !== "running" && existsSync(getReportFile(run));

/** The project's live runs, those that are only starting included. */
export function listLiveKeys(directory: string): RunKey[] {
  return listSavedRuns(directory).filter(isLive);
}

/** The project's runs' folders, the one that last changed first. A folder without a record has the time 0. */
export function listSavedRuns(directory: string): (RunKey & { savedAt: number })[] {
  const readFileTime = (file: string): number | undefined => ifExists(() => statSync(file))?.mtimeMs;
  return listFolder(join(getProjectFolder(directory), "runs"))
    .map((id) => ({ directory, id }))
    .map((key) => ({ ...key, savedAt: readFileTime(getJournalFile(key)) ?? readFileTime(getRecordFile(key)) ?? 0 }))
    .sort((a, b) => b.savedAt - a.savedAt);
}

/** The project's runs, the one that last changed first. */
export function listRunKeys(directory: string): RunKey[] {
  return listSavedRuns(directory).filter(({ savedAt }) => savedAt > 0);
}

/** The runs of every project, the one that last changed first. A project whose records are all damaged is left out. */
export function listAllRunKeys(): RunKey[] {
  const projects = join(getStateFolder(), "projects");
  function readProjectDirectory(runs: string): string[] {
    for (const id of listFolder(runs)) {
      const record = peek(z.object({ directory: z.string() }), join(runs, id, "run.json"));
      if (record) return [record.directory];
    }
    return [];
  }
  return listFolder(projects)
    .flatMap((name) => readProjectDirectory(join(projects, name, "runs")))
    .flatMap(listSavedRuns)
    .filter(({ savedAt }) => savedAt > 0)
    .sort((a, b) => b.savedAt - a.savedAt);
}

const peek = <T>(schema: z.ZodType<T>, file: string): T | undefined =>
  ifReadable(() => parseJson(schema, readText(file)));

/** Undefined for a run that is damaged or from a newer version, so that it does not stop a search through the runs. */
export function readRun(key: RunKey): Run | undefined {
  return ifReadable(() => {
    // The journal comes first: if the record is written anew meanwhile, it holds all that the journal did.
    const journal = readText(getJournalFile(key));
    return parseRecord(readText(getRecordFile(key)), journal);
  });
}

export function loadRun(key: RunKey): Run {
  const run = readRun(key);
  if (run) return run;
  const file = getRecordFile(key);
  const newer = peek(z.object({ version: z.number().gt(RECORD_VERSION) }), file);
  const problem = newer
    ? `${file} was written by a newer ralphproof. Update this one`
    : `The run record ${file} is damaged. Remove its folder`;
  throw new InputError(`${problem}, or name another run with --run.`);
}

/** The folder whose runs a command given in `directory` is about: itself, or one above it in the same repository. */
export function findNearestProject(directory: string): string {
  let found: string | undefined;
  for (let folder = directory; ; folder = dirname(folder)) {
    if (!found && listRunKeys(folder).length > 0) found = folder;
    if (found === directory || existsSync(join(folder, ".git"))) return found ?? directory;
    if (folder === dirname(folder)) return directory;
  }
}
