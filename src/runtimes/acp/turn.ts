// Follows one turn: the agent's updates become activities, and its asks get their answers.

import type { TurnEnd } from "../../core/turn.ts";
import type { ToolCall, TurnRequest } from "../../engine/agent.ts";
import { toOneLine } from "../../lib/text.ts";
import { Speech, toFailedEnd, toToolCall } from "../output.ts";
import type { ReportActivity } from "../runtime.ts";
import { findFailureInEnding } from "./failures.ts";
import { extractText, type PermissionAsk, type ToolUpdate, type Update } from "./messages.ts";
import { findShellCommand, isAllowed } from "./permissions.ts";
import type { Profile } from "./profiles.ts";

const ENDED = ["completed", "failed"];
/** An agent that says that it tries again is still waiting for its provider. */
const RETRYING = /\bretry(ing)?\b|attempt \d+ ?(of|\/)/i;

const HARMLESS_NOTICE = /^(\w+ )?warning: |context compacted/i;

interface Call {
  known: ToolUpdate;
  reported?: ToolCall;
}

interface TurnContext {
  request: TurnRequest;
  profile: Profile;
  approvesAll: boolean;
  report: ReportActivity;
  /** The session's cost so far, and the tokens of one request, where updates tell them. */
  onUsage(usage: { sessionCost?: number | undefined; tokens?: number | undefined }): void;
}

export class Turn {
  /** When the agent last gave a sign of work. */
  activeAt = performance.now();
  /** The first line that is no message, if the agent has printed one since its last sign of work. */
  stray: string | undefined;
  /** The last thing that happened is that we refused an ask. */
  wasRefused = false;
  readonly #speech = new Speech();
  readonly #calls = new Map<string, Call>();
  readonly #refused = new Set<string>();
  /** The pieces of the text that the agent is saying. */
  #pieces: string[] = [];
  #messageId: string | undefined;
  /** The program's own words, while they are the last thing that happened. */
  #notice = "";
  #hasWorked = false;
  #hasTokens = false;

  constructor(readonly context: TurnContext) {}

  /** A tool call is under way, during which the agent may rightly be silent for long. */
  get isInCall(): boolean {
    return this.#calls.size > 0;
  }

  get isOnlyInSubagents(): boolean {
    return this.isInCall && [...this.#calls.values()].every(({ known }) => known.kind === "think");
  }

  get closingText(): string {
    return this.#pieces.join("").trim();
  }

  /** Whether the update is about a call of this turn that is under way. A subagent's come under another session. */
  waitsFor({ toolCallId }: Update): boolean {
    return this.#calls.has(toolCallId);
  }

  #noteWork(): void {
    this.activeAt = performance.now();
    this.stray = undefined;
    this.#notice = "";
  }

