import { randomUUID } from "node:crypto";
import { oneLine } from "../../../core/text.ts";
import type { TurnEnd } from "../../../core/turn.ts";
import type { Activity } from "../../../engine/agent.ts";
import { type AskPolicy, NO_ANSWER, REFUSAL } from "../opencode/asks.ts";
import type { HostEvent, Part } from "./events.ts";
import { createTranscript } from "./transcript.ts";

/** When a background subagent ends, the host wakes its parent a moment later. */
const WAKE_UP_MS = 2000;
/** A host that does not confirm an abort is not waited for any longer. */
const ABORT_LIMIT_MS = 10_000;
const CIRCLING: TurnEnd = {
  ended: "failed",
  failure: { kind: "overflow", message: "the context overflows again after each compaction" },
};

export interface TurnOptions {
  session: string;
  asks: AskPolicy;
  report(activity: Activity): void;
  /** Sends a request whose failure changes nothing: the ask was answered meanwhile, or the host is gone. */
  post(url: string, body?: object): void;
}

/** Follows one prompt through the host's events, subagents included, until it has ended for good. */
export interface Turn {
  /** Goes into the prompt's metadata. Events before the host has stored that prompt belong to an earlier turn. */
  mark: string;
  /** The host is at work on the prompt, or the turn is over. */
  begun: Promise<void>;
  ended: Promise<TurnEnd>;
  handle(event: HostEvent): void;
  /** Has the host stop the turn, which then ends as `end`. */
  abort(end?: TurnEnd): void;
  finish(end: TurnEnd): void;
}

function deferred<T>(): { promise: Promise<T>; resolve(value: T): void } {
  let resolve: (value: T) => void = () => undefined;
  const promise = new Promise<T>((settle) => {
    resolve = settle;
  });
  return { promise, resolve };
}

function activityOf(part: Part): Activity | undefined {
  if (part.type === "step-finish" && part.tokens) {
    const { input, output, reasoning, cache } = part.tokens;
    return {
      kind: "usage",
      usage: { cost: part.cost ?? 0, tokens: input + output + reasoning + cache.read + cache.write },
    };
  }
  if (part.type === "text" && part.time?.end && part.text) return { kind: "text", text: part.text };
  if (!part.tool || !part.state || part.state.status === "pending") return undefined;
  const { description, ...input } = part.state.input;
  const subject = input.command ?? input.filePath ?? input.pattern ?? input.url ?? description ?? "";
  return { kind: "tool", name: part.tool, summary: oneLine(String(subject), 200), input: JSON.stringify(input) };
}

export function followTurn({ session, asks, report, post }: TurnOptions): Turn {
  const mark = randomUUID();
  const [begun, ended] = [deferred<void>(), deferred<TurnEnd>()];
  const transcript = createTranscript();
  const busy = new Set<string>();
  const reported = new Set<string>();
  const timers = new Map<string, NodeJS.Timeout>();
  let stage: "sent" | "stored" | "begun" | "over" = "sent";
  let aborting: TurnEnd | undefined;
  let refused = false;

  function cancelTimer(name: string): boolean {
    clearTimeout(timers.get(name));
    return timers.delete(name);
  }

  function later(name: string, ms: number, action: () => void): void {
    cancelTimer(name);
    timers.set(
      name,
      setTimeout(() => timers.delete(name) && action(), ms),
    );
  }

  function finish(end: TurnEnd): void {
    stage = "over";
    for (const name of [...timers.keys()]) cancelTimer(name);
    begun.resolve();
    ended.resolve(aborting ?? end);
  }

  function abort(end: TurnEnd = { ended: "interrupted" }): void {
    if (aborting || stage === "over") return;
    aborting = end;
    later("abort", ABORT_LIMIT_MS, () => finish(end));
    for (const id of busy) post(`/session/${id}/abort`);
    if (stage === "begun" && busy.size === 0) finish(end);
  }

  function onStatus(id: string, { type, message = "", next }: { type: string; message?: string; next?: number }): void {
    if (type === "retry") report({ kind: "retrying", message, ...(next && { waitMs: next - Date.now() }) });
    if (type !== "idle") {
      if (id === session) {
        stage = "begun";
        begun.resolve();
      }
      // An abort that comes before the host has begun is lost, so it is sent when it does.
      if (aborting && !busy.has(id)) post(`/session/${id}/abort`);
      busy.add(id);
      cancelTimer("wake-up");
    } else if (busy.delete(id) && stage === "begun") {
      const end = transcript.end(refused);
      if (busy.size > 0) {
        if (id === session && end.ended !== "replied") abort(end);
      } else if (id === session || aborting) finish(end);
      else later("wake-up", WAKE_UP_MS, () => finish(end));
    }
  }

  function onPermission(id: string, what: string): void {
    later(id, asks.waitMs, () => {
      post(`/permission/${id}/reply`, asks.approve ? { reply: "once" } : { reply: "reject", message: REFUSAL });
      if (!asks.approve) report({ kind: "refused", what });
    });
  }

  function onPart(part: Part, own: boolean): void {
    if (own) transcript.part(part);
    const activity = reported.has(part.id) ? undefined : activityOf(part);
    if (!activity) return;
    reported.add(part.id);
    if (own || activity.kind !== "text") report(activity);
  }

  function handle({ type, properties }: HostEvent): void {
    const own = properties.sessionID === session;
    if (stage === "over") return;
    if (type === "session.deleted" && own) finish({ ended: "deleted" });
    else if (type === "session.error" && own) {
      transcript.error(properties.error);
      // An unknown agent fails before anything begins, and no idle follows.
      if (stage !== "begun") finish(transcript.end(false));
    } else if (type === "permission.asked")
      onPermission(properties.id, `${properties.permission} ${properties.patterns.join(", ")}`);
    else if (type === "question.asked") {
      const answers = properties.questions.map(() => [NO_ANSWER]);
      later(properties.id, asks.waitMs, () => post(`/question/${properties.id}/reply`, { answers }));
    } else if ("requestID" in properties) {
      const byPerson = cancelTimer(properties.requestID);
      if (byPerson)
        refused = type === "question.rejected" || (type === "permission.replied" && properties.reply === "reject");
    } else if (stage === "sent") {
      if (type === "message.part.updated" && properties.part.metadata?.ralph === mark) stage = "stored";
    } else if (type === "session.status") onStatus(properties.sessionID, properties.status);
    else if (type === "message.part.updated") onPart(properties.part, own);
    else if (type === "message.updated" && own) {
      transcript.message(properties.info);
      if (transcript.isCircling()) abort(CIRCLING);
    }
  }

  return { mark, begun: begun.promise, ended: ended.promise, handle, abort, finish };
}
