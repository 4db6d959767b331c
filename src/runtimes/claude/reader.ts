import { interpretProviderError } from "../../core/provider-errors.ts";
import type { Failure, TurnEnd } from "../../core/turn.ts";
import type { ToolCall } from "../../engine/agent.ts";
import { parseJson } from "../../lib/json.ts";
import { Speech, toFailedEnd, toToolCall } from "../output.ts";
import type { OutputReader } from "../program.ts";
import type { ReportActivity } from "../runtime.ts";
import { type ClaudeEvent, type Clues, Event, readClaudeFailure, type Tokens } from "./events.ts";
import { NO_TOTALS, readStoredTotals, type Totals } from "./transcript.ts";

/** Claude Code tries a rejected key as often as any other error. Two retries leave it room to renew a login. */
const LOGIN_RETRIES = 2;

/** How the tools that wait for a background task say that it goes on. */
const STILL_RUNNING = /<status>running<\/status>/;

const GUESSED_BUDGET: Failure = {
  kind: "permanent",
  message:
    "Claude Code ended the turn at --max-cost, going by a price that it guessed for this model. Go on with --max-cost none and --max-tokens.",
};

/** A turn that we have stopped ourselves ends as interrupted, whatever the program says. */
const BROKE_OFF = toFailedEnd({ kind: "crashed", message: "`claude` was told to stop during the turn." });

/** Reads the events of `claude -p`. */
export class ClaudeReader implements OutputReader {
  session: string | undefined;
  private file: string | undefined;
  private result: ClaudeEvent<{ type: "result" }> | undefined;
  private rejection: Failure | undefined;
  private answeredAt = 0;
  private hasBusySubagents = false;
  /** The message that the agent's last text came in. */
  private lastMessageId = "";
  private readonly speech = new Speech();
  private readonly clues: Clues = {};
  private readonly calls = new Map<string, ToolCall>();
  private readonly denied = new Set<string>();
  private readonly messages = new Map<string, Tokens>();
  private readonly reported = { cost: 0, tokens: 0 };
  private readonly before: Totals;

  constructor(
    private readonly findTranscript: (session: string) => string | undefined,
    resumed: string | undefined,
    private readonly lingerMs: number,
    private readonly report: ReportActivity,
  ) {
    this.before = resumed ? readStoredTotals(findTranscript(resumed)) : NO_TOTALS;
  }

  get isFinished(): boolean {
    // Claude Code does not leave while a command runs in the background, and a server never ends.
    const lingering = this.result && !this.hasBusySubagents && Date.now() - this.answeredAt > this.lingerMs;
    return Boolean(this.rejection || lingering);
  }

  readLine(line: string): void {
    const event = parseJson(Event, line);
    if (!event) return;
    if (event.type === "system" && event.subtype === "init") {
      this.session ??= event.session_id;
      // Background work that ends wakes the agent again, for another result.
      if (!this.isFinished) this.result = undefined;
    }
    this.poll(false);
    if (event.type === "assistant") this.onMessage(event);
    else if (event.type === "user") this.onToolResults(event);
    else if (event.type === "stream_event") this.count(event.api_message_id, event.event.usage);
    else if (event.type === "rate_limit_event") this.onRateLimit(event);
    else if (event.type === "result") this.onAnswer(event);
    else if (event.subtype === "permission_denied") this.onDenial(event);
    else if (event.subtype === "api_retry") this.onRetry(event);
    else if (event.subtype === "background_tasks_changed") this.onBackgroundTasks(event);
  }

  poll(over: boolean): void {
    if (!this.session) return;
    // A session can be resumed only once its transcript exists, a moment after its id is printed.
    if (!this.file) {
      const file = this.findTranscript(this.session);
      if (file || over) this.report({ kind: "session", id: this.session, ...(file && { file }) });
      this.file = file;
    }
    if (over) this.countUpTo(readStoredTotals(this.file));
  }

  /** Whether Claude Code said that it knows no such session. */
  get isSessionGone(): boolean {
    return !this.session && !!this.result?.errors.some((error) => error.startsWith("No conversation found"));
  }

