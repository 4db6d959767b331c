// Runs the scripts that a reviewer hands in, under limits on time and output.
import type { ScratchCopy } from "../../checks/ports.ts";
import type { ProbeEnding, ProbeOptions, ProbeShell } from "../../checks/probes.ts";
import type { Masker } from "../../lib/masker.ts";
import { takeHead, takeTail, toOneLine, toPrintable } from "../../lib/text.ts";
import { systemClock } from "./clock.ts";
import { findProgram } from "./find-program.ts";
import type { Launcher } from "./launcher.ts";

/** In characters. A script that prints more is stopped. */
const FLOOD = 1 << 20;
const KEPT = { start: 1000, end: 2000 };

function shorten(output: string): string {
  if (output.length <= KEPT.start + KEPT.end) return output;
  return `${takeHead(output, KEPT.start)}\n${takeTail(output, KEPT.end)}`;
}

/** Gives what starts programs in a copy, in the sandbox if there is one. */
export type LaunchIn = (copy: ScratchCopy) => Launcher;

export function createProbeShell(open: () => Promise<LaunchIn>, masker: Masker): ProbeShell {
  // Models write for bash.
  const program = findProgram("bash") ? "bash" : "sh";

  async function start(args: string[], { copy, timeoutMs, signal }: ProbeOptions): Promise<ProbeEnding> {
    const launchIn = await open();
    const group = launchIn(copy)
      .with({ CI: "1", BASH_ENV: undefined })
      .start(program, args, { cwd: copy.directory, isScript: true, signal });
    let stopped: string | undefined;
    let output = "";
    function stop(cause: string): void {
      stopped ??= cause;
      group.stop();
    }
    for (const stream of Object.values(group.output)) {
      stream.setEncoding("utf8").on("data", (text: string) => {
        if (output.length < FLOOD) output += text;
        else stop("printed too much");
      });
    }
    const over = new AbortController();
    void systemClock.sleepAwake(timeoutMs, over.signal).then(() => {
      if (!over.signal.aborted) stop(`did not end within ${Math.round(timeoutMs / 1000)} s`);
    });
    const exit = await group.ended.finally(() => over.abort());
    // A flood may be cut in the middle of a secret, which could then not be known.
    const whole = output.length < FLOOD ? output : output.slice(0, output.lastIndexOf("\n") + 1);
    const shown = shorten(toPrintable(masker.mask(whole)).replaceAll(copy.directory, ".").trimEnd());
    if (exit === null) stopped ??= "was killed";
    return stopped ? { exit: null, stopped, output: shown } : { exit, output: shown };
  }

  return {
    async open() {
      await open();
    },

    // One stream keeps the order of the lines. The redirection shares the first line, so that line numbers hold.
    run: (script, options) => start(["-c", `exec 2>&1; ${script}`, "probe"], options),

    async findSyntaxError(script, options) {
      const { exit, output } = await start(["-n", "-c", script, "probe"], options);
      return exit === 0 ? undefined : toOneLine(output, 300);
    },
  };
}
