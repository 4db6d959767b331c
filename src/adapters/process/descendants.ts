import { setTimeout as sleep } from "node:timers/promises";
import { listFolder } from "../disk/files.ts";
import { signalProcess } from "./group.ts";
import { readProcFile } from "./marks.ts";
import { askSystem } from "./spawn.ts";

interface Process {
  pid: number;
  parent: number;
  group: number;
}

/** "pid state parent group …", or nothing for a process that has gone or is hidden. */
const readStatus = (pid: string): string => readProcFile(pid, "stat").replace(/\(.*\)/s, "");

/** None on Windows, where `signalProcess` already ends a whole tree. Slim Linux images have no `ps`. */
function listLiveProcesses(): Process[] {
  if (process.platform === "win32") return [];
  const rows =
    process.platform === "linux"
      ? listFolder("/proc").filter(Number).map(readStatus)
      : askSystem("ps", ["-Ao", "pid=,state=,ppid=,pgid="]).split("\n");
  return rows.flatMap((row) => {
    const [pid, state, parent, group] = row.trim().split(/\s+/);
    return !state || state.startsWith("Z") ? [] : { pid: Number(pid), parent: Number(parent), group: Number(group) };
  });
}

/**
 * The process groups that a process and its descendants lead. Ask while the process lives, since its orphans cannot be
 * traced.
 */
export function listGroupsUnder(pid: number): number[] {
  const processes = listLiveProcesses();
  const family = new Set([pid]);
  for (const member of family) for (const other of processes) if (other.parent === member) family.add(other.pid);
  return processes.filter((other) => family.has(other.pid) && other.group === other.pid).map(({ group }) => group);
}

/** Kills the groups and waits, for a second at most, until they are gone. */
export async function killGroups(groups: readonly number[]): Promise<void> {
  for (let tries = 0; tries < 50 && groups.length > 0; tries++) {
    const living = new Set(listLiveProcesses().map(({ group }) => group));
    const left = new Set(groups.filter((group) => living.has(group)));
    if (left.size === 0) return;
    for (const group of left) signalProcess(-group, "SIGKILL");
    await sleep(20);
  }
}
