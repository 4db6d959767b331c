// How the processes that work for a run are told from all others.
import { readdirSync, readFileSync } from "node:fs";
import { digest } from "../../lib/text.ts";
import { ifReadable } from "../disk/files.ts";
import { askSystem } from "./spawn.ts";
import { WORKER_VARIABLE } from "./worker.ts";

export const nameRunVariable = (runId: string): string => `RALPHPROOF_RUN_${digest(runId)}`;

/** Variables that mark a process, and all that it starts, as a run's. Agents' commands leave any process group. */
export const makeRunMark = (runId: string): Record<string, string> => ({
  [nameRunVariable(runId)]: "1",
  [WORKER_VARIABLE]: "1",
});

/** A setting for our git commands that names their owner. Unlike a variable, no daemon that a hook starts shows it. */
export const makeGitMark = (pid: number): string => `ralphproof.owner=${pid}.`;

type Part = "environ" | "cmdline";

/** Empty for a process that has gone meanwhile, or is another user's. */
export const readProcFile = (pid: string, part: Part | "stat"): string =>
  ifReadable(() => readFileSync(`/proc/${pid}/${part}`, "latin1")) ?? "";

function listProcRows(part: Part): string[] {
  const pids = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  return pids.map((pid) => `${pid} ${readProcFile(pid, part)}`);
}

const listPsRows = (part: Part): string[] =>
  askSystem("ps", [part === "environ" ? "-AEww" : "-Aww", "-o", "pid=,command="]).split("\n");

/** The processes whose environment, or command line, holds the mark, each with that text. */
export function findMarked(mark: string, part: Part = "environ"): Map<number, string> {
  if (process.platform === "win32") return new Map();
  const rows = process.platform === "linux" ? listProcRows(part) : listPsRows(part);
  return new Map(rows.filter((row) => row.includes(mark)).map((row) => [Number.parseInt(row, 10), row]));
}

/**
 * Whether this process works for a run. Codex empties the environment of its MCP servers, so the parent's counts too.
 */
export function worksForRun(): boolean {
  return Boolean(process.env[WORKER_VARIABLE]) || findMarked(`${WORKER_VARIABLE}=1`).has(process.ppid);
}
