import { randomUUID } from "node:crypto";
import { linkSync, mkdirSync, readFileSync, rmSync, statSync, truncateSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { getErrorCode } from "../../lib/errors.ts";
import { ifExists, listFolder, readText } from "../disk/files.ts";
import { readStartTime } from "../process/start-time.ts";

export type Release = () => void;

/**
 * Only Linux tells cheaply when a process started. Elsewhere the holder touches its lock file this often, and the
 * system is asked only about a holder that has been silent for several times as long.
 */
const HEARTBEAT_MS = 2000;
const SILENCE_MS = 5 * HEARTBEAT_MS;
/** File times and start times are both rounded. */
const ROUNDING_MS = 3000;

/** The process's id and, on Linux, what tells it from a later one with that id; undefined if it is gone. */
function identifyProcess(pid: number): string | undefined {
  try {
    if (process.platform !== "linux") return process.kill(pid, 0) && String(pid);
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    const [state, ...fields] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return state === "Z" ? undefined : `${pid} ${fields[18]}`;
  } catch (error) {
    return getErrorCode(error) === "EPERM" ? String(pid) : undefined;
  }
}

/** Whether the process that has the id now began after the lock's holder was last known to live. */
function isSuccessor(pid: number, file: string): boolean {
  const seenAt = process.platform === "linux" ? undefined : ifExists(() => statSync(file))?.mtimeMs;
  if (seenAt === undefined || Date.now() - seenAt < SILENCE_MS) return false;
  return (readStartTime(pid) ?? 0) > seenAt + ROUNDING_MS;
}

function keepTouching(file: string): NodeJS.Timeout | undefined {
  if (process.platform === "linux") return undefined;
  return setInterval(() => {
    try {
      utimesSync(file, new Date(), new Date());
    } catch {
      // The lock holds without the heartbeat: others then ask the system when this process started.
    }
  }, HEARTBEAT_MS).unref();
}

const listGenerations = (folder: string): number[] =>
  listFolder(folder)
    .filter((name) => /^\d+$/.test(name))
    .map(Number);
const findNewestGeneration = (folder: string): number => Math.max(0, ...listGenerations(folder));

/** Undefined if the lock was given up. */
function findHolder(
  folder: string,
  generation = findNewestGeneration(folder),
): { pid: number; lives: boolean } | undefined {
  const file = join(folder, String(generation));
  const holder = readText(file);
  const pid = Number.parseInt(holder ?? "", 10);
  return pid > 0 ? { pid, lives: identifyProcess(pid) === holder && !isSuccessor(pid, file) } : undefined;
}

export function findLivingHolder(folder: string): number | undefined {
  const holder = findHolder(folder);
  return holder?.lives ? holder.pid : undefined;
}

/** The process that died holding the lock, unless another has its id by now. */
export function findDeadHolder(folder: string): number | undefined {
  const holder = findHolder(folder);
  return holder && identifyProcess(holder.pid) === undefined ? holder.pid : undefined;
}

/** Outside Linux: from when until when the lock's holder, living or dead, is known to have had it. */
export function findHoldingPeriod(folder: string): { from: number; until: number } | undefined {
  const stats = ifExists(() => statSync(join(folder, String(findNewestGeneration(folder)))));
  return stats?.size ? { from: stats.birthtimeMs, until: stats.mtimeMs + SILENCE_MS } : undefined;
}

export const isLocked = (folder: string): boolean => findLivingHolder(folder) !== undefined;

/**
 * Takes the lock, unless a living process has it. The lock is the highest-numbered file in the folder, and taking it
 * is making the next one, which only one process can do. So a dead holder's lock is never broken twice.
 */
export function tryLock(folder: string): Release | undefined {
  const last = findNewestGeneration(folder);
  if (findHolder(folder, last)?.lives) return undefined;
  mkdirSync(folder, { recursive: true });
  const draft = join(folder, `draft-${randomUUID()}`);
  const file = join(folder, String(last + 1));
  try {
    writeFileSync(draft, identifyProcess(process.pid) ?? "");
    linkSync(draft, file);
  } catch (error) {
    if (getErrorCode(error) === "EEXIST") return undefined;
    throw error;
  } finally {
    rmSync(draft, { force: true });
  }
  if (findNewestGeneration(folder) !== last + 1) return undefined;
  for (const old of listGenerations(folder)) if (old <= last) rmSync(join(folder, String(old)), { force: true });
  const heartbeat = keepTouching(file);
  return () => {
    clearInterval(heartbeat);
    // Emptying a file works on a full disk too.
    ifExists(() => truncateSync(file));
  };
}
