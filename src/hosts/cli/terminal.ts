import { isDone, type Run } from "../../core/run.ts";
import type { Presenter } from "../../lifecycle/host.ts";
import { fitted } from "../../views/columns.ts";
import { withoutWorkflowCommands } from "../../views/inert.ts";
import { progressLine } from "../../views/progress.ts";
import { activityText, progressLines } from "../../views/transcript.ts";

const REDRAW_MS = 1000;
const STYLES = { dim: 2, bold: 1, green: 32, yellow: 33 };

/** In a job of GitHub Actions, nothing that an agent or a test has said may pass for a command to the runner. */
export const forLog = (text: string): string => (process.env.GITHUB_ACTIONS ? withoutWorkflowCommands(text) : text);

interface Terminal extends Presenter {
  /** Keeps the progress line out of the way while something else has the screen. */
  suspended<T>(work: () => Promise<T>): Promise<T>;
}

/** The agent's activity scrolls by over one progress line. When piped, all is plain lines. */
export function createTerminal(stream: NodeJS.WriteStream): Terminal {
  const interactive = stream.isTTY === true && process.env.TERM !== "dumb";
  const paint = (style: keyof typeof STYLES, text: string): string =>
    interactive && !process.env.NO_COLOR ? `\x1b[${STYLES[style]}m${text}\x1b[0m` : text;
  let live: Run | undefined;
  let hidden = false;
  const nextLine = progressLines();
  let timer: NodeJS.Timeout | undefined;

  function draw(above = ""): void {
    if (!interactive || hidden) {
      stream.write(forLog(above));
      return;
    }
    const line = live
      ? paint("bold", fitted(progressLine(live, Date.now()), Math.max(10, stream.columns || 80) - 1))
      : "";
    stream.write(`\r\x1b[2K${above}${line}`);
  }

  return {
    notice: ({ kind, text }) => draw(`${kind === "progress" ? text : paint("yellow", text)}\n`),

    progress(run) {
      live = run;
      if (interactive) {
        timer ??= setInterval(draw, REDRAW_MS).unref();
        draw();
      } else draw(nextLine(run, Date.now())?.concat("\n"));
    },

    activity(task, activity) {
      const text = activityText(live, task, activity);
      if (text === undefined) return;
      draw(`${activity.kind === "text" ? text : paint(activity.kind === "tool" ? "dim" : "yellow", text)}\n`);
    },

    report(text, run) {
      clearInterval(timer);
      live = undefined;
      draw(`\n${text.replace(/^.*/, (verdict) => paint(isDone(run) ? "green" : "yellow", verdict))}\n`);
    },

    async suspended(work) {
      if (interactive) stream.write("\r\x1b[2K");
      hidden = true;
      try {
        return await work();
      } finally {
        hidden = false;
      }
    },
  };
}
