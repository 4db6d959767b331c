// The only file that starts processes. Outside this folder, programs are started through launcher.ts.
import { type ChildProcess, type SpawnOptions, spawn, spawnSync } from "node:child_process";
import { load } from "../../lib/load.ts";

export type { ChildProcess, ChildProcessWithoutNullStreams, StdioOptions } from "node:child_process";

const QUERY_LIMIT_MS = 10_000;

export function startProcess(command: string, args: string[], options: SpawnOptions): ChildProcess {
  // Only Windows needs cross-spawn, and not for a shell, whose exit code 1 it would report as ENOENT.
  const start = process.platform === "win32" && !options.shell ? load("cross-spawn") : spawn;
  return start(command, args, { windowsHide: true, ...options });
}

/** Waits for one of the system's own programs, such as `ps`, and gives its output. Empty if it cannot be run. */
export function askSystem(command: string, args: string[], variables: NodeJS.ProcessEnv = {}): string {
  // What it prints must not depend on the user's language or time zone.
  const env = { ...process.env, LC_ALL: "C", TZ: "UTC", ...variables };
  const limits = { timeout: QUERY_LIMIT_MS, maxBuffer: 1 << 28 };
  return spawnSync(command, args, { env, encoding: "utf8", windowsHide: true, ...limits }).stdout?.trim() ?? "";
}
