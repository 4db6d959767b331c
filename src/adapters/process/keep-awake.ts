// Asks the system not to sleep while a run is going. A closed lid may still put it to sleep.
import type { Launcher } from "./launcher.ts";

/**
 * Each program keeps the system awake until it is killed, which happens with the run's other processes, or until this
 * process is gone.
 */
const PROGRAMS: Partial<Record<NodeJS.Platform, (pid: string) => [string, string[]]>> = {
  darwin: (pid) => ["caffeinate", ["-i", "-s", "-w", pid]],
  linux: (pid) => [
    "systemd-inhibit",
    ["--what=sleep:idle", "--who=ralphproof", "--why=A run is going", "tail", `--pid=${pid}`, "-f", "/dev/null"],
  ],
};

/** Gives the function that lets the system sleep again. On a system with no such program, nothing is done. */
export function keepAwake(launcher: Launcher): () => void {
  const program = PROGRAMS[process.platform]?.(String(process.pid));
  if (!program) return () => undefined;
  const { ended, stop } = launcher.start(...program, { cwd: "/" });
  ended.catch(() => undefined);
  return stop;
}