  /** Undefined if Claude Code did not say how the turn went. */
  end(): TurnEnd | undefined {
    if (this.rejection) return toFailedEnd(this.rejection);
    if (this.result?.terminal_reason?.startsWith("aborted")) return BROKE_OFF;
    if (!this.result) return undefined;
    const { subtype, is_error, modelUsage, result } = this.result;
    if (subtype === "error_max_budget_usd")
      return modelUsage.guessed ? toFailedEnd(GUESSED_BUDGET) : { ended: "spent" };
    if (is_error || subtype !== "success") return toFailedEnd(readClaudeFailure(this.result, this.clues));
    // The result repeats the last message, which matters if none of the messages could be read.
    if (!this.lastMessageId) this.speech.add(result ?? "");
    return this.speech.reply();
  }

  private onRateLimit({ rate_limit_info: { status, resetsAt } }: ClaudeEvent<{ type: "rate_limit_event" }>): void {
    this.clues.resetsAt = status === "rejected" ? resetsAt : undefined;
  }

  private onAnswer(result: ClaudeEvent<{ type: "result" }>): void {
    this.result = result;
    this.answeredAt = Date.now();
    for (const denial of result.permission_denials) this.onDenial(denial);
    this.countUpTo(result.modelUsage);
  }

  private onBackgroundTasks({ tasks }: ClaudeEvent<{ subtype: "background_tasks_changed" }>): void {
    if (this.hasBusySubagents) this.answeredAt = Date.now();
    this.hasBusySubagents = tasks.some(({ task_type }) => task_type !== "local_bash");
  }

  private onMessage({ message, parent_tool_use_id, error }: ClaudeEvent<{ type: "assistant" }>): void {
    const own = !parent_tool_use_id;
    if (own) this.clues.name = error ?? "";
    if (error) return;
    this.count(message.id, message.usage);
    for (const block of message.content) {
      if (block?.type === "tool_use") {
        const call = toToolCall(block.name, JSON.stringify(block.input));
        this.calls.set(block.id, call);
        if (own) this.speech.markEarlier();
        this.report(call);
      } else if (block && own) {
        this.speech.add(message.id === this.lastMessageId ? block.text : `\n\n${block.text}`);
        this.lastMessageId = message.id;
        this.report({ kind: "text", text: block.text });
      }
    }
  }

  private onToolResults({ message, parent_tool_use_id }: ClaudeEvent<{ type: "user" }>): void {
    for (const block of message.content) {
      const call = block && this.calls.get(block.tool_use_id);
      const output = JSON.stringify(block?.content ?? "");
      if (call && !STILL_RUNNING.test(output))
        this.report({ kind: "result", call, output, by: parent_tool_use_id ?? "" });
    }
  }

  private onDenial({ tool_name, tool_use_id }: Record<"tool_name" | "tool_use_id", string>): void {
    if (this.denied.has(tool_use_id)) return;
    this.denied.add(tool_use_id);
    const call = this.calls.get(tool_use_id);
    this.report({ kind: "refused", what: call ? `${call.name}: ${call.summary}` : tool_name });
  }

  private onRetry({ attempt, error, error_status, retry_delay_ms }: ClaudeEvent<{ subtype: "api_retry" }>): void {
    const message = `The provider's answer: ${error.replaceAll("_", " ")}`;
    if (error_status === 401 && attempt > LOGIN_RETRIES)
      this.rejection = interpretProviderError({ message, status: 401 });
    else this.report({ kind: "retrying", message, waitMs: Math.round(retry_delay_ms) });
  }

  /** A message's usage is repeated with each of its blocks, and grows until the message ends. */
  private count(id: string, usage: Tokens): void {
    const known = this.messages.get(id) ?? { input: 0, output: 0 };
    const now = { input: Math.max(known.input, usage.input), output: Math.max(known.output, usage.output) };
    this.messages.set(id, now);
    this.spend(0, now.input + now.output - known.input - known.output);
  }

  /** Reports what the session's totals hold beyond the messages seen: the cost, and calls that print no message. */
  private countUpTo(totals: Totals): void {
    const cost = totals.guessed ? 0 : totals.cost - this.before.cost - this.reported.cost;
    this.spend(cost > 1e-9 ? cost : 0, Math.max(0, totals.tokens - this.before.tokens - this.reported.tokens));
  }

  private spend(cost: number, tokens: number): void {
    if (cost === 0 && tokens === 0) return;
    this.reported.cost += cost;
    this.reported.tokens += tokens;
    this.report({ kind: "usage", usage: { cost, tokens } });
  }
}
