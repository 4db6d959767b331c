import type { TurnEnd } from "../../../core/turn.ts";
import type { Activity } from "../../../engine/agent.ts";
import { toFailedEnd } from "../../output.ts";
import { describeToolCall, describeUsage } from "../steps.ts";
import { NO_ANSWER, Turn, type TurnOptions } from "../turn.ts";
import type { HostEvent, Message, Part } from "./events.ts";
import { extractWords, readRetryFailure } from "./failure.ts";
import { Transcript } from "./transcript.ts";

const CIRCLING = toFailedEnd({ kind: "overflow", message: "the context overflows again after each compaction" });

/** How long after an idle the events that say how the turn ended may still come. */
const LATE_EVENTS_MS = 3000;

/** Sends a request whose failure changes nothing: the ask was answered meanwhile, or the host is gone. */
type Post = (url: string, body?: object) => void;

function describePart(part: Part): Activity[] {
  if (part.type === "step-finish" && part.tokens) return describeUsage(part.tokens, part.cost);
  if (part.type === "text" && part.time?.end && part.text) return [{ kind: "text", text: part.text }];
  if (!part.tool || !part.state || part.state.status === "pending") return [];
  return [describeToolCall(part.tool, part.state.input)];
}

export function followTurn(options: TurnOptions, post: Post): Turn<HostEvent> & { brokeOffAtRefusal(): boolean } {
  const { session, report } = options;
  const transcript = new Transcript();
  const turn = new Turn<HostEvent>(options, {
    handle,
    stop: (id) => post(`/session/${id}/abort`),
    end: () => findEnd() ?? { ended: "interrupted" },
    onAbort: () => unexplained && markIdle(),
  });
  const reported = new Set<string>();
  /** Set while the session is idle and its events do not yet say why. */
  let unexplained: NodeJS.Timeout | undefined;

  /**
   * The turn ended only because we refused an ask. The host then refuses the step's other asks without our message,
   * and stops at a refusal that has none.
   */
  const brokeOffAtRefusal = (): boolean => turn.refusedBy === "us" && !transcript.end() && transcript.endsInTools();

  function findEnd(): TurnEnd | undefined {
    if (brokeOffAtRefusal()) return transcript.reply();
    return transcript.end() ?? (turn.refusedBy === "person" ? { ended: "denied" } : undefined);
  }

  function stopWaiting(): void {
    clearTimeout(unexplained);
    unexplained = undefined;
  }

  function markIdle(): void {
    stopWaiting();
    turn.onIdle(session);
  }

  /** An idle can come before the last message is complete, and after Esc before its error is stored. */
  function onIdle(): void {
    if (turn.aborting || turn.stage !== "begun" || findEnd()) markIdle();
    else unexplained ??= setTimeout(markIdle, LATE_EVENTS_MS);
  }

  function onStatus(id: string, { type, message = "", next }: { type: string; message?: string; next?: number }): void {
    const own = id === session;
    if (type === "idle") {
      if (own) onIdle();
      else turn.onIdle(id);
      return;
    }
    if (own) stopWaiting();
    turn.onBusy(id);
    if (type !== "retry") return;
    if (own) transcript.noteRetry();
    const failure = own ? readRetryFailure(message) : undefined;
    report({ kind: "retrying", message: extractWords(message), failure, ...(next && { waitMs: next - Date.now() }) });
  }

  /** True only the first time that a key is given, since the host announces a part again at each change. */
  function isNew(key: string): boolean {
    if (reported.has(key)) return false;
    reported.add(key);
    return true;
  }

  function onPart(part: Part, by: string): void {
    const own = by === session;
    if (own) transcript.addPart(part);
    const activities = describePart(part);
    const [activity] = activities;
    if (activity && isNew(part.id)) {
      if (own || activity.kind !== "text") activities.forEach(report);
      if (own && part.type === "step-finish" && part.reason === "stop" && turn.isAlone()) report({ kind: "closing" });
    }
    const { status, output, error } = part.state ?? {};
    if (activity?.kind === "tool" && (status === "completed" || status === "error") && isNew(`${part.id} result`))
      report({ kind: "result", call: activity, output: JSON.stringify(output ?? error ?? ""), by });
  }

  function onMessage(message: Message): void {
    if (transcript.addMessage(message)) {
      turn.refusedBy = undefined;
      if (message.time.completed === undefined) stopWaiting();
    }
    if (transcript.isCircling()) turn.abort(CIRCLING);
  }

  function handle({ type, properties }: HostEvent): void {
    const own = properties.sessionID === session;
    if (type === "session.deleted" && own) turn.finish({ ended: "deleted" });
    else if (type === "session.error" && own) {
      transcript.error ??= properties.error;
      // An unknown agent fails before anything begins, and no idle follows.
      if (turn.stage !== "begun") turn.finish(transcript.end() ?? { ended: "interrupted" });
    } else if (type === "permission.asked" && properties.permission === "doom_loop") {
      // This ask grants nothing, and a refusal would end the turn as an error. The engine judges repeats by their
      // results.
      post(`/permission/${properties.id}/reply`, { reply: "once" });
    } else if (type === "permission.asked") {
      turn.onPermissionAsk(properties.id, `${properties.permission} ${properties.patterns.join(", ")}`, (message) =>
        post(`/permission/${properties.id}/reply`, { reply: message ? "reject" : "once", message }),
      );
    } else if (type === "question.asked") {
      const answers = properties.questions.map(() => [NO_ANSWER]);
      turn.onAsk(properties.id, () => post(`/question/${properties.id}/reply`, { answers }));
    } else if ("requestID" in properties) {
      const rejected = type === "question.rejected" || (type === "permission.replied" && properties.reply === "reject");
      turn.onAnswer(properties.requestID, rejected);
    } else if (transcript.promptId === undefined) {
      if (type === "message.part.updated" && properties.part.metadata?.ralph === turn.mark)
        transcript.promptId = properties.part.messageID;
    } else if (type === "session.status") onStatus(properties.sessionID, properties.status);
    else if (type === "message.part.updated") onPart(properties.part, properties.sessionID);
    else if (type === "message.updated" && own) onMessage(properties.info);
    if (unexplained && findEnd()) markIdle();
  }

  return Object.assign(turn, { brokeOffAtRefusal });
}
