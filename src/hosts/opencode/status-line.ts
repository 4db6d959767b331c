import { realpathSync, statSync } from "node:fs";
import { getJournalFile, getRecordFile, isLive, listRunKeys, RECENT_RUNS, readRun } from "../../adapters/store/runs.ts";
import type { Run } from "../../core/run.ts";
import { toOneLine } from "../../lib/text.ts";
import { describePosition, listProgressFields } from "../../views/progress.ts";
import { joinWithDots } from "../../views/units.ts";

export interface StatusText {
  /** A few words, for the line by the prompt. */
  short: string;
  /** Several lines, for the sidebar. */
  long: string;
}

const cache = new Map<string, { stamp: string; run: Run }>();

function readRecentRuns(directory: string): Run[] {
  return listRunKeys(realpathSync(directory))
    .slice(0, RECENT_RUNS)
    .flatMap((key): Run | Run[] => {
      // Between two writes of its record, a run's changes are appended to its journal.
      const stamp = `${statSync(getRecordFile(key)).mtimeMs} ${statSync(getJournalFile(key), { throwIfNoEntry: false })?.size}`;
      const known = cache.get(key.id);
      const run = known?.stamp === stamp ? known.run : readRun(key);
      if (!run) return [];
      cache.set(key.id, { stamp, run });
      return run.status === "running" && !isLive(key) ? { ...run, status: "paused", reason: "crashed" } : run;
    });
}

/**
 * The session's own run, else one that a shell is driving in the project. The terminal UI shares nothing with the
 * server's plugin, so it reads the run records.
 */
export function readStatusText(directory: string, session: string | undefined): StatusText | undefined {
  const runs = readRecentRuns(directory);
  const run =
    runs.find((each) => session && each.session === session) ??
    runs.find((each) => each.status === "running" && !each.session);
  if (!run) return undefined;
  const [first, second, ...rest] = listProgressFields(run, Date.now());
  return {
    short: `Ralph ${describePosition(run)}`,
    long: ["Ralph", toOneLine(run.request, 70), joinWithDots(first, second), ...rest].join("\n"),
  };
}
