import { closeSync, openSync, readSync } from "node:fs";
import { StringDecoder } from "node:string_decoder";
import { setTimeout as sleep } from "node:timers/promises";
import { ifExists, readText } from "../adapters/disk/files.ts";
import { getLogFile, getReportFile, isLive, type RunKey } from "../adapters/store/runs.ts";
import { buildState } from "../formats/state-file.ts";
import { loadCurrentRun, requireRun } from "../lifecycle/find.ts";
import { chooseRunExitCode } from "../views/verdict.ts";
import type { Handler } from "./command.ts";

const POLL_MS = 100;

/** Each call of the reader gives the text that was added to the log since the call before. */
function openLogReader(key: RunKey): () => string {
  const decoder = new StringDecoder("utf8");
  const buffer = Buffer.alloc(1 << 16);
  let position = 0;
  return () => {
    const file = ifExists(() => openSync(getLogFile(key), "r"));
    if (file === undefined) return "";
    let text = "";
    for (let size = 1; size > 0; position += size) {
      size = readSync(file, buffer, 0, buffer.length, position);
      text += decoder.write(buffer.subarray(0, size));
    }
    closeSync(file);
    return text;
  };
}

export const showLogs: Handler = async ({ options }, host) => {
  const found = await requireRun(host, options.run);
  const readOn = openLogReader(found);
  let log = "";
  let isEmpty = true;
  function take(): void {
    const text = readOn();
    isEmpty &&= text === "";
    if (options.follow && host.write) host.write(text);
    else log += text;
  }
  while (options.follow && isLive(found)) {
    take();
    await sleep(POLL_MS);
  }
  // If the run's process died, loading the run writes the end of its log.
  const run = options.follow ? await loadCurrentRun(found) : found;
  take();
  // A run from an earlier release has only its report.
  if (isEmpty) log = readText(getReportFile(run)) ?? "Nothing yet.";
  return {
    text: log.trimEnd(),
    json: { ...buildState(run), log },
    exitCode: options.follow ? chooseRunExitCode(run) : 0,
  };
};
