import { rmSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { ifExists, readBytes, replaceFile } from "../../adapters/disk/files.ts";
import { getRunFolder } from "../../adapters/store/runs.ts";
import type { Run } from "../../core/run.ts";
import type { Mode, Store } from "../../engine/ports.ts";

export type Recorder = NonNullable<Mode["record"]>;

const readSize = (file: string): number => ifExists(() => statSync(file))?.size ?? 0;

function copy(from: string, to: string): void {
  const bytes = readBytes(from);
  if (bytes) replaceFile(to, bytes, false);
}

/** No log is put back in the middle of a turn: an agent that has stashed it could then not pop the stash. */
const isMidTurn = (run: Run, previous: Run | undefined): boolean =>
  run.tasks.some(
    ({ step, slot, serial }, index) =>
      step === "work" && slot === undefined && serial === previous?.tasks[index]?.serial,
  );

/**
 * Has `record` keep copies of the logs that it writes in the project, and put back one that has gone or shrunk. No
 * snapshot holds them, and an agent's `git clean` would take all their history.
 */
export function withLogCopies(opened: Run, store: Store, logs: readonly string[], record: Recorder): Recorder {
  const folder = join(getRunFolder(opened), "logs");
  const pairs = logs.map((log) => ({ log, kept: join(folder, basename(log)) }));
  // While the run was stopped the user was free to change the logs, so the old copies are dropped.
  if (opened.status !== "running") rmSync(folder, { recursive: true, force: true });
  return (run, previous) => {
    if (isMidTurn(run, previous)) return record(run, previous);
    for (const { log, kept } of pairs.filter((pair) => readSize(pair.log) < readSize(pair.kept))) {
      if (readSize(log) > 0) store.keep(`edited/${basename(log)}`, readBytes(log) ?? "");
      copy(kept, log);
    }
    try {
      record(run, previous);
    } finally {
      for (const { log, kept } of pairs) if (readSize(log) !== readSize(kept)) copy(log, kept);
    }
  };
}
