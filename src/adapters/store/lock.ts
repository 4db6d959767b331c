import { randomUUID } from "node:crypto";
import { linkSync, mkdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { codeOf } from "../../core/errors.ts";
import { ifExists, listFolder, readText } from "../files.ts";

export type Release = () => void;

/** What tells a process from a later one with the same id; undefined if it is gone. */
function identity(pid: number): string | undefined {
  try {
    if (process.platform !== "linux") return process.kill(pid, 0) && String(pid);
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    const [state, ...fields] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return state === "Z" ? undefined : `${pid} ${fields[18]}`;
  } catch (error) {
    return codeOf(error) === "EPERM" ? String(pid) : undefined;
  }
}

const generations = (folder: string): number[] =>
  listFolder(folder)
    .filter((name) => /^\d+$/.test(name))
    .map(Number);
const newest = (folder: string): number => Math.max(0, ...generations(folder));

/** Undefined if the lock was given up. */
function holderOf(folder: string, generation: number): { pid: number; lives: boolean } | undefined {
  const holder = readText(join(folder, String(generation)));
  const pid = Number.parseInt(holder ?? "", 10);
  return pid > 0 ? { pid, lives: identity(pid) === holder } : undefined;
}

export function livingHolder(folder: string): number | undefined {
  const holder = holderOf(folder, newest(folder));
  return holder?.lives ? holder.pid : undefined;
}

/** The process that died holding the lock, unless another has its id by now. */
export function deadHolder(folder: string): number | undefined {
  const holder = holderOf(folder, newest(folder));
  return holder && identity(holder.pid) === undefined ? holder.pid : undefined;
}

export const isLocked = (folder: string): boolean => livingHolder(folder) !== undefined;

/**
 * Takes the lock, unless a living process has it. The lock is the highest-numbered file in the folder, and taking it
 * is making the next one, which only one process can do. So a dead holder's lock is never broken twice.
 */
export function tryLock(folder: string): Release | undefined {
  const last = newest(folder);
  if (holderOf(folder, last)?.lives) return undefined;
  mkdirSync(folder, { recursive: true });
  const [draft, file] = [join(folder, `draft-${randomUUID()}`), join(folder, String(last + 1))];
  try {
    writeFileSync(draft, identity(process.pid) ?? "");
    linkSync(draft, file);
  } catch (error) {
    if (codeOf(error) === "EEXIST") return undefined;
    throw error;
  } finally {
    rmSync(draft, { force: true });
  }
  if (newest(folder) !== last + 1) return undefined;
  for (const old of generations(folder)) if (old <= last) rmSync(join(folder, String(old)), { force: true });
  // Emptying a file works on a full disk too.
  return () => void ifExists(() => truncateSync(file));
}
