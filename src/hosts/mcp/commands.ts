// The tools behind /ralph-loop and /super-ralph in Claude Code and Codex. No call lasts as long as a run.

import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { isLive } from "../../adapters/store/runs.ts";
import { readSlash } from "../../commands/slash.ts";
import { COMMANDS, findSlashCommand, runCommand } from "../../commands/table.ts";
import { type Caller, resolveHost } from "../../commands/tools/caller.ts";
import { text, words, workdir } from "../../commands/tools/fields.ts";
import { InputError } from "../../lib/errors.ts";
import { defineTool, type Tool } from "../../lib/tool.ts";
import { loadCurrentRun } from "../../lifecycle/find.ts";
import type { Presenter } from "../../lifecycle/host.ts";
import type { Ask, Question } from "../../modes/mode.ts";
import { renderRunReport } from "../../report/report.ts";
import { describeProgress } from "../../views/progress.ts";
import { awaitAnswer, findChoice } from "../answers.ts";

const POLL_MS = 100;
const WAIT_SECONDS = 50;
/** The share of a call's time that may be spent waiting. The rest is for reading the run. */
const WAITING_PART = 0.9;
const SLASHES = COMMANDS.flatMap(({ slash }) => slash ?? []);

/** Holds the question that a run is waiting to have answered, if any. */
type Questions = { open?: { question: Question; answer(text: string): void } };

/** `getLimitMs` is how long the client lets a call take. */
export function createCommandTools(getLimitMs: () => number): Tool<Caller>[] {
  const questionsByRun = new Map<string, Questions>();

  async function wait(jobId: string, seconds: number, { signal }: Caller): Promise<object> {
    const key = (await import("../../commands/tools/job-state.ts")).findJob(jobId);
    const findQuestion = (): Question | undefined => questionsByRun.get(key.id)?.open?.question;
    const deadline = Date.now() + Math.min(seconds * 1000, getLimitMs() * WAITING_PART);
    while (isLive(key) && !findQuestion() && Date.now() < deadline && !signal?.aborted) await sleep(POLL_MS);
    const run = await loadCurrentRun(key);
    const question = findQuestion();
    const { status } = run;
    if (question) return { jobId, status, question, next: "Ask the user, then call ralph_answer." };
    if (status !== "running") return { jobId, status, report: renderRunReport(run), next: "Show the user the report." };
    return { jobId, status, progress: describeProgress(run, Date.now()), next: "Call ralph_wait again." };
  }

  return [
    defineTool({
      name: "ralph_command",
      description:
        "Run one of Ralph's slash commands. Only when the user asks for it. One that starts a run gives a jobId.",
      input: z.strictObject({
        workdir,
        command: z.enum(SLASHES),
        text: text.default("").describe("What the user typed after the command, unchanged, options included"),
      }),
      async run(args, caller: Caller) {
        const command = findSlashCommand(args.command);
        if (!command) throw new Error(`there is no command ${args.command}`);
        const input = readSlash(args.text, command);
        // A resumed run keeps the settings that it began with.
        const options = { ...(command.name !== "resume" && caller.options), ...input.options };
        const questions: Questions = {};
        const notices: string[] = [];
        const host = resolveHost(args.workdir, caller);
        const presenter: Presenter = { ...host.presenter, notice: ({ text }) => void notices.push(text) };
        const ask: Ask = (question, signal) =>
          awaitAnswer(signal, (answer) => {
            questions.open = answer && { question, answer };
          });
        const reply = await runCommand(command, { ...input, options }, { ...host, presenter, ask });
        if (!("live" in reply)) return { text: reply.text };
        const { run, stopped } = reply.live;
        caller.track(reply.live);
        questionsByRun.set(run.id, questions);
        void stopped.then(() => questionsByRun.delete(run.id));
        return { jobId: run.id, notices, next: "Call ralph_wait." };
      },
    }),
    defineTool({
      name: "ralph_wait",
      description: "Wait until a job has a question for the user or has stopped, or until the time is up.",
      input: z.strictObject({ jobId: words, seconds: z.int().min(1).max(600).default(WAIT_SECONDS) }),
      run: ({ jobId, seconds }, caller: Caller) => wait(jobId, seconds, caller),
    }),
    defineTool({
      name: "ralph_answer",
      description: "Give a job the user's answer to its question, then wait as ralph_wait does.",
      input: z.strictObject({ jobId: words, answer: words.describe("A choice as written, or the user's own words") }),
      async run({ jobId, answer }, caller: Caller) {
        const open = questionsByRun.get(jobId)?.open;
        if (!open) throw new InputError("That job has no open question. Call ralph_wait.");
        const { choices } = open.question;
        const picked = findChoice(open.question, answer);
        if (!picked && !open.question.open)
          throw new InputError(`That is not one of the choices. Answer with one of: ${choices.join(", ")}.`);
        open.answer(picked ?? answer.trim());
        return wait(jobId, WAIT_SECONDS, caller);
      },
    }),
  ];
}
