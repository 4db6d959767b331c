import { mkdirSync, utimesSync, writeFileSync } from "node:fs";
import { beforeEach, vi } from "vitest";
import { getRecordFile, getReportFile, getRunFolder } from "../../src/adapters/store/runs.ts";
import { newRun, type Run, type RunInput } from "../../src/core/run.ts";
import { formatRecord } from "../../src/formats/run-record.ts";
import { scratch } from "./files.ts";

/** Gives each test state and config folders of its own. */
export function useScratchState() {
  beforeEach(() => {
    for (const name of ["XDG_STATE_HOME", "XDG_CONFIG_HOME"]) vi.stubEnv(name, scratch());
    return () => vi.unstubAllEnvs();
  });
}

export const runIn = (directory: string, id: string, more: Partial<RunInput> = {}): Run =>
  newRun({
    ...{ id, directory, workdir: directory, mode: "loop", request: `Task ${id}`, file: "", startedAt: 0 },
    ...{ settings: {}, policy: { needsPromise: true }, tasks: [], status: "paused", ...more },
  });

/** Stores a run that stopped in good order at `savedAt`. `text` takes the place of its record. */
export function stored(run: Run, savedAt = Date.now(), text = formatRecord(run, 0)): Run {
  mkdirSync(getRunFolder(run), { recursive: true });
  writeFileSync(getRecordFile(run), text);
  writeFileSync(getReportFile(run), "A report\n");
  utimesSync(getRecordFile(run), savedAt / 1000, savedAt / 1000);
  return run;
}
