import { randomUUID } from "node:crypto";
import { signalProcess } from "./group.ts";
import { findHiddenWorkers } from "./hidden-workers.ts";
import type { Launcher } from "./launcher.ts";
import { findMarked, makeRunMark, nameRunVariable } from "./marks.ts";

const ROUNDS = 10;

/** Kills every process that carries the run's mark, and again for those born meanwhile. */
export function sweep(runId: string): void {
  for (let round = 0; round < ROUNDS; round++) {
    const shown = [...findMarked(`${nameRunVariable(runId)}=1`).keys()].filter((pid) => pid !== process.pid);
    const pids = process.platform === "darwin" ? [...shown, ...findHiddenWorkers(runId, shown)] : shown;
    if (pids.length === 0) return;
    for (const pid of pids) {
      signalProcess(-pid, "SIGKILL");
      signalProcess(pid, "SIGKILL");
    }
  }
}

/**
 * Marks what one agent's program starts. If that program dies, its commands live on in process groups of their own,
 * and would edit the files beside the next turn.
 */
export function trackOrphans(given: Launcher): { launcher: Launcher; killOrphans(): void } {
  const id = randomUUID();
  return { launcher: given.with(makeRunMark(id)), killOrphans: () => sweep(id) };
}
