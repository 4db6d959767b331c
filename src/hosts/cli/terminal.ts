import { isDone, type Run } from "../../core/run.ts";
import type { Presenter } from "../../lifecycle/host.ts";
import { fitToColumns } from "../../views/columns.ts";
import { withoutWorkflowCommands } from "../../views/inert.ts";
import { describeProgress } from "../../views/progress.ts";
import { describeActivity, trackProgress } from "../../views/transcript.ts";

const REDRAW_MS = 1000;
const STYLES = { dim: 2, bold: 1, green: 32, yellow: 33 };

/** In a job of GitHub Actions, nothing that an agent or a test has said may pass for a command to the runner. */
export const escapeForLog = (text: string): string =>
  process.env.GITHUB_ACTIONS ? withoutWorkflowCommands(text) : text;

interface Terminal extends Presenter {
  /** Keeps the progress line out of the way while something else has the screen. */
  suspend<T>(work: () => Promise<T>): Promise<T>;
}

/** The agent's activity scrolls by over one progress line. When piped, all is plain lines. */
export function createTerminal(stream: NodeJS.WriteStream): Terminal {
  const isInteractive = stream.isTTY === true && process.env.TERM !== "dumb";
  const paint = (style: keyof typeof STYLES, text: string): string =>
    isInteractive && !process.env.NO_COLOR ? `\x1b[${STYLES[style]}m${text}\x1b[0m` : text;
  let live: Run | undefined;
  let isHidden = false;
  const takeProgressLine = trackProgress();
  let timer: NodeJS.Timeout | undefined;

  function draw(above = ""): void {
    if (!isInteractive || isHidden) {
      stream.write(escapeForLog(above));
      return;
    }
    const line = live
      ? paint("bold", fitToColumns(describeProgress(live, Date.now()), Math.max(10, stream.columns || 80) - 1))
      : "";
    stream.write(`\r\x1b[2K${above}${line}`);
  }

  return {
    notice: ({ kind, text }) => draw(`${kind === "progress" ? text : paint("yellow", text)}\n`),

    progress(run) {
      live = run;
      if (isInteractive) {
        timer ??= setInterval(draw, REDRAW_MS).unref();
        draw();
      } else draw(takeProgressLine(run, Date.now())?.concat("\n"));
    },

    activity(task, activity) {
      const text = describeActivity(live, task, activity);
      if (text === undefined) return;
      const style = activity.kind === "tool" ? "dim" : "yellow";
      draw(`${activity.kind === "text" ? text : paint(style, text)}\n`);
    },

    report(text, run) {
      clearInterval(timer);
      live = undefined;
      draw(`\n${text.replace(/^.*/, (verdict) => paint(isDone(run) ? "green" : "yellow", verdict))}\n`);
    },

    async suspend(work) {
      if (isInteractive) stream.write("\r\x1b[2K");
      isHidden = true;
      try {
        return await work();
      } finally {
        isHidden = false;
      }
    },
  };
}
