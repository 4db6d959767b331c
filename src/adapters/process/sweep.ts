import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { digest } from "../../core/text.ts";
import { signalProcess } from "./group.ts";
import { WORKER_VARIABLE } from "./worker.ts";

const ROUNDS = 10;
/** How long a dead process's git commands have to finish, and then to clean up once they are told to stop. */
const GIT_FINISH_MS = 700;
const GIT_STOP_MS = 500;
/** One that is changing the project's files would leave them half old and half new, so it has longer. */
const CHECKOUT_FINISH_MS = 20_000;

const variableOf = (runId: string): string => `RALPHPROOF_RUN_${digest(runId)}`;

/** Variables that mark a process, and all that it starts, as a run's. Agents' commands leave any process group. */
export const markOf = (runId: string): Record<string, string> => ({ [variableOf(runId)]: "1", [WORKER_VARIABLE]: "1" });

/** A setting for our git commands that names their owner. Unlike a variable, no daemon that a hook starts shows it. */
export const gitMark = (pid: number): string => `ralphproof.owner=${pid}.`;

type Part = "environ" | "cmdline";

function partOf(pid: string, part: Part): string {
  try {
    return readFileSync(`/proc/${pid}/${part}`, "latin1");
  } catch {
    // Gone meanwhile, or another user's.
    return "";
  }
}

/** The processes whose environment, or command line, holds the mark, each with that text. */
function marked(mark: string, part: Part = "environ"): Map<number, string> {
  const listing = (): string =>
    spawnSync("ps", [part === "environ" ? "-AEww" : "-Aww", "-o", "pid=,command="], {
      encoding: "utf8",
      maxBuffer: 1 << 28,
    }).stdout ?? "";
  if (process.platform === "win32") return new Map();
  const rows =
    process.platform === "linux"
      ? readdirSync("/proc").flatMap((pid) => (/^\d+$/.test(pid) ? [`${pid} ${partOf(pid, part)}`] : []))
      : listing().split("\n");
  return new Map(rows.filter((row) => row.includes(mark)).map((row) => [Number.parseInt(row, 10), row]));
}

/** Whether this process works for a run. Codex empties the environment of its MCP servers, so the parent's counts too. */
export function worksForRun(): boolean {
  return Boolean(process.env[WORKER_VARIABLE]) || marked(`${WORKER_VARIABLE}=1`).has(process.ppid);
}

/** Kills every process that carries the run's mark, and again for those born meanwhile. */
export function sweep(runId: string): void {
  for (let round = 0; round < ROUNDS; round++) {
    const pids = [...marked(`${variableOf(runId)}=1`).keys()].filter((pid) => pid !== process.pid);
    if (pids.length === 0) return;
    for (const pid of pids) {
      signalProcess(-pid, "SIGKILL");
      signalProcess(pid, "SIGKILL");
    }
  }
}

/**
 * Waits for the git commands that a dead process left running, such as a commit in its hook, and stops those that
 * take long. SIGTERM comes first, as only then does git remove its lock files from the user's repository.
 */
export async function outlastGit(owner: number): Promise<void> {
  const told = new Set<number>();
  for (const since = Date.now(); ; await sleep(20)) {
    const left = marked(gitMark(owner), "cmdline");
    const waited = Date.now() - since;
    if (left.size === 0 || waited > CHECKOUT_FINISH_MS + 2 * GIT_STOP_MS) break;
    for (const [pid, command] of left) {
      const overdue = waited - (command.includes("read-tree") ? CHECKOUT_FINISH_MS : GIT_FINISH_MS);
      if (overdue < 0 || (told.has(pid) && overdue < GIT_STOP_MS)) continue;
      signalProcess(-pid, told.has(pid) ? "SIGKILL" : "SIGTERM");
      told.add(pid);
    }
  }
  // A hook may have ignored the signal that ended its git.
  for (const pid of told) signalProcess(-pid, "SIGKILL");
}
