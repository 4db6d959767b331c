// --detach runs the same command in a child process that has no terminal. The child reports how the start went, as a
// line of JSON on its standard output. The parent prints that report and exits.
import { once } from "node:events";
import { createInterface } from "node:readline";
import * as z from "zod";
import { startDetached } from "../../adapters/process/detached.ts";
import type { Run } from "../../core/run.ts";
import { buildState } from "../../formats/state-file.ts";
import { parseJson } from "../../lib/json.ts";
import { takeTail, toOneLine } from "../../lib/text.ts";
import type { Presenter } from "../../lifecycle/host.ts";
import { announceDetached, type System } from "../../views/night.ts";
import { chooseRunExitCode } from "../../views/verdict.ts";

/** A wrong key shows only in the model's first answer, so --detach waits this long for it. */
const FIRST_ANSWER_LIMIT_MS = 10_000;

const answerSchema = z.object({
  text: z.string(),
  json: z.unknown(),
  exitCode: z.number(),
  isError: z.boolean().optional(),
});
type Answer = z.infer<typeof answerSchema>;

export async function detach(argv: readonly string[], input: string | undefined): Promise<Answer> {
  const child = startDetached(argv, input);
  let stderr = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    stderr = takeTail(stderr + text, 2000);
  });
  // Until the run has started, Ctrl-C must reach the child.
  const interrupt = (): void => void child.kill("SIGINT");
  process.on("SIGINT", interrupt);
  const closed = once(child, "close");
  for await (const line of createInterface({ input: child.stdout })) {
    const answer = parseJson(answerSchema, line);
    if (!answer) continue;
    for (const stream of [child.stdout, child.stderr]) stream.destroy();
    child.unref();
    return answer;
  }
  const [code] = await closed;
  const text = `The run ended before it began: ${toOneLine(stderr, 600) || "it was interrupted"}`;
  return { text, json: { error: text }, exitCode: typeof code === "number" && code !== 0 ? code : 1, isError: true };
}

export const sendAnswer = (answer: Answer): void => void process.stdout.write(`${JSON.stringify(answer)}\n`);

/** The child's presenter. It reports once: at the model's first answer, when the run stops, or at the time limit. */
export function createStartReporter(): Presenter {
  let latest: Run | undefined;
  let hasAnswered = false;
  let timer: NodeJS.Timeout | undefined;
  function answer(run: Run | undefined, report?: string): void {
    if (hasAnswered || !run) return;
    hasAnswered = true;
    clearTimeout(timer);
    const hasFailedToStart = report !== undefined && chooseRunExitCode(run) !== 0;
    const text = report === undefined ? announceDetached(run, findSystem()) : `Run ${run.id}\n${report}`;
    sendAnswer({ text, json: buildState(run), exitCode: hasFailedToStart ? chooseRunExitCode(run) : 0 });
  }
  return {
    notice: () => undefined,
    progress(run) {
      latest = run;
      // The checks' first run may still refuse the start, however long it takes.
      if (run.tasks.some(({ step }) => step === "baseline")) return;
      timer ??= setTimeout(() => latest?.status === "running" && answer(latest), FIRST_ANSWER_LIMIT_MS);
    },
    activity(_task, { kind }) {
      if (kind === "text" || kind === "tool" || kind === "usage") answer(latest);
    },
    report: (text, run) => answer(run, text),
  };
}

function findSystem(): System {
  if (process.platform === "darwin") return "macos";
  return process.env.WSL_DISTRO_NAME ? "wsl" : "linux";
}
