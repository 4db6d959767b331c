import { existsSync } from "node:fs";
import { sweep } from "../adapters/process/sweep.ts";
import { tryLock } from "../adapters/store/lock.ts";
import { loadRun, lockFolder, type RunKey } from "../adapters/store/runs.ts";
import { openStore } from "../adapters/store/store.ts";
import { apply } from "../core/apply.ts";
import type { Event } from "../core/events.ts";
import type { Run } from "../core/run.ts";
import type { Agent } from "../engine/agent.ts";
import { conduct, lockedWorkspaceOf, modeOf } from "./conduct.ts";
import { SILENT } from "./host.ts";

const CRASHED: Event = { type: "pause", reason: "crashed", detail: "the process that drove it died" };
const NO_AGENT: Agent = { turn: async () => ({ ended: "interrupted" }), close: async () => undefined };

/**
 * Closes the books on a run that nobody drives: as crashed if its record says that it is running, or with `event`.
 * No turn is taken. Undefined if another process has the run.
 */
export async function settle(key: RunKey, event?: Event): Promise<Run | undefined> {
  const release = tryLock(lockFolder(key));
  if (!release) return undefined;
  try {
    const run = loadRun(key);
    const first = event ?? (run.status === "running" ? CRASHED : undefined);
    if (!first) return run;
    sweep(run.id);
    if (!existsSync(run.workdir)) {
      const next = apply(run, first, Date.now());
      openStore(run).save(next, first);
      return next;
    }
    const [mode, workspace] = await Promise.all([modeOf(run), lockedWorkspaceOf(run)]);
    const host = { place: "shell" as const, presenter: SILENT };
    return await conduct({ run, first, mode, agent: NO_AGENT, workspace, host, release }).stopped;
  } finally {
    release();
  }
}
