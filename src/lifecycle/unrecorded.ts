import { mkdirSync } from "node:fs";
import { rm } from "node:fs/promises";
import { sweep } from "../adapters/process/sweep.ts";
import { startWatchdog, type Watchdog } from "../adapters/process/watchdog.ts";
import { getRunFolder } from "../adapters/store/runs.ts";
import { newRun, type Run } from "../core/run.ts";
import { newRunId } from "./launch.ts";
import { openRunSandbox, type Sandbox } from "./sandbox.ts";

/**
 * For work outside a run that needs an agent's program. It borrows a run that is never recorded, so that what it
 * starts is marked as a worker's, and is ended afterwards even if this process dies.
 */
export async function withUnrecordedRun<T>(
  { directory, request, settings }: Pick<Run, "directory" | "request" | "settings">,
  work: (run: Run, watchdog: Watchdog, sandbox: Sandbox | undefined) => Promise<T>,
): Promise<T> {
  const startedAt = Date.now();
  const run = newRun({
    id: newRunId(startedAt),
    startedAt,
    directory,
    workdir: directory,
    settings,
    mode: "loop",
    request,
    file: "",
    policy: {},
    tasks: [],
  });
  mkdirSync(getRunFolder(run), { recursive: true });
  const watchdog = startWatchdog(run);
  let sandbox: Sandbox | undefined;
  try {
    sandbox = await openRunSandbox(run);
    await sandbox?.start();
    return await work(run, watchdog, sandbox);
  } finally {
    sweep(run.id);
    sandbox?.removeNewSealed();
    await Promise.resolve(sandbox?.close()).finally(watchdog.dismiss);
    await rm(getRunFolder(run), { recursive: true, force: true, maxRetries: 3 });
  }
}
