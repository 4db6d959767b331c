import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { Answer } from "../../commands/tools/index.ts";

/** How long an answer waits for its caller. An older one would only mislead a later call. */
const KEPT_MS = 10 * 60_000;

interface Work {
  call: { name: string; args: unknown };
  controller: AbortController;
  answer: Promise<Answer>;
  /** The caller was told to call again, and has not yet. */
  awaitsCaller: boolean;
}

type Start = (signal: AbortSignal) => Promise<Answer>;

function sayStillRunning(name: string): Answer {
  const next = `The work goes on. Call ${name} again with the same arguments to wait for its result.`;
  return { text: JSON.stringify({ status: "running", next }), failed: false };
}

/**
 * A client cancels a call that outlasts its time limit, and the work with it. So such a call is answered in time, its
 * work goes on, and the same call made again waits for that work and starts none.
 */
export class LongCalls {
  private readonly all = new Set<Work>();

  async answer(call: Work["call"], start: Start, signal: AbortSignal, limitMs: number): Promise<Answer> {
    const isSame = (work: Work): boolean => work.awaitsCaller && isDeepStrictEqual(work.call, call);
    const work = [...this.all].find(isSame) ?? this.begin(call, start);
    work.awaitsCaller = false;
    const abort = (): void => work.controller.abort();
    signal.addEventListener("abort", abort);
    if (signal.aborted) abort();
    const timer = new AbortController();
    const answer = await Promise.race([work.answer, sleep(limitMs, undefined, { signal: timer.signal })]);
    timer.abort();
    signal.removeEventListener("abort", abort);
    work.awaitsCaller = !answer && !signal.aborted;
    if (!work.awaitsCaller) this.all.delete(work);
    return answer ?? sayStillRunning(call.name);
  }

  /** Aborts all work that is under way. */
  abort(): void {
    for (const { controller } of this.all) controller.abort();
  }

  private begin(call: Work["call"], start: Start): Work {
    const controller = new AbortController();
    const work = { call, controller, answer: start(controller.signal), awaitsCaller: false };
    this.all.add(work);
    void work.answer.then(() => work.awaitsCaller && setTimeout(() => this.all.delete(work), KEPT_MS).unref());
    return work;
  }
}
