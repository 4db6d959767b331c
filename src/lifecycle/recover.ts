import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { removeDrafts } from "../adapters/disk/files.ts";
import { outlastGit } from "../adapters/process/outlast-git.ts";
import { sweep } from "../adapters/process/sweep.ts";
import { findDeadHolder, type Release } from "../adapters/store/lock.ts";
import {
  getLockFolder,
  getRecoveryLockFolder,
  getRunFolder,
  hasWorktree,
  isClosed,
  isLive,
  loadRun,
  type RunKey,
  readRun,
} from "../adapters/store/runs.ts";
import { openStore } from "../adapters/store/store.ts";
import { apply } from "../core/apply.ts";
import type { Event } from "../core/events.ts";
import type { Run } from "../core/run.ts";
import type { Agent } from "../engine/agent.ts";
import { SetupError } from "../lib/errors.ts";
import { writeReport } from "../report/report.ts";
import { lock } from "./claim.ts";
import { SILENT } from "./host.ts";
import { loadMode, openLockedWorkspace } from "./open.ts";
import { openRunSandbox } from "./sandbox.ts";
import { locateStateFile } from "./state-file.ts";
import { supervise } from "./supervise.ts";

const CRASHED: Extract<Event, { type: "pause" }> = {
  type: "pause",
  reason: "crashed",
  detail: "the process that drove it died",
  late: true,
};
const NO_AGENT: Agent = { turn: async () => ({ ended: "interrupted" }), close: async () => undefined };
/** How long another process's recovery is waited for. */
const RECOVERY_LIMIT_MS = 30_000;

/** Clears up after a process that died. This comes before we take its lock, so that it is done again if we die too. */
async function clearUpAfter(pid: number, run: Run): Promise<void> {
  if (isClosed(run)) return;
  sweep(run.id);
  await outlastGit(pid);
  const files = [
    run.file,
    locateStateFile(run.settings),
    ...run.policy.ownFiles.map((path) => join(run.workdir, path)),
  ];
  for (const folder of new Set([getRunFolder(run), ...files.flatMap((file) => (file ? [dirname(file)] : []))]))
    removeDrafts(folder, pid);
}

async function finishRecord(key: RunKey, event: Event | undefined, endRecovery: Release): Promise<Run | undefined> {
  const dead = findDeadHolder(getLockFolder(key));
  if (dead) await clearUpAfter(dead, loadRun(key));
  const releaseRun = lock(getLockFolder(key));
  if (!releaseRun) return undefined;
  const release = (): void => {
    releaseRun();
    endRecovery();
  };
  try {
    const run = loadRun(key);
    if (isClosed(run) && event?.type !== "cancel") return run;
    const first: Event = event ?? (run.status === "running" ? CRASHED : { type: "tick" });
    sweep(run.id);
    if (!existsSync(run.workdir)) {
      // The crash may have come while the worktree was being removed.
      if (run.final && run.worktree && !hasWorktree(run) && existsSync(run.worktree.checkoutTop)) {
        const { removeWorktree } = await import("./worktree.ts");
        await removeWorktree(run);
      }
      const next = apply(run, first, Date.now());
      openStore(run).save(next, first);
      writeReport(next, undefined);
      return next;
    }
    const sandbox = await openRunSandbox(run);
    const [mode, workspace] = await Promise.all([loadMode(run), openLockedWorkspace(run)]);
    const host = { place: "shell" as const, presenter: SILENT };
    return await supervise({ run, first, mode, agent: NO_AGENT, workspace, sandbox, host, release }).stopped;
  } finally {
    release();
  }
}

/**
 * Ends a run that nobody drives: as crashed if its record says that it is running, or with `event`.
 * No turn is taken. Waits for a process that is doing the same; undefined if one is driving the run.
 */
export async function closeUndriven(key: RunKey, event?: Event): Promise<Run | undefined> {
  for (const deadline = Date.now() + RECOVERY_LIMIT_MS; Date.now() < deadline; await sleep(20)) {
    const release = lock(getRecoveryLockFolder(key));
    if (!release) continue;
    try {
      return isLive(key) ? undefined : await finishRecord(key, event, release);
    } finally {
      release();
    }
  }
  return undefined;
}

/** For the watchdog, which sees the crash happen. */
export async function recoverFromCrash(key: RunKey): Promise<void> {
  if (readRun(key)) await closeUndriven(key, { ...CRASHED, late: false });
}

/** Closes a run whose process died. If that cannot be saved, this gives the state that saving would have led to. */
export async function recoverRun(key: RunKey): Promise<Run> {
  try {
    return (await closeUndriven(key)) ?? loadRun(key);
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    const run = loadRun(key);
    return isLive(key) ? run : apply(run, CRASHED, run.updatedAt);
  }
}
