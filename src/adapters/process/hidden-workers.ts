// macOS shows no environment for Apple's own programs, such as sh and sleep, so a run's mark cannot be read from them.
import { isWithin, toRealPath } from "../disk/paths.ts";
import { findHoldingPeriod } from "../store/lock.ts";
import { getLockFolder, getRunFolder, isLive, listAllRunKeys } from "../store/runs.ts";
import { askSystem } from "./spawn.ts";
import { parseStart } from "./start-time.ts";

const LAUNCHD = 1;
/** `ps` gives start times in whole seconds. */
const SECOND_MS = 1000;
const ROW = /^\s*(\d+)\s+(\d+)\s+(\d+)\s+(\S+)\s+(\w+ \w+ +\d+ [\d:]+ \d+)\s+(.*)$/;

interface Process {
  pid: number;
  parent: number;
  group: number;
  hasTerminal: boolean;
  startedAt: number;
  showsEnvironment: boolean;
}

function listProcesses(): Process[] {
  return askSystem("ps", ["-AEww", "-o", "pid=,ppid=,pgid=,tty=,lstart=,command="])
    .split("\n")
    .flatMap((row) => {
      const [, pid, parent, group, terminal = "", start = "", command = ""] = ROW.exec(row) ?? [];
      if (!pid) return [];
      const ids = { pid: Number(pid), parent: Number(parent), group: Number(group) };
      const showsEnvironment = / (PATH|HOME)=/.test(command);
      return { ...ids, hasTerminal: !terminal.startsWith("?"), startedAt: parseStart(start), showsEnvironment };
    });
}

function listWorkingFolders(pids: readonly number[]): { pid: number; folder: string }[] {
  const args = ["-a", "-d", "cwd", "-Fn", "-p", pids.join()];
  // lsof is in /usr/sbin, which a short PATH leaves out. In the C locale it would escape every letter beyond ASCII.
  const listing = askSystem("lsof", args, { PATH: `${process.env.PATH}:/usr/sbin`, LC_ALL: "en_US.UTF-8" });
  return [...listing.matchAll(/^p(\d+)\n(?:f.*\n)?n(.*)$/gm)].map(([, pid, folder = ""]) => ({
    pid: Number(pid),
    folder,
  }));
}

/**
 * What an agent's `sleep 1000 &` leaves: a process without a terminal, in the group of a shell that has gone, which
 * began in the run's folders while the run was driven. A person's background job, and a daemon, lead their own group.
 */
function findLeftBehind(runId: string, processes: readonly Process[]): number[] {
  const living = new Set(processes.map(({ pid }) => pid));
  const orphans = processes.filter(
    ({ parent, group, hasTerminal, showsEnvironment }) =>
      parent === LAUNCHD && !living.has(group) && !hasTerminal && !showsEnvironment,
  );
  const keys = orphans.length > 0 ? listAllRunKeys() : [];
  const key = keys.find(({ id }) => id === runId);
  const held = key && findHoldingPeriod(getLockFolder(key));
  if (!key || !held) return [];
  const recent = orphans.filter(({ startedAt }) => startedAt > held.from - SECOND_MS && startedAt <= held.until);
  if (recent.length === 0) return [];
  const own = [key.directory, toRealPath(getRunFolder(key))];
  // Where another run works too, there is no telling whose the process is.
  const shared = keys.filter((other) => other !== key && isLive(other)).map(({ directory }) => directory);
  return listWorkingFolders(recent.map(({ pid }) => pid))
    .filter(({ folder }) => own.some((top) => isWithin(top, folder)) && !shared.some((top) => isWithin(top, folder)))
    .map(({ pid }) => pid);
}

/** The run's processes besides those that show its mark: the ones left behind, and the descendants of both. */
export function findHiddenWorkers(runId: string, marked: readonly number[]): number[] {
  const processes = listProcesses();
  const family = new Set([...marked, ...findLeftBehind(runId, processes)]);
  for (const member of family)
    for (const { pid, parent, showsEnvironment } of processes)
      if (parent === member && !showsEnvironment) family.add(pid);
  return [...family].filter((pid) => !marked.includes(pid));
}
