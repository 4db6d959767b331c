import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { digest } from "../../core/text.ts";
import { signalProcess } from "./group.ts";
import { WORKER_VARIABLE } from "./worker.ts";

const ROUNDS = 10;

const variableOf = (runId: string): string => `RALPHPROOF_RUN_${digest(runId)}`;

/** Variables that mark a process, and all that it starts, as a run's. Agents' commands leave any process group. */
export const markOf = (runId: string): Record<string, string> => ({ [variableOf(runId)]: "1", [WORKER_VARIABLE]: "1" });

function environmentOf(pid: string): string {
  try {
    return readFileSync(`/proc/${pid}/environ`, "latin1");
  } catch {
    // Gone meanwhile, or another user's.
    return "";
  }
}

function marked(mark: string): number[] {
  if (process.platform === "win32") return [];
  if (process.platform === "linux") {
    return readdirSync("/proc")
      .filter((pid) => /^\d+$/.test(pid) && environmentOf(pid).includes(mark))
      .map(Number);
  }
  const listing =
    spawnSync("ps", ["-AEww", "-o", "pid=,command="], { encoding: "utf8", maxBuffer: 1 << 28 }).stdout ?? "";
  return listing
    .split("\n")
    .filter((line) => line.includes(mark))
    .map((line) => Number.parseInt(line, 10));
}

/** Whether this process works for a run. Codex empties the environment of its MCP servers, so the parent's counts too. */
export function worksForRun(): boolean {
  return Boolean(process.env[WORKER_VARIABLE]) || marked(`${WORKER_VARIABLE}=1`).includes(process.ppid);
}

/** Kills every process that carries the run's mark, and again for those born meanwhile. */
export function sweep(runId: string): void {
  for (let round = 0; round < ROUNDS; round++) {
    const pids = marked(`${variableOf(runId)}=1`).filter((pid) => pid !== process.pid);
    if (pids.length === 0) return;
    for (const pid of pids) {
      signalProcess(-pid, "SIGKILL");
      signalProcess(pid, "SIGKILL");
    }
  }
}
