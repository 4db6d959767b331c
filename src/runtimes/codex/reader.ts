import * as z from "zod";
import type { TurnEnd } from "../../core/turn.ts";
import { parseJson } from "../../lib/json.ts";
import { toOneLine } from "../../lib/text.ts";
import { Speech, toFailedEnd } from "../output.ts";
import type { OutputReader } from "../program.ts";
import type { ReportActivity } from "../runtime.ts";
import { readCodexFailure, readRetryFailure } from "./failure.ts";
import { type Thread, Tokens } from "./thread.ts";

const Event = z.discriminatedUnion("type", [
  z.object({ type: z.literal("thread.started"), thread_id: z.string() }),
  z.object({ type: z.literal("item.started") }),
  z.object({
    type: z.literal("item.completed"),
    item: z.object({ type: z.literal("agent_message"), text: z.string() }),
  }),
  z.object({ type: z.literal("error"), message: z.string().startsWith("Reconnecting") }),
  z.object({ type: z.literal("turn.completed"), usage: Tokens.catch(0) }),
  z.object({ type: z.literal("turn.failed"), error: z.object({ message: z.string() }) }),
]);

/** Reads the events of `codex exec --json`. */
export class CodexReader implements OutputReader {
  session: string | undefined;
  private hasReportedSession = false;
  private lastEvent: Extract<z.infer<typeof Event>, { type: `turn.${string}` }> | undefined;
  private readonly speech = new Speech();

  constructor(
    private readonly thread: Thread,
    private readonly report: ReportActivity,
  ) {}

  readLine(line: string): void {
    const event = parseJson(Event, line);
    if (event?.type === "thread.started") this.session = event.thread_id;
    this.poll(false);
    if (event?.type === "item.started") this.speech.markEarlier();
    else if (event?.type === "item.completed") {
      this.speech.markEarlier();
      this.speech.add(event.item.text);
      this.report({ kind: "text", text: event.item.text });
    } else if (event?.type === "error") {
      this.report({
        kind: "retrying",
        message: toOneLine(event.message, 300),
        failure: readRetryFailure(event.message),
      });
    } else if (event?.type === "turn.completed" || event?.type === "turn.failed") this.lastEvent = event;
  }

  poll(over: boolean): void {
    if (!this.session) return;
    this.thread.discover(this.session);
    const file = this.thread.root?.file;
    // A thread can be resumed only once its transcript exists, a moment after its id is printed.
    if (!this.hasReportedSession && (file || over)) {
      this.hasReportedSession = true;
      this.report({ kind: "session", id: this.session, ...(file && { file }) });
    }
    this.thread.read();
    if (over && this.lastEvent?.type === "turn.completed") this.thread.countUpTo(this.lastEvent.usage);
  }

  /** Undefined if Codex did not say how the turn went. */
  end(): TurnEnd | undefined {
    if (this.lastEvent?.type === "turn.failed")
      return toFailedEnd(readCodexFailure(this.lastEvent.error.message, this.thread.clues));
    return this.lastEvent && this.speech.reply();
  }
}