  #endText(): void {
    const text = this.#pieces.splice(0).join("");
    if (!text.trim()) return;
    this.#hasWorked = true;
    this.context.report({ kind: "text", text });
  }

  #onText({ content, messageId, _meta }: Update): void {
    const text = extractText(content);
    if (!text || this.context.profile.asides?.test(text)) return;
    this.#noteWork();
    // A subagent's words are no part of the reply.
    if (_meta?.isSubagents) return;
    if (!messageId && this.context.profile.notices?.test(text) && !text.includes("<promise>")) {
      this.#notice = HARMLESS_NOTICE.test(text) ? "" : text.trim();
      return;
    }
    if (messageId && messageId !== this.#messageId) this.goOn();
    this.#messageId = messageId;
    this.wasRefused = false;
    this.#pieces.push(text);
    this.#speech.add(text);
  }

  /**
   * Updates to a call hold only what has changed. The call is reported once its input is complete: when it runs, or
   * when the agent asks permission for it, which `isAsked` says.
   */
  #onCall(update: ToolUpdate, isAsked: boolean): Call {
    this.#noteWork();
    this.#hasWorked = true;
    const call = this.#calls.get(update.toolCallId) ?? { known: update };
    if (!this.#calls.has(update.toolCallId) && !ENDED.includes(update.status ?? "")) this.goOn();
    call.known = {
      ...call.known,
      ...Object.fromEntries(Object.entries(update).filter(([, value]) => value !== undefined)),
    };
    this.#calls.set(update.toolCallId, call);
    const { kind = "other", status = "", title = "", rawInput, locations, content, rawOutput } = call.known;
    if (!call.reported && (isAsked || status === "in_progress" || ENDED.includes(status))) {
      const command = findShellCommand(call.known, this.context.profile);
      const input = JSON.stringify({ command, path: locations?.[0]?.path, description: title, ...rawInput });
      call.reported = toToolCall(kind === "execute" ? "shell" : kind, input);
      this.context.report(call.reported);
    }
    if (call.reported && ENDED.includes(status)) {
      this.#calls.delete(update.toolCallId);
      // Some agents number their shells and name their processes, which differ each time.
      const output = (JSON.stringify(content ?? rawOutput) ?? "").replace(/(?<=PGID: |shellId: )\d+/g, "");
      this.context.report({ kind: "result", call: call.reported, output, by: "" });
    }
    return call;
  }

  handle(update: Update): void {
    const { sessionUpdate: kind, cost, _meta, content } = update;
    const tokens = kind === "agent_message_chunk" ? _meta?.usage : undefined;
    if (tokens) this.#hasTokens = true;
    this.context.onUsage({ sessionCost: cost?.amount, tokens });
    if (kind === "agent_message_chunk") this.#onText(update);
    else if (kind === "tool_call_update" && this.#refused.has(update.toolCallId)) this.#noteWork();
    else if (kind === "tool_call" || kind === "tool_call_update") this.#onCall(update, false);
    else if (kind === "plan" || (kind === "agent_thought_chunk" && !RETRYING.test(extractText(content))))
      this.#noteWork();
  }

  /** Whether the call may run. It may not if `canAllow` is false. A call that is refused is no longer waited for. */
  #decide(asked: ToolUpdate, canAllow: boolean): boolean {
    const { request, profile, approvesAll, report } = this.context;
    const { known, reported } = this.#onCall(asked, true);
    const what = toOneLine(`${reported?.name} ${reported?.summary}`, 300);
    const isFree = isAllowed(known, request, profile);
    if (canAllow && (isFree || (approvesAll && !request.readOnly))) {
      if (!isFree) report({ kind: "approved", what });
      return true;
    }
    if (!request.readOnly) report({ kind: "refused", what });
    this.#calls.delete(asked.toolCallId);
    return false;
  }

  /** Decides on a subagent's call, of which no update will come. */
  allows(asked: ToolUpdate): boolean {
    const isPermitted = this.#decide(asked, true);
    this.#calls.delete(asked.toolCallId);
    return isPermitted;
  }

  /** The id of the option to choose. An option that would hold for later asks too is never taken. */
  answer({ toolCall: asked, options }: PermissionAsk): string | undefined {
    this.#refused.delete(asked.toolCallId);
    const findOption = (kind: string): string | undefined => options.find((option) => option.kind === kind)?.optionId;
    if (this.#decide(asked, findOption("allow_once") !== undefined)) return findOption("allow_once");
    this.#refused.add(asked.toolCallId);
    this.wasRefused = true;
    return findOption("reject_once");
  }

  /** The agent goes on working, so what it has said is not its closing text. */
  goOn(): void {
    this.#endText();
    this.#speech.markEarlier();
    this.wasRefused = false;
    this.#noteWork();
  }

  /** How the turn ends, once the agent has answered its prompt in the ordinary way. */
  end(tokens = 0): TurnEnd {
    // Hooks and the like may speak after the model's last word.
    const notice = this.closingText.endsWith("</promise>") ? "" : this.#notice;
    const hasTokens = this.#hasTokens || tokens > 0;
    const ending = { pieces: this.#pieces, notice, hasWorked: this.#hasWorked, hasTokens };
    const failure = findFailureInEnding(ending, this.context.profile);
    if (failure) return toFailedEnd(failure);
    this.#endText();
    return this.#speech.reply();
  }
}
