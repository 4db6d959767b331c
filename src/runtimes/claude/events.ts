// The events of `claude -p --output-format stream-json` that matter here.
import * as z from "zod";
import { interpretProviderError } from "../../core/provider-errors.ts";
import type { Failure } from "../../core/turn.ts";
import { toOneLine } from "../../lib/text.ts";
import { toRetryDelay } from "../output.ts";
import { ModelUsage, NO_TOTALS } from "./transcript.ts";

const count = z.number().catch(0);
const Tokens = z
  .object({
    input_tokens: count,
    cache_read_input_tokens: count,
    cache_creation_input_tokens: count,
    output_tokens: count,
  })
  .transform((usage) => ({
    input: usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens,
    output: usage.output_tokens,
  }));
export type Tokens = z.infer<typeof Tokens>;

const Block = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: z.string() }),
  z.object({ type: z.literal("tool_use"), id: z.string(), name: z.string(), input: z.unknown() }),
]);
const Denial = z.object({ tool_name: z.string(), tool_use_id: z.string() });
const ToolResult = z.object({ type: z.literal("tool_result"), tool_use_id: z.string(), content: z.unknown() });
const System = z.object({ type: z.literal("system") });

export const Event = z.discriminatedUnion("type", [
  z.discriminatedUnion("subtype", [
    System.extend({ subtype: z.literal("init"), session_id: z.string() }),
    System.extend({ subtype: z.literal("permission_denied"), ...Denial.shape }),
    System.extend({
      subtype: z.literal("background_tasks_changed"),
      tasks: z.array(z.object({ task_type: z.string() })),
    }),
    System.extend({
      subtype: z.literal("api_retry"),
      attempt: z.number(),
      retry_delay_ms: z.number(),
      error_status: z.number().nullish(),
      error: z.string(),
    }),
  ]),
  z.object({
    type: z.literal("assistant"),
    message: z.object({
      id: z.string(),
      content: z.array(Block.optional().catch(undefined)),
      usage: Tokens.catch({ input: 0, output: 0 }),
    }),
    /** Set on a subagent's messages. */
    parent_tool_use_id: z.string().nullish(),
    /** Set on an error that is sent in the form of a message. */
    error: z.string().nullish(),
  }),
  z.object({
    type: z.literal("user"),
    message: z.object({ content: z.array(ToolResult.optional().catch(undefined)) }),
    parent_tool_use_id: z.string().nullish(),
  }),
  z.object({
    type: z.literal("stream_event"),
    api_message_id: z.string(),
    event: z.object({ type: z.literal("message_delta"), usage: Tokens }),
  }),
  z.object({
    type: z.literal("rate_limit_event"),
    rate_limit_info: z.object({ status: z.string(), resetsAt: z.number().optional() }),
  }),
  z.object({
    type: z.literal("result"),
    subtype: z.string(),
    is_error: z.boolean(),
    api_error_status: z.number().nullish(),
    terminal_reason: z.string().nullish(),
    result: z.string().nullish(),
    errors: z.array(z.string()).catch([]),
    modelUsage: ModelUsage.catch(NO_TOTALS),
    permission_denials: z.array(Denial).catch([]),
  }),
]);
export type ClaudeEvent<Shape> = Extract<z.infer<typeof Event>, Shape>;

/** What earlier events add to a failed result. */
export interface Clues {
  /** The `error` of the last error message, such as `rate_limit`. */
  name?: string;
  /** When the plan's limit ends, in seconds since 1970. */
  resetsAt?: number | undefined;
}

const OVERFLOWS = ["prompt_too_long", "blocking_limit", "rapid_refill_breaker"];

/** Why a turn failed, from its result. That result's text is Claude Code's own or the provider's, never the agent's. */
export function readClaudeFailure(result: ClaudeEvent<{ type: "result" }>, { name = "", resetsAt }: Clues): Failure {
  const message = toOneLine(result.result || result.errors.join(" ") || result.subtype, 600);
  if (OVERFLOWS.includes(result.terminal_reason ?? "")) return { kind: "overflow", message };
  const status = result.api_error_status ?? undefined;
  const failure = interpretProviderError({ message, status, details: name, ...toRetryDelay(resetsAt) });
  if (failure) return failure;
  const advised = `${message.replace(/\.$/, "")}. Run \`claude\` to check its login and settings.`;
  if (name === "authentication_failed") return { kind: "permanent", cause: "login", message: advised };
  return { kind: "unknown", message: advised };
}
