import { join } from "node:path";
import { packageRoot, runsFromSource } from "../disk/package.ts";
import { getRunFolder, type RunKey } from "../store/runs.ts";
import { type ChildProcess, startProcess } from "./spawn.ts";

/** A POST that stops work which is out of the watchdog's reach, on a server that we attached to. */
export interface StopRequest {
  url: string;
  headers: Record<string, string>;
}

/** The watchdog reads these, one JSON value a line. */
export type WatchdogOrder = { stop: StopRequest[] } | { dismissed: true };

export interface Watchdog {
  /** Replaces the requests to send if this process dies. */
  stopWith(requests: StopRequest[]): void;
  dismiss(): void;
}

/** Inside OpenCode our executable is OpenCode itself, built on Bun or Electron. These make it a plain runtime. */
export const AS_RUNTIME = { BUN_BE_BUN: "1", ELECTRON_RUN_AS_NODE: "1" };

/** A watchdog that is killed as often as this is being killed on purpose. */
const RESTARTS = 10;

/** Starts a process that outlives this one, and cleans up if this one dies without dismissing it. */
export function startWatchdog(key: RunKey): Watchdog {
  const script = runsFromSource && process.versions.bun ? "src/watchdog.ts" : "dist/watchdog.js";
  let standing: WatchdogOrder | undefined;
  let child = start(RESTARTS);

  function start(restarts: number): ChildProcess {
    const args = [join(packageRoot, script), key.directory, key.id, String(process.pid)];
    const started = startProcess(process.execPath, args, {
      cwd: getRunFolder(key),
      env: { ...process.env, ...AS_RUNTIME },
      stdio: ["pipe", "ignore", "ignore"],
      detached: true,
    });
    // Without a watchdog the run is still sound: the next command that finds it dead cleans up.
    const carryOn = (): void => undefined;
    started.on("error", carryOn).stdin?.on("error", carryOn);
    started.once("exit", (_code, signal) => {
      if (!signal || restarts === 0 || (standing && "dismissed" in standing)) return;
      child = start(restarts - 1);
      if (standing) give(standing);
    });
    started.unref();
    return started;
  }

  function give(order: WatchdogOrder): void {
    if (standing && "dismissed" in standing) return;
    standing = order;
    child.stdin?.write(`${JSON.stringify(order)}\n`);
    if ("dismissed" in order) child.stdin?.end();
  }

  return { stopWith: (stop) => give({ stop }), dismiss: () => give({ dismissed: true }) };
}
