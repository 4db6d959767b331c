import { closeSync, openSync, writeSync } from "node:fs";
import { sep } from "node:path";
import type { Shell } from "../../checks/ports.ts";
import type { CommandExit } from "../../checks/result.ts";
import type { Masker } from "../../lib/masker.ts";
import { createSummary } from "../../proof/output/summary.ts";
import { PRIVATE_FILE } from "../disk/files.ts";
import { systemClock } from "./clock.ts";
import type { Launcher } from "./launcher.ts";
import { couldNotRun } from "./missing-command.ts";

/** A check that prints without end must not fill the disk. */
const LOG_LIMIT = 16 << 20;

/** `newLog` gives the path for one command's full output. Secrets are masked in the log and in the result. */
export function createShell(runLauncher: Launcher, newLog: () => string, masker: Masker): Shell {
  return async (command, { directory, variables, withoutCi, timeoutMs, signal, onOutput }) => {
    // Test runners that would watch for changes run once when CI is set.
    const launcher = runLauncher.with({ CI: runLauncher.env.CI ?? (withoutCi ? undefined : "1"), ...variables });
    const log = openSync(newLog(), "w", PRIVATE_FILE);
    const summary = createSummary(directory);
    let logged = 0;
    function keep(text: string): void {
      if (logged > LOG_LIMIT) return;
      logged += text.length;
      try {
        writeSync(log, logged > LOG_LIMIT ? "\n[the rest of the output is not kept]\n" : text);
      } catch {
        // The disk is full. The excerpt still tells the result, and the next save reports the disk.
        logged = Number.POSITIVE_INFINITY;
      }
    }
    function take(text: string): void {
      if (text === "") return;
      summary.push(text);
      keep(text);
    }
    keep(`$ ${masker.mask(command)}\n`);

    const group = launcher.start(command, [], { cwd: directory, shell: true, isScript: true, signal });
    const streams = (["stdout", "stderr"] as const).map((name) => {
      const stream = masker.stream();
      group.output[name].setEncoding("utf8").on("data", (text: string) => {
        onOutput?.(name, text);
        take(stream.push(text));
      });
      return stream;
    });
    let timedOut = false;
    const over = new AbortController();
    void systemClock.sleepAwake(timeoutMs, over.signal).then(() => {
      timedOut = !over.signal.aborted;
      group.stop();
    });
    try {
      const code = await group.ended;
      for (const stream of streams) take(stream.end());
      const output = summary.finish();
      let verdict: CommandExit["verdict"] = "failed";
      if (timedOut) verdict = "timeout";
      else if (code === 0 && !signal.aborted) verdict = "passed";
      else if (couldNotRun({ command, directory, env: launcher.env, code, output: output.excerpt }))
        verdict = "missing";
      const files = output.files.map((file) => file.replace(`${directory}${sep}`, ""));
      return { ...output, files, command, verdict, category: timedOut ? "timeout" : output.category };
    } finally {
      over.abort();
      closeSync(log);
    }
  };
}
