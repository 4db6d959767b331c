import type { TurnEnd } from "../../../core/turn.ts";
import type { ToolCall } from "../../../engine/agent.ts";
import { toFailedEnd } from "../../output.ts";
import { assembleReply, describeToolCall, describeUsage, type ModelStep } from "../steps.ts";
import { NO_ANSWER, Turn, type TurnOptions } from "../turn.ts";
import type { Api } from "./api.ts";
import { type HostEvent, readFailure } from "./events.ts";

const UNANSWERED = toFailedEnd({
  kind: "transient",
  message: "OpenCode ended the turn without an answer from the model",
});

/** For a request whose failure changes nothing: the ask was answered meanwhile, or the host is gone. */
const send = (request: Promise<unknown> | undefined): void => void request?.catch(() => undefined);

export function followTurn(options: TurnOptions, api: Api): Turn<HostEvent> {
  const { session, report } = options;
  const steps = new Map<string, ModelStep>();
  const calls = new Map<string, ToolCall>();
  let promptId: string | undefined;
  let brokeOff: TurnEnd | undefined;
  const turn: Turn<HostEvent> = new Turn(options, {
    handle,
    stop: (id) => send(api.session("interrupt", id)),
    end() {
      if (turn.refusedBy === "person" && brokeOff?.ended === "interrupted") return { ended: "denied" };
      return brokeOff ?? (steps.size > 0 ? assembleReply([...steps.values()]) : UNANSWERED);
    },
  });

  function ensureStep(id: string): ModelStep {
    if (!steps.has(id)) turn.refusedBy = undefined;
    const step = steps.get(id) ?? { texts: new Map(), callsTools: false };
    steps.set(id, step);
    return step;
  }

  /** While the prompt is on its way, the session's events are about something else. */
  function onEventBeforeDelivery({ type, data }: HostEvent): void {
    if (type === "session.inbox.enqueued" && data.item.payload?.metadata?.ralph === turn.mark) promptId = data.inboxID;
    else if (!promptId) return;
    else if (type === "session.inbox.delivered" && data.inboxID === promptId) turn.onBusy(session);
    else if (type === "session.inbox.cancelled" && data.inboxID === promptId) turn.finish({ ended: "interrupted" });
    else if (type === "session.execution.failed") turn.finish(toFailedEnd(readFailure(data.error)));
    else if (type === "session.execution.interrupted") {
      turn.abort();
      // Left in the inbox, the prompt would run with the user's next message. Sent again, it starts now and is stopped.
      send(api.session("prompt", session, { id: promptId, text: "" }));
    }
  }

  function onExecution({ type, data }: HostEvent, own: boolean): void {
    if (own && type === "session.execution.failed") brokeOff = toFailedEnd(readFailure(data.error));
    else if (own) brokeOff = type === "session.execution.interrupted" ? { ended: "interrupted" } : undefined;
    if (type === "session.execution.started") turn.onBusy(data.sessionID);
    else turn.onIdle(data.sessionID);
  }

  function onWork({ type, data }: HostEvent, own: boolean): void {
    if (type === "session.text.ended" && own) {
      ensureStep(data.assistantMessageID).texts.set(String(data.ordinal), data.text);
      if (data.text) report({ kind: "text", text: data.text });
    } else if (type === "session.tool.input.started") {
      // A call whose arguments were cut off is never announced as called, and keeps these empty ones.
      calls.set(data.id, describeToolCall(data.name, {}));
      if (own) ensureStep(data.assistantMessageID).callsTools = true;
    } else if (type === "session.tool.called") {
      const call = describeToolCall(calls.get(data.id)?.name ?? "tool", data.input);
      calls.set(data.id, call);
      report(call);
    } else if (type === "session.tool.success") onResult(data, JSON.stringify(data.content ?? ""));
    else if (type === "session.tool.failed") onResult(data, data.error.message);
    else if (type === "session.retry.scheduled") {
      const failure = own ? readFailure(data.error) : undefined;
      report({ kind: "retrying", message: data.error.message, waitMs: data.at - Date.now(), failure });
    } else if ("tokens" in data && data.tokens) describeUsage(data.tokens, data.cost).forEach(report);
    if (type === "session.step.ended" && own) ensureStep(data.assistantMessageID).finish = data.finish;
  }

  function onResult({ id, sessionID }: { id: string; sessionID: string }, output: string): void {
    report({ kind: "result", call: calls.get(id) ?? describeToolCall("tool", {}), output, by: sessionID });
    calls.delete(id);
  }

  function handle(event: HostEvent): void {
    const { type, data } = event;
    const own = data.sessionID === session;
    if (type === "session.deleted" && own) turn.finish({ ended: "deleted" });
    else if (turn.stage === "sent") {
      if (own) onEventBeforeDelivery(event);
    } else if (type === "permission.asked") {
      turn.onPermissionAsk(data.id, `${data.action} ${data.resources.join(", ")}`, (message) =>
        send(api.reply(data.sessionID, data.id, message ? { decision: "reject", message } : { decision: "once" })),
      );
    } else if (type === "permission.replied") turn.onAnswer(data.requestID, data.reply === "reject");
    else if (type === "form.created")
      turn.onAsk(data.id, () => send(api.cancelForm?.(data.sessionID, data.id, NO_ANSWER)));
    else if (type === "form.replied" || type === "form.cancelled") turn.onAnswer(data.id, type === "form.cancelled");
    else if (type.startsWith("session.execution.") || type === "rpc.ralphproof.held") onExecution(event, own);
    else onWork(event, own);
  }

  return turn;
}
