// What a terminal would show of a run, kept in its record for `ralph-loop logs`.

import { appendFileSync, statSync } from "node:fs";
import { ifExists, PRIVATE_FILE } from "../adapters/disk/files.ts";
import { getLogFile, type RunKey } from "../adapters/store/runs.ts";
import type { Run } from "../core/run.ts";
import { describeActivity, trackProgress } from "../views/transcript.ts";
import type { Presenter } from "./host.ts";

/** Past this, the agent's words and calls are left out. */
const LOG_LIMIT = 64 << 20;

export function openLog(key: RunKey): Required<Presenter> {
  const nextLine = trackProgress();
  let size = ifExists(() => statSync(getLogFile(key)).size) ?? 0;
  let latest: Run | undefined;
  function write(text: string | undefined): void {
    if (text === undefined) return;
    const reachesLimit = size <= LOG_LIMIT && size + text.length > LOG_LIMIT;
    const note = reachesLimit ? "[The agent's later words are not kept.]\n" : "";
    size += text.length;
    try {
      appendFileSync(getLogFile(key), `${text}\n${note}`, { mode: PRIVATE_FILE });
    } catch {
      // The disk is full, which the next save of the run reports.
    }
  }
  return {
    notice: ({ text }) => write(text),
    progress(run) {
      latest = run;
      write(nextLine(run, Date.now()));
    },
    activity: (task, activity) => write(size > LOG_LIMIT ? undefined : describeActivity(latest, task, activity)),
    report: (text) => write(`\n${text}`),
  };
}
