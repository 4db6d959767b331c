import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { signalProcess } from "../../src/adapters/process/group.ts";

function about(pid: string, file: string): string[] {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8").split("\0");
  } catch {
    return [];
  }
}

/** The living processes that one trial started, known by its scratch home and not by the product's own mark. */
export const processesOf = (home: string) =>
  readdirSync("/proc")
    .filter((pid) => Number(pid) && about(pid, "environ").includes(`HOME=${home}`))
    .map((pid) => ({ pid: Number(pid), command: about(pid, "cmdline").join(" ").trim() }));

/** Sends SIGKILL to those of the trial's processes whose command matches, and counts them. */
export function killOf(home: string, command = /^/): number {
  const found = processesOf(home).filter((process) => command.test(process.command));
  for (const { pid } of found) signalProcess(pid, "SIGKILL");
  return found.length;
}

/** False if the condition does not come true in time. */
export async function until(condition: () => unknown, limitMs: number, everyMs = 40): Promise<boolean> {
  for (const deadline = Date.now() + limitMs; !(await condition()); await sleep(everyMs))
    if (Date.now() > deadline) return false;
  return true;
}

export const WATCHDOG = /watchdog\.js/;
export const HOST = /opencode\S* serve|--acp/;
