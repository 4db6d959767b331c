import { randomUUID } from "node:crypto";
import type { TurnEnd } from "../../../core/turn.ts";
import type { Activity } from "../../../engine/agent.ts";
import { NO_ANSWER } from "../opencode/asks.ts";
import { toolActivity, usageActivity } from "../opencode/steps.ts";
import { type Turn, type TurnOptions, trackTurn } from "../opencode/turn.ts";
import type { HostEvent, Part } from "./events.ts";
import { createTranscript } from "./transcript.ts";

const CIRCLING: TurnEnd = {
  ended: "failed",
  failure: { kind: "overflow", message: "the context overflows again after each compaction" },
};

/** Sends a request whose failure changes nothing: the ask was answered meanwhile, or the host is gone. */
type Post = (url: string, body?: object) => void;

function activityOf(part: Part): Activity | undefined {
  if (part.type === "step-finish" && part.tokens) return usageActivity(part.tokens, part.cost);
  if (part.type === "text" && part.time?.end && part.text) return { kind: "text", text: part.text };
  if (!part.tool || !part.state || part.state.status === "pending") return undefined;
  return toolActivity(part.tool, part.state.input);
}

export function followTurn(options: TurnOptions, post: Post): Turn<HostEvent> {
  const { session, report } = options;
  const mark = randomUUID();
  const transcript = createTranscript();
  const turn = trackTurn(options, { stop: (id) => post(`/session/${id}/abort`), end: transcript.end });
  const reported = new Set<string>();
  let stored = false;

  function onStatus(id: string, { type, message = "", next }: { type: string; message?: string; next?: number }): void {
    if (type === "retry") report({ kind: "retrying", message, ...(next && { waitMs: next - Date.now() }) });
    if (type === "idle") turn.idle(id);
    else turn.busy(id);
  }

  function onPart(part: Part, own: boolean): void {
    if (own) transcript.part(part);
    const activity = reported.has(part.id) ? undefined : activityOf(part);
    if (!activity) return;
    reported.add(part.id);
    if (own || activity.kind !== "text") report(activity);
    if (own && part.type === "step-finish" && part.reason === "stop" && turn.isAlone()) report({ kind: "closing" });
  }

  function handle({ type, properties }: HostEvent): void {
    const own = properties.sessionID === session;
    if (turn.stage() === "over") return;
    if (type === "session.deleted" && own) turn.finish({ ended: "deleted" });
    else if (type === "session.error" && own) {
      transcript.error(properties.error);
      // An unknown agent fails before anything begins, and no idle follows.
      if (turn.stage() !== "begun") turn.finish(transcript.end(false));
    } else if (type === "permission.asked") {
      turn.permissionAsked(properties.id, `${properties.permission} ${properties.patterns.join(", ")}`, (message) =>
        post(`/permission/${properties.id}/reply`, { reply: message ? "reject" : "once", message }),
      );
    } else if (type === "question.asked") {
      const answers = properties.questions.map(() => [NO_ANSWER]);
      turn.asked(properties.id, () => post(`/question/${properties.id}/reply`, { answers }));
    } else if ("requestID" in properties) {
      const rejected = type === "question.rejected" || (type === "permission.replied" && properties.reply === "reject");
      turn.answered(properties.requestID, rejected);
    } else if (!stored) stored = type === "message.part.updated" && properties.part.metadata?.ralph === mark;
    else if (type === "session.status") onStatus(properties.sessionID, properties.status);
    else if (type === "message.part.updated") onPart(properties.part, own);
    else if (type === "message.updated" && own) {
      transcript.message(properties.info);
      if (transcript.isCircling()) turn.abort(CIRCLING);
    }
  }

  return { ...turn, mark, handle };
}
