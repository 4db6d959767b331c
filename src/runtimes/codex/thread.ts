import { statSync } from "node:fs";
import * as z from "zod";
import type { ToolCall } from "../../engine/agent.ts";
import { parseJson } from "../../lib/json.ts";
import { readLines } from "../file-lines.ts";
import { toToolCall } from "../output.ts";
import type { ReportActivity } from "../runtime.ts";
import { type Clues, ErrorInfo } from "./failure.ts";
import { toComparableResult } from "./results.ts";
import { findTranscript, readHeader, type Transcript, walkTranscripts } from "./transcripts.ts";

export const Tokens = z
  .object({ input_tokens: z.number(), output_tokens: z.number() })
  .transform((usage) => usage.input_tokens + usage.output_tokens);

const Limit = z.object({ used_percent: z.number(), resets_at: z.number().nullish() }).nullish();
const Output = z.union([
  z.string(),
  z.array(z.object({ text: z.string().default("") })).transform((parts) => parts.map(({ text }) => text).join("\n")),
]);
const Payload = z.discriminatedUnion("type", [
  z.object({ type: z.literal("function_call"), call_id: z.string(), name: z.string(), arguments: z.string() }),
  z.object({ type: z.literal("custom_tool_call"), call_id: z.string(), name: z.string(), input: z.string() }),
  z.object({ type: z.enum(["function_call_output", "custom_tool_call_output"]), call_id: z.string(), output: Output }),
  z.object({
    type: z.literal("token_count"),
    info: z.object({ total_token_usage: Tokens }).nullish(),
    rate_limits: z.object({ primary: Limit, secondary: Limit }).nullish(),
  }),
  z.object({ type: z.literal("task_complete"), error: z.object({ codex_error_info: ErrorInfo }) }),
]);
const Entry = z.discriminatedUnion("type", [
  z.object({ type: z.literal("token_usage_record"), payload: z.object({ usage: Tokens }) }),
  z.object({ type: z.enum(["response_item", "event_msg"]), payload: Payload }),
]);

/** How the result of a call opens when Codex would not run it. A command's own output comes after a header. */
const REFUSAL =
  /^(?:Script failed[\s\S]*?Script error:\s*)?(?:exec_command failed: .*Rejected\(|patch rejected|approval policy is Never|This action was rejected)/;

/**
 * Follows the transcripts of a thread and its subagents for one turn. Standard output has none of this: it gives usage
 * only at the end of a turn that succeeds, and leaves out subagents, refused calls and the kind of an error.
 */
export class Thread {
  readonly clues: Clues = {};
  /** The thread's own transcript, once it exists. */
  root: Transcript | undefined;
  private readonly cursors = new Map<string, { offset: number }>();
  private readonly unrelated = new Set<string>();
  private readonly calls = new Map<string, ToolCall>();
  private resumedAt = 0;
  private hasCounted = false;

  constructor(
    private readonly folder: string,
    private readonly report: ReportActivity,
  ) {}

  /** Passes over what earlier turns wrote, whichever process took them. */
  skipPast(id: string): void {
    this.discover(id);
    for (const [file, cursor] of this.cursors) cursor.offset = statSync(file).size;
    this.resumedAt = this.cursors.get(this.root?.file ?? "")?.offset ?? 0;
  }

  discover(id: string): void {
    this.root ??= findTranscript(this.folder, id);
    if (!this.root) return;
    for (const { id: other, file } of walkTranscripts(this.folder, this.root.day)) {
      // Ids sort by time, and no subagent is older than its parent.
      if (other < id || this.cursors.has(file) || this.unrelated.has(file)) continue;
      const header = readHeader(file);
      if (other === id || header?.session_id === id) this.cursors.set(file, { offset: 0 });
      else if (header) this.unrelated.add(file);
    }
  }

  /** Reports what has been written since the last call. */
  read(): void {
    for (const [file, cursor] of this.cursors) {
      for (const line of readLines(file, cursor)) {
        const entry = parseJson(Entry, line);
        if (entry?.type === "token_usage_record") this.spend(entry.payload.usage);
        else if (entry) this.onPayload(entry.payload, file);
      }
    }
  }

  /** Where no transcript gave the usage step by step, works it out from the thread's total over all its turns. */
  countUpTo(total: number): void {
    if (this.hasCounted) return;
    let before = 0;
    const cursor = { offset: 0 };
    for (const line of this.root ? readLines(this.root.file, cursor) : []) {
      if (cursor.offset > this.resumedAt) break;
      const entry = parseJson(Entry, line);
      if (entry?.type !== "event_msg" || entry.payload.type !== "token_count") continue;
      before = entry.payload.info?.total_token_usage ?? before;
    }
    this.spend(Math.max(0, total - before));
  }

  private spend(tokens: number): void {
    this.hasCounted = true;
    this.report({ kind: "usage", usage: { cost: 0, tokens } });
  }

  private onPayload(payload: z.infer<typeof Payload>, file: string): void {
    const own = file === this.root?.file;
    if (payload.type === "function_call" || payload.type === "custom_tool_call") {
      const call = toToolCall(payload.name, payload.type === "function_call" ? payload.arguments : payload.input);
      this.calls.set(payload.call_id, call);
      this.report(call);
    } else if (payload.type === "task_complete") {
      if (own) this.clues.info = payload.error.codex_error_info;
    } else if (payload.type === "token_count") {
      const limits = [payload.rate_limits?.primary, payload.rate_limits?.secondary];
      const ends = limits.map((limit) => (limit && limit.used_percent >= 100 ? (limit.resets_at ?? 0) : 0));
      if (own) this.clues.resetsAt = Math.max(...ends);
    } else {
      const call = this.calls.get(payload.call_id);
      if (REFUSAL.test(payload.output))
        this.report({ kind: "refused", what: call ? `${call.name}: ${call.summary}` : "a tool call" });
      const output = toComparableResult(payload.output);
      if (call && output !== undefined) this.report({ kind: "result", call, output, by: file });
    }
  }
}
