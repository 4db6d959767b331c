import { startGroup } from "../adapters/process/group.ts";
import type { Run } from "../core/run.ts";
import { oneLine } from "../core/text.ts";
import { stateOf } from "../formats/state-file.ts";

const NOTIFY_LIMIT_MS = 60_000;

/** Runs the --notify command, if there is one. Rejects if that fails. */
export async function notify(run: Run): Promise<void> {
  if (!run.settings.notify) return;
  const input = `${JSON.stringify(stateOf(run))}\n`;
  const signal = AbortSignal.timeout(NOTIFY_LIMIT_MS);
  const { child, ended } = startGroup(run.settings.notify, [], {
    cwd: run.directory,
    env: process.env,
    shell: true,
    input,
    signal,
  });
  let said = "";
  child.stdout.resume();
  child.stderr.on("data", (chunk: Buffer) => {
    said = (said + chunk).slice(-200);
  });
  if ((await ended) !== 0) throw new Error(`--notify failed: ${oneLine(said, 200) || "it did not exit with 0"}`);
}
